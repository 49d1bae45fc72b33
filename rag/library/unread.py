"""The files that an import has yet to read to their end, so that a stopped one can go on."""

import json
from collections.abc import Mapping
from pathlib import Path

from rag.library.database import Connection

Columns = Mapping[str, str] | None
_PREFIX = "unread "  # of a fact's name; the source's name follows


def note(db: Connection, source: str, file: Path, columns: Columns) -> None:
    db.set_fact(_PREFIX + source, json.dumps([str(file.absolute()), dict(columns or {})]))


def forget(db: Connection, source: str) -> None:
    db.execute("DELETE FROM facts WHERE name = ?", [_PREFIX + source])


def files(db: Connection) -> dict[str, tuple[Path, Columns]]:
    """Each source's path as it was given, and the columns that were named."""
    found: dict[str, tuple[Path, Columns]] = {}
    for name, value in db.pairs("SELECT name, value FROM facts WHERE name GLOB ?", [f"{_PREFIX}*"]):
        path, columns = json.loads(value)
        found[name.removeprefix(_PREFIX)] = (Path(path), columns)
    return found
