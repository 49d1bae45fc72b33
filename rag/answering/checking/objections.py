"""Faults that an entailment model overlooks when most of the words match."""

import re
from itertools import permutations, product

from rag.answering.checking.findings import Objection
from rag.answering.checking.passages import Premise
from rag.answering.checking.wording import content_terms
from rag.text.terms import words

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
    r"\b(?:(?<!more )(?<!less )(?<!rather )than|outperform(?:s|ed|ing)?"
    r"|surpass(?:es|ed|ing)?|beat(?:s|ing)?|superior to)\b(?! by\b)"
)
_DIRECTIONS = [
    re.compile(rf"\b(?:{stems})\w*", re.IGNORECASE)
    for stems in (
        r"increas|rais|ris(?:e|ing)|high|more\b|great|larger|longer|enhanc|improv|promot|positive"
        r"|boost|gain|grow|elevat|maximi|faster|accelerat|speed|better",
        r"decreas|reduc|low|less|fewer|smaller|shorter|inhibit|suppress|impair|negative|cut|drop"
        r"|declin|shrink|minimi|slow|worse|sav(?:e|ing)|prevent",
    )
]
_NEGATIONS = {"no", "not", "without", "never", "cannot"}
_QUESTION = re.compile(r"\bwhether\b|\?$")
_REPORTS_QUESTION = re.compile(
    r"\b(?:whether|if|how|[Ww]e|ask\w*|questions?|open|unclear|unknown)\b"
)
_REVERSING = re.compile(r"\b(?:not|worse|less|lower|slower|smaller|fewer|weaker)\b")


def overclaim(claim: str, premise: Premise) -> Objection | None:
    evidence = " ".join(passage.text for passage in premise)
    for sweeping, allowing in _SWEEPING.items():
        found = re.search(rf"\b(?:{sweeping})\b", claim, re.IGNORECASE)
        if found and not re.search(rf"\b(?:{allowing})\b", evidence, re.IGNORECASE):
            return Objection(f"The abstract does not go as far as “{found[0]}”.")
    return None


def opposite_direction(claim: str, premise: Premise) -> Objection | None:
    """The claim speaks of a rise where the evidence has only a fall, or the other way round."""
    evidence = " ".join(passage.text for passage in premise)
    for one, other in permutations(_DIRECTIONS):
        found = one.search(claim)
        if (
            found
            and not one.search(evidence)
            and other.search(evidence)
            and not other.search(claim)
        ):
            return Objection(f"The abstract does not back “{found[0]}”.")
    return None


def negated_word(claim: str, premise: Premise) -> Objection | None:
    """One says "supervised" and the other only "unsupervised"."""
    evidence = " ".join(passage.text for passage in premise)
    claimed, stated = (set(words(text.replace("on-", "on"))) for text in (claim, evidence))
    if (claimed | stated) & _NEGATIONS:
        return None
    for word, other in product(sorted(claimed - stated), sorted(stated - claimed)):
        short, long = sorted((word, other), key=len)
        if len(short) > 5 and long.removesuffix(short) in ("un", "in", "im", "ir", "non"):
            return Objection(f"The abstract says “{other}”, not “{word}”.", premise)
    return None


def only_asked(claim: str, premise: Premise) -> Objection | None:
    """The sentence closest to the claim poses it as a question."""
    wanted = set(content_terms(claim))
    asking = [passage for passage in premise if _QUESTION.search(passage.text)]
    telling = {term for passage in premise if passage not in asking for term in passage.terms}
    if asking and not _REPORTS_QUESTION.search(claim) and len(wanted & telling) < len(wanted) / 4:
        return Objection("The abstract only asks this.")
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
    text = re.sub(r"\b(?:[Oo]ur|[Ww]e|proposed)\b", "ownmethod", text)  # "our" is no term
    pivot = _COMPARISON.search(text)
    if not pivot:
        return None
    loser = re.split(r"[,;] | (?:on|in|at|by|when|while|across) ", text[pivot.end() :])[0]
    left, right = set(content_terms(text[: pivot.start()])), set(content_terms(loser))
    sides = left - right, right - left
    return sides[::-1] if len(_REVERSING.findall(text[: pivot.start()])) % 2 else sides
