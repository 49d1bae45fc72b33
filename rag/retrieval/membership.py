"""Every paper on a topic, where search gives only the best few.

Each paper is scored without a model run of its own, so a topic of thousands is as quick as one
of five. The weights come from a logistic fit to model-labelled lists of papers.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from rag.library.store import Store
from rag.paper import Filters, Paper
from rag.retrieval.abbreviations import Phrase, other_forms
from rag.retrieval.query import corrections
from rag.retrieval.ranking import Candidate, Finder, searchable_text
from rag.retrieval.similarity import rescaled
from rag.retrieval.weights import coverage, term_weights
from rag.text.formulas import plain
from rag.text.terms import is_chinese, terms

Holders = Callable[[Phrase], frozenset[str]]

_SEEDS = 4
_NEAREST = 400
_MOST_TERMS = 16
_ALTERNATIVES = re.compile(r" or (?:other )?| ?/ ?|[,;()]")
_RARE = 20  # papers

_NAMED, _ANCHORED, _COVERED, _NEAR, _BIAS = 3.1, 9.0, 3.7, 12.3, -10.2
_BORDERLINE, _CENTRAL = -1.2, 1.0
_LEAST_COSINE_ACROSS_LANGUAGES, _COSINE_GAP_ACROSS_LANGUAGES = 0.45, 0.15


@dataclass(frozen=True)
class Members:
    """Each list is ranked, best first."""

    central: list[Paper]
    borderline: list[Paper]

    @property
    def papers(self) -> list[Paper]:
        return self.central + self.borderline


def on_topic(topic: str, filters: Filters, store: Store, find: Finder) -> Members:
    """The topic is read against the whole library, so that counts under filters add up."""
    for typed, fix in corrections(topic, store).items():
        topic = topic.replace(typed, fix)

    @cache
    def holders(phrase: Phrase) -> frozenset[str]:
        return frozenset(store.having([phrase]))

    seeds = find(topic, _SEEDS, Filters(), "reranked")
    names = _names(topic, seeds, holders)
    scores = _scores(topic, names, seeds, holders, store)
    ids = tuple(id_ for id_, score in scores.items() if score >= _BORDERLINE)
    if filters:
        allowed = ids if filters.ids is None else tuple(set(ids) & set(filters.ids))
        ids = tuple(store.select(replace(filters, ids=allowed)))
    members = Members([], [])
    for paper in store.get(sorted(ids, key=lambda id_: (-scores[id_], id_))):
        is_central = scores[paper.id] >= _CENTRAL and not _in_passing(paper, names)
        (members.central if is_central else members.borderline).append(paper)
    return members


def _parts(topic: str) -> list[Phrase]:
    return [tuple(found[:_MOST_TERMS]) for p in _ALTERNATIVES.split(topic) if (found := terms(p))]


def _names(topic: str, seeds: list[Candidate], holders: Holders) -> list[Phrase]:
    """The phrases that name the topic. "Temporal" alone does not, in "temporal or spatial X"."""
    parts = _parts(topic)
    names = [p for p in parts if len(parts) == 1 or len(p) > 1 or len(holders(p)) <= _RARE]
    if len(parts) > 1 and all(len(part) == 1 for part in parts):
        names = parts
    return names + other_forms(names, [seed.paper for seed in seeds])


def _scores(
    topic: str, names: list[Phrase], seeds: list[Candidate], holders: Holders, store: Store
) -> dict[str, float]:
    named: frozenset[str] = frozenset().union(*map(holders, names))
    if is_chinese(topic):
        return _across_languages(topic, store) | dict.fromkeys(named, _CENTRAL)
    weights = term_weights(topic, store)
    if not named and not any(_fits(seed, weights) for seed in seeds):
        return {}
    anchors = _anchors(topic, seeds, holders, len(store))
    vector = store.embedder.embed_queries([topic])[0]
    cosines = store.vector_search(vector, _NEAREST, exact=True)
    ids = named.union(cosines, *(holders(p) for p, strength in anchors.items() if strength > 0.8))
    cosines |= store.similarity(vector, ids - cosines.keys())
    cosines = rescaled(cosines, store)
    closest = sorted(cosines.values())[-3:] or [0.0]
    best, total = sum(closest) / len(closest), sum(weights.values())

    def score(id_: str) -> float:
        anchor = max((s for phrase, s in anchors.items() if id_ in holders(phrase)), default=0.0)
        covered = sum(weight for term, weight in weights.items() if id_ in holders((term,)))
        gap = cosines.get(id_, best - 0.2) - best  # a paper may still be waiting for its vector
        if id_ in named:
            # Whatever else is so, a paper that uses the topic's name belongs on its list.
            return max(_NAMED + _ANCHORED + _COVERED + _NEAR * gap + _BIAS, _BORDERLINE)
        return _ANCHORED * anchor + _COVERED * covered / total + _NEAR * gap + _BIAS

    return {id_: score(id_) for id_ in ids}


def _fits(seed: Candidate, weights: dict[str, float]) -> bool:
    """The other scores are relative to the best paper, so that one must be on the topic."""
    relevance, covered = seed.relevance or 0.0, coverage(weights, searchable_text(seed.paper))
    return relevance + 10 * covered > 1.5 and covered > 0.3


def _anchors(
    topic: str, seeds: list[Candidate], holders: Holders, size: int
) -> dict[Phrase, float]:
    """The topic's phrases, by how rare they are and how many top hits use them. The best has 1."""
    runs = (p[i : i + n] for p in _parts(topic) for n in (1, 2, 3) for i in range(len(p) - n + 1))
    strengths = {}
    for phrase in runs:
        if support := sum(seed.paper.id in holders(phrase) for seed in seeds):
            strengths[phrase] = math.log((size + 1) / len(holders(phrase))) * math.sqrt(support)
    return {phrase: value / max(strengths.values()) for phrase, value in strengths.items()}


def _across_languages(topic: str, store: Store) -> dict[str, float]:
    if not store.embedder.multilingual:
        return {}
    cosines = store.vector_search(store.embedder.embed_queries([topic])[0], _NEAREST, exact=True)
    cosines = rescaled(cosines, store)
    best = max(cosines.values(), default=0.0)
    least = max(_LEAST_COSINE_ACROSS_LANGUAGES, best - _COSINE_GAP_ACROSS_LANGUAGES)
    return {id_: cosine for id_, cosine in cosines.items() if cosine >= least}


def _in_passing(paper: Paper, names: list[Phrase]) -> bool:
    """Whether the abstract names the topic just once, and the title never."""
    title, abstract = (f" {' '.join(terms(plain(t)))} " for t in (paper.title, paper.abstract))
    spelled = [f" {' '.join(name)} " for name in names]
    return not any(name in title for name in spelled) and sum(map(abstract.count, spelled)) == 1
