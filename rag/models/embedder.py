"""Texts as unit vectors."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from rag.models.cache import load_network
from rag.models.network import Floats, Network, unit_rows
from rag.settings import DEFAULT_EMBEDDER, Settings


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def dimension(self) -> int: ...

    @property
    def window(self) -> int:
        """How many tokens of a document fit, beside its prefix and the special tokens."""

    @property
    def multilingual(self) -> bool: ...

    def count_tokens(self, text: str) -> int: ...

    def embed_documents(self, texts: Sequence[str]) -> Floats: ...

    def embed_queries(self, texts: Sequence[str]) -> Floats: ...


class LocalEmbedder:
    def __init__(self, name: str, network: Network) -> None:
        self._network = network
        card = network.card
        self.name = name
        self.dimension = card.dimension
        self.window = card.max_tokens - network.count_tokens(card.document_prefix, special=True)
        self.multilingual = card.multilingual

    def count_tokens(self, text: str) -> int:
        return self._network.count_tokens(text)

    def embed_documents(self, texts: Sequence[str]) -> Floats:
        return self._embed(self._network.card.document_prefix, texts)

    def embed_queries(self, texts: Sequence[str]) -> Floats:
        return self._embed(self._network.card.query_prefix, texts)

    def _embed(self, prefix: str, texts: Sequence[str]) -> Floats:
        if not texts:
            return np.empty((0, self.dimension), dtype=np.float32)
        return unit_rows(self._network.run([prefix + text for text in texts]))


def load_embedder(name: str, settings: Settings) -> Embedder:
    # A library built with the default embedder, such as the starter, keeps running it here.
    if settings.embedder_url and (name != DEFAULT_EMBEDDER or name == settings.embedder):
        from rag.models.endpoint import endpoint_embedder

        return endpoint_embedder(name, settings.embedder_url, settings.embedder_key)
    return LocalEmbedder(name, load_network(name, "embedder", settings))
