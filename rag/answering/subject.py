"""The paper that a description points at."""

from rag.answering.reply import Context
from rag.paper import Filters, Paper


def find_subject(text: str, filters: Filters, context: Context) -> Paper | None:
    found = context.find(text, 1, filters, "reranked")
    return found[0].paper if found and (found[0].relevance or 0) > 0 else None
