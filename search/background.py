"""What the usual post of an index is like, from a sample that is the same on every engine.

Evidence is weighed in standard deviations of this sample, so that weights carry from one event to the next.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..mappings.fields import Document
from ..queries import Ranking
from .corpus import Corpus
from .features import Array, Features

SAMPLE_SIZE = 1000
_SPAN = 10.0
_TINY = 1e-9


class Background:
    def __init__(self, documents: Sequence[Document], dimensions: int) -> None:
        self.documents = documents
        self.dimensions = dimensions
        self.posts = Features.of(documents, dimensions)
        self._size = max(len(documents), 1)
        self.mean = self.posts.vectors.sum(axis=0) / self._size
        centred = self.posts.vectors - self.mean
        self._covariance = centred.T @ centred / self._size
        self._variance = np.trace(self._covariance) / dimensions + _TINY  # in the average direction

    def whitened(self, vector: Array, shrinkage: float) -> Array:
        """With less of the directions in which all posts differ: the event's name, language, tone."""
        return np.linalg.solve(
            self._covariance / self._variance + shrinkage * np.eye(self.dimensions), vector
        )

    def rates(self, terms: Iterable[str]) -> Array:
        """The share of posts that have each term, smoothed so that it is neither 0 nor 1."""
        return (np.array([self._counts.get(term, 0) for term in terms], float) + 1) / (self._size + 2)

    def by_vector(self, vector: Array) -> Ranking:
        """Ranks along a vector, with a standard deviation of about 1."""
        variance = vector @ self._covariance @ vector + 10 / self._size * self._variance * vector @ vector
        return Ranking(vector=vector / np.sqrt(variance + _TINY**2))

    def by_terms(self, weights: Mapping[str, float]) -> Ranking:
        """Ranks by weighted terms, with a standard deviation of 1 if they occur independently."""
        rates, values = self.rates(weights), np.array(list(weights.values()))
        return Ranking(terms=weights) * float(1 / np.sqrt(values**2 @ (rates * (1 - rates)) + _TINY))

    def standardised(self, ranking: Ranking, deviation: float = 1.0) -> Ranking:
        """The same order, with a mean score of 0 and this standard deviation."""
        scores = self.posts.scores(ranking)
        spread = np.sqrt(np.square(scores - scores.sum() / self._size).sum() / self._size)
        return self._centred(ranking) * float(deviation / (spread if spread > _TINY else 1))

    def presented(self, ranking: Ranking) -> Ranking:
        """The same order, on the scale that users see: the usual post scores 0, and none is 10 from another."""
        return self._centred(ranking) * (_SPAN / (ranking.span or 1))

    def _centred(self, ranking: Ranking) -> Ranking:
        return replace(ranking, bias=ranking.bias - float(self.posts.scores(ranking).sum()) / self._size)

    @cached_property
    def _counts(self) -> dict[str, float]:
        counts = self.posts.term_sums(np.ones(len(self.posts)))
        return dict(zip(self.posts.vocabulary, counts.tolist(), strict=True))


def fit_background(corpus: Corpus) -> Background:
    return Background(corpus.engine.sample(SAMPLE_SIZE), corpus.manifest.dimensions)
