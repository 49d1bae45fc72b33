"""The sentences of an abstract that come closest to some words."""

from collections.abc import Sequence

import numpy as np

from rag.answer import Evidence
from rag.answering.aspects import BOILERPLATE, gist, sentences_of
from rag.library.store import Store
from rag.paper import Paper
from rag.retrieval.weights import coverage, term_weights
from rag.text.formulas import plain
from rag.text.terms import is_chinese


def by_words(text: str, papers: Sequence[Paper], store: Store) -> list[Evidence]:
    """One sentence for each paper. It runs no model, so it suits long lists."""
    weights = term_weights(text, store)

    def closest(paper: Paper) -> Evidence:
        main = gist(paper)
        return max(_prose(paper), key=lambda s: (round(coverage(weights, s.quote), 2), s == main))

    return [closest(paper) for paper in papers]


def by_meaning(text: str, paper: Paper, store: Store, count: int = 1) -> list[Evidence]:
    """Best first. Shared rare words count beside the embedder, which blurs names."""
    if is_chinese(text) and not store.embedder.multilingual:
        return by_words(text, [paper], store)
    sentences = _prose(paper)
    weights = term_weights(text, store)
    query = store.embedder.embed_queries([plain(text)])[0]
    scores = store.embedder.embed_documents([plain(s.quote) for s in sentences]) @ query
    main = gist(paper)
    scores += np.array([0.3 * coverage(weights, s.quote) + 0.08 * (s == main) for s in sentences])
    return [sentences[index] for index in np.argsort(-scores)[:count]]


def _prose(paper: Paper) -> list[Evidence]:
    sentences = sentences_of(paper)
    return [s for s in sentences if not BOILERPLATE.search(s.quote)] or sentences
