"""A convolutional sentence classifier (after Kim 2014) whose embedding layer starts from word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from thinc.api import Adam, Embed, Linear, Relu, chain, expand_window, reduce_max, with_array
from thinc.types import Ragged

from .encoder import Vectors
from .word_vectors import Rows, WordVectors

FILTERS = 100  # each over three words
FOLDS = 10
_BATCH, _EPOCHS, _FEWEST_STEPS, _RATE = 32, 3, 100, 0.002
_WORD_DROPOUT = 0.2
_SMOOTHING = 0.05  # of the labels, which are weak; it also keeps probabilities from tying at 1


@dataclass(frozen=True)
class Classifier:
    table: WordVectors
    scale: float  # brings the table's vectors to about unit length
    tuned_rows: Rows  # the words that were trained on, in order, and their vectors since
    tuned: Vectors
    head: Any

    def probabilities(self, sentences: Sequence[Rows]) -> NDArray[np.float64]:
        """Of the positive class, for sentences given as rows of the table. 0 for one with no word."""
        found = np.zeros(len(sentences))
        worded = [at for at, rows in enumerate(sentences) if len(rows)]
        for start in range(0, len(worded), 4 * _BATCH):
            batch = worded[start : start + 4 * _BATCH]
            rows, lengths = _joined([sentences[at] for at in batch])
            vectors: Any = self.scale * self.table.vectors[rows]
            places = np.minimum(self.tuned_rows.searchsorted(rows), len(self.tuned_rows) - 1)
            seen = self.tuned_rows[places] == rows
            vectors[seen] = self.tuned[places[seen]]
            found[batch] = _sigmoid(self.head.predict(Ragged(vectors, lengths))[:, 0])
        return found


def train(table: WordVectors, sentences: Sequence[Rows], labels: Sequence[bool]) -> Classifier:
    """Every sentence has a word. All that is random comes from one seeded generator, not from thinc's."""
    random = np.random.default_rng(0)
    vocabulary = np.unique(np.concatenate(sentences))
    ids = [vocabulary.searchsorted(rows).astype(np.int32) for rows in sentences]
    scale = 1 / (float(np.linalg.norm(table.vectors[vocabulary], axis=1).mean()) or 1)
    embedding, head = _layers(scale * table.vectors[vocabulary], random)
    model: Any = chain(with_array(embedding), head)
    optimizer = Adam(_RATE, use_averages=False)
    targets = np.where(labels, 1 - _SMOOTHING, _SMOOTHING)
    batches = -(-len(ids) // _BATCH)
    for _ in range(max(_EPOCHS, _FEWEST_STEPS // batches)):
        for batch in np.array_split(random.permutation(len(ids)), batches):
            logits, backward = model.begin_update(
                Ragged(*_joined([_thinned(ids[at], random) for at in batch]))
            )
            backward(((_sigmoid(logits) - targets[batch, None]) / len(batch)).astype(np.float32))
            model.finish_update(optimizer)
    return Classifier(table, scale, vocabulary, embedding.get_param("E"), head)


def cross_validate(table: WordVectors, sentences: Sequence[Rows], labels: Sequence[bool]) -> float:
    """The share of sentences classed rightly by a network trained on the other folds."""
    truth = np.array(labels)
    folds = np.random.default_rng(0).permutation(len(truth)) % FOLDS
    right = 0
    for fold in np.unique(folds):
        held, rest = np.flatnonzero(folds == fold).tolist(), np.flatnonzero(folds != fold).tolist()
        network = train(table, [sentences[at] for at in rest], truth[rest].tolist())
        right += np.sum((network.probabilities([sentences[at] for at in held]) > 0.5) == truth[held])
    return float(right / len(truth))


def _layers(vectors: Vectors, random: np.random.Generator) -> tuple[Any, Any]:
    def glorot(_: Any, shape: tuple[int, ...]) -> Vectors:
        return random.normal(0, np.sqrt(2 / sum(shape)), shape).astype(np.float32)

    words, width = vectors.shape
    embedding = Embed(width, words, initializer=lambda *_: vectors).initialize()
    filters = Relu(FILTERS, 3 * width, init_W=glorot).initialize()
    output = Linear(1, FILTERS, init_W=glorot).initialize()
    window: Any = expand_window(1)
    return embedding, chain(window, with_array(filters), reduce_max(), output)


def _thinned(ids: Rows, random: np.random.Generator) -> Rows:
    kept = ids[random.random(len(ids)) >= _WORD_DROPOUT]
    return kept if len(kept) else ids


def _joined(sentences: list[Rows]) -> tuple[Any, Any]:
    return np.concatenate(sentences), np.array(list(map(len, sentences)), np.int32)


def _sigmoid(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    return (1 + np.tanh(logits.astype(np.float64) / 2)) / 2
