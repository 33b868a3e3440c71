"""What another application needs in order to rank an index's posts by itself."""

from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from ..engines.address import check_index_name
from ..errors import CrisisrankError
from ..indexer.host_mapping import added_mapping
from ..mappings.fields import Json
from ..mappings.templates import Dialect, index_body
from ..queries import (
    FieldNames,
    Ranking,
    Template,
    index_template,
    stored_scripts,
    topic_template,
    vector_templates,
)
from ..queries.names import ROOT
from ..queries.templates import is_ours
from .collection import Collection
from .enriching import models_of

if TYPE_CHECKING:
    from ..engines.remote_index import RemoteIndex


def query_vector(posts: Collection, text: str) -> list[float]:
    """A text's vector, made by the encoder that made the index's."""
    vector = posts.corpus().encoder.encode([text])[0]
    if not vector.any():
        raise CrisisrankError(f"{text!r:.80} has no word that the encoder knows. Use other words.")
    return vector.tolist()


def make_templates(
    posts: Collection,
    saved: Mapping[str, Ranking] | None = None,
    *,
    dialect: Dialect | None = None,
    name: str | None = None,
) -> list[Template]:
    """The index template, the stored scripts and the search templates, with one for each topic id of `saved`.

    An index that does not exist yet is laid out for the records that `enrich_lines` writes.
    """
    remote = _remote(posts)
    name = check_index_name(name or (remote.name if remote else Path(posts.engine.name).name.lower()))
    dialect = dialect or (remote.connection.dialect if remote else "elasticsearch")
    manifest = posts.corpus().manifest if posts.engine.manifest() else replace(models_of(posts)[0], root=ROOT)
    manifest = replace(manifest, uid=f"template-{name}")
    body = {"mappings": added_mapping(manifest, dialect)} if manifest.root else index_body(manifest, dialect)
    names = FieldNames(root=manifest.root)
    return [
        index_template(name, body),
        *stored_scripts(dialect),
        *vector_templates(name, names),
        *(topic_template(name, topic, ranking, names) for topic, ranking in (saved or {}).items()),
    ]


def install_templates(posts: Collection, saved: Mapping[str, Ranking] | None = None) -> list[Template]:
    """Store them on the index's cluster, unless one would replace somebody else's. Returns those stored.

    The index template is left out where the cluster has its own for the index.
    """
    index = _remote(posts)
    if index is None:
        raise CrisisrankError(
            f"{posts.engine.name} is a folder, and templates are installed on a cluster.\n"
            "Give --index a URL, or use `crisisrank templates print`."
        )
    templates = make_templates(posts, saved)
    for template in templates:
        if (stored := _stored(index, template)) and not is_ours(stored):
            raise CrisisrankError(
                f"{index.connection.name}{template.path} is not crisisrank's, so nothing was installed.\n"
                "Rename or delete it, then try again."
            )
    if rival := _rival(index):
        if posts.engine.manifest() is None:
            raise CrisisrankError(
                f"The index template {rival} already covers {index.name}, so nothing was installed.\n"
                "Create the index, and run `crisisrank enrich --in-place` on it first."
            )
        templates = [template for template in templates if template.kind == "_scripts"]
    for template in templates:
        index.connection.request("PUT", template.path, template.body)
    return templates


def _remote(posts: Collection) -> "RemoteIndex | None":
    from ..engines.cluster import ClusterEngine

    return posts.engine.index if isinstance(posts.engine, ClusterEngine) else None


def _stored(index: "RemoteIndex", template: Template) -> Json | None:
    if not (reply := _get(index, template.path)):
        return None
    return reply["script"] if template.kind == "_scripts" else reply["index_templates"][0]["index_template"]


def _rival(index: "RemoteIndex") -> str | None:
    """Somebody else's index template for this name. Ours would clash with it, or hide it."""
    composable = _get(index, "/_index_template").get("index_templates", [])
    templates = _get(index, "/_template") | {found["name"]: found["index_template"] for found in composable}
    for name, template in templates.items():
        if not is_ours(template) and any(fnmatchcase(index.name, p) for p in template["index_patterns"]):
            return name
    return None


def _get(index: "RemoteIndex", path: str) -> Json:
    from ..engines.connection import ServerError

    try:
        return index.connection.request("GET", path)
    except ServerError as error:
        if error.status in (404, 410):  # 410: Serverless has no legacy templates
            return {}
        raise
