"""Small papers, replies and files for the tests of the eval suite."""

import json

from evals.questions import Question
from evals.results import Reply, Result, Run
from rag.paper import Paper

LANTERN = Paper(
    id="lantern",
    title="Lantern: Pruning Speech Recognisers",
    abstract="We introduce Lantern, a method that prunes speech recognisers. "
    "Lantern removes 62% of the weights. It is evaluated on the Murmur corpus of phone calls.",
)
TIDEPOOL = Paper(
    id="tidepool",
    title="Tidepool: A Benchmark of Coral Photographs",
    abstract="We present Tidepool, a benchmark for recognising coral species under water. "
    "Tidepool holds 8,400 photographs of reefs. The best model reaches 71.5% accuracy.",
)
ORCHARD = Paper(
    id="orchard",
    title="Orchard: Robots That Pick Apples",
    abstract="We propose Orchard, a controller for robot arms that pick apples. "
    "Orchard bruises fewer fruit than earlier grippers.",
)
PAPERS = {paper.id: paper for paper in (LANTERN, TIDEPOOL, ORCHARD)}


def result(kind="fact", gold="a", cited="a", *, facts=(), about=None, count=None, id="q", **reply):
    """Each letter of `gold` and `cited` is a paper."""
    if kind in ("offtopic", "unstated", "count"):
        gold = ""
    question = Question(
        id=id, kind=kind, question="Why?", papers=tuple(gold), facts=facts, about=about, count=count
    )
    reply = {"status": "answered", "text": "", "count": reply.pop("counted", None), **reply}
    return Result(
        question=question, gold=tuple(gold), about=about, reply=Reply(sources=tuple(cited), **reply)
    )


def run_of(*results):
    return Run(system="ours", results=results)


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_corpus(path, papers=(LANTERN, TIDEPOOL, ORCHARD)):
    return write_lines(path, [{"_id": p.id, "title": p.title, "text": p.abstract} for p in papers])


def no_progress(stage, done, total):
    pass
