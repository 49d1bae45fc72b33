"""Holds each figure of a claim against the abstract: is it there, and said of the same thing?"""

import re
from dataclasses import dataclass, field

from rag.answering.checking.figures import Figure, figures_in, respell
from rag.answering.checking.findings import Objection
from rag.answering.checking.mentions import LIST_BREAK, Mention, mentions_in
from rag.answering.checking.passages import Abstract, Passage
from rag.answering.checking.wording import content_terms

MAX_LIST = 10

_KEEPS_CEILING = re.compile(r"\b(?:can|could|may|up ?to|best|peak|maxim\w+|as \w+ as)\b", re.I)


@dataclass
class FigureCheck:
    text: str  # the claim with its figures spelled as the abstract's
    passages: list[Passage] = field(default_factory=list)  # where they stand
    objection: Objection | None = None


def check_figures(claim: str, abstract: Abstract) -> FigureCheck:
    stated = [
        mention for p in abstract.passages for mention in mentions_in(p.text, abstract.names, p)
    ]
    wanted = frozenset(content_terms(claim))
    check, spellings = FigureCheck(claim), {}
    for mention in mentions_in(claim, abstract.names):
        figure = mention.figure
        same = [other for other in stated if figure.follows_from(other.figure)]
        if not same:
            check.objection = check.objection or _absent(mention, stated, abstract, wanted)
            continue
        match = max(same, key=lambda other: _affinity(mention, other, wanted))
        check.objection = check.objection or _misplaced(mention, match, stated, claim)
        check.passages += filter(None, [match.passage])
        if figure.idiom == match.figure.idiom:
            spellings[figure] = str(match.figure)
    check.text = respell(claim, spellings)
    return check


def _absent(
    mention: Mention, stated: list[Mention], abstract: Abstract, wanted: frozenset[str]
) -> Objection | None:
    figure, paper = mention.figure, abstract.paper
    sizes_in_names = re.findall(r"(?<=\w-)[\d.]+[KMB]\b", abstract.text)  # the 7B of Llama-7B
    around = figures_in(" ; ".join([abstract.title, str(paper.year or ""), *sizes_in_names]))
    if any(map(figure.follows_from, around)):
        return None
    rivals = [
        other
        for other in stated
        if other.figure.unit == figure.unit
        and (
            other.near & mention.near
            if figure.unit
            else other.counted[:1] == mention.counted[:1] != ()
        )
    ]
    if rivals:
        rival = max(rivals, key=lambda other: _affinity(mention, other, wanted))
        return _against(rival, f"The abstract gives {rival.figure.said}, not {figure.said}.")
    if _counts_a_list(figure, abstract.ranked(wanted)[:3]):
        return None
    return Objection(f"The abstract does not give the figure {figure.said}.")


def _misplaced(
    mention: Mention, match: Mention, stated: list[Mention], claim: str
) -> Objection | None:
    figure = mention.figure
    ceiling = match.figure.bound == "up to" or (
        match.figure.low is not None
        and all(other.value != match.figure.low for other in figures_in(claim))
    )
    if ceiling and figure.bound != "under" and not _KEEPS_CEILING.search(claim):
        return Objection(f"The abstract gives {match.figure.text} only as the most.")
    if claim[figure.end : figure.end + 1] == "D":
        return None  # "2D" and "3D" describe things, and measure nothing
    for rival in stated:
        comparable = rival.figure.unit == match.figure.unit
        if comparable and not figure.follows_from(rival.figure) and _means(mention, rival, match):
            said = f"{rival.figure.said} for this, and {match.figure.said} for something else"
            return _against(rival, f"The abstract gives {said}.")
    return None


def _means(mention: Mention, rival: Mention, match: Mention) -> bool:
    """Whether the claim's words belong to the rival figure, though its value is the match's."""
    if rival.passage is match.passage and mention.is_origin and rival.is_origin != match.is_origin:
        return rival.is_origin
    if rival.passage is match.passage and mention.owner == "paper":
        # "On SetA, accuracy is 70%" looks like another's result until the claim names SetA too.
        all_named = bool(match.names) and match.names <= mention.stretch
        if (match.owner, rival.owner) == ("others", "paper") and not all_named:
            return True
        if (match.owner, rival.owner) == ("paper", "others"):
            return False
    counts_another = match.counted and not {*mention.counted} & {*match.counted}
    if counts_another and rival.counted[:1] == mention.counted[:1] != () and not match.figure.unit:
        return True
    if not match.figure.unit and match.counted[:1] != rival.counted[:1]:
        return False
    own = mention.near & (match.near - rival.near)
    other = mention.near & (rival.near - match.stretch)
    if rival.passage is not match.passage:
        return len(other) >= 2 * len(own) + 2 and not own & match.names
    if own & match.names:
        return False
    if other & rival.names and match.names - rival.near:
        return len(own) <= len(other)
    return len(other) > 2 * len(own)


def _against(rival: Mention, reason: str) -> Objection:
    return Objection(reason, tuple(filter(None, [rival.passage])))


def _affinity(mention: Mention, other: Mention, wanted: frozenset[str]) -> int:
    sentence = other.passage.terms if other.passage else frozenset()
    same_unit = mention.figure.unit == other.figure.unit
    same_noun = mention.counted[:1] == other.counted[:1] != ()
    return len(wanted & sentence) + len(mention.near & other.near) + 2 * (same_unit + same_noun)


def _counts_a_list(figure: Figure, passages: list[Passage]) -> bool:
    """An abstract that names A, B and C backs "three datasets" without the word."""
    if figure.unit or figure.value not in range(2, MAX_LIST + 1):
        return False
    lists = (re.findall(r"(?:, [^,]{1,50}?)*,? and ", passage.text) for passage in passages)
    sizes = {len(LIST_BREAK.findall(items)) + 1 for found in lists for items in found}
    return figure.value in sizes or figure.value + 1 in sizes  # a comma may open the list
