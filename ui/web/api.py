"""The named endpoints, for programs. They keep nothing between calls."""

from typing import Any

from gradio.events import api

import rag
from rag.interface import MAX_QUESTION_LENGTH
from ui.web import limits
from ui.web.disclosure import answer_for
from ui.web.events import reporting_errors
from ui.web.filter_bar import as_arguments, read_filters
from ui.web.workspace import Workspace

# The page and the API share one pool, which bounds the work that runs at once.
ANSWERING: dict[str, Any] = {
    "concurrency_id": "answers",
    "concurrency_limit": limits.ANSWERS_AT_ONCE,
}


def add_api(workspace: Workspace) -> None:
    def ask(
        question: str,
        history: list[str] | None = None,
        venue: str | None = None,
        year: int | str | None = None,
        author: str | None = None,
    ) -> dict[str, Any]:
        """Answer a question from the abstracts, with citations."""
        if not isinstance(history, list | None):
            raise rag.InputError("The history is not a list. Send the earlier questions in one.")
        earlier = [_question(item) for item in (history or [])[-limits.HISTORY_QUESTIONS :]]
        filters = as_arguments(read_filters(venue, year, author))
        library = workspace.library
        answer = rag.ask(_question(question), history=earlier, library=library, **filters)
        return answer_for(workspace.access, answer).to_dict()

    def search(
        query: str,
        k: int = 10,
        venue: str | None = None,
        year: int | str | None = None,
        author: str | None = None,
    ) -> list[dict[str, Any]]:
        """Find the papers that best match a query."""
        if type(k) is not int or not 1 <= k <= limits.SEARCH_HITS:
            raise rag.InputError(f"k must be a whole number from 1 to {limits.SEARCH_HITS}.")
        filters = as_arguments(read_filters(venue, year, author))
        hits = rag.search(_question(query), k, library=workspace.library, **filters)
        return [hit.to_dict() for hit in hits]

    api(reporting_errors(ask), api_name="ask", **ANSWERING)
    api(reporting_errors(search), api_name="search", **ANSWERING)


def _question(text: object) -> str:
    return limits.limited(text, MAX_QUESTION_LENGTH, "question")
