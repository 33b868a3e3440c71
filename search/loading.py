"""Loads records into an index, which it makes if there is none."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..engines.engine import Engine
from ..errors import CrisisrankError
from ..indexer.enricher import Enricher, Models
from ..indexer.loader import Loader, OnProgress, OnReject
from ..indexer.readers import ReadOptions, read_mapping
from ..indexer.records import Record, Rejected
from ..indexer.summary import Summary
from ..language.tagger import DEFAULT_TAGGER, load_tagger
from ..mappings.manifest import Manifest
from .models import check_names, index_encoder, new_spec
from .trained_encoder import LoadingEncoder, TrainedEncoder


def load(
    engine: Engine,
    records: Iterable[Record],
    encoder: str | None,
    tagger: str | None,
    shards: int | None = None,
    on_progress: OnProgress | None = None,
    on_reject: OnReject | None = None,
) -> Summary:
    models = _models(engine, encoder, tagger, shards)
    if isinstance(models.encoder, TrainedEncoder):
        models = replace(models, encoder=LoadingEncoder(engine))
    with Enricher(models) as enricher:
        summary = Loader(engine, enricher, on_progress, on_reject).load(records)
    if isinstance(models.encoder, LoadingEncoder):
        models.encoder.finish(summary)
    return summary


def prepare(engine: Engine, encoder: str | None, tagger: str | None) -> Models:
    """The models of an index that something other than `load` fills."""
    if encoder == TrainedEncoder.spec.name and engine.manifest() is None:
        raise CrisisrankError("Only `crisisrank index` trains word2vec. Use a pretrained encoder here.")
    return _models(engine, encoder, tagger, None)


def _models(engine: Engine, encoder: str | None, tagger: str | None, shards: int | None) -> Models:
    """They are loaded before a new index is made, so that a wrong name leaves none."""
    if engine.manifest() is None:
        spec = new_spec(encoder)
        name = load_tagger(tagger or DEFAULT_TAGGER).name
        engine.create(Manifest(spec.name, spec.revision, spec.dimensions, name), shards)
    manifest = engine.manifest()  # another process may have made it first
    assert manifest is not None
    check_names(engine, manifest, encoder, tagger)
    return Models(index_encoder(engine, manifest, encoder), load_tagger(manifest.tagger))


def records_of(posts: Iterable[Mapping[str, Any] | str], options: ReadOptions) -> Iterator[Record]:
    """Texts, or dicts in any shape that a JSON file may hold."""
    given: Iterable[Any] = [posts] if isinstance(posts, str | Mapping) else posts
    for number, post in enumerate(given, 1):
        if isinstance(post, str | Mapping):
            yield from read_mapping(
                {"text": post} if isinstance(post, str) else post, options, "posts", number
            )
        else:
            yield Rejected("posts", number, f"it is {type(post).__name__}, not a text or a dict")
