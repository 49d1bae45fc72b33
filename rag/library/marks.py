"""A reader's own marks and notes on papers."""

from dataclasses import dataclass
from typing import Literal, get_args

from rag.errors import InputError
from rag.library import records, selection
from rag.library.database import Connection

State = Literal["keep", "skip", "read"]


@dataclass(frozen=True)
class Mark:
    state: State | None
    note: str = ""


def put(db: Connection, user: str, paper_id: str, mark: Mark) -> None:
    """A mark with neither state nor note is taken away."""
    if mark.state not in (*get_args(State), None):
        raise InputError(f"Cannot mark a paper {mark.state!r}. Choose keep, skip, read or None.")
    ids = selection.ids_of(db, records.numbers_of(db, [paper_id]))
    if not ids:
        raise InputError(f"No paper has the id {paper_id!r}. `rag list` shows the ids.")
    db.execute("DELETE FROM marks WHERE user = ? AND paper_id = ?", [user, ids[0]])
    if mark.state or mark.note:
        note = mark.note.encode(errors="replace").decode()
        db.execute("INSERT INTO marks VALUES (?, ?, ?, ?)", [user, ids[0], mark.state, note])


def of_user(db: Connection, user: str) -> dict[str, Mark]:
    rows = db.execute(
        "SELECT id, state, note FROM marks JOIN papers ON id = paper_id "
        "WHERE user = ? ORDER BY number",
        [user],
    )
    return {paper_id: Mark(state, note) for paper_id, state, note in rows}
