"""The cluster engine: Elasticsearch 8.15 or later, or OpenSearch with k-NN."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..errors import CrisisrankError
from ..mappings.fields import Document, Json
from ..mappings.manifest import Manifest
from ..mappings.templates import index_body
from ..queries import FieldNames, Filters, Ranking, filter_clauses, score_shift, search_body, shortcut_body
from ..queries.bodies import has_term
from .address import Address, Credentials, check_index_name
from .cluster_notes import ClusterNotes
from .connection import Connection, describe
from .engine import Scored, Statistics
from .remote_index import RemoteIndex

EXACT_UP_TO = 100_000  # posts; a scan of this many takes about a tenth of a second


class ClusterEngine:
    def __init__(self, index: RemoteIndex) -> None:
        self.index = index
        self.name = str(index)
        self._manifest: Manifest | None = None
        self._concrete = index  # what the name stands for, if it is an alias

    @classmethod
    def at(cls, url: str, credentials: Credentials = Credentials()) -> "ClusterEngine":
        address = Address.parse(url, credentials)
        prefix, _, name = address.path.rpartition("/")
        return cls(RemoteIndex(Connection.to(replace(address, path=prefix)), check_index_name(name)))

    @property
    def names(self) -> FieldNames:
        return FieldNames(root=self._known.root)

    @property
    def notes(self) -> ClusterNotes:
        uid = self._known.uid
        return ClusterNotes(self._concrete, uid)

    def manifest(self, *, patient: bool = False) -> Manifest | None:
        mappings = self.index.mappings(patient=patient)
        stored = [mapping.get("_meta", {}).get("crisisrank") for mapping in mappings.values()]
        if None in stored:
            raise CrisisrankError(
                f"crisisrank did not create {self.name}, and leaves it as it is.\n"
                "Choose another index name, or make its posts searchable with `crisisrank enrich`."
            )
        if len(stored) > 1:
            raise CrisisrankError(f"{self.name} stands for several indices. Name one of them.")
        self._concrete = RemoteIndex(self.index.connection, next(iter(mappings), self.index.name))
        self._manifest = Manifest.from_json(stored[0], self.name) if stored else None
        return self._manifest

    def create(self, manifest: Manifest, shards: int | None = None) -> None:
        connection = self.index.connection
        body = index_body(manifest, connection.dialect, shards)
        release = tuple(int(part) for part in connection.version["number"].split(".")[:2])
        if connection.dialect == "opensearch" and release >= (3, 0):
            body["settings"]["knn.derived_source.enabled"] = False
        elif connection.dialect == "elasticsearch" and release >= (9, 2):
            body["settings"]["mapping.exclude_source_vectors"] = False
        self.index.create(body)

    def drop(self) -> None:
        self._check_ours()
        self.notes.drop()
        self._concrete.drop()

    def write(self, documents: Sequence[Document]) -> dict[str, str]:
        self._check_ours()
        results = self.index.bulk([({"index": {"_id": document["id"]}}, document) for document in documents])
        refused = {d["id"]: r for d, r in zip(documents, results, strict=True) if "error" in r}
        for result in refused.values():
            if result["status"] != 400:  # not the post's fault, so the next would fare no better
                raise CrisisrankError(f"{self.name} refuses writes: {describe(result['error'])}")
        return {id: describe(result["error"]) for id, result in refused.items()}

    def delete(self, ids: Sequence[str]) -> list[str]:
        self._check_ours()
        results = self.index.bulk_or_fail([({"delete": {"_id": id}}, None) for id in ids])
        return [result["_id"] for result in results if result["result"] == "deleted"]

    def refresh(self) -> None:
        self.index.refresh()

    def get(self, ids: Sequence[str]) -> dict[str, Document]:
        if self._known.root and ids:  # a host may route its documents, and then an id alone finds none
            return {document["id"]: document for document in self.scan(Filters(ids=ids))}
        return self.index.get(ids, without=self.names["embedding"])

    def count(self) -> int:
        return self.index.search(_counting(self._matching()))["hits"]["total"]["value"]

    def statistics(self, terms: Sequence[str]) -> Statistics:
        lengths = {"aggregations": {"length": {"avg": {"field": self.names["length"]}}}}
        bodies = [_counting(self._matching()) | lengths, *(_counting(has_term(t, self.names)) for t in terms)]
        replies = self.index.search_many(bodies)
        posts, *frequencies = (reply["hits"]["total"]["value"] for reply in replies)
        mean = replies[0]["aggregations"]["length"]["value"] or 0.0
        return Statistics(posts, mean, dict(zip(terms, frequencies, strict=True)))

    def request(self, ranking: Ranking, limit: int, *, exact: bool = False) -> Json:
        # A host's index has no neighbour graph.
        scan = exact or self._known.root or not ranking.vector_weight or self._few_pass(ranking.filters)
        build = search_body if scan else shortcut_body
        return build(ranking, limit, names=self.names, dialect=self.index.connection.dialect)

    def search(
        self, ranking: Ranking, limit: int, *, exact: bool = False, embeddings: bool = False
    ) -> list[Scored]:
        body = self.request(ranking, limit, exact=exact) | self._source(embeddings)
        shift = score_shift(ranking)
        if "sort" in body:
            return [
                Scored(hit["sort"][0] - shift, self._document(hit)) for hit in self.index.hits(body, limit)
            ]
        found = [
            Scored(hit["_score"] - shift, self._document(hit))
            for hit in self.index.search(body)["hits"]["hits"]
        ]
        return sorted(found, key=lambda hit: (-hit.score, hit.document["id"]))

    def scan(self, filters: Filters = Filters(), *, embeddings: bool = False) -> Iterator[Document]:
        body = self._sorted_by("id") | {"query": self._matching(filters)} | self._source(embeddings)
        return map(self._document, self.index.hits(body, patient=True))

    def sample(self, size: int) -> list[Document]:
        body = self._sorted_by("lottery", "id") | {"query": self._matching()} | self._source(True)
        return [self._document(hit) for hit in self.index.hits(body, size)]

    @property
    def _known(self) -> Manifest:
        manifest = self._manifest or self.manifest()
        if manifest is None:
            raise CrisisrankError(f"{self.name} has been deleted.")
        return manifest

    def _check_ours(self) -> None:
        """Asked afresh, since a write to a name that is gone would make an index with no mapping."""
        self.manifest(patient=True)
        if self._known.root:
            raise CrisisrankError(
                f"{self.name} was only enriched by crisisrank, which will not add or delete its posts.\n"
                "Change them with the application that owns them, then run `crisisrank enrich` again."
            )

    def _few_pass(self, filters: Filters) -> bool:
        body = _counting(self._matching(filters)) | {"track_total_hits": EXACT_UP_TO + 1}
        return self.index.search(body)["hits"]["total"]["value"] <= EXACT_UP_TO

    def _matching(self, filters: Filters = Filters()) -> Json:
        clauses = filter_clauses(filters, self.names)
        if self._known.root:
            clauses.append({"exists": {"field": self.names["id"]}})
        return {"bool": {"filter": clauses}} if clauses else {"match_all": {}}

    def _sorted_by(self, *fields: str) -> Json:
        return {
            "sort": [{self.names[field]: {"order": "asc"}} for field in fields],
            "track_total_hits": False,
        }

    def _source(self, embeddings: bool) -> Json:
        parts = {
            "includes": [self._known.root] if self._known.root else [],
            "excludes": [] if embeddings else [self.names["embedding"]],
        }
        return {"_source": {key: fields for key, fields in parts.items() if fields} or True}

    def _document(self, hit: Json) -> Document:
        document = hit["_source"][self._known.root] if self._known.root else hit["_source"]
        if "embedding" in document:
            document["embedding"] = np.array(document["embedding"], np.float32)
        return document


def _counting(query: Json) -> Json:
    return {"size": 0, "query": query, "track_total_hits": True}
