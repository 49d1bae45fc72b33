"""The library's search as a llama-index retriever."""

import asyncio
from dataclasses import dataclass, field

from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode

from rag.paper import Filters, Paper
from rag.retrieval.ranking import Candidate, Mode, Ranker

_SHOWN_TO_MODELS = ("title", "venue", "year")


@dataclass
class _PaperQuery(QueryBundle):
    k: int = 10
    filters: Filters = field(default_factory=Filters)
    mode: Mode = "reranked"


class PaperRetriever(BaseRetriever):
    """Gives one node a paper: its abstract as the text, its other fields as the metadata."""

    def __init__(self, ranker: Ranker, k: int = 10, filters: Filters | None = None) -> None:
        super().__init__()
        self._ranker = ranker
        self._k = k
        self._filters = filters or Filters()

    def _find(self, query: str, k: int, filters: Filters, mode: Mode) -> list[Candidate]:
        """`retrieve` for the query engine, whose questions each bring their own filters."""
        nodes = self.retrieve(_PaperQuery(query, k=k, filters=filters, mode=mode))
        return [_as_candidate(node) for node in nodes]

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        query = query_bundle
        if not isinstance(query, _PaperQuery):
            query = _PaperQuery(query.query_str, k=self._k, filters=self._filters)
        found = self._ranker.find(query.query_str, query.k, query.filters, query.mode)
        return [as_node(candidate) for candidate in found]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)


def as_node(candidate: Candidate) -> NodeWithScore:
    metadata = candidate.paper.to_dict()
    text = metadata.pop("abstract")
    metadata |= {"cosine": candidate.cosine, "relevance": candidate.relevance}
    hidden = [key for key in metadata if key not in _SHOWN_TO_MODELS]
    node = TextNode(
        id_=candidate.paper.id,
        text=text,
        metadata=metadata,
        excluded_llm_metadata_keys=hidden,
        excluded_embed_metadata_keys=hidden,
    )
    return NodeWithScore(node=node, score=candidate.score)


def _as_candidate(node: NodeWithScore) -> Candidate:
    fields = {**node.metadata, "abstract": node.text}
    cosine, relevance = fields.pop("cosine"), fields.pop("relevance")
    return Candidate(Paper.from_dict(fields), node.get_score(), cosine, relevance)
