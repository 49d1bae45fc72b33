"""An answer: its claims, their evidence, and the blocks that lay them out."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from rag.paper import Filters, Paper

Status = Literal["answered", "not_stated", "not_found"]
Verdict = Literal["supported", "contradicted", "unsupported"]


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """Words of one abstract: `quote == paper.abstract[start:end]`."""

    source: int = 0  # the n of [n]; 0 until the answer numbers its papers
    paper_id: str
    start: int
    end: int
    quote: str

    @classmethod
    def of(cls, paper: Paper, start: int, end: int) -> "Evidence":
        return cls(paper_id=paper.id, start=start, end=end, quote=paper.abstract[start:end])


@dataclass(frozen=True)
class Claim:
    """One sentence, without citation markers, and the words that support or contradict it."""

    text: str
    verdict: Verdict
    evidence: tuple[Evidence, ...] = ()
    reason: str = ""  # why it is not supported

    @property
    def citations(self) -> list[int]:
        return sorted({evidence.source for evidence in self.evidence})

    def __str__(self) -> str:
        if self.verdict != "supported":
            return f"{self.text} ({self.verdict})"
        return f"{self.text} {''.join(f'[{n}]' for n in self.citations)}".rstrip()


# A plain string is a connecting word, a label or a computed figure: it claims nothing of a paper.
Part = str | Claim


@dataclass(frozen=True)
class Line:
    """A paragraph, heading or list item. Its parts are joined by spaces."""

    parts: tuple[Part, ...]
    style: Literal["paragraph", "heading", "bullet", "numbered"] = "paragraph"


@dataclass(frozen=True)
class Table:
    """Rows of cells under a header. The first cell of a row names it."""

    header: tuple[str, ...]
    rows: tuple[tuple[Part, ...], ...]


@dataclass(frozen=True)
class Bar:
    """`count` papers out of `total`."""

    label: str
    count: int
    total: int

    @property
    def share(self) -> float:
        return self.count / self.total if self.total else 0.0


@dataclass(frozen=True)
class Chart:
    """Bars whose lengths are their shares."""

    title: str
    bars: tuple[Bar, ...]


Block = Line | Table | Chart


def parts_of(block: Block) -> Iterator[Part]:
    if isinstance(block, Line):
        yield from block.parts
    elif isinstance(block, Table):
        for row in block.rows:
            yield from row


@dataclass(frozen=True, kw_only=True)
class Answer:
    """The reply to one question.

    `sources[0]` is [1]. The evidence of a withheld sentence may lie in an uncited paper; its
    source number then runs on into `related`.
    """

    question: str
    status: Status
    blocks: tuple[Block, ...] = ()
    sources: list[Paper] = field(default_factory=list)
    related: list[Paper] = field(default_factory=list)
    withheld: list[Claim] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    kind: str = "fact"  # what sort of question it was taken for
    understood: str = ""  # how the question was read, where that differs from its words
    filters: Filters = field(default_factory=Filters)
    count: int | None = None  # the number of papers, for a count or a list

    @property
    def claims(self) -> list[Claim]:
        return [p for block in self.blocks for p in parts_of(block) if isinstance(p, Claim)]

    @property
    def text(self) -> str:
        from rag.display import plain_text

        return plain_text(self.blocks)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        from rag.display import with_sources

        return with_sources(self)

    def _repr_html_(self) -> str:
        from rag.display import notebook_html

        return notebook_html(self)

    def to_dict(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "status": self.status,
            "text": self.text,
            "sources": [paper.to_dict() for paper in self.sources],
            "related": [paper.to_dict() for paper in self.related],
            "claims": [_as_json(claim) for claim in self.claims],
            "withheld": [_as_json(claim) for claim in self.withheld],
            "notices": list(self.notices),
            "kind": self.kind,
            "understood": self.understood,
            "filters": _as_json(self.filters),
            "count": self.count,
            "blocks": [_as_json(block) for block in self.blocks],
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Answer":
        """The inverse of `to_dict`, for keeping a conversation."""
        return cls(
            question=data["question"],
            status=data["status"],
            blocks=tuple(map(_block, data["blocks"])),
            sources=[Paper.from_dict(paper) for paper in data["sources"]],
            related=[Paper.from_dict(paper) for paper in data["related"]],
            withheld=[_claim(claim) for claim in data["withheld"]],
            notices=list(data["notices"]),
            kind=data["kind"],
            understood=data["understood"],
            filters=Filters.from_dict(data["filters"]),
            count=data["count"],
        )


@dataclass(frozen=True)
class Check:
    """The verdict on each sentence of a text. Evidence with source n lies in `sources[n - 1]`."""

    claims: list[Claim]
    sources: list[Paper]

    @property
    def verdict(self) -> Verdict:
        """The worst verdict on any sentence."""
        verdicts = {claim.verdict for claim in self.claims}
        if "contradicted" in verdicts:
            return "contradicted"
        return "supported" if verdicts == {"supported"} else "unsupported"

    @property
    def evidence(self) -> list[Evidence]:
        return [evidence for claim in self.claims for evidence in claim.evidence]

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "claims": [_as_json(claim) for claim in self.claims],
            "sources": [paper.to_dict() for paper in self.sources],
        }


def _as_json(value: Claim | Block | Filters) -> Any:
    return _with_lists(asdict(value))


def _with_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_lists(item) for key, item in value.items()}
    return [_with_lists(item) for item in value] if isinstance(value, tuple) else value


def _claim(data: dict[str, Any]) -> Claim:
    evidence = tuple(Evidence(**item) for item in data["evidence"])
    return Claim(data["text"], data["verdict"], evidence, data["reason"])


def _parts(items: list[Any]) -> tuple[Part, ...]:
    return tuple(item if isinstance(item, str) else _claim(item) for item in items)


def _block(data: dict[str, Any]) -> Block:
    if "parts" in data:
        return Line(_parts(data["parts"]), data["style"])
    if "rows" in data:
        return Table(tuple(data["header"]), tuple(map(_parts, data["rows"])))
    return Chart(data["title"], tuple(Bar(**bar) for bar in data["bars"]))
