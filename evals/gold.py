"""Finds the paper that a data set names by title or by key phrase."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from rag.paper import Paper
from rag.text.clean import clean
from rag.text.formulas import plain
from rag.text.terms import words


class PaperFinder:
    def __init__(self, papers: Iterable[Paper]) -> None:
        self._papers = list(papers)
        self._by_title: dict[str, list[Paper]] = defaultdict(list)
        for paper in self._papers:
            self._by_title[_title_key(paper.title)].append(paper)

    def find(self, name: str) -> list[Paper]:
        """One paper where the name is good; none, or all the candidates, where it is not."""
        name = clean(name)
        if not words(name):
            return []
        if titled := self._by_title.get(_title_key(name)):
            return titled
        literal = self._holding(name.casefold(), self._literal_texts)
        if len(literal) == 1:
            return literal
        return self._holding(_bare_words(name), self._bare_texts) or literal

    @cached_property
    def _literal_texts(self) -> list[str]:
        return self._texts(str.casefold)

    @cached_property
    def _bare_texts(self) -> list[str]:
        return self._texts(_bare_words)

    def _texts(self, normalise: Callable[[str], str]) -> list[str]:
        return [f"{normalise(p.title)}\n{normalise(p.abstract)}" for p in self._papers]

    def _holding(self, phrase: str, texts: list[str]) -> list[Paper]:
        return [paper for paper, text in zip(self._papers, texts, strict=True) if phrase in text]


def _bare_words(text: str) -> str:
    return f" {' '.join(words(plain(text)))} "


def _title_key(title: str) -> str:
    return "".join(words(plain(title)))
