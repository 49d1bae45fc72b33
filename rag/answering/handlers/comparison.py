"""Papers side by side, each found by itself."""

from collections.abc import Sequence
from typing import get_args

from rag.answer import Part, Table
from rag.answering.aspects import Aspect, aspect
from rag.answering.compose import quotation, short_title
from rag.answering.reply import Context, Reply
from rag.answering.understanding.intent import Intent
from rag.paper import Paper

NOT_STATED = "not stated"


def compare_papers(intent: Intent, context: Context) -> Reply:
    return Reply(blocks=(table_of(intent.papers),), papers=intent.papers, about=intent.papers)


def table_of(papers: Sequence[Paper]) -> Table:
    aspects: tuple[Aspect, ...] = get_args(Aspect)

    def cell(paper: Paper, which: Aspect) -> Part:
        evidence = aspect(paper, which)
        return quotation(evidence) if evidence else NOT_STATED

    rows = tuple((short_title(paper), *(cell(paper, a) for a in aspects)) for paper in papers)
    return Table(("Paper", *(name.capitalize() for name in aspects)), rows)
