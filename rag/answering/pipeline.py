"""Understand a question, hand it to its handler, and let an LLM word the reply."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rag.answer import Answer
from rag.answering.handlers import candidates, comparison, counting, fact, listing, overview
from rag.answering.reply import Context, Reply, as_answer, not_found
from rag.answering.understanding.intent import Intent, Kind
from rag.answering.understanding.reading import understand
from rag.paper import Filters

_HANDLERS: dict[Kind, Callable[[Intent, Context], Reply]] = {
    "fact": fact.answer_fact,
    "record": overview.show_record,
    "compare": comparison.compare_papers,
    "list": listing.list_papers,
    "count": counting.count_papers,
    "trend": counting.show_trend,
    "authors": counting.rank_authors,
    "find": candidates.find_papers,
    "similar": candidates.similar_papers,
    "themes": overview.show_themes,
    "related_work": overview.draft_related_work,
    "greeting": overview.greet,
}


def answers(
    question: str, history: Sequence[Answer], filters: Filters, context: Context
) -> Iterator[Answer]:
    """The answer as it grows. The last one is final."""
    intent = understand(question, history, filters, context.store)
    yield as_answer(question, intent, _handle(intent, context))


def _handle(intent: Intent, context: Context) -> Reply:
    store = context.store
    if (
        intent.filters
        and intent.kind not in ("count", "greeting")
        and not store.select(intent.filters)
    ):
        return not_found(reason=f"No paper in the library matches the filters ({intent.filters}).")
    reply = _HANDLERS[intent.kind](intent, context)
    if waiting := store.pending():
        notice = (
            f"{waiting:,} of {len(store):,} papers have no vector yet and are found by keyword "
            "only. If no import is running, `rag add` finishes them."
        )
        return replace(reply, notices=(*reply.notices, notice))
    return reply
