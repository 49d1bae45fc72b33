"""Fills a folder with a model's graph, tokenizer and card, and tries them out."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rag.errors import ModelError
from rag.models.building import bert, deberta
from rag.models.building.graph import Graph
from rag.models.building.published import WEIGHTS_FILE, read_card, read_config, read_weights
from rag.models.building.source import Source
from rag.models.card import ENTAILMENT_LABELS, GRAPH_FILE, TOKENIZER_FILE, WORDS_FILE, Card, Task
from rag.models.network import Floats, Network, Text, one_line, softmax, unit_rows

ONNX_FILES = ("onnx/model.onnx", "model.onnx")
MIN_COSINE = 0.98
MAX_LOGIT_ERROR = 0.5  # on average
MAX_PROBABILITY_ERROR = 0.1

_ABSTRACT = (
    "Long prompts fill the memory of a language model. We prune the attention cache while "
    "decoding, which cuts memory use by 40% and leaves accuracy on six benchmarks unchanged."
)
_TRIALS = (
    "Pruning the cache saves memory.",
    "Accuracy falls on every benchmark.",
    "How much memory does cache pruning save?",
    "Wheat yields rose after a wet spring in the northern provinces.",
)


def build(source: Source, task: Task, folder: Path) -> None:
    try:
        _build(source, task, folder)
    except (ModelError, OSError):
        raise
    except Exception as error:  # a stranger's files can fail in any of four libraries
        cause = f"its files lack {error}" if isinstance(error, KeyError) else one_line(error)
        raise ModelError(
            f"Cannot use {source.name} as the {task}: {cause}. Set RAG_{task.upper()} to a "
            f"BERT-family {task} with {WEIGHTS_FILE}, or to one with {ONNX_FILES[0]}."
        ) from error


def _build(source: Source, task: Task, folder: Path) -> None:
    config = read_config(source)
    card = read_card(source, config, task)
    if task == "entailment" and sorted(card.labels) != sorted(ENTAILMENT_LABELS):
        raise ValueError(f"its labels are not {', '.join(ENTAILMENT_LABELS)}")
    if task == "reranker" and len(card.labels) > 2:
        raise ValueError("it has more than two labels")
    if not source.has(TOKENIZER_FILE):
        raise ValueError(f"it has no {TOKENIZER_FILE}")
    shutil.copyfile(source.path(TOKENIZER_FILE), folder / TOKENIZER_FILE)
    known = bert.fits(config) or (task in ("reranker", "entailment") and deberta.fits(config))
    if known and source.has(WEIGHTS_FILE):
        card = _write_graph(read_weights(source), config, card, task, folder)
    else:
        _copy_graph(source, config, folder)
    width = _try_out(card, task, folder).shape[1]
    if task in ("reranker", "reader") and width > 2:
        raise ValueError("it gives vectors, not scores")
    replace(card, dimension=width).write(folder)


def _write_graph(
    weights: dict[str, Floats], config: dict[str, Any], card: Card, task: Task, folder: Path
) -> Card:
    """In int8, unless that strays from fp32 on the trial texts."""
    np.save(folder / WORDS_FILE, weights["embeddings.word_embeddings.weight"].astype(np.float16))

    def write(peaks: Floats | None = None, *, measure: bool = False) -> Floats:
        graph = Graph(weights, config, peaks)
        output = _output(graph, card, task)
        graph.save(graph.peaks() if measure else output, folder / GRAPH_FILE)
        return _try_out(replace(card, precision="fp32"), task, folder)

    peaks = write(measure=True).max(axis=0)
    if _agree(write(), write(peaks), task):
        return replace(card, precision="int8")
    write()
    return replace(card, precision="fp32")


def _output(graph: Graph, card: Card, task: Task) -> str:
    if task == "embedder":
        return bert.encode(graph, first_token_only=card.pooling == "cls")
    if task == "reader":
        return bert.mark_span(graph)
    return bert.classify(graph) if bert.fits(graph.config) else deberta.classify(graph)


def _copy_graph(source: Source, config: dict[str, Any], folder: Path) -> None:
    file = next(filter(source.has, ONNX_FILES), None)
    if file is None:
        raise ValueError(f"it is a {config.get('model_type')} model with no graph to run")
    shutil.copyfile(source.path(file), folder / GRAPH_FILE)
    for weights in filter(source.has, (f"{file}_data", f"{file}.data")):
        shutil.copyfile(source.path(weights), folder / Path(weights).name)


def _try_out(card: Card, task: Task, folder: Path) -> Floats:
    card.write(folder)
    texts: list[Text] = [_ABSTRACT, *_TRIALS]
    if task != "embedder":
        texts = [(_ABSTRACT, t) if task == "entailment" else (t, _ABSTRACT) for t in _TRIALS]
    return np.vstack(Network(folder).run_each(texts))


def _agree(exact: Floats, rounded: Floats, task: Task) -> bool:
    if task == "embedder":
        return bool((unit_rows(exact) * unit_rows(rounded)).sum(axis=1).min() >= MIN_COSINE)
    if task != "entailment":
        return bool(np.abs(exact - rounded).mean() <= MAX_LOGIT_ERROR)
    return bool(np.abs(softmax(exact) - softmax(rounded)).max() <= MAX_PROBABILITY_ERROR)
