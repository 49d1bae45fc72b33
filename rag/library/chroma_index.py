"""Embedded Chroma: an index of the stored vectors that can always be made again.

One file lock covers every use. A writer waits for it; a reader that cannot have it at once gets no
result, and searches the stored vectors instead.
"""

import os
import secrets
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from filelock import FileLock, Timeout

from rag.errors import LibraryError, RagError
from rag.library import chroma_files, vectors
from rag.library.chroma_files import Manifest
from rag.library.database import Database
from rag.library.report import Progress
from rag.library.vectors import Vectors

HNSW: Any = {"hnsw": {"space": "cosine", "ef_search": 400}}
BATCH = 1000
_COLLECTION = "chunks"
_MOST_DELETED = 0.1  # beyond this share, deletions leave other rows unreachable

# Chroma shares one engine among a process's clients of a path, so they must share one index too.
_indexes: WeakValueDictionary[Path, "ChromaIndex"] = WeakValueDictionary()
_indexes_lock = threading.Lock()


class _ChromaError(Exception):
    pass


def index_in(library_folder: Path) -> "ChromaIndex":
    with _indexes_lock:
        return _indexes.setdefault(library_folder, ChromaIndex(library_folder / "chroma"))


class ChromaIndex:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._thread_lock = threading.Lock()
        self._client: Any = None
        self._collection: Any = None
        self._opened: Manifest | None = None

    def nearest(self, query: Vectors, count: int, stamp: str) -> list[str] | None:
        """Chunk keys, or None if the index is busy, damaged or not of the vectors so stamped."""
        with suppress(Timeout, OSError), self._locked(wait=False):
            manifest = chroma_files.read_manifest(self.folder)
            if manifest is None or manifest.stamp != stamp:
                return None
            try:
                with _guarded():
                    if manifest != self._opened:
                        self._open(manifest)
                        chroma_files.note_opening(self.folder, manifest)
                    found = self._collection.query(
                        query_embeddings=[query], n_results=min(count, manifest.rows), include=[]
                    )
                return list(found["ids"][0])
            except _ChromaError:
                self._close()
                chroma_files.withdraw_manifest(self.folder)
        return None

    def is_behind(self, database: Database) -> bool:
        manifest = chroma_files.read_manifest(self.folder)
        with database.reading() as db:
            return manifest is None or manifest.stamp != db.fact("vectors_stamp")

    def is_current(self, database: Database) -> bool:
        """Up to date, and with its files as they were written."""
        return not self.is_behind(database) and self._sound_manifest() is not None

    def sound_rows(self) -> int:
        """How many rows an update could build on."""
        manifest = self._sound_manifest()
        return manifest.rows if manifest else 0

    def updating(
        self, database: Database, progress: Progress, *, rebuild: bool = False
    ) -> Generator[bool, None, None]:
        """Writes a batch a step, and yields whether it has caught up. Close it to stop early.

        It follows vectors that arrive between steps for as long as it is stepped.
        """
        try:
            with self._locked(wait=True):
                try:
                    yield from self._update(database, progress, rebuild)
                except _ChromaError:
                    yield from self._update(database, progress, rebuild=True)
        except (_ChromaError, OSError) as error:
            raise LibraryError(
                f"Cannot write the vector index in {self.folder} ({' '.join(str(error).split())}). "
                "The papers are stored and searchable; free some disk space and run `rag add`."
            ) from error

    def close(self) -> None:
        """Left open if it is in use: its user is another library object on the same folder."""
        if self._thread_lock.acquire(blocking=False):
            try:
                self._close()
            finally:
                self._thread_lock.release()

    def __del__(self) -> None:
        self._close()

    def _sound_manifest(self) -> Manifest | None:
        manifest = chroma_files.read_manifest(self.folder)
        return manifest if manifest and chroma_files.is_intact(self.folder, manifest) else None

    def _update(self, database: Database, progress: Progress, rebuild: bool) -> Iterator[bool]:
        with database.reading() as db:
            stamp = db.fact("vectors_stamp")
            wanted = dict(db.pairs("SELECT key, number FROM chunks"))
        manifest = None if rebuild else chroma_files.read_manifest(self.folder)
        chroma_files.withdraw_manifest(self.folder)
        try:
            with _guarded():
                manifest, present = self._prepare(manifest, set(wanted))
            queue = sorted(number for key, number in wanted.items() if key not in present)
            last, done = max(wanted.values(), default=0), 0
            del wanted, present
            with suppress(GeneratorExit):
                while True:
                    if queue:
                        with database.reading() as db:
                            chunks = vectors.load(db, queue[:BATCH])
                        if chunks.keys:
                            with _guarded():
                                self._collection.upsert(chunks.keys, embeddings=chunks.vectors)
                        done, queue = done + len(queue[:BATCH]), queue[BATCH:]
                        manifest = replace(manifest, rows=manifest.rows + len(chunks.keys))
                        progress("indexing", done, done + len(queue))
                    yield not queue
                    with database.reading() as db:
                        stamp = db.fact("vectors_stamp")
                        query = "SELECT number FROM chunks WHERE number > ? ORDER BY number"
                        queue += db.column(query, [last])
                        last = max([last, *queue[-1:]])
                        if db.value("SELECT count(*) FROM chunks") != manifest.rows + len(queue):
                            stamp = ""  # some were deleted meanwhile; the next update sees to it
        finally:
            self._close()
        checksums = chroma_files.checksums(self.folder / manifest.generation)
        finished = replace(manifest, stamp="" if queue else stamp, checksums=checksums)
        chroma_files.write_manifest(self.folder, finished)

    def _prepare(self, manifest: Manifest | None, wanted: set[str]) -> tuple[Manifest, set[str]]:
        """Opens an index that holds nothing but wanted keys, and says which it holds."""
        if manifest is not None:
            self._open(manifest)
            present: set[str] = set()
            for offset in range(0, manifest.rows, 20 * BATCH):
                page = self._collection.get(include=[], limit=20 * BATCH, offset=offset)
                present.update(page["ids"])
            stale = sorted(present - wanted)
            deleted = manifest.deleted + len(stale)
            if deleted <= _MOST_DELETED * len(present):
                for start in range(0, len(stale), BATCH):
                    self._collection.delete(stale[start : start + BATCH])
                return replace(manifest, rows=len(present) - len(stale), deleted=deleted), present
        self._close()
        chroma_files.clear(self.folder)
        fresh = Manifest(secrets.token_hex(6))
        self._connect(fresh)
        self._collection = self._client.create_collection(
            _COLLECTION, configuration=HNSW, embedding_function=None
        )
        return fresh, set()

    def _open(self, manifest: Manifest) -> None:
        self._close()  # a client never sees what another process wrote
        if not chroma_files.is_intact(self.folder, manifest):
            raise _ChromaError("its files are damaged")
        self._connect(manifest)
        self._collection = self._client.get_collection(_COLLECTION, embedding_function=None)
        if self._collection.count() != manifest.rows:
            raise _ChromaError("rows are missing")
        self._opened = manifest

    def _connect(self, manifest: Manifest) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Chroma may import ONNX Runtime
        import chromadb
        from chromadb.config import Settings

        # Left alone, it would take settings from a `.env` in the working folder.
        settings = Settings(anonymized_telemetry=False, _env_file=None)  # type: ignore[call-arg]
        self._client = chromadb.PersistentClient(self.folder / manifest.generation, settings)

    def _close(self) -> None:
        client, self._client, self._collection, self._opened = self._client, None, None, None
        if client is not None:
            with suppress(_ChromaError), _guarded():
                client.close()

    @contextmanager
    def _locked(self, *, wait: bool) -> Iterator[None]:
        file_lock = FileLock(self.folder.with_suffix(".lock"), thread_local=False)
        if not self._thread_lock.acquire(blocking=wait):
            raise Timeout(file_lock.lock_file)
        try:
            with file_lock.acquire(blocking=wait):
                yield
        finally:
            self._thread_lock.release()


@contextmanager
def _guarded() -> Iterator[None]:
    """Chroma fails with many types, among them Rust panics, which are not `Exception`s."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit, RagError):
        raise
    except BaseException as error:
        raise _ChromaError(str(error)) from error
