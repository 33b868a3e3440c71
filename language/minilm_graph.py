"""MiniLM's published int8 weights, rewired as a graph that is faster and independent of its batch.

The published graph rescales activations for each call, so a post's vector depends on its neighbours.
This one has fixed scales, and takes texts of equal length, which need no mask.
"""

from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray

from .minilm_onnx import Graph

Range = tuple[float, float]

_HEADS = 12
_TAGGER_LAYERS = (1, 3)
# For each layer, the ranges of the inputs to attention, its projection, the expansion and the contraction:
# those seen on CrisisLex T6 posts, narrowed for as long as that raised the cosine to the float32 model.
_RANGES = (
    ((-2.7, 6.3), (-3.3, 2.5), (-3.4, 12.0), (-0.2, 10.5)),
    ((-5.0, 8.1), (-2.7, 2.8), (-6.7, 22.7), (-0.2, 11.5)),
    ((-5.2, 8.0), (-2.5, 2.7), (-11.5, 20.8), (-0.2, 13.2)),
    ((-4.9, 9.7), (-2.8, 2.9), (-12.2, 21.6), (-0.2, 13.7)),
    ((-5.5, 10.5), (-2.7, 2.8), (-14.1, 21.6), (-0.2, 6.8)),
    ((-5.2, 9.9), (-3.4, 3.7), (-11.9, 13.3), (-0.2, 6.9)),
)


def build_graph(published: Path) -> bytes:
    """A model from `ids` (texts, pieces) to the last layer's states and the states that the tagger reads."""
    graph = _Bert(onnx.load(published).graph)
    states = [graph.embed("ids")]
    for number, ranges in enumerate(_RANGES):
        states.append(graph.layer(states[-1], f"encoder.layer.{number}", ranges))
    for_tagger = graph.add("Concat", *(states[number + 1] for number in _TAGGER_LAYERS), axis=-1)
    return graph.serialize({"ids": (np.int64, ["texts", "pieces"])}, [states[-1], for_tagger])


class _Bert(Graph):
    def __init__(self, published: onnx.GraphProto) -> None:
        super().__init__()
        self._weights = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in published.initializer}
        self._matrices = {
            node.name: node.input[1].removesuffix("_quantized")
            for node in published.node
            if node.op_type == "MatMulInteger"
        }

    def embed(self, ids: str) -> str:
        table, scale, zero = self._quantized("embeddings.word_embeddings.weight")
        words = self.add("DequantizeLinear", self.add("Gather", table, ids), scale, zero)
        positions = self._table("position") + self._table("token_type")[0]
        used = self.add("Slice", positions, np.array([0]), self.add("Shape", ids, start=1))
        return self._add_and_norm(words, used, "embeddings")

    def layer(self, states: str, name: str, ranges: tuple[Range, ...]) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        projected = self._dense(states, ranges[0], *parts)
        attended = self.add("Attention", *projected, q_num_heads=_HEADS, kv_num_heads=_HEADS)
        [update] = self._dense(attended, ranges[1], f"{name}.attention.output.dense")
        states = self._add_and_norm(update, states, f"{name}.attention.output")
        [expanded] = self._dense(states, ranges[2], f"{name}.intermediate.dense")
        [update] = self._dense(self.add("com.microsoft.Gelu", expanded), ranges[3], f"{name}.output.dense")
        return self._add_and_norm(update, states, f"{name}.output")

    def _dense(self, states: str, limits: Range, *names: str) -> list[str]:
        """Quantise the states once, and apply each named layer to them.

        The weights span only 7 bits, so products cannot saturate on processors without VNNI.
        """
        low, high = limits
        scale = np.array((high - low) / 255, np.float32)
        zero = np.array(round(-low / float(scale)), np.uint8)
        quantized = self.add("QuantizeLinear", states, scale, zero)
        outputs = []
        for name in names:
            matrix, column_scales, _ = self._quantized(self._matrices[_product_node(name)])
            inputs = (quantized, matrix, scale, column_scales, zero, "", self._weights[f"{name}.bias"])
            outputs.append(self.add("com.microsoft.MatMulIntegerToFloat", *inputs))
        return outputs

    def _add_and_norm(self, left: str, right: str, name: str) -> str:
        # ONNX Runtime's fused SkipLayerNormalization takes five times as long as these two.
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.add("LayerNormalization", self.add("Add", left, right), gain, bias, epsilon=1e-12)

    def _table(self, kind: str) -> NDArray:
        table, scale, zero = self._quantized(f"embeddings.{kind}_embeddings.weight")
        return (table.astype(np.float32) - zero) * scale

    def _quantized(self, name: str) -> list[NDArray]:
        return [self._weights[f"{name}_{part}"] for part in ("quantized", "scale", "zero_point")]


def _product_node(layer: str) -> str:
    """The published graph's name for the matrix product of a dense layer."""
    return "/" + layer.replace(".", "/").replace("layer/", "layer.") + "/MatMul_quant"
