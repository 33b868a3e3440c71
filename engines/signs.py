"""One bit for each dimension of a vector: a 32nd of its size, and enough to guess a cosine."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from .blocks import in_blocks

Words = NDArray[np.uint64]
Rows = NDArray[np.intp]

_SAMPLE = 500
_STRIDE = 61
_DEVIATIONS = 2.25


def word_count(dimensions: int) -> int:
    return -(-dimensions // 64)


def packed(bits: NDArray[np.bool_]) -> Words:
    """The last axis in 64-bit words."""
    spare = [(0, 0)] * (bits.ndim - 1) + [(0, -bits.shape[-1] % 64)]
    return np.packbits(np.pad(bits, spare), axis=-1).view("<u8")


def disagreements(columns: Sequence[Words], vector: NDArray) -> NDArray[np.uint8]:
    """For each row, in how many of the vector's larger dimensions it has the other sign."""
    larger = np.zeros(len(vector), bool)
    larger[np.argsort(-np.abs(vector))[: min(len(vector) // 2 + 1, 255)]] = True
    words = list(zip(columns, packed(vector > 0), packed(larger), strict=True))

    def count(block: slice) -> NDArray[np.uint8]:
        counts = np.zeros(len(columns[0][block]), np.uint8)
        differing = np.empty(len(counts), np.uint64)
        for column, signs, counted in words:
            np.bitwise_xor(column[block], signs, out=differing)
            differing &= counted
            counts += np.bitwise_count(differing)
        return counts

    return np.concatenate(in_blocks(count, len(columns[0])))


def promising(
    counts: NDArray[np.uint8], rest: NDArray, dots: Callable[[Rows], NDArray], limit: int
) -> tuple[Rows, NDArray] | None:
    """Rows among which are nearly all of the best by `rest + dots`, and those sums. None if it cannot tell.

    It scores the rows with the best guesses, and goes on while a plausible error could put a row among
    the best so far. A row whose `rest` is minus infinity is never chosen.
    """
    sample = np.arange(0, len(counts), 1 + len(counts) // _SAMPLE)
    known = dots(sample)
    covariance = np.cov(known, counts[sample])
    if not covariance[0, 1] < 0:
        return None
    slope = np.float32(covariance[0, 0] / covariance[0, 1])
    usual = known - slope * counts[sample]  # errors of the guess
    guesses = slope * counts
    guesses += rest
    wanted = max(limit, 100)
    spaced = guesses[::_STRIDE]
    rank = min(len(spaced), 8 * wanted // _STRIDE)
    floor, ceiling = np.partition(spaced, -rank)[-rank], np.inf
    rows, scores = np.empty(0, np.intp), np.empty(0)
    while floor < ceiling:
        added = np.flatnonzero(guesses >= np.float32(floor))
        if not wanted <= len(added) <= len(counts) // 8 or floor == -np.inf:
            return None
        added = added[guesses[added] < np.float32(ceiling)]
        rows, scores = np.r_[rows, added], np.r_[scores, rest[added] + dots(added)]
        best = np.unique(scores, return_index=True)[1][-wanted:]  # copies would count one error many times
        errors = scores[best] - guesses[rows[best]]
        margin = max(errors.mean(), usual.mean()) + _DEVIATIONS * max(errors.std(), 0.75 * usual.std())
        floor, ceiling = np.partition(scores, -wanted)[-wanted] - margin, floor
    return rows, scores
