"""Adds our fields to another application's index, or to its records as they pass."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engines.address import Address, Credentials, check_index_name, is_url
from ..errors import CrisisrankError
from ..indexer.enrichment import Enrichment, OnEnriched
from ..indexer.host_fields import HostFields
from ..mappings.manifest import Manifest
from .collection import Collection
from .models import check_names

if TYPE_CHECKING:
    from ..engines.remote_index import RemoteIndex
    from ..indexer.enricher import Models
    from ..indexer.loader import OnReject


def enrich_index(
    where: str,
    fields: HostFields,
    *,
    into: str | None = None,
    in_place: bool = False,
    encoder: str | None = None,
    tagger: str | None = None,
    credentials: Credentials = Credentials(),
    client: Any = None,
    on_progress: OnEnriched | None = None,
    on_reject: "OnReject | None" = None,
) -> Enrichment:
    """Enrich a copy of an index, named `into` or enriched-NAME, or else the index itself.

    `where` is a URL that ends in the index's name or, with a client, that name alone.
    Another run does only what is left to do, and what has changed.
    """
    from ..indexer.enricher import Enricher
    from ..indexer.host_index import HostIndex
    from ..indexer.host_loader import HostLoader
    from ..indexer.host_targets import Copy, InPlace
    from .loading import prepare

    if in_place and into is not None:
        raise CrisisrankError("Give either --into or --in-place, not both.")
    if fields.id is not None:
        raise CrisisrankError("In an index, a post's id is its _id. Leave out --id-field.")
    if into is not None and "://" in into:
        raise CrisisrankError("The copy is made on the same cluster. Give --into only a name.")
    host = HostIndex(_remote(where, credentials, client))
    host.check(fields)
    name = check_index_name(f"enriched-{host.named.name}" if into is None else into)
    target = InPlace(host, fields) if in_place else Copy(host, fields, name)
    with ExitStack() as stack:
        enricher = cache(lambda: stack.enter_context(Enricher(prepare(target, encoder, tagger))))
        if manifest := target.manifest():  # there may be nothing to do, and then no model is loaded
            check_names(target, manifest, encoder, tagger)
        else:
            enricher()
        return HostLoader(target, enricher, on_progress, on_reject).load()


def enrich_lines(
    paths: Sequence[str | Path],
    write: Callable[[bytes], None],
    fields: HostFields | None = None,
    *,
    like: Collection | None = None,
    on_reject: "OnReject | None" = None,
) -> Enrichment:
    """Pass each line of the files, or of standard input for "-", to `write`, with our object added.

    The models are those of the index `like`, or those that it would be made with.
    """
    from ..indexer.enricher import Enricher
    from ..indexer.line_filter import LineFilter, read_lines

    for path in paths:
        if path != "-" and (Path(path).is_dir() or not Path(path).exists()):
            raise CrisisrankError(f"{path} is not a file. Name a JSON Lines file, or - for standard input.")
    with Enricher(models_of(like)[1]) as enricher:
        return LineFilter(enricher, fields, on_reject).run(read_lines(paths), write)


def models_of(posts: Collection | None) -> tuple[Manifest, "Models"]:
    """Those of an index, or of one that does not exist yet. No index is left behind."""
    from .loading import prepare

    encoder, tagger = posts.model_names if posts else (None, None)
    if posts and (manifest := posts.engine.manifest()):
        return manifest, prepare(posts.engine, encoder, tagger)
    with Collection.temporary() as scratch:
        models = prepare(scratch.engine, encoder, tagger)
        return scratch.corpus().manifest, models


def _remote(where: str, credentials: Credentials, client: Any) -> "RemoteIndex":
    from ..engines.connection import Connection
    from ..engines.remote_index import RemoteIndex

    if client is not None:
        return RemoteIndex(Connection.through(client), check_index_name(where))
    if not is_url(where):
        raise CrisisrankError(
            "There is nothing to enrich.\n"
            "Give --index the URL of your index, or name a JSON Lines file, or - for standard input."
        )
    address = Address.parse(where, credentials)
    prefix, _, name = address.path.rpartition("/")
    return RemoteIndex(Connection.to(replace(address, path=prefix), exact=True), check_index_name(name))
