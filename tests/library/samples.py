"""Small invented papers, and files of them."""

import json
import subprocess
import sys
from pathlib import Path

from rag.paper import Paper

OWLS = Paper(
    title="Counting Owls by Their Calls",
    abstract=(
        "We introduce HootNet, a model that counts owls in night recordings of old forests. "
        "Earlier surveys needed volunteers to walk fixed routes on dry and windless nights. "
        "HootNet separates overlapping calls and assigns each of them to one bird. "
        "On recordings from twelve valleys it halves the error of a volunteer survey. "
        "We release the recordings together with the trained model."
    ),
    authors=("Ada Áuthor", "Bo Writer"),
    venue="NeurIPS",
    year=2023,
)
BREAD = Paper(
    title="Sourdough as a Control Problem",
    abstract="A feedback controller keeps dough at the right acidity. Loaves rise 20% higher.",
    authors=("Bo Writer", "Cy Placeholder"),
    venue="ICML",
    year=2024,
)
TIDES = Paper(
    title="Forecasting Tides with Language Models",
    abstract="We forecast harbour tides in $O(n^2)$ time. The average error is 3 cm.",
    authors=("Ada Placeholder",),
    venue="NeurIPS Datasets and Benchmarks",
    year=2024,
)


def write(name, *papers):
    """As JSON Lines, in the working folder."""
    path = Path(name).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(paper.to_dict())}\n" for paper in papers), "utf-8")
    return path


def titles(store, ids=None):
    return [paper.title for paper in (store if ids is None else store.get(ids))]


def nearest(store, text, k=1, **options):
    return titles(store, store.vector_search(store.embedder.embed_queries([text])[0], k, **options))


def run_python(script):
    root = Path(__file__).parents[2]
    return subprocess.run([sys.executable, "-Bc", script], cwd=root, capture_output=True, text=True)
