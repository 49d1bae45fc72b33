"""Which papers deal with a topic: all of them."""

from rag.answer import Block, Line
from rag.answering.closest import by_words
from rag.answering.compose import listed, papers_phrase, say
from rag.answering.reply import Context, Reply, not_found
from rag.answering.understanding.intent import Intent
from rag.retrieval.membership import Members, on_topic

LONGEST_LIST = 50
_LONGEST_RELATED = 1000


def list_papers(intent: Intent, context: Context) -> Reply:
    if intent.topic:
        members = members_of(intent, context)
        count = len(members.papers)
    else:
        members = Members(context.store.page(intent.filters, 0, _LONGEST_RELATED), [])
        count = len(context.store.select(intent.filters))
    if not count:
        return nothing_on(intent, context)
    opening = f"Found {papers_phrase(count)}{describe(intent)}{split_of(members)}."
    return with_list(opening, intent, members, context, count=count, shown=LONGEST_LIST)


def members_of(intent: Intent, context: Context) -> Members:
    return on_topic(intent.topic, intent.filters, context.store, context.find)


def nothing_on(intent: Intent, context: Context) -> Reply:
    nearest = context.find(intent.topic, 3, intent.filters, "fused") if intent.topic else []
    return not_found(nearest, f"Found no paper{describe(intent)}.")


def describe(intent: Intent) -> str:
    topic = f" on “{intent.topic}”" if intent.topic else ""
    return topic + (f" ({intent.filters})" if intent.filters else "")


def split_of(members: Members) -> str:
    if not members.borderline:
        return ""
    return f": {len(members.central):,} central and {len(members.borderline):,} borderline"


def with_list(
    opening: str, intent: Intent, members: Members, context: Context, *, count: int, shown: int
) -> Reply:
    """The first papers with a sentence each; the rest go under `related`."""
    papers = members.papers[:shown]
    evidence = by_words(intent.topic, papers, context.store)
    blocks: list[Block] = [say(opening)]
    for index, (paper, sentence) in enumerate(zip(papers, evidence, strict=True)):
        if members.borderline and index in (0, len(members.central)):
            heading = "Central" if index < len(members.central) else "Borderline"
            blocks.append(Line((heading,), "heading"))
        blocks.append(listed(paper, [sentence]))
    if count > len(papers):
        advice = "Ask for the list to see more." if shown < LONGEST_LIST else _NARROW_IT
        blocks.append(say(f"The list is cut at {len(papers)} of {count:,}. {advice}"))
    return Reply(
        blocks=tuple(blocks),
        papers=tuple(papers),
        related=tuple(members.papers[shown:_LONGEST_RELATED]),
        count=count,
    )


_NARROW_IT = "The next ones are among the related papers; a narrower topic or a filter shortens it."
