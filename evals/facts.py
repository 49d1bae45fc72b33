"""Whether an answer's text holds a fact. Kept apart from the checker, which it helps to score."""

import re

from rag.text.clean import clean
from rag.text.formulas import plain

# No citation is numbered 0, so an interval such as [0, 1] stays in the text.
_NUMBERS = r"[1-9]\d*(?:\s*(?:[,;–-]|,?\s*and)\s*(?:source\s*)?[1-9]\d*)*"
MARKER = re.compile(
    rf"[\[【]\s*(?:sources?\s*)?{_NUMBERS}\s*[\]】]"
    r"|\bsource\s+[1-9]\d*\b|\bsources\s+[1-9]\d*(?:(?:,? and|,) [1-9]\d*)+",
    re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^[ \t]*\d+[.)][ \t]", re.MULTILINE)


def without_markers(text: str) -> str:
    """Without citation markers and list numbers, whose digits would pass for figures."""
    return MARKER.sub(" ", _LIST_NUMBER.sub("", text))


def holds_fact(text: str, fact: str) -> bool:
    text, fact = clean(without_markers(text)), clean(fact)
    return _holds(text, fact) or _holds(plain(text), plain(fact))


def word_count(text: str) -> int:
    return sum(any(map(str.isalnum, token)) for token in without_markers(text).split())


def _holds(text: str, fact: str) -> bool:
    if not fact:
        return False
    before = r"(?<!\d)(?<!\d[.,])" if fact[0].isdigit() else ""
    after = r"(?![.,]?\d)" if fact[-1].isdigit() else ""
    return re.search(before + re.escape(fact.casefold()) + after, text.casefold()) is not None
