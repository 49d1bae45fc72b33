"""Question files: what is asked, and what a right answer holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Literal, get_args

from evals.files import records
from rag.errors import InputError

Kind = Literal[
    "fact", "find", "compare", "survey", "followup", "chinese", "count", "offtopic", "unstated"
]
KINDS: tuple[str, ...] = get_args(Kind)
STARTER_QUESTIONS = Path(__file__).parent / "data" / "starter.jsonl"


@dataclass(frozen=True, kw_only=True)
class Question:
    """`papers` and `about` name papers by title or by key phrase."""

    id: str | int = ""
    kind: Kind = "fact"
    question: str
    history: tuple[str, ...] = ()
    papers: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    about: str | None = None
    count: int | None = None
    answer: str | None = None  # shown in reports, never scored

    def __post_init__(self) -> None:
        if not all(t.strip() for t in (self.question, *self.history, *self.papers, *self.facts)):
            raise ValueError("a question, paper or fact is blank")
        if self.kind == "count" and self.count is None:
            raise ValueError('a count question needs "count"')
        if self.answerable and not (self.papers or self.facts or self.kind == "count"):
            raise ValueError(f'a {self.kind} question needs "papers" or "facts"')

    @property
    def answerable(self) -> bool:
        return self.kind not in ("offtopic", "unstated")


def load_questions(
    path: Path, kinds: Sequence[str] = (), limit: int | None = None
) -> list[Question]:
    """A limit takes from each kind in turn, so that a short run still meets every kind."""
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise InputError(f"There is no kind {unknown[0]!r}. Choose from {', '.join(KINDS)}.")
    questions = [
        replace(question, id=str(question.id) or f"q{position}")
        for position, question in enumerate(records(path, Question), 1)
    ]
    repeated, times = Counter(question.id for question in questions).most_common(1)[0]
    if times > 1:
        raise InputError(f"{path} uses the id {repeated!r} {times} times. Give each its own.")
    by_kind = [[q for q in questions if q.kind == kind] for kind in dict.fromkeys(kinds or KINDS)]
    in_turn = [question.id for turn in zip_longest(*by_kind) for question in turn if question]
    if not in_turn:
        raise InputError(f"{path} has no {' or '.join(kinds)} question. Choose another kind.")
    chosen = set(in_turn[:limit])
    return [question for question in questions if question.id in chosen]
