"""Abbreviations, as the abstracts themselves define them: "graph neural networks (GNNs)"."""

import re
from collections.abc import Iterable, Iterator

from rag.paper import Paper
from rag.text.formulas import plain
from rag.text.terms import terms

Phrase = tuple[str, ...]

_IN_BRACKETS = re.compile(r" \(([A-Za-z-]*[A-Z][A-Za-z-]*[A-Z])s?\)")


def other_forms(phrases: Iterable[Phrase], papers: Iterable[Paper]) -> list[Phrase]:
    """The abbreviations of these phrases, and the phrases behind these abbreviations."""
    wanted = set(phrases)
    forms = []
    for paper in papers:
        for short, long in _definitions(plain(paper.abstract)):
            if short in wanted:
                forms.append(long)
            elif long in wanted and len("".join(short)) > 2:  # two letters stand for too much
                forms.append(short)
    return [form for form in dict.fromkeys(forms) if form and form not in wanted]


def _definitions(text: str) -> Iterator[tuple[Phrase, Phrase]]:
    for match in _IN_BRACKETS.finditer(text):
        letters = match[1].replace("-", "").lower()
        words = re.findall(r"[^\W_]+", text[max(0, match.start() - 120) : match.start()].lower())
        # The fewest words that start with its first letter and hold the rest in order.
        for count in range(2, min(len(words), len(letters) + 2) + 1):
            spelled = " ".join(words[-count:])
            rest = iter(spelled)
            if spelled[0] == letters[0] and all(letter in rest for letter in letters):
                yield tuple(terms(match[1])), tuple(terms(spelled))
                break
