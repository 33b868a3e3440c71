"""One bit for each dimension of a vector: a 32nd of its size, and enough to guess a cosine."""

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]


def word_count(dimensions: int) -> int:
    return -(-dimensions // 64)


def packed(bits: NDArray[np.bool_]) -> Words:
    """The last axis in 64-bit words."""
    spare = [(0, 0)] * (bits.ndim - 1) + [(0, -bits.shape[-1] % 64)]
    return np.packbits(np.pad(bits, spare), axis=-1).view("<u8")
