"""The one door to a library's papers, keywords and vectors."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from rag.errors import LibraryError
from rag.library import embedding, keywords, marks, records, removal, selection, unread, vectors
from rag.library.database import Connection, Database
from rag.library.importing import import_sources, source_name
from rag.library.local_index import LocalIndex
from rag.library.marks import Mark, State
from rag.library.report import AddReport, Progress, no_progress
from rag.library.vectors import VectorCache, Vectors
from rag.paper import Filters, Paper
from rag.settings import DEFAULT_EMBEDDER, Settings

if TYPE_CHECKING:
    from rag.library.server.index import ServerIndex
    from rag.models.embedder import Embedder

_EVERYTHING = Filters()
_NARROW_SHARE = 0.25  # of the library; Chroma would have to fetch too much to fill such a filter
_MOST_FROM_CHROMA = 5000
_FEW_PAPERS = 1000  # their vectors are read as needed, rather than all of them kept in memory


class Store:
    """Thread-safe. Every read sees the latest writes of other processes."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self._settings = settings
        self._wanted_embedder = settings.embedder
        self._cache = VectorCache()
        self._selections = selection.Selections()
        self._index = _open_index(self.folder, settings)
        self._database = self._index.database
        try:
            with self._reading() as db:
                self._embedder_name(db)  # refuses another embedder
            records.refresh_derived(self._database)
        except LibraryError:
            self.close()
            raise

    @property
    def embedder_name(self) -> str:
        with self._reading() as db:
            return self._embedder_name(db)

    @property
    def embedder(self) -> "Embedder":
        return self._load_embedder(self.embedder_name)

    def revision(self) -> int:
        """Changes whenever papers or vectors do."""
        with self._reading() as db:
            return int(db.fact("revision"))

    def close(self) -> None:
        """Lets go of files and connections. They are opened again if the store is used again."""
        self._index.close()
        self._database.close()
        self._cache = VectorCache()

    def __len__(self) -> int:
        with self._reading() as db:
            return _size(db)

    def __iter__(self) -> Iterator[Paper]:
        last = 0
        while True:
            with self._reading() as db:
                page = records.after(db, last)
            if not page:
                return
            yield from page.values()
            last = max(page)

    def add(
        self,
        *sources: str | Path | Paper,
        columns: Mapping[str, str] | None = None,
        progress: Progress | None = None,
    ) -> AddReport:
        """Stores the papers, then makes every vector that is missing, from earlier imports too."""
        progress = progress or no_progress
        with self._reading() as db:
            self._embedder_name(db)
        report = import_sources(self._database, sources, columns, progress)
        report.embedded = self._embed(progress)
        self._index.update(progress)
        return report

    def remove(self, *targets: str | Path | Paper) -> list[Paper]:
        """By id, title, file or folder. If one of them is unknown, nothing is removed."""
        self._index.refresh()
        with self._database.writing() as db:
            removed = removal.remove(db, targets)
        self._index.update(no_progress)
        return removed

    def reindex(self, embedder: str | None = None, progress: Progress | None = None) -> None:
        """Embeds every paper again. With no embedder, rebuilds the indexes from what is stored."""
        progress = progress or no_progress
        if embedder:
            # A model that does not work must fail before any vector is dropped.
            [trial] = self._load_embedder(embedder).embed_documents(["A trial sentence."])
            self._index.refresh()
            with self._database.exclusive("embed"), self._database.writing() as db:
                resuming = db.fact("embedder") == embedder and embedding.pending(db)
                if not resuming or db.fact("dimension") not in (None, len(trial)):
                    vectors.start_over(db, embedder)
                self._wanted_embedder = None
        else:
            records.refresh_derived(self._database, force=True)
        self._embed(progress)
        self._index.update(progress, rebuild=not embedder)

    def pending(self) -> int:
        """How many papers have no vector yet."""
        with self._reading() as db:
            return embedding.pending(db)

    def unread_files(self) -> list[str]:
        """Those that an import has not read to their end."""
        with self._reading() as db:
            return list(unread.files(db))

    def has_papers_from(self, file: Path) -> bool:
        with self._reading() as db:
            return bool(db.value("SELECT 1 FROM origins WHERE source = ?", [source_name(file)]))

    def problems(self) -> list[str]:
        """What is wrong, each with its remedy."""
        found = []
        with self._reading() as db:
            if (verdict := db.value("PRAGMA quick_check(1)")) != "ok":
                found.append(
                    f"{self._database.path} is damaged ({' '.join(verdict.split())}). "
                    "Restore it from a backup, or add your files to a new library."
                )
            if files := unread.files(db):
                found.append(
                    f"{len(files):,} file(s), such as {min(files)}, have not been read to the end. "
                    "Unless an import is running, finish with `rag add`."
                )
            if waiting := embedding.pending(db):
                found.append(
                    f"{waiting:,} of {_size(db):,} papers have no vector yet. "
                    "Unless an import is running, finish with `rag add`."
                )
        return found + self._index.problems()

    def get(self, ids: Iterable[str]) -> list[Paper]:
        """In the order asked for, without unknown ids."""
        with self._reading() as db:
            numbers = records.numbers_of(db, ids)
            found = records.load(db, numbers)
        return [found[number] for number in numbers]

    def select(self, filters: Filters = _EVERYTHING) -> list[str]:
        """Ids, in import order."""
        with self._reading() as db:
            return self._selections.ids(db, filters)

    def having(
        self, term_phrases: Sequence[Sequence[str]], filters: Filters = _EVERYTHING
    ) -> list[str]:
        """The papers that hold every phrase of adjacent terms, in import order."""
        with self._reading() as db:
            return selection.ids_of(db, selection.matching(db, filters, term_phrases))

    def page(self, filters: Filters = _EVERYTHING, offset: int = 0, limit: int = 50) -> list[Paper]:
        with self._reading() as db:
            numbers = self._selections.numbers(db, filters)[max(0, offset) :][: max(0, limit)]
            return list(records.load(db, numbers).values())

    def tally(
        self, field: Literal["venue", "year", "author"], filters: Filters = _EVERYTHING
    ) -> dict[Any, int]:
        """Papers per value, largest first."""
        with self._reading() as db:
            return self._selections.tally(db, field, filters)

    def keyword_search(
        self,
        terms: Sequence[str],
        k: int,
        filters: Filters = _EVERYTHING,
        *,
        title_weight: float = 2.0,
    ) -> dict[str, float]:
        """BM25 scores of the k best papers that hold any of the terms, best first."""
        with self._reading() as db:
            return keywords.search(db, terms, k, self._selections.among(db, filters), title_weight)

    def frequency(self, terms: Iterable[str]) -> dict[str, int]:
        """How many papers hold each term; 0 for an unknown one."""
        with self._reading() as db:
            return keywords.frequency(db, list(terms))

    def vector_search(
        self, vector: Vectors, k: int, filters: Filters = _EVERYTHING, *, exact: bool = False
    ) -> dict[str, float]:
        """The k nearest papers, each with the cosine of its best chunk, best first.

        `exact` scans the stored vectors, which for one question is quicker than loading Chroma.
        """
        with self._reading() as db:
            among = self._selections.among(db, filters)
            if k <= 0 or among == [] or not db.value("SELECT 1 FROM chunks"):
                return {}
            embedding.check_dimension(db, len(vector))
            share = 1.0 if among is None else len(among) / _size(db)
            count = int((3 * k + 20) / share)  # chunks, to be fairly sure of k papers that pass
            if share >= _NARROW_SHARE and count <= _MOST_FROM_CHROMA and not exact:
                keys = self._index.nearest(vector, count, db.fact("vectors_stamp"))
                if keys is not None:
                    # Chroma proposes; the stored vectors give the scores.
                    near = records.numbers_of(db, dict.fromkeys(map(vectors.paper_id_in, keys)))
                    found = vectors.of_papers(db, near).best(vector, k, among)
                    if len(found) >= min(k, round(share * _size(db))):
                        return found
            return self._chunks(db, among).best(vector, k, among)

    def similarity(self, vector: Vectors, ids: Iterable[str]) -> dict[str, float]:
        """The cosine of each paper's best chunk. Papers without vectors are left out."""
        with self._reading() as db:
            embedding.check_dimension(db, len(vector))
            among = records.numbers_of(db, ids)
            return self._chunks(db, among).best(vector, len(among), among)

    def paper_vectors(self, filters: Filters = _EVERYTHING) -> tuple[list[str], Vectors]:
        """Ids in import order, and one unit vector for each."""
        with self._reading() as db:
            among = self._selections.numbers(db, filters)
            return self._chunks(db, among).by_paper(among)

    def mark(self, paper_id: str, state: State | None, note: str = "", user: str = "") -> None:
        self._index.refresh()
        with self._database.writing() as db:
            marks.put(db, user, paper_id, Mark(state, note))

    def marks(self, user: str = "") -> dict[str, Mark]:
        with self._reading() as db:
            return marks.of_user(db, user)

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        self._index.refresh()
        with self._database.reading() as db:
            yield db

    def _chunks(self, db: Connection, among: list[int] | None) -> vectors.Chunks:
        if among is not None and len(among) <= _FEW_PAPERS:
            return vectors.of_papers(db, among)
        return self._cache.current(db)

    def _embed(self, progress: Progress) -> int:
        if not (waiting := self.pending()):
            return 0
        progress("embedding", 0, waiting)
        with self._database.exclusive("embed"):
            if not (waiting := self.pending()):  # another import has seen to them
                return 0
            name = self.embedder_name
            embedder = self._load_embedder(name)
            with self._index.following(waiting, progress) as after_batch:
                return embedding.embed_pending(
                    self._database, name, embedder, progress, after_batch
                )

    def _embedder_name(self, db: Connection) -> str:
        built_with: str | None = db.fact("embedder")
        wanted = self._wanted_embedder
        if built_with and wanted and built_with != wanted:
            command = ["rag", "reindex", "--embedder", wanted, "--library", str(self.folder)]
            raise LibraryError(
                f"This library was built with the embedder {built_with}, not {wanted}. "
                f"Leave the embedder unset, or switch with `{shlex.join(command)}`."
            )
        return built_with or wanted or DEFAULT_EMBEDDER

    def _load_embedder(self, name: str) -> "Embedder":
        from rag.models.embedder import load_embedder

        return load_embedder(name, self._settings)


def _open_index(folder: Path, settings: Settings) -> "LocalIndex | ServerIndex":
    if not settings.chroma_url:
        return LocalIndex(Database(folder))
    from rag.library.server.index import ServerIndex

    return ServerIndex(folder, settings.chroma_url, settings.chroma_token)


def _size(db: Connection) -> int:
    return int(db.value("SELECT count(*) FROM papers"))
