"""The graph of a DeBERTa-v3 classifier, whose attention also reads the distance between tokens."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rag.models.building.graph import Graph
from rag.models.network import Floats


def fits(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") == "deberta-v2"
        and config.get("hidden_act") == config.get("pooler_hidden_act", "gelu") == "gelu"
        and config.get("norm_rel_ebd") == "layer_norm"
        and config.get("share_att_key") is True
        and config.get("position_biased_input") is False
        and config.get("position_buckets", 0) > 0
        and "c2p" in config.get("pos_att_type", "")
        and "p2c" in config.get("pos_att_type", "")
        and not config.get("conv_kernel_size")
        and not config.get("type_vocab_size")
    )


def classify(graph: Graph) -> str:
    op, config = graph.op, graph.config
    layers, max_tokens = config["num_hidden_layers"], config["max_position_embeddings"]
    buckets = op("Gather", _buckets(config), graph.offsets(max_tokens))
    # A short text reaches few of the distances, so only those are multiplied.
    low = op("Reshape", op("ReduceMin", buckets), [1])
    high = op("Add", op("Reshape", op("ReduceMax", buckets), [1]), 1)
    by_query = op("Expand", op("Sub", buckets, low), [1, graph.heads, 1, 1])
    by_key = op("Transpose", by_query, perm=[0, 1, 3, 2])
    distances = _distance_vectors(graph)
    scale = (3 * graph.width // graph.heads) ** -0.5

    def against_distances(content: str, projection: str, index: str) -> str:
        table = distances @ graph.weights[f"{projection}.weight"].T
        table = (table + graph.weights[f"{projection}.bias"]) * scale
        table = table.reshape(len(table), graph.heads, -1).transpose(1, 2, 0)
        split = op("Transpose", op("Reshape", content, [0, 0, graph.heads, -1]), perm=[0, 2, 1, 3])
        scores = op("MatMul", split, op("Slice", table, low, high, [2]))
        return op("GatherElements", scores, index, axis=3)

    x = graph.norm("words", "embeddings.LayerNorm")
    for number in range(layers):
        layer = f"encoder.layer.{number}"
        own = f"{layer}.attention.self"
        key, value = graph.linear(x, f"{own}.key_proj"), graph.linear(x, f"{own}.value_proj")
        if number == layers - 1:  # the classifier reads only the first token
            x, by_query, by_key = graph.first(x), graph.first(by_query, 2), graph.first(by_key, 3)
        query = graph.linear(x, f"{own}.query_proj")
        from_query = against_distances(query, f"{own}.key_proj", by_query)
        from_key = against_distances(key, f"{own}.query_proj", by_key)
        bias = op("Add", from_query, op("Transpose", from_key, perm=[0, 1, 3, 2]))
        attended = graph.attend(query, key, value, bias, scale=3**-0.5)
        # A few huge activations reach the second feed-forward matrix; int8 would drown the rest.
        x = graph.finish_layer(x, attended, layer, exact_output=True)
    pooled = op("Gelu", graph.linear(x, "pooler.dense", exact=True))
    return graph.linear(pooled, "classifier", exact=True)


def _buckets(config: dict[str, Any]) -> NDArray[np.int64]:
    """The row of the distance table for each offset: exact when near, logarithmic when far."""
    max_tokens, span = config["max_position_embeddings"], config["position_buckets"]
    reach = config.get("max_relative_positions", -1)
    reach, near = reach if reach > 0 else max_tokens, span // 2
    offsets = np.arange(1 - max_tokens, max_tokens)
    share = np.log(np.maximum(np.abs(offsets), near) / near) / np.log((reach - 1) / near)
    far = np.sign(offsets) * (np.ceil(share * (near - 1)) + near)
    rows = np.where(np.abs(offsets) <= near, offsets, far) + span
    return np.asarray(np.clip(rows, 0, 2 * span - 1), dtype=np.int64)


def _distance_vectors(graph: Graph) -> Floats:
    table = graph.weights["encoder.rel_embeddings.weight"]
    spread = np.sqrt(table.var(axis=1, keepdims=True) + graph.config["layer_norm_eps"])
    normed = (table - table.mean(axis=1, keepdims=True)) / spread
    gain, shift = (graph.weights[f"encoder.LayerNorm.{part}"] for part in ("weight", "bias"))
    return np.asarray(normed * gain + shift, dtype=np.float32)
