"""Faults that an entailment model overlooks when most of the words match."""

import re
from collections.abc import Iterator, Sequence

from rag.answering.checking.figures import figures_in
from rag.answering.checking.findings import Objection
from rag.answering.checking.passages import Abstract, Premise
from rag.answering.checking.wording import content_terms, names_in, opening_subject
from rag.text.terms import STOP_WORDS, terms, words

# Words that make a claim sweeping, and the words of an abstract that allow each.
_SWEEPING = {
    r"all|every\w*|any|always|universal(?:ly)?|regardless|no matter|whatever|in each": (
        r"all|every\w*|any|always|each|universal\w*|regardless|irrespective|arbitrar\w+|whatever"
        r"|consistent\w*|across|agnostic|independent\w*|entire|general\w*|no|not|without|\w+-free"
    ),
    r"never|impossible": r"never|impossib\w+|cannot|no|not|unable|without",
    r"guarantee[sd]?|prov(?:e[sdn]?|ably)": (
        r"guarant\w+|prov(?:e[sdn]?|abl[ye]|ing)|proofs?|ensur\w+|theor\w+|establish\w*|certif\w+"
        r"|deriv\w+|bounds?"
    ),
    r"completely|entirely|perfect(?:ly)?|fully(?!-)|eliminates?|totally": (
        r"complete\w*|entire\w*|perfect\w*|full\w*|eliminat\w+|total\w*|exact\w*|without|remov\w+"
        r"|avoid\w*|no|\w+-free|aboli\w+|all|solely|purely"
    ),
    r"the first(?![- ](?:stage|step|phase|layer|order|person))": r"first|pioneer\w*|unprecedented",
    r"the only": r"only|sole\w*|unique\w*",
    r"(?<!of )state[- ]of[- ]the[- ]art|the (?:best|fastest|largest)": (
        r"state[- ]of[- ](?:the[- ])?art|sota|\w+est|leading|top|most|all|record|superior|optimal"
    ),
}
_COMPARISON = re.compile(
    r"\b(?:(?<!more )(?<!less )(?<!rather )than|outperform(?:s|ed|ing)?|surpass(?:es|ed|ing)?|beat(?:s|ing)?"
    r"|superior to)\b(?! by\b)"
)
_OWN_METHOD = re.compile(r"^It\b|\b(?:[Oo]ur|[Tt]he|[Tt]his) (?:proposed|method|approach|model)\b")
_REVERSING = re.compile(r"\b(?:not|worse|less|lower|slower|smaller|fewer|weaker)\b")


def unknown_name(claim: str, abstract: Abstract) -> Objection | None:
    paper = abstract.paper
    known = " ".join([abstract.text, *paper.authors, paper.venue or ""])
    units = {figure.text for figure in figures_in(claim)}
    for name in names_in(claim):
        if _mentions(known, name) or any(text.endswith(name) for text in units):
            continue
        # "graph neural networks (GNNs)" names one thing, and the abstract may use either form.
        if not any(
            name in f"{long} {short}" and (_mentions(known, short) or name == short)
            for long, short in _glosses(claim)
        ):
            return Objection(f"The abstract does not mention {name}.")
    return None


def unknown_subject(claim: str, abstract: Abstract, others: Sequence[Abstract]) -> Objection | None:
    """The claim opens with a name that another of the papers coins, and this one lacks."""
    first = re.split(r"\W", claim, maxsplit=1)[0]
    if any(first in other.names for other in others) and not _mentions(abstract.text, first):
        return Objection(f"The abstract does not mention {first}.")
    return None


def borrowed_result(claim: str, premise: Premise, abstract: Abstract) -> Objection | None:
    """The abstract speaks of its own method, and the claim of something that it never names."""
    subject = opening_subject(claim)
    evidence = " ".join(passage.text for passage in premise)
    own = _OWN_METHOD.search(evidence) or abstract.names_used_by(evidence)
    if subject and own and not _mentions(abstract.text, subject):
        return Objection(f"The abstract does not mention {subject}.")
    return None


def overclaim(claim: str, premise: Premise) -> Objection | None:
    evidence = " ".join(passage.text for passage in premise)
    for sweeping, allowing in _SWEEPING.items():
        found = re.search(rf"\b(?:{sweeping})\b", claim, re.IGNORECASE)
        if found and not re.search(rf"\b(?:{allowing})\b", evidence, re.IGNORECASE):
            return Objection(f"The abstract does not go as far as “{found[0]}”.")
    return None


def swapped_comparison(claim: str, premise: Premise, own_names: list[str]) -> Objection | None:
    """The abstract has A beating B, and the claim has B beating A."""
    claimed = _sides(claim, own_names)
    for passage in premise if claimed else ():
        stated = _sides(passage.text, own_names)
        if claimed and stated:
            crossed = len(claimed[0] & stated[1]), len(claimed[1] & stated[0])
            if all(crossed) and not claimed[1] & stated[1]:
                return Objection(
                    "The abstract makes this comparison the other way round.", (passage,)
                )
    return None


def _sides(text: str, own_names: list[str]) -> tuple[set[str], set[str]] | None:
    """The terms on the winning side alone, and on the losing side alone."""
    for name in own_names:
        text = text.replace(name, "our")
    text = re.sub(r"\b(?:[Oo]ur|[Ww]e|proposed)\b", "ourselves0", text)
    pivot = _COMPARISON.search(text)
    if not pivot:
        return None
    loser = re.split(r"[,;] | (?:on|in|at|by|when|while|across) ", text[pivot.end() :])[0]
    left, right = set(content_terms(text[: pivot.start()])), set(content_terms(loser))
    sides = left - right, right - left
    return sides[::-1] if len(_REVERSING.findall(text[: pivot.start()])) % 2 else sides


def _glosses(claim: str) -> Iterator[tuple[str, str]]:
    for match in re.finditer(r" \(([\w-]{2,12})\)", claim):
        long = claim[: match.start()].split()[-len(match[1]) :]
        if _abbreviates(match[1], words(" ".join(long))):
            yield " ".join(long), match[1]


def _mentions(text: str, name: str) -> bool:
    """Spelled with any hyphens or spaces, in the plural, or written out."""
    known = words(text)
    letters = "".join(words(name.removesuffix("s")))
    runs = {"".join(known[i:j]) for i in range(len(known)) for j in range(i + 1, i + 5)}
    if letters in runs or f"{letters}s" in runs:
        return True
    if name.istitle() and name.isalpha():
        return set(terms(name)) <= set(terms(text))
    if letters.isalpha() and any(re.fullmatch(rf"{letters}\d+\w?", word) for word in known):
        return True  # the family of a name with a version: ResNet for ResNet50
    return _abbreviates(name, known)


def _abbreviates(name: str, known: list[str]) -> bool:
    """Whether the name is made of the initials of some run of the words."""
    letters = "".join(words(name.removesuffix("s")))
    initials = "".join(word[0].upper() if word in STOP_WORDS else word[0] for word in known)
    small_words = "[A-Z]?" if len(letters) > 2 else ""  # "mixture of experts" is MoE
    pattern = small_words.join(f"[{letter}{letter.upper()}]" for letter in letters[1:])
    return re.search(letters[:1] + small_words + pattern, initials) is not None
