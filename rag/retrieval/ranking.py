"""Keyword and vector scores, fused, with the reranker blended in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from rag.library.store import Store
from rag.models.reranker import load_reranker
from rag.paper import Filters, Paper
from rag.retrieval.query import corrections, without_request
from rag.settings import Settings
from rag.text.formulas import plain
from rag.text.terms import is_chinese, terms

Mode = Literal["reranked", "fused", "keyword", "vector"]

_POOL = 100
_RERANK_DEPTH = 12
_VECTOR_WEIGHT = 0.5
_RERANKER_WEIGHT = 0.04


@dataclass(frozen=True)
class Candidate:
    paper: Paper
    score: float
    cosine: float = 0.0
    relevance: float | None = None  # the reranker's logit, where it read the paper


Finder = Callable[[str, int, Filters, Mode], list[Candidate]]


def searchable_text(paper: Paper) -> str:
    """What the models read of a paper."""
    return plain(paper.abstract if paper.title_derived else f"{paper.title}. {paper.abstract}")


@dataclass(frozen=True)
class Ranker:
    store: Store
    settings: Settings
    exact: bool = False  # scan the stored vectors rather than start Chroma

    def find(self, query: str, k: int, filters: Filters, mode: Mode) -> list[Candidate]:
        subject = without_request(plain(query))
        pool = max(_POOL, k)
        keyword = {} if mode == "vector" else self._by_keyword(subject, pool, filters)
        cosines = {} if mode == "keyword" else self._by_vector(subject, pool, filters, keyword)
        scores = _fuse(keyword, cosines) if keyword and cosines else keyword or cosines
        best = sorted(scores, key=scores.__getitem__, reverse=True)[: max(k, _RERANK_DEPTH)]
        found = [Candidate(p, scores[p.id], cosines.get(p.id, 0.0)) for p in self.store.get(best)]
        if mode == "reranked" and not is_chinese(subject):  # the reranker reads only English
            found = self._rerank(subject, found)
        return found[:k]

    def _by_keyword(self, query: str, k: int, filters: Filters) -> dict[str, float]:
        fixes = " ".join(corrections(query, self.store).values())
        return self.store.keyword_search(terms(f"{query} {fixes}"), k, filters)

    def _by_vector(
        self, query: str, k: int, filters: Filters, keyword: Mapping[str, float]
    ) -> dict[str, float]:
        if is_chinese(query) and not self.store.embedder.multilingual:
            return {}
        vector = self.store.embedder.embed_queries([query])[0]
        nearest = self.store.vector_search(vector, k, filters, exact=self.exact)
        return nearest | self.store.similarity(vector, [i for i in keyword if i not in nearest])

    def _rerank(self, query: str, found: list[Candidate]) -> list[Candidate]:
        head = found[:_RERANK_DEPTH]
        if not head:
            return found
        logits = load_reranker(self.settings).score(query, [searchable_text(c.paper) for c in head])
        lowest = float(min(logits))
        head = [
            replace(c, score=c.score + _RERANKER_WEIGHT * (logit - lowest), relevance=logit)
            for c, logit in zip(head, map(float, logits), strict=True)
        ]
        return sorted(head, key=lambda c: c.score, reverse=True) + found[_RERANK_DEPTH:]


def _fuse(keyword: Mapping[str, float], cosines: Mapping[str, float]) -> dict[str, float]:
    by_words, by_meaning = _scaled(keyword), _scaled(cosines)
    fused = {}
    for id_ in by_words | by_meaning:
        words = by_words.get(id_, 0.0)
        # A paper that is still waiting for its vector stands on its keywords alone.
        fused[id_] = (1 - _VECTOR_WEIGHT) * words + _VECTOR_WEIGHT * by_meaning.get(id_, words)
    return fused


def _scaled(scores: Mapping[str, float]) -> dict[str, float]:
    low, high = min(scores.values()), max(scores.values())
    return {id_: (s - low) / (high - low) if high > low else 1.0 for id_, s in scores.items()}
