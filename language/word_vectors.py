"""A table of word vectors, and the encoder that takes their mean (Dasgupta et al. 2016, section 4.4)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from .encoder import EncoderSpec, Vectors
from .paper_text import dasgupta_words

Rows = NDArray[np.int32]
_ARRAYS = ("keys", "key_rows", "vectors")


@dataclass(frozen=True, eq=False)
class WordVectors:
    """Words are found by their hashes, so a table of millions opens without being read."""

    keys: NDArray[np.uint64]  # in order
    key_rows: Rows
    vectors: Vectors

    @classmethod
    def of(cls, rows: Mapping[str, int], vectors: Vectors) -> "WordVectors":
        """A word that comes only with capitals can be found in lower case too."""
        hashes = _keys([*rows, *map(str.lower, rows)])
        keys, firsts = np.unique(hashes, return_index=True)
        return cls(keys, np.tile(np.fromiter(rows.values(), np.int32), 2)[firsts], vectors)

    @classmethod
    def load(cls, folder: Path) -> "WordVectors":
        return cls(*(np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _ARRAYS))

    def save(self, folder: Path) -> None:
        """Other processes see the whole folder or none of it."""
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
            draft = Path(scratch, "table")
            draft.mkdir()
            for name in _ARRAYS:
                np.save(draft / f"{name}.npy", getattr(self, name))
            try:
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():  # or else another process was first
                    raise

    @property
    def dimensions(self) -> int:
        return self.vectors.shape[1]

    def find(self, words: Sequence[str]) -> Rows:
        """The row of each word, or else of its lower case, or else -1."""
        rows = self._exactly(words)
        if missing := np.flatnonzero(rows < 0).tolist():
            rows[missing] = self._exactly([words[at].lower() for at in missing])
        return rows

    def rows(self, words: Sequence[str]) -> Rows:
        """The rows of the words that are in the vocabulary."""
        rows = self.find(words)
        return rows[rows >= 0]

    def means(self, sentences: Sequence[Sequence[str]], weights: Vectors | None = None) -> Vectors:
        """For each sentence, the sum of its known words' vectors over their number. Zeros if there is none.

        `weights` holds a factor for each row of the table.
        """
        means = np.zeros((len(sentences), self.dimensions), np.float32)
        for mean, words in zip(means, sentences, strict=True):
            if len(rows := self.rows(words)):
                factors = 1 if weights is None else weights[rows, None]
                mean[:] = (factors * self.vectors[rows]).sum(axis=0) / len(rows)
        return means

    def _exactly(self, words: Sequence[str]) -> Rows:
        if not len(self.keys):
            return np.full(len(words), -1, np.int32)
        wanted = _keys(words)
        at = np.minimum(self.keys.searchsorted(wanted), len(self.keys) - 1)
        return np.where(self.keys[at] == wanted, self.key_rows[at], -1)


@dataclass(frozen=True)
class MeanEncoder:
    spec: EncoderSpec
    table: WordVectors

    def encode(self, texts: Sequence[str]) -> Vectors:
        return self.table.means([dasgupta_words(text) for text in texts])


def _keys(words: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter((xxh3_64_intdigest(word.encode(errors="replace")) for word in words), np.uint64)
