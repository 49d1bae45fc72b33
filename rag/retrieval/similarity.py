"""Cosines on one scale, whatever the embedder: about 0 for unrelated texts, 1 for the same."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

from rag.library.store import Store
from rag.settings import DEFAULT_EMBEDDER

_QUESTIONS = ("How are image classifiers pruned?", "Which treatments lower blood pressure?")
_UNRELATED = (
    "We survey the pottery found in three Bronze Age graves and date it by its glaze.",
    "Central banks raised interest rates, and house prices fell in the following year.",
    "A proof is given that every such polynomial has a real root in the unit interval.",
)
_floors: WeakKeyDictionary[Store, dict[str, float]] = WeakKeyDictionary()


def rescaled(cosines: Mapping[str, float], store: Store) -> dict[str, float]:
    """E5 puts unrelated texts at 0.7, which would mute the vectors and pass every threshold."""
    name, floors = store.embedder_name, _floors.setdefault(store, {DEFAULT_EMBEDDER: 0.0})
    if name not in floors:
        embedder = store.embedder
        unrelated = embedder.embed_queries(_QUESTIONS) @ embedder.embed_documents(_UNRELATED).T
        floors[name] = min(max(float(unrelated.mean()), 0.0), 0.9)
    return {id_: (cosine - floors[name]) / (1 - floors[name]) for id_, cosine in cosines.items()}
