"""HTML for the page. It is never read as Markdown, and the templates escape every value."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from rag.answer import Block, Chart, Claim, Line
from rag.display import with_sources
from rag.paper import Paper
from rag.text.formulas import formula_spans
from ui.web import limits
from ui.web.formulas import mathml


def render(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.html").render(values).strip()


def prose(text: str) -> Markup:
    """Text, with its formulas drawn."""
    pieces, done = [], 0
    for start, end in formula_spans(text):
        pieces += [escape(text[done:start]), mathml(text[start:end])]
        done = end
    return Markup().join([*pieces, escape(text[done:])])


def with_code(message: str) -> Markup:
    """A message whose `commands` are set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def highlighted(paper: Paper, claims: Sequence[Claim]) -> Markup:
    """The abstract. Each mark lists the places in `claims` of the claims that it backs."""
    text = paper.abstract
    formulas = formula_spans(text)

    def outside_formulas(place: int, side: int) -> int:
        return next((span[side] for span in formulas if span[0] < place < span[1]), place)

    spans = [
        (outside_formulas(evidence.start, 0), outside_formulas(evidence.end, 1), number)
        for number, claim in enumerate(claims)
        for evidence in claim.evidence
        if evidence.paper_id == paper.id
    ]
    cuts = sorted({0, len(text), *(place for span in spans for place in span[:2])})
    pieces = []
    for start, end in pairwise(cuts):
        backed = " ".join(str(n) for first, last, n in spans if first <= start and end <= last)
        piece = prose(text[start:end])
        mark = Markup('<mark data-claims="{}">{}</mark>')
        pieces.append(mark.format(backed, piece) if backed else piece)
    return Markup().join(pieces)


def link(paper: Paper) -> str | None:
    if paper.url and re.match(r"https?://\S+$", paper.url, re.IGNORECASE):
        return paper.url
    if paper.doi:
        return f"https://doi.org/{quote(paper.doi)}"
    return f"https://arxiv.org/abs/{quote(paper.arxiv_id)}" if paper.arxiv_id else None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def runs(blocks: Sequence[Block]) -> Iterator[tuple[str, list[Block]]]:
    """Neighbouring blocks of one kind, such as the items of a list."""

    def kind(block: Block) -> str:
        if isinstance(block, Line):
            return block.style
        return "chart" if isinstance(block, Chart) else "table"

    return ((name, list(run)) for name, run in groupby(blocks, kind))


def _numbered(text: str) -> list[tuple[str, int]]:
    """The text cut at its [n] markers. The last piece has the number 0."""
    pieces = re.split(r"\[([1-9]\d{0,2})\]", text)
    return list(zip(pieces[::2], [*map(int, pieces[1::2]), 0], strict=True))


def _byline(paper: Paper) -> str:
    authors = ", ".join(paper.authors[:6]) + (" et al." if len(paper.authors) > 6 else "")
    where = " ".join(str(part) for part in (paper.venue, paper.year) if part)
    return " · ".join(filter(None, (authors, where)))


_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_FILTERS: dict[str, Callable[..., Any]] = {
    "prose": prose,
    "highlighted": highlighted,
    "with_code": with_code,
    "link": link,
    "counted": counted,
    "runs": runs,
    "numbered": _numbered,
    "byline": _byline,
    "with_sources": with_sources,
    "thousands": "{:,}".format,
}
_templates.filters.update(_FILTERS)
_templates.globals["limits"] = limits
