"""Judges whether a premise entails a hypothesis, leaves it open, or contradicts it."""

from collections.abc import Sequence

import numpy as np

from rag.models.cache import load_network
from rag.models.card import ENTAILMENT_LABELS
from rag.models.network import Floats, Network, softmax
from rag.settings import Settings


class Entailment:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._columns = [network.card.labels.index(label) for label in ENTAILMENT_LABELS]

    def probabilities(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """For each (premise, hypothesis), a row of entail, neutral, contradict."""
        if not pairs:
            return np.empty((0, 3), dtype=np.float32)
        return softmax(self._network.run(pairs))[:, self._columns]


def load_entailment(settings: Settings) -> Entailment:
    return Entailment(load_network(settings.entailment, "entailment", settings))
