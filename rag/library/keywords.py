"""The BM25 index, on SQLite's FTS5."""

import json
from collections.abc import Sequence

from rag.library.database import Connection
from rag.paper import Paper
from rag.text.formulas import plain
from rag.text.terms import terms


def add(db: Connection, number: int, paper: Paper) -> None:
    title, abstract = (" ".join(terms(plain(text))) for text in (paper.title, paper.abstract))
    db.execute(
        "INSERT INTO keywords (rowid, title, abstract) VALUES (?, ?, ?)", [number, title, abstract]
    )


def remove(db: Connection, number: int) -> None:
    db.execute("DELETE FROM keywords WHERE rowid = ?", [number])


def search(
    db: Connection, wanted: Sequence[str], k: int, among: list[int] | None, title_weight: float
) -> dict[str, float]:
    if not wanted or k <= 0:
        return {}
    # The plus keeps SQLite from running the whole search once for each allowed paper.
    rows = db.value(
        """SELECT json_group_array(json_array(id, score)) FROM (
               SELECT rowid AS number, -bm25(keywords, ?1, 1.0) AS score FROM keywords
               WHERE keywords MATCH ?2
                 AND (?3 IS NULL OR +rowid IN (SELECT value FROM json_each(?3)))
               ORDER BY score DESC, rowid LIMIT ?4
           ) JOIN papers USING (number)""",
        [
            title_weight,
            " OR ".join(_quoted([term]) for term in dict.fromkeys(wanted)),
            None if among is None else json.dumps(among),
            min(k, 2**62),
        ],
    )
    return dict(sorted(json.loads(rows), key=lambda row: -row[1]))


def every_phrase(phrases: Sequence[Sequence[str]]) -> str:
    """An FTS5 query, empty if the phrases hold no term."""
    return " AND ".join(_quoted(phrase) for phrase in phrases if phrase)


def frequency(db: Connection, wanted: Sequence[str]) -> dict[str, int]:
    query = """SELECT value, coalesce((SELECT doc FROM vocabulary WHERE term = value), 0)
               FROM json_each(?)"""
    return dict(db.pairs(query, [json.dumps(list(wanted))]))


def _quoted(phrase: Sequence[str]) -> str:
    return '"' + " ".join(phrase).replace('"', '""').replace("\0", " ") + '"'
