"""The one place where a question becomes an `Intent`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rag.answer import Answer
from rag.answering.compose import short_title
from rag.answering.understanding import across, followups
from rag.answering.understanding.filters import loose_readings, merge, read_filters
from rag.answering.understanding.intent import ACROSS_THE_LIBRARY, Intent
from rag.answering.understanding.kinds import asks_to_compare, classify, sides_of
from rag.answering.understanding.names import (
    Mention,
    find_mentions,
    handle,
    mentions_name,
    own_names,
    squash,
)
from rag.answering.wording import specific_terms
from rag.library.store import Store
from rag.paper import Filters, Paper
from rag.retrieval.query import PAPERS
from rag.text.terms import terms

_MENTIONS_PAPERS = re.compile(rf"\b(?:{PAPERS}|any(?:one|body)|some(?:one|body))\b", re.IGNORECASE)
_JOINT = r"(?:['’]s)?,? ?(?:and|or|&|/|,|和|与) ?(?:the )?"
_LONGEST_FOLLOW_UP = 8  # words
_LONGEST_NAMING = 60  # words; a pasted abstract names papers that it is not about


def understand(question: str, history: Sequence[Answer], given: Filters, store: Store) -> Intent:
    kind, topic = classify(question)
    if kind == "greeting":
        return Intent(kind=kind, text=question)
    if kind == "similar" and len(topic.split()) > _LONGEST_NAMING:
        return Intent(kind=kind, text=question, topic=topic, filters=given)
    text, read = read_filters(question, store)
    text, numbered = followups.numbered_papers(text, history)
    kind, topic = classify(text)
    intent = Intent(kind=kind, text=text, topic=topic, filters=merge(given, read))
    intent = replace(intent, notices=loose_readings(question, read))
    previous = followups.last_answer(history)
    named = find_mentions(text, store, given)
    if previous and not named and (again := across.asked_again(intent, previous, store)):
        return again
    if kind == "greeting" or _is_about_one_paper(intent, named, previous):
        intent = replace(intent, kind="fact", topic="")
    if intent.kind in ACROSS_THE_LIBRARY:
        return across.scoped(intent, previous, store)
    intent = _with_papers(intent, numbered, named, previous, store)
    if intent.kind == "similar":
        return _as_likeness(intent, given)
    return _with_usable_filters(_as_comparison(intent, named, store), question, given, store)


def _is_about_one_paper(intent: Intent, named: list[Mention], previous: Answer | None) -> bool:
    """ "How many papers does SciBench cover?" and "is there any code?" only sound library-wide."""
    text = intent.text
    if intent.kind == "find" and not _MENTIONS_PAPERS.search(text):
        is_short = len(text.split()) <= _LONGEST_FOLLOW_UP
        return is_short and bool(
            named or (previous and followups.carried_papers(text, [], previous))
        )
    cue = {"count": "does|did|in|for", "list": "does|did|how"}.get(intent.kind)
    return bool(cue) and any(re.search(rf"\b(?:{cue})(?: the)? $", text[: m.start]) for m in named)


def _as_likeness(intent: Intent, given: Filters) -> Intent:
    """An idea that names a paper is still the idea, and a quoted title is no filter."""
    names = " ".join(name for paper in intent.papers for name in own_names(paper))
    is_an_idea = len(set(specific_terms(intent.topic)) - set(terms(names))) > 2
    filters = replace(intent.filters, phrases=given.phrases)
    return replace(intent, filters=filters, papers=() if is_an_idea else intent.papers)


def _with_papers(
    intent: Intent,
    numbered: list[Paper],
    named: list[Mention],
    previous: Answer | None,
    store: Store,
) -> Intent:
    papers = [*numbered, *(mention.paper for mention in named)]
    text, carried = intent.text, []
    if previous and intent.kind != "find" and text.strip(" ?."):
        rest = followups.continuation(text)
        only_names = (
            rest and len(papers) == 1 and squash(rest) == squash(_name_of(papers[0], named))
        )
        if only_names and previous.kind == "fact" and previous.sources:
            text = _about_another(previous, papers[0], store) or text
        elif not numbered or asks_to_compare(text):
            carried = followups.carried_papers(text, named, previous) if len(papers) < 2 else []
            text = followups.standing_alone(text, carried) if carried else text
    understood = ""
    if carried or numbered or text != intent.text:
        unsaid = [short_title(p) for p in carried if (handle(p) or short_title(p)) not in text]
        understood = f"{text} (about {' and '.join(unsaid)})" if unsaid else text
    # An earlier answer's paper may have been edited or removed since.
    current = store.get(list(dict.fromkeys(paper.id for paper in carried + papers)))
    return replace(intent, text=text, papers=tuple(current), understood=understood)


def _name_of(paper: Paper, named: list[Mention]) -> str:
    return named[0].text if named else short_title(paper)


def _about_another(previous: Answer, paper: Paper, store: Store) -> str | None:
    """The previous question, asked of another paper: "and Koopa?"."""
    asked = previous.understood or previous.question
    for mention in find_mentions(asked, store, Filters()):
        if mention.paper.id == previous.sources[0].id:
            return asked.replace(mention.text, short_title(paper), 1)
    return None


def _as_comparison(intent: Intent, named: list[Mention], store: Store) -> Intent:
    if intent.kind != "fact":
        return intent
    papers = intent.papers
    if len(papers) > 1:
        joined = len(named) > 1 and re.search(
            re.escape(named[0].text) + _JOINT + re.escape(named[1].text), intent.text
        )
        if joined or not named or asks_to_compare(intent.text):
            return replace(intent, kind="compare")
        # "Does SwiftSage beat Reflexion?" is answered by the abstract that names the other.
        for paper in papers:
            if all(mentions_name(paper, m.text) for m in named if m.paper != paper):
                return replace(intent, papers=(paper,))
        return replace(intent, kind="compare")
    sides = [s for s in sides_of(intent.text) if not any(m.text in s for m in named)]
    sides = [s for s in sides if not any(short_title(p) in s for p in papers)]
    if len(sides) + len(papers) < 2 or (papers and all(mentions_name(papers[0], s) for s in sides)):
        return intent
    return replace(intent, kind="compare", described=tuple(sides))


def _with_usable_filters(intent: Intent, question: str, given: Filters, store: Store) -> Intent:
    """In a question about one paper, a year or a quotation may be part of what is asked."""
    if given and intent.papers:  # an earlier answer may cite papers that the arguments rule out
        allowed = set(store.select(given))
        intent = replace(intent, papers=tuple(p for p in intent.papers if p.id in allowed))
    if intent.filters == given:
        return intent
    if intent.papers:
        allowed = set(store.select(replace(intent.filters, ids=tuple(p.id for p in intent.papers))))
        if len(allowed) < len(intent.papers):
            return replace(
                intent, filters=given, text=intent.text if intent.understood else question
            )
    elif intent.kind == "related_work":
        return replace(intent, filters=replace(intent.filters, phrases=given.phrases))
    elif intent.filters.phrases and not store.select(intent.filters):
        quoted = " and ".join(f"“{phrase}”" for phrase in intent.filters.phrases)
        notice = f"No paper has the exact words {quoted}, so they were read loosely."
        return replace(intent, filters=replace(intent.filters, phrases=()), notices=(notice,))
    return intent
