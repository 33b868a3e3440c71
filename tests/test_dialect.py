"""The Elasticsearch dialect, through the official client, executed by OpenSearch and checked by schema."""

import json
from dataclasses import replace

import pytest
from elasticsearch import Elasticsearch
from proxy import Proxy
from schemas import validator
from synthetic import (
    FILTERS,
    RANKINGS,
    assert_holds,
    assert_keeps_notes,
    assert_ranks_right,
    filled,
    make_documents,
)

from crisisrank.engines import cluster as cluster_engine
from crisisrank.engines import remote_index
from crisisrank.search import Collection, CrisisrankError

DOCUMENTS = make_documents(120)
SEARCH = "search.request.json"


def in_opensearch_words(value):
    """The whole difference: the vector's mapping, the kNN query, and one argument in the script."""
    if value.get("type") == "dense_vector":
        method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
        return {"type": "knn_vector", "dimension": value["dims"], "method": method}
    if "settings" in value:
        value["settings"].pop("mapping.exclude_source_vectors", None)
        value["settings"] |= {"knn": True, "knn.derived_source.enabled": False}
    if "query_vector" in value:
        del value["num_candidates"]
        return {value.pop("field"): {"vector": value.pop("query_vector"), **value}}
    if "source" in value and "params" in value:
        value["source"] = value["source"].replace(", params.vector_field)", ", doc[params.vector_field])")
    return value


@pytest.fixture(params=["8.19.3", "9.2.0"])
def disguised(request, cluster):
    with Proxy(cluster) as proxy:
        real = Elasticsearch(proxy.url).info()["version"]

        def translate(sent):
            if sent.path == "/":
                return 200, {"version": {"number": request.param}}
            lines = json.loads(json.dumps(sent.lines), object_hook=in_opensearch_words)
            return proxy.forward(replace(sent, lines=lines))

        if real.get("distribution") == "opensearch":
            proxy.handle = translate
        yield proxy


def assert_valid(shared, requests):
    checked = set()
    for request in requests:
        if request.endpoint == "_bulk":
            name = "_global.bulk.json#/$defs/_global.bulk__OperationContainer"
            bodies = [line for line in request.lines if len(line) == 1]
        elif request.endpoint in ("_search", "_msearch"):
            name, bodies = SEARCH, request.lines
        elif request.method == "PUT":
            name, bodies = "indices.create.request.json", request.lines
        else:  # the schemas lack _mget
            assert not request.lines or (request.endpoint, list(request.lines[0])) == ("_mget", ["ids"])
            continue
        for body in bodies:
            validator(shared, name).validate(body)
            checked.add(name)
    assert len(checked) == 3


def test_every_request_of_the_engine(disguised, new_url, shared, monkeypatch):
    engine = filled(new_url().rsplit("/", 1)[1], DOCUMENTS, shards=1, client=Elasticsearch(disguised.url))
    assert engine.index.connection.dialect == "elasticsearch"
    assert_holds(engine, DOCUMENTS)
    assert_keeps_notes(engine)
    monkeypatch.setattr(remote_index, "PAGE", 10)
    for ranking in RANKINGS.values():
        assert_ranks_right(engine, DOCUMENTS, ranking, 60)
    for filters in FILTERS.values():
        assert_ranks_right(engine, DOCUMENTS, replace(RANKINGS["S"], filters=filters), 10)
    monkeypatch.setattr(cluster_engine, "EXACT_UP_TO", 10)
    for name in ("S and a place", "phrase"):
        assert "query_vector" in str(engine.request(RANKINGS[name], 10))
        quick, exact = (engine.search(RANKINGS[name], 10, exact=exact) for exact in (False, True))
        assert [hit.score for hit in quick] == pytest.approx([hit.score for hit in exact], abs=1e-5)
    assert engine.delete(["7"]) == ["7"]
    engine.drop()
    assert_valid(shared, disguised.requests)


def test_a_collection_over_the_hosts_client(disguised, new_url, shared):
    client = Elasticsearch(disguised.url, api_key="aG9zdDprZXk=")
    posts = Collection.open(new_url().rsplit("/", 1)[1], client=client)
    with pytest.raises(CrisisrankError, match="There is no index"):
        posts.search("water")
    posts.add(["Drinking water needed in Gorkha", "The bridge is down", "🙏"])
    for method in ("auto", "cosine", "bm25"):
        assert posts.search("drinking water", method=method, fold=True)[0].text.startswith("Drinking")
    assert_valid(shared, disguised.requests)
    assert {request.headers["authorization"] for request in disguised.requests[1:]} == {"ApiKey aG9zdDprZXk="}


@pytest.mark.parametrize(
    "body",
    [
        {"sise": 1},
        {"q": "a"},
        {"query": {"bool": {"filtr": []}}},
        {"query": {"knn": {"field": "e", "vector": [1]}}},
    ],
)
def test_the_schemas_are_strict(shared, body):
    assert not validator(shared, SEARCH).is_valid(body)
