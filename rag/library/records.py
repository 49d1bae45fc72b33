"""Papers in and out of their table, with everything derived from them kept in step."""

import json
from collections.abc import Iterable, Sequence

from rag.library import duplicates, keywords
from rag.library.database import Connection, Database
from rag.paper import Paper
from rag.text.terms import TERMS_VERSION, words

_DERIVED_VERSION = f"{TERMS_VERSION}.{duplicates.KEYS_VERSION}"
_FIELDS = tuple(Paper.__dataclass_fields__)
_COLUMNS = ", ".join(_FIELDS)
_PLACES = ", ".join("?" * len(_FIELDS))
_PAGE = 1000


def load(db: Connection, numbers: Sequence[int]) -> dict[int, Paper]:
    """In the order asked for, without those that are gone."""
    rows = db.value(
        f"SELECT json_group_array(json_array(number, {_COLUMNS})) FROM papers "
        "WHERE number IN (SELECT value FROM json_each(?))",
        [json.dumps(list(numbers))],
    )
    found = {}
    for number, *values in json.loads(rows):
        fields = dict(zip(_FIELDS, values, strict=True))
        fields["authors"] = json.loads(fields["authors"])
        fields["title_derived"] = bool(fields["title_derived"])
        found[number] = Paper.from_dict(fields)
    return {number: found[number] for number in numbers if number in found}


def numbers_of(db: Connection, ids: Iterable[str]) -> list[int]:
    """Resolves aliases too, and leaves out unknown ids."""
    found = db.column(
        """SELECT coalesce((SELECT number FROM papers WHERE papers.id = asked.value),
                           (SELECT paper FROM aliases WHERE alias = asked.value))
           FROM json_each(?) AS asked""",
        [json.dumps(list(ids))],
    )
    return [number for number in found if number is not None]


def after(db: Connection, number: int) -> dict[int, Paper]:
    """The next page in import order."""
    query = "SELECT number FROM papers WHERE number > ? ORDER BY number LIMIT ?"
    return load(db, db.column(query, [number, _PAGE]))


def insert(db: Connection, paper: Paper) -> int:
    number: int = (
        db.execute(f"INSERT INTO papers ({_COLUMNS}) VALUES ({_PLACES})", _values(paper)).lastrowid
        or 0
    )
    db.execute("INSERT INTO unembedded VALUES (?)", [number])
    _derive(db, number, paper)
    db.note_change()
    return number


def update(db: Connection, number: int, old: Paper, new: Paper) -> None:
    db.execute(
        f"UPDATE papers SET ({_COLUMNS}) = ({_PLACES}) WHERE number = ?", [*_values(new), number]
    )
    db.execute("DELETE FROM authorships WHERE paper = ?", [number])
    db.execute("DELETE FROM match_keys WHERE paper = ?", [number])
    keywords.remove(db, number)
    _derive(db, number, new)
    reworded = wording(old) != wording(new)
    if reworded:
        db.execute("DELETE FROM chunks WHERE paper = ?", [number])
        db.execute("INSERT OR IGNORE INTO unembedded VALUES (?)", [number])
    db.note_change(vectors=reworded)


def delete(db: Connection, numbers: Iterable[int]) -> None:
    for number in numbers:
        db.execute("DELETE FROM papers WHERE number = ?", [number])
        keywords.remove(db, number)
        db.note_change(vectors=True)


def wording(paper: Paper) -> tuple[str, str]:
    """The title and abstract that the paper's vectors stand for. A derived label is no title."""
    return "" if paper.title_derived else paper.title, paper.abstract


def refresh_derived(database: Database, *, force: bool = False) -> None:
    """Rebuilds the keyword, author and duplicate indexes if other code made them."""
    with database.reading() as db:
        if db.fact("derived_version") == _DERIVED_VERSION and not force:
            return
    with database.writing() as db:
        if db.fact("derived_version") == _DERIVED_VERSION and not force:
            return
        for table in ("keywords", "match_keys", "authorships", "name_words"):
            db.execute(f"DELETE FROM {table}")
        last = 0
        while page := after(db, last):
            for last, paper in page.items():
                _derive(db, last, paper)
        db.set_fact("derived_version", _DERIVED_VERSION)
        db.note_change()


def _values(paper: Paper) -> list[object]:
    return [
        json.dumps(paper.authors, ensure_ascii=False) if name == "authors" else getattr(paper, name)
        for name in _FIELDS
    ]


def _derive(db: Connection, number: int, paper: Paper) -> None:
    keywords.add(db, number, paper)
    db.executemany(
        "INSERT INTO match_keys VALUES (?, ?)",
        [(key, number) for key in duplicates.match_keys(paper)],
    )
    db.executemany(
        "INSERT OR IGNORE INTO authorships VALUES (?, ?)",
        [(name, number) for name in paper.authors],
    )
    db.executemany(
        "INSERT OR IGNORE INTO name_words VALUES (?, ?)",
        [(word, name) for name in paper.authors for word in words(name)],
    )
