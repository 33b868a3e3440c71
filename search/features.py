"""Posts as arrays of all that a Ranking can weight."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ..mappings.fields import FLAGS, SIGNAL_NAMES, Document, field_value
from ..queries import Ranking

FIELDS = (*SIGNAL_NAMES, *FLAGS)

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Features:
    """One row a post. Terms are sparse: post `rows[i]` has the term whose number is `columns[i]`."""

    vectors: Array
    fields: Array
    vocabulary: dict[str, int]
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]

    @classmethod
    def of(cls, documents: Sequence[Document], dimensions: int) -> "Features":
        nothing = np.zeros(dimensions, np.float32)
        vectors = np.array([d.get("embedding", nothing) for d in documents], float).reshape(-1, dimensions)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        fields = [
            [*map(d["signals"].get, SIGNAL_NAMES), *(field_value(d, f) for f in FLAGS)] for d in documents
        ]
        vocabulary: dict[str, int] = {}
        terms = chain.from_iterable(document["terms"] for document in documents)
        return cls(
            vectors / np.where(lengths > 0, lengths, 1),
            np.array(fields, float).reshape(-1, len(FIELDS)),
            vocabulary,
            np.repeat(np.arange(len(documents)), np.array([len(d["terms"]) for d in documents], np.intp)),
            np.array([vocabulary.setdefault(term, len(vocabulary)) for term in terms], np.intp),
        )

    def __len__(self) -> int:
        return len(self.vectors)

    def scores(self, ranking: Ranking) -> Array:
        """By a Ranking's vector, fields, terms and bias."""
        scores = ranking.bias + self.fields @ [ranking.fields.get(name, 0.0) for name in FIELDS]
        if ranking.vector is not None:
            scores += self.vectors @ ranking.vector
        return scores + np.bincount(self.rows, self._by_number(ranking.terms)[self.columns], len(self))

    def term_sums(self, weights: Array) -> Array:
        """For each term, the sum of the weights of the posts that have it."""
        return np.bincount(self.columns, weights[self.rows], len(self.vocabulary)).astype(float)

    def shared_terms(self, weights: Array) -> Array:
        """For each pair of posts, the sum of the weights of the terms that both have."""
        common = np.bincount(self.columns, minlength=len(weights)) > 1
        kept = common[self.columns]
        has = np.zeros((len(self), np.count_nonzero(common)), np.float32)
        has[self.rows[kept], np.cumsum(common)[self.columns[kept]] - 1] = np.sqrt(weights[self.columns[kept]])
        shared = (has @ has.T).astype(float)
        np.fill_diagonal(shared, np.bincount(self.rows, weights[self.columns], len(self)))
        return shared

    def _by_number(self, terms: Mapping[str, float]) -> Array:
        weights = np.zeros(len(self.vocabulary))
        for term in terms.keys() & self.vocabulary.keys():
            weights[self.vocabulary[term]] = terms[term]
        return weights
