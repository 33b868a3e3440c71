"""The encoder `word2vec`: trained on an index's posts, kept in its notes, and refitted as it grows.

A load stores its posts first, so the index itself is the second pass's input and a kill loses nothing.
The note "model" names the current vectors, and "applied" those that every stored post has. Queries are
refused while the two differ, so no search compares vectors of two models.
"""

import base64
import io
from collections.abc import Sequence
from itertools import islice

import numpy as np
from xxhash import xxh3_64_hexdigest

from ..engines.engine import Engine
from ..errors import CrisisrankError
from ..indexer.records import Remark
from ..indexer.summary import Summary
from ..language import word2vec
from ..language.encoder import EncoderSpec, Vectors
from ..language.paper_text import dasgupta_words
from ..language.word_vectors import WordVectors
from ..mappings.fields import Json
from ..mappings.manifest import Manifest

SPEC = EncoderSpec("word2vec", "trained on the index's own posts", 100)
GROWTH = 2  # refit at this many times the posts of the last fit,
UNKNOWN_SHARE = 0.1  # or when a load brings this share of the index in posts with no known word

_KIND = "word2vec"
_CHUNK = 2**18  # characters in a note
_BATCH = 1000
_UNTRAINED: Json = {"hash": "", "posts": 0, "chunks": 0}


class TrainedEncoder:
    """For queries. It follows a refit, even one by another process."""

    spec = SPEC

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._held = "", word2vec.train([], SPEC.dimensions)

    def encode(self, texts: Sequence[str]) -> Vectors:
        model, applied = _state(self._engine)
        if not applied or _outgrown(self._engine, model):
            raise CrisisrankError(
                f"The word2vec vectors of {self._engine.name} are not ready: a load is running or was cut short.\n"
                "Let it end, or run `crisisrank index` on it again."
            )
        held = self._held
        if held[0] != model["hash"]:
            held = self._held = model["hash"], _fetch(self._engine, model)
        return held[1].means(list(map(dasgupta_words, texts)))


class LoadingEncoder:
    """For one load: encodes with the vectors that the index had at its start, and then brings it up to date."""

    spec = SPEC

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._model, _ = _state(engine)
        self._table = _fetch(engine, self._model)
        self._unknown = 0

    def encode(self, texts: Sequence[str]) -> Vectors:
        sentences = list(map(dasgupta_words, texts))
        vectors = self._table.means(sentences)
        self._unknown += sum(
            1 for words, vector in zip(sentences, vectors, strict=True) if words and not vector.any()
        )
        return vectors

    def finish(self, summary: Summary) -> None:
        engine = self._engine
        model, applied = _state(engine)
        if _outgrown(engine, model) or self._unknown > UNKNOWN_SHARE * engine.count():
            model, applied = _refit(engine, model), False
            summary.remark(Remark(f"word2vec was trained on the {model['posts']:,} posts of the index"))
        else:
            for _ in range(self._unknown):
                summary.remark(
                    Remark("a post has no word that word2vec knows, and so no vector until a refit")
                )
        while not applied or model["hash"] != self._model["hash"]:  # again if another load refitted meanwhile
            self._model, self._table = model, _fetch(engine, model)
            self._rewrite()
            engine.notes.put(_KIND, {"applied": model["hash"]})
            model, applied = _state(engine)

    def _rewrite(self) -> None:
        documents = self._engine.scan()
        while batch := list(islice(documents, _BATCH)):
            for document, vector in zip(batch, self.encode([d["text"] for d in batch]), strict=True):
                if vector.any():
                    document["embedding"] = vector
            for id, reason in self._engine.write(batch).items():
                raise CrisisrankError(f"The server refused the vector of post {id}: {reason}\nIndex again.")
        self._engine.refresh()


def applied_fit(engine: Engine, manifest: Manifest) -> str:
    """Changes whenever a refit has rewritten the stored vectors."""
    return engine.notes.get(_KIND, ["applied"]).get("applied", "") if manifest.encoder == SPEC.name else ""


def _state(engine: Engine) -> tuple[Json, bool]:
    notes = engine.notes.get(_KIND, ["model", "applied"])
    model = notes.get("model", _UNTRAINED)
    return model, notes.get("applied", "") == model["hash"]


def _outgrown(engine: Engine, model: Json) -> bool:
    return engine.count() >= max(1, GROWTH * model["posts"])


def _refit(engine: Engine, old: Json) -> Json:
    posts = engine.count()
    drawn = word2vec.draw(((post["id"], post["text"]) for post in engine.scan()), dasgupta_words)
    table = word2vec.train(drawn, SPEC.dimensions)
    packed = io.BytesIO()
    for array in (table.keys, table.key_rows, table.vectors.astype(np.float16)):
        np.save(packed, array)
    text = base64.b64encode(packed.getvalue()).decode()
    chunks = [text[start : start + _CHUNK] for start in range(0, len(text), _CHUNK)]
    model = {"hash": xxh3_64_hexdigest(packed.getvalue()), "posts": posts, "chunks": len(chunks)}
    for key, chunk in zip(_chunk_keys(model), chunks, strict=True):
        engine.notes.put(_KIND, {key: chunk})
    engine.notes.put(_KIND, {"model": model})
    if old["chunks"] and old["hash"] != model["hash"]:
        engine.notes.put(_KIND, dict.fromkeys(_chunk_keys(old)))
    return model


def _fetch(engine: Engine, model: Json) -> WordVectors:
    if not (keys := _chunk_keys(model)):
        return word2vec.train([], SPEC.dimensions)
    chunks = engine.notes.get(_KIND, keys)
    if len(chunks) < len(keys):
        raise CrisisrankError(f"The word2vec vectors of {engine.name} were being replaced. Try again.")
    packed = io.BytesIO(base64.b64decode("".join(chunks[key] for key in keys)))
    return WordVectors(np.load(packed), np.load(packed), np.load(packed).astype(np.float32))


def _chunk_keys(model: Json) -> list[str]:
    return [f"{model['hash']} {number}" for number in range(model["chunks"])]
