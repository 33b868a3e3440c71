"""Stored scripts and search templates, through which a program in any language executes a Ranking."""

import json
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np

from ..mappings.fields import Json
from ..mappings.templates import Dialect
from .bodies import search_body
from .names import FieldNames
from .ranking import ENTITY_FLAGS, Ranking, similarity_ranking
from .script import score_shift, script_source

SCORE_SCRIPT, UNSHIFT_SCRIPT = "crisisrank:score", "crisisrank:unshift"

# A stored script has no metadata, so a comment says whose it is.
_SIGNATURES = {"painless": "// managed by crisisrank\n", "mustache": "{{! managed by crisisrank }}"}
_OWNER = {"managed_by": "crisisrank"}


class Template(NamedTuple):
    """What to PUT, and where."""

    kind: str  # "_scripts" or "_index_template"
    id: str
    body: Json

    @property
    def path(self) -> str:
        return f"/{self.kind}/{quote(self.id, safe=':')}"


class _Mustache(NamedTuple):
    """Goes into a template as it stands. Every other value is data."""

    code: str


def index_template(index: str, body: Json) -> Template:
    """Gives the one index of that name the settings and mappings of `body`, whoever creates it."""
    template = {"index_patterns": [index], "template": body, "_meta": _OWNER}
    return Template("_index_template", f"crisisrank-{index}", template)


def stored_scripts(dialect: Dialect = "elasticsearch") -> list[Template]:
    """The scripts that every search template calls."""
    return [
        _stored(SCORE_SCRIPT, "painless", script_source(dialect)),
        _stored(UNSHIFT_SCRIPT, "painless", "return _score - params.shift;"),
    ]


def vector_templates(index: str, names: FieldNames = FieldNames()) -> list[Template]:
    """(S+I)/2 for each kind of entity, and S, to the caller's `vector`."""
    vector = _Mustache("{{#toJson}}vector{{/toJson}}")
    return [
        _search(f"{index}:vector:{kind}", similarity_ranking(np.ones(1), kind), names, {"vector": vector})  # type: ignore
        for kind in (*ENTITY_FLAGS, "none")
    ]


def topic_template(index: str, topic: str, ranking: Ranking, names: FieldNames = FieldNames()) -> Template:
    """A Ranking saved whole, its vector included."""
    word = topic.replace("%", "%25").replace("#", "%23")  # servers refuse "#" in an id
    return _search(f"{index}:topic:{word}", ranking, names, {})


def is_ours(stored: Json) -> bool:
    """Whether a stored script or an index template, as a server returns it, came from here."""
    if "source" in stored:
        return stored["source"].startswith(tuple(_SIGNATURES.values()))
    return _OWNER.items() <= stored.get("_meta", {}).items()


def _search(id: str, ranking: Ranking, names: FieldNames, script_params: Json) -> Template:
    body = search_body(ranking, within={"bool": {"filter": _caller_filters(names)}}, names=names)
    query = body["query"]["bool"]["must"][0] if "bool" in body["query"] else body["query"]
    scoring = query["script_score"]
    scoring["script"] = {"id": SCORE_SCRIPT, "params": scoring["script"]["params"] | script_params}
    # Sorting by the unshifted score puts it in each hit, as sort[0].
    unshift = {"id": UNSHIFT_SCRIPT, "params": {"shift": score_shift(ranking)}}
    body["sort"][0] = {"_script": {"type": "number", "script": unshift, "order": "desc"}}
    body |= {"size": _text("size", "20"), "from": _text("from", "0"), "track_scores": True}
    return _stored(f"crisisrank:{id}", "mustache", _source(body))


def _caller_filters(names: FieldNames) -> _Mustache:
    clauses = {
        "since": {"range": {names["created_at"]: {"gte": _text("since")}}},
        "until": {"range": {names["created_at"]: {"lt": _text("until")}}},
        "place": {"term": {names.keyword("locations"): {"value": _text("place")}}},
        "filter": _Mustache("{{#toJson}}filter{{/toJson}}"),
    }
    sections = (_section("#", name, "," + _source(clause)) for name, clause in clauses.items())
    return _Mustache('[{"match_all":{}} ' + "".join(sections) + "]")


def _text(name: str, default: str = "") -> _Mustache:
    """A parameter inside quotes, where the server escapes it. Servers read "20" as a number too."""
    return _Mustache('"{{' + name + "}}" + (default and _section("^", name, default)) + '"')


def _section(sign: str, name: str, content: str) -> str:
    return "{{" + sign + name + "}}" + content + "{{/" + name + "}}"


def _source(value: Any) -> str:
    """JSON in which no string can open a tag, and no tag touches a closing brace."""
    if isinstance(value, _Mustache):
        return value.code + " "
    if isinstance(value, dict):
        return "{" + ",".join(f"{_source(key)}:{_source(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_source, value)) + "]"
    return json.dumps(value).replace("{", "\\u007b")


def _stored(id: str, language: str, source: str) -> Template:
    return Template("_scripts", id, {"script": {"lang": language, "source": _SIGNATURES[language] + source}})
