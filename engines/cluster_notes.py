"""Notes of an index on a cluster, kept in a small index beside it."""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson
from xxhash import xxh3_128_hexdigest

from ..errors import CrisisrankError
from .remote_index import Action, RemoteIndex

SUFFIX = ".crisisrank"
_MAPPING = {
    "_meta": {"crisisrank_notes": 1},
    "dynamic": "strict",
    "properties": {
        "scope": {"type": "keyword"},
        "key": {"type": "keyword"},
        "value": {"type": "keyword", "index": False, "doc_values": False},
    },
}


class ClusterNotes:
    """The index is made on the first write. `uid` hides what an earlier index of the same name left."""

    def __init__(self, posts: RemoteIndex, uid: str) -> None:
        self._index = RemoteIndex(posts.connection, posts.name + SUFFIX)
        self._uid = uid

    def get(self, kind: str, keys: Sequence[str]) -> dict[str, Any]:
        found = self._index.get([self._id(kind, key) for key in keys])
        return {note["key"]: orjson.loads(note["value"]) for note in found.values()}

    def all(self, kind: str) -> dict[str, Any]:
        if not self._exists():
            return {}
        body = {
            "query": {"term": {"scope": {"value": self._scope(kind)}}},
            "sort": [{"key": {"order": "asc"}}],
        }
        return {
            hit["_source"]["key"]: orjson.loads(hit["_source"]["value"]) for hit in self._index.hits(body)
        }

    def put(self, kind: str, values: Mapping[str, Any]) -> None:
        if not self._exists(patient=True):
            self._index.create({"mappings": _MAPPING})
        self._index.bulk_or_fail([self._action(kind, key, value) for key, value in values.items()])
        self._index.refresh()

    def drop(self) -> None:
        if self._exists():
            self._index.drop()

    def _exists(self, patient: bool = False) -> bool:
        mappings = self._index.mappings(patient=patient)
        if any("crisisrank_notes" not in mapping.get("_meta", {}) for mapping in mappings.values()):
            raise CrisisrankError(
                f"crisisrank did not create {self._index}, and needs that name. Use another index name."
            )
        return bool(mappings)

    def _action(self, kind: str, key: str, value: Any) -> Action:
        target = {"_id": self._id(kind, key)}
        if value is None:
            return {"delete": target}, None
        return {"index": target}, {
            "scope": self._scope(kind),
            "key": key,
            "value": orjson.dumps(value).decode(),
        }

    def _scope(self, kind: str) -> str:
        return f"{self._uid} {kind}"

    def _id(self, kind: str, key: str) -> str:
        return xxh3_128_hexdigest(orjson.dumps([self._scope(kind), key]))
