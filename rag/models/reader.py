"""Marks the words of a text that answer a question, or finds that none do."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rag.models.cache import load_network
from rag.models.network import Floats, Network
from rag.settings import Settings
from rag.text.terms import fold

MAX_ANSWER_TOKENS = 40


@dataclass(frozen=True)
class Reading:
    """The likeliest answer is `text[start:end]`. It beats "no answer" if `score > null_score`.

    The last three fields have an entry for each token of the text that fit the model's window.
    """

    start: int
    end: int
    score: float
    null_score: float
    token_spans: list[tuple[int, int]]
    start_logits: Floats
    end_logits: Floats

    def best_within(self, start: int, end: int) -> tuple[int, int, float] | None:
        """The likeliest answer inside `text[start:end]`: its start, its end and its score."""
        inside = [i for i, (at, _) in enumerate(self.token_spans) if start <= at < end]
        if not inside:
            return None
        lengths = np.arange(len(inside)) - np.arange(len(inside))[:, None]
        allowed = (lengths >= 0) & (lengths < MAX_ANSWER_TOKENS)
        sums = self.start_logits[inside][:, None] + self.end_logits[inside]
        i, j = divmod(int(np.where(allowed, sums, -np.inf).argmax()), len(inside))
        return self.token_spans[inside[i]][0], self.token_spans[inside[j]][1], float(sums[i, j])


class Reader:
    def __init__(self, network: Network) -> None:
        self._network = network

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        """A reading for each (question, text)."""
        return list(map(self._reading, pairs, self._network.run_each(pairs)))

    def _reading(self, pair: tuple[str, str], logits: Floats) -> Reading:
        *tokens, separator = self._network.encode(pair).ids
        first = len(tokens) - tokens[::-1].index(separator)
        spans = list(_locate(map(self._network.spell, tokens[first:]), pair[1]))
        starts, ends = logits[first:-1].T
        null_score = float(logits[0].sum())
        if not spans:
            return Reading(0, 0, -np.inf, null_score, spans, starts, ends)
        lengths = np.arange(len(spans)) - np.arange(len(spans))[:, None]
        allowed = (lengths >= 0) & (lengths < MAX_ANSWER_TOKENS)
        scores = np.where(allowed, starts[:, None] + ends, -np.inf)
        i, j = divmod(int(scores.argmax()), len(spans))
        score = float(scores[i, j])
        return Reading(spans[i][0], spans[j][1], score, null_score, spans, starts, ends)


def load_reader(settings: Settings) -> Reader:
    return Reader(load_network(settings.reader, "reader", settings))


def _locate(tokens: Iterable[str], text: str) -> Iterator[tuple[int, int]]:
    """Where each token stands in the text, which the tokenizer does not tell."""
    letters, place = _same_length_fold(text), 0
    for token in tokens:
        # A token may hold only some bytes of a character, or stand for an unknown word.
        piece = _same_length_fold(token.strip().removeprefix("##").strip("\ufffd"))
        start = letters.find(piece, place) if piece else -1
        if start < 0:
            yield place, place
        else:
            place = start + len(piece)
            yield start, place


def _same_length_fold(text: str) -> str:
    return text.lower() if text.isascii() else "".join(fold(c)[:1] or c for c in text)
