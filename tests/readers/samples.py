"""Two made-up papers, for writing out in every format."""

from pathlib import Path

from rag.paper import Paper
from rag.readers import Skipped, read

TITLE = "Forecasting Tides with Small Models"
ABSTRACT = (
    "Harbours need forecasts of the tide, and large models are slow to give them. We introduce "
    "TideNet, a small model that reads one gauge. It cuts the error by 12% on three coasts, and it "
    "runs on a café's laptop in under a second."
)
OTHER_TITLE = "Counting gulls from the air"
OTHER_ABSTRACT = (
    "Counts of gulls are made by hand, which takes a whole season. We study counting from drone "
    "pictures of crowded cliffs. A detector finds 94% of the nests, and the remaining errors come "
    "from shadows in the late afternoon."
)
AUTHORS = ("Ann Author", "Bo van Writer")


def read_all(content, name="papers.dat", **options):
    path = Path(name)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    items = list(read(path, **options))
    papers = [item for item in items if isinstance(item, Paper)]
    return papers, [item for item in items if isinstance(item, Skipped)]


def papers_in(content, **options):
    papers, skipped = read_all(content, **options)
    assert skipped == []
    return papers
