"""What holding a claim against one abstract can turn up."""

from dataclasses import dataclass

from rag.answering.checking.passages import Premise


@dataclass(frozen=True)
class Objection:
    """Why a claim fails. It is contradicted if there are sentences `against` it."""

    reason: str
    against: Premise = ()


@dataclass(frozen=True)
class Support:
    premise: Premise
    sure: bool = True  # if not, another paper may back the claim better
