"""Runs a prepared model: text in, the graph's output out."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rag.errors import ModelError
from rag.models.card import GRAPH_FILE, TOKENIZER_FILE, WORDS_FILE, Card

if TYPE_CHECKING:
    from tokenizers import Encoding

Floats = NDArray[np.float32]
Text = str | tuple[str, str]

MAX_THREADS = 16
# No token is this long, so cutting here spares the tokenizer text that could never fit.
MAX_CHARACTERS_PER_TOKEN = 100


class Network:
    """Texts run one at a time without padding, each on one thread.

    That is faster on a CPU than batches, and a text's result never depends on its neighbours.
    """

    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, on import
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        self.card = Card.read(folder)
        self._tokenizer = Tokenizer.from_file(folder / TOKENIZER_FILE).compile()
        self._truncation = Truncation(self.card.max_tokens)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # a pattern would be kept for every length of text
        options.log_severity_level = 4
        self._words: NDArray[np.float16] | None = None
        if self.card.precision != "published":
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            self._words = np.load(folder / WORDS_FILE, mmap_mode="r")
        self._session = onnxruntime.InferenceSession(
            str(folder / GRAPH_FILE), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [item.name for item in self._session.get_inputs()]
        outputs = [item.name for item in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def count_tokens(self, text: str, *, special: bool = False) -> int:
        encoding = self._tokenizer.encode(
            self._readable(text),
            add_special_tokens=special,
            encode_special_tokens=True,
            padding=None,
            truncation=None,
        )
        return len(encoding)

    def run(self, texts: Sequence[Text]) -> Floats:
        """One row for each text or pair of texts. There must be at least one."""
        return np.stack(self.run_each(texts))

    def run_each(self, texts: Sequence[Text]) -> list[Floats]:
        threads = min(len(texts), _cores(), MAX_THREADS)
        if threads <= 1:
            return [self._run_one(text) for text in texts]
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(self._run_one, texts))

    def encode(self, text: Text) -> "Encoding":
        """The tokens that the model is given: cut to its window, with the special tokens."""
        limit = self.card.max_tokens * MAX_CHARACTERS_PER_TOKEN
        return self._tokenizer.encode(
            self._readable(text[:limit])
            if isinstance(text, str)
            else [self._readable(part[:limit]) for part in text],
            encode_special_tokens=True,  # "[SEP]" in an abstract is text
            padding=None,
            truncation=self._truncation,
        )

    def spell(self, token: int) -> str:
        return self._tokenizer.decode([token])

    def _run_one(self, text: Text) -> Floats:
        encoding = self.encode(text)
        ids = np.array([encoding.ids], dtype=np.int64)
        feed = {
            "input_ids": ids,
            "token_type_ids": np.array([encoding.type_ids], dtype=np.int64),
            "attention_mask": np.ones_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
            "words": None if self._words is None else self._words[ids].astype(np.float32),
        }
        try:
            outputs = self._session.run([self._output], {name: feed[name] for name in self._inputs})
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ModelError(
                f"The model {self.card.name} failed to run ({one_line(error)}). Choose another."
            ) from error
        rows: Floats = outputs[0][0].astype(np.float32, copy=False)
        return (
            rows
            if rows.ndim == 1 or self.card.pooling == "none"
            else _pool(rows, self.card.pooling)
        )

    def _readable(self, text: str) -> str:
        text = text.encode(errors="replace").decode()  # the tokenizer refuses lone surrogates
        return text.lower() if self.card.lower_case else text


def one_line(error: BaseException) -> str:
    return " ".join(str(error).split())[:200] or type(error).__name__


def unit_rows(vectors: Floats) -> Floats:
    lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return np.asarray(vectors / lengths, dtype=np.float32)


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), dtype=np.float32)


def _pool(rows: Floats, pooling: str) -> Floats:
    if pooling in ("cls", "lasttoken"):
        return np.array(rows[0 if pooling == "cls" else -1])
    return np.asarray(rows.max(axis=0) if pooling == "max" else rows.mean(axis=0))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
