"""Which papers the Papers tab lists, and in what order."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import rag
from rag.interface import store_of
from rag.paper import Filters
from ui.web import limits
from ui.web.filter_bar import as_arguments
from ui.web.workspace import Workspace

EVERY = "All papers"
SHOWN = {"Shortlist": "keep", "Read": "read", "Skipped": "skip", "Unmarked": None}
_SIMILAR_PAPERS = 25


@dataclass(frozen=True)
class Query:
    words: str = ""
    interests: str = ""
    filters: Filters = field(default_factory=Filters)
    shown: str = EVERY
    within: str = ""  # "topic:<label>" or "similar:<id>"


def listed(workspace: Workspace, query: Query, user: str) -> list[str]:
    """Interests order the list if there are any; else the words do, or the likeness."""
    library = workspace.library
    store = store_of(library)
    ids = _within(workspace, query.within)
    if query.filters or ids is None:
        allowed = store.select(query.filters)
        ids = allowed if ids is None else _among(ids, allowed)
    if query.shown in SHOWN:
        states = {id_: mark.state for id_, mark in store.marks(user).items()}
        ids = [id_ for id_ in ids if states.get(id_) == SHOWN[query.shown]]
    if query.words and ids:
        narrowed = query.within or query.shown in SHOWN
        filters = replace(query.filters, ids=tuple(ids) if narrowed else None)
        ids = _found(library, store.revision(), query.words, filters)
    if query.interests and ids:
        closeness = _closeness(library, store.revision(), query.interests)
        ids = sorted(ids, key=lambda id_: -closeness.get(id_, -1.0))
    return ids


def caption(workspace: Workspace, within: str) -> str:
    kind, _, key = within.partition(":")
    if kind == "similar":
        return "".join(f"Similar to {paper.title}" for paper in workspace.store.get([key]))
    return f"Topic: {key}" if kind == "topic" else ""


def _within(workspace: Workspace, within: str) -> list[str] | None:
    kind, _, key = within.partition(":")
    if kind == "topic":
        return list(workspace.topic(key).paper_ids)
    if kind == "similar" and (papers := workspace.store.get([key])):
        hits = rag.similar(papers[0], _SIMILAR_PAPERS, library=workspace.library)
        return [hit.paper.id for hit in hits]
    return None


def _among(ids: list[str], allowed: list[str]) -> list[str]:
    wanted = set(allowed)
    return [id_ for id_ in ids if id_ in wanted]


@lru_cache(maxsize=16)
def _found(library: rag.Library, revision: int, words: str, filters: Filters) -> list[str]:
    arguments = as_arguments(filters)
    hits = rag.search(words, limits.SEARCH_HITS, library=library, mode="fused", **arguments)
    return [hit.paper.id for hit in hits]


@lru_cache(maxsize=4)
def _closeness(library: rag.Library, revision: int, interests: str) -> dict[str, float]:
    """A paper is as close as it is to the nearest interest, of which each line holds one."""
    store = store_of(library)
    ids, vectors = store.paper_vectors(Filters())
    if not len(ids):
        return {}
    lines = [line for line in interests.splitlines() if line.strip()]
    scores = (vectors @ store.embedder.embed_queries(lines).T).max(axis=1)
    return dict(zip(ids, scores.tolist(), strict=True))
