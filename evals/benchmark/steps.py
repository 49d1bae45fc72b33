"""The steps of a benchmark. Each is timed from outside, from a process's start to its end."""

import json
import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from evals.benchmark.figures import Figures, hardware
from evals.benchmark.processes import Finished, ProcessFailed, Program
from evals.benchmark.stock_environment import prepare_environment
from evals.questions import load_questions
from evals.runner import Progress
from rag.errors import InputError
from rag.paper import Paper
from rag.readers import read
from rag.settings import Settings

_HERE = Path(__file__).parent
_TITLE_QUESTIONS = 30
_QUIET = {
    "ANONYMIZED_TELEMETRY": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}


@dataclass(frozen=True, kw_only=True)
class Workload:
    corpus: Path
    large: Path | None = None
    questions: Path | None = None
    stock_environment: Path | None = None  # None: time the product alone
    keep: Path | None = None
    repeats: int = 5


def run_benchmark(workload: Workload, progress: Progress) -> Iterator[Figures]:
    """Yields the figures after each step. A step that fails is recorded, and the rest go on."""
    if not hasattr(os, "wait4"):
        raise InputError("The benchmark cannot measure memory here. Run it on Linux or macOS.")
    with TemporaryDirectory() as scratch:
        bench = _Bench(workload, Path(scratch))
        progress("preparing", 0, 1)
        bench.prepare(progress)
        progress("preparing", 1, 1)
        steps = bench.steps()
        for done, (name, step) in enumerate(steps.items()):
            progress("timing", done, len(steps))
            try:
                step()
            except ProcessFailed as error:
                bench.figures.errors.append(f"The step “{name}” failed. {error}")
            yield bench.figures
        progress("timing", len(steps), len(steps))


@dataclass
class _Subject:
    """One corpus in the product."""

    corpus: Path
    library: Path
    questions: list[str]
    figures: dict[str, float]
    answered: tuple[str, str] | None = None  # a question, and the title that its answer cites


class _Bench:
    def __init__(self, workload: Workload, scratch: Path) -> None:
        self.figures = Figures(hardware())
        self._workload, self._scratch = workload, scratch
        # The defaults are what is timed: no LLM, no server, and no `.env` in the scratch folder.
        self._environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith(("RAG_", "OPENAI_"))},
            "RAG_MODELS": str(Settings.load().models_folder.resolve()),
        }
        self._environment.pop("PYTHONDONTWRITEBYTECODE", None)
        self._rag = self._program("rag", "-c", "from ui.cli.app import main; main()")
        self._warm_rag = self._program("rag.ask", _HERE / "warm_script.py")
        self._stock: Program | None = None
        self._usual = self._subject(workload.corpus, "library", self.figures.ours)
        self._large = workload.large and self._subject(workload.large, "large", self.figures.large)

    def _program(self, name: str, *command: str | Path) -> Program:
        return Program(name, [sys.executable, "-P", *command], self._environment, self._scratch)

    def _subject(self, corpus: Path, name: str, figures: dict[str, float]) -> _Subject:
        library = (self._workload.keep or self._scratch).resolve() / name
        if library.exists():
            raise InputError(f"{library} exists, and an import must start empty. Change --keep.")
        titles = [paper.title for paper in _papers(corpus)]
        if not titles:
            raise InputError(f"{corpus} holds no abstract. Name a file that `rag add` reads.")
        if self._workload.questions:
            given = load_questions(self._workload.questions)
            questions = [q.question for q in given if not q.history and q.kind != "chinese"]
        else:
            chosen = random.Random(0).sample(titles, min(len(titles), _TITLE_QUESTIONS))
            questions = [f"What results does the paper on {title} report?" for title in chosen]
        if not questions:
            raise InputError("No question is in English and free of history. Change --questions.")
        return _Subject(corpus.resolve(), library, questions, figures)

    def prepare(self, progress: Progress) -> None:
        """An untimed pass, so that neither side pays for downloads or for compiling its code."""
        sample = list(islice(_papers(self._usual.corpus), 5))
        question = self._usual.questions[0]
        file = self._scratch / "sample.jsonl"
        file.write_text("".join(json.dumps(paper.to_dict()) + "\n" for paper in sample))
        self._rag.run("add", file, "--library", "sample")
        self._rag.run("ask", "--library", "sample", "--", question)
        self._warm_rag.run("sample", question)
        if self._workload.stock_environment:
            folder = self._workload.stock_environment.absolute()
            python, self.figures.stock_versions = prepare_environment(folder, progress)
            command: list[str | Path] = [python, "-P", _HERE / "stock_script.py"]
            online = Program("Stock", command, self._environment | _QUIET, self._scratch)
            online.run("stock-sample", "import", self._texts_for_stock(iter(sample)))
            offline = self._environment | _QUIET | {"HF_HUB_OFFLINE": "1"}
            self._stock = Program("Stock", command, offline, self._scratch)

    def steps(self) -> dict[str, Callable[[], None]]:
        usual, large, stock = self._usual, self._large, self._stock
        steps: dict[str, Callable[[], None]] = {
            "import": lambda: self._import(usual),
            "warm": lambda: self._warm(usual),
            "cold": lambda: self._cold(usual),
            "first answer": lambda: self._first_answer(usual),
        }
        if stock:
            steps["stock import"] = lambda: self._stock_import(stock)
            steps["stock questions"] = lambda: self._stock_questions(stock)
        if large:
            steps["large import"] = lambda: self._import(large)
            steps["large warm"] = lambda: self._warm(large)
            steps["large cold"] = lambda: self._cold(large)
        return steps

    def _import(self, subject: _Subject) -> None:
        done = self._rag.run("add", subject.corpus, "--library", subject.library, "--json")
        subject.figures |= _import_figures(done, json.loads(done.output)["added"], subject.library)

    def _warm(self, subject: _Subject) -> None:
        done = self._warm_rag.run(subject.library, *subject.questions)
        replies = json.loads(done.output)
        answered = [(reply["question"], reply["cited"]) for reply in replies if reply["cited"]]
        subject.answered = answered[0] if answered else None
        subject.figures["warm_seconds"] = median(reply["seconds"] for reply in replies)
        subject.figures["warm_peak_mb"] = done.megabytes
        self.figures.notes.append(
            f"On {subject.corpus.name}, {len(answered)} of {len(replies)} warm questions "
            "got a cited answer."
        )

    def _cold(self, subject: _Subject) -> None:
        question = subject.answered[0] if subject.answered else subject.questions[0]
        subject.figures |= self._cold_figures(
            lambda: self._rag.run("ask", "--library", subject.library, "--", question)
        )

    def _cold_figures(self, ask: Callable[[], Finished]) -> dict[str, float]:
        runs = [ask() for _ in range(self._workload.repeats)]
        return {
            "cold_seconds": median(run.seconds for run in runs),
            "cold_peak_mb": max(run.megabytes for run in runs),
        }

    def _first_answer(self, subject: _Subject) -> None:
        """Runs `rag ask` beside a second import, until it cites what the full library did."""
        if not subject.answered:
            raise ProcessFailed("No question got a cited answer. Give others with --questions.")
        started = time.perf_counter()
        importing = self._rag.start("add", subject.corpus, "--library", "growing")
        try:
            while True:
                last_chance = importing.poll() is not None
                if self._cites("growing", *subject.answered):
                    break
                if last_chance:
                    raise ProcessFailed("`rag ask` gave no cited answer, even after the import.")
            subject.figures["first_answer_seconds"] = time.perf_counter() - started
            when = "during" if importing.poll() is None else "after"
            self.figures.notes.append(f"The first answer came {when} the import.")
        finally:
            importing.kill()
            importing.wait()

    def _cites(self, library: str, question: str, title: str) -> bool:
        try:
            done = self._rag.run("ask", "--json", "--library", library, "--", question)
        except ProcessFailed:  # no paper has been read yet
            return False
        answer = json.loads(done.output)
        return answer["status"] == "answered" and title in [p["title"] for p in answer["sources"]]

    def _stock_import(self, stock: Program) -> None:
        texts = self._texts_for_stock(_papers(self._usual.corpus))
        done = stock.run("stock", "import", texts)
        papers = texts.read_text().count("\n")
        self.figures.stock |= _import_figures(done, papers, self._scratch / "stock")
        self.figures.stock["first_answer_seconds"] = done.seconds  # no index to ask before then

    def _stock_questions(self, stock: Program) -> None:
        first, *_ = questions = self._usual.questions
        self.figures.stock |= self._cold_figures(lambda: stock.run("stock", "retrieve", first))
        done = stock.run("stock", "retrieve", first, *questions)
        self.figures.stock["warm_seconds"] = median(json.loads(done.output)[1:])
        self.figures.stock["warm_peak_mb"] = done.megabytes

    def _texts_for_stock(self, papers: Iterator[Paper]) -> Path:
        """Stock is handed clean text, and is not charged for parsing."""
        path = self._scratch / "texts.jsonl"
        with path.open("w") as file:
            file.writelines(json.dumps(f"{p.title}\n{p.abstract}") + "\n" for p in papers)
        return path


def _papers(corpus: Path) -> Iterator[Paper]:
    return (item for item in read(corpus) if isinstance(item, Paper))


def _import_figures(done: Finished, papers: int, folder: Path) -> dict[str, float]:
    return {
        "papers": papers,
        "import_seconds": done.seconds,
        "import_ms_per_paper": 1000 * done.seconds / papers,
        "import_peak_mb": done.megabytes,
        "disk_mb": sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6,
    }
