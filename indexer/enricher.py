"""Posts to Documents: runs the models on every core, once for each distinct text."""

import os
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest, xxh32_intdigest

from ..language.categories import SIGNALS, name_categories, score_signals
from ..language.cleaning import clean, copy_key, hashtags
from ..language.encoder import Encoder, Vectors
from ..language.minilm import MiniLM, load_minilm
from ..language.tagger import Names, Tagger
from ..language.terms import terms
from ..mappings.fields import Document
from .records import Post

POST_FIELDS = tuple(field.name for field in fields(Post))
GROUP_PREFIX = 80  # letters and digits; a retweet that is cut off still has this many
_CHUNK = 64
_REMEMBERED = 30_000


class _Analysis(NamedTuple):
    vector: Vectors
    names: Names
    signals: Vectors


@dataclass(frozen=True)
class Models:
    encoder: Encoder
    tagger: Tagger


class Enricher:
    def __init__(self, models: Models) -> None:
        self.analysed = 0  # how many texts went through the models
        self._models = models
        self._minilm = load_minilm()
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._pool = ThreadPoolExecutor(cores)
        self._recent: OrderedDict[str, tuple[Future[list[_Analysis]], int]] = OrderedDict()

    def __enter__(self) -> "Enricher":
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def start(self, posts: Sequence[Post]) -> Callable[[], list[Document]]:
        """Set the models going. The function returned waits for the documents."""
        cleaned = [clean(post.text) for post in posts]
        new = sorted((text for text in dict.fromkeys(cleaned) if text not in self._recent), key=len)
        self.analysed += len(new)
        for start in range(0, len(new), _CHUNK):
            chunk = new[start : start + _CHUNK]
            future = self._pool.submit(self._analyse, chunk)
            self._recent.update((text, (future, position)) for position, text in enumerate(chunk))
        promised = [self._recent[text] for text in cleaned]
        for text in cleaned:
            self._recent.move_to_end(text)
        while len(self._recent) > _REMEMBERED:
            self._recent.popitem(last=False)
        return lambda: self._documents(posts, cleaned, [future.result()[at] for future, at in promised])

    def _analyse(self, cleaned: list[str]) -> list[_Analysis]:
        readings = self._minilm.read(cleaned)
        vectors = np.array([reading.vector for reading in readings])
        names = self._models.tagger.tag(cleaned, readings)
        return list(map(_Analysis, vectors, names, score_signals(cleaned, vectors)))

    def _documents(
        self, posts: Sequence[Post], cleaned: list[str], analyses: list[_Analysis]
    ) -> list[Document]:
        encoder = self._models.encoder
        if isinstance(encoder, MiniLM):
            vectors = [analysis.vector for analysis in analyses]
        else:
            vectors = encoder.encode([post.text for post in posts])
        return list(map(_document, posts, cleaned, analyses, vectors))


def complete(post: Post) -> Post:
    """The post with the hashtags of its text among its own."""
    tags = _distinct([*post.hashtags, *hashtags(post.text)])
    values = {name: getattr(post, name) for name in POST_FIELDS}
    values["hashtags"] = tags
    return Post(**values)


def _document(post: Post, cleaned: str, analysis: _Analysis, vector: Vectors) -> Document:
    post = complete(post)
    locations = _distinct([*analysis.names.locations, *([post.place] if post.place else [])])
    keywords = terms(f"{post.text}\n{post.place or ''}")
    document = {name: value for name in POST_FIELDS if (value := getattr(post, name)) is not None}
    document.update(
        clean_text=cleaned,
        locations=locations,
        organizations=_distinct(analysis.names.organizations),
        has_location=bool(locations or post.geo),
        has_organization=bool(analysis.names.organizations),
        categories=name_categories(analysis.signals),
        signals=dict(zip(SIGNALS, analysis.signals.astype(float).round(4).tolist(), strict=True)),
        group=xxh3_64_hexdigest(copy_key(post.text)[:GROUP_PREFIX].encode()),
        terms=keywords,
        length=len(keywords),
        lottery=xxh32_intdigest(post.id.encode()) >> 1,
    )
    if vector.any():
        document["embedding"] = vector
    return document


def _distinct(names: Sequence[str]) -> list[str]:
    """The first spelling of each name. Unlike the tagger's, it keeps both Gießen and Giessen, for filters."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name.lower(), name)
    return list(first.values())
