"""The saved objects, and their import into a mock of Kibana's API."""

import base64
import itertools
import json
import socket

import pytest
from jsonschema import Draft202012Validator
from kibana_panels import Reader
from mock_kibana import MockKibana
from referencing import Registry, Resource

from crisisrank.engines.address import Address, Credentials
from crisisrank.errors import CrisisrankError
from crisisrank.kibana.installing import ImportFile, Kibana
from crisisrank.kibana.map_panel import map_config
from crisisrank.kibana.results import results_mapping
from crisisrank.kibana.saved_objects import saved_objects

TIMED = {"topic_label": "needs: Needs", "town_points": [], "created_at": "2025-02-11T13:42:15Z"}
UNTIMED = {"topic_label": "needs: Needs", "town_points": []}
OBJECTS = saved_objects("quake-results", [TIMED], "quake")
PAGE = "/app/dashboards#/view/crisisrank-dashboard-quake-results"


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    for name in ("PASSWORD", "USER", "API_KEY", "CA_CERT"):
        monkeypatch.delenv(f"CRISISRANK_{name}", raising=False)


@pytest.fixture
def mock():
    with MockKibana() as kibana:
        yield kibana


def install(url, space=None, credentials=Credentials(), cluster=None):
    return Kibana.of(cluster, url, space, credentials).install(OBJECTS)


def basic(pair):
    return "Basic " + base64.b64encode(pair.encode()).decode()


def keys(value, path=""):
    """The path of every key, through lists and encoded JSON, with generated ids left out."""
    if isinstance(value, str) and path.endswith("JSON"):
        value = json.loads(value)
    if isinstance(value, list):
        return set().union(*(keys(item, path) for item in value))
    if not isinstance(value, dict):
        return {path}
    by_id = path.endswith(("formBased.layers", ".columns", "controlGroupInput.panelsJSON"))
    return {path}.union(*(keys(item, f"{path}.{'*' if by_id else key}") for key, item in value.items()))


@pytest.mark.parametrize("documents", [[TIMED], [TIMED, UNTIMED], [UNTIMED]])
def test_every_reference_resolves_and_every_field_has_the_right_type(documents):
    objects = saved_objects("quake-results", documents, "quake")
    reader = Reader(objects)
    panels = [*reader.dashboard().values(), reader.discover(reader.of_type("search")[0])]
    references = [(saved["id"], reference["name"]) for saved in objects for reference in saved["references"]]
    assert sorted(reader.used) == sorted(references) and len(reader.objects) == len(objects)
    types = {}
    for name, field in results_mapping()["properties"].items():
        types |= {name: field["type"]} | {
            f"{name}.{k}": v["type"] for k, v in field.get("fields", {}).items()
        }
    for panel in panels:
        assert panel.index == "quake-results"
        for field, allowed in panel.fields:
            assert types[field] in (allowed or types.values()), (panel.title, field)
    assert set(json.loads(objects[0]["attributes"]["fieldAttrs"])) <= set(types)


def test_the_panels_tile_the_grid():
    boxes = [panel["gridData"] for panel in json.loads(OBJECTS[-1]["attributes"]["panelsJSON"])]
    cells = [
        cell
        for b in boxes
        for cell in itertools.product(range(b["x"], b["x"] + b["w"]), range(b["y"], b["y"] + b["h"]))
    ]
    assert sorted(cells) == list(itertools.product(range(48), range(len(cells) // 48)))


def test_the_keys_are_those_of_a_real_export(shared):
    export = shared / "elastic/kibana-samples/elasticsearch-labs-spotify-dashboard.ndjson"
    view, dashboard, _ = map(json.loads, export.read_text().splitlines())
    ours = json.loads(json.dumps(OBJECTS[-1]))
    panels = json.loads(ours["attributes"]["panelsJSON"])
    # That export has no filter, map, saved search or chosen option.
    ours["attributes"]["panelsJSON"] = [panel for panel in panels if panel["type"] == "lens"]
    ours["attributes"]["kibanaSavedObjectMeta"] = {}
    assert {key.split(".")[-1] for key in keys(ours) - keys(dashboard)} == {"selectedOptions", "singleSelect"}
    assert keys(OBJECTS[:2]) <= keys(view)


def test_the_mapping_is_valid(shared):
    def strict(schema):
        """As shipped, the schemas accept a misspelt key."""
        if "properties" in schema and schema.get("type") == "object":
            schema.setdefault("additionalProperties", False)
        return schema

    def load(name):
        return json.loads((shared / "elastic/schemas" / name).read_text(), object_hook=strict)

    registry = Registry(retrieve=lambda uri: Resource.from_contents(load(uri.split("/")[-1])))
    files = ("_types.json", "_types.mapping.json")
    registry = registry.with_resources((name, Resource.from_contents(load(name))) for name in files)
    validator = Draft202012Validator(
        {"$ref": "_types.mapping.json#/$defs/_types.mapping__TypeMapping"}, registry=registry
    )
    validator.validate(results_mapping())
    assert not validator.is_valid({"properties": {"rank": {"type": "keyword", "ignore_abov": 1}}})


def test_the_map_opens_where_most_points_are():
    near = [{"town_points": [{"lat": -17 + n / 20, "lon": 179.9 if n % 2 else -179.9}]} for n in range(20)]
    view = map_config([*near, {"town_points": [], "geo": {"lat": 51.5, "lon": 0}}])[0]["mapCenter"]
    assert -17 <= view["lat"] <= -16 and abs(view["lon"]) == 179.9 and view["zoom"] >= 7


def test_importing_again_replaces(mock):
    assert install(mock.url) == install(mock.url + "/") == mock.url + PAGE
    assert list(mock.spaces["default"].values()) == OBJECTS


def test_spaces(mock):
    assert install(mock.url, "relief") == f"{mock.url}/s/relief{PAGE}"
    assert install(f"{mock.url}/s/relief/app/home#/") == f"{mock.url}/s/relief{PAGE}"
    assert not mock.spaces["default"]
    assert install(mock.url, "default") == f"{mock.url}/app/dashboards#/view/default-dashboard"
    with pytest.raises(CrisisrankError, match="has no space 'releif'"):
        install(mock.url, "releif")
    with pytest.raises(CrisisrankError, match="not the id of a space"):
        install(mock.url, "Relief Team")
    assert set(mock.spaces) == {"default", "relief"}


def test_a_base_path():
    with MockKibana(base="/kibana") as mock:
        assert install(mock.url, "relief") == f"{mock.url}/s/relief{PAGE}"
        with pytest.raises(CrisisrankError, match="404.*\n.*base path"):
            install(mock.url.removesuffix("/kibana"))


def test_authentication(mock):
    mock.authorization = basic("ana:secret")
    cluster = Address.parse("http://ana:secret@cluster.example.org:9200")  # only its credentials are used
    assert install(mock.url, cluster=cluster) == mock.url + PAGE
    assert install(mock.url, credentials=Credentials(user="ana", password="secret")) == mock.url + PAGE
    assert (
        install(mock.url.replace("//", "//ana:secret@"), None, Credentials(password="x")) == mock.url + PAGE
    )
    with pytest.raises(CrisisrankError, match="401(?s:.*)CRISISRANK_PASSWORD") as error:
        install(mock.url.replace("//", "//ana:mistyped@"))
    assert "mistyped" not in str(error.value)
    mock.authorization = "ApiKey a2V5"
    assert install(mock.url, credentials=Credentials(api_key="a2V5")) == mock.url + PAGE


def test_a_200_without_success_is_an_error(mock):
    mock.unsupported = ("search",)
    with pytest.raises(CrisisrankError, match="imported 3 of 5(?s:.*)search .*: unsupported_type"):
        install(mock.url)


@pytest.mark.parametrize(
    "status, body, message",
    [
        (200, {"success": False, "successCount": 0}, "imported 0 of 5"),
        (200, b"<html>Log in</html>", "not the result of an import"),
        (403, {"message": "Unable to bulk_create dashboard"}, "privilege"),
    ],
)
def test_other_answers(status, body, message, mock):
    mock.answers = [(status, body, {})]
    with pytest.raises(CrisisrankError, match=message):
        install(mock.url)


def test_it_waits_for_kibana_to_start(mock):
    mock.answers = [(503, b"Kibana server is not ready yet", {})]
    assert install(mock.url) == mock.url + PAGE


def test_credentials_follow_no_redirect(mock):
    with MockKibana() as other:
        mock.answers = [(307, b"", {"location": f"{other.url}/api/saved_objects/_import"})]
        with pytest.raises(CrisisrankError, match="307"):
            install(mock.url, credentials=Credentials(password="secret"))
        assert not other.requests


def test_a_kibana_that_is_not_running():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(CrisisrankError, match="No answer(?s:.*)--output"):
            install(f"http://127.0.0.1:{silent.getsockname()[1]}")


def test_https_to_a_kibana_without_it(mock):
    with pytest.raises(CrisisrankError, match="TLS"):
        install(mock.url.replace("http:", "https:"))


def test_only_a_local_cluster_has_a_default_kibana():
    def default(url):
        return str(Kibana.of(Address.parse(url), None, None, Credentials()).address)  # sends nothing

    assert default("http://localhost:9200") == "http://localhost:5601"
    assert default("https://127.0.0.1:9200") == "http://127.0.0.1:5601"
    for url in ("https://es.example.org:9200", "http://localhost:9201", "http://localhost.example.org:9200"):
        with pytest.raises(CrisisrankError, match="--kibana URL"):
            default(url)


def test_a_file_holds_what_the_api_gets_and_can_be_written_again(tmp_path):
    path = tmp_path / "quake.ndjson"
    assert ImportFile(path).install(OBJECTS) == ImportFile(path).install(OBJECTS) == PAGE
    assert [json.loads(line) for line in path.read_text().splitlines()] == OBJECTS
