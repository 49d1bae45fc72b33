"""The graph of BERT and its close kin: RoBERTa, XLM-R, DistilBERT and MPNet."""

from typing import Any

import numpy as np

from rag.models.building.graph import Graph

MODEL_TYPES = ("bert", "roberta", "xlm-roberta", "camembert", "distilbert", "mpnet")


def fits(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") in MODEL_TYPES
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def first_position(config: dict[str, Any]) -> int:
    """RoBERTa and its heirs number their tokens from after the padding token's id."""
    after_padding = config.get("model_type") in ("roberta", "xlm-roberta", "camembert", "mpnet")
    return config.get("pad_token_id", 1) + 1 if after_padding else 0


def encode(graph: Graph, *, first_token_only: bool) -> str:
    weights, layers = graph.weights, graph.config["num_hidden_layers"]
    positions = weights["embeddings.position_embeddings.weight"][first_position(graph.config) :]
    x = graph.op("Add", "words", graph.op("Slice", positions, [0], graph.token_count()))
    types = weights.get("embeddings.token_type_embeddings.weight")
    if types is not None:
        rows = types[0] if len(types) == 1 else graph.op("Gather", types, "token_type_ids")
        x = graph.op("Add", x, rows)
    x = graph.norm(x, "embeddings.LayerNorm")
    bias = _distance_bias(graph, len(positions)) if graph.config["model_type"] == "mpnet" else ""
    for number in range(layers):
        layer = f"encoder.layer.{number}"
        key = graph.linear(x, f"{layer}.attention.self.key")
        value = graph.linear(x, f"{layer}.attention.self.value")
        if first_token_only and number == layers - 1:
            x, bias = graph.first(x), bias and graph.first(bias, axis=2)
        query = graph.linear(x, f"{layer}.attention.self.query")
        x = graph.finish_layer(x, graph.attend(query, key, value, bias), layer)
    return x


def classify(graph: Graph) -> str:
    activation = "Relu" if graph.config["model_type"] == "distilbert" else "Tanh"
    pooled = graph.linear(encode(graph, first_token_only=True), "pooler.dense", exact=True)
    return graph.linear(graph.op(activation, pooled), "classifier", exact=True)


def mark_span(graph: Graph) -> str:
    """For each token, the logits that an answer starts and ends there."""
    return graph.linear(encode(graph, first_token_only=False), "qa_outputs", exact=True)


def _distance_bias(graph: Graph, max_tokens: int) -> str:
    """MPNet's attention bias: 16 buckets each way, exact below 8 tokens and logarithmic to 128."""
    offsets = np.arange(1 - max_tokens, max_tokens)
    distance = np.abs(offsets)
    far = 8 + (2 * np.log2(np.maximum(distance, 8) / 8)).astype(np.int64)
    buckets = 16 * (offsets < 0) + np.where(distance < 8, distance, np.minimum(far, 15))
    table = graph.weights["encoder.relative_attention_bias.weight"][buckets].T[None]
    return graph.op("Gather", table, graph.offsets(max_tokens), axis=2)
