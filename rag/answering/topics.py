"""The themes of a library, clustered from its stored vectors."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from rag.answering.topic_labels import label_groups
from rag.answering.topic_map import positions
from rag.errors import InputError
from rag.library.store import Store
from rag.paper import Filters, Paper

Vectors = NDArray[np.float32]

_MOST_TOPICS = 24
_TYPICAL = 3
_FITTED_PAPERS = 8000
_READ_PAPERS = 3000
_DIMENSIONS = 48
_REMEMBERED = 16
_EVERYTHING = Filters()


@dataclass(frozen=True)
class Topic:
    """`paper_ids` run from the most typical paper to the least."""

    label: str
    paper_ids: tuple[str, ...]
    typical: list[Paper]

    @property
    def size(self) -> int:
        return len(self.paper_ids)


_found: WeakKeyDictionary[Store, dict[tuple[int, Filters, int | None], list[Topic]]]
_found = WeakKeyDictionary()
_finding = threading.RLock()


def find_topics(
    store: Store, filters: Filters = _EVERYTHING, count: int | None = None
) -> list[Topic]:
    """At most `count` topics, largest first. Each paper that has a vector is in exactly one."""
    if count is not None and count < 1:
        raise InputError(f"Cannot find {count} topics. Ask for 1 or more.")
    with _finding:
        found = _found.setdefault(store, {})
        key = (store.revision(), filters, count)
        if key not in found:
            if len(found) >= _REMEMBERED:
                del found[next(iter(found))]
            ids, vectors = store.paper_vectors(filters)
            found[key] = topics_of(store, ids, vectors, store.get, count)
        return list(found[key])


def layout(store: Store) -> dict[str, tuple[float, float]]:
    """A place in the unit square for each paper. Every topic is an island."""
    topics = find_topics(store)
    ids, vectors = store.paper_vectors(_EVERYTHING)
    row = {paper_id: index for index, paper_id in enumerate(ids)}
    # Another process may have removed papers since the topics were found.
    groups = [rows for topic in topics if (rows := [row[i] for i in topic.paper_ids if i in row])]
    with _one_thread():
        islands = positions([vectors[rows] for rows in groups])
    return {
        ids[index]: (x, y)
        for rows, island in zip(groups, islands, strict=True)
        for index, (x, y) in zip(rows, island.tolist(), strict=True)
    }


def topics_of(
    store: Store,
    ids: Sequence[str],
    vectors: Vectors,
    get: Callable[[Sequence[str]], list[Paper]],
    count: int | None,
) -> list[Topic]:
    """The topics of any papers, given their vectors from the store's embedder."""
    if not ids:
        return []
    order = sorted(range(len(ids)), key=ids.__getitem__)  # the order of import must not matter
    ids, vectors = [ids[index] for index in order], vectors[order]
    groups = _cluster(vectors, count or _usual_count(len(ids)))
    members = [tuple(ids[index] for index in rows) for rows in groups]
    most = max(_READ_PAPERS // len(groups), _TYPICAL)
    samples = [get(group[:: -(-len(group) // most)]) for group in members]
    centres = np.stack([vectors[rows].mean(axis=0) for rows in groups])
    labels = label_groups(samples, centres, store.embedder.embed_queries)
    return [
        Topic(label, group, get(group[:_TYPICAL]))
        for label, group in zip(labels, members, strict=True)
    ]


def _usual_count(papers: int) -> int:
    return min(round(1.4 * math.sqrt(papers)), math.ceil(papers / 2), _MOST_TOPICS)


def _cluster(vectors: Vectors, count: int) -> list[NDArray[np.intp]]:
    """The rows of each cluster, nearest its centre first."""
    assigned = _assign(vectors, count) if count > 1 else np.zeros(len(vectors), np.intp)
    groups = []
    for cluster in np.unique(assigned):
        rows = np.flatnonzero(assigned == cluster)
        closeness = vectors[rows] @ vectors[rows].mean(axis=0)
        groups.append(rows[np.argsort(-closeness.round(5), kind="stable")])
    return sorted(groups, key=lambda rows: (-len(rows), rows[0]))


def _assign(vectors: Vectors, count: int) -> NDArray[np.intp]:
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize

    fitted = np.random.default_rng(0).permutation(len(vectors))[: max(_FITTED_PAPERS, count)]
    with _one_thread():
        # Without the mean and the minor axes, what is left is mostly subject matter.
        centred = vectors - vectors[fitted].mean(axis=0)
        _, axes = np.linalg.eigh(centred[fitted].T @ centred[fitted])
        points = normalize(centred @ axes[:, -_DIMENSIONS:])
        count = min(count, len(np.unique(vectors[fitted], axis=0)))
        tries = int(np.clip(20_000 // len(fitted), 3, 40))
        means = KMeans(count, n_init=tries, random_state=0).fit(points[fitted])
        return np.asarray(means.predict(points), np.intp)


@contextmanager
def _one_thread() -> Iterator[None]:
    """Sums split over threads differ from run to run, and these matrices are small."""
    from threadpoolctl import threadpool_limits

    with _finding, threadpool_limits(1):  # the limit is the whole process's
        yield
