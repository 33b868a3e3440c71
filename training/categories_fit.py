"""Fit the category model's weights with Adam, on examples whose labels are partly unknown."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from categories_data import WRITTEN, Example
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit

from crisisrank.language.categories import BUCKETS, SIGNALS, Weights, hash_words

Matrix = NDArray[np.float32]

HIDDEN = 64
EPOCHS = 10
BATCH = 512
RATE = 0.01
DROPOUT = 0.3
WORD_SCALE = 4.0
VECTOR_SCALE = 6.0  # a unit vector's entries are small beside the rate
WORD_PENALTY = 5e-5
VECTOR_PENALTY = 5e-4
MIN_POSTS = 3  # a rarer bucket gets no weight
OWN_WEIGHT = 3.0  # model labels and model-written posts are few, and sit where the classes meet


class Table(NamedTuple):
    """A row for each example."""

    words: csr_array
    vectors: Matrix
    labels: Matrix
    importance: Matrix  # zero where the label is unknown

    def take(self, rows: NDArray[np.intp]) -> "Table":
        return Table(self.words[rows], self.vectors[rows], self.labels[rows], self.importance[rows])


def tabulate(examples: Sequence[Example], vectors: Matrix) -> Table:
    buckets = [hash_words(example.text) for example in examples]
    counts = np.array([len(row) for row in buckets])
    values = np.repeat(np.maximum(counts, 1) ** -0.5, counts).astype(np.float32)
    columns = np.array([bucket for row in buckets for bucket in row])
    words = csr_array((values, columns, np.r_[0, counts.cumsum()]), shape=(len(examples), BUCKETS))
    labels = np.array([[e.labels.get(signal, False) for signal in SIGNALS] for e in examples], np.float32)
    importance = np.array([[_importance(e, signal) for signal in SIGNALS] for e in examples], np.float32)
    return Table(words, vectors, labels, importance)


def fit(table: Table) -> Weights:
    random = np.random.default_rng(0)
    common = np.flatnonzero(np.bincount(table.words.indices, minlength=BUCKETS) >= MIN_POSTS)
    table = table._replace(words=table.words[:, common] * WORD_SCALE, vectors=table.vectors * VECTOR_SCALE)
    weights = _start(table, len(common), random)
    means, squares = ([np.zeros_like(array) for array in weights] for _ in range(2))
    count = len(table.labels)
    batches = [
        rows for _ in range(EPOCHS) for rows in np.array_split(random.permutation(count), count // BATCH + 1)
    ]
    for step, rows in enumerate(batches):
        rate = RATE * (1 - step / len(batches)) * (1 - 0.99 ** (step + 1)) ** 0.5
        gradients = _gradients(weights, table.take(rows), random)
        for array, gradient, mean, square in zip(weights, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            array -= rate * mean / (np.sqrt(square) + 1e-5)
    words = np.zeros((BUCKETS, len(SIGNALS)), np.float32)
    words[common] = weights.words * WORD_SCALE
    return weights._replace(
        words=words, vector=weights.vector * VECTOR_SCALE, hidden=weights.hidden * VECTOR_SCALE
    )


def predict(weights: Weights, table: Table) -> Matrix:
    return _output(weights, table, _hidden(weights, table))


def _importance(example: Example, signal: str) -> float:
    if signal not in example.labels:
        return 0
    return OWN_WEIGHT if example.event == WRITTEN or signal in example.model_labelled else 1


def _start(table: Table, buckets: int, random: np.random.Generator) -> Weights:
    share = np.average(table.labels, axis=0, weights=table.importance)
    dimensions = table.vectors.shape[1]
    arrays = (
        np.zeros((buckets, len(SIGNALS))),
        np.zeros((dimensions, len(SIGNALS))),
        random.normal(0, 0.1, (dimensions, HIDDEN)),
        random.normal(0, 0.05, (HIDDEN, len(SIGNALS))),
        np.log(share / (1 - share)),
    )
    return Weights(*(array.astype(np.float32) for array in arrays))


def _hidden(weights: Weights, table: Table) -> Matrix:
    return np.maximum(table.vectors @ weights.hidden, 0)


def _output(weights: Weights, table: Table, hidden: Matrix) -> Matrix:
    linear = table.words @ weights.words + table.vectors @ weights.vector
    return expit(linear + hidden @ weights.output + weights.bias)


def _gradients(weights: Weights, batch: Table, random: np.random.Generator) -> Weights:
    """Of the penalised log loss, with dropout on the hidden layer."""
    kept = random.random((len(batch.labels), HIDDEN), np.float32) >= DROPOUT
    hidden = _hidden(weights, batch) * kept / (1 - DROPOUT)
    error = (_output(weights, batch, hidden) - batch.labels) * batch.importance / len(batch.labels)
    hidden_error = error @ weights.output.T * (hidden > 0) / (1 - DROPOUT)
    return Weights(
        batch.words.T @ error + WORD_PENALTY * weights.words,
        batch.vectors.T @ error + VECTOR_PENALTY * weights.vector,
        batch.vectors.T @ hidden_error + VECTOR_PENALTY * weights.hidden,
        hidden.T @ error + VECTOR_PENALTY * weights.output,
        error.sum(axis=0),
    )
