"""Papers out of the records, by id, title, file or folder."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from rag.errors import InputError
from rag.library import records, unread
from rag.library.database import Connection
from rag.library.duplicates import squash, title_key
from rag.library.importing import source_name
from rag.paper import Paper


def remove(db: Connection, targets: Sequence[str | Path | Paper]) -> list[Paper]:
    """A file takes with it only the papers that no other file gave."""
    numbers: list[int] = []
    sources: list[str] = []
    for target in targets:
        name = target.id if isinstance(target, Paper) else str(target)
        name = name.encode(errors="backslashreplace").decode()
        if not isinstance(target, Path) and (found := _papers_named(db, name)):
            numbers += found
        elif files := _sources_named(db, name):
            sources += files
        else:
            raise InputError(
                f"No paper has the id or title {name!r}, or came from such a file. "
                "Nothing was removed; `rag list` shows the ids."
            )
    for source in sources:
        unread.forget(db, source)
    theirs = "FROM origins WHERE source IN (SELECT value FROM json_each(?))"
    given = db.column(f"SELECT DISTINCT paper {theirs}", [json.dumps(sources)])
    db.execute(f"DELETE {theirs}", [json.dumps(sources)])
    numbers += db.column(
        "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT paper FROM origins)",
        [json.dumps(sorted(given))],
    )
    removed = records.load(db, numbers)
    records.delete(db, removed)
    return list(removed.values())


def _papers_named(db: Connection, name: str) -> list[int]:
    if by_id := records.numbers_of(db, [name]):
        return by_id
    keyed = records.load(
        db, db.column("SELECT paper FROM match_keys WHERE key = ?", [title_key(name)])
    )
    titled = {n: paper for n, paper in keyed.items() if squash(paper.title) == squash(name)}
    if len(titled) > 1:
        ids = ", ".join(paper.id for paper in titled.values())
        raise InputError(f"{len(titled)} papers are titled {name!r}. Give one id of: {ids}.")
    return list(titled)


def _sources_named(db: Connection, name: str) -> list[str]:
    if not name.strip() or "\0" in name:
        return []
    known: list[str] = db.column("SELECT DISTINCT source FROM origins WHERE source != ''")
    path = source_name(Path(os.path.expanduser(name)))  # noqa: PTH111 (Path's raises on "~nobody")
    if within := [source for source in known if Path(source).is_relative_to(path)]:
        return within
    # A bare name serves for a file that has moved, or was uploaded.
    same_name = [source for source in known if Path(source).name == name]
    if len(same_name) > 1:
        raise InputError(
            f"Several files were called {name!r}. Give one of: {', '.join(same_name)}."
        )
    return same_name
