"""The embedded index's append-only arrays: all that scoring and filtering read."""

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ..mappings.fields import SIGNAL_NAMES, Document
from ..queries.filters import CASELESS, lowered
from .signs import packed, word_count

Arrays = dict[str, NDArray]


class Extent(NamedTuple):
    """How much of the files is committed. What lies beyond it was left by an interrupted write."""

    rows: int
    keys: int


def hash_keys(keys: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter((xxh3_64_intdigest(key.encode()) for key in keys), np.uint64)


def keyword_key(field: str, value: str) -> str:
    """Keyword values share a column with the terms, which never hold a space."""
    return f"{field} {value}"


class Columns:
    """One file per column and one row per version of a post. `keys` alone has several items a row."""

    def __init__(self, folder: Path, dimensions: int) -> None:
        self._folder = folder
        self._dimensions = dimensions
        self._types = {
            "embedding": np.dtype(("<f4", (dimensions,))),
            "inverse_norm": np.dtype("<f4"),  # 0 for a post with no embedding
            **{f"signs{word}": np.dtype("<u8") for word in range(word_count(dimensions))},
            "signals": np.dtype(("<f4", (len(SIGNAL_NAMES),))),
            "has_location": np.dtype("?"),
            "has_organization": np.dtype("?"),
            "length": np.dtype("<f4"),
            "lottery": np.dtype("<u4"),
            "time": np.dtype("<f8"),  # NaN where there is none, as in point
            "point": np.dtype(("<f8", (2,))),
            "keys_end": np.dtype("<i8"),
            "keys": np.dtype("<u8"),
        }

    def paths(self) -> list[Path]:
        return [self._path(name) for name in self._types]

    def read(self, extent: Extent) -> Arrays:
        arrays = {}
        for name, dtype in self._types.items():
            size = extent.keys if name == "keys" else extent.rows
            mapped = np.memmap(self._path(name), dtype, "r", shape=size) if size else np.empty(0, dtype)
            arrays[name] = np.asarray(mapped)
        return arrays

    def append(self, documents: Sequence[Document], extent: Extent) -> Extent:
        values = self._values(documents, extent)
        for name, dtype in self._types.items():
            with self._path(name).open("ab") as file:
                committed = (extent.keys if name == "keys" else extent.rows) * dtype.itemsize
                if file.tell() < committed:
                    raise OSError(f"{file.name} is shorter than it was")
                if file.tell() > committed:
                    file.truncate(committed)
                file.write(np.asarray(values[name], dtype.base).tobytes())
                file.flush()
                os.fsync(file.fileno())
        return Extent(extent.rows + len(documents), extent.keys + len(values["keys"]))

    def wipe(self, rows: Sequence[int], extent: Extent) -> None:
        """Overwrite all that could tell what dead rows said, or where."""
        ends = self.read(extent)["keys_end"]
        for name, dtype in self._types.items():
            if name == "keys_end":
                continue
            with self._path(name).open("r+b") as file:
                for row in rows:
                    start, end = (
                        (ends[row - 1] if row else 0, ends[row]) if name == "keys" else (row, row + 1)
                    )
                    file.seek(start * dtype.itemsize)
                    file.write(bytes((end - start) * dtype.itemsize))
                file.flush()
                os.fsync(file.fileno())

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.column"

    def _values(self, documents: Sequence[Document], extent: Extent) -> dict[str, NDArray | list]:
        nothing = np.zeros(self._dimensions, np.float32)
        embeddings = np.array([document.get("embedding", nothing) for document in documents])
        norms = np.linalg.norm(embeddings.astype(np.float64), axis=1)
        keys = [list(_keys(document)) for document in documents]
        plain = ("has_location", "has_organization", "length", "lottery")
        return {
            **{name: [document[name] for document in documents] for name in plain},
            "embedding": embeddings,
            "inverse_norm": np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0),
            **{f"signs{word}": bits for word, bits in enumerate(packed(embeddings > 0).T)},
            "signals": [[document["signals"][name] for name in SIGNAL_NAMES] for document in documents],
            "time": [
                datetime.fromisoformat(d["created_at"]).timestamp() if "created_at" in d else np.nan
                for d in documents
            ],
            "point": [
                (d["geo"]["lat"], d["geo"]["lon"]) if "geo" in d else (np.nan, np.nan) for d in documents
            ],
            "keys_end": extent.keys + np.cumsum([len(row) for row in keys]),
            "keys": hash_keys(key for row in keys for key in row),
        }


def _keys(document: Document) -> Iterator[str]:
    yield from document["terms"]
    for field in (*CASELESS, "categories", "author_id", "group"):
        values = document.get(field, ())
        for value in [values] if isinstance(values, str) else values:
            yield keyword_key(field, lowered(value) if field in CASELESS else value)
