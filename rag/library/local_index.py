"""When the embedded Chroma is written: beside an import, after a change, or to repair it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from filelock import FileLock, Timeout

from rag.library.chroma_index import index_in
from rag.library.database import Database
from rag.library.indexer import Indexer
from rag.library.report import Progress
from rag.library.vectors import Vectors

_FEW_ROWS = 300  # written sooner than another process could start


class LocalIndex:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._chroma = index_in(database.folder)
        self._repair: Indexer | None = None
        self._repair_lock = threading.Lock()

    def refresh(self) -> None:
        """Nothing to fetch: every process reads the same database."""

    def nearest(self, query: Vectors, count: int, stamp: str) -> list[str] | None:
        keys = self._chroma.nearest(query, count, stamp)
        if keys is None:
            self._start_repair()
        return keys

    def update(self, progress: Progress, *, rebuild: bool = False) -> None:
        with self.database.reading() as db:
            rows = db.value("SELECT count(*) FROM chunks")
        if not rows and not self._chroma.folder.exists():
            return
        if not rebuild and self._is_locked("embed", patience=0.2):
            return  # that import holds the index, and brings it up to date when it ends
        if not rebuild and self._chroma.is_current(self.database):
            return
        if abs(rows - (0 if rebuild else self._chroma.sound_rows())) > _FEW_ROWS:
            with closing(Indexer(self.database.folder, rebuild=rebuild)) as indexer:
                indexer.finish(progress)
            if not indexer.has_failed() and not self._chroma.is_behind(self.database):
                return
        # After a child that failed, this does its work or raises the reason.
        with closing(self._chroma.updating(self.database, progress, rebuild=rebuild)) as steps:
            any(steps)

    @contextmanager
    def following(self, papers: int, progress: Progress) -> Iterator[Callable[[], None]]:
        """Indexes the vectors of a large import while more are being made."""
        if papers <= _FEW_ROWS:
            yield lambda: None
            return
        with closing(Indexer(self.database.folder)) as indexer:
            yield lambda: None
            indexer.finish(progress)

    def problems(self) -> list[str]:
        with self.database.reading() as db:
            if not db.value("SELECT 1 FROM chunks") or self._is_locked("embed"):
                return []
        if self._chroma.is_current(self.database):
            return []
        return ["The Chroma index is damaged or behind, so search is slower. Run `rag add`."]

    def close(self) -> None:
        with self._repair_lock:
            if self._repair:
                self._repair.close()
            self._repair = None
        self._chroma.close()

    def _start_repair(self) -> None:
        """A repair that fails is not tried again: exact search goes on, and `problems` tells."""
        with self._repair_lock:
            if self._repair and (self._repair.is_running() or self._repair.has_failed()):
                return
            busy = self._is_locked("embed") or self._is_locked("chroma")
            if not busy and self._chroma.is_behind(self.database):
                self._repair = Indexer(self.database.folder)
                self._repair.finish(None)

    def _is_locked(self, job: str, patience: float = 0) -> bool:
        try:
            with FileLock(self.database.folder / f"{job}.lock", timeout=patience):
                return False
        except (Timeout, OSError):
            return True
