"""The words around an answer that can claim nothing: labels, courtesies and "it does not say".

Each pattern is a closed vocabulary. Whatever it does not match goes to the checker.
"""

import re
from collections.abc import Sequence

from rag.answering.drafting.citations import capitalised
from rag.text.terms import terms

_NAME = "\ue100"  # stands for a paper's own name or title
_SOURCES = (
    r"(?:(?:the|these|this|both|those) )?(?:(?:provided|given|numbered|available|above) )?"
    r"(?:abstracts?|sources?|papers?|texts?|context|passages?|documents?|information|excerpts?)"
    r"(?: (?:provided|given|above))?"
)
_HEAD = (
    r"(?:(?:key|main|brief|short|quick|other|further|reported|experimental|relevant) ){0,2}"
    r"(?:overview|summary|answer|background|motivation|problem|goal|idea|method|methodology|"
    r"approach|approache|design|architecture|component|training|data|dataset|benchmark|baseline|"
    r"setup|evaluation|experiment|result|finding|performance|accuracy|efficiency|theory|analysis|"
    r"contribution|comparison|difference|similaritie|limitation|application|conclusion|takeaway|"
    r"point|detail|note|example|step|source|reference|citation|paper|breakdown)s?"
)
_NAMES = rf"(?:the )?{_NAME}(?: \({_NAME}\))?(?:(?:,|,? and| vs\.?| versus) {_NAME})*(?: paper)?"
_TOPIC = (
    rf"(?:(?:the|an?|some) )?(?:{_NAME}(?:['’]s)? )?{_HEAD}(?:(?:,| and| &) {_HEAD})*"
    rf"(?: (?:of|for|on|from|in|about|between) (?:{_NAMES}|{_SOURCES}))?"
    rf"|{_NAMES}(?:: {_HEAD})?|how (?:it|they|{_NAME}) (?:works?|compares?|differs?)"
    rf"|what (?:it|{_NAME}) (?:is|does)|what {_SOURCES} (?:says?|reports?)(?: about {_NAMES})?"
)
_CONNECTIVE = (
    r"(?:in (?:summary|short|brief|conclusion|addition|particular|contrast|other words)|overall|"
    r"to summari[sz]e|to sum up|additionally|also|moreover|furthermore|specifically|however|"
    r"first(?:ly)?|second(?:ly)?|third(?:ly)?|finally|lastly|for (?:example|instance)|by contrast|"
    r"on the other hand|meanwhile|notably|similarly)"
)
_ATTRIBUTION = rf"(?:(?:according to|based on|from|as (?:stated|described) in) {_SOURCES})"
_LABEL = re.compile(
    rf"(?:(?:{_CONNECTIVE}|{_ATTRIBUTION}),? ?)?"
    rf"(?:(?:(?:here|below)(?: is| are|['’]s) )?(?:{_TOPIC})(?: (?:is|are)(?: as follows)?)?"
    rf"|{_SOURCES} (?:says?|reports?|states?)(?: the following)?)?",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"(?:sure|certainly|of course|okay|ok|(?:good|great) question)[.!]*$"
    r"|(?:please )?(?:let me know|feel free|i hope|hope (?:this|that)|would you like)\b",
    re.IGNORECASE,
)
# A bare yes or no is a claim that no sentence can back; the sentence after it is the answer.
_PREAMBLE = re.compile(
    rf"(?:(?:yes|no|sure|certainly|unfortunately|(?:i['’]m |i am )?sorry)(?:, but |[,:] | ?[—–] ?)"
    rf"|(?:answer|a): |{_ATTRIBUTION}, |the (?:abstract|text) (?:states|says|mentions) that "
    r"|this means that )+",
    re.IGNORECASE,
)
_LINK = re.compile(rf"{_CONNECTIVE}[,:] ", re.IGNORECASE)

_TELL = (
    r"(?:say|said|(?:stat|mention|specif|report|provid|giv|discuss|describ|indicat|disclos|list|"
    r"answer|detail|explain|nam|identif|tell)(?:e|es|ed|en|s|y|ies|ied)?)\b"
)
_NOT = r"(?: not|n['’]t|not)(?: \w+ly)?"
_TEXTS = rf"(?:the )?(?:\S+ ){{0,2}}?abstracts?|{_SOURCES}|the authors"
_SILENCES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:{_TEXTS}) (?:do|does|did){_NOT} {_TELL}(?P<topic>.*)",
        rf"(?:it|they) (?:do|does){_NOT} (?:say|state|mention|specify)\b(?P<topic>.*)",
        rf"(?:{_TEXTS}) (?:do|does){_NOT} (?:contain|include|have|offer)"
        r"(?P<topic> (?:\w+ ){0,2}(?:information|details?|answer)\b.*)",
        rf"(?:none|neither) (?:of )?{_SOURCES} {_TELL}(?P<topic>.*)",
        rf"(?:{_TEXTS}) (?:(?:is|are) silent|(?:says?|gives?|makes?|provides?) no(?:thing)?)\b"
        r"(?P<topic>.*)",
        r"(?:there is )?no (?:\w+ )?(?:information|mention|details?) "
        r"(?P<topic>(?:(?:is|are) (?:given|provided)|on|about|of|regarding|in the abstracts?)\b.*)",
        rf"(?P<topic>.*?)\b(?:is|are|was|were){_NOT} (?:stated|mentioned|specified|disclosed|"
        rf"(?:reported|given|provided)(?= in| by))(?: (?:in|by) (?:{_TEXTS}))?\W*$",
        r"not (?:stated|mentioned|specified|reported)\b(?P<topic>.*)",
        rf"i (?:do|can|could|am)(?:{_NOT}|['’]t| unable to)(?P<topic> .*)",
        rf"(?P<topic>.*?)\bcannot be (?:determined|answered) (?:from|with|based on) {_SOURCES}\W*$",
    )
]
_CONTRAST = re.compile(r"(?:,? but|[,;] (?:although|though|however,?)|;) ")
_ABOUT_SILENCE = frozenset(
    terms(
        "abstract source paper text context information detail mention specific exact number name "
        "many much whether used use provided given regarding answer question find know determine "
        "enough anything explicitly amount"
    )
)
SILENT = "The abstracts do not say."


def is_label(text: str, names: Sequence[str]) -> bool:
    """Whether a heading or lead-in only announces what follows. `names` are the papers' own."""
    for name in sorted(names, key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", _NAME, text, flags=re.IGNORECASE)
    return _LABEL.fullmatch(text.strip(' :.?"“”')) is not None


def is_courtesy(text: str) -> bool:
    return _COURTESY.match(text) is not None


def without_preamble(text: str) -> str:
    match = _PREAMBLE.match(text)
    return capitalised(text[match.end() :]) if match else text


def split_link(text: str) -> tuple[str, str]:
    """A connecting phrase or a label at the start, if any, and the statement after it."""
    label, colon, rest = text.partition(": ")
    if len(rest.split()) > 5 and is_label(label, ()):  # "Accuracy: 94%" needs its label
        return label + colon, rest
    match = _LINK.match(text)
    return (match[0], text[match.end() :]) if match else ("", text)


def clauses(text: str) -> list[str]:
    """Parts "X is not stated, but Y" so that Y is checked. Any other sentence stays whole."""
    parts = [part for part in _CONTRAST.split(text) if part.strip(". ")]
    if len(parts) < 2 or all(silence_topic(part) is None for part in parts):
        return [text]
    return [capitalised(part.rstrip(".")) + "." for part in parts]


def silence_topic(text: str) -> set[str] | None:
    """The terms of what the sentence says is not stated; None if it is no such sentence."""
    for pattern in _SILENCES:
        if match := pattern.match(split_link(text)[1]):
            return set(terms(match["topic"])) - _ABOUT_SILENCE
    return None


def silence_in_plain_words(text: str, question: str) -> str:
    """The question's own words for the part that the model says is not answered.

    The model's wording is never shown, since "it does not say why X failed" claims that X failed.
    """
    parts = question_parts(question)
    topic = silence_topic(text) or set()
    shared = [len(topic & set(terms(part))) for part in parts]
    if len(parts) < 2 or shared.count(max(shared)) > 1:
        return SILENT
    return f"The abstracts do not answer this part: “{parts[shared.index(max(shared))]}”."


def question_parts(question: str) -> list[str]:
    asking = r"(?:(?:\w+ )?(?:what|which|who|how|when|where|why)|is|are|was|were|does|do|did|can)\b"
    parts = re.split(rf"[?;]|,? and (?={asking})", question, flags=re.IGNORECASE)
    return [part for part in (part.strip(" .,") for part in parts) if terms(part)]
