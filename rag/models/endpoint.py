"""An embedder behind an OpenAI-compatible `/embeddings` address."""

from collections.abc import Sequence
from functools import cache, cached_property
from time import sleep
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx2
import numpy as np

from rag.errors import LLMError, ModelError
from rag.models.llm_endpoint import Endpoint
from rag.models.network import Floats, one_line, unit_rows
from rag.models.prefixes import known_prefixes
from rag.models.tokens import count_tokens

BATCH_SIZE = 32
RETRY_WAITS = (0.5, 2.0, 8.0)
MAX_WAIT = 60
# Servers do not tell their model's window. This fits 512 tokens of a less thrifty tokenizer.
WINDOW = 350

_BUSY = (408, 429, 500, 502, 503, 504)
_REMEDIES = {401: "RAG_EMBEDDER_KEY", 403: "RAG_EMBEDDER_KEY"}
_TRANSLATIONS = {
    "The treatment lowered blood pressure.": "该疗法降低了血压。",
    "Farmers harvest wheat in summer.": "农民在夏天收割小麦。",
    "The telescope observed a distant galaxy.": "望远镜观测到一个遥远的星系。",
}
_SAME_MEANING_MARGIN = 0.07


class EndpointEmbedder:
    window = WINDOW

    def __init__(self, name: str, address: str, key: str | None) -> None:
        self.name = name
        self._endpoint = Endpoint(address, key, "RAG_EMBEDDER_URL", "RAG_EMBEDDER_KEY")
        self._url = self._endpoint.url.removesuffix("/embeddings") + "/embeddings"
        self._query_prefix, self._document_prefix = known_prefixes(name)
        self._dimension = 0
        try:
            self._endpoint.redact("")  # rejects what is not a web address
        except LLMError as error:
            raise ModelError(str(error)) from error
        if key and not (key.isascii() and key.isprintable()):
            raise ModelError("RAG_EMBEDDER_KEY holds a character no key has. Copy the key again.")
        parts = urlsplit(address)
        login = unquote(parts.username or ""), unquote(parts.password or "")
        self._client = httpx2.Client(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            auth=login if parts.username else None,
            params=dict(parse_qsl(parts.query)),
            timeout=httpx2.Timeout(120, connect=5),
            trust_env=parts.hostname not in ("localhost", "127.0.0.1", "::1"),
        )

    @property
    def dimension(self) -> int:
        return self._dimension or self.embed_queries(["dimension"]).shape[1]

    @cached_property
    def multilingual(self) -> bool:
        """Whether it puts Chinese sentences clearly nearest to their own translations."""
        cosines = self.embed_queries(list(_TRANSLATIONS.values())) @ (
            self.embed_documents(list(_TRANSLATIONS)).T
        )
        nearest_other = (cosines - 2 * np.eye(len(cosines))).max(axis=1)
        return bool((cosines.diagonal() - nearest_other).min() > _SAME_MEANING_MARGIN)

    def count_tokens(self, text: str) -> int:
        return count_tokens(text)

    def embed_documents(self, texts: Sequence[str]) -> Floats:
        return self._embed(self._document_prefix, texts)

    def embed_queries(self, texts: Sequence[str]) -> Floats:
        return self._embed(self._query_prefix, texts)

    def _embed(self, prefix: str, texts: Sequence[str]) -> Floats:
        if not texts:
            return np.empty((0, self.dimension), dtype=np.float32)
        # Servers refuse an empty text, and JSON has no room for a lone surrogate.
        inputs = [(prefix + text or " ").encode(errors="replace").decode() for text in texts]
        batches = (inputs[at : at + BATCH_SIZE] for at in range(0, len(inputs), BATCH_SIZE))
        return unit_rows(np.vstack([self._vectors(batch) for batch in batches]))

    def _vectors(self, texts: list[str]) -> Floats:
        response = self._post(texts)
        try:
            rows = sorted(response.json()["data"], key=lambda row: row.get("index", 0))
            vectors = np.array([row["embedding"] for row in rows], dtype=np.float32)
        except (ValueError, KeyError, TypeError, AttributeError):
            vectors = np.empty(0, dtype=np.float32)
        whole = vectors.ndim == 2 and len(vectors) == len(texts) and np.isfinite(vectors).all()
        if not whole or not vectors.any(axis=1).all():
            raise self._error("did not send one vector for each text", "RAG_EMBEDDER_URL")
        if self._dimension not in (0, vectors.shape[1]):
            raise self._error("changed the size of its vectors", "which model the server runs")
        self._dimension = vectors.shape[1]
        return vectors

    def _post(self, texts: list[str]) -> httpx2.Response:
        body = {"model": self.name, "input": texts, "encoding_format": "float"}
        for wait in (*RETRY_WAITS, None):
            try:
                response = self._client.post(self._url, json=body)
            except httpx2.HTTPError as error:
                cause = f"cannot be reached ({one_line(error)})"
                raise self._error(cause, "that it is running, and RAG_EMBEDDER_URL") from None
            if wait is None or response.status_code not in _BUSY:
                break
            asked = response.headers.get("Retry-After", "")
            sleep(min(int(asked), MAX_WAIT) if asked.isdecimal() else wait)
        if not response.is_success:
            said = " ".join(self._endpoint.redact(response.text).split())[:200]
            remedy = _REMEDIES.get(response.status_code, "the server, and RAG_EMBEDDER")
            raise self._error(f"answered {response.status_code} ({said})", remedy)
        return response

    def _error(self, cause: str, remedy: str) -> ModelError:
        return ModelError(f"The embedder {self.name} at {self._url} {cause}. Check {remedy}.")


@cache
def endpoint_embedder(name: str, address: str, key: str | None) -> EndpointEmbedder:
    return EndpointEmbedder(name, address, key)
