"""Which words of a sentence go with which of its figures."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from rag.answering.checking.figures import Figure, figures_in, respell
from rag.answering.checking.passages import Passage
from rag.answering.checking.wording import content_terms, names_in

Owner = Literal["paper", "others", ""]

LIST_BREAK = re.compile(r",? and |, | ?/ ?")

_BREAK = re.compile(r"[,;:(]|\b(?:and|but|while|whereas|versus|vs|compared|against|than|from)\b")
_NOUN_END = re.compile(r"[,;:().]|\b(?:and|or|to|in|on|for|at|with|by|over|than|when|under|from)\b")
_OURS = r"we|ours?|the (?:proposed|method|approach)"
_CONTRAST = re.compile(
    r"\b(?:while|whereas|versus|vs|compared|against|baselines?|prior|previous)\b", re.I
)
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
    owner: Owner
    passage: Passage | None = None  # None in a claim


def mentions_in(
    text: str, own_names: Sequence[str], passage: Passage | None = None
) -> list[Mention]:
    figures = figures_in(text)
    names = {term for name in names_in(text) for term in content_terms(name)}
    paired = _respectively(text, figures)
    mentions = []
    for unit in dict.fromkeys(figure.unit for figure in figures):
        alike = [figure for figure in figures if figure.unit == unit]
        sides = _sides(text, alike)
        stretches = [content_terms(f"{before} {after}") for before, after in sides]
        nears = _trimmed(sides) if passage and len(alike) > 1 else stretches
        owners = _owners(sides, own_names)
        for figure, stretch, near, owner in zip(alike, stretches, nears, owners, strict=True):
            end = min((other.start for other in figures if other.start >= figure.end), default=None)
            noun = "" if figure in paired else _NOUN_END.split(text[figure.end : end])[0]
            terms = frozenset(paired.get(figure, near))
            mention = Mention(
                figure=figure,
                counted=tuple(content_terms(noun)[:3]),
                near=terms,
                names=terms & names,
                stretch=frozenset(paired.get(figure, stretch)),
                is_origin=text.endswith("from ", 0, figure.start),
                owner=owner,
                passage=passage,
            )
            mentions.append(mention)
    return sorted(mentions, key=lambda mention: mention.figure.start)


def _sides(text: str, figures: list[Figure]) -> list[tuple[str, str]]:
    """The words before and after each figure, cut at the last comma or conjunction between two."""
    cuts = [0]
    for left, right in pairwise(figures):
        breaks = [found.start() for found in _BREAK.finditer(text, left.end, right.start)]
        cuts.append(breaks[-1] if breaks else right.start)
    places = zip(figures, cuts, [*cuts[1:], len(text)], strict=True)
    return [(text[start : figure.start], text[figure.end : end]) for figure, start, end in places]


def _trimmed(sides: list[tuple[str, str]]) -> list[list[str]]:
    """Items run in parallel. What the first has before that, and the last after, is shared."""
    before, after = ([content_terms(pair[side]) for pair in sides] for side in (0, 1))
    before[0] = before[0][max(0, len(before[0]) - len(before[1])) :]
    if after[-2] or content_terms(
        _BREAK.sub("", sides[-1][0])
    ):  # else only the words after the last say what it is
        after[-1] = after[-1][: len(after[-2]) + bool(after[-2])]
    return [left + right for left, right in zip(before, after, strict=True)]


def _owners(sides: list[tuple[str, str]], own_names: Sequence[str]) -> Iterator[Owner]:
    """Whose result each figure is. An item of a list has the owner of the item before it."""
    own = re.compile(rf"\b(?:{'|'.join([_OURS, *map(re.escape, own_names)])})\b", re.IGNORECASE)
    owner: Owner = ""
    for before, after in sides:
        if own.search(before) or own.search(_BREAK.split(after)[0]):
            owner = "paper"
        elif _CONTRAST.search(before) or (not owner and names_in(before)):
            owner = "others"
        yield owner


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
