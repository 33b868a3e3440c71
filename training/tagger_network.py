"""The tagger's head: fitted with NumPy, and written as an ONNX graph."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax
from tagger_data import UNKNOWN, Example

from crisisrank.language.minilm import load_minilm
from crisisrank.language.minilm_onnx import Graph
from crisisrank.language.tagger_head import KINDS, LABELS, REACH, SHAPES, head_inputs, shapes

UNITS = 128
EPOCHS = 4
BATCH = 32  # posts
RATE = 0.003
DECAY = 0.05
INPUT_DROPOUT, DROPOUT = 0.25, 0.15
CASINGS = (0.8, 0.16, 0.04)  # how often a post is read as typed, in lower case and in capitals
STEP = 1 / 16  # states are kept as bytes, so that all of them fit in a gigabyte
_WIDTH = 2 * REACH + 1

Weights = dict[str, NDArray[np.float32]]


@dataclass(frozen=True)
class Rows:
    """One example as the head reads it, with the empty rows that follow it."""

    states: NDArray[np.int8]  # in units of STEP
    shapes: NDArray[np.int16]  # for each casing; MiniLM's states are the same for all
    labels: NDArray[np.int8]


def rows_of(example: Example) -> Rows:
    inputs = head_inputs(load_minilm().read_words([example.words]))
    states = inputs["states"][inputs["pieces"][:, REACH:]].sum(axis=0)
    casings = [
        [*shapes(list(map(case, example.words))), *[0] * REACH] for case in (str, str.lower, str.upper)
    ]
    labels = np.concatenate([example.labels, np.full((REACH, len(KINDS)), UNKNOWN, np.int8)])
    return Rows((states / STEP).round().clip(-127, 127).astype(np.int8), np.array(casings, np.int16), labels)


def fit(examples: Sequence[Rows]) -> Weights:
    """AdamW on the cross-entropy of the known labels, at a rate that falls to zero."""
    chance = np.random.default_rng(0)
    weights = _initial(examples[0].states.shape[1], chance)
    means = {name: np.zeros_like(value) for name, value in weights.items()}
    squares = {name: np.zeros_like(value) for name, value in weights.items()}
    order = np.concatenate([chance.permutation(len(examples)) for _ in range(EPOCHS)])
    for step, start in enumerate(range(0, len(order), BATCH), 1):
        batch = [examples[number] for number in order[start : start + BATCH]]
        rate = RATE * min(step / 100, 1 - start / len(order))
        for name, gradient in _gradients(weights, batch, chance).items():
            means[name] += 0.1 * (gradient - means[name])
            squares[name] += 0.01 * (gradient * gradient + 1e-16 - squares[name])
            weights[name] -= rate * (means[name] / np.sqrt(squares[name]) + DECAY * weights[name])
    return weights


def as_graph(weights: Weights) -> bytes:
    """A model from `head_inputs` to the probability of each row, kind and label."""
    graph = Graph()
    projected = graph.add("MatMul", "states", weights["states"])
    words = graph.add("ReduceSum", graph.add("Gather", projected, "pieces"), np.array([0]), keepdims=0)
    first = graph.add("Relu", graph.add("Add", words, graph.add("Gather", weights["shapes"], "shapes")))
    ends = [*range(1 - _WIDTH, 0), np.iinfo(np.int64).max]
    shifted = [
        graph.add("Slice", first, np.array([start]), np.array([end])) for start, end in enumerate(ends)
    ]
    window = graph.add("Concat", *shifted, axis=1)
    second = graph.add("Relu", graph.add("Gemm", window, weights["window"], weights["window_bias"]))
    scores = graph.add("Gemm", second, weights["labels"], weights["label_bias"])
    chances = graph.add("Softmax", graph.add("Reshape", scores, np.array([-1, len(KINDS), len(LABELS)])))
    inputs = {
        "states": (np.float32, ["pieces", len(weights["states"])]),
        "pieces": (np.int64, [2, "rows"]),
        "shapes": (np.int64, ["rows"]),
    }
    return graph.serialize(inputs, [chances])


def _initial(inputs: int, chance: np.random.Generator) -> Weights:
    def normal(rows: int, columns: int, spread: float) -> NDArray[np.float32]:
        return chance.normal(0, spread, (rows, columns)).astype(np.float32)

    return {
        "states": normal(inputs, UNITS, 0.02),
        "shapes": normal(SHAPES, UNITS, 0.02),
        "window": normal(_WIDTH * UNITS, UNITS, 0.04),
        "window_bias": np.zeros(UNITS, np.float32),
        "labels": normal(UNITS, len(KINDS) * len(LABELS), 0.05),
        "label_bias": np.array([3, 0, 0] * len(KINDS), np.float32),
    }


def _gradients(weights: Weights, batch: list[Rows], chance: np.random.Generator) -> Weights:
    def kept(shape: tuple[int, ...], dropout: float) -> NDArray[np.bool_]:
        size = shape[0] * shape[1]
        bits = chance.bit_generator.random_raw(size // 8).view(np.uint8)
        return bits.reshape(shape) >= round(256 * dropout)

    casings = chance.choice(len(CASINGS), len(batch), p=CASINGS)
    looks = np.concatenate(
        [batch[0].shapes[0, -REACH:], *(r.shapes[c] for r, c in zip(batch, casings, strict=True))]
    )
    states = np.concatenate([batch[0].states[-REACH:], *(rows.states for rows in batch)])
    labels = np.concatenate([rows.labels for rows in batch])[:-REACH]
    count = len(labels)

    states = (states * kept(states.shape, INPUT_DROPOUT)) * np.float32(STEP / (1 - INPUT_DROPOUT))
    first = states @ weights["states"] + weights["shapes"][looks]
    first_gate = ((first > 0) & kept(first.shape, DROPOUT)) * np.float32(1 / (1 - DROPOUT))
    first *= first_gate
    window = np.concatenate([first[shift : shift + count] for shift in range(_WIDTH)], axis=1)
    second = np.maximum(window @ weights["window"] + weights["window_bias"], 0)
    scores = (second @ weights["labels"] + weights["label_bias"]).reshape(count, len(KINDS), len(LABELS))

    errors = (softmax(scores, axis=2) - (labels[..., None] == LABELS)) * (labels[..., None] != UNKNOWN)
    errors = errors.reshape(count, -1) / BATCH
    errors[np.abs(errors) < 1e-9] = 0  # subnormal numbers are slow
    to_second = (errors @ weights["labels"].T) * (second > 0)
    to_window = (to_second @ weights["window"].T).reshape(count, _WIDTH, UNITS)
    to_first = np.zeros_like(first)
    for shift in range(_WIDTH):
        to_first[shift : shift + count] += to_window[:, shift]
    to_first *= first_gate
    by_shape = csr_array(
        (np.ones(len(looks), np.float32), (looks, np.arange(len(looks)))), (SHAPES, len(looks))
    )
    return {
        "states": states.T @ to_first,
        "shapes": by_shape @ to_first,
        "window": window.T @ to_second,
        "window_bias": to_second.sum(axis=0),
        "labels": second.T @ errors,
        "label_bias": errors.sum(axis=0),
    }
