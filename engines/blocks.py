"""Runs a pass over a long column in pieces that stay in the processor's cache, on several cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_THREADS = min(os.cpu_count() or 1, 4)  # memory, not the cores, limits more


def in_blocks(work: Callable[[slice], T], length: int, size: int = 131_072) -> list[T]:
    """The result for each block, in order. NumPy lets go of the interpreter while it computes."""
    blocks = [slice(start, start + size) for start in range(0, length or 1, size)]
    step = -(-len(blocks) // _THREADS)
    with ThreadPoolExecutor(_THREADS) as pool:  # it starts threads only for what is submitted
        others = [
            pool.submit(list, map(work, blocks[at : at + step])) for at in range(step, len(blocks), step)
        ]
        return [*map(work, blocks[:step]), *(result for share in others for result in share.result())]
