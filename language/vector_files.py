"""Reads GloVe, word2vec and gensim files and spaCy's vocabularies. The format is told from the content."""

import pickle
import re
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..errors import CrisisrankError
from .encoder import Vectors
from .word_vectors import WordVectors

_Table = tuple[dict[str, int], Vectors]
_HEADER = re.compile(rb"\s*(\d+)\s+(\d+)\s*")
_BOM, _PICKLE, _ZIP = b"\xef\xbb\xbf", b"\x80", b"PK\x03\x04"
_LONGEST_LINE = 2**20
_PICKLED_PARTS = re.compile(
    r"gensim\.models\.\w+ (?:Word2Vec|FastText|Vocab|(?:Word2Vec|FastText)?KeyedVectors)"
    r"|numpy (?:ndarray|dtype)|numpy\._?core\.\w+ (?:_reconstruct|scalar|_frombuffer)"
    r"|numpy\.random\S* (?:__\w+_ctor|MT19937)|(?:builtins|__builtin__) (?:hash|int|set)"
    r"|collections defaultdict|_codecs encode|gensim\.utils call_on_class_only"
)


def read_vectors(path: Path) -> WordVectors:
    """The vectors of a file, or of a spaCy pipeline's `vocab` folder."""
    with _as_vectors(path):
        rows, vectors = _read_spacy(path) if path.is_dir() else _read_file(path)
        if not rows or not vectors.size:
            raise ValueError("it holds none")
        if not (np.isfinite(vectors.min()) and np.isfinite(vectors.max())):
            raise ValueError("some of its numbers are not finite")
    return WordVectors.of(rows, np.asarray(vectors, np.float32))


def peek_dimensions(path: Path) -> int | None:
    """The length of the vectors, where that can be seen without reading them all."""
    with _as_vectors(path):
        if path.is_dir():
            return np.load(path / "vectors", mmap_mode="r").shape[1]
        first, _ = _first_lines(path)
        if first.startswith(_PICKLE):
            return None
        return int(header[2]) if (header := _HEADER.fullmatch(first)) else len(first.split()[1:])


@contextmanager
def _as_vectors(path: Path) -> Iterator[None]:
    try:
        yield
    except CrisisrankError:
        raise
    except Exception as error:  # gensim and pickle raise whatever a damaged file leads them to
        raise CrisisrankError(
            f"Cannot read word vectors from {path}: {str(error).rstrip('.') or type(error).__name__}.\n"
            "Use a GloVe, word2vec or gensim file, or a spaCy pipeline with vectors, such as en_core_web_lg."
        ) from error


def _open(path: Path) -> IO[bytes]:
    from smart_open import open  # as gensim does, so that .gz and .bz2 work alike in every format

    return open(str(path), "rb")


def _first_lines(path: Path) -> tuple[bytes, bytes]:
    with _open(path) as file:
        lines = filter(bytes.strip, iter(lambda: file.readline(_LONGEST_LINE).removeprefix(_BOM), b""))
        return next(lines, b""), next(lines, b"")


def _read_file(path: Path) -> _Table:
    first, second = _first_lines(path)
    if first.startswith(_ZIP):
        raise ValueError("it is a zip archive; unpack it and name one of its files")
    header = _HEADER.fullmatch(first)
    if first.startswith(_PICKLE):
        model = _load_gensim(path)
    elif header and not re.fullmatch(rb"\S+(?:\s+[-+.\deE]+){2,}\s*", second):
        from gensim.models import KeyedVectors

        model = KeyedVectors.load_word2vec_format(str(path), binary=True, unicode_errors="replace")
    else:
        return _read_text(path, peek_dimensions(path) or 0, int(header[1]) if header else None)
    return {str(word): row for word, row in model.key_to_index.items()}, model.vectors


def _read_text(path: Path, dimensions: int, promised: int | None) -> _Table:
    """gensim's own reader stops at a blank line or a word with a space in it, and names no line."""
    rows: dict[str, int] = {}
    numbers, count = array("f"), 0
    with _open(path) as file:
        lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
        if promised is not None:
            next(lines)
        for number, line in lines:
            word, *values = line.removeprefix(_BOM).rsplit(None, dimensions)
            try:
                numbers.extend(map(float, values))
            except ValueError:
                raise ValueError(f"line {number} is not a word and its numbers") from None
            if len(values) != dimensions:
                raise ValueError(f"line {number} has {len(values)} numbers, not {dimensions}")
            rows.setdefault(word.strip().decode(errors="replace"), count)
            count += 1
    if promised is not None and count < promised:
        raise ValueError(f"it ends after {count:,} of its {promised:,} words")
    return rows, np.frombuffer(numbers, np.float32).reshape(count, dimensions)


class _VectorsOnly(pickle.Unpickler):
    """gensim's files are pickles, which could otherwise run any code."""

    def find_class(self, module: str, name: str) -> Any:
        if not _PICKLED_PARTS.fullmatch(f"{module} {name}"):
            raise ValueError(f"it is a pickle of {module}.{name}; save it with save_word2vec_format instead")
        return super().find_class(module, name)


def _load_gensim(path: Path) -> Any:
    from gensim.utils import SaveLoad

    with _open(path) as file:
        _VectorsOnly(file, encoding="latin1").load()
    model = SaveLoad.load(str(path))
    return getattr(model, "wv", model)


def _read_spacy(folder: Path) -> _Table:
    try:
        from spacy.vocab import Vocab
    except ImportError:
        raise CrisisrankError(
            'A pipeline\'s vectors need spaCy.\nRun: pip install "crisisrank[spacy]"'
        ) from None
    vocab: Any = Vocab().from_disk(folder)
    by_row = sorted(vocab.vectors.key2row.items(), key=lambda pair: pair[1])
    return {vocab.strings[key]: row for key, row in by_row if key in vocab.strings}, vocab.vectors.data
