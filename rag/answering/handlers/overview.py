"""Questions about the library itself, or about a paper's record."""

import re
from dataclasses import replace

from rag.answer import Block, Line
from rag.answering.compose import papers_phrase, say, short_title
from rag.answering.handlers.listing import describe, members_of, nothing_on
from rag.answering.reply import Context, Reply, not_found
from rag.answering.subject import find_subject
from rag.answering.understanding.intent import Intent

_FIELD_CUES = {
    "DOI": r"(?i)\bdoi\b",
    "Venue": r"(?i)\b(?:where|venue|conference|journal)\b",
    "Year": r"(?i)\b(?:when|year)\b",
}
_TYPICAL_SHOWN = 2
_MOST_IN_A_DRAFT = 20


def greet(intent: Intent, context: Context) -> Reply:
    opening = (
        f"I answer from the {papers_phrase(len(context.store))} in this library, citing the words "
        "that back each sentence, and I say so when the abstracts are silent. You can:"
    )
    uses = (
        "ask what a paper does or found, then follow up",
        "compare two papers by name",
        "ask which papers deal with a topic, how many do, or whether it is growing",
        "describe a paper to find it, or paste an abstract and ask whether it has been done",
        "ask for the main themes",
    )
    return Reply(blocks=(say(opening), *(Line((use,), "bullet") for use in uses)))


def show_themes(intent: Intent, context: Context) -> Reply:
    from rag.answering.topics import find_topics

    filters = intent.filters
    if intent.topic:
        filters = replace(filters, ids=tuple(p.id for p in members_of(intent, context).papers))
    topics = find_topics(context.store, filters)
    if not topics:
        return nothing_on(intent, context)
    count = sum(len(topic.paper_ids) for topic in topics)
    opening = f"The main themes of {papers_phrase(count)}{describe(intent)}, clustered by meaning:"
    blocks: list[Block] = [say(opening)]
    typical = [topic.typical[:_TYPICAL_SHOWN] for topic in topics]
    cited = 0
    for topic, papers in zip(topics, typical, strict=True):
        examples = "; ".join(f"{p.title} [{n}]" for n, p in enumerate(papers, cited + 1))
        size = papers_phrase(len(topic.paper_ids))
        blocks.append(Line((f"{topic.label} ({size}).", f"Typical: {examples}"), "bullet"))
        cited += len(papers)
    return Reply(blocks=tuple(blocks), about=tuple(p for ps in typical for p in ps), count=count)


def show_record(intent: Intent, context: Context) -> Reply:
    paper = (
        intent.papers[0] if intent.papers else find_subject(intent.text, intent.filters, context)
    )
    if paper is None:
        return not_found(context.find(intent.text, 3, intent.filters, "fused"))
    fields = {
        "Authors": ", ".join(paper.authors),
        "Venue": paper.venue,
        "Year": paper.year,
        "DOI": paper.doi,
        "Link": paper.url,
    }
    lines = [Line((f"{name}: {v or 'not recorded'}",), "bullet") for name, v in fields.items()]
    wanted = next((f for f, cue in _FIELD_CUES.items() if re.search(cue, intent.text)), "Authors")
    return Reply(
        status="answered" if fields[wanted] else "not_stated",
        blocks=(say(f"The library's record of {short_title(paper)} [1]:"), *lines),
        about=(paper,),
    )


def draft_related_work(intent: Intent, context: Context) -> Reply:
    from rag.answering.checking.checker import load_checker
    from rag.answering.related_work import draft

    store, settings, llm = context.store, context.settings, context.llm
    papers = list(intent.papers)
    if len(papers) < 2 and intent.topic:
        papers = members_of(intent, context).papers or papers
    if not papers and intent.filters.ids and not intent.topic:
        papers = store.get(intent.filters.ids)
    if not papers:
        return not_found(reason="Found no papers to draft from. Name some, or another topic.")
    chosen = papers[:_MOST_IN_A_DRAFT]
    checker = load_checker(settings) if llm else None
    written = draft(store, chosen, llm=llm, checker=checker, settings=settings).answer
    cut = [f"The draft covers the first {len(chosen)} of {len(papers):,} papers."]
    return Reply(
        blocks=written.blocks,
        papers=tuple(chosen),
        withheld=tuple(written.withheld),
        notices=(*written.notices, *(cut if chosen != papers else ())),
    )
