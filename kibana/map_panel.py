"""The dashboard's map, held by value. Towns that posts name and posts' own points are separate layers."""

import json
import math
from collections.abc import Sequence

import numpy as np

from ..mappings.fields import Json
from .charts import NO_QUERY
from .places import distances

_SHOWN = 0.8  # the share of the points that the first view holds
_ZOOM_0_KM = 15_000  # from the middle of the panel to its edge, roughly
_TOOLTIP = ["rank", "text", "towns", "created_at"]


def map_config(documents: Sequence[Json]) -> tuple[Json, list[str]]:
    """A map panel's `embeddableConfig`, and the names by which its layers refer to their data view."""
    base = {"type": "EMS_TMS", "isAutoSelect": True, "lightModeDefault": "road_map_desaturated"}
    layers = [
        {"id": "base", "type": "EMS_VECTOR_TILE", "sourceDescriptor": base, "style": {"type": "TILE"}},
        _cells(1, "Posts by area named", "town_points"),
        _dots(2, "Towns named", "town_points", "#D36086"),
        _dots(3, "Posts' own points", "geo", "#006BB4"),
    ]
    shown = {"minZoom": 0, "maxZoom": 24, "alpha": 1, "visible": True}
    lat, lon, zoom = _first_view(documents)
    state = {
        "center": {"lat": lat, "lon": lon},
        "zoom": zoom,
        "query": NO_QUERY,
        "filters": [],
        "settings": {"autoFitToDataBounds": False, "initialLocation": "LAST_SAVED_LOCATION"},
    }
    names = [layer["sourceDescriptor"]["indexPatternRefName"] for layer in layers[1:]]
    attributes = {
        "title": "",
        "description": "",
        "layerListJSON": json.dumps([shown | layer for layer in layers]),
        "mapStateJSON": json.dumps(state),
        "uiStateJSON": json.dumps({"isLayerTOCOpen": False, "openTOCDetails": []}),
    }
    return {"attributes": attributes, "mapCenter": {"lat": lat, "lon": lon, "zoom": zoom}}, names


def _cells(number: int, label: str, field: str) -> Json:
    """Cells, since a cluster's centroid would be pulled away by the other towns that its posts name."""
    source = {
        "type": "ES_GEO_GRID",
        "requestType": "grid",
        "resolution": "FINE",
        "metrics": [{"type": "count"}],
    }
    by_count = {
        "type": "ORDINAL",
        "color": "Yellow to Red",
        "field": {"name": "doc_count", "origin": "source"},
        "fieldMetaOptions": {"isEnabled": False, "sigma": 3},
    }
    return _layer(number, label, field, source, {"type": "DYNAMIC", "options": by_count}) | {"alpha": 0.5}


def _dots(number: int, label: str, field: str, colour: str) -> Json:
    source = {
        "type": "ES_SEARCH",
        "scalingType": "LIMIT",
        "filterByMapBounds": True,
        "tooltipProperties": _TOOLTIP,
        "sortField": "rank",
        "sortOrder": "asc",
    }
    return _layer(number, label, field, source, _fixed(color=colour))


def _layer(number: int, label: str, field: str, source: Json, fill: Json) -> Json:
    style = {
        "fillColor": fill,
        "lineColor": _fixed(color="#FFFFFF"),
        "lineWidth": _fixed(size=1),
        "iconSize": _fixed(size=6),
        "symbolizeAs": {"options": {"value": "circle"}},
    }
    return {
        "id": f"layer-{number}",
        "type": "GEOJSON_VECTOR",
        "label": label,
        "joins": [],
        "style": {"type": "VECTOR", "properties": style, "isTimeAware": True},
        "sourceDescriptor": {
            "id": f"source-{number}",
            "geoField": field,
            "indexPatternRefName": f"layer_{number}_source_index_pattern",
            "applyGlobalQuery": True,
            "applyGlobalTime": True,
            "applyForceRefresh": True,
            **source,
        },
    }


def _fixed(**options: object) -> Json:
    return {"type": "STATIC", "options": options}


def _first_view(documents: Sequence[Json]) -> tuple[float, float, int]:
    """Where most points are. A view fitted to them all would be the world, for one donor's city."""
    points = [point for d in documents for point in (*d["town_points"], d.get("geo")) if point]
    if not points:
        return 20, 0, 1
    some = [(point["lat"], point["lon"]) for point in points[:: 1 + len(points) // 500]]
    reach = np.quantile(distances(some, some), _SHOWN, axis=1, method="lower")
    zoom = int(math.log2(_ZOOM_0_KM / max(reach.min(), 25)))
    return *some[reach.argmin()], max(zoom, 1)
