"""An abstract as sentences, and the few short premises worth testing a claim against."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rag.answering.checking.figures import Figure, figures_in, respell
from rag.paper import Paper
from rag.text.formulas import plain
from rag.text.labels import coined_names
from rag.text.sentences import sentence_spans
from rag.text.terms import terms

MAX_PREMISE_SENTENCES = 3


@dataclass(frozen=True, eq=False)
class Passage:
    """One sentence: `paper.abstract[start:end]`, with formulas as a person would type them."""

    start: int
    end: int
    text: str
    terms: frozenset[str]
    figures: tuple[Figure, ...]

    @property
    def spelled(self) -> str:
        return respell(self.text, {figure: str(figure) for figure in self.figures})


Premise = tuple[Passage, ...]


class Abstract:
    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self.passages = [_passage(paper.abstract, *span) for span in sentence_spans(paper.abstract)]
        self.title = "" if paper.title_derived else plain(paper.title)
        self.text = " ".join([self.title, *(passage.text for passage in self.passages)])
        self.terms = frozenset(terms(self.text))
        self._spread = Counter(term for passage in self.passages for term in passage.terms)
        head = re.match(r"([^:]{2,40}):", self.title)
        self.names = coined_names(paper.abstract)
        if head and head[1].count(" ") < 3 and head[1] not in self.names:
            self.names.append(head[1])
        self.subject_terms = frozenset(terms(" ".join([self.title, *self.names])))

    def verbatim(self, text: str) -> Premise:
        """The whole sentences that the text repeats. Part of one could drop a "not"."""
        wanted = _bare(text)
        for first, passage in enumerate(self.passages):
            if wanted and wanted.startswith(_bare(passage.text)):
                for last in range(first + 1, len(self.passages) + 1):
                    run = self.passages[first:last]
                    if wanted == _bare(" ".join(passage.text for passage in run)):
                        return tuple(run)
        return ()

    def names_used_by(self, text: str) -> list[str]:
        return [n for n in self.names if re.search(rf"(?<!\w){re.escape(n)}(?!\w)", text, re.I)]

    def is_main_name(self, name: str) -> bool:
        """Whether "our method" can be taken to mean it, and not a benchmark named later."""
        main = self.names[0]
        return name == main or f"{main} ({name})" in self.text or self.title.startswith(f"{name}:")

    def weight(self, found: Collection[str]) -> float:
        """A term that few sentences have says more about which of them is meant."""
        return math.fsum(self._spread[term] ** -0.5 for term in found if term in self._spread)

    def ranked(self, wanted: frozenset[str]) -> list[Passage]:
        return sorted(self.passages, key=lambda passage: -self.weight(passage.terms & wanted))

    def covering(self, wanted: frozenset[str], needed: Sequence[Passage] = ()) -> list[Passage]:
        """The fewest sentences that hold the wanted terms, the most useful first."""
        chosen = list(dict.fromkeys(needed)) or self.ranked(wanted)[:1]
        while len(chosen) < MAX_PREMISE_SENTENCES:
            wanted = wanted.difference(*(passage.terms for passage in chosen))
            best = self.ranked(wanted)[0]
            if not best.terms & wanted:
                break
            chosen.append(best)
        return chosen


@lru_cache(maxsize=1024)
def abstract_of(paper: Paper) -> Abstract:
    return Abstract(paper)


def in_order(passages: Collection[Passage]) -> Premise:
    return tuple(sorted(set(passages), key=lambda passage: passage.start))


def terms_of(passages: Collection[Passage]) -> frozenset[str]:
    return frozenset(term for passage in passages for term in passage.terms)


def share_of(wanted: frozenset[str], found: frozenset[str]) -> float:
    return len(wanted & found) / len(wanted) if wanted else 0.0


def _bare(text: str) -> str:
    return " ".join(text.casefold().split()).strip('."“”。 ')


def _passage(abstract: str, start: int, end: int) -> Passage:
    text = plain(abstract[start:end])
    return Passage(start, end, text, frozenset(terms(text)), tuple(figures_in(text)))
