"""The phrases of a text that could name its subject."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rag.text.formulas import formula_spans
from rag.text.terms import CJK, STOP_WORDS

# Words that abstracts on any subject use. No phrase runs through one.
_FILLER = """
able achieve achieving across address addressing advancing aim allow almost along already although
always among another apply approach around art author based become best better beyond called cannot
certain challenge challenging common compare compared consider considered crucial current
demonstrate despite develop developed different due e.g eight either enable enabling enhancing
especially et etc even every exist existing experiment experimental extensive far find finding first
five focus found four furthermore g give given good hence however i.e important improve improved
improving include including instead introduce introduced investigate key known lead less leverage
leveraging like made main make making many may might moreover much must need needs new nine novel
obtain offer often one outperform paper particular per present previous propose proposed prove
provide rather recent remain require researcher result second seven several show shown significant
since six state-of-the-art still studies study suggest take ten therefore three thus toward towards
two unlike upon us use used uses using utilize various versus vs well whereas whether widely within
without work yet yield
"""
# Words that end a phrase well but name no subject alone.
_VAGUE = """
ability accuracy algorithm analysis application benchmark data dataset deep design effect efficiency
evaluation feature framework function information layer learning level loss machine method model
network number paradigm parameter performance prediction problem process quality rate sample set
setting strategy structure system task technique test theory time training value
"""
_BREAKS = STOP_WORDS | {word + end for word in _FILLER.split() for end in ("", "s", "d")}
_VAGUE_WORDS = frozenset(_VAGUE.split())
_CHINESE_BREAKS = "的了和与及在是对等并将为以于中我们本该这其可从把被"
_TOKEN = re.compile(rf"[{CJK}]|[^\W_{CJK}]+(?:[-–'’][^\W_{CJK}]+)*|\S")
_CHINESE = re.compile(f"[{CJK}]")
_NO_NOUN = re.compile(
    r"\w{2}(?:[^e]ed|ous|less|ful|ical|ural|ional|[ai]ble)$|-(?:based|aware|free|like|wise|level|scale|shot)$"
)
_ADVERB = re.compile(r"(?<!anoma)(?<!fami)(?<!assemb)(?<!supp)(?<=\w{3})ly$")
_BEFORE_A_VERB = re.compile(r"(?:to|we|it|they|which|can|cannot|may|must|will|not|\w{3,}ly)$")
_MOST_WORDS = 4
_MOST_CHARACTERS = 6

Key = tuple[str, ...]


class Mention(NamedTuple):
    key: Key  # the same for "Neural Networks" and "neural network"
    words: tuple[str, ...]
    opens: bool  # no word before it could be part of it
    closes: bool


def mentions(text: str) -> Iterator[Mention]:
    for before, run in _runs(text):
        may_open = not _BEFORE_A_VERB.match(before.lower())
        keys = tuple(map(_key, run))
        longest = _MOST_CHARACTERS if _CHINESE.match(run[0]) else _MOST_WORDS
        for start in range(len(run)):
            for end in range(start + 1, min(start + longest, len(run)) + 1):
                opens = may_open and start == 0
                yield Mention(keys[start:end], run[start:end], opens, end == len(run))


def can_name_a_subject(key: Key) -> bool:
    if _CHINESE.match(key[0]):
        return len(key) > 1
    too_vague = len(key) == 1 and (key[0] in _VAGUE_WORDS or len(key[0]) < 3)
    return not too_vague and not _NO_NOUN.search(key[-1])


def may_hold_a_verb(words: tuple[str, ...]) -> bool:
    """As do "networks learn" and "dropout helps training", with an -s before their last word."""
    return any(_key(word) != word.lower() for word in words[:-1])


def is_vague(word: str) -> bool:
    return word in _VAGUE_WORDS


def spelled(words: tuple[str, ...]) -> str:
    return ("" if _CHINESE.match(words[0]) else " ").join(words)


def _runs(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Stretches of one script with no punctuation or filler, each after the token before it."""
    for start, end in reversed(formula_spans(text)):
        text = f"{text[:start]};{text[end:]}"
    before = ""
    run: list[str] = []
    for token in [*_TOKEN.findall(text), "."]:
        script = _script(token)
        if run and script != _script(run[0]):
            yield before, tuple(run)
            run = []
        if script:
            run.append(token)
        else:
            before = token


@lru_cache(maxsize=50_000)
def _script(token: str) -> str | None:
    """None for a token that no phrase holds."""
    if _CHINESE.match(token):
        return None if token in _CHINESE_BREAKS else "chinese"
    word = token.lower()
    breaks = word in _BREAKS or _ADVERB.search(word) or not any(map(str.isalpha, word))
    return None if breaks or len(word) == 1 else "spaced"


@lru_cache(maxsize=50_000)
def _key(word: str) -> str:
    word = word.lower()
    if word.endswith("ies") and word != "series":
        return word[:-3] + "y"
    return re.sub(r"(?<=ss)es$|(?<=[^sui])s$", "", word)
