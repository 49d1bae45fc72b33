"""A claim may name only what the abstract names."""

import re
from collections.abc import Iterator, Sequence

from rag.answering.checking.figures import figures_in
from rag.answering.checking.findings import Objection
from rag.answering.checking.passages import Abstract, Premise
from rag.answering.checking.wording import names_in, opening_subject
from rag.text.terms import STOP_WORDS, fold, terms, words

_OWN_METHOD = re.compile(r"^It\b|\b(?:[Oo]ur|[Tt]he|[Tt]his) (?:proposed|method|approach|model)\b")
_ROMAN = {"ii": "2", "iii": "3", "iv": "4"}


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


def written_out(claim: str, abstract: Abstract) -> str:
    """With "LLMs" as "large language models" where the abstract has only that."""
    known = words(abstract.text)
    for name in names_in(claim):
        short = name.removesuffix("s")
        unused = not {fold(short), fold(f"{short}s")} & set(known) and f"({name})" not in claim
        if short.isupper() and unused and (long := _long_form(name, known)):
            claim = re.sub(rf"\b{re.escape(name)}\b", long, claim)
    return claim


def _glosses(claim: str) -> Iterator[tuple[str, str]]:
    for match in re.finditer(r" \(([\w-]{2,12})\)", claim):
        long = re.split("[ -]", claim[: match.start()])[-len(match[1]) :]
        if _long_form(match[1], words(" ".join(long))):
            yield " ".join(long), match[1]


def _mentions(text: str, name: str) -> bool:
    """Spelled with any hyphens or spaces, in the plural, or written out."""
    known = re.findall(r"[a-z\d]+", fold(text))
    letters = "".join(words(name.removesuffix("s")))
    letters = _ROMAN.get(letters, letters) if letters not in known else letters
    runs = {"".join(known[i:j]) for i in range(len(known)) for j in range(i + 1, i + 5)}
    if letters in runs or f"{letters}s" in runs:
        return True
    if name.istitle() and name.isalpha():
        return set(terms(name)) <= set(terms(text))
    if letters.isalpha() and any(re.fullmatch(rf"{letters}\d+\w?", word) for word in known):
        return True  # the family of a name with a version: ResNet for ResNet50
    if numbered := re.fullmatch(r"([A-Z]{2,})-?(\d+)", name):  # IL-6 for interleukin-6
        word = f"(?i:{name[0]})[a-z]+" + "[a-z]*".join(numbered[1][1:].lower())
        return re.search(rf"\b{word}[a-z]*[- ]{numbered[2]}\b", text) is not None
    return bool(_long_form(name, known))


def _long_form(name: str, known: list[str]) -> str:
    """The run of the words whose initials make the name, if there is one."""
    letters = "".join(words(name.removesuffix("s")))
    initials = "".join(word[0].upper() if word in STOP_WORDS else word[0] for word in known)
    small_word = "[A-Z]?" if len(letters) > 2 else ""  # the "of" of "mixture of experts"
    later = (f"[{letter}{letter.upper()}]" for letter in letters[1:])
    found = re.search(small_word.join([letters[:1], *later]), initials)
    return " ".join(known[found.start() : found.end()]) if found else ""
