"""The SQLite file: its format, connections and transactions."""

import json
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from filelock import FileLock

from rag.errors import LibraryError

FORMAT = 1
FILE_NAME = "library.sqlite3"
_APPLICATION_ID = int.from_bytes(b"arag")
_WAIT_SECONDS = 120


class Connection(sqlite3.Connection):
    """Fetches whole results as one JSON value.

    Python gives up the GIL for every row it steps through, and while an import runs in another
    thread it waits milliseconds to get it back each time.
    """

    def value(self, query: str, parameters: Sequence[object] = ()) -> Any:
        row = self.execute(query, parameters).fetchone()
        return None if row is None else row[0]

    def column(self, query: str, parameters: Sequence[object] = ()) -> list[Any]:
        whole = f"WITH result (a) AS ({query}) SELECT json_group_array(a) FROM result"
        return list(json.loads(self.value(whole, parameters)))

    def pairs(self, query: str, parameters: Sequence[object] = ()) -> list[tuple[Any, Any]]:
        whole = (
            f"WITH result (a, b) AS ({query}) "
            "SELECT json_group_array(a), json_group_array(b) FROM result"
        )
        first, second = self.execute(whole, parameters).fetchone()
        return list(zip(json.loads(first), json.loads(second), strict=True))

    def fact(self, name: str) -> Any:
        return self.value("SELECT value FROM facts WHERE name = ?", [name])

    def set_fact(self, name: str, value: str | int) -> None:
        self.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", [name, value])

    def note_change(self, *, vectors: bool = False) -> None:
        self.execute("UPDATE facts SET value = value + 1 WHERE name = 'revision'")
        if vectors:
            # Random, so that a database restored from a backup never passes for a later one.
            self.set_fact("vectors_stamp", secrets.token_hex(8))


class Database:
    """A pool of connections to one library's file, which is made if it is missing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / FILE_NAME
        self._idle: list[Connection] = []
        try:
            with self._explained():
                folder.mkdir(parents=True, exist_ok=True)
                if not self.path.exists():
                    self._create()
            with self.reading() as db:
                self._check_format(db)
        except LibraryError:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view, which no writer blocks."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All of it is stored, or none."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    @contextmanager
    def exclusive(self, job: str) -> Iterator[None]:
        """Waits until no other thread or process does this job. A killed holder lets go."""
        lock = FileLock(self.folder / f"{job}.lock")
        with self._explained():
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._explained():
            try:
                db = self._idle.pop()
            except IndexError:
                db = self._connect()
            try:
                db.execute(begin)
                yield db
                db.commit()
            except BaseException:
                db.close()  # which rolls back
                raise
            self._idle.append(db)

    def _connect(self) -> Connection:
        db = sqlite3.connect(
            f"{self.path.as_uri()}?mode=rw",
            uri=True,
            timeout=_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            factory=Connection,
        )
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA cache_size = -32000")
        db.execute("PRAGMA journal_size_limit = 16000000")
        return db

    def _create(self) -> None:
        # Built aside and renamed, so that nobody ever opens half a schema.
        with self.exclusive("create"):
            if self.path.exists():
                return
            draft = self.folder / "draft.sqlite3"
            for pattern in (f"{draft.name}*", f"{FILE_NAME}-*"):
                for leftover in self.folder.glob(pattern):
                    leftover.unlink()
            db = sqlite3.connect(draft, isolation_level=None)
            try:
                db.executescript(
                    f"""BEGIN;
                    {files("rag.library").joinpath("schema.sql").read_text("utf-8")}
                    INSERT INTO facts VALUES ('revision', 0), ('vectors_stamp', '');
                    PRAGMA application_id = {_APPLICATION_ID};
                    PRAGMA user_version = {FORMAT};
                    COMMIT;
                    PRAGMA journal_mode = WAL;"""
                )
            finally:
                db.close()
            draft.replace(self.path)

    def _check_format(self, db: Connection) -> None:
        check_format(db.value("PRAGMA user_version"), str(self.folder))
        if db.value("PRAGMA application_id") != _APPLICATION_ID:
            raise LibraryError(f"{self.path} is not a library. Move it, or choose another folder.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            raise LibraryError(
                f"Cannot use the library in {self.folder} ({error}). {_remedy(error)}"
            ) from error


def check_format(found: int, place: str) -> None:
    if found > FORMAT:
        raise LibraryError(
            f"The library at {place} has format {found}, and this version reads up to {FORMAT}. "
            "Upgrade abstract-rag; the library has not been changed."
        )


def _remedy(error: Exception) -> str:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return f"{FILE_NAME} is damaged: restore it from a backup, or add your files to a new one."
    if code == sqlite3.SQLITE_BUSY:
        return "Another program is holding it: let that finish, then try again."
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return "The disk may be full: free some space and try again. What was stored is kept."
    return "It must be a folder that you can write to, on a disk with free space."
