"""Understand a question, hand it to its handler, and let an LLM word the reply."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rag.answer import Answer
from rag.answering.handlers import candidates, comparison, counting, fact, listing, overview
from rag.answering.handlers.chinese import HOW_TO_SWITCH, answer_in_chinese
from rag.answering.questions import checked_question
from rag.answering.reply import Context, Reply, as_answer, not_found
from rag.answering.understanding.intent import Intent, Kind
from rag.answering.understanding.kinds import classify
from rag.answering.understanding.reading import understand
from rag.errors import LLMError
from rag.paper import Filters
from rag.text.terms import is_chinese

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
_REMEMBERED_TURNS = 20


def answers(
    question: str, history: Sequence[Answer | str], filters: Filters, context: Context
) -> Iterator[Answer]:
    """The answer as it grows. The last one is final."""
    earlier = _answered(history, filters, context)
    if context.llm and is_chinese(question) and not _asks_of_chinese_papers(question, context):
        return _through_english(question, earlier, filters, context)
    return _directly(question, earlier, filters, context)


def _answered(history: Sequence[Answer | str], filters: Filters, context: Context) -> list[Answer]:
    """Earlier questions are answered again, by quoting, to learn which papers they were about."""
    earlier: list[Answer] = []
    turns = [history] if isinstance(history, str | Answer) else list(history)
    for turn in turns[-_REMEMBERED_TURNS:]:
        if not isinstance(turn, Answer):
            *_, turn = _directly(
                checked_question(turn), earlier, filters, replace(context, llm=None)
            )
        earlier.append(turn)
    return earlier


def _directly(
    question: str, history: Sequence[Answer], filters: Filters, context: Context
) -> Iterator[Answer]:
    intent = understand(question, history, filters, context.store)
    reply = _with_caveats(_handle(intent, context), intent, context)
    is_prose = intent.kind in ("fact", "compare") and not is_chinese(question)
    if context.llm and is_prose and reply.status == "answered":
        from rag.answering.rewording import reworded

        # A follow-up now stands alone, and a small model answers old questions if it sees them.
        turns = history if intent.understood else ()
        for draft in reworded(intent.text, reply, turns, context.llm, context.settings):
            yield as_answer(question, intent, draft)
    else:
        yield as_answer(question, intent, reply)


def _through_english(
    question: str, history: Sequence[Answer], filters: Filters, context: Context
) -> Iterator[Answer]:
    """The English draft is what gets checked; its translation keeps the citations."""
    from rag.answering.drafting.translation import to_english, translate_blocks

    assert context.llm
    try:
        english = to_english(question, context.llm)
    except LLMError as error:
        *_, answer = _directly(question, history, filters, replace(context, llm=None))
        yield replace(answer, notices=[str(error), *answer.notices])
        return
    for draft in _directly(english, history, filters, context):
        answer = replace(draft, question=question, understood=draft.understood or english)
        yield answer
    try:
        yield replace(answer, blocks=translate_blocks(answer.blocks, question, context.llm))
    except LLMError as error:
        yield replace(answer, notices=[*answer.notices, str(error)])


def _asks_of_chinese_papers(question: str, context: Context) -> bool:
    """Translating the question would lose the words that find a Chinese abstract."""
    if classify(question)[0] == "greeting":
        return False
    best = context.find(question, 1, Filters(), "keyword")
    return bool(best) and is_chinese(best[0].paper.abstract)


def _handle(intent: Intent, context: Context) -> Reply:
    counts_anyway = intent.kind in ("count", "greeting")
    if intent.filters and not counts_anyway and not context.store.select(intent.filters):
        return not_found(reason=f"No paper in the library matches the filters ({intent.filters}).")
    if intent.kind in ("fact", "find") and is_chinese(intent.text):
        return answer_in_chinese(intent, context)
    return _HANDLERS[intent.kind](intent, context)


def _with_caveats(reply: Reply, intent: Intent, context: Context) -> Reply:
    store, notices = context.store, list(reply.notices)
    if reply.status == "not_found" and is_chinese(intent.text) and not store.embedder.multilingual:
        notices.append(HOW_TO_SWITCH)
    if waiting := store.pending():
        notices.append(
            f"{waiting:,} of {len(store):,} papers have no vector yet and are found by keyword "
            "only. If no import is running, `rag add` finishes them."
        )
    return replace(reply, notices=tuple(notices))
