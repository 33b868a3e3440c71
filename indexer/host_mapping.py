"""Our fields as part of another application's mapping."""

from ..mappings.fields import Json
from ..mappings.manifest import Manifest
from ..mappings.templates import Dialect, mapping


def added_mapping(manifest: Manifest, dialect: Dialect, *, knn: bool = False) -> Json:
    """The root object and the manifest. Searches score every post, so no neighbour graph is built.

    With the setting `knn`, OpenSearch builds one regardless, and is told which.
    """
    ours = mapping(manifest.dimensions, dialect)
    fields = ours["properties"]
    fields["text"]["index"] = False  # or the host's searches of all fields would count each text twice
    if dialect == "elasticsearch":
        fields["embedding"] = {"type": "dense_vector", "dims": manifest.dimensions, "index": False}
    elif not knn:
        del fields["embedding"]["method"]
    return {"_meta": {"crisisrank": manifest.to_json()}, "properties": {manifest.root: ours}}
