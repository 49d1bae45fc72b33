"""Decides, sentence by sentence, what of a model's reply is shown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rag.answer import Block, Claim, Line, Part
from rag.answering.checking.checker import Checker
from rag.answering.drafting import framing, subjects
from rag.answering.drafting.citations import capitalised
from rag.answering.drafting.markdown import Sentence
from rag.answering.drafting.subjects import Names, Subject
from rag.paper import Paper
from rag.text.terms import terms, words

_FRAGMENT_WORDS = 6
_ADDRESS = re.compile(r"(?:\w+://|www\.)[^\s<>\"”]*[\w/]")


@dataclass(frozen=True)
class Draft:
    blocks: tuple[Block, ...] = ()
    withheld: tuple[Claim, ...] = ()
    notices: tuple[str, ...] = ()
    declined: bool = False  # the model says that the abstracts do not answer the question


class Review:
    def __init__(
        self, question: str, papers: Sequence[Paper], checker: Checker, *, show_withheld: bool
    ) -> None:
        self._question = question
        self._papers = papers
        self._checker = checker
        self._show_withheld = show_withheld
        self._names = Names(papers)
        self._asked = self._names.subject_in(question, any_case=True)
        self._section = self._asked  # narrowed by a heading that names a paper
        self._shown_subject = self._asked  # what a reader would take "it" for
        self._meant_subject = self._asked  # what the model would, had nothing been withheld
        self._lines: dict[int, Line] = {}
        self._labels: list[Sentence] = []  # shown once there is something under them
        self._lead_in: Sentence | None = None  # a claim that the items after it complete
        self._withheld: list[Claim] = []
        self._seen: list[list[str]] = []
        self._answered = False
        self._silent = False
        self._opened_with_silence = False
        self.repeats = 0

    def draft(self) -> Draft:
        declined = self._opened_with_silence or (self._silent and not self._answered)
        blocks = tuple(line for _, line in sorted(self._lines.items()))
        return Draft(blocks, tuple(self._withheld), (), declined)

    def add(self, sentence: Sentence) -> None:
        if sentence.style in ("paragraph", "heading"):
            self.end_list()
        text = framing.without_preamble(sentence.text)
        if not text or framing.is_courtesy(text) or words(text) in (["yes"], ["no"]):
            return
        is_item = sentence.style in ("bullet", "numbered")
        announces = text.endswith(":") or sentence.style == "heading"
        if (announces or not (is_item and self._lead_in)) and framing.is_label(
            text, self._names.all
        ):
            self._add_label(replace(sentence, text=text))
        elif text.endswith(":") and not is_item:
            self._lead_in = replace(sentence, text=text)
        else:
            for clause in framing.clauses(text):
                self._add_statement(replace(sentence, text=clause))

    def end_list(self) -> None:
        """A lead-in that no item has borne out must stand or fall by itself."""
        lead_in, self._lead_in = self._lead_in, None
        if lead_in and lead_in.line >= 0:
            self._add_statement(replace(lead_in, text=lead_in.text.rstrip(": ") + "."))

    def _add_label(self, label: Sentence) -> None:
        named = self._names.subject_in(label.text, any_case=True)
        if named.papers:
            self._section = self._shown_subject = self._meant_subject = named
        elif label.style == "heading":
            self._section = self._section if self._asked.papers else self._asked
        if label.style == "heading" or label.text.endswith(":"):
            heading = [old for old in self._labels if old.style == "heading" != label.style]
            self._labels = [*heading, label]

    def _add_statement(self, sentence: Sentence) -> None:
        if framing.silence_topic(sentence.text) is not None and not self._is_quoted(sentence.text):
            self._add_silence(sentence)
            return
        label, colon, rest = sentence.text.partition(": ")
        if colon and rest.count(" ") >= _FRAGMENT_WORDS and framing.is_label(label, ()):
            link, statement = f"{label}: ", rest
        else:
            link, statement = framing.split_link(sentence.text)
        completes = self._lead_in is not None and _is_fragment(statement)
        if self._lead_in and completes:
            statement = _completed(self._lead_in.text, statement)
            sentence = replace(sentence, cited=sentence.cited or self._lead_in.cited)
        elif self._lead_in and not self._lead_in.line < 0:
            self._settle_lead_in()
        claim, meant = self._check(statement, sentence)
        if claim is None:
            self.repeats += 1
            return
        supported = claim.verdict == "supported"
        text = sentence.text
        if not completes and meant != self._shown_subject and subjects.refers_back(statement):
            text = link + claim.text  # its antecedent was withheld
        elif not completes and link and not self._answered and not colon:
            text = capitalised(statement)  # there is nothing to connect it to
        if supported and completes:
            self._show_lead_in(claim)
        self._record(replace(claim, text=subjects.in_third_person(text)), sentence)
        backing = tuple(p for p in self._papers if any(e.paper_id == p.id for e in claim.evidence))
        named = self._names.subject_in(claim.text).papers
        self._meant_subject = Subject(
            self._names.subject_of(claim.text) or meant.words,
            backing if supported else named or meant.papers,
        )
        if supported or self._show_withheld:
            self._shown_subject = self._meant_subject

    def _check(self, statement: str, sentence: Sentence) -> tuple[Claim | None, Subject]:
        """The verdict on the statement with its subject put in; None for a repeat."""
        cited = [self._papers[n - 1] for n in sentence.cited if 0 < n <= len(self._papers)]
        named = self._names.subject_in(statement).papers
        starts_afresh = subjects.is_about_a_paper(statement) and (
            bool(cited) or sentence.line not in self._lines
        )
        meant = Subject()
        if subjects.refers_back(statement) and not starts_afresh:
            meant = self._meant_subject
            statement = subjects.with_subject(statement, meant.words)
            allowed = (*meant.papers, *named) if meant.papers else ()
        elif named or subjects.turns_to_another_paper(statement):
            allowed = ()
        else:
            allowed = self._section.papers
        allowed = allowed or tuple(self._papers)
        papers = [p for p in dict.fromkeys([*cited, *named, *allowed]) if p in allowed]
        if (said := words(statement)) in self._seen:
            return None, meant
        self._seen.append(said)
        if reason := _beyond_checking(statement, papers):
            return Claim(statement, "unsupported", reason=reason), meant
        return replace(self._checker.check(capitalised(statement), papers), text=statement), meant

    def _settle_lead_in(self) -> None:
        """Whole sentences follow, so the lead-in is a sentence of its own."""
        lead_in = self._lead_in
        self.end_list()
        self._lead_in = lead_in and replace(lead_in, line=-1)

    def _show_lead_in(self, item: Claim) -> None:
        if self._lead_in and self._lead_in.line >= 0:
            text = subjects.in_third_person(self._lead_in.text)
            self._record(replace(item, text=text), self._lead_in)
            self._lead_in = replace(self._lead_in, line=-1)

    def _add_silence(self, sentence: Sentence) -> None:
        text = framing.silence_in_plain_words(sentence.text, self._question)
        self._silent = True
        if text == framing.SILENT:
            self._opened_with_silence |= not self._answered
        elif not any(text in line.parts for line in self._lines.values()):
            self._show(text, sentence)

    def _is_quoted(self, text: str) -> bool:
        """An abstract may itself say that something is not reported."""
        return len(terms(text)) > 3 and any(text[1:-1] in paper.abstract for paper in self._papers)

    def _record(self, claim: Claim, sentence: Sentence) -> None:
        if claim.verdict == "supported":
            self._answered = True
        else:
            self._withheld.append(claim)
        if claim.verdict == "supported" or self._show_withheld:
            self._show(claim, sentence)

    def _show(self, part: Part, sentence: Sentence) -> None:
        labels, self._labels = self._labels, []
        for shown, place in [*((label.text, label) for label in labels), (part, sentence)]:
            line = self._lines.get(place.line, Line((), place.style))
            self._lines[place.line] = replace(line, parts=(*line.parts, shown))


def _is_fragment(item: str) -> bool:
    short = len(item.split()) <= _FRAGMENT_WORDS
    return short or item.split()[0].islower() or not item.endswith((".", "!", "?", "”", '"'))


def _completed(lead_in: str, item: str) -> str:
    stem = lead_in.rstrip(": ")
    runs_on = re.search(r"\b(?:on|in|of|with|by|to|for|from|is|are|includes?|uses?)$", stem)
    return f"{stem}{'' if runs_on else ':'} {item.rstrip('.,;')}."


def _beyond_checking(statement: str, papers: Sequence[Paper]) -> str:
    """Why the checker's word would not be enough, if so."""
    if len([word for word in words(statement) if not word.isdigit()]) < 3:
        return "too short to check: it does not say what it is about"
    for address in _ADDRESS.findall(statement):
        if not any(address in paper.abstract for paper in papers):
            return "no abstract holds this web address"
    return ""
