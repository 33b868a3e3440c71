"""Loads records into an index, which it makes if there is none."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..engines.engine import Engine
from ..indexer.enricher import Enricher, Models
from ..indexer.loader import Loader, OnProgress, OnReject
from ..indexer.readers import ReadOptions, read_mapping
from ..indexer.records import Record, Rejected
from ..indexer.summary import Summary
from ..language.tagger import DEFAULT_TAGGER, load_tagger
from ..mappings.manifest import Manifest
from .models import check_names, index_encoder, new_encoder


def load(
    engine: Engine,
    records: Iterable[Record],
    encoder: str | None,
    tagger: str | None,
    shards: int | None = None,
    on_progress: OnProgress | None = None,
    on_reject: OnReject | None = None,
) -> Summary:
    with Enricher(prepare(engine, encoder, tagger, shards)) as enricher:
        return Loader(engine, enricher, on_progress, on_reject).load(records)


def prepare(engine: Engine, encoder: str | None, tagger: str | None, shards: int | None = None) -> Models:
    """The index's models. They are loaded before a new index is made, so that a wrong name leaves none."""
    if engine.manifest() is None:
        spec = new_encoder(encoder).spec
        name = load_tagger(tagger or DEFAULT_TAGGER).name
        engine.create(Manifest(spec.name, spec.revision, spec.dimensions, name), shards)
    manifest = engine.manifest()  # another process may have made it first
    assert manifest is not None
    check_names(engine, manifest, encoder, tagger)
    return Models(index_encoder(engine, manifest, encoder), load_tagger(manifest.tagger))


def records_of(posts: Iterable[Mapping[str, Any] | str], options: ReadOptions) -> Iterator[Record]:
    """Texts, or dicts in any shape that a JSON file may hold."""
    for number, post in enumerate([posts] if isinstance(posts, str | Mapping) else posts, 1):
        if isinstance(post, str | Mapping):
            yield from read_mapping(
                {"text": post} if isinstance(post, str) else post, options, "posts", number
            )
        else:
            yield Rejected("posts", number, f"it is {type(post).__name__}, not a text or a dict")
