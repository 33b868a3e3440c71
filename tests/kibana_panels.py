"""Reads saved objects as Kibana would, down to the search that each panel sends."""

import json
from dataclasses import dataclass

SORTABLE = {"keyword", "integer", "float", "byte", "date"}


@dataclass
class Panel:
    title: str
    index: str
    fields: list  # each field that it uses, with the types that would do (None: any)
    body: dict

    def run(self, connection):
        """Its rows or buckets."""
        reply = connection.request("POST", f"/{self.index}/_search", self.body)
        if "aggregations" in self.body:
            return [bucket for bucket in reply["aggregations"]["it"]["buckets"] if bucket["doc_count"]]
        return [hit["_source"] for hit in reply["hits"]["hits"]]


class Reader:
    """A reference that does not resolve raises KeyError. `used` has those that did."""

    def __init__(self, objects):
        self.objects = {(saved["type"], saved["id"]): saved for saved in objects}
        self.used = set()

    def of_type(self, kind):
        return [saved for saved in self.objects.values() if saved["type"] == kind]

    def follow(self, saved, name):
        reference = {reference["name"]: reference for reference in saved["references"]}[name]
        self.used.add((saved["id"], name))
        return self.objects[reference["type"], reference["id"]]

    def discover(self, search):
        attributes = search["attributes"]
        return self._table(search, attributes["title"], [], attributes.get("timeRange"))

    def dashboard(self, topic=None):
        """Its controls and panels as it opens or, with a topic's label, once that is chosen."""
        (saved,) = self.of_type("dashboard")
        attributes = saved["attributes"]
        span = (
            {"from": attributes["timeFrom"], "to": attributes["timeTo"]}
            if attributes["timeRestore"]
            else None
        )
        filters, panels = self._pills(saved), []
        for id, control in json.loads(attributes["controlGroupInput"]["panelsJSON"]).items():
            given, kind = control["explicitInput"], control["type"].removesuffix("Control")
            view, field = self.follow(saved, f"controlGroup_{id}:{kind}DataView"), given["fieldName"]
            types = {"optionsList": {"keyword"}, "rangeSlider": {"integer", "float"}}[kind]
            terms = _aggregation("terms", field=field, size=100)
            panels.append(_panel(given["title"], view, [(field, types)], filters, span, terms))
            chosen = given.get("selectedOptions", ())
            filters = filters + [{"match_phrase": {field: topic or option}} for option in chosen]
        for panel in json.loads(attributes["panelsJSON"]):
            read = {"search": self._search, "lens": self._lens, "map": self._map}[panel["type"]]
            panels += read(saved, panel, filters, span)
        return {panel.title: panel for panel in panels}

    def _pills(self, saved):
        pills = json.loads(saved["attributes"]["kibanaSavedObjectMeta"]["searchSourceJSON"])["filter"]
        for pill in pills:
            assert self.follow(saved, pill["meta"]["indexRefName"])["type"] == "index-pattern"
            assert pill["query"] == {"match_phrase": {pill["meta"]["key"]: pill["meta"]["params"]["query"]}}
        return [pill["query"] for pill in pills]

    def _table(self, search, title, filters, span):
        attributes = search["attributes"]
        source = json.loads(attributes["kibanaSavedObjectMeta"]["searchSourceJSON"])
        fields = [(column, None) for column in (*attributes["columns"], *attributes["grid"]["columns"])]
        fields += [(field, SORTABLE) for field, _ in attributes["sort"]]
        body = {"size": 500, "sort": [{field: order} for field, order in attributes["sort"]]}
        view = self.follow(search, source["indexRefName"])
        return _panel(title, view, fields, filters + self._pills(search), span, body)

    def _search(self, saved, panel, filters, span):
        search = self.follow(saved, f"{panel['panelIndex']}:{panel['panelRefName']}")
        yield self._table(search, panel["title"], filters, span)

    def _lens(self, saved, panel, filters, span):
        attributes = panel["embeddableConfig"]["attributes"]
        for layer in attributes["state"]["visualization"]["layers"]:
            name = f"indexpattern-datasource-layer-{layer['layerId']}"
            view = self.follow(saved, f"{panel['panelIndex']}:{name}")
            assert attributes["references"] == [{"type": "index-pattern", "id": view["id"], "name": name}]
            data = attributes["state"]["datasourceStates"]["formBased"]["layers"][layer["layerId"]]
            assert data["columnOrder"] == [layer["xAccessor"], *layer["accessors"]]
            bucket, count = (data["columns"][id] for id in data["columnOrder"])
            assert (count["operationType"], count["sourceField"]) == ("count", "___records___")
            field = bucket["sourceField"]
            if bucket["operationType"] == "terms":
                assert bucket["params"]["orderBy"]["columnId"] in layer["accessors"]
                body = _aggregation("terms", field=field, size=bucket["params"]["size"])
            else:
                body = _aggregation(bucket["operationType"], field=field, fixed_interval="1h")
                filters = filters + _within(field, span)
            types = {"string": {"keyword"}, "date": {"date"}}[bucket["dataType"]]
            yield _panel(panel["title"], view, [(field, types)], filters, span, body)

    def _map(self, saved, panel, filters, span):
        for layer in json.loads(panel["embeddableConfig"]["attributes"]["layerListJSON"])[1:]:
            source = layer["sourceDescriptor"]
            view = self.follow(saved, f"{panel['panelIndex']}:{source['indexPatternRefName']}")
            field = source["geoField"]
            fields = [(field, {"geo_point"}), *((name, None) for name in source.get("tooltipProperties", ()))]
            if source["type"] == "ES_GEO_GRID":
                body = _aggregation("geotile_grid", field=field, precision=10)
            else:
                fields.append((source["sortField"], SORTABLE))
                body = {"size": 10_000, "docvalue_fields": [field], "sort": [source["sortField"]]}
            yield _panel(layer["label"], view, fields, [*filters, {"exists": {"field": field}}], span, body)


def _aggregation(kind, **settings):
    return {"size": 0, "aggregations": {"it": {kind: settings}}}


def _within(field, span):
    return [{"range": {field: {"gte": span["from"], "lte": span["to"]}}}] if field and span else []


def _panel(title, view, fields, filters, span, body):
    time = view["attributes"].get("timeFieldName")
    assert span or not time  # or it would open on the last 15 minutes
    fields = fields + [(field, None) for each in filters for field in each.get("match_phrase", ())]
    query = {"bool": {"filter": filters + _within(time, span)}}
    return Panel(
        title, view["attributes"]["title"], fields + [(time, {"date"})] * bool(time), body | {"query": query}
    )
