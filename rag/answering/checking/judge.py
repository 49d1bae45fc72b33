"""Holds one statement against one abstract: exact rules first, then the entailment model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rag.answering.checking import objections
from rag.answering.checking.findings import Objection, Support
from rag.answering.checking.passages import (
    MAX_PREMISE_SENTENCES,
    Abstract,
    Passage,
    Premise,
    in_order,
    share_of,
)
from rag.answering.checking.quantities import check_figures
from rag.answering.checking.wording import clauses, content_terms
from rag.models.embedder import load_embedder
from rag.models.entailment import load_entailment
from rag.models.network import Floats
from rag.settings import DEFAULT_EMBEDDER, Settings

# The model calls most true paraphrases neutral, but then leans to entailment over contradiction.
SURE = 0.5  # probability of entailment
LEANING = 3.0  # odds of entailment against contradiction
CONTRADICTED = 0.9
# Shares of the statement's terms that the abstract must have.
RELATED = 0.2
SAME_MATTER = 0.5

NOT_SAID = Objection("The abstract does not say this.")
_WORD_WEIGHT = 0.3  # of shared words beside the cosine, in ranking sentences


@dataclass(frozen=True)
class Trial:
    premise: Premise
    entail: float
    contradict: float

    @property
    def odds(self) -> float:
        return self.entail / max(self.contradict, 1e-9)


class Judge:
    def __init__(self, statement: str, abstract: Abstract, settings: Settings) -> None:
        self._abstract, self._settings = abstract, settings
        self._figures = check_figures(statement, abstract)
        self._text = self._figures.text
        self._terms = frozenset(content_terms(self._text))
        self._own_names = abstract.names_used_by(self._text)
        # A paper's name for its method seldom stands in the sentence that gives the result.
        self._topic = self._terms - set(content_terms(" ".join(self._own_names))) or self._terms

    def finding(self) -> Support | Objection:
        if name := objections.unknown_name(self._text, self._abstract):
            return name
        if share_of(self._terms, self._abstract.terms) < RELATED or not self._abstract.passages:
            return NOT_SAID
        if wrong := self._figures.objection:
            return wrong if self._is_about(wrong.against) or not wrong.against else NOT_SAID
        trials: list[Trial] = []
        for premises in self._premises():
            trials += self._try(self._text, premises)
            if any(trial.entail >= SURE for trial in trials):
                break
        return self._weigh(trials)

    def _weigh(self, trials: list[Trial]) -> Support | Objection:
        sure = next((trial for trial in trials if trial.entail >= SURE), None)
        best = sure or max(trials, key=lambda trial: trial.odds)
        around = in_order([*best.premise, *self._abstract.ranked(self._topic)[:1]])
        if swapped := objections.swapped_comparison(self._text, around, self._abstract.names):
            return swapped
        denial = max(trials, key=lambda t: t.contradict * self._is_about(t.premise))
        if not sure and denial.contradict >= CONTRADICTED and self._is_about(denial.premise):
            return Objection("The abstract says otherwise.", denial.premise)
        if not sure and best.odds < LEANING:
            return self._addition(best) or NOT_SAID
        return (
            objections.overclaim(self._text, around)
            or objections.borrowed_result(self._text, best.premise, self._abstract)
            or self._addition(best)
            or Support(best.premise, sure=bool(sure))
        )

    def _premises(self) -> Iterator[list[tuple[Premise, str]]]:
        """Rounds of (sentences, words to put before them), the cheapest and shortest first."""
        abstract, needed = self._abstract, self._figures.passages
        covering = abstract.covering(self._topic, needed)
        core = covering[: max(1, len(set(needed)))]
        beyond = self._topic.intersection(
            term for passage in covering for term in passage.terms
        ).difference(*(passage.terms for passage in core))
        if len(beyond) == 1:
            yield [(in_order(core), "")]
        yield [(in_order(covering), "")]
        by_meaning, by_both = self._by_meaning()
        yield [
            (in_order([*needed, *by_both[:1]]), abstract.title),
            (in_order([*needed, *by_meaning[:MAX_PREMISE_SENTENCES]]), ""),
        ]

    def _by_meaning(self) -> tuple[list[Passage], list[Passage]]:
        """The sentences by cosine to the statement; and by cosine and shared words together."""
        abstract = self._abstract
        [vector] = load_embedder(DEFAULT_EMBEDDER, self._settings).embed_queries([self._text])
        cosine = dict(
            zip(abstract.passages, _vectors(abstract, self._settings) @ vector, strict=True)
        )
        scale = _WORD_WEIGHT / (abstract.weight(self._topic) or 1)
        return (
            sorted(cosine, key=lambda p: -cosine[p]),
            sorted(
                cosine, key=lambda p: -cosine[p] - scale * abstract.weight(p.terms & self._topic)
            ),
        )

    def _try(self, hypothesis: str, premises: Sequence[tuple[Premise, str]]) -> list[Trial]:
        pairs = [(self._worded(premise, title), hypothesis) for premise, title in premises]
        rows = load_entailment(self._settings).probabilities(pairs)
        return [
            Trial(premise, float(entail), float(contradict))
            for (premise, _), (entail, _, contradict) in zip(premises, rows, strict=True)
        ]

    def _worded(self, premise: Premise, title: str) -> str:
        text = " ".join(passage.spelled for passage in premise)
        if title:
            text = f"{title.rstrip('.')}. {text}"
        unsaid = [name for name in self._own_names if name.lower() not in text.lower()]
        if unsaid and self._abstract.is_main_name(unsaid[0]):
            text = f"We propose {unsaid[0]}. {_OURS.sub(lambda _: unsaid[0], text)}"
        return text

    def _addition(self, trial: Trial) -> Objection | None:
        """A clause in words that the abstract lacks, and that is not entailed on its own."""
        pieces = clauses(self._text)
        for clause in pieces if len(pieces) > 1 else ():
            own = set(content_terms(clause))
            novel = own - self._abstract.terms
            if len(novel) >= 2 and len(novel) > NOVEL * len(own):
                [alone] = self._try(f"{clause}.", [(trial.premise, "")])
                if alone.entail < CLAUSE and alone.odds < LEANING:
                    return Objection(f"The abstract does not back “{clause}”.")
        return None

    def _is_about(self, premise: Premise) -> bool:
        found = frozenset(term for passage in premise for term in passage.terms)
        return share_of(self._topic, found) >= SAME_MATTER


NOVEL = 0.6
CLAUSE = 0.1
_OURS = re.compile(
    r"\b(?:our(?: proposed)?|the proposed) (?:method|approach|model|framework|system|algorithm)\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=256)
def _vectors(abstract: Abstract, settings: Settings) -> Floats:
    texts = [passage.text for passage in abstract.passages]
    return load_embedder(DEFAULT_EMBEDDER, settings).embed_documents(texts)
