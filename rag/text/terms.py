"""Text as index terms: lower case, unaccented, stemmed, with Chinese in pairs of characters."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

# Raise this when `terms` changes, so that stored keyword indexes are rebuilt.
TERMS_VERSION = 1

_STOP_WORDS = """
a about above after again all also am an and any are as at be because been before being below
between both but by can could did do does doing down during each for from further had has have
having he her here hers him his how i if in into is it its itself just me more most my no nor not
of off on once only or other our ours out over own s same she should so some such t than that the
their theirs them then there these they this those through to too under until up very via was we
were what when where which while who whom whose why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"

_WORD = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+")
_CJK_RUN = re.compile(rf"[{CJK}]")
_VERSIONED = re.compile(r"([a-z]{3,})(\d+)$")
_BRITISH = re.compile(r"(?<=\w{3})([iy])s(e[dsr]?|ers|ing|ations?)$")
_BRITISH_OUR = re.compile(r"(?<=\w{3})our(s|al|ed|ing|hoods?)?$")
_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()  # the stemmer keeps state between calls


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words(text: str) -> list[str]:
    """Every folded word, in order."""
    return _WORD.findall(fold(text))


def terms(text: str) -> list[str]:
    """The terms to index or look up, in order. None holds a space or ASCII punctuation."""
    return [term for word in words(text) for term in _terms_of(word)]


@lru_cache(maxsize=100_000)
def _terms_of(word: str) -> tuple[str, ...]:
    if word in STOP_WORDS:
        return ()
    if _CJK_RUN.match(word):
        return tuple(word[i : i + 2] for i in range(max(1, len(word) - 1)))
    if versioned := _VERSIONED.match(word):  # CIFAR10 is CIFAR-10
        return (*_terms_of(versioned[1]), versioned[2])
    word = _BRITISH_OUR.sub(r"or\1", _BRITISH.sub(r"\1z\2", word))
    with _stemmer_lock:
        stem: str = _stemmer.stemWord(word)
    # Plural abbreviations have no vowel for the stemmer to work from: LLMs, GNNs.
    return (stem[:-1] if re.fullmatch(r"[b-df-hj-np-tv-xz]{3,}s", stem) else stem,)


def is_chinese(text: str) -> bool:
    """Whether the text is carried by Chinese, whatever Latin-script names stand in it."""
    characters = len(_CJK_RUN.findall(text))
    return characters > 0 and characters >= len(re.findall(r"\b[a-z]{2,}\b", text, re.ASCII))
