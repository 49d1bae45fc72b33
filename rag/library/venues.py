"""Whether two spellings name one venue."""

import re
from functools import lru_cache

from rag.text.terms import STOP_WORDS, words

_PREPRINT = re.compile(r"rxiv|preprint|\bcorr\b|\bssrn\b|research square|submitted to", re.I)
_FILLER = STOP_WORDS | {"proceedings", "proc", "annual", "poster", "oral", "spotlight"}
_LONGEST = 30  # words compared


def is_published(venue: str | None) -> bool:
    return bool(venue) and not _PREPRINT.search(venue or "")


@lru_cache(maxsize=4096)
def same_venue(first: str, second: str) -> bool:
    """True for "NeurIPS" and "Advances in Neural Information Processing Systems 36"."""
    if ("workshop" in first.lower()) != ("workshop" in second.lower()):
        return False
    return _shortens(first, second) or _shortens(second, first)


def _shortens(short: str, full: str) -> bool:
    short_words, full_words = _name_words(short), _name_words(full)
    if set(short_words) <= set(full_words):
        return True
    acronyms = [word.lower() for word in re.findall(r"\b[A-Z][A-Za-z]*[A-Z]{2}\b", short)]
    parts = _name_words(re.sub(r"(?<=[a-z])[A-Z]+\b", lambda end: " ".join(["", *end[0]]), full))
    return any(
        letters in full_words or _spelled_by(letters, parts)
        for letters in ["".join(short_words), *acronyms]
        if letters not in ("ieee", "acm")
    )


def _name_words(venue: str) -> list[str]:
    named = [word for word in words(venue) if not word[0].isdigit()]
    return [word for word in named if len(word) == 1 or word not in _FILLER][:_LONGEST]


def _spelled_by(letters: str, parts: list[str]) -> bool:
    """Whether the letters are the beginnings of some of the parts, in order."""
    reached = {0}
    for part in parts:
        reached |= {
            start + length
            for start in reached
            for length in range(1, len(part) + 1)
            if letters.startswith(part[:length], start)
        }
    return len(letters) in reached
