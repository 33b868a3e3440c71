"""The tweet tagger's head: what it reads of a batch of posts, and the spans that its scores stand for."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from .minilm import Reading

LOCATION, ORGANIZATION = KINDS = (0, 1)
OUTSIDE, BEGIN, INSIDE = LABELS = (0, 1, 2)
REACH = 2  # neighbours read on each side; so many empty rows lie between posts, to keep them apart
THRESHOLDS = (0.65, 0.35)  # for each kind, the least mean probability of a name's words

_CASES, _LENGTHS, _STYLES = 7, 5, 4
_WORD_SHAPES = 2 * _CASES * _LENGTHS
SHAPES = 1 + _STYLES * _WORD_SHAPES  # shape 0 is an empty row's
_GAP = [0] * REACH
_LEAST_WORD = 0.3  # a word this likely to be in a name joins its neighbours


def shapes(words: Sequence[str]) -> list[int]:
    """The look of each word in its post. MiniLM sees neither case nor spaces."""
    text = "".join(words)
    if text.isupper():
        style = 0
    elif text[1:].islower():
        style = 1
    else:  # in a headline, a capital says little
        style = 2 + (sum(map(str.islower, words)) < sum(map(str.istitle, words)))
    offset = 1 + style * _WORD_SHAPES
    return [offset + shape for shape in map(_word_shape, words)]


def head_inputs(readings: Sequence[Reading]) -> dict[str, NDArray]:
    """The posts as one run of rows: a row for each word, and empty rows around each post.

    A word is read from its first and its last piece. Piece 0 is all zeros.
    """
    counts = np.array([len(reading.words) for reading in readings])
    offsets = np.cumsum([1, *(len(reading.states) for reading in readings[:-1])]).repeat(counts)
    starts = np.fromiter(chain.from_iterable(reading.bounds[:-1] for reading in readings), np.int64)
    stops = np.fromiter(chain.from_iterable(reading.bounds[1:] for reading in readings), np.int64)
    looks = np.array([*_GAP, *chain.from_iterable(shapes(reading.words) + _GAP for reading in readings)])
    pieces = np.zeros((2, len(looks)), np.int64)
    pieces[:, looks > 0] = np.where(stops > starts, [starts + offsets, stops + offsets - 1], 0)
    zeros = np.zeros((1, readings[0].states.shape[1]), np.float32)
    states = np.concatenate([zeros, *(reading.states for reading in readings)])
    return {"states": states, "pieces": pieces, "shapes": looks}


def spans(
    chances: NDArray[np.float32], counts: Sequence[int], least: float
) -> Iterator[tuple[int, int, int]]:
    """The post, first word and end of each name of one kind.

    `chances` has each label's probability for all rows but the empty ones at either end, and `counts`
    has each post's number of words.
    """
    ends = np.cumsum(np.add(counts, REACH))
    firsts = np.append(0, ends[:-1])
    named = np.append(1 - chances[:, OUTSIDE], _GAP)
    named[ends[:, None] - np.arange(1, REACH + 1)] = 0
    rows = np.flatnonzero(named > _LEAST_WORD)
    heads = np.flatnonzero((np.diff(rows, prepend=-2) > 1) | (chances[rows, BEGIN] > chances[rows, INSIDE]))
    lengths = np.diff(heads, append=len(rows))
    kept = np.add.reduceat(named[rows], heads) > least * lengths
    starts = rows[heads[kept]]
    posts = np.searchsorted(ends, starts, side="right")
    starts -= firsts[posts]
    return zip(posts.tolist(), starts.tolist(), (starts + lengths[kept]).tolist(), strict=True)


@lru_cache(maxsize=50_000)
def _word_shape(spaced: str) -> int:
    word = spaced.lstrip()
    cases = (not word[0].isalnum(), word.isdigit(), not word.isalpha(), word.islower(), word.isupper())
    case = (*cases, word.istitle(), True).index(True)
    length = sum(len(word) > limit for limit in (1, 2, 4, 9))
    return 2 * (case * _LENGTHS + length) + (word != spaced)
