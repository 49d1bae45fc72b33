"""How much each word of a query tells papers apart."""

import math
from collections.abc import Mapping

from rag.library.store import Store
from rag.text.formulas import plain
from rag.text.terms import terms


def term_weights(text: str, store: Store) -> dict[str, float]:
    """Inverse document frequency, from near 0 for a term in every paper to 1 for one in none."""
    size = len(store) + 1
    frequency = store.frequency(list(dict.fromkeys(terms(text))))
    return {t: math.log(size / (n + 0.5)) / math.log(2 * size) for t, n in frequency.items()}


def coverage(weights: Mapping[str, float], text: str) -> float:
    """The share of the weight that the text has."""
    present = set(terms(plain(text)))
    return sum(w for term, w in weights.items() if term in present) / (sum(weights.values()) or 1)
