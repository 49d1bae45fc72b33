"""Answers as plain text and as a notebook's HTML."""

import re
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import groupby

from rag.answer import Answer, Block, Chart, Claim, Line, Part, Table
from rag.paper import Paper

_BAR_WIDTH = 24
# A paper's own "[12]" must not read as our citation. Intervals such as [0, 1] are left alone.
_OWN_REFERENCE = re.compile(r"\[([1-9]\d{0,2})\]")


def reference(paper: Paper) -> str:
    """One line that identifies a paper."""
    authors = ", ".join(paper.authors[:3]) + (" et al." if len(paper.authors) > 3 else "")
    where = " ".join(str(part) for part in (paper.venue, paper.year) if part)
    title = f"{paper.title} (derived label)" if paper.title_derived else paper.title
    return " · ".join(filter(None, (title, authors, where)))


def plain_text(blocks: Sequence[Block]) -> str:
    return "\n\n".join(_paragraphs(blocks))


def with_sources(answer: Answer) -> str:
    """The answer, then everything else that a reader should see with it."""
    sources = [f"[{n}] {reference(paper)}" for n, paper in enumerate(answer.sources, 1)]
    nearest = [] if answer.sources else [f"- {reference(paper)}" for paper in answer.related]
    sections = [
        reading_of(answer),
        [answer.text],
        sources,
        nearest and ["Nearest papers:", *nearest],
        footnotes(answer),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def reading_of(answer: Answer) -> list[str]:
    """How the question was understood."""
    lines = [f"Understood as: {answer.understood}"] if answer.understood else []
    return lines + ([f"Filters: {answer.filters}"] if answer.filters else [])


def footnotes(answer: Answer) -> list[str]:
    withheld = [f"Withheld: {claim.text} ({claim.reason})" for claim in answer.withheld]
    return withheld + [f"Note: {notice}" for notice in answer.notices]


def _paragraphs(blocks: Sequence[Block]) -> Iterator[str]:
    for style, run in groupby(blocks, key=lambda block: getattr(block, "style", "")):
        texts = [_block_text(block) for block in run]
        if style == "bullet":
            yield "\n".join(f"- {text}" for text in texts)
        elif style == "numbered":
            yield "\n".join(f"{n}. {text}" for n, text in enumerate(texts, 1))
        else:
            yield from texts


def _block_text(block: Block) -> str:
    if isinstance(block, Line):
        return " ".join(map(_part_text, block.parts))
    if isinstance(block, Table):
        # Cells are whole sentences, so a row reads better down the page than across it.
        return "\n\n".join(_row_text(block.header, row) for row in block.rows)
    return _chart_text(block)


def _part_text(part: Part) -> str:
    if isinstance(part, str):
        return part
    return _OWN_REFERENCE.sub(r"(\1)", part.text) + str(part)[len(part.text) :]


def _row_text(header: Sequence[str], row: Sequence[Part]) -> str:
    cells = zip(header[1:], row[1:], strict=True)
    return "\n".join([_part_text(row[0]), *(f"  {name}: {_part_text(c)}" for name, c in cells)])


def _chart_text(chart: Chart) -> str:
    longest = max((bar.share for bar in chart.bars), default=0) or 1
    width = max((len(bar.label) for bar in chart.bars), default=0)
    rows = [
        f"{bar.label:<{width}}  {'█' * round(_BAR_WIDTH * bar.share / longest):<{_BAR_WIDTH}}  "
        f"{bar.share:.1%} ({bar.count:,} of {bar.total:,})"
        for bar in chart.bars
    ]
    return "\n".join([chart.title, *rows])


def notebook_html(answer: Answer) -> str:
    def small(lines: list[str]) -> str:
        return "".join(f"<p><small>{escape(line)}</small></p>" for line in lines)

    nearest = [] if answer.sources else [f"Nearest: {reference(p)}" for p in answer.related]
    return "".join(
        [
            small(reading_of(answer)),
            *map(_block_html, answer.blocks),
            *(_source_html(answer, n, paper) for n, paper in enumerate(answer.sources, 1)),
            small(nearest + footnotes(answer)),
        ]
    )


def _block_html(block: Block) -> str:
    if isinstance(block, Table):
        rows = [_row_html("th", block.header), *(_row_html("td", row) for row in block.rows)]
        return f"<table>{''.join(rows)}</table>"
    text = escape(_block_text(block))
    if isinstance(block, Chart):
        return f"<pre>{text}</pre>"
    tag = {"paragraph": "p", "heading": "h4"}.get(block.style, "li")
    return f"<{tag}>{text}</{tag}>"


def _row_html(tag: str, cells: Sequence[Part]) -> str:
    texts = (escape(_part_text(cell)) for cell in cells)
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{t}</{tag}>' for t in texts) + "</tr>"


def _source_html(answer: Answer, number: int, paper: Paper) -> str:
    abstract = highlighted(paper, answer.claims, escape, "<mark>{}</mark>")
    summary = escape(f"[{number}] {reference(paper)}")
    return f"<details><summary>{summary}</summary><p>{abstract}</p></details>"


def highlighted(
    paper: Paper, claims: Sequence[Claim], as_text: Callable[[str], str], mark: str
) -> str:
    """The abstract, with the claims' evidence formatted into `mark`."""
    spans = sorted({(e.start, e.end) for c in claims for e in c.evidence if e.paper_id == paper.id})
    pieces, done = [], 0
    for start, end in spans:
        if end > done:
            start = max(start, done)
            pieces.append(as_text(paper.abstract[done:start]))
            pieces.append(mark.format(as_text(paper.abstract[start:end])))
            done = end
    return "".join(pieces) + as_text(paper.abstract[done:])
