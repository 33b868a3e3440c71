"""Learns from the event's own posts: ranks by likeness to the best hits so far, or to posts that are given."""

from collections.abc import Sequence

import numpy as np

from ..mappings.fields import Document
from ..queries import Ranking
from .background import Background
from .corpus import Corpus
from .features import Array, Features

_POOL = 100
_TEACHERS = 25
_TERMS = 25
_SHRINKAGE = 3.0


def resembling(background: Background, posts: Features, shares: Array, words: float) -> Ranking:
    """Along the line from the usual post to these, plus `words` times the terms that set them apart."""
    direction = background.whitened(shares @ posts.vectors - background.mean, _SHRINKAGE)
    rates = posts.term_sums(shares)
    telling = rates * np.log((rates + 1e-12) / background.rates(posts.vocabulary))
    best = sorted(zip(-telling.round(9), posts.vocabulary, strict=True))[:_TERMS]
    terms = {term: float(np.sqrt(-value)) for value, term in best if value < 0}
    return background.by_vector(direction) + background.by_terms(terms) * words


def self_trained(
    corpus: Corpus, background: Background, first: Ranking, weight: float, words: float, rounds: int
) -> Ranking:
    """`first`, and likeness to its best hits. A further round chooses them again from the same pool."""
    documents = [hit.document for hit in corpus.engine.search(first, _POOL, embeddings=True)]
    pool, ranking = Features.of(documents, background.dimensions), first
    teachers = min(_TEACHERS, 1 + len(background.documents) // 20)
    for _ in range(rounds if documents else 0):
        shares = _shares(documents, pool.scores(ranking), teachers)
        ranking = first + resembling(background, pool, shares, words) * weight
    return ranking


def _shares(documents: Sequence[Document], scores: Array, count: int) -> Array:
    """The best count most, and the copies of a post count once."""
    firsts: dict[str, int] = {}
    for row in sorted(range(len(documents)), key=lambda row: (-round(scores[row], 9), documents[row]["id"])):
        firsts.setdefault(documents[row]["group"], row)
    rows = list(firsts.values())[:count]
    shares = np.zeros(len(documents))
    shares[rows] = 1 / (10 + np.arange(len(rows)))
    return shares / shares.sum()
