"""Numbering the cited papers, and the wording that all handlers share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from rag.answer import Block, Claim, Evidence, Line, Part, Table
from rag.paper import Paper
from rag.text.labels import title_head

_LONGEST_SHORT_TITLE = 4


def number(
    blocks: Sequence[Block], papers: Iterable[Paper]
) -> tuple[tuple[Block, ...], list[Paper]]:
    """Number papers in the order they are first cited. Only supported claims cite."""
    known = {paper.id: paper for paper in papers}
    cited: list[Paper] = []

    def numbered(part: Part) -> Part:
        if isinstance(part, str) or part.verdict != "supported":
            return part
        return number_claim(part, known, cited)

    return map_parts(blocks, numbered), cited


def with_ids(papers: Sequence[Paper]) -> list[Paper]:
    """Each paper once. One that is in no library needs an id for its evidence to point at."""
    unique = enumerate(dict.fromkeys(papers), 1)
    named = (paper if paper.id else replace(paper, id=f"given-{n}") for n, paper in unique)
    return list({paper.id: paper for paper in named}.values())


def number_claim(claim: Claim, known: dict[str, Paper], order: list[Paper]) -> Claim:
    """Point the claim's evidence into `order`, appending the papers that it lacks."""
    evidence = []
    for item in claim.evidence:
        paper = known[item.paper_id]
        if paper not in order:
            order.append(paper)
        evidence.append(replace(item, source=order.index(paper) + 1))
    return replace(claim, evidence=tuple(evidence))


def map_parts(blocks: Sequence[Block], change: Callable[[Part], Part]) -> tuple[Block, ...]:
    def changed(block: Block) -> Block:
        if isinstance(block, Line):
            return replace(block, parts=tuple(map(change, block.parts)))
        if isinstance(block, Table):
            return replace(block, rows=tuple(tuple(map(change, row)) for row in block.rows))
        return block

    return tuple(map(changed, blocks))


def say(text: str) -> Line:
    return Line((text,))


def quotation(evidence: Evidence) -> Claim:
    return Claim(f"“{evidence.quote}”", "supported", (evidence,))


def quoted(paper: Paper, evidence: Iterable[Evidence]) -> Line:
    """Quotes under their paper's name, so that every "we" has an owner."""
    in_order = sorted(set(evidence), key=lambda item: item.start)
    return Line((f"From {the_paper(paper)}:", *map(quotation, in_order)))


def listed(paper: Paper, evidence: Iterable[Evidence]) -> Line:
    return Line((f"{paper.title}:", *map(quotation, evidence)), "bullet")


def short_title(paper: Paper) -> str:
    """ "SwiftSage" for "SwiftSage: A Generative Agent", else the whole title."""
    head = title_head(paper.title)
    return head if len(head.split()) <= _LONGEST_SHORT_TITLE else paper.title


def the_paper(paper: Paper) -> str:
    title = short_title(paper)
    if paper.title_derived:
        is_name = len(title.split()) <= _LONGEST_SHORT_TITLE
        return f"the paper on {title}" if is_name else f"the paper labelled “{title}”"
    return f"the {title} paper" if " " not in title else f"the paper “{title}”"


def papers_phrase(count: int) -> str:
    return "1 paper" if count == 1 else f"{count:,} papers"
