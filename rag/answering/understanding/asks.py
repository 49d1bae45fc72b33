"""The things that a factual question asks for, apart from its description of the paper."""

import re
from dataclasses import dataclass
from typing import Literal

from rag.answering.aspects import Aspect
from rag.answering.understanding.names import own_names, squash
from rag.answering.wording import OPEN_TERMS
from rag.paper import Paper
from rag.text.terms import terms

Form = Literal["quantity", "thing", "explanation", "yes_no"]

_WH = (
    r"(?:(?:on|in|for|by|at|with|to|from|under|over|up to) )?(?:what|which|how|where|when|why|who)"
)
_AUXILIARY = r"(?:is|are|was|were|does|do|did|can|could|has|have|will|would)"
_CLAUSE_START = re.compile(rf"(?:^|[.:;,?] | [-–—] )(?={_WH}\b|{_AUXILIARY} )", re.IGNORECASE)
_NEXT_ASK = re.compile(
    rf"(?:,? and|[?,]) (?={_WH}\b|{_AUXILIARY} (?:it|they|that)\b)", re.IGNORECASE
)
_WHICH_PAPER = re.compile(
    r" (?:in|of|for|from|according to) (?:the|that) (?:\S+ ){0,3}(?:paper|study|work)\b.*", re.I
)
_MEASURES = (
    r"accuracy|scores?|rates?|ratios?|speed-?ups?|gains?|improvements?|reductions?|size|share|"
    r"fraction|percent(?:age)?|proportion|number|costs?|latency|throughput|correlation|precision|"
    r"recall|error|perplexity|resolution|margin|value|length|count|budget|runtime|savings?|"
    r"temperature|exponent|dimension|top-\d"
)
_QUANTITY = re.compile(
    r"\bhow (?:many|few|much|long|large|big|small|fast|often|far|accurate|high|low|close)\b"
    rf"|\b(?:what|which)(?:'s| is| are| was| were)?(?: "
    rf"(?!{_AUXILIARY}\b)\S+){{0,3}} (?:{_MEASURES})\b"
    rf"|^(?!.*\b{_WH}\b).*\b(?:{_MEASURES})\b|^what .*\b(?:score|get|reach|achieve) on\b",
    re.IGNORECASE,
)
_SOUGHT = re.compile(
    r"\b(?:how many|number of|how much|(?:what|which)(?: (?:kinds?|sorts?|types?) of)?) "
    rf"((?:(?!(?:{_AUXILIARY}|of|in|on|for|to|and|or|did)\b)[\w-]+ ?){{1,3}})",
    re.IGNORECASE,
)
_ASPECT_CUES: list[tuple[str, tuple[Aspect, ...]]] = [
    (r"\b(?:problem|motivat\w+|challenge|issue|address\w*|solv\w+|for\W*$)", ("problem", "method")),
    (
        r"\b(?:results?|findings?|find|found|conclu\w+|achieve|how (?:well|good)|perform\w*)\b",
        ("results",),
    ),
    (
        r"\b(?:how does|how do|idea|method|approach|propose\w*|contribution|new|novel)\b",
        ("method",),
    ),
]


@dataclass(frozen=True)
class Ask:
    text: str
    form: Form
    sought: tuple[str, ...]  # the terms of "hours" in "how many hours…?"

    @property
    def counts(self) -> bool:
        return bool(self.sought and re.search(r"(?i)\b(?:how many|number of)\b", self.text))

    @property
    def is_sentence(self) -> bool:
        """False for bare keywords, which the reader was not trained on."""
        return bool(re.search(rf"(?i)\b{_WH}\b|^{_AUXILIARY} ", self.text))


def asks_in(question: str) -> list[Ask]:
    """One, or two for "on what hardware, and for how long?"."""
    start = _CLAUSE_START.search(question)
    if start and start.end() == 0 and re.match(r"(?i)when\b(?! (?:was|is|did|does))", question):
        start = _CLAUSE_START.search(question, 1)  # "When training X, which…?"
    asked = question[start.end() :] if start else question
    parts = _NEXT_ASK.split(asked, maxsplit=1)
    return [_ask(_WHICH_PAPER.sub("", part).strip(" ?.")) for part in parts]


def open_aspects(question: str, paper: Paper) -> tuple[Aspect, ...]:
    """What to quote for "what is X?" or "what problem does X solve?"; none for a sharp question."""
    names = own_names(paper)
    spelled = set(terms(" ".join([*names, *map(squash, names)])))
    sharp = r"\b(?:which|where|when|who|why|called|what (?:dataset|benchmark|model)s?)\b"
    if set(terms(question)) - spelled - OPEN_TERMS or re.search(sharp, question, re.IGNORECASE):
        return ()
    for cue, aspects in _ASPECT_CUES:
        if re.search(cue, question, re.IGNORECASE):
            return aspects
    return "method", "results"


def _ask(text: str) -> Ask:
    form: Form = "thing"
    if re.match(rf"{_AUXILIARY} (?!you\b)", text, re.IGNORECASE):
        form = "yes_no"
    elif _QUANTITY.search(text) and not re.match(r"(?i)what happens", text):
        form = "quantity"
    elif re.match(r"(?i)how\b|why\b|what happens|explain|describe", text):
        form = "explanation"
    sought = _SOUGHT.search(text)
    return Ask(f"{text[:1].upper()}{text[1:]}?", form, tuple(terms(sought[1])) if sought else ())
