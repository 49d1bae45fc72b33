"""Labelled claims for scoring the checker: our own format, and SciFact's."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from evals.files import lines, records
from evals.gold import PaperFinder
from rag.errors import InputError
from rag.paper import Paper
from rag.readers import prepare, read


@dataclass(frozen=True)
class LabelledClaim:
    text: str
    paper: Paper
    supported: bool
    kind: str


@dataclass(frozen=True)
class _Rationale:
    label: str


@dataclass(frozen=True)
class _Line:
    claim: str
    title: str | None = None
    supported: bool | None = None
    kind: str = ""
    evidence: dict[str, list[_Rationale]] | None = None
    cited_doc_ids: list[int | str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.claim.strip():
            raise ValueError("the claim is blank")
        if self.evidence is None and (self.title is None or self.supported is None):
            raise ValueError('a claim needs "title" and "supported", or SciFact\'s "evidence"')


@dataclass(frozen=True)
class _SciFactAbstract:
    doc_id: int
    title: str
    abstract: list[str]


def load_claims(path: Path, corpus: Path) -> tuple[list[LabelledClaim], list[str]]:
    """The claims, and a warning for each one whose paper is not in the corpus."""
    entries = records(path, _Line)
    papers = {paper.id: paper for paper in _papers(corpus)}
    finder = PaperFinder(papers.values())
    claims, warnings = [], []
    for entry in entries:
        for name, supported, kind in _labels(entry):
            if entry.evidence is None:
                found = finder.find(name)
            else:
                found = [papers[name]] if name in papers else []
            if len(found) == 1:
                claims.append(LabelledClaim(entry.claim, found[0], supported, kind))
            else:
                warnings.append(f"A claim is left out: “{name}” matches {len(found)} papers.")
    if not claims:
        raise InputError(f"No claim in {path} names a paper of {corpus}. Name the right corpus.")
    return claims, warnings


def _labels(entry: _Line) -> Iterator[tuple[str, bool, str]]:
    """SciFact pairs a claim with each abstract that it cites or that holds evidence."""
    if entry.evidence is None:
        yield entry.title or "", bool(entry.supported), entry.kind
        return
    for document in dict.fromkeys([*map(str, entry.cited_doc_ids), *entry.evidence]):
        rationales = entry.evidence.get(document)
        label = rationales[0].label.lower() if rationales else "no_evidence"
        yield document, label == "support", label


def _papers(corpus: Path) -> Iterator[Paper]:
    if _is_scifact_corpus(corpus):
        for item in records(corpus, _SciFactAbstract):
            paper = Paper(id=str(item.doc_id), title=item.title, abstract=" ".join(item.abstract))
            yield prepare(paper)
        return
    for position, found in enumerate(read(corpus)):
        if isinstance(found, Paper):
            yield replace(found, id=found.id or f"#{position}")


def _is_scifact_corpus(corpus: Path) -> bool:
    try:
        return next(lines(corpus), (0, ""))[1].startswith('{"doc_id"')
    except InputError:  # not UTF-8 text, which the readers may yet understand
        return False
