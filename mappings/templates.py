"""Mappings and settings for a cluster, in the words of either server."""

from typing import Literal

from .fields import Json, post_mapping
from .manifest import Manifest

Dialect = Literal["elasticsearch", "opensearch"]


def mapping(dimensions: int, dialect: Dialect = "elasticsearch") -> Json:
    """The mapping of a document whose embedding has this many dimensions."""
    result = post_mapping()
    vector = result["properties"]["embedding"]
    vector["dims"] = dimensions
    if dialect == "opensearch":
        graph = {key: vector["index_options"][key] for key in ("m", "ef_construction")}
        result["properties"]["embedding"] = {
            "type": "knn_vector",
            "dimension": dimensions,
            "method": {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil", "parameters": graph},
        }
    return result


def index_body(manifest: Manifest, dialect: Dialect = "elasticsearch", shards: int | None = None) -> Json:
    """The body that creates an index of posts, which is also the `template` of an index template."""
    settings: Json = {"knn": True} if dialect == "opensearch" else {}
    if shards is not None:
        settings["number_of_shards"] = shards
    meta = {"crisisrank": manifest.to_json()}
    return {"settings": settings, "mappings": {"_meta": meta, **mapping(manifest.dimensions, dialect)}}
