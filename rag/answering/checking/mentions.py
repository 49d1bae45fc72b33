"""Which words of a sentence go with which of its figures."""

import re
from dataclasses import dataclass
from itertools import pairwise

from rag.answering.checking.figures import Figure, figures_in, respell
from rag.answering.checking.passages import Passage
from rag.answering.checking.wording import content_terms, names_in

LIST_BREAK = re.compile(r",? and |, | ?/ ?")

_BREAK = re.compile(r"[,;:(]|\b(?:and|but|while|whereas|versus|vs|compared|against|than|from)\b")
_NOUN_END = re.compile(r"[,;:().]|\b(?:and|or|to|in|on|for|at|with|by|over|than|when|under|from)\b")
_ITEM = r"[^\s,]+(?: [^\s,]+){0,2}?"


@dataclass(frozen=True)
class Mention:
    """A figure, and the words that say what it measures."""

    figure: Figure
    counted: tuple[str, ...]  # the terms straight after it: "camera view" in "72 camera views"
    near: frozenset[str]  # the terms that set it apart from the sentence's like figures
    names: frozenset[str]  # those of them that are names
    stretch: frozenset[str]  # those and the terms it may share with them
    is_origin: bool  # the 40 of "from 40 to 55"
    passage: Passage | None = None  # None in a claim


def mentions_in(text: str, passage: Passage | None = None) -> list[Mention]:
    figures = figures_in(text)
    names = {term for name in names_in(text) for term in content_terms(name)}
    near: dict[Figure, list[str]] = {}
    stretches: dict[Figure, list[str]] = {}
    for unit in {figure.unit for figure in figures}:
        alike = [figure for figure in figures if figure.unit == unit]
        near |= _stretches(text, alike, trim=passage is not None)
        stretches |= _stretches(text, alike, trim=False)
    paired = _respectively(text, figures)
    mentions = []
    for figure, following in zip(figures, [*figures[1:], None], strict=False):
        rest = text[figure.end : following.start if following else None]
        counted = () if figure in paired else tuple(content_terms(_NOUN_END.split(rest)[0])[:3])
        is_origin = text.endswith("from ", 0, figure.start)
        terms = frozenset(paired.get(figure, near[figure]))
        stretch = frozenset(paired.get(figure, stretches[figure]))
        mentions.append(Mention(figure, counted, terms, terms & names, stretch, is_origin, passage))
    return mentions


def _stretches(text: str, figures: list[Figure], trim: bool) -> dict[Figure, list[str]]:
    """Cuts the sentence between each two figures, at the last comma or conjunction."""
    cuts = [0]
    for left, right in pairwise(figures):
        breaks = [found.start() for found in _BREAK.finditer(text, left.end, right.start)]
        cuts.append(breaks[-1] if breaks else right.start)
    places = list(zip(figures, cuts, [*cuts[1:], len(text)], strict=True))
    before = [content_terms(text[start : figure.start]) for figure, start, _ in places]
    after = [content_terms(text[figure.end : end]) for figure, _, end in places]
    if trim and len(figures) > 1:
        # The items run in parallel. What the first has before that, and the last after, is shared.
        before[0] = before[0][max(0, len(before[0]) - len(before[1])) :]
        after[-1] = after[-1][: len(after[-2]) + bool(after[-2])]
    return {figure: before[n] + after[n] for n, figure in enumerate(figures)}


def _respectively(text: str, figures: list[Figure]) -> dict[Figure, list[str]]:
    """In "5% and 7% on A and B, respectively", the terms of each figure's own items."""
    if "respectively" not in text:
        return {}
    runs: list[list[Figure]] = []
    for figure in figures:
        if runs and LIST_BREAK.fullmatch(text, runs[-1][-1].end, figure.start):
            runs[-1].append(figure)
        else:
            runs.append([figure])
    runs = [run for run in runs if len(run) > 1]
    words = respell(text, {figure: "0" for run in runs for figure in run})
    words = re.sub(r"0(?:(?:,? and |, | ?/ ?)0)+", ",", words[: words.rindex("respectively")])
    paired: dict[Figure, list[str]] = {}
    for run in runs:
        middle = f", ({_ITEM})" * (len(run) - 2)
        two_words = r"((?:[^\s,]+ )?[^\s,]+)"
        for items in re.findall(f"{two_words}{middle},? and {two_words}", words):
            for figure, item in zip(run, items, strict=True):
                paired.setdefault(figure, []).extend(content_terms(item))
    return paired
