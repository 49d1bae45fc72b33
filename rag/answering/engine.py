"""The answering pipeline as a llama-index query engine."""

import asyncio
from collections.abc import Iterator, Sequence

from llama_index.core.base.response.schema import Response
from llama_index.core.query_engine import CustomQueryEngine
from pydantic import InstanceOf

from rag.answer import Answer
from rag.answering.pipeline import answers
from rag.answering.questions import checked_question, require_papers
from rag.answering.reply import Context
from rag.library.store import Store
from rag.paper import Filters
from rag.retrieval.ranking import Candidate, Ranker
from rag.retrieval.retriever import PaperRetriever, as_node
from rag.settings import Settings


class CitedQueryEngine(CustomQueryEngine):
    """`source_nodes[0]` is [1], and `metadata["answer"]` is the whole `rag.Answer`."""

    retriever: InstanceOf[PaperRetriever]
    _store: Store
    _settings: Settings
    _filters: Filters

    def __init__(self, store: Store, settings: Settings, filters: Filters) -> None:
        retriever = PaperRetriever(Ranker(store, settings), filters=filters)
        super().__init__(retriever=retriever)  # type: ignore[call-arg]
        self._store, self._settings, self._filters = store, settings, filters

    def custom_query(self, query_str: str) -> Response:
        require_papers(self._store)
        *_, answer = self._answers(checked_question(query_str), ())
        nodes = [as_node(Candidate(p, 1 / rank)) for rank, p in enumerate(answer.sources, 1)]
        return Response(answer.text, nodes, {"answer": answer})

    async def acustom_query(self, query_str: str) -> Response:
        return await asyncio.to_thread(self.custom_query, query_str)

    def _answers(self, question: str, history: Sequence[Answer | str]) -> Iterator[Answer]:
        context = Context.of(self._store, self._settings, self.retriever._find)
        return answers(question, history, self._filters, context)
