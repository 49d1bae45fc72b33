"""What a run records. It holds enough to be scored again without the library."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from evals.facts import holds_fact
from evals.files import first_fault, lines
from evals.questions import Question
from rag.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Judgement:
    supported: bool  # the cited abstracts together back the sentence
    needed_citations: int


@dataclass(frozen=True, kw_only=True)
class Statement:
    """One sentence of a reply."""

    text: str
    cited: tuple[str, ...] = ()
    quotes: tuple[str, ...] = ()
    valid_evidence: bool | None = None  # None for a system that gives no evidence spans
    judgement: Judgement | None = None


@dataclass(frozen=True, kw_only=True)
class Reply:
    """An answer from either system. Papers are ids."""

    status: Literal["answered", "not_stated", "not_found", "error"]
    text: str
    sources: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    statements: tuple[Statement, ...] = ()
    withheld: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    understood: str = ""
    count: int | None = None

    @property
    def declined(self) -> bool:
        return self.status in ("not_stated", "not_found")


@dataclass(frozen=True, kw_only=True)
class Result:
    """A gold name that fits no single paper stands as `?name`, which nothing can cite."""

    question: Question
    gold: tuple[str, ...] = ()
    about: str | None = None
    reply: Reply

    @property
    def cited(self) -> set[str]:
        """The paper that a declining reply names is not a citation."""
        return set(self.reply.sources) if self.reply.status == "answered" else set()

    @property
    def rightly_cited(self) -> set[str]:
        return self.cited & set(self.gold)

    @cached_property
    def missing_facts(self) -> list[str]:
        text = self.reply.text if self.reply.status == "answered" else ""
        return [fact for fact in self.question.facts if not holds_fact(text, fact)]


@dataclass(frozen=True, kw_only=True)
class Run:
    format: Literal[1] = 1
    system: str
    questions: str = ""
    library: str = ""
    papers: int = 0
    llm: str | None = None
    judge: str | None = None
    warnings: tuple[str, ...] = ()
    titles: dict[str, str] = field(default_factory=dict)
    results: tuple[Result, ...]
    baseline: "Run | None" = None

    def title(self, paper_id: str) -> str:
        return self.titles.get(paper_id, paper_id)


def load_run(path: Path) -> Run:
    try:
        return TypeAdapter(Run).validate_json("".join(line for _, line in lines(path)))
    except ValidationError as error:
        raise InputError(
            f"{path} is not a saved run ({first_fault(error)}). Make one with `rag eval --save`."
        ) from error
