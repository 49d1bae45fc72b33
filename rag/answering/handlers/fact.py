"""A question that one abstract answers, or should."""

from rag.answering.aspects import sentences_of
from rag.answering.compose import quoted
from rag.answering.reply import Context, Reply, not_found
from rag.answering.understanding.intent import Intent
from rag.models.reranker import load_reranker


def answer_fact(intent: Intent, context: Context) -> Reply:
    found = context.find(intent.text, 5, intent.filters, "reranked")
    if not intent.papers and (not found or (found[0].relevance or 0) < -2):
        return not_found(found)
    paper = intent.papers[0] if intent.papers else found[0].paper
    sentences = sentences_of(paper)
    scores = load_reranker(context.settings).score(intent.text, [s.quote for s in sentences])
    return Reply(
        blocks=(quoted(paper, [sentences[i] for i in scores.argsort()[-2:]]),), papers=(paper,)
    )
