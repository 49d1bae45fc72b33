"""Papers, and the plain data that selects and ranks them."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Paper:
    """One abstract. Its text is clean prose, with real formulas kept as `$...$`."""

    id: str = ""  # given by the library, and stable from then on
    title: str = ""
    abstract: str
    authors: tuple[str, ...] = ()
    venue: str | None = None
    year: int | None = None
    url: str | None = None
    doi: str | None = None
    arxiv_id: str | None = None
    title_derived: bool = False  # the title is a label taken from the abstract's own words

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "authors": list(self.authors)}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Paper":
        return cls(**{**data, "authors": tuple(data.get("authors", ()))})


@dataclass(frozen=True)
class Hit:
    """A search result. Scores order the hits of one search and mean nothing across searches."""

    paper: Paper
    score: float

    def to_dict(self) -> dict[str, Any]:
        return {"paper": self.paper.to_dict(), "score": self.score}


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Conditions that a paper must all meet. False when there are none."""

    venues: tuple[str, ...] = ()  # any of them, as whole words of the paper's venue, in any case
    first_year: int | None = None
    last_year: int | None = None
    author: str | None = None  # a full name or part of one, ignoring case and accents
    phrases: tuple[str, ...] = ()  # each stands in the title or the abstract, in any case
    ids: tuple[str, ...] | None = None  # an empty tuple matches no paper

    def __bool__(self) -> bool:
        return self != Filters()

    def __str__(self) -> str:
        parts = [" or ".join(self.venues), self._years()]
        parts += [f"by {self.author}"] if self.author else []
        parts += [f"containing “{phrase}”" for phrase in self.phrases]
        parts += [] if self.ids is None else [f"among {len(self.ids)} chosen papers"]
        return ", ".join(filter(None, parts))

    def _years(self) -> str:
        first, last = self.first_year, self.last_year
        if first is None:
            return "" if last is None else f"up to {last}"
        if last is None:
            return f"from {first} on"
        return str(first) if first == last else f"{first}–{last}"

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Filters":
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in data.items()
        }
        return cls(**fields)
