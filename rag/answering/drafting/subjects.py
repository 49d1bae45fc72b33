"""What a sentence is about, so that one paper's figure is never accepted for another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rag.answering.compose import short_title
from rag.paper import Paper
from rag.text.labels import coined_names

_WORK = r"(?:method|approach|model|framework|algorithm|system|technique|benchmark|dataset)"
_PAPER = r"(?:papers?|work|study|abstracts?|authors?|researchers)"
_OPENING = r"(?P<opening>(?:[^,]{1,60}, )??)"
_PRONOUN = re.compile(
    rf"{_OPENING}(?P<pronoun>its|it(?! (?:is|was|turns) (?:\w+ ){{1,2}}(?:that|to)\b)"
    rf"|(?:this|the|their|our)(?: proposed)? {_WORK}(?! (?:of|in|from|that)\b)"
    r"|this(?= (?:is|was|has|can|\w+[^\Wsiu]s)\b))(?= )",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(
    rf"{_OPENING}(?:it|its|this|these|they|their|we|our|the (?:proposed )?(?:{_WORK}|{_PAPER}))\b",
    re.IGNORECASE,
)
_ABOUT_A_PAPER = re.compile(rf"(?:(?:in )?(?:this|the|one) {_PAPER}|we)\b", re.IGNORECASE)
_ANOTHER_PAPER = re.compile(
    r"\b(?:another|a (?:second|different|related|separate)|other) "
    rf"(?:{_PAPER}|{_WORK}s?|studies)\b",
    re.IGNORECASE,
)
_SUBJECT = re.compile(
    r"(?P<subject>(?:[\w+.'’-]+ ){0,4}?[\w+.'’-]+)(?: \([^)]*\))?(?::|(?: also)? (?:is|was|has|can|"
    r"(?:use|achieve|reache|propose|introduce|outperform|beat|improve|reduce|combine|train|need|"
    r"require|contain|consist|learn|provide|stand|work|run|score|show|find)s)\b)"
)
_NAME_LIKE = re.compile(r"[^\W\d][\w+-]*[A-Z\d][\w+-]*")


@dataclass(frozen=True)
class Subject:
    words: str = ""  # what "it" would stand for, where that is known
    papers: tuple[Paper, ...] = ()


class Names:
    """The names that some papers give to their own work."""

    def __init__(self, papers: Sequence[Paper]) -> None:
        self._owners = [
            (name, paper)
            for paper in papers
            for name in dict.fromkeys(
                [*coined_names(paper.abstract), short_title(paper), paper.title]
            )
            if name
        ]
        self.all = [name for name, _ in self._owners]

    def subject_in(self, text: str, *, any_case: bool = False) -> Subject:
        flags = re.IGNORECASE if any_case else re.NOFLAG
        found = [
            (name, paper)
            for name, paper in self._owners
            if re.search(rf"(?<![\w-]){re.escape(name)}(?!\w)", text, flags)
        ]
        papers = tuple(dict.fromkeys(paper for _, paper in found))
        short = [name for name, _ in found if len(name.split()) <= 4]
        return Subject(min(short, key=len) if short and len(papers) == 1 else "", papers)

    def subject_of(self, sentence: str) -> str:
        """The words that "it" in the next sentence would stand for."""
        match = _SUBJECT.match(sentence)
        if match and not (_ABOUT_A_PAPER.match(sentence) or _REFERS_BACK.match(match["subject"])):
            return match["subject"]
        first = _NAME_LIKE.match(sentence)
        return first[0] if first else self.subject_in(sentence).words


def refers_back(sentence: str) -> bool:
    return _REFERS_BACK.match(sentence) is not None


def is_about_a_paper(sentence: str) -> bool:
    return _ABOUT_A_PAPER.match(sentence) is not None


def turns_to_another_paper(sentence: str) -> bool:
    return _ANOTHER_PAPER.search(sentence) is not None


def with_subject(sentence: str, subject: str) -> str:
    """The sentence with `subject` in place of its opening "it", "this" or "the method"."""
    match = _PRONOUN.match(sentence)
    if not match or not subject or subject.lower() in sentence.lower():
        return sentence
    if match["opening"]:
        subject = re.sub(r"^(?:The|An?)\b", lambda article: article[0].lower(), subject)
    owner = "'s" if match["pronoun"].lower() == "its" else ""
    return f"{match['opening']}{subject}{owner}{sentence[match.end() :]}"


def in_third_person(sentence: str) -> str:
    """A model that copies an abstract also copies its "we"."""
    sentence = re.sub(r"\b[Ww]e\b", "the authors", sentence, count=1)
    sentence = re.sub(
        r"\b[Oo]ur\b", "their" if "the authors" in sentence else "the authors'", sentence
    )
    sentence = re.sub(r"\bours\b", "theirs", re.sub(r"\bwe\b", "they", sentence))
    return re.sub(r"(?:^|(?<=: ))the(?=ir | authors)", "The", sentence)
