"""The one place where a question becomes an `Intent`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rag.answer import Answer
from rag.answering.compose import short_title
from rag.answering.understanding import followups
from rag.answering.understanding.filters import merge, read_filters
from rag.answering.understanding.intent import ACROSS_THE_LIBRARY, Intent
from rag.answering.understanding.kinds import asks_to_compare, classify, sides_of
from rag.answering.understanding.names import Mention, find_mentions, handle, mentions_name, squash
from rag.answering.wording import specific_terms
from rag.library.store import Store
from rag.paper import Filters, Paper
from rag.text.terms import terms

_AMONG_PREVIOUS = re.compile(r"\bof (?:them|these|those)\b", re.IGNORECASE)
_QUOTING = ("contain", "mention", "say", "use", "phrase", "word", "term", "exact")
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
    if read.phrases and set(terms(topic)) <= set(terms(" ".join([*read.phrases, *_QUOTING]))):
        topic = ""  # the phrase is a filter, and matched exactly
    intent = Intent(kind=kind, text=text, topic=topic, filters=merge(given, read))
    previous = followups.last_answer(history)
    named = find_mentions(text, store, given)
    if previous and not named and (again := _asked_again(intent, previous, given, store)):
        return again
    if kind in ACROSS_THE_LIBRARY and not (kind == "count" and _asks_of(named, text)):
        return _among_previous(intent, previous)
    if kind in ("count", "greeting"):
        intent = replace(intent, kind="fact", topic="")
    intent = _with_papers(intent, numbered, named, previous, store)
    return _with_usable_filters(_as_comparison(intent, named, store), question, given, store)


def _asks_of(named: list[Mention], text: str) -> bool:
    """True for "how many papers does SciBench cover?", which one abstract answers."""
    return any(
        re.search(r"\b(?:does|did|in|for)(?: the)? $", text[: mention.start]) for mention in named
    )


def _asked_again(intent: Intent, previous: Answer, given: Filters, store: Store) -> Intent | None:
    """ "And in 2024?" or "what about pruning?", after a count, a list or a trend."""
    rest = followups.continuation(intent.text)
    if previous.kind not in ACROSS_THE_LIBRARY or (rest is None and specific_terms(intent.text)):
        return None
    kind, topic = classify(read_filters(previous.understood or previous.question, store)[0])
    if rest is not None and intent.kind in ("fact", "greeting"):
        if not re.fullmatch(r"(?:(?:on|for|about|in) )?(?!wh|how|is |do)(?:\S+ ?){0,5}", rest):
            return None
        topic = re.sub(r"^(?:on|for|about|in)\b ?", "", rest) or topic
    elif re.fullmatch(r"(?i)(?:list|show)(?: me)? them\W*|which(?: ones)?\W*", intent.text):
        kind = "list"
    else:
        return None
    if kind not in _QUESTIONS:
        return None
    filters = merge(intent.filters, replace(previous.filters, ids=given.ids))
    again = replace(intent, kind=kind, topic=topic, filters=filters)
    return replace(again, understood=_QUESTIONS[kind].format(f" on {topic}" if topic else ""))


_QUESTIONS = {
    "count": "How many papers{}?",
    "list": "List the papers{}",
    "trend": "How many papers{} per year?",
    "authors": "Who publishes most{}?",
}


def _among_previous(intent: Intent, previous: Answer | None) -> Intent:
    if not previous or not _AMONG_PREVIOUS.search(intent.text):
        return intent
    listed = previous.sources + (previous.related if previous.count else [])
    return replace(intent, filters=replace(intent.filters, ids=tuple(p.id for p in listed)))


def _with_papers(
    intent: Intent,
    numbered: list[Paper],
    named: list[Mention],
    previous: Answer | None,
    store: Store,
) -> Intent:
    papers = [*numbered, *(mention.paper for mention in named)]
    text, carried = intent.text, []
    if previous and intent.kind != "find":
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
            rf"{re.escape(named[0].text)}(?:['’]s)?,? ?(?:and|or|&|/|,|和|与) ?(?:the )?{re.escape(named[1].text)}",
            intent.text,
        )
        if joined or asks_to_compare(intent.text):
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
    if intent.filters == given or intent.kind == "similar":
        return intent
    if intent.papers:
        allowed = set(store.select(replace(intent.filters, ids=tuple(p.id for p in intent.papers))))
        if len(allowed) < len(intent.papers):
            return replace(
                intent, filters=given, text=intent.text if intent.understood else question
            )
    elif intent.filters.phrases and not store.select(intent.filters):
        quoted = " and ".join(f"“{phrase}”" for phrase in intent.filters.phrases)
        notice = f"No paper has the exact words {quoted}, so they were read loosely."
        return replace(intent, filters=replace(intent.filters, phrases=()), notices=(notice,))
    return intent
