"""What the store asks of a Chroma server."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path

from rag.library.database import Database
from rag.library.report import Progress, no_progress
from rag.library.server import rows
from rag.library.server.client import ChromaClient, MissingCollectionError
from rag.library.server.exchange import Exchange
from rag.library.vectors import Vectors

_PUSH_SECONDS = 10.0  # between uploads during an import


class ServerIndex:
    def __init__(self, folder: Path, url: str, token: str | None) -> None:
        self._client = ChromaClient(url, token)
        # Apart from the folder's own papers, which are never uploaded unasked.
        name = blake2b(self._client.url.encode(), digest_size=6).hexdigest()
        self.database = Database(folder / "servers" / name)
        with self.database.reading() as db:
            tracked = db.fact("server_stamp") is not None
        if not tracked:
            with self.database.writing() as db:
                rows.track_changes(db)
        self._exchange = Exchange(self.database, self._client)
        self._trusted_until = 0.0
        self._round_trip = 0.5  # seconds; the quickest seen
        self._searchable: tuple[str, str | None] = ("", None)

    def refresh(self) -> None:
        """Fetches what other machines wrote."""
        asked = time.monotonic()
        if asked < self._trusted_until:
            return
        papers, head = self._exchange.head()
        answered = time.monotonic()
        if self._exchange.is_news(papers, head):
            self._exchange.pull()
        # A question makes dozens of reads. Trusting a reply for two round trips keeps a distant
        # server from being asked for each, and is less than any write to it takes.
        self._round_trip = min(self._round_trip, answered - asked)
        self._trusted_until = answered + 2 * self._round_trip

    def nearest(self, query: Vectors, count: int, stamp: str) -> list[str] | None:
        """Chunk keys, or None while the server lacks some of the vectors held here."""
        checked, collection = self._searchable
        if checked != stamp or collection is None:
            collection = self._complete_collection()
            self._searchable = (stamp, collection)
        try:
            return self._client.nearest(collection, query.tolist(), count) if collection else None
        except MissingCollectionError:
            self._searchable = ("", None)
            return None

    def update(self, progress: Progress, *, rebuild: bool = False) -> None:
        self._exchange.push(progress)
        self._exchange.pull()
        with self.database.reading() as db:
            name = rows.own_collection(db)
        if name and (rebuild or not self._complete_collection()):
            if rebuild:
                self._client.drop(name)
            self._exchange.restore_vectors(name, progress)

    @contextmanager
    def following(self, papers: int, progress: Progress) -> Iterator[Callable[[], None]]:
        """Uploads as a long import goes, so that other machines need not wait for its end."""
        due = time.monotonic() + _PUSH_SECONDS

        def after_batch() -> None:
            nonlocal due
            if time.monotonic() > due:
                self._exchange.push(no_progress)
                due = time.monotonic() + _PUSH_SECONDS

        yield after_batch

    def problems(self) -> list[str]:
        with self.database.reading() as db:
            unsent = db.value("SELECT count(DISTINCT id) FROM unsent")
            has_vectors = db.value("SELECT 1 FROM chunks")
        if unsent or (has_vectors and not self._complete_collection()):
            return [f"The server at {self._client.url} lacks some of what is here. Run `rag add`."]
        return []

    def close(self) -> None:
        self._client.close()

    def _complete_collection(self) -> str | None:
        with self.database.reading() as db:
            name = rows.own_collection(db)
            if name is None or db.value("SELECT 1 FROM unsent"):
                return None
            held = db.value("SELECT count(*) FROM chunks")
        collection = self._client.find(name)
        return collection if collection and self._client.count(collection) >= held else None
