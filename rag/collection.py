"""`Library`: a folder of papers, as users of the package see it."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from rag.errors import InputError
from rag.library.marks import Mark, State
from rag.library.report import AddReport, Progress
from rag.library.store import Store
from rag.paper import Filters, Paper
from rag.settings import DEFAULT_EMBEDDER, Settings, data_folder
from rag.starter import STARTER_FILE, starter_folder

if TYPE_CHECKING:
    from llama_index.core.base.base_query_engine import BaseQueryEngine
    from llama_index.core.retrievers import BaseRetriever

    from rag.answering.topics import Topic

Folder = str | os.PathLike[str]
Years = int | tuple[int | None, int | None]
Papers = Iterable[Paper | str]

_opened: dict[tuple[Any, ...], "Library"] = {}
_opening = threading.RLock()


class Library:
    """Papers with their keyword and vector indexes. The folder is made if it is missing.

    With no path it is `RAG_LIBRARY`, or else the user's default library.
    """

    def __init__(
        self,
        path: Folder | None = None,
        *,
        embedder: str | None = None,
        chroma_url: str | None = None,
    ) -> None:
        self._settings = Settings.load(
            library=path and os.fspath(path), embedder=embedder, chroma_url=chroma_url
        )
        self._store = Store(self._settings.library or _default_folder(), self._settings)
        self._is_starter = False

    @classmethod
    def starter(cls) -> "Library":
        """The starter corpus, a library of its own. It is indexed on first use."""
        settings = Settings.load()
        folder = starter_folder(settings.embedder or DEFAULT_EMBEDDER)
        with _opening:
            library = _shared(folder, replace(settings, chroma_url=None))
            if not library._is_starter:
                size = len(STARTER_FILE.read_bytes().splitlines())
                if len(library) < size or library._store.pending():
                    library._store.add(STARTER_FILE)
                library._is_starter = True
        return library

    @property
    def path(self) -> Path:
        return self._store.folder

    @property
    def is_starter(self) -> bool:
        return self._is_starter

    def add(
        self,
        *sources: Folder | Paper,
        columns: Mapping[str, str] | None = None,
        progress: Progress | None = None,
    ) -> AddReport:
        """Add files, folders or papers. With none, finish an interrupted import."""
        self._refuse_if_starter()
        given = [source if isinstance(source, Paper) else os.fspath(source) for source in sources]
        return self._store.add(*given, columns=columns, progress=progress)

    def remove(self, *targets: Folder | Paper) -> list[Paper]:
        """Remove papers by id or title, or all that came from a file."""
        self._refuse_if_starter()
        return self._store.remove(*(t if isinstance(t, Paper) else os.fspath(t) for t in targets))

    def reindex(self, embedder: str | None = None, progress: Progress | None = None) -> None:
        """Embed every paper with another model, or with none rebuild the indexes."""
        self._refuse_if_starter()
        self._store.reindex(embedder, progress)

    def get(self, paper_id: str) -> Paper | None:
        return next(iter(self._store.get([paper_id])), None)

    def export(
        self, format: Literal["bibtex", "ris", "csv", "jsonl"], papers: Papers | None = None
    ) -> str:
        from rag.library.export import export

        return export(list(self) if papers is None else chosen_papers(self, papers), format)

    def mark(self, paper_id: str, state: State | None, note: str = "", user: str = "") -> None:
        """Mark a paper keep, skip or read. The kept papers are the shortlist."""
        self._store.mark(paper_id, state, note, user)

    def marks(self, user: str = "") -> dict[str, Mark]:
        return self._store.marks(user)

    def topics(self) -> "list[Topic]":
        """The papers clustered by meaning, largest topic first."""
        from rag.answering.topics import find_topics

        return find_topics(self._store)

    def as_retriever(
        self,
        k: int = 10,
        *,
        venue: str | None = None,
        year: Years | None = None,
        author: str | None = None,
    ) -> "BaseRetriever":
        from rag.retrieval.ranking import Ranker
        from rag.retrieval.retriever import PaperRetriever

        filters = filters_for(self, venue, year, author)
        return PaperRetriever(Ranker(self._store, self._settings), k, filters)

    def as_query_engine(
        self, *, venue: str | None = None, year: Years | None = None, author: str | None = None
    ) -> "BaseQueryEngine":
        from rag.answering.engine import CitedQueryEngine

        return CitedQueryEngine(
            self._store, Settings.load(), filters_for(self, venue, year, author)
        )

    def close(self) -> None:
        """Let go of the library's files. Using it again opens them again."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self._store)

    def __iter__(self) -> Iterator[Paper]:
        return iter(self._store)

    def __repr__(self) -> str:
        return f"Library({str(self.path)!r})"

    def _refuse_if_starter(self) -> None:
        if self._is_starter:
            raise InputError("The starter corpus cannot be changed. Use `rag.Library()` instead.")


def store_of(library: Library) -> Store:
    return library._store


def library_in_use(library: Library | Folder | None) -> Library:
    """The library given or set, else the user's default one, or the starter while that is empty."""
    if isinstance(library, Library):
        return library
    settings = Settings.load(library=library and os.fspath(library))
    if settings.library or settings.chroma_url:
        return _shared(settings.library or _default_folder(), settings)
    if _default_folder().exists() and len(own := _shared(_default_folder(), settings)):
        return own
    return Library.starter()


def chosen_papers(library: Library, papers: Papers) -> list[Paper]:
    """Papers given as such, by id, or by title."""
    if isinstance(papers, str | Paper):
        papers = [papers]
    given = list(papers)
    by_id = {p.id: p for p in library._store.get(p for p in given if isinstance(p, str))}
    found = (p if isinstance(p, Paper) else by_id.get(p) or _look_up(library, p) for p in given)
    return list(dict.fromkeys(found))


def filters_for(
    library: Library,
    venue: str | None,
    year: Years | None,
    author: str | None,
    papers: Papers | None = None,
) -> Filters:
    years = tuple(year) if isinstance(year, tuple | list) else (year, year)
    if len(years) != 2 or not all(y is None or (type(y) is int and 0 < y < 10_000) for y in years):
        raise InputError(f"year is {year!r}. Give a year, 2024, or a pair, (2022, 2024).")
    first, last = years
    if first and last and first > last:
        raise InputError(f"The years {first} to {last} run backwards. Give the earlier one first.")
    return Filters(
        venues=(venue.strip(),) if venue and venue.strip() else (),
        first_year=first,
        last_year=last,
        author=(author or "").strip() or None,
        ids=None if papers is None else tuple(p.id for p in chosen_papers(library, papers)),
    )


def _look_up(library: Library, name: str) -> Paper:
    if paper := library.get(name):
        return paper
    holding = library._store.page(Filters(phrases=(name,)), 0, 1000) if name.strip() else []
    titled = [p for p in holding if p.title.casefold() == name.casefold()]
    titled = titled or [p for p in holding if name.casefold() in p.title.casefold()]
    if len(titled) != 1:
        found = f"{len(titled)} papers have" if titled else "No paper has"
        raise InputError(f"{found} the id or title {name!r}. `rag search` shows papers' ids.")
    return titled[0]


def _default_folder() -> Path:
    return data_folder() / "library"


def _shared(folder: Path, settings: Settings) -> Library:
    """One open library a folder, so that its indexes stay warm from question to question."""
    folder = folder.resolve()
    key = (folder, settings.embedder, settings.embedder_url, settings.chroma_url)
    with _opening:
        if key in _opened and not folder.exists():
            _opened.pop(key).close()
        if key not in _opened:
            _opened[key] = Library(folder, chroma_url=settings.chroma_url or "")
        return _opened[key]
