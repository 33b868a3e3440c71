"""The data views, the Discover search and the dashboard, in the shapes that Kibana 8.9 exports."""

import json
from collections.abc import Sequence
from datetime import datetime

from ..mappings.fields import Json
from .charts import NO_QUERY, over_time, top_values
from .map_panel import map_config

PREFIX = "crisisrank-"

# The oldest versions that have these shapes. A later Kibana migrates them; it refuses a newer stamp.
_VERSIONS = {"index-pattern": "8.0.0", "search": "8.0.0", "dashboard": "8.9.0"}
_SOURCE = "kibanaSavedObjectMeta.searchSourceJSON"
_COLUMNS = {"rank": 70, "text": None, "copies": 80, "locations": 160, "organizations": 160}
_SCORES = {"score": 90, "similarity": 100, "entity": 80}
_LABELS = {"similarity": "S (similarity)", "entity": "I (entity)", "topic_label": "topic title"}
_REPLACED = "Made by crisisrank, which replaces it with each publish. Duplicate it to make changes."


def saved_objects(results: str, documents: Sequence[Json], posts: str | None = None) -> list[Json]:
    """For the results alias and, if it is on the same cluster, the index of posts. The dashboard is last."""
    times = [datetime.fromisoformat(d["created_at"]) for d in documents if "created_at" in d]
    # Kibana hides every document that lacks its data view's time field.
    view = _data_view(results, "results", "created_at" if len(times) == len(documents) else None)
    span = _time_range(times)
    search = _search(results, view, span, documents[0]["topic_label"])
    table = _search(results, view, span, None)
    views = [view, _data_view(posts, "posts", None)] if posts else [view]
    return [*views, search, table, _dashboard(results, view["id"], table["id"], span, documents)]


def to_ndjson(objects: Sequence[Json]) -> bytes:
    return "".join(json.dumps(saved) + "\n" for saved in objects).encode()


def _saved(kind: str, id: str, attributes: Json, references: Sequence[Json] = ()) -> Json:
    return {
        "id": PREFIX + id,
        "type": kind,
        "attributes": attributes,
        "references": list(references),
        "managed": kind != "index-pattern",  # Kibana then has edits saved as a copy, which we never overwrite
        "coreMigrationVersion": "8.8.0",
        "typeMigrationVersion": _VERSIONS[kind],
    }


def _reference(name: str, id: str, kind: str = "index-pattern") -> Json:
    return {"type": kind, "id": id, "name": name}


def _data_view(index: str, role: str, time_field: str | None) -> Json:
    attributes = {"title": index, "name": f"{index} (crisisrank {role})", "fields": "[]"}
    if role == "results":
        attributes["fieldAttrs"] = json.dumps({name: {"customLabel": text} for name, text in _LABELS.items()})
    else:
        attributes["sourceFilters"] = json.dumps([{"value": "*embedding"}])
    if time_field:
        attributes["timeFieldName"] = time_field
    return _saved("index-pattern", f"{role}-{index}", attributes)


def _time_range(times: Sequence[datetime]) -> Json | None:
    if not times:
        return None
    ends = {
        "from": min(times).replace(second=0, microsecond=0),
        "to": max(times).replace(second=59, microsecond=999_000),
    }
    return {end: time.isoformat(timespec="milliseconds").replace("+00:00", "Z") for end, time in ends.items()}


def _search_source(wanted: Json, view: str) -> tuple[Json, list[Json]]:
    """Filter pills, which an analyst can edit or switch off, and their references."""
    names = [f"{_SOURCE}.filter[{number}].meta.index" for number in range(len(wanted))]
    pills = [
        {
            "$state": {"store": "appState"},
            "meta": {
                "type": "phrase",
                "key": field,
                "params": {"query": value},
                "alias": "Copies hidden" if field == "is_copy" else None,
                "disabled": False,
                "negate": False,
                "indexRefName": name,
            },
            "query": {"match_phrase": {field: value}},
        }
        for name, (field, value) in zip(names, wanted.items(), strict=True)
    ]
    return {"query": NO_QUERY, "filter": pills}, [_reference(name, view) for name in names]


def _search(results: str, view: Json, span: Json | None, topic: str | None) -> Json:
    """With a topic, for Discover. With none, the dashboard's table, which the dashboard filters."""
    source, references = _search_source({"topic_label": topic, "is_copy": False} if topic else {}, view["id"])
    timed = "timeFieldName" in view["attributes"]  # then Discover adds the time's column itself
    widths = _COLUMNS | ({} if timed else {"created_at": 190}) | _SCORES
    attributes = {
        "title": f"{results}: {'ranked posts' if topic else 'table of the dashboard'}",
        "description": _REPLACED,
        "columns": list(widths),
        "grid": {"columns": {name: {"width": width} for name, width in widths.items() if width}},
        "sort": [["rank", "asc"]],
        "rowHeight": 3,
        "kibanaSavedObjectMeta": {
            "searchSourceJSON": json.dumps(source | {"indexRefName": f"{_SOURCE}.index"})
        },
    }
    if span and timed:
        attributes |= {"timeRestore": True, "timeRange": span}
    references.append(_reference(f"{_SOURCE}.index", view["id"]))
    return _saved("search", f"{'search' if topic else 'table'}-{results}", attributes, references)


def _controls(view: str, topic: str) -> tuple[Json, list[Json]]:
    controls = {
        "topic": (
            "optionsList",
            {"fieldName": "topic_label", "selectedOptions": [topic], "singleSelect": True},
        ),
        "rank": ("rangeSlider", {"fieldName": "rank"}),
    }
    panels = {
        id: {
            "type": f"{kind}Control",
            "order": order,
            "grow": True,
            "width": "medium",
            "explicitInput": {"id": id, "title": id.title(), "enhancements": {}, **settings},
        }
        for order, (id, (kind, settings)) in enumerate(controls.items())
    }
    ignored = {
        "ignoreFilters": False,
        "ignoreQuery": False,
        "ignoreTimerange": False,
        "ignoreValidations": False,
    }
    group = {
        "chainingSystem": "HIERARCHICAL",
        "controlStyle": "oneLine",
        "ignoreParentSettingsJSON": json.dumps(ignored),
        "panelsJSON": json.dumps(panels),
    }
    return group, [
        _reference(f"controlGroup_{id}:{kind}DataView", view) for id, (kind, _) in controls.items()
    ]


def _panel(id: str, kind: str, title: str, box: tuple[int, int, int, int], config: Json) -> Json:
    return {
        "type": kind,
        "panelIndex": id,
        "title": title,
        "gridData": dict(zip("xywh", box, strict=True)) | {"i": id},
        "embeddableConfig": config | {"enhancements": {}},
    }


def _dashboard(results: str, view: str, table: str, span: Json | None, documents: Sequence[Json]) -> Json:
    charts = [
        ("time", "Posts over time", (0, 22, 48, 8), over_time(view, "created_at")),
        ("places", "Top places", (0, 30, 16, 14), top_values(view, "locations.lower")),
        ("organizations", "Top organisations", (16, 30, 16, 14), top_values(view, "organizations.lower")),
        ("categories", "Categories", (32, 30, 16, 14), top_values(view, "categories")),
    ]
    map_, layers = map_config(documents)
    panels = [
        _panel("table", "search", "Ranked posts", (0, 0, 32, 22), {}) | {"panelRefName": "panel_table"},
        _panel("map", "map", "Map", (32, 0, 16, 22), map_),
        *(_panel(id, "lens", title, box, {"attributes": chart}) for id, title, box, chart in charts),
    ]
    source, pill_references = _search_source({"is_copy": False}, view)
    controls, control_references = _controls(view, documents[0]["topic_label"])
    references = [
        _reference("table:panel_table", table, "search"),
        *(_reference(f"map:{layer}", view) for layer in layers),
        *(_reference(f"{id}:{chart['references'][0]['name']}", view) for id, _, _, chart in charts),
        *pill_references,
        *control_references,
    ]
    attributes = {
        "title": f"{results}: ranked posts",
        "description": _REPLACED,
        "panelsJSON": json.dumps(panels),
        "controlGroupInput": controls,
        "optionsJSON": json.dumps({"useMargins": True, "syncColors": False, "hidePanelTitles": False}),
        "kibanaSavedObjectMeta": {"searchSourceJSON": json.dumps(source)},
        "timeRestore": bool(span),
        "version": 1,
    }
    if span:
        attributes |= {"timeFrom": span["from"], "timeTo": span["to"]}
        attributes["refreshInterval"] = {"pause": True, "value": 60000}
    return _saved("dashboard", f"dashboard-{results}", attributes, references)
