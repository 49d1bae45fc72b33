"""The few papers nearest to a description, a pasted abstract or another paper."""

from dataclasses import replace

from rag.answer import Block
from rag.answering.closest import by_meaning
from rag.answering.compose import listed, say, the_paper
from rag.answering.reply import Context, Reply, not_found
from rag.answering.subject import unknown_name
from rag.answering.understanding.intent import Intent
from rag.retrieval.query import without_request
from rag.retrieval.ranking import Candidate, searchable_text

_SHOWN = 5
_BY_MEANING_ALONE = 2
_CLEAR_COSINE = 0.6
_LEAST_COSINE = 0.3
_SCORE_GAP = 0.3


def find_papers(intent: Intent, context: Context) -> Reply:
    found = context.find(intent.text, _SHOWN, intent.filters, "reranked")
    if name := unknown_name(intent.text, context):
        return not_found(found, f"No abstract here mentions “{name}”.")
    close = [c for c in found if c.score >= found[0].score - _SCORE_GAP and _is_near(c)]
    if not close or close[0].cosine < _CLEAR_COSINE:
        # A loose description may hit on meaning alone or on one rare word, so each keeps a place.
        by_vector = context.find(intent.text, _BY_MEANING_ALONE, intent.filters, "vector")
        by_keyword = context.find(intent.text, 1, intent.filters, "keyword") if close else []
        ranked = [*close[:2], *filter(_is_near, by_vector), *by_keyword, *close[2:]]
        close = list({candidate.paper: candidate for candidate in ranked}.values())[:_SHOWN]
    if not close:
        return not_found(found, "No paper in the library fits that description.")
    opening = "The closest paper:" if len(close) == 1 else "The closest papers, best first:"
    reply = with_sentences(opening, without_request(intent.text), close, context)
    return replace(reply, related=tuple(candidate.paper for candidate in found))


def similar_papers(intent: Intent, context: Context) -> Reply:
    model = intent.papers[0] if intent.papers else None
    text = searchable_text(model) if model else intent.topic
    if not text:
        return not_found(
            reason="Paste the abstract or the idea after the question, or name a paper."
        )
    found = context.find(text, _SHOWN + 1, intent.filters, "fused")
    found = [c for c in found if not model or c.paper.id != model.id][:_SHOWN]
    close = [candidate for candidate in found if _is_near(candidate)]
    if not close:
        return not_found(found, "No paper in the library comes close to that.")
    opening = f"The papers nearest to {the_paper(model) if model else 'your text'}, closest first:"
    reply = with_sentences(opening, text, close, context)
    caveat = "Nearness does not show that the work is the same, and only this library was searched."
    return reply if model else replace(reply, notices=(caveat,))


def _is_near(candidate: Candidate) -> bool:
    return candidate.cosine >= _LEAST_COSINE or (candidate.relevance or 0) > 0


def with_sentences(opening: str, text: str, found: list[Candidate], context: Context) -> Reply:
    papers = tuple(candidate.paper for candidate in found)
    blocks: list[Block] = [say(opening)]
    blocks += [listed(paper, by_meaning(text, paper, context.store)) for paper in papers]
    return Reply(blocks=tuple(blocks), papers=papers)
