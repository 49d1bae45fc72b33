"""The verdict on one sentence, given the papers that might back it."""

from collections.abc import Sequence

from rag.answer import Claim, Evidence
from rag.answering.checking.figures import figures_in
from rag.answering.checking.passages import abstract_of, in_order
from rag.models.entailment import load_entailment
from rag.paper import Paper
from rag.settings import Settings
from rag.text.formulas import plain
from rag.text.terms import terms


class Checker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def check(self, sentence: str, papers: Sequence[Paper]) -> Claim:
        text = plain(sentence)
        wanted = frozenset(terms(text))
        failure = Claim(sentence, "unsupported", reason="No abstract says this.")
        for abstract in map(abstract_of, papers):
            stated = [figure for passage in abstract.passages for figure in passage.figures]
            if not all(any(map(figure.follows_from, stated)) for figure in figures_in(text)):
                continue
            if len(wanted & abstract.terms) <= len(wanted) / 3 or not abstract.passages:
                continue
            chosen = abstract.covering(wanted)
            for premise in dict.fromkeys([in_order(chosen[:1]), in_order(chosen)]):
                pair = " ".join(passage.text for passage in premise), text
                entail, _, contradict = load_entailment(self._settings).probabilities([pair])[0]
                evidence = tuple(Evidence.of(abstract.paper, p.start, p.end) for p in premise)
                if entail > 0.5:
                    return Claim(sentence, "supported", evidence)
                if contradict > 0.9:
                    failure = Claim(sentence, "contradicted", evidence, "The abstract disagrees.")
        return failure


def load_checker(settings: Settings) -> Checker:
    return Checker(settings)
