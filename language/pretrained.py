"""Pretrained word vectors by name or path: converted once into the cache, and then memory-mapped."""

import glob
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from xxhash import xxh3_64_hexdigest, xxh3_128

from ..errors import CrisisrankError
from .cache import cache_folder
from .vector_files import peek_dimensions, read_vectors
from .word_vectors import WordVectors

DOWNLOADS = (
    *(f"glove-twitter-{size}" for size in (25, 50, 100, 200)),
    *(f"glove-wiki-gigaword-{size}" for size in (50, 100, 200, 300)),
    "word2vec-google-news-300",
    "fasttext-wiki-news-subwords-300",
)
CHOICES = "glove-twitter-200, word2vec-google-news-300, a pipeline such as en_core_web_lg, or a file of word vectors"


@dataclass(frozen=True)
class Source:
    name: str
    revision: str  # of a file or a pipeline, the hash of its content
    path: Path | None = None  # None: gensim downloads it

    @property
    def dimensions(self) -> int | None:
        return peek_dimensions(self.path) if self.path else int(self.name.rpartition("-")[2])

    def load(self) -> WordVectors:
        folder = _folder(self.revision)
        if not folder.is_dir():
            table = read_vectors(self.path or _download(self.name))
            try:
                table.save(folder)
            except OSError as error:
                raise CrisisrankError(
                    f"Could not keep {self.name} in {folder.parent}: {error.strerror}.\n"
                    "Set CRISISRANK_CACHE to a folder with room for it."
                ) from error
        return WordVectors.load(folder)


def find_source(name: str) -> Source | None:
    """One of gensim's downloads, a file, or a spaCy pipeline's package or folder."""
    if name in DOWNLOADS:
        return Source(name, f"gensim-data {name}")
    path = Path(name).expanduser().absolute()
    if path.is_file():
        arrays = sorted(path.parent.glob(f"{glob.escape(path.name)}.*.npy"))  # gensim's large ones
        return Source(str(path), _revision([path, *arrays]), path)
    folders = [(str(path), path)] if name else []
    if name.isidentifier() and (package := find_spec(name)) and package.origin:
        folders.append((name, Path(package.origin).parent))
    for shown, folder in folders:
        for keys in (*folder.glob("vocab/key2row"), *folder.glob("*/vocab/key2row")):
            return Source(shown, _revision([keys, keys.with_name("vectors")]), keys.parent)
    return None


def require_source(name: str) -> Source:
    if source := find_source(name):
        return source
    raise CrisisrankError(
        f"There are no word vectors called {name!r}: it is neither a file nor an installed spaCy pipeline.\n"
        f"Use {CHOICES}."
    )


def cached(revision: str) -> WordVectors | None:
    """Vectors that this machine has converted before, wherever their file is now."""
    return WordVectors.load(folder) if (folder := _folder(revision)).is_dir() else None


def _folder(revision: str) -> Path:
    return cache_folder() / "word-vectors" / xxh3_64_hexdigest(revision.encode())


def _revision(paths: list[Path]) -> str:
    try:
        return _hash(tuple((path, path.stat().st_size, path.stat().st_ctime_ns) for path in paths))
    except OSError as error:
        raise CrisisrankError(f"Cannot read {error.filename}: {error.strerror}.") from None


@lru_cache(8)
def _hash(versions: tuple[tuple[Path, int, int], ...]) -> str:
    digest = xxh3_128()
    for path, _, _ in versions:
        with path.open("rb") as file:
            while block := file.read(2**22):
                digest.update(block)
    return f"xxh3 {digest.hexdigest()}"


def _download(name: str) -> Path:
    from gensim import downloader

    try:
        with redirect_stdout(sys.stderr):  # its progress bar
            return Path(str(downloader.load(name, return_path=True)))
    except Exception as error:  # gensim raises plain Exceptions
        raise CrisisrankError(
            f"Could not download {name} from gensim-data on GitHub.\n"
            "Run this once while online, or name a file of word vectors instead."
        ) from error
