"""all-MiniLM-L6-v2 in int8 on ONNX Runtime."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import regex
from numpy.typing import NDArray

from ..errors import CrisisrankError
from .cleaning import clean
from .encoder import EncoderSpec, Vectors
from .minilm_files import COMMIT, GRAPH_VERSION, REPOSITORY, model_files

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import CompiledTokenizer

SPEC = EncoderSpec("minilm", f"{REPOSITORY}@{COMMIT[:7]} int8, graph {GRAPH_VERSION}", 384)
BATCH_SIZE = 256  # texts for one `read`: enough that those of equal length fill the model's calls
WINDOW = 254  # word pieces that make the vector: 256 tokens, with the marks for start and end
MAX_PIECES = 8 * WINDOW  # word pieces that are read for names

_WORD = regex.compile(r"\s*(?:[\p{L}\p{N}\p{M}]+|\S)")
_START, _END = 101, 102
_PIECES_PER_CALL = 256  # more would push the activations out of the processor's cache


@dataclass(frozen=True, slots=True)
class Reading:
    """One pass of the model over one cleaned text."""

    vector: Vectors  # unit length to four decimals; zeros for an empty text
    words: list[str]  # each with the space before it
    bounds: list[int]  # word i has the rows bounds[i]:bounds[i + 1] of `states`
    states: NDArray[np.float32]  # the inner layers' states of each word piece


class MiniLM:
    spec = SPEC

    def __init__(self, session: "InferenceSession", tokenizer: "CompiledTokenizer") -> None:
        self._session = session
        self._tokenizer = tokenizer
        self._pieces = lru_cache(maxsize=50_000)(self._word_pieces)

    def read(self, cleaned: Sequence[str]) -> list[Reading]:
        """Run the model on cleaned texts, on the calling thread. Safe to call from several threads."""
        return self.read_words([split_words(text) for text in cleaned])

    def read_words(self, texts: Sequence[list[str]]) -> list[Reading]:
        """The same for texts that are already split into words."""
        tokenized = [self._tokenize(words[:MAX_PIECES]) for words in texts]
        windows = [_windows(ids) for _, _, ids in tokenized]
        results = iter(self._run(list(chain.from_iterable(windows))))
        readings = []
        for (words, bounds, _), parts in zip(tokenized, windows, strict=True):
            vectors, states = zip(*(next(results) for _ in parts), strict=True)
            joined = states[0] if len(states) == 1 else np.concatenate(states)
            readings.append(Reading(vectors[0], words, bounds, joined))
        return readings

    def encode(self, texts: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(texts), SPEC.dimensions), np.float32)
        for start in range(0, len(texts), BATCH_SIZE):
            readings = self.read([clean(text) for text in texts[start : start + BATCH_SIZE]])
            vectors[start : start + BATCH_SIZE] = [reading.vector for reading in readings]
        return vectors

    def _word_pieces(self, word: str) -> list[int]:
        return self._tokenizer.encode(word, add_special_tokens=False).ids

    def _tokenize(self, words: list[str]) -> tuple[list[str], list[int], list[int]]:
        """The words that fit, their bounds among its word pieces, and the ids of those."""
        pieces = list(map(self._pieces, words))
        bounds = [bound for bound in accumulate(map(len, pieces), initial=0) if bound <= MAX_PIECES]
        return words[: len(bounds) - 1], bounds, list(chain.from_iterable(pieces))[:MAX_PIECES]

    def _run(self, windows: list[list[int]]) -> list[tuple[Vectors, NDArray[np.float32]]]:
        """The vector and the inner states of each window."""
        results = {}
        for call in _equal_lengths(windows):
            ids = np.array([[_START, *windows[number], _END] for number in call], np.int64)
            last, inner = map(np.asarray, self._session.run(None, {"ids": ids}))
            sums = last.sum(axis=1)
            vectors = (sums / np.linalg.norm(sums, axis=1, keepdims=True)).round(4)
            if not windows[call[0]]:
                vectors[:] = 0
            results.update(zip(call, zip(vectors, inner[:, 1:-1], strict=True), strict=True))
        return [results[number] for number in range(len(windows))]


@cache
def load_minilm() -> MiniLM:
    """The process's one copy of the model."""
    from tokenizers import Tokenizer

    graph, vocabulary = model_files()
    try:
        tokenizer, session = Tokenizer.from_file(str(vocabulary)), open_session(graph)
    except Exception as error:  # neither library has a narrower base class
        raise CrisisrankError(
            f"The cached copy of MiniLM could not be loaded: {type(error).__name__}.\n"
            f"Delete {graph.parent} and run this again."
        ) from error
    tokenizer.padding = tokenizer.truncation = None
    return MiniLM(session, tokenizer.compile())


def split_words(cleaned: str) -> list[str]:
    """Words and punctuation marks, each with the space before it, so that joining them restores the text."""
    return _WORD.findall(cleaned)


def open_session(model: Path | bytes) -> "InferenceSession":
    """A session that runs one of our graphs just as it is written, on the calling thread."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False  # it keeps a plan for every shape of input
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _windows(ids: list[int]) -> list[list[int]]:
    return [ids[start : start + WINDOW] for start in range(0, len(ids), WINDOW)] or [[]]


def _equal_lengths(windows: list[list[int]]) -> Iterator[list[int]]:
    """The numbers of the windows, in groups that can share a call without padding."""
    by_length = defaultdict(list)
    for number, window in enumerate(windows):
        by_length[len(window) + 2].append(number)
    for length, numbers in by_length.items():
        size = _PIECES_PER_CALL // length
        for start in range(0, len(numbers), size):
            yield numbers[start : start + size]
