"""The SQLite file: its format, connections and transactions."""

import errno
import json
import secrets
import sqlite3
import time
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
_UNWRITABLE = (
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_FULL,
)


class Connection(sqlite3.Connection):
    """Fetches whole results as one JSON value.

    Python gives up the GIL for every row it steps through, and while an import runs in another
    thread it waits milliseconds to get it back each time.
    """

    file: int | None = None  # the inode it has open; None if it is not to be used again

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

    def __init__(self, folder: Path, *, create: bool = True) -> None:
        self.folder = folder
        self.path = folder / FILE_NAME
        self._idle: list[Connection] = []
        try:
            with self._explained():
                if create and not self.path.exists():
                    folder.mkdir(parents=True, exist_ok=True)
                    self._create()
            with self.reading() as db:
                self._check_format(db)
        except LibraryError:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view, which no writer blocks."""
        with self._transaction(write=False) as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All of it is stored, or none."""
        with self._transaction(write=True) as db:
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
    def _transaction(self, *, write: bool) -> Iterator[Connection]:
        with self._explained():
            db = self._connection(write)
            try:
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
                db.commit()
            except BaseException:
                db.close()  # which rolls back
                raise
            if db.file is None:
                db.close()
            else:
                self._idle.append(db)

    def _connection(self, write: bool) -> Connection:
        file = self.path.stat().st_ino
        with suppress(IndexError):
            while (db := self._idle.pop()).file != file:  # the library was deleted and made anew
                db.close()
            return db
        db = self._connect("mode=rw")
        try:
            db.execute("PRAGMA cache_size = -32000")  # also the first read of the file
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA journal_size_limit = 16000000")
        except sqlite3.DatabaseError as error:
            db.close()
            log = self.path.with_name(f"{FILE_NAME}-wal")
            if write or _code(error) not in _UNWRITABLE or (log.exists() and log.stat().st_size):
                raise
            # Even a reader writes a side file, which a full or read-only disk does not allow.
            return self._connect("immutable=1")
        db.file = file
        return db

    def _connect(self, option: str) -> Connection:
        return sqlite3.connect(
            f"{self.path.as_uri()}?{option}",
            uri=True,
            timeout=_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            factory=Connection,
        )

    def _create(self) -> None:
        # Built aside and renamed, so that nobody ever opens half a schema.
        with self.exclusive("create"):
            if self.path.exists():
                return
            draft = self.folder / ".abstract-rag-draft"
            draft.unlink(missing_ok=True)
            for file in (draft, self.path):
                for ending in ("-wal", "-shm", "-journal"):
                    file.with_name(file.name + ending).unlink(missing_ok=True)
            # Revisions count on from the clock, so a library made anew never repeats one.
            now = time.time_ns() // 1000
            db = sqlite3.connect(draft, isolation_level=None)
            try:
                db.executescript(
                    f"""BEGIN;
                    {files("rag.library").joinpath("schema.sql").read_text("utf-8")}
                    INSERT INTO facts
                    VALUES ('created', {now}), ('revision', {now}), ('vectors_stamp', '');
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


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _remedy(error: Exception) -> str:
    code = _code(error)
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return f"{FILE_NAME} is damaged: restore it from a backup, or add your files to a new one."
    if code == sqlite3.SQLITE_BUSY:
        return "Another program is holding it: let that finish, then try again."
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) or _is_full(error):
        return "The disk may be full: free some space and try again. What was stored is kept."
    return "It must be a folder that you can write to, on a disk with free space."


def _is_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno == errno.ENOSPC
