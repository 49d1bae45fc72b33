"""Citations as models write them. They are only hints: the checker decides what is cited."""

import re
from collections.abc import Sequence

from rag.paper import Paper
from rag.text.formulas import formula_spans
from rag.text.sentences import sentences

# While a reply is cut into sentences, each citation is one private-use character.
_FIRST_MARK = 0xE000
_HIGHEST = 255
MARK = "[\ue000-\ue0ff]"

_NOUN = r"(?:source|abstract|paper|document|doc|reference|ref)s?\.? ?[#:]? ?"
_NUMBERS = rf"\d{{1,4}}(?:\s*(?:[,，、;–—-]|,? and|&)\s*(?i:{_NOUN})?\d{{1,4}})*"
_NAMED = rf"(?:[\[(（]|\b)(?:see )?(?i:{_NOUN}){_NUMBERS}[\])）]"
_NO_ARTICLE = r"(?:^|(?<=[.,(])|(?<=[.,] )|(?<=\b(?:in|In|to|by|of) )|(?<=\bfrom ))"
_CITATION = re.compile(
    rf"(?:{_NO_ARTICLE}(?i:{_NOUN}))?"
    rf"\\?\[{{1,2}}\^?\s*(?P<list>{_NUMBERS})\s*\\?\]{{1,2}}(?:\([^\s()]*\))?"
    rf"|[【［](?P<wide>{_NUMBERS})(?:[:†][^】］]{{0,40}})?[】］]"
    rf"|(?=[\[(（])(?P<bracketed>{_NAMED})"
    r"|(?<![\w-])(?P<named>(?:(?:Source|Abstract|Paper|Document)s?"
    r"|(?:(?<=\bto )|(?<=\bin )|(?<=\bsee )|(?<=\bfrom ))(?:source|abstract|paper)s?)"
    r" \d{1,2}(?:(?:,|,? and) \d{1,2})*)(?![\w%-]|[.,]\d)"
)
_BEFORE_INTERVAL = re.compile(r"(?:\b(?:intervals?|ranges?)(?: of| is)?|[∈=]|\bvalues? in) ?$")
_MARKS = rf"{MARK}(?:(?:,|,? and)? ?{MARK})*"
_POINTER = re.compile(
    rf"(?:, )?\(?\b(?:according to|based on|per|see|as \w+ (?:in|by)|^in|^from) {_MARKS}\)?[,:]?"
    rf"|^{_MARKS} (?:also )?(?:say|state|show|report|note|explain|mention|indicate)s? that\b"
    rf"|\({_MARKS}\)",
    re.IGNORECASE,
)
_AS_A_NOUN = re.compile(
    rf"^{_MARKS}(?= [a-z]+\b|['’]s)|(?:(?<=\bin )|(?<=\bby )|(?<=\bof )|(?<=\bfrom )|(?<=\bwhile )"
    rf"|(?<=\bwhereas )|(?<=\bunlike )|(?<=\bUnlike )|(?<=\bthan )){_MARKS}"
)
# A citation after the full stop belongs before it, unless it is the next sentence's subject.
_AFTER_THE_STOP = re.compile(rf"([.!?。][\"”’)]?) ?((?>{_MARKS}))(?! [a-z]+\b|['’]s)\.?")
_OPENS_A_SENTENCE = re.compile(rf"(?<=[.!?])(?<!\bal\.)(?<!\bvs\.)(?<!\b[ei]\.[ge]\.) (?={MARK})")


def marked_sentences(text: str) -> list[str]:
    return [sentence for part in _OPENS_A_SENTENCE.split(text) for sentence in sentences(part)]


def mark_citations(text: str, papers: Sequence[Paper]) -> str:
    """Each citation becomes a mark inside the sentence that it belongs to."""
    text = re.sub(MARK, "", text)
    formulas = formula_spans(text)

    def marks(match: re.Match[str]) -> str:
        in_formula = any(start <= match.start() < end for start, end in formulas)
        if in_formula or _is_interval(match, papers):
            return match[0]
        numbers = _numbers(next(group for group in match.groups() if group))
        return "".join(chr(_FIRST_MARK + min(number, _HIGHEST)) for number in numbers)

    return _AFTER_THE_STOP.sub(r"\2\1", _CITATION.sub(marks, text))


def take_citations(sentence: str) -> tuple[str, tuple[int, ...]]:
    """A marked sentence as it reads without its citations, and their numbers."""
    numbers = tuple(dict.fromkeys(ord(mark) - _FIRST_MARK for mark in re.findall(MARK, sentence)))
    if not numbers:
        return sentence, ()
    text = _POINTER.sub("", sentence).strip()
    if len(_AS_A_NOUN.findall(text)) > 1:
        text = _AS_A_NOUN.sub("another paper", _AS_A_NOUN.sub("one paper", text, count=1))
    text = _AS_A_NOUN.sub(lambda m: "the papers" if len(m[0]) > 1 else "the paper", text)
    text = re.sub(rf"\s*{_MARKS}", "", text)
    text = re.sub(r" +(?=[.,;:!?](?: |$))", "", " ".join(text.split())).lstrip(",:;–—- ")
    return (text if text[:1] == sentence[:1] else capitalised(text)), numbers


def capitalised(text: str) -> str:
    """Leaves a name such as "mRNA" alone."""
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.islower() else text


def _numbers(text: str) -> list[int]:
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?:\s*[–—-]\s*(\d+))?", text):
        numbers += list(range(int(first), int(last or first) + 1))[:_HIGHEST] or [int(first)]
    return numbers


def _is_interval(match: re.Match[str], papers: Sequence[Paper]) -> bool:
    ends = re.fullmatch(r"\[\s*(\d+)\s*,\s*(\d+)\s*\]", match[0])
    if not ends:
        return False
    written = f"[{ends[1]},{ends[2]}]"
    before = match.string[: match.start()]
    beyond_the_sources = int(ends[2]) > len(papers)
    return (
        int(ends[1]) == 0
        or bool(_BEFORE_INTERVAL.search(before))
        or (beyond_the_sources and before.endswith((" in ", " on ", " over ", " within ", " to ")))
        or any(written in paper.abstract.replace(" ", "") for paper in papers)
    )
