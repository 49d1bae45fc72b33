"""Scores how well each text answers a query, by reading the two together."""

from collections.abc import Sequence

import numpy as np

from rag.models.cache import load_network
from rag.models.network import Floats, Network
from rag.settings import Settings


class Reranker:
    def __init__(self, network: Network) -> None:
        self._network = network

    def score(self, query: str, texts: Sequence[str]) -> Floats:
        """A logit for each text: higher is more relevant."""
        if not texts:
            return np.empty(0, dtype=np.float32)
        logits = self._network.run([(query, text) for text in texts])
        return logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]


def load_reranker(settings: Settings) -> Reranker:
    return Reranker(load_network(settings.reranker, "reranker", settings))
