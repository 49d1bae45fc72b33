"""Papers as the server holds them, and the local tables that track what it has.

A paper is one row, whose document is its record as JSON. Rows never change: an edit is a new row
with a higher version in its id, so a list of ids says all that has happened.
"""

import json
from dataclasses import asdict, dataclass
from hashlib import blake2b
from typing import Any

import numpy as np

from rag.library import records, vectors
from rag.library.database import Connection
from rag.paper import Paper

PAPERS = "abstract-rag-papers"
HEAD = "head"  # the one row that is no paper: format, embedder, and a stamp of the last write


@dataclass(frozen=True)
class Record:
    paper: dict[str, Any]
    aliases: list[str]
    origins: list[tuple[str, str]]
    collection: str | None  # where its vectors are
    keys: list[str]

    def document(self) -> str:
        return json.dumps(asdict(self))


def vectors_collection(embedder: str | None, dimension: int | None) -> str | None:
    if not embedder or not dimension:
        return None
    return (
        f"abstract-rag-vectors-{blake2b(embedder.encode(), digest_size=6).hexdigest()}-{dimension}"
    )


def own_collection(db: Connection) -> str | None:
    return vectors_collection(db.fact("embedder"), db.fact("dimension"))


def next_row_id(paper_id: str, earlier: list[str], document: str) -> str:
    version = max((int(row.rsplit(":", 2)[1]) for row in earlier), default=0) + 1
    return f"{paper_id}:{version:08}:{blake2b(document.encode(), digest_size=6).hexdigest()}"


def placeholder(row_id: str) -> list[float]:
    """Chroma wants a vector on every row, and slows down if they are all the same."""
    return [float(byte) for byte in blake2b(row_id.encode(), digest_size=4).digest()]


def track_changes(db: Connection) -> None:
    """From now on, any write to a paper queues it for the server in the same transaction."""
    db.execute(
        "CREATE TABLE IF NOT EXISTS unsent (turn INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT)"
    )
    db.execute("CREATE INDEX IF NOT EXISTS unsent_by_id ON unsent (id)")
    db.execute("CREATE TABLE IF NOT EXISTS server_rows (row TEXT PRIMARY KEY, id TEXT, keys TEXT)")
    db.execute("CREATE INDEX IF NOT EXISTS server_rows_by_id ON server_rows (id)")
    for event, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old")):
        for table in ("papers", "chunks", "origins", "aliases"):
            changed = f"SELECT id FROM papers WHERE number = {row}.paper"
            db.execute(
                f"CREATE TRIGGER IF NOT EXISTS unsent_{table}_{event} AFTER {event} ON {table} "
                f"BEGIN INSERT INTO unsent (id) "
                f"{f'VALUES ({row}.id)' if table == 'papers' else changed}; END"
            )
    db.set_fact("server_stamp", "")


def note_row(db: Connection, row_id: str, keys: list[str]) -> None:
    values = [row_id, vectors.paper_id_in(row_id), json.dumps(keys)]
    db.execute("INSERT OR REPLACE INTO server_rows VALUES (?, ?, ?)", values)


def forget_rows(db: Connection, row_ids: list[str]) -> None:
    query = "DELETE FROM server_rows WHERE row IN (SELECT value FROM json_each(?))"
    db.execute(query, [json.dumps(row_ids)])


def read_record(db: Connection, paper_id: str) -> Record | None:
    number = db.value("SELECT number FROM papers WHERE id = ?", [paper_id])
    if number is None:
        return None
    return Record(
        records.load(db, [number])[number].to_dict(),
        db.column("SELECT alias FROM aliases WHERE paper = ?", [number]),
        db.pairs("SELECT source, digest FROM origins WHERE paper = ?", [number]),
        own_collection(db),
        db.column("SELECT key FROM chunks WHERE paper = ? ORDER BY number", [number]),
    )


def write_record(
    db: Connection, paper_id: str, record: Record | None, embeddings: dict[str, list[float]]
) -> None:
    """Makes the local paper what the server says it is. None means that it was removed."""
    number = db.value("SELECT number FROM papers WHERE id = ?", [paper_id])
    if record is None:
        records.delete(db, [] if number is None else [number])
        return
    paper = Paper.from_dict(record.paper)
    if number is None:
        number = records.insert(db, paper)
    elif (old := records.load(db, [number])[number]) != paper:
        records.update(db, number, old, paper)
    for table in ("aliases", "origins"):
        db.execute(f"DELETE FROM {table} WHERE paper = ?", [number])
    aliases = [(alias, number) for alias in record.aliases]
    db.executemany("INSERT OR REPLACE INTO aliases VALUES (?, ?)", aliases)
    origins = [(number, *origin) for origin in record.origins]
    db.executemany("INSERT INTO origins VALUES (?, ?, ?)", origins)
    if record.keys and all(key in embeddings for key in record.keys):
        matrix = np.array([embeddings[key] for key in record.keys], np.float32)
        vectors.store(db, number, paper_id, matrix, record.keys)
        db.note_change(vectors=True)
