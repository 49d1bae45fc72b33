"""llama-index's stock CitationQueryEngine, on the same papers, embedder and LLM as the product."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from llama_index.core import VectorStoreIndex
from llama_index.core.chat_engine import CondenseQuestionChatEngine
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.llms import CompletionResponse, CompletionResponseGen, CustomLLM, LLMMetadata
from llama_index.core.node_parser import TokenTextSplitter
from llama_index.core.query_engine import CitationQueryEngine
from llama_index.core.query_engine.citation_query_engine import (
    DEFAULT_CITATION_CHUNK_OVERLAP,
    DEFAULT_CITATION_CHUNK_SIZE,
)
from llama_index.core.schema import Document, NodeRelationship, TextNode

from evals.facts import MARKER, without_markers
from evals.prompting import reply_to
from evals.questions import Question
from evals.results import Reply, Statement
from evals.runner import System
from rag.errors import LLMError
from rag.models.embedder import Embedder
from rag.models.llm import LLM
from rag.paper import Paper
from rag.text.sentences import sentences

_SOURCES = r"(?:sources?|context|text|abstracts?|papers?|documents?|passages?|information)"
_TELL = (
    r"(?:mention|provid|specif|stat(?:e|ing)|say|said|contain|includ|give|report|discuss|address"
    r"|answer|describ|disclos|indicat|list|offer|cover|helpful|relevant|available|found|have)"
)
_REFUSAL = re.compile(
    rf"\bnone of the (?:\w+ ){{0,2}}{_SOURCES}|\bneither (?:\w+ ){{0,3}}{_SOURCES}"
    rf"|\b{_SOURCES}\b[^.]{{0,40}}(?:\bnot|n['’]t) (?:\w+ ){{0,2}}{_TELL}"
    r"|(?:\bnot|n['’]t) (?:\w+ly )?(?:mentioned|provided|specified|stated|given|reported|disclosed)"
    r"|\b(?:no|not enough|insufficient) (?:\w+ )?(?:information|mention|answer|sources?|details)\b"
    r"|(?:\bcannot|\bcan['’]t|\bcould not|\bcouldn['’]t|\bunable to|\bnot possible to) (?:be )?"
    r"(?:answer|determin|find|found|provid|say|tell)"
    r"|\bI (?:do not|don['’]t) (?:know|have)|^Empty Response$|无法|未提及|没有提|没有相关",
    re.IGNORECASE,
)
_WHOLE_NUMBER = re.compile(r"\d+(?:,\d{3})*")


class _Embedding(BaseEmbedding):
    embedder: Any

    def _get_text_embeddings(self, texts: list[str]) -> list[list[float]]:
        return list(self.embedder.embed_documents(texts).tolist())

    def _get_text_embedding(self, text: str) -> list[float]:
        return self._get_text_embeddings([text])[0]

    def _get_query_embedding(self, query: str) -> list[float]:
        return list(self.embedder.embed_queries([query])[0].tolist())

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return self._get_query_embedding(query)


class _ChatModel(CustomLLM):
    client: Any
    window: int

    @property
    def metadata(self) -> LLMMetadata:
        return LLMMetadata(context_window=self.window, model_name=self.client.model)

    def complete(self, prompt: str, formatted: bool = False, **kwargs: Any) -> CompletionResponse:
        return CompletionResponse(text=reply_to(self.client, prompt, self.metadata.num_output))

    def stream_complete(
        self, prompt: str, formatted: bool = False, **kwargs: Any
    ) -> CompletionResponseGen:
        yield self.complete(prompt)


def stock(
    papers: Mapping[str, Paper], embedder: Embedder, llm: LLM, window: int, top_k: int
) -> System:
    # The default SentenceSplitter needs nltk data, which nltk refuses to open under uv.
    splitter = TokenTextSplitter(
        chunk_size=DEFAULT_CITATION_CHUNK_SIZE, chunk_overlap=DEFAULT_CITATION_CHUNK_OVERLAP
    )
    index = VectorStoreIndex(
        [_node(paper) for paper in papers.values()],
        embed_model=_Embedding(embedder=embedder, embed_batch_size=256),
        transformations=[splitter],
    )
    model = _ChatModel(client=llm, window=window)
    engine = CitationQueryEngine.from_args(
        index, llm=model, text_splitter=splitter, similarity_top_k=top_k
    )

    def reply(question: Question) -> Reply:
        chat = CondenseQuestionChatEngine.from_defaults(engine, llm=model)
        try:
            responses = [chat.chat(text) for text in (*question.history, question.question)]
        except LLMError as error:
            return Reply(status="error", text="", notices=(str(error),))
        shown = [source.node.ref_doc_id or "" for source in responses[-1].source_nodes]
        return read_reply(responses[-1].response, shown, question.question)

    return reply


def _node(paper: Paper) -> TextNode:
    text = paper.abstract if paper.title_derived else f"{paper.title}\n{paper.abstract}"
    source = Document(id_=paper.id).as_related_node_info()
    return TextNode(text=text, relationships={NodeRelationship.SOURCE: source})


def read_reply(text: str, shown: Sequence[str], question: str) -> Reply:
    """A free-text reply as a scorable one, blind to the gold. `shown[0]` is Source 1's paper."""
    cited = _cited(text, shown)
    parts = _sentences_with_markers(text)
    refusals = [bool(_REFUSAL.search(part)) for part in parts]
    related = tuple(paper for paper in dict.fromkeys(shown) if paper not in cited)
    if not parts or refusals[0] or (any(refusals) and not cited):
        return Reply(
            status="not_stated" if cited else "not_found", text=text, sources=cited, related=related
        )
    asked = _WHOLE_NUMBER.findall(question)
    numbers = [n for n in _WHOLE_NUMBER.findall(without_markers(text)) if n not in asked]
    return Reply(
        status="answered",
        text=text,
        sources=cited,
        related=related,
        statements=tuple(Statement(text=part, cited=_cited(part, shown)) for part in parts),
        count=int(numbers[0].replace(",", "")) if numbers else None,
    )


def _sentences_with_markers(text: str) -> list[str]:
    """A marker after the full stop belongs to the sentence before it."""
    text = re.sub(r"([.!?])((?: *[\[【][\d, –-]+[\]】])+)", r"\2\1", text)
    return [sentence for line in text.splitlines() for sentence in sentences(line.strip())]


def _cited(text: str, shown: Sequence[str]) -> tuple[str, ...]:
    ranges = [
        (int(first), int(last or first))
        for marker in MARKER.findall(text)
        for first, last in re.findall(r"(\d+)(?:\s*[–-]\s*(\d+))?", marker)
    ]
    return tuple(
        dict.fromkeys(
            paper
            for n, paper in enumerate(shown, 1)
            if any(first <= n <= last for first, last in ranges)
        )
    )
