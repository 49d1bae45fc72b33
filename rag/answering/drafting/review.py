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
        self._lead_in_settled = self._lead_in_shown = False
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
            self._lead_in_settled = self._lead_in_shown = False
        else:
            for clause in framing.clauses(text):
                self._add_statement(replace(sentence, text=clause))

    def end_list(self) -> None:
        self._settle_lead_in()
        self._lead_in = None

    def _settle_lead_in(self) -> None:
        """A lead-in that no item has borne out must stand or fall as a sentence of its own."""
        if self._lead_in and not self._lead_in_settled:
            self._lead_in_settled = True
            self._add_statement(replace(self._lead_in, text=self._lead_in.text.rstrip(": ") + "."))

    def _add_label(self, label: Sentence) -> None:
        named = self._names.subject_in(label.text, any_case=True)
        if named.papers:
            self._section = self._shown_subject = self._meant_subject = named
        elif label.style == "heading":
            self._section = self._section if self._asked.papers else self._asked
        if label.style == "heading" or label.text.endswith(":"):
            # A label with nothing under it gives way, unless it stands over this one.
            over = [old for old in self._labels if old.style != label.style]
            self._labels = [
                *(old for old in over if old.style == "heading" or not self._seen),
                label,
            ]

    def _add_statement(self, sentence: Sentence) -> None:
        if framing.silence_topic(sentence.text) is not None and not self._is_quoted(sentence.text):
            self._add_silence(sentence)
        elif self._lead_in and sentence.line != self._lead_in.line and _is_fragment(sentence.text):
            self._add_fragment(sentence, self._lead_in)
        else:
            self._settle_lead_in()
            self._add_sentence(sentence)

    def _add_sentence(self, sentence: Sentence) -> None:
        link, statement = framing.split_link(sentence.text)
        subject = self._subject_of(statement, sentence)
        if not (claim := self._check(statement, sentence, subject)):
            return
        if subject and subject != self._shown_subject:
            statement = claim.text  # its antecedent was withheld
        if link.endswith(": ") or (link and self._answered):
            text = link + statement
        else:
            text = capitalised(statement) if link else statement
        self._record(replace(claim, text=text), sentence)
        self._follow(claim, subject or Subject())

    def _add_fragment(self, item: Sentence, lead_in: Sentence) -> None:
        """An item such as "ImageNet" says what its lead-in says of it."""
        statement = _completed(framing.split_link(lead_in.text)[1], item.text)
        item = replace(item, cited=item.cited or lead_in.cited)
        subject = self._subject_of(statement, item)
        if not (claim := self._check(statement, item, subject)):
            return
        if claim.verdict == "supported" and not self._lead_in_settled:
            self._lead_in_settled = self._lead_in_shown = True
            text = lead_in.text
            if subject and subject != self._shown_subject:
                text = subjects.with_subject(text, subject.words)
            self._record(replace(claim, text=text), lead_in)
        under_lead_in = claim.verdict == "supported" and self._lead_in_shown
        self._record(replace(claim, text=item.text) if under_lead_in else claim, item)

    def _subject_of(self, statement: str, sentence: Sentence) -> Subject | None:
        """What the statement refers back to, if it does."""
        starts_afresh = subjects.is_about_a_paper(statement) and (
            bool(sentence.cited) or sentence.line not in self._lines
        )
        refers_back = subjects.refers_back(statement) and not starts_afresh
        return self._meant_subject if refers_back else None

    def _check(self, statement: str, sentence: Sentence, subject: Subject | None) -> Claim | None:
        """The verdict on the statement with its subject put in; None for a repeat."""
        cited = [self._papers[n - 1] for n in sentence.cited if 0 < n <= len(self._papers)]
        named = self._names.subject_in(statement).papers
        if subject:
            statement = subjects.with_subject(statement, subject.words)
            allowed = (*subject.papers, *named) if subject.papers else ()
        elif named or subjects.turns_to_another_paper(statement):
            allowed = ()
        else:
            allowed = self._section.papers
        allowed = allowed or tuple(self._papers)
        papers = [paper for paper in dict.fromkeys([*cited, *named, *allowed]) if paper in allowed]
        if (said := words(statement)) in self._seen:
            self.repeats += 1
            return None
        self._seen.append(said)
        if reason := _beyond_checking(statement, papers):
            return Claim(statement, "unsupported", reason=reason)
        return replace(self._checker.check(capitalised(statement), papers), text=statement)

    def _follow(self, claim: Claim, earlier: Subject) -> None:
        """Makes the claim's subject the one that the next "it" refers to."""
        supported = claim.verdict == "supported"
        backing = {evidence.paper_id for evidence in claim.evidence if supported}
        papers = tuple(paper for paper in self._papers if paper.id in backing)
        self._meant_subject = Subject(
            self._names.subject_of(claim.text) or earlier.words,
            papers
            or self._names.subject_in(claim.text).papers
            or earlier.papers
            or self._section.papers,
        )
        if supported or self._show_withheld:
            self._shown_subject = self._meant_subject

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
        claim = replace(claim, text=subjects.in_third_person(claim.text))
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
    if subjects.refers_back(item) and item[0].isupper():
        return False
    return len(item.split()) <= _FRAGMENT_WORDS or item.split()[0].islower()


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
