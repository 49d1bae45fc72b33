"""Holds one statement against one abstract: exact rules first, then the entailment model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rag.answering.checking import names, objections
from rag.answering.checking.findings import Objection, Support
from rag.answering.checking.passages import (
    MAX_PREMISE_SENTENCES,
    Abstract,
    Passage,
    Premise,
    in_order,
    share_of,
    terms_of,
)
from rag.answering.checking.quantities import check_figures
from rag.answering.checking.wording import clauses, content_terms, phrases, specific
from rag.models.embedder import load_embedder
from rag.models.entailment import load_entailment
from rag.models.network import Floats
from rag.settings import DEFAULT_EMBEDDER, Settings

# Probabilities of entailment and of contradiction.
SURE = 0.8
CLAUSE_BACKED = 0.02
CONTRADICTED = 0.9
OVERRULES_LEANING = 0.99
# The model calls many true paraphrases neutral, but then favours entailment over contradiction.
LEANING_ODDS = 3.0
LEANING_SHARED_TERMS = 2
# Shares of a statement's terms: that the abstract must have for the model to be asked, that
# sentences must have to contradict it, and that make it a copy of them.
RELATED = 0.2
SAME_MATTER = 0.5
COPIED = 0.6
COPIED_TERMS = 4
NEW_CLAUSE = 0.6  # the share of a clause's terms that the abstract lacks

NOT_SAID = Objection("The abstract does not say this.")
_WORD_WEIGHT = 0.3  # of shared words beside the cosine, in ranking sentences
_BACKGROUND = re.compile(r"\b(?:[Hh]owever|[Ee]xisting|[Pp]rior|[Pp]revious|[Cc]urrent|often)\b")
_OURS = re.compile(
    r"\b(?:our(?: proposed)?|the proposed) (?:method|approach|model|framework|system|algorithm)\b",
    re.IGNORECASE,
)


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
        self._text = names.written_out(self._figures.text, abstract)
        self._terms = frozenset(content_terms(self._text))
        self._own_names = abstract.names_used_by(self._text)
        # A paper's name for its method seldom stands in the sentence that gives the result.
        self._topic = self._terms - set(content_terms(" ".join(self._own_names))) or self._terms

    def finding(self) -> Support | Objection:
        if name := names.unknown_name(self._text, self._abstract):
            return name
        if share_of(self._terms, self._abstract.terms) < RELATED or not self._abstract.passages:
            return NOT_SAID
        if wrong := self._figures.objection:
            elsewhere = share_of(self._topic, terms_of(wrong.against)) < SAME_MATTER
            return NOT_SAID if wrong.against and elsewhere else wrong
        trials: list[Trial] = []
        for premises in self._premises():
            trials += self._try(self._text, premises)
            if any(trial.entail >= SURE for trial in trials):
                break
        return self._weigh(trials)

    def _weigh(self, trials: list[Trial]) -> Support | Objection:
        sure = next((trial for trial in trials if trial.entail >= SURE), None)
        best = sure or max(trials, key=lambda trial: trial.odds)
        text, premise = self._text, best.premise
        around = in_order([*premise, *self._abstract.ranked(self._topic)[:1]])
        return (
            objections.swapped_comparison(text, around, self._abstract.names)
            or (None if sure else self._doubt(best, trials))
            or objections.overclaim(text, around)
            or objections.negated_word(text, premise)
            or objections.only_asked(text, premise)
            or names.borrowed_result(text, premise, self._abstract)
            or self._added_clause(premise)
            or Support(premise, sure=bool(sure))
        )

    def _doubt(self, best: Trial, trials: list[Trial]) -> Objection | None:
        """What stands against a statement that no premise surely entails."""
        known = terms_of(best.premise) | self._abstract.subject_terms
        shared = specific(self._terms & known)
        leans = best.odds >= LEANING_ODDS and len(shared) >= LEANING_SHARED_TERMS
        for trial in sorted(trials, key=lambda trial: -trial.contradict):
            denies = trial.contradict >= (OVERRULES_LEANING if leans else CONTRADICTED)
            if denies and self._is_about(trial.premise):
                return Objection("The abstract says otherwise.", trial.premise)
        if not leans:
            return self._added_clause(best.premise) or self._added_phrase(known) or NOT_SAID
        return self._added_phrase(known) or objections.opposite_direction(self._text, best.premise)

    def _premises(self) -> Iterator[list[tuple[Premise, str]]]:
        """Rounds of (sentences, words to put before them), the cheapest and shortest first."""
        abstract, needed = self._abstract, self._figures.passages
        covering = abstract.covering(self._topic, needed)
        core = covering[: max(1, len(set(needed)))]
        if len(self._topic & terms_of(covering) - terms_of(core)) == 1:  # it may be a stray word
            yield [(in_order(core), "")]
        yield [(in_order(covering), "")]
        by_meaning, by_both = self._by_meaning()
        yield [
            (in_order([*needed, *by_both[:1]]), abstract.title),
            (in_order([*needed, *by_both[:2][-1:]]), ""),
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

    def _added_clause(self, premise: Premise) -> Objection | None:
        """A clause in words that the abstract lacks, and that is not entailed on its own."""
        pieces = clauses(self._text)
        for clause in pieces if len(pieces) > 1 else ():
            own = set(content_terms(clause))
            new = own - self._abstract.terms
            if len(new) >= 2 and len(new) > NEW_CLAUSE * len(own):
                [alone] = self._try(f"{clause}.", [(premise, "")])
                if alone.entail < CLAUSE_BACKED and alone.odds < LEANING_ODDS:
                    return Objection(f"The abstract does not back “{clause}”.")
        return None

    def _added_phrase(self, known: frozenset[str]) -> Objection | None:
        """New words in a statement that otherwise copies its evidence are no paraphrase."""
        for phrase in phrases(self._text)[1:]:
            own = frozenset(content_terms(phrase))
            rest = self._topic - own
            copied = len(rest) >= COPIED_TERMS and share_of(rest, known) >= COPIED
            if copied and not (specific(own) or own) & known:
                return Objection(f"The abstract does not back “{phrase}”.")
        return None

    def _is_about(self, premise: Premise) -> bool:
        found = terms_of(premise)
        if set(premise) & set(self._figures.passages):
            return share_of(self._topic, found) >= SAME_MATTER
        text = " ".join(passage.text for passage in premise)
        if self._own_names and _BACKGROUND.search(text) and not self._abstract.names_used_by(text):
            return False  # it tells what other methods do
        return share_of(self._topic, found) > SAME_MATTER and bool(specific(self._topic & found))


@lru_cache(maxsize=1024)
def _vectors(abstract: Abstract, settings: Settings) -> Floats:
    texts = [passage.text for passage in abstract.passages]
    return load_embedder(DEFAULT_EMBEDDER, settings).embed_documents(texts)
