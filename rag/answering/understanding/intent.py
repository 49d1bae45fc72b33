"""What a question asks, as data."""

from dataclasses import dataclass, field
from typing import Literal

from rag.paper import Filters, Paper

Kind = Literal[
    "fact",
    "record",
    "compare",
    "list",
    "count",
    "trend",
    "authors",
    "find",
    "similar",
    "themes",
    "related_work",
    "greeting",
]
# These are about a topic across the library, and not about papers that the question names.
ACROSS_THE_LIBRARY: frozenset[Kind] = frozenset({"list", "count", "trend", "authors", "themes"})


@dataclass(frozen=True, kw_only=True)
class Intent:
    kind: Kind
    text: str  # the question, able to stand alone, without the words that set filters
    topic: str = ""  # what to list, count or look for; empty for every paper
    filters: Filters = field(default_factory=Filters)
    papers: tuple[Paper, ...] = ()  # named, or referred to from earlier answers
    described: tuple[str, ...] = ()  # sides of a comparison that are yet to be found
    understood: str = ""  # shown to the user, where the reading goes beyond the words
    notices: tuple[str, ...] = ()
