"""Conversations, kept in SQLite under their library and their owner."""

import json
import sqlite3
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from rag.answer import Answer
from rag.errors import LibraryError
from ui.web import limits

Task = Literal["ask", "compare", "related_work"]
ANONYMOUS = "visitor:"  # no login name holds a colon

_FORMAT = 1
_SCHEMA = f"""
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    library TEXT NOT NULL,
    owner TEXT NOT NULL,
    conversation TEXT NOT NULL,
    asked TEXT NOT NULL DEFAULT (datetime('now')),
    task TEXT NOT NULL,
    question TEXT NOT NULL,
    answer TEXT,
    error TEXT NOT NULL DEFAULT '',
    finished INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS turns_by_owner ON turns (library, owner, conversation);
PRAGMA user_version = {_FORMAT};
"""


@dataclass(frozen=True)
class Turn:
    id: int
    task: Task
    question: str
    answer: Answer | None = None
    error: str = ""
    finished: bool = False


@dataclass(frozen=True)
class Summary:
    id: str
    title: str
    day: str
    turns: int


class Conversations:
    """Every read and write names an owner, so an id alone opens nothing."""

    def __init__(self, file: Path, library: Path) -> None:
        self._library = str(library.resolve())
        self._file = file
        self._lock = threading.Lock()
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(mode=0o600)
            self._database = sqlite3.connect(
                file, timeout=30, isolation_level=None, check_same_thread=False
            )
            if self._database.execute("PRAGMA user_version").fetchone()[0] > _FORMAT:
                raise LibraryError(f"{file} is from a newer abstract-rag. Upgrade to read it.")
            self._database.executescript(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            raise LibraryError(
                f"Cannot keep conversations in {file} ({error}). "
                "Make its folder writable, or move the file away if it is damaged."
            ) from error

    def begin(self, owner: str, conversation: str, task: Task, question: str) -> Turn:
        [(turn_id,)] = self._run(
            "INSERT INTO turns (library, owner, conversation, task, question)"
            " VALUES (?, ?, ?, ?, ?) RETURNING id",
            owner,
            conversation,
            task,
            question,
        )
        if owner.startswith(ANONYMOUS):
            # Strangers must not be able to fill the disk.
            self._run(
                "DELETE FROM turns WHERE id IN (SELECT id FROM turns WHERE library = ?"
                " AND owner GLOB ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                f"{ANONYMOUS}*",
                limits.ANONYMOUS_TURNS,
            )
        return Turn(turn_id, task, question)

    def save(self, owner: str, turn: Turn) -> None:
        self._run(
            "UPDATE turns SET answer = ?4, error = ?5, finished = ?6"
            " WHERE library = ?1 AND owner = ?2 AND id = ?3",
            owner,
            turn.id,
            json.dumps(turn.answer.to_dict()) if turn.answer else None,
            turn.error,
            turn.finished,
        )

    def turns(self, owner: str, conversation: str) -> list[Turn]:
        return self._turns("conversation", owner, conversation)

    def turn(self, owner: str, turn_id: int) -> Turn | None:
        return next(iter(self._turns("id", owner, turn_id)), None)

    def summaries(self, owner: str) -> list[Summary]:
        """The latest conversation comes first."""
        rows = self._run(
            "SELECT conversation, question, day, size FROM turns JOIN ("
            " SELECT min(id) AS first, max(id) AS last, count(*) AS size,"
            " date(max(asked), 'localtime') AS day"
            " FROM turns WHERE library = ? AND owner = ? GROUP BY conversation"
            ") ON id = first ORDER BY last DESC",
            owner,
        )
        return [Summary(*row) for row in rows]

    def forget(self, owner: str, conversation: str) -> None:
        self._run(
            "DELETE FROM turns WHERE library = ? AND owner = ? AND conversation = ?",
            owner,
            conversation,
        )

    def _turns(self, column: Literal["id", "conversation"], owner: str, key: object) -> list[Turn]:
        rows = self._run(
            "SELECT id, task, question, answer, error, finished FROM turns"
            f" WHERE library = ? AND owner = ? AND {column} = ? ORDER BY id",
            owner,
            key,
        )
        return [
            Turn(id_, task, question, answer and Answer.from_dict(json.loads(answer)), error, done)
            for id_, task, question, answer, error, done in rows
        ]

    def _run(self, statement: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(statement, (self._library, *values)).fetchall()
        except sqlite3.Error as error:
            raise LibraryError(
                f"Cannot keep conversations in {self._file} ({error}). "
                "Free some disk space, or move the file away if it is damaged."
            ) from error
