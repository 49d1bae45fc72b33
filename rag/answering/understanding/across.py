"""Questions across the library: their topic and scope, and the follow-ups that vary them."""

import re
from dataclasses import replace

from rag.answer import Answer
from rag.answering.understanding import followups
from rag.answering.understanding.filters import merge, read_filters
from rag.answering.understanding.intent import Intent, Kind
from rag.answering.understanding.kinds import classify
from rag.library.store import Store
from rag.paper import Filters
from rag.text.terms import terms

_QUESTIONS: dict[Kind, str] = {
    "count": "How many papers{}?",
    "list": "List the papers{}",
    "trend": "How many papers{} per year?",
    "authors": "Who publishes most{}?",
}
_AMONG_PREVIOUS = re.compile(r"\bof (?:them|these|those)\b", re.IGNORECASE)
_LIST_THEM = re.compile(r"(?:list|show)(?: me)? them\W*|which(?: ones)?\W*", re.IGNORECASE)
_QUOTING = ("contain", "mention", "say", "use", "phrase", "word", "term", "exact")
_LONGEST_NEW_TOPIC = 6  # words


def scoped(intent: Intent, previous: Answer | None, store: Store) -> Intent:
    """With "of these" as a filter, and with a quoted topic as a filter or a topic but not both."""
    if _is_quoted(intent.topic, intent.filters):
        if intent.kind == "trend":  # a share needs all of each year's papers beneath it
            intent = replace(intent, filters=replace(intent.filters, phrases=()))
        else:
            intent = replace(intent, topic="")
    if not previous or not _AMONG_PREVIOUS.search(intent.text):
        return intent
    listed = previous.sources + (previous.related if previous.count else [])
    if previous.count and not _asked(previous, store)[1]:
        return replace(intent, filters=merge(intent.filters, previous.filters))
    ids = store.select(Filters(ids=intent.filters.ids)) if intent.filters.ids is not None else None
    among = tuple(paper.id for paper in listed if ids is None or paper.id in ids)
    intent = replace(intent, filters=replace(intent.filters, ids=among))
    if (previous.count or 0) > len(listed):
        return replace(intent, notices=(f"Only the first {len(listed):,} of those were searched.",))
    return intent


def asked_again(intent: Intent, previous: Answer, store: Store) -> Intent | None:
    """ "And in 2024?", "what about pruning?" or "list them", after a count, a list or a trend."""
    if previous.kind not in _QUESTIONS:
        return None
    kind, topic = _asked(previous, store)
    earlier, rest = previous.filters, followups.continuation(intent.text)
    if not intent.text.strip(" ?."):
        rest = ""  # nothing but filters
    if _LIST_THEM.fullmatch(intent.text):
        kind = "list"
    elif rest is not None and intent.kind in ("fact", "greeting") and _is_a_topic(rest):
        if new_topic := re.sub(r"^(?:on|for|about|in)\b ?", "", rest):
            topic, earlier = new_topic, replace(earlier, phrases=())
    else:
        return None
    if kind not in _QUESTIONS:
        return None
    filters = merge(intent.filters, earlier)
    topic = "" if _is_quoted(topic, filters) else topic
    understood = _QUESTIONS[kind].format(f" on {topic}" if topic else "")
    return replace(intent, kind=kind, topic=topic, filters=filters, understood=understood)


def _asked(answer: Answer, store: Store) -> tuple[Kind, str]:
    kind, topic = classify(read_filters(answer.understood or answer.question, store)[0])
    return kind, "" if _is_quoted(topic, answer.filters) else topic


def _is_quoted(topic: str, filters: Filters) -> bool:
    quoted = set(terms(" ".join([*filters.phrases, *_QUOTING])))
    return bool(filters.phrases) and set(terms(topic)) <= quoted


def _is_a_topic(text: str) -> bool:
    is_question = re.match(r"(?i)(?:(?:on|for|about|in) )?(?:wh|how|is |do)", text)
    return len(text.split()) <= _LONGEST_NEW_TOPIC and not is_question
