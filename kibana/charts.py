"""Lens bar charts that count posts, as a dashboard panel holds them by value."""

from ..mappings.fields import Json

NO_QUERY = {"query": "", "language": "kuery"}
TOP = 12

_COUNT = {
    "label": "Posts",
    "customLabel": True,
    "dataType": "number",
    "operationType": "count",
    "sourceField": "___records___",
    "isBucketed": False,
    "scale": "ratio",
    "params": {"emptyAsNull": True},
}


def over_time(view: str, field: str) -> Json:
    params = {"interval": "auto", "includeEmptyRows": True, "dropPartials": False}
    column = {"dataType": "date", "operationType": "date_histogram", "scale": "interval", "params": params}
    return _bars(view, field, column, "bar_stacked")


def top_values(view: str, field: str) -> Json:
    params = {
        "size": TOP,
        "orderBy": {"type": "column", "columnId": "count"},
        "orderDirection": "desc",
        "otherBucket": False,
        "missingBucket": False,
        "parentFormat": {"id": "terms"},
    }
    column = {"dataType": "string", "operationType": "terms", "scale": "ordinal", "params": params}
    return _bars(view, field, column, "bar_horizontal")


def _bars(view: str, field: str, column: Json, series: str) -> Json:
    columns = {
        "bucket": {"label": field, "sourceField": field, "isBucketed": True, **column},
        "count": _COUNT,
    }
    data = {"columns": columns, "columnOrder": list(columns), "incompleteColumns": {}}
    bars = {
        "layerId": "bars",
        "layerType": "data",
        "seriesType": series,
        "xAccessor": "bucket",
        "accessors": ["count"],
    }
    return {
        "title": "",
        "type": "lens",
        "visualizationType": "lnsXY",
        "references": [{"type": "index-pattern", "id": view, "name": "indexpattern-datasource-layer-bars"}],
        "state": {
            "visualization": {
                "legend": {"isVisible": False, "position": "right"},
                "valueLabels": "hide",
                "axisTitlesVisibilitySettings": {"x": False, "yLeft": False, "yRight": False},
                "preferredSeriesType": series,
                "layers": [bars],
            },
            "query": NO_QUERY,
            "filters": [],
            "datasourceStates": {"formBased": {"layers": {"bars": data}}},
            "internalReferences": [],
            "adHocDataViews": {},
        },
    }
