"""Writes an ONNX graph from a transformer's weights, one layer at a time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from rag.models.network import Floats

# With 7-bit weights, the 16-bit sums of processors without VNNI cannot overflow.
WEIGHT_RANGE = 63
# How much of a channel's peak is moved from the input into the weights (SmoothQuant's alpha).
SMOOTHING = 0.4
_FUSED = {"DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"}


class Graph:
    """Each method adds nodes and returns the name of their output, shaped (1, tokens, width).

    Without `peaks` the graph is fp32. With the result of an fp32 graph's `peaks()`, it is int8.
    """

    def __init__(
        self, weights: Mapping[str, Floats], config: dict[str, Any], peaks: Floats | None = None
    ) -> None:
        self.weights, self.config = weights, config
        self._peaks = peaks
        self._channels: dict[str, slice] = {}  # where each rounded input lies in the peaks
        self._evened: dict[str, str] = {}
        self.heads: int = config["num_attention_heads"]
        self.width: int = config["hidden_size"]
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of an earlier output, or a constant."""
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        output = f"{kind}_{len(self._nodes)}"
        domain = "com.microsoft" if kind in _FUSED else ""
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def linear(self, x: str, name: str, *, exact: bool = False) -> str:
        matrix, bias = self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"]
        if not exact and x not in self._channels:
            start = max((place.stop for place in self._channels.values()), default=0)
            self._channels[x] = slice(start, start + len(matrix))
        if exact or self._peaks is None:
            return self.op("Add", self.op("MatMul", x, matrix), bias)
        # One scale rounds the whole input, so its few loud channels are turned down first.
        peaks = self._peaks[self._channels[x]]
        loudness = np.maximum(peaks, max(float(np.median(peaks)), 1e-6)) ** SMOOTHING
        if x not in self._evened:
            self._evened[x] = self.op("Mul", x, 1 / loudness)
        matrix = (matrix * loudness[:, None]).astype(np.float32)
        scale = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / WEIGHT_RANGE
        rounded = np.round(matrix / scale).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", self._evened[x], rounded, scale, "", bias)

    def peaks(self) -> str:
        """The largest magnitude in each channel of every input that int8 would round."""
        sizes = [self.op("Abs", x) for x in self._channels]
        peaks = [self.op("ReduceMax", size, axes=[1], keepdims=0) for size in sizes]
        return self.op("Concat", *peaks, axis=1)

    def norm(self, x: str, name: str, residual: str | None = None) -> str:
        if residual:  # two nodes run faster than the fused SkipLayerNormalization
            x = self.op("Add", x, residual)
        parameters = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return self.op("LayerNormalization", x, *parameters, epsilon=epsilon)

    def attend(self, query: str, key: str, value: str, bias: str = "", scale: float = 1.0) -> str:
        scale *= (self.width // self.heads) ** -0.5
        inputs = (query, key, value, "", "", bias)
        return self.op("MultiHeadAttention", *inputs, num_heads=self.heads, scale=scale)

    def finish_layer(self, x: str, attended: str, layer: str, *, exact_output: bool = False) -> str:
        """All of a layer that follows its attention."""
        mixed = self.linear(attended, f"{layer}.attention.output.dense")
        x = self.norm(mixed, f"{layer}.attention.output.LayerNorm", x)
        inner = self.op("Gelu", self.linear(x, f"{layer}.intermediate.dense"))
        output = self.linear(inner, f"{layer}.output.dense", exact=exact_output)
        return self.norm(output, f"{layer}.output.LayerNorm", x)

    def first(self, x: str, axis: int = 1) -> str:
        return self.op("Slice", x, [0], [1], [axis])

    def token_count(self) -> str:
        return self.op("Shape", "words", start=1, end=2)

    def offsets(self, max_tokens: int) -> str:
        """The matrix of i - j for tokens i and j, shifted to start at 0."""
        places = self.op("Slice", np.arange(max_tokens), [0], self.token_count())
        rows = self.op("Add", self.op("Unsqueeze", places, [1]), max_tokens - 1)
        return self.op("Sub", rows, places)

    def save(self, output: str, path: Path) -> None:
        inputs = [
            helper.make_tensor_value_info("words", TensorProto.FLOAT, [1, "n", self.width]),
            helper.make_tensor_value_info("token_type_ids", TensorProto.INT64, [1, "n"]),
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
