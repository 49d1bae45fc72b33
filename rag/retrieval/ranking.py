"""Keyword and vector scores, fused, with the reranker blended in."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from rag.library.store import Store
from rag.models.reranker import load_reranker
from rag.paper import Filters, Paper
from rag.retrieval.query import keywords_of, without_request
from rag.retrieval.similarity import rescaled
from rag.settings import Settings
from rag.text.formulas import plain
from rag.text.terms import is_chinese

Mode = Literal["reranked", "fused", "keyword", "vector"]

_POOL = 100
_SCORED = 15  # times the pool, so that papers found by vector have their keyword scores too
_RERANK_DEPTH = 10
_LEAST_IDF = 1e-6  # as in FTS5
_SLOW_TERM = 8000  # papers
_SLIGHT_SHARE = 0.05
_TITLE_WEIGHT = 3.0
_KEYWORD_WEIGHT = 0.5
_FEEDBACK_WEIGHT = 0.3
_FEEDBACK_PAPERS = 5
_RERANKER_WEIGHT = 0.025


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
        wanted = keywords_of(subject, self.store)
        keyword = {} if mode == "vector" else self._by_keyword(wanted, _SCORED * pool, filters)
        proposed = list(keyword)[:pool]
        cosines = {} if mode == "keyword" else self._by_vector(subject, pool, filters, proposed)
        scores = keyword or cosines
        if keyword and cosines:
            scores = self._with_feedback(_fuse(proposed, keyword, cosines))
        best = sorted(scores, key=scores.__getitem__, reverse=True)[: max(k, _RERANK_DEPTH)]
        found = [Candidate(p, scores[p.id], cosines.get(p.id, 0.0)) for p in self.store.get(best)]
        if mode == "reranked" and not is_chinese(subject):  # the reranker reads only English
            found = self._rerank(subject, found)
        return found[:k]

    def _by_keyword(self, wanted: list[str], k: int, filters: Filters) -> dict[str, float]:
        """BM25, as a share of what a paper with each term once would score.

        Scaling by the best hit instead would trust keywords most where they fail: on a paraphrase.
        """
        size = len(self.store)
        counts = {term: n for term, n in self.store.frequency(wanted).items() if n}
        idf = {
            t: max(math.log((size - n + 0.5) / (n + 0.5)), _LEAST_IDF) for t, n in counts.items()
        }
        full = sum(idf.values())
        # The commonest words cost the most to look up, and hardly move a score.
        common = {t for t, n in counts.items() if n > _SLOW_TERM and idf[t] < _SLIGHT_SHARE * full}
        looked_up = [term for term in idf if term not in common]
        scores = self.store.keyword_search(
            looked_up or list(idf), k, filters, title_weight=_TITLE_WEIGHT
        )
        return {id_: score / full for id_, score in scores.items()} if full else {}

    def _by_vector(
        self, query: str, k: int, filters: Filters, proposed: list[str]
    ) -> dict[str, float]:
        if is_chinese(query) and not self.store.embedder.multilingual:
            return {}
        vector = self.store.embedder.embed_queries([query])[0]
        nearest = self.store.vector_search(vector, k, filters, exact=self.exact)
        nearest |= self.store.similarity(vector, [id_ for id_ in proposed if id_ not in nearest])
        return rescaled(nearest, self.store)

    def _with_feedback(self, scores: dict[str, float]) -> dict[str, float]:
        """Lifts the papers that are near the best few."""
        ids, vectors = self.store.paper_vectors(Filters(ids=tuple(scores)))
        # Among a few dozen papers the best five share no subject; during an import, not yet.
        if len(ids) < max(_POOL, len(scores)):
            return scores
        best = sorted(range(len(ids)), key=lambda row: -scores[ids[row]])[:_FEEDBACK_PAPERS]
        cosines = dict(zip(ids, (vectors @ vectors[best].mean(axis=0)).tolist(), strict=True))
        nearness = rescaled(cosines, self.store)
        return {id_: score + _FEEDBACK_WEIGHT * nearness[id_] for id_, score in scores.items()}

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


def _fuse(
    proposed: list[str], keyword: Mapping[str, float], cosines: Mapping[str, float]
) -> dict[str, float]:
    fused = {}
    for id_ in [*proposed, *cosines]:
        words = keyword.get(id_, 0.0)
        # A paper still waiting for its vector gets the cosine that its keywords suggest.
        fused[id_] = _KEYWORD_WEIGHT * words + cosines.get(id_, min(0.2 + 0.4 * words, 0.7))
    return fused
