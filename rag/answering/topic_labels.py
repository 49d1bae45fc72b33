"""Names for groups of papers, in phrases that the papers themselves use."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rag.answering.compose import short_title
from rag.answering.phrases import (
    Key,
    can_name_a_subject,
    is_vague,
    may_hold_a_verb,
    mentions,
    spelled,
)
from rag.paper import Paper

Embed = Callable[[list[str]], NDArray[np.float32]]

_CANDIDATES = 14
_READ_CHARACTERS = 700  # a subject is named early; results and boilerplate come late
_FEW_PAPERS = 12  # a group this small is read to the end
_ONE_PAPER_MAY_NAME = 3


@dataclass
class _Phrase:
    key: Key
    text: str
    papers: set[int]
    ownership: float  # 1 if no other group uses it
    score: float


class _Usage:
    """How one group's papers use each phrase."""

    def __init__(self, papers: Sequence[Paper]) -> None:
        self.size = len(papers)
        self.papers: defaultdict[Key, set[int]] = defaultdict(set)
        self.titles: Counter[Key] = Counter()
        self._uses: defaultdict[Key, list[tuple[tuple[str, ...], bool, bool]]] = defaultdict(list)
        read = None if len(papers) <= _FEW_PAPERS else _READ_CHARACTERS
        for index, paper in enumerate(papers):
            for key in {mention.key for mention in mentions(paper.title)}:
                self.titles[key] += 1
                self.papers[key].add(index)
            for key, words, opens, closes in mentions(paper.abstract[:read]):
                self.papers[key].add(index)
                self._uses[key].append((words, opens, closes))

    def stands_alone(self, key: Key) -> bool:
        """Unlike "large language" or "neural", which are only ever pieces of something longer."""
        uses = self._uses.get(key, [])
        opens, closes = sum(use[1] for use in uses), sum(use[2] for use in uses)
        if not uses or (len(self.papers[key]) < 3 and may_hold_a_verb(uses[0][0])):
            return False
        return opens >= 0.15 * len(uses) and closes >= 0.3 * len(uses)

    def spelling(self, key: Key, inside_sentences: Counter[str]) -> str:
        """The commonest form, with only the capitals that are nearly always there."""
        forms = [use[0] for use in self._uses[key]]
        closing = Counter(tuple(map(str.lower, use[0])) for use in self._uses[key] if use[2])
        # A subject is "bandits", not "bandit", where the plural is at all usual.
        commonest = max(closing, key=lambda form: closing[form] * (1 if form[-1] == key[-1] else 3))
        words = []
        for place, word in enumerate(commonest):
            seen = Counter(form[place] for form in forms if form[place].lower() == word)
            usual = seen.most_common(1)[0][0]
            is_ordinary = usual.istitle() or usual[1:].islower()
            is_ordinary &= inside_sentences[usual] <= 2 * inside_sentences[word]
            words.append(word if is_ordinary else usual)
        return spelled(tuple(words))


def label_groups(
    groups: Sequence[Sequence[Paper]], centres: NDArray[np.float32], embed: Embed
) -> list[str]:
    """A different label for each group. `centres` are the means of the groups' vectors."""
    usages = [_Usage(papers) for papers in groups]
    shares: defaultdict[Key, float] = defaultdict(float)
    for usage in usages:
        for key, papers in usage.papers.items():
            shares[key] += len(papers) / usage.size
    text = "\n".join(paper.abstract for papers in groups for paper in papers)
    # Between two small-letter words, only a proper name has a capital.
    inside_sentences = Counter(re.findall(r"\b[a-z]+,? (?=([\w-]+) [a-z])", text))
    candidates = [_candidates(usage, shares, inside_sentences) for usage in usages]
    _weigh_by_meaning(candidates, usages, centres, embed)
    labels = [""] * len(groups)
    taken: set[Key] = set()
    # A phrase goes to the group that it fits best.
    fits = [max((phrase.score for phrase in phrases), default=0) for phrases in candidates]
    for index in sorted(range(len(groups)), key=lambda index: -fits[index]):
        chosen = _choose([p for p in candidates[index] if p.key not in taken], usages[index].size)
        taken.update(phrase.key for phrase in chosen)
        label = " and ".join(phrase.text for phrase in chosen) or _by_title(groups[index])
        labels[index] = f"{label} ({index + 1})" if label in labels else label
    return labels


def _candidates(
    usage: _Usage, shares: dict[Key, float], inside_sentences: Counter[str]
) -> list[_Phrase]:
    """Phrases that are common in the group and rare in the others."""

    def used_by(fewest: int) -> list[Key]:
        for_a_word = min(3, usage.size)  # two papers share a single word by chance
        keys = (
            key
            for key, papers in usage.papers.items()
            if len(papers) >= (fewest if len(key) > 1 else for_a_word)
        )
        return [key for key in keys if can_name_a_subject(key) and usage.stands_alone(key)]

    usable = (usage.size > _ONE_PAPER_MAY_NAME and used_by(2)) or used_by(1)

    small = usage.size <= _FEW_PAPERS

    def ownership(key: Key) -> float:
        return len(usage.papers[key]) / usage.size / shares[key]

    def score(key: Key) -> float:
        common = (len(usage.papers[key]) + usage.titles[key]) / usage.size
        return common * math.sqrt(ownership(key)) * _shape(key)

    return [
        _Phrase(
            key,
            usage.spelling(key, inside_sentences),
            usage.papers[key],
            ownership(key),
            score(key),
        )
        for key in sorted(usable, key=lambda key: (-score(key), key))[
            : _CANDIDATES * (2 if small else 1)
        ]
    ]


def _shape(key: Key) -> float:
    """Two or three words make the best name, unless they are "machine learning models"."""
    if all(map(is_vague, key)):
        return 0.2
    return {1: 0.3, 2: 1.0, 3: 1.25}.get(len(key), 1.0)


def _weigh_by_meaning(
    candidates: list[list[_Phrase]],
    usages: list[_Usage],
    centres: NDArray[np.float32],
    embed: Embed,
) -> None:
    texts = list(dict.fromkeys(phrase.text for phrases in candidates for phrase in phrases))
    vectors = dict(zip(texts, embed(texts), strict=True)) if texts else {}
    for phrases, usage, centre in zip(candidates, usages, centres, strict=True):
        weight = 1.0 if usage.size <= _FEW_PAPERS else 0.4  # a few papers share words by chance
        if phrases:
            closeness = np.stack([vectors[phrase.text] for phrase in phrases]) @ centre
            # In standard deviations, since embedders differ in the range of their cosines.
            behind = (closeness.max() - closeness) / (closeness.std() + 1e-6)
            for phrase, distance in zip(phrases, behind, strict=True):
                phrase.score *= math.exp(-weight * distance)


def _choose(phrases: list[_Phrase], size: int) -> list[_Phrase]:
    """The best phrase, and a second where the first is too narrow or too wide."""
    if not phrases:
        return []
    first = max(phrases, key=lambda phrase: phrase.score)
    too_wide = first.ownership < 0.5
    if len(first.papers) > 0.6 * size and not too_wide:
        return [first]

    def gain(phrase: _Phrase) -> float:
        if too_wide:  # "ReLU networks" adds little to "neural networks"
            return phrase.score * math.sqrt(phrase.ownership) * (phrase.key[-1] != first.key[-1])
        return phrase.score * len(phrase.papers - first.papers) / len(phrase.papers)

    others = [phrase for phrase in phrases if not _same_subject(first.key, phrase.key)]
    second = max(others, key=gain, default=None)
    return [first, second] if second and gain(second) > 0.1 * first.score else [first]


def _same_subject(one: Key, other: Key) -> bool:
    """Whether they share a telling word, or one abbreviates the other."""
    short, long = sorted((" ".join(key).replace("-", " ").split() for key in (one, other)), key=len)
    initials = "".join(word[0] for word in long)
    shared = {word for word in short if word in long and not is_vague(word)}
    return bool(shared) or (len(initials) > 1 and any(initials in word[:5] for word in short))


def _by_title(papers: Sequence[Paper]) -> str:
    return short_title(papers[0]) if papers and papers[0].title else "other papers"
