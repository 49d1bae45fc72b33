"""Every measure of a run, from gold papers and facts alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evals.facts import word_count
from evals.intervals import Estimate, Share, median, proportion
from evals.questions import KINDS
from evals.results import Result

MOST_CANDIDATES = 5
NOT_SCORED: Share = (0, 0)


@dataclass(frozen=True)
class Measure:
    name: str
    kinds: tuple[str, ...]
    score: Callable[[Result], Share]

    @property
    def is_median(self) -> bool:
        return self.score is median_words

    def share(self, result: Result) -> Share:
        return self.score(result) if result.question.kind in self.kinds else NOT_SCORED

    def estimate(self, results: Sequence[Result]) -> Estimate | None:
        shares = [share for share in map(self.share, results) if share[1]]
        if not shares:
            return None
        return median([part for part, _ in shares]) if self.is_median else proportion(shares)


def _when(scored: object, value: float) -> Share:
    return (float(value), 1) if scored else NOT_SCORED


def right_paper(result: Result) -> Share:
    return _when(result.gold, bool(result.rightly_cited))


def exact_papers(result: Result) -> Share:
    return _when(result.gold, result.cited == set(result.gold))


def among_five(result: Result) -> Share:
    return _when(result.gold, bool(result.rightly_cited) and len(result.cited) <= MOST_CANDIDATES)


def citation_precision(result: Result) -> Share:
    return (len(result.rightly_cited), len(result.cited)) if result.gold else NOT_SCORED


def citation_recall(result: Result) -> Share:
    return len(result.rightly_cited), len(result.gold)


def mean_precision(result: Result) -> Share:
    return _when(result.gold, len(result.rightly_cited) / max(1, len(result.cited)))


def mean_recall(result: Result) -> Share:
    return _when(result.gold, len(result.rightly_cited) / max(1, len(result.gold)))


def retrieved(result: Result) -> Share:
    seen = {*result.reply.sources, *result.reply.related}
    return len(seen & set(result.gold)), len(result.gold)


def facts_found(result: Result) -> Share:
    facts = len(result.question.facts)
    return facts - len(result.missing_facts), facts


def all_facts(result: Result) -> Share:
    return _when(result.question.facts, not result.missing_facts)


def median_words(result: Result) -> Share:
    return _when(result.reply.status == "answered", word_count(result.reply.text))


def exact(result: Result) -> Share:
    answered = result.reply.status == "answered"
    return _when(True, answered and result.reply.count == result.question.count)


def declined(result: Result) -> Share:
    return _when(True, result.reply.declined)


def wrongly_declined(result: Result) -> Share:
    return declined(result)


def names_right_paper(result: Result) -> Share:
    reply = result.reply
    return _when(result.about, reply.status == "not_stated" and result.about in reply.sources)


def claims_with_evidence(result: Result) -> Share:
    valid = [s.valid_evidence for s in result.reply.statements if s.valid_evidence is not None]
    return sum(valid), len(valid)


def judged_recall(result: Result) -> Share:
    verdicts = [s.judgement.supported for s in result.reply.statements if s.judgement]
    return _when(verdicts, sum(verdicts) / max(1, len(verdicts)))


def judged_precision(result: Result) -> Share:
    judged = [s for s in result.reply.statements if s.judgement]
    needed = sum(s.judgement.needed_citations for s in judged if s.judgement)
    return _when(judged, needed / max(1, sum(len(s.cited) for s in judged)))


_CITATIONS = (citation_precision, citation_recall)
_FACTS = (all_facts, facts_found)
_ONE_PAPER = (right_paper, *_CITATIONS, *_FACTS)
_BY_KIND: dict[str, tuple[Callable[[Result], Share], ...]] = {
    "fact": (*_ONE_PAPER, mean_precision, median_words, wrongly_declined),
    "find": (among_five, right_paper, citation_precision, *_FACTS, wrongly_declined),
    "compare": (exact_papers, *_CITATIONS, *_FACTS, wrongly_declined),
    "survey": (*_CITATIONS, mean_precision, mean_recall, wrongly_declined),
    "followup": (*_ONE_PAPER, wrongly_declined),
    "chinese": (*_ONE_PAPER, wrongly_declined),
    "count": (exact, wrongly_declined),
    "offtopic": (declined,),
    "unstated": (declined, names_right_paper),
}
_UNANSWERABLE = ("offtopic", "unstated")
_ANSWERABLE = tuple(kind for kind in KINDS if kind not in _UNANSWERABLE)
_ENGLISH = tuple(kind for kind in _ANSWERABLE if kind != "chinese")
_OVERALL = (
    *((score, _ANSWERABLE) for score in (*_ONE_PAPER, retrieved)),
    (wrongly_declined, _ENGLISH),
    (declined, _UNANSWERABLE),
    *((score, KINDS) for score in (claims_with_evidence, judged_recall, judged_precision)),
)
MEASURES = (
    *(
        Measure(f"{kind}.{score.__name__}", (kind,), score)
        for kind, scores in _BY_KIND.items()
        for score in scores
    ),
    *(Measure(score.__name__, kinds, score) for score, kinds in _OVERALL),
)


def measure(results: Sequence[Result]) -> dict[str, Estimate]:
    """The measures that these results bear on: `kind.name` by kind, a bare name overall."""
    estimates = {each.name: each.estimate(results) for each in MEASURES}
    return {name: estimate for name, estimate in estimates.items() if estimate}
