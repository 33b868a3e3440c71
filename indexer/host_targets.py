"""Where the enrichment of a host's documents goes: into those documents, or into copies of them."""

import json
from abc import ABC, abstractmethod
from array import array
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import orjson
from xxhash import xxh3_128_hexdigest

from ..engines.cluster import ClusterEngine
from ..engines.remote_index import Action, RemoteIndex
from ..errors import CrisisrankError
from ..mappings.fields import Document, Json
from ..mappings.manifest import Manifest
from ..queries.names import ROOT
from .enricher import POST_FIELDS, complete
from .host_fields import HostFields
from .host_index import HostIndex, Pages, address
from .host_mapping import added_mapping
from .records import Post

DIGEST = f"{ROOT}_digest"  # in a copy: of the original document, to tell when that changes
_ORIGINAL = "crisisrank_copy_of"
# What a mapping and its routing depend on. Pipelines, lifecycle policies and blocks stay behind.
_COPIED_SETTINGS = (
    *("analysis.", "similarity.", "mapping.", "query.", "sort.", "knn", "max_"),
    *("number_of_shards", "number_of_routing_shards", "routing_partition_size"),
)


class Entry(NamedTuple):
    hit: Json
    post: Post | None  # None when the document has no text that can be used


class Target(ClusterEngine, ABC):
    """An engine whose `create` makes room for our fields beside the host's."""

    def __init__(self, index: RemoteIndex, host: HostIndex, fields: HostFields) -> None:
        super().__init__(index)
        self.host = host
        self.fields = fields

    @abstractmethod
    def pages(self) -> Pages:
        """The host's documents, with as much of each as is needed."""

    @abstractmethod
    def outdated(self, entries: Sequence[Entry]) -> list[Entry]: ...

    @abstractmethod
    def store(self, hits: Sequence[Json], documents: Sequence[Document | None]) -> list[Json]:
        """The server's result for each hit."""

    def prune(self) -> int:
        """Remove what the host no longer has, once every page has been read."""
        return 0

    def _extended(self, manifest: Manifest) -> Json:
        """A server replaces `_meta` whole, so the host's own goes in again."""
        knn = self.host.settings.get("knn") == "true"
        added = added_mapping(replace(manifest, root=ROOT), self.index.connection.dialect, knn=knn)
        return added | {"_meta": self.host.meta | added["_meta"]}


class InPlace(Target):
    """Partial updates: the server keeps the other fields, and runs no ingest pipeline."""

    def __init__(self, host: HostIndex, fields: HostFields) -> None:
        super().__init__(host.index, host, fields)
        self.includes = [*fields.named, *(f"{ROOT}.{name}" for name in POST_FIELDS)]
        if {"includes", "excludes"} & set(host.mapping.get("_source", {})):
            raise CrisisrankError(
                f"{host.named} leaves fields out of _source, and an update would lose them.\n"
                "Leave out --in-place."
            )
        if ROOT in host.mapping.get("properties", {}) and "crisisrank" not in host.meta:
            raise CrisisrankError(
                f"{host.named} has crisisrank's fields, but its mapping's _meta does not name their models.\n"
                "Leave out --in-place, to enrich it afresh into a new index."
            )

    def manifest(self, *, patient: bool = False) -> Manifest | None:
        return super().manifest(patient=patient) if "crisisrank" in HostIndex(self.index).meta else None

    def create(self, manifest: Manifest, shards: int | None = None) -> None:
        self.index.connection.request("PUT", f"{self.index.path}/_mapping", self._extended(manifest))

    def pages(self) -> Pages:
        return self.host.pages({"_source": self.includes, "seq_no_primary_term": True})

    def outdated(self, entries: Sequence[Entry]) -> list[Entry]:
        return [
            entry for entry in entries if _stored_post(entry.hit) != (entry.post and complete(entry.post))
        ]

    def store(self, hits: Sequence[Json], documents: Sequence[Document | None]) -> list[Json]:
        """An update merges objects, so an earlier enrichment is first removed: it may have more fields."""
        results = list(hits)
        earlier = {at: None for at, hit in enumerate(hits) if _stored_post(hit)}
        for values in (earlier, {at: document for at, document in enumerate(documents) if document}):
            places = [at for at in values if "error" not in results[at]]
            actions = [_update(hits[at], results[at], values[at]) for at in places]
            for at, result in zip(places, self.index.bulk(actions), strict=True):
                results[at] = result
        return results


class Copy(Target):
    def __init__(self, host: HostIndex, fields: HostFields, name: str) -> None:
        super().__init__(RemoteIndex(host.index.connection, name), host, fields)
        self._seen = array("q")
        self._is_new = False

    def manifest(self, *, patient: bool = False) -> Manifest | None:
        for mapping in self.index.mappings().values():
            if mapping.get("_meta", {}).get(_ORIGINAL) != self.host.named.name:
                raise CrisisrankError(
                    f"{self.name} exists, and is not an enriched copy of {self.host.named.name}.\n"
                    "Give --into a new name."
                )
        return super().manifest(patient=patient)

    def create(self, manifest: Manifest, shards: int | None = None) -> None:
        added, theirs = self._extended(manifest), self.host.mapping
        digest = {DIGEST: {"type": "keyword", "index": False}}
        mappings = theirs | {
            "_meta": added["_meta"] | {_ORIGINAL: self.host.named.name},
            "properties": theirs.get("properties", {}) | added["properties"] | digest,
        }
        if "_source" in theirs:  # whatever it left out is not there to copy, and ours must stay in
            del mappings["_source"]
        settings = {key: v for key, v in self.host.settings.items() if key.startswith(_COPIED_SETTINGS)}
        settings |= {"default_pipeline": "_none", "final_pipeline": "_none"}  # in case a template sets them
        self.index.create({"settings": settings, "mappings": mappings})
        self._is_new = True

    def pages(self) -> Pages:
        source = {"exclude_vectors": False} if self._hides_vectors else True
        for page in self.host.pages({"_source": source}):
            for hit in page:
                self._seen.append(_key(hit))
                hit["_source"] = {name: v for name, v in hit["_source"].items() if name not in (ROOT, DIGEST)}
            yield page

    def outdated(self, entries: Sequence[Entry]) -> list[Entry]:
        if self._is_new:
            return list(entries)
        copies = self._copies.latest([entry.hit for entry in entries], [DIGEST])
        return [
            entry
            for entry, copy in zip(entries, copies, strict=True)
            if copy.get("_source", {}).get(DIGEST) != self._digest(entry.hit)
        ]

    def store(self, hits: Sequence[Json], documents: Sequence[Document | None]) -> list[Json]:
        actions: list[Action] = []
        for hit, document in zip(hits, documents, strict=True):
            theirs = {name: _exactly(value) for name, value in hit["_source"].items()}
            ours = {DIGEST: self._digest(hit), **({ROOT: document} if document else {})}
            actions.append(({"index": address(hit)}, theirs | ours))
        return self.index.bulk(actions)

    def prune(self) -> int:
        if self._is_new:
            return 0
        seen, removed = np.append(np.sort(self._seen), np.iinfo(np.int64).max), 0
        for page in self._copies.pages(
            {"query": {"exists": {"field": DIGEST}}, "_source": False, "size": 5000}
        ):
            keys = np.array([_key(hit) for hit in page])
            gone = np.flatnonzero(seen[np.searchsorted(seen, keys)] != keys)
            removed += len(self.index.bulk_or_fail([({"delete": address(page[at])}, None) for at in gone]))
        return removed

    @cached_property
    def _copies(self) -> HostIndex:
        return HostIndex(self.index)

    @property
    def _hides_vectors(self) -> bool:
        connection = self.index.connection
        release = tuple(map(int, connection.version["number"].split(".")[:2]))
        return connection.dialect == "elasticsearch" and release >= (9, 2)

    def _digest(self, hit: Json) -> str:
        content = [repr(self.fields), hit.get("_routing"), hit["_source"]]
        return xxh3_128_hexdigest(json.dumps(content, sort_keys=True).encode())


def _stored_post(hit: Json) -> Post | None:
    stored = hit.get("_source", {}).get(ROOT)
    return Post(**stored) if stored else None


def _update(hit: Json, version: Json, document: Document | None) -> Action:
    """Fails, and changes nothing, if the host has written the document since it was read."""
    unchanged = {"if_seq_no": version["_seq_no"], "if_primary_term": version["_primary_term"]}
    return {"update": address(hit) | unchanged}, {"doc": {ROOT: document}}


def _exactly(value: Any) -> orjson.Fragment:
    """orjson, which writes requests, refuses integers beyond 64 bits and half characters."""
    return orjson.Fragment(json.dumps(value, separators=(",", ":")))


def _key(hit: Json) -> int:
    return hash((hit["_id"], hit.get("_routing")))
