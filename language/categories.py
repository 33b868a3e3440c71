"""What a post is about: a small network on its MiniLM vector and its hashed words (docs/categories.md)."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from .encoder import Vectors

SIGNALS = (
    "need", "offer", "damage", "casualties", "missing", "displaced", "advice", "sympathy", "unrelated",
    "money", "response", "eyewitness", "official", "charity", "factual",
)  # fmt: skip
CATEGORIES = SIGNALS[:9]
WEIGHTS_FILE = Path(__file__).parent / "weights" / "categories.npz"
BUCKETS = 1 << 16
THRESHOLD = 0.4

_EMPTY = np.array([signal == "unrelated" for signal in SIGNALS], np.float32)
_TOKEN = re.compile(r"[^\W\d_]+|\d+|[$£€₹?!%]")
_DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)


class Weights(NamedTuple):
    """The logits are the sum of three parts: the words, the vector, and a hidden layer on the vector."""

    words: NDArray[np.float32]  # buckets by signals
    vector: NDArray[np.float32]  # dimensions by signals
    hidden: NDArray[np.float32]  # dimensions by units
    output: NDArray[np.float32]  # units by signals
    bias: NDArray[np.float32]


def score_signals(cleaned: Sequence[str], vectors: Vectors | Sequence[Vectors]) -> NDArray[np.float32]:
    """A row of independent probabilities, in the order of SIGNALS, for each text and its MiniLM vector."""
    weights = _load_weights()
    logits = np.empty((len(cleaned), len(SIGNALS)), np.float32)
    # Row by row, because the rounding of a matrix product depends on the size of the batch.
    for row, text, vector in zip(logits, cleaned, vectors, strict=True):
        buckets = hash_words(text)
        words = weights.words.take(buckets, axis=0).sum(axis=0) / max(len(buckets), 1) ** 0.5
        row[:] = words + vector @ weights.vector + np.maximum(vector @ weights.hidden, 0) @ weights.output
    scores = (1 + np.tanh((logits + weights.bias) / 2)) / 2
    scores[[not text for text in cleaned]] = _EMPTY
    return scores.astype(np.float32, copy=False)


def name_categories(row: Sequence[float] | NDArray[np.float32]) -> list[str]:
    """The categories that apply to a post, given its row of `score_signals`."""
    return [name for name, score in zip(CATEGORIES, row, strict=False) if score >= THRESHOLD]


def hash_words(cleaned: str) -> list[int]:
    """The distinct buckets of a text's words and pairs of words. A number counts only by its length."""
    words = _TOKEN.findall(cleaned.lower().translate(_DIGITS_TO_ZERO))
    grams = words + [f"{first} {second}" for first, second in pairwise(words)]
    return list({crc32(gram.encode()) % BUCKETS for gram in grams})


@cache
def _load_weights() -> Weights:
    with np.load(WEIGHTS_FILE) as arrays:
        return Weights(*(arrays[name].astype(np.float32) for name in Weights._fields))
