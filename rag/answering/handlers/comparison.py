"""Papers side by side, each found by itself."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from rag.answer import Block, Part, Table
from rag.answering.aspects import Aspect, aspect
from rag.answering.compose import quotation, quoted, say, short_title, the_paper
from rag.answering.examination import examine
from rag.answering.handlers.fact import answer_fact
from rag.answering.reply import Context, Reply, not_found
from rag.answering.subject import locate, unknown_name
from rag.answering.understanding.intent import Intent
from rag.answering.understanding.names import mentions_name, own_names, written_names
from rag.answering.wording import OPEN_TERMS, specific_terms
from rag.paper import Paper
from rag.text.terms import is_chinese, terms

NOT_STATED = "not stated"
_MOST_COMPARED = 8
_HOPELESS = -2.0  # log-odds; a question put to two papers reads badly for either one
_COMPARING = frozenset(terms("compare comparison contrast differ difference versus vs common two"))
_OPENING = re.compile(r"^[^?]*?(?::| [-–—]|\.) (?=\w+ )")


def compare_papers(intent: Intent, context: Context) -> Reply:
    papers, missing = list(intent.papers), []
    for side in intent.described:
        if paper := _find_side(side, intent, context):
            papers.append(paper)
        else:
            missing.append(side)
    papers = list(dict.fromkeys(papers))
    notices = (f"Only the first {_MOST_COMPARED} are compared.",) if papers[_MOST_COMPARED:] else ()
    del papers[_MOST_COMPARED:]
    lacking = " or ".join(f"“{side}”" for side in missing)
    if not papers and any(unknown_name(side, context) for side in missing):
        nearest = context.find(intent.text, 3, intent.filters, "fused")
        return not_found(nearest, f"The library has no paper on {lacking}.")
    if len(papers) < 2 and not (papers and missing):
        # Both sides may be one paper's: two of its variants, or its method and a baseline.
        return answer_fact(replace(intent, kind="fact", papers=tuple(papers)), context)
    blocks: list[Block] = [say(f"The library has no paper on {lacking}.")] if missing else []
    blocks += _on_the_point(intent, papers, context)
    return Reply(
        blocks=(*blocks, table_of(papers)),
        papers=tuple(papers),
        about=tuple(papers),
        notices=notices,
    )


def table_of(papers: Sequence[Paper]) -> Table:
    aspects: tuple[Aspect, ...] = get_args(Aspect)

    def cell(paper: Paper, which: Aspect) -> Part:
        evidence = aspect(paper, which)
        return quotation(evidence) if evidence else NOT_STATED

    rows = tuple((short_title(paper), *(cell(paper, a) for a in aspects)) for paper in papers)
    return Table(("Paper", *(name.capitalize() for name in aspects)), rows)


def _find_side(side: str, intent: Intent, context: Context) -> Paper | None:
    if not specific_terms(side):
        return None
    located = locate(side, intent.filters, context)
    papers = [candidate.paper for candidate in located.fitting]
    if len(side.split()) <= 2 and (written_names(f"a {side}") or len(terms(side)) == 1):
        # A bare name: a paper that only has it as a baseline is not its paper.
        holders = context.store.having([terms(side)])
        papers = [
            p
            for p in papers
            if mentions_name(p, side) and (len(holders) <= 2 or side.lower() in p.title.lower())
        ]
    return min(papers, key=lambda paper: paper in intent.papers, default=None)


def _on_the_point(intent: Intent, papers: list[Paper], context: Context) -> list[Block]:
    """What each abstract says on the point asked, where the question has one."""
    question = intent.text
    names = [*intent.described, *(name for paper in papers for name in own_names(paper))]
    if (
        is_chinese(question)
        or not set(terms(question)) - set(terms(" ".join(names))) - OPEN_TERMS - _COMPARING
    ):
        return []
    question = _of_one_paper(question, names)
    blocks: list[Block] = []
    for paper, findings in zip(papers, examine(question, papers, context), strict=True):
        if findings.answers or (findings.odds > _HOPELESS and not findings.asks_for_figures):
            blocks.append(quoted(paper, findings.quotes[:2]))
        else:
            blocks.append(say(f"The abstract of {the_paper(paper)} does not say."))
    return blocks


def _of_one_paper(question: str, names: list[str]) -> str:
    """ "What FID does each get?" as it would be put to one paper."""
    named = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True))
    side = rf"(?:the )?(?<!\w)(?:{named})(?!\w)"
    together = rf"{side}(?:,? (?:and|or|vs\.?|versus|with)(?: that of)? {side}|, {side})*"
    question = re.sub(together, "the method", _OPENING.sub("", question), flags=re.IGNORECASE)
    question = re.sub(r"(?<=the method) (?:each|both)\b", "", question)
    return re.sub(r"\beach\b(?: one)?", "the method", question)
