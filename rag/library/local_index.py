"""When the embedded Chroma is written: beside an import, after a change, or to repair it."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

from filelock import FileLock, Timeout

from rag.errors import LibraryError
from rag.library.chroma_index import BATCH, index_in
from rag.library.database import Database
from rag.library.report import Progress, no_progress
from rag.library.vectors import Vectors

_FOLLOW_SECONDS = 5.0


class LocalIndex:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._chroma = index_in(database.folder)
        self._repair: threading.Thread | None = None
        self._repair_failed = False
        self._closing = threading.Event()

    def refresh(self) -> None:
        """Nothing to fetch: every process reads the same database."""

    def nearest(self, query: Vectors, count: int, stamp: str) -> list[str] | None:
        keys = self._chroma.nearest(query, count, stamp)
        if keys is None:
            self._start_repair()
        return keys

    def update(self, progress: Progress, *, rebuild: bool = False) -> None:
        with self.database.reading() as db:
            if not db.value("SELECT 1 FROM chunks") and not self._chroma.folder.exists():
                return
        if rebuild or not self._chroma.is_current(self.database):
            with closing(self._chroma.updating(self.database, progress, rebuild=rebuild)) as steps:
                any(steps)

    @contextmanager
    def following(self, papers: int) -> Iterator[Callable[[], None]]:
        """Indexes the vectors of a large import while more are being made."""
        finished = threading.Event()

        def follow() -> None:
            # A failure here shows again in the update that ends every import.
            steps = self._chroma.updating(self.database, no_progress, wait=False)
            with suppress(LibraryError), closing(steps):
                for caught_up in steps:
                    if finished.wait(_FOLLOW_SECONDS if caught_up else 0):
                        return

        with ThreadPoolExecutor(1, "rag-index") as indexer:
            if papers > BATCH:
                indexer.submit(follow)
            try:
                yield lambda: None
            finally:
                finished.set()

    def problems(self) -> list[str]:
        with self.database.reading() as db:
            if not db.value("SELECT 1 FROM chunks") or self._is_embedding():
                return []
        if self._chroma.is_current(self.database):
            return []
        return ["The Chroma index is damaged or behind, so search is slower. Run `rag add`."]

    def close(self) -> None:
        self._closing.set()
        if self._repair:
            self._repair.join()
        self._closing.clear()
        self._chroma.close()

    def _start_repair(self) -> None:
        if self._repair_failed or (self._repair and self._repair.is_alive()):
            return
        if not self._is_embedding() and self._chroma.is_behind(self.database):
            repair = threading.Thread(target=self._run_repair, name="rag-repair", daemon=False)
            repair.start()
            self._repair = repair

    def _run_repair(self) -> None:
        """Stops between batches when the program ends; the next start goes on from there."""
        try:
            with closing(self._chroma.updating(self.database, no_progress, wait=False)) as steps:
                for caught_up in steps:
                    if (
                        caught_up
                        or self._closing.is_set()
                        or not threading.main_thread().is_alive()
                    ):
                        return
        except LibraryError:
            self._repair_failed = True  # exact search goes on, and `problems` reports it

    def _is_embedding(self) -> bool:
        try:
            with FileLock(self.database.folder / "embed.lock", blocking=False):
                return False
        except (Timeout, OSError):
            return True
