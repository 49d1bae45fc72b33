"""Every paper on a topic, where search gives only the best few."""

from dataclasses import dataclass

from rag.library.store import Store
from rag.paper import Filters, Paper
from rag.retrieval.ranking import Finder
from rag.settings import Settings
from rag.text.terms import terms


@dataclass(frozen=True)
class Members:
    """Each list is ranked, best first."""

    central: list[Paper]
    borderline: list[Paper]

    @property
    def papers(self) -> list[Paper]:
        return self.central + self.borderline


def on_topic(
    topic: str, filters: Filters, store: Store, settings: Settings, find: Finder
) -> Members:
    return Members(store.get(store.having([terms(topic)], filters)), [])
