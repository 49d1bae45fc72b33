"""Filters as SQL: which papers, and how many of each kind."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from rag.errors import InputError
from rag.library import keywords, records
from rag.library.database import Connection
from rag.paper import Filters
from rag.text.formulas import plain
from rag.text.terms import CJK, fold, terms, words

_IN_LIST = "IN (SELECT value FROM json_each(?))"
_HAS_CJK = re.compile(f"[{CJK}]")
_PAGE = 2000
_REMEMBERED = 16
_T = TypeVar("_T")


class Selections:
    """Remembers recent results until the library changes, since a question repeats its filters."""

    def __init__(self) -> None:
        self._recent: dict[str, Any] = {}

    def numbers(self, db: Connection, filters: Filters) -> list[int]:
        """In import order. Shared, so not to be changed."""
        return self._remembered(db, ("numbers", filters), lambda: matching(db, filters))

    def among(self, db: Connection, filters: Filters) -> list[int] | None:
        """None stands for every paper."""
        return self.numbers(db, filters) if filters else None

    def ids(self, db: Connection, filters: Filters) -> list[str]:
        return list(
            self._remembered(db, ("ids", filters), lambda: ids_of(db, self.among(db, filters)))
        )

    def tally(self, db: Connection, field: str, filters: Filters) -> dict[Any, int]:
        key = ("tally", field, filters)
        return dict(self._remembered(db, key, lambda: _tally(db, field, self.among(db, filters))))

    def _remembered(self, db: Connection, request: object, compute: Callable[[], _T]) -> _T:
        key, recent = repr((db.fact("revision"), request)), self._recent
        if key not in recent:
            if len(recent) >= _REMEMBERED:
                recent = self._recent = {}
            recent[key] = compute()
        return cast("_T", recent[key])


def matching(
    db: Connection, filters: Filters, term_phrases: Sequence[Sequence[str]] = ()
) -> list[int]:
    """The papers' numbers, in import order."""
    conditions: list[tuple[str, Sequence[object]]] = []
    if filters.venues:
        conditions.append((f"venue {_IN_LIST}", [json.dumps(_venues(db, filters.venues))]))
    for year, test in ((filters.first_year, ">="), (filters.last_year, "<=")):
        if year is not None:
            conditions.append((f"year {test} ?", [max(-(2**62), min(year, 2**62))]))
    if filters.author:
        query = f"number IN (SELECT paper FROM authorships WHERE name {_IN_LIST})"
        conditions.append((query, [json.dumps(_authors(db, filters.author))]))
    if filters.ids is not None:
        conditions.append((f"number {_IN_LIST}", [json.dumps(records.numbers_of(db, filters.ids))]))
    # The keyword index narrows a phrase down to a few papers, whose text then decides.
    indexed = [terms(plain(phrase)) for phrase in filters.phrases if not _HAS_CJK.search(phrase)]
    if query := keywords.every_phrase([*term_phrases, *indexed]):
        conditions.append(
            ("number IN (SELECT rowid FROM keywords WHERE keywords MATCH ?)", [query])
        )
    where = " AND ".join(condition for condition, _ in conditions) or "1"
    parameters = [value for _, values in conditions for value in values]
    numbers = sorted(db.column(f"SELECT number FROM papers WHERE {where}", parameters))
    return _holding(db, numbers, filters.phrases) if filters.phrases else numbers


def ids_of(db: Connection, numbers: list[int] | None) -> list[str]:
    """In import order. None stands for every paper."""
    where = "" if numbers is None else f"WHERE number {_IN_LIST}"
    query = f"SELECT id FROM papers INDEXED BY papers_in_order {where} ORDER BY number"
    return db.column(query, [] if numbers is None else [json.dumps(numbers)])


def _tally(db: Connection, field: str, among: list[int] | None) -> dict[Any, int]:
    if field == "author":
        table, column, number = "authorships", "name", "paper"
    elif field in ("venue", "year"):
        table, column, number = f"papers INDEXED BY papers_by_{field}", field, "number"
    else:
        raise InputError(f"Cannot count papers by {field!r}. Choose venue, year or author.")
    restriction = "" if among is None else f"AND {number} {_IN_LIST}"
    counts = db.pairs(
        f"SELECT {column}, count(*) FROM {table} WHERE {column} IS NOT NULL {restriction} "
        f"GROUP BY {column}",
        [] if among is None else [json.dumps(among)],
    )
    return dict(sorted(counts, key=lambda pair: -pair[1]))


def _venues(db: Connection, wanted: Sequence[str]) -> list[str]:
    names = [f" {' '.join(words(name))} " for name in wanted]
    stored = db.column("SELECT DISTINCT venue FROM papers WHERE venue IS NOT NULL")
    return [
        venue for venue in stored if any(name in f" {' '.join(words(venue))} " for name in names)
    ]


def _authors(db: Connection, wanted: str) -> list[str]:
    """Names with all of these words. A full name, where one has it, leaves out its look-alikes."""
    parts = words(wanted)[:50] or [""]
    query = " INTERSECT ".join(["SELECT name FROM name_words WHERE word = ?"] * len(parts))
    names: list[str] = db.column(query, parts)
    if len(parts) == 1:
        return names
    # A middle initial does not make another person.
    same = [n for n in names if [w for w in words(n) if len(w) > 1 or w in parts] == parts]
    return same or names


def _holding(db: Connection, numbers: list[int], phrases: Sequence[str]) -> list[int]:
    patterns = [_pattern(phrase) for phrase in phrases if phrase.strip()]

    def holds(text: str) -> bool:
        return all(pattern.search(text) for pattern in patterns)

    kept = []
    for start in range(0, len(numbers), _PAGE):
        page = numbers[start : start + _PAGE]
        query = f"SELECT number, title || ' | ' || abstract FROM papers WHERE number {_IN_LIST}"
        for number, text in db.pairs(query, [json.dumps(page)]):
            # Most hold the phrase as they are, which spares spelling out formulas and accents.
            if holds(text.lower()) or holds(fold(plain(text))):
                kept.append(number)
    return sorted(kept)


def _pattern(phrase: str) -> re.Pattern[str]:
    """Whole words or their plural, with hyphens and spaces alike."""
    first, *rest = re.split(r"[\s\-‐‑–]+", fold(plain(phrase)).strip())
    body = "".join(rf"[\s\-‐‑–]+{re.escape(part)}" for part in rest)
    if _HAS_CJK.search(phrase):
        return re.compile(re.escape(first) + body)
    # Looking behind only after the first word lets the engine scan for it as a literal.
    letter = rf"[^\W_{CJK}]"
    start = rf"{re.escape(first)}(?<!{letter}{re.escape(first)})"
    return re.compile(rf"{start}{body}(?:e?s)?(?!{letter})")
