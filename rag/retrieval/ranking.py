"""Keyword and vector scores, fused, with the reranker blended in."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from rag.library.store import Store
from rag.models.reranker import load_reranker
from rag.paper import Filters, Paper
from rag.retrieval.query import corrections, without_request
from rag.retrieval.similarity import rescaled
from rag.settings import Settings
from rag.text.formulas import plain
from rag.text.terms import is_chinese, terms

Mode = Literal["reranked", "fused", "keyword", "vector"]

_POOL = 100
_RERANK_DEPTH = 10
_LEAST_IDF = 1e-6  # as in FTS5
_TITLE_WEIGHT = 3.0
_KEYWORD_WEIGHT = 0.6
_RERANKER_WEIGHT = 0.02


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
        wanted = terms(" ".join([subject, *corrections(subject, self.store).values()]))
        keyword = {} if mode == "vector" else self._by_keyword(wanted, pool, filters)
        cosines = {} if mode == "keyword" else self._by_vector(subject, pool, filters, keyword)
        scores = _fuse(keyword, cosines) if keyword and cosines else keyword or cosines
        best = sorted(scores, key=scores.__getitem__, reverse=True)[: max(k, _RERANK_DEPTH)]
        found = [Candidate(p, scores[p.id], cosines.get(p.id, 0.0)) for p in self.store.get(best)]
        if mode == "reranked" and not is_chinese(subject):  # the reranker reads only English
            found = self._rerank(subject, found)
        return found[:k]

    def _by_keyword(self, wanted: list[str], k: int, filters: Filters) -> dict[str, float]:
        """BM25, as a share of what a paper with each term once would score.

        Scaling by the best hit instead would trust keywords most where they fail: on a paraphrase.
        """
        scores = self.store.keyword_search(wanted, k, filters, title_weight=_TITLE_WEIGHT)
        size = len(self.store)
        counts = [n for n in self.store.frequency(set(wanted)).values() if n]
        full = sum(max(math.log((size - n + 0.5) / (n + 0.5)), _LEAST_IDF) for n in counts)
        return {id_: score / full for id_, score in scores.items()} if full else {}

    def _by_vector(
        self, query: str, k: int, filters: Filters, keyword: Mapping[str, float]
    ) -> dict[str, float]:
        if is_chinese(query) and not self.store.embedder.multilingual:
            return {}
        vector = self.store.embedder.embed_queries([query])[0]
        nearest = self.store.vector_search(vector, k, filters, exact=self.exact)
        nearest |= self.store.similarity(vector, [id_ for id_ in keyword if id_ not in nearest])
        return rescaled(nearest, self.store)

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
    # A paper outside a full pool of keyword hits may still be just short of its last one.
    unlisted = 0.7 * min(keyword.values()) if len(keyword) >= _POOL else 0.0
    fused = {}
    for id_ in {**keyword, **cosines}:
        words = keyword.get(id_, unlisted)
        # A paper still waiting for its vector gets the cosine that its keywords suggest.
        fused[id_] = _KEYWORD_WEIGHT * words + cosines.get(id_, min(0.2 + 0.4 * words, 0.7))
    return fused
