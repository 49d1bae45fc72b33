"""What a question takes from the answers before it."""

import re
from collections.abc import Sequence

from rag.answer import Answer
from rag.answering.compose import short_title
from rag.answering.understanding.names import (
    Mention,
    handle,
    mentions_name,
    subject_names,
    written_names,
)
from rag.answering.wording import specific_terms
from rag.errors import InputError
from rag.paper import Paper
from rag.text.terms import is_chinese, terms

_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
_ORDINAL = rf"(?:{'|'.join(_ORDINALS)}|\d{{1,2}}(?:st|nd|rd|th)|last)"
_NUMBERED = re.compile(
    r"(?:\b(?:paper|source) )?[\[【](?P<marker>\d{1,3})[\]】]"
    r"|(?:\b(?:paper|source|number) #?|#)(?P<plain>\d{1,2})\b(?![.,]?\d)"
    rf"|\b(?:the )?(?P<ordinal>{_ORDINAL}) (?:one|paper|source|result|hit)\b"
    rf"|\bthe (?P<bare>{_ORDINAL}|former|latter)(?=\W*$| (?:and|with|one|use|do|does|vs)\b)"
    r"|第(?P<chinese>[一二三四五六七八九])[篇个]",
    re.IGNORECASE,
)
_THING = (
    r"(?:paper|work|study|method|model|approach|framework|algorithm|system|dataset|benchmark|"
    r"attack|technique|one|tool|architecture|abstract)"
)
_POINTS_BACK = re.compile(
    rf"\b(?:(?:th(?:is|at)|the same) {_THING}|its?|they|their|them|the authors|"
    rf"the {_THING}(?! (?:on|about|that|which|where|with|for|by|of|\w+ing)\b)|"
    r"(?:that|this|those|these)(?=\W*$| (?:is|was|are|were|work|mean|compare)\b)|"
    r"(?<=is )that|(?<=does )th(?:is|at)|(?<=was )th(?:is|at))\b"
    r"|它们?|他们|[该这那]个?篇?(?:方法|论文|模型|工作)",
    re.IGNORECASE,
)
_SEVERAL = re.compile(r"\b(?:they|their|them|these|those|both|each|the two|which one)\b|它们", re.I)
_CONTINUES = re.compile(
    r"^(?:(?:ok|okay|so)\W+)?(?:(?:and )?(?:what|how) about|and|also|but)\b\W*", re.I
)
_NAMED_AFTER = re.compile(rf"\bthe (?:authors|{_THING})\b.*\b(?:of|in|for|behind)(?: the)? $", re.I)
_INTRODUCES = re.compile(
    rf"\b(?:there(?:'s| is) an?|(?:an?|the|that) (?:\S+ ){{0,3}}{_THING} "
    r"(?:on|about|that|which|where))\b",
    re.IGNORECASE,
)


def last_answer(history: Sequence[Answer]) -> Answer | None:
    return next((answer for answer in reversed(history) if answer.kind != "greeting"), None)


def numbered_papers(text: str, history: Sequence[Answer]) -> tuple[str, list[Paper]]:
    """Put papers' names in place of "[2]" and "the second one"."""
    papers: list[Paper] = []

    def name(match: re.Match[str]) -> str:
        position = _position(match)
        # "The third one" still means the list, after a question about the second.
        listings = [a for a in reversed(history) if len(a.sources) >= max(position, 1)]
        several = [] if match["marker"] else [a for a in listings if len(a.sources) > 1]
        listing = next(iter(several or listings), None)
        if listing is None or position == 0:
            if match["marker"] and len(text) < 80:
                raise InputError(f"No earlier answer cites {match[0]}. Name the paper instead.")
            return match[0]
        papers.append(listing.sources[position - 1 if position > 0 else -1])
        return short_title(papers[-1])

    return _NUMBERED.sub(name, text), list(dict.fromkeys(papers))


def carried_papers(text: str, named: Sequence[Mention], previous: Answer) -> list[Paper]:
    """The previous answer's papers that the question is still about; none for a new topic."""
    if not previous.sources or _INTRODUCES.search(text):
        return []
    several = previous.kind == "compare" or (previous.kind != "fact" and _SEVERAL.search(text))
    papers = previous.sources if several else previous.sources[:1]
    pointer = _POINTS_BACK.search(text) or (several and _SEVERAL.search(text))
    if named:
        # In "does Koopa save memory, and how does it work?" the pronoun is Koopa's.
        comes_first = pointer and pointer.start() < named[0].start
        return papers if comes_first and not _NAMED_AFTER.search(text[: named[0].start]) else []
    lead = text[: pointer.start()] if pointer else text
    if any(not mentions_name(papers[0], name) for name in subject_names(lead)):
        return []
    known = set(terms(" ".join(f"{paper.title} {paper.abstract}" for paper in papers)))
    new = [term for term in specific_terms(lead) if term not in known]
    if pointer:
        return papers if len(new) <= (6 if is_chinese(text) else 2) else []
    strangers = [name for name in written_names(text) if not mentions_name(papers[0], name)]
    if any(f" on {name}" not in text for name in strangers) and len(text.split()) > 5:
        return []
    if _CONTINUES.match(text):
        return papers if len(new) <= 2 else []
    return papers if not new and len(specific_terms(text)) <= 4 else []


def continuation(text: str) -> str | None:
    """ "X" for "and X?" or "what about X?"."""
    match = _CONTINUES.match(text)
    return text[match.end() :].strip(" ?.") if match else None


def standing_alone(text: str, papers: Sequence[Paper]) -> str:
    """The question with the paper's name in place of the word that pointed at it."""
    text = _CONTINUES.sub("", text) or text
    handles = [handle(paper) for paper in papers]  # a whole title would drown the question
    name = " and ".join(filter(None, handles))
    pointer = _POINTS_BACK.search(text)
    if (
        pointer
        and all(handles)
        and not re.match(r"(?i)the(?:y|ir|m| (?!paper|method|same))", pointer[0])
    ):
        owner = f"{name}'s" if pointer[0].lower() == "its" else name
        text = text[: pointer.start()] + owner + text[pointer.end() :]
    return text[:1].upper() + text[1:] if text.split()[0].islower() else text


def _position(match: re.Match[str]) -> int:
    """Counted from 1; -1 is the last."""
    word = next(group for group in match.groups() if group).lower()
    if word in ("last", "latter"):
        return -1
    if word == "former":
        return 1
    if word in _ORDINALS:
        return _ORDINALS.index(word) + 1
    return "一二三四五六七八九".find(word) + 1 or int(word.rstrip("stndrh"))
