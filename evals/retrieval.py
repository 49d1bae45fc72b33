"""Scores `rag.search` on a BEIR data set. The metrics are tested against trec_eval."""

import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import rag
from evals.beir import Query, corpus_file, document_ids, load_queries
from evals.intervals import Estimate, mean
from evals.report import table
from evals.runner import Progress
from rag.errors import InputError

MODES = ("keyword", "vector", "fused", "reranked")
DEPTH = 20


def ndcg(ranking: Sequence[str], grades: Mapping[str, int], k: int) -> float:
    def gain(found: Sequence[int]) -> float:
        return sum(grade / math.log2(rank + 1) for rank, grade in enumerate(found[:k], 1))

    ideal = sorted(grades.values(), reverse=True)
    return gain([grades.get(document, 0) for document in ranking]) / gain(ideal)


def recall(ranking: Sequence[str], grades: Mapping[str, int], k: int) -> float:
    return len(grades.keys() & set(ranking[:k])) / len(grades)


METRICS: dict[str, Callable[[Sequence[str], Mapping[str, int]], float]] = {
    "ndcg@10": partial(ndcg, k=10),
    "recall@5": partial(recall, k=5),
    "recall@20": partial(recall, k=DEPTH),
}
MEASURE_NAMES = tuple(f"{mode}.{metric}" for mode in MODES for metric in METRICS)


@dataclass(frozen=True)
class RetrievalScores:
    data: str
    papers: int
    queries: int
    measures: dict[str, Estimate]
    warnings: list[str]
    rankings: dict[str, dict[str, list[str]]]  # by mode, then by query

    def __str__(self) -> str:
        rows = [["mode", *(f"{metric} [95%]" for metric in METRICS)]]
        for mode in self.rankings:
            rows.append([mode, *(str(self.measures[f"{mode}.{metric}"]) for metric in METRICS)])
        heading = f"{self.data}: {self.queries} queries on {self.papers:,} papers"
        return "\n".join([heading, "", table(rows), "", *self.warnings]).rstrip()


def score_retrieval(
    folder: Path,
    *,
    split: str,
    modes: Sequence[str],
    library_path: Path | None,
    limit: int | None,
    progress: Progress,
) -> RetrievalScores:
    if unknown := [mode for mode in modes if mode not in MODES]:
        raise InputError(f"There is no mode {unknown[0]!r}. Choose from {', '.join(MODES)}.")
    queries = load_queries(folder, split)
    if limit and limit < len(queries):
        queries = random.Random(0).sample(queries, limit)
    with _library(library_path) as library:
        stored = _fill(library, folder, progress)
        warnings = []
        if absent := {d for query in queries for d in query.grades if d not in stored}:
            warnings.append(
                f"Relevant documents that are not in the library count as missed: {len(absent)}, "
                f"such as {min(absent)}."
            )
        rankings: dict[str, dict[str, list[str]]] = {mode: {} for mode in modes or MODES}
        for mode, ranking in rankings.items():
            for done, query in enumerate(queries, 1):
                try:
                    ranking[query.id] = _search(library, query, mode, stored.get(query.id))
                except InputError as error:
                    ranking[query.id] = []
                    warnings.append(f"Query {query.id} scores 0: {error}")
                progress(f"searching, {mode}", done, len(queries))
        papers = len(library)
    measures = {
        f"{mode}.{name}": mean([metric(ranking[q.id], _grades(q, stored)) for q in queries])
        for mode, ranking in rankings.items()
        for name, metric in METRICS.items()
    }
    data = f"{folder.resolve().name} {split}"
    return RetrievalScores(
        data, papers, len(queries), measures, [*dict.fromkeys(warnings)], rankings
    )


@contextmanager
def _library(path: Path | None) -> Iterator["rag.Library"]:
    """Always on this machine, so that a test corpus never lands on a shared server."""
    with (
        TemporaryDirectory() as scratch,
        closing(rag.Library(path or scratch, chroma_url="")) as library,
    ):
        yield library


def _fill(library: "rag.Library", folder: Path, progress: Progress) -> dict[str, str]:
    """Adds what the library lacks. Gives the paper that stands for each document."""
    documents = document_ids(folder)
    stored = _stored_ids(library, documents)
    if others := len(library) - len(set(stored.values())):
        raise InputError(
            f"{library.path} holds papers that are not in this corpus ({others:,}). "
            "Give --library a new folder, or one built from this corpus alone."
        )
    if len(stored) == len(set(documents)):
        library.add(progress=progress)  # the vectors of an interrupted run
        return stored
    library.add(corpus_file(folder), progress=progress)
    return _stored_ids(library, documents)


def _stored_ids(library: "rag.Library", documents: Sequence[str]) -> dict[str, str]:
    """A duplicate is stored under the id of the paper that it merged into."""
    if not (own := {paper.id for paper in library}):
        return {}
    merged = {d: paper.id for d in documents if d not in own and (paper := library.get(d))}
    return {document: document for document in documents if document in own} | merged


def _grades(query: Query, stored: Mapping[str, str]) -> dict[str, int]:
    lowest_first = sorted(query.grades.items(), key=lambda item: item[1])
    return {stored.get(document, document): grade for document, grade in lowest_first}


def _search(library: "rag.Library", query: Query, mode: Any, itself: str | None) -> list[str]:
    """Where a query is also a document, BEIR leaves that document out."""
    hits = rag.search(query.text, k=DEPTH + bool(itself), library=library, mode=mode)
    return [hit.paper.id for hit in hits if hit.paper.id != itself][:DEPTH]
