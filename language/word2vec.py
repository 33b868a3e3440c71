"""Skip-gram vectors (Mikolov et al. 2013) trained on a collection. The same posts give the same vectors."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from .cache import cache_folder
from .word_vectors import WordVectors

RECIPE = 1  # raise it with every change to the training
MAX_TEXTS = 100_000
MAX_WORDS = 200  # of one text
MAX_VOCABULARY = 50_000
_WORDS_SEEN = 2_000_000  # small collections get more epochs, to come near this
_EPOCHS = 5, 30
_KEPT = 4  # tables in the cache


class Drawn(NamedTuple):
    id: str
    text: str
    sentence: str  # its words, with a space between them: far smaller than a list


def draw(posts: Iterable[tuple[str, str]], split: Callable[[str], list[str]]) -> list[Drawn]:
    """Up to MAX_TEXTS of the (id, text) pairs, no two with the same words, in an order set by their hashes."""
    drawn: dict[int, Drawn] = {}
    for id, text in posts:
        if sentence := " ".join(split(text)[:MAX_WORDS]):
            drawn.setdefault(
                xxh3_64_intdigest(sentence.encode()), Drawn(id, text[: 20 * MAX_WORDS], sentence)
            )
        if len(drawn) > 1.5 * MAX_TEXTS:
            drawn = dict(sorted(drawn.items())[:MAX_TEXTS])
    return [post for _, post in sorted(drawn.items())[:MAX_TEXTS]]


def train(posts: Sequence[Drawn], dimensions: int) -> WordVectors:
    if not posts:
        return WordVectors.of({}, np.zeros((0, dimensions), np.float32))
    from gensim.models import Word2Vec

    words = sum(post.sentence.count(" ") + 1 for post in posts)
    model: Any = Word2Vec(
        _Sentences(posts),
        vector_size=dimensions,
        sg=1,
        min_count=1,
        max_final_vocab=MAX_VOCABULARY,
        epochs=int(np.clip(_WORDS_SEEN // words, *_EPOCHS)),
        seed=1,
        workers=1,  # a second thread would make the order of updates, and so the vectors, vary
    )
    return WordVectors.of(model.wv.key_to_index, model.wv.vectors)


class _Sentences:
    def __init__(self, posts: Sequence[Drawn]) -> None:
        self._posts = posts

    def __iter__(self) -> Iterator[list[str]]:
        return (post.sentence.split() for post in self._posts)


def train_once(posts: Sequence[Drawn], dimensions: int) -> WordVectors:
    """`train`, or its result from the cache if these posts are among the last few that were trained on."""
    content = "\n".join([f"{RECIPE} {dimensions}", *(post.sentence for post in posts)])
    folder = cache_folder() / "word2vec" / xxh3_64_hexdigest(content.encode())
    with suppress(OSError):
        return WordVectors.load(folder)
    table = train(posts, dimensions)
    with suppress(OSError):  # the cache only saves time
        table.save(folder)
        for old in sorted(folder.parent.iterdir(), key=lambda path: path.stat().st_mtime)[:-_KEPT]:
            shutil.rmtree(old)
    return table
