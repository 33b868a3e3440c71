"""Runs a pass over a long column in pieces that stay in the processor's cache, on every core."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_BLOCK = 131_072


def in_blocks(work: Callable[[slice], T], length: int) -> list[T]:
    """The result for each block, in order. NumPy lets go of the interpreter while it computes."""
    blocks = [slice(start, start + _BLOCK) for start in range(0, length or 1, _BLOCK)]
    if len(blocks) == 1:
        return [work(blocks[0])]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, blocks))
