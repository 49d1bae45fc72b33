"""Brings the local copy and the server into agreement. Safe to kill at any point and run again."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from rag.errors import LibraryError
from rag.library import vectors
from rag.library.chroma_index import BATCH, HNSW
from rag.library.database import FORMAT, Connection, Database, check_format
from rag.library.report import Progress
from rag.library.server import rows
from rag.library.server.client import ChromaClient, MissingCollectionError
from rag.library.server.rows import HEAD, PAPERS, Record
from rag.library.vectors import paper_id_in

_PAPERS_A_REQUEST = 250


@dataclass(frozen=True)
class Head:
    format: int = FORMAT
    embedder: str | None = None
    dimension: int | None = None
    stamp: str = ""

    @property
    def model(self) -> str:
        return f"{self.embedder} {self.dimension}"

    @property
    def collection(self) -> str | None:
        return rows.vectors_collection(self.embedder, self.dimension)


class Exchange:
    def __init__(self, database: Database, client: ChromaClient) -> None:
        self._database = database
        self._client = client
        self._papers: str | None = None  # the collection's id, which changes if it is made anew

    def head(self) -> tuple[str, Head]:
        """The id of the papers' collection (empty if there is none) and its head row."""
        try:
            return self._read_head(self._papers or self._client.find(PAPERS))
        except MissingCollectionError:
            return self._read_head(self._client.find(PAPERS))

    def is_news(self, papers: str, head: Head) -> bool:
        with self._database.reading() as db:
            return bool(db.fact("server_stamp") != f"{papers} {head.stamp}")

    def pull(self) -> None:
        with self._database.exclusive("exchange"):
            papers, head = self.head()
            if not self.is_news(papers, head):
                return
            self._follow(papers, head)
            listed = [row for row in self._client.ids(papers) if row != HEAD] if papers else []
            with self._database.reading() as db:
                known = set(db.column("SELECT row FROM server_rows"))
                unfetched = set(db.column("SELECT row FROM server_rows WHERE keys IS NULL"))
            by_paper: dict[str, list[str]] = {}
            for row in listed:
                by_paper.setdefault(paper_id_in(row), []).append(row)
            changed = [row for row in listed if row not in known or row in unfetched]
            changed += known.difference(listed)
            ids = list(dict.fromkeys(map(paper_id_in, changed)))
            for start in range(0, len(ids), _PAPERS_A_REQUEST):
                batch = ids[start : start + _PAPERS_A_REQUEST]
                self._fetch(papers, head, {id_: by_paper.get(id_, []) for id_ in batch})
            with self._database.writing() as db:
                db.set_fact("server_stamp", f"{papers} {head.stamp}")

    def push(self, progress: Progress) -> None:
        with self._database.reading() as db:
            ids = db.column("SELECT id FROM unsent GROUP BY id ORDER BY min(turn)")
        if not ids:
            return
        self._client.create(PAPERS)
        self.pull()
        for start in range(0, len(ids), _PAPERS_A_REQUEST):
            batch = ids[start : start + _PAPERS_A_REQUEST]
            with self._database.exclusive("exchange"):
                self._send(batch)
            progress("indexing", start + len(batch), len(ids))

    def restore_vectors(self, name: str, progress: Progress) -> None:
        """Uploads the vectors that the server lacks. No record is touched, so none is undone."""
        collection = self._client.create(name, HNSW)
        present = set(self._client.ids(collection))
        with self._database.reading() as db:
            held = db.pairs("SELECT key, number FROM chunks")
        missing = [number for key, number in held if key not in present]
        for start in range(0, len(missing), BATCH):
            with self._database.reading() as db:
                chunks = vectors.load(db, missing[start : start + BATCH])
            self._client.upsert(collection, chunks.keys, chunks.vectors.tolist())
            progress("indexing", min(start + BATCH, len(missing)), len(missing))

    def _read_head(self, papers: str | None) -> tuple[str, Head]:
        self._papers = papers
        document = self._client.get(papers, [HEAD], "documents").get(HEAD) if papers else None
        with self._understood():
            fields = json.loads(document) if document else {"format": FORMAT}
            check_format(fields["format"], self._client.url)
            return papers or "", Head(**fields)

    def _follow(self, papers: str, head: Head) -> None:
        """Takes in what concerns the whole library: a server that is new, or a new embedder."""
        with self._database.writing() as db:
            if db.fact("server_papers") != papers:
                # An emptied server has lost the papers, not removed them. They go back to it.
                db.execute("INSERT INTO unsent (id) SELECT id FROM papers ORDER BY number")
                db.execute("DELETE FROM server_rows")
                db.set_fact("server_papers", papers)
            if head.embedder and db.fact("server_model") != head.model:
                if db.fact("embedder") != head.embedder or db.fact("dimension") != head.dimension:
                    with _not_queued(db):
                        vectors.start_over(db, head.embedder)
                    db.execute("UPDATE server_rows SET keys = NULL")
                if head.dimension:
                    db.set_fact("dimension", head.dimension)
                db.set_fact("server_model", head.model)

    def _fetch(self, papers: str, head: Head, wanted: dict[str, list[str]]) -> None:
        row_ids = [row for versions in wanted.values() for row in versions]
        documents = self._client.get(papers, row_ids, "documents")
        with self._understood():
            found = {row: Record(**json.loads(text)) for row, text in documents.items()}
        keys = [k for r in found.values() if r.collection == head.collection for k in r.keys]
        keys = list(dict.fromkeys(keys))
        embeddings: dict[str, list[float]] = {}
        if keys and head.collection and (collection := self._client.find(head.collection)):
            for start in range(0, len(keys), BATCH):
                embeddings |= self._client.get(
                    collection, keys[start : start + BATCH], "embeddings"
                )
        with self._database.writing() as db, _not_queued(db), self._understood():
            if rows.own_collection(db) != head.collection:  # being re-indexed here
                embeddings = {}
            for paper_id, versions in wanted.items():
                if any(row not in found for row in versions):
                    continue  # replaced since the listing; its writer's stamp brings us back
                # A change made here and not yet sent wins.
                if not db.value("SELECT 1 FROM unsent WHERE id = ?", [paper_id]):
                    latest = found[max(versions)] if versions else None
                    rows.write_record(db, paper_id, latest, embeddings)
                db.execute("DELETE FROM server_rows WHERE id = ?", [paper_id])
                for row in versions:
                    rows.note_row(db, row, found[row].keys)

    def _send(self, ids: list[str]) -> None:
        in_batch, batch = "id IN (SELECT value FROM json_each(?))", json.dumps(ids)
        new: dict[str, Record] = {}
        with self._database.reading() as db:
            turn = db.value("SELECT max(turn) FROM unsent")
            head = Head(FORMAT, db.fact("embedder"), db.fact("dimension"), secrets.token_hex(8))
            old = dict(db.pairs(f"SELECT row, keys FROM server_rows WHERE {in_batch}", [batch]))
            numbers = db.column(f"SELECT number FROM papers WHERE {in_batch}", [batch])
            chunks = vectors.of_papers(db, numbers)
            for paper_id in ids:
                if record := rows.read_record(db, paper_id):
                    earlier = db.column("SELECT row FROM server_rows WHERE id = ?", [paper_id])
                    new[rows.next_row_id(paper_id, earlier, record.document())] = record
            last_seen = db.fact("server_model")
        papers, before = self.head()
        if before.embedder and before.model not in (last_seen, head.model):
            raise LibraryError("The library's embedder changed meanwhile. Run `rag add` to finish.")
        # In this order, whatever a reader sees on the way is whole.
        if head.collection:
            collection = self._client.create(head.collection, HNSW)
            for start in range(0, len(chunks.keys), BATCH):
                part = slice(start, start + BATCH)
                self._client.upsert(collection, chunks.keys[part], chunks.vectors[part].tolist())
        self._put(papers, {row: record.document() for row, record in new.items()})
        self._client.delete(papers, list(old))
        if head.collection:
            stale = {key for keys in old.values() for key in json.loads(keys or "[]")}
            self._client.delete(collection, sorted(stale.difference(chunks.keys)))
        self._put(papers, {HEAD: json.dumps(asdict(head))})
        if before.collection and before.collection != head.collection:
            self._client.drop(before.collection)
        with self._database.writing() as db:
            rows.forget_rows(db, list(old))
            for row, record in new.items():
                rows.note_row(db, row, record.keys)
            db.execute(f"DELETE FROM unsent WHERE {in_batch} AND turn <= ?", [batch, turn])
            db.set_fact("server_model", head.model)

    def _put(self, papers: str, documents: dict[str, str]) -> None:
        ids = list(documents)
        self._client.upsert(papers, ids, list(map(rows.placeholder, ids)), list(documents.values()))

    @contextmanager
    def _understood(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, KeyError) as error:
            raise LibraryError(
                f"The collection {PAPERS} at {self._client.url} has rows that this program did "
                f"not write ({error}). Remove them, or use another server."
            ) from error


@contextmanager
def _not_queued(db: Connection) -> Iterator[None]:
    """For changes that came from the server, and need not go back to it."""
    turn = db.value("SELECT coalesce(max(turn), 0) FROM unsent")
    yield
    db.execute("DELETE FROM unsent WHERE turn > ?", [turn])
