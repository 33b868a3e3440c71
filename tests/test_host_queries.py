import json
import subprocess
import sys

import numpy as np
import pytest
from elasticsearch.dsl import Q, Search
from hosts import FIELDS, call, fill, host_client, name_of

from crisisrank.queries import (
    FieldNames,
    Filters,
    rescore_clause,
    score_query,
    score_shift,
    search_body,
    similarity_ranking,
)
from crisisrank.search import Collection, CrisisrankError, enrich_index, query_vector

NAMES = FieldNames({"id": "key", "embedding": "ml.v", "has_location": "ml.towns", "locations": "ml.towns"})
VECTORS = np.random.default_rng(0).normal(size=(30, 8))
QUERY = np.arange(8.0) - 3
COSINES = VECTORS @ QUERY / np.linalg.norm(VECTORS, axis=1) / np.linalg.norm(QUERY)
SCORES = {f"{n:02}": (COSINES[n] * (n != 7) + (n % 3 == 0)) / 2 for n in range(30)}
RANKING = similarity_ranking(QUERY, "loc")


@pytest.fixture(scope="module")
def dialect(cluster):
    return call("GET", cluster)["version"].get("distribution", "elasticsearch")


@pytest.fixture(scope="module")
def host(new_url, dialect):
    """An index with vectors and places of the host's own making. Post 07 has no vector."""
    url = new_url()
    vector = {"type": "knn_vector", "dimension": 8} if dialect == "opensearch" else {"type": "dense_vector"}
    fields = {"key": {"type": "keyword"}, "ml.towns": {"type": "keyword"}, "ml.v": vector}
    call("PUT", url, {"mappings": {"properties": fields}})
    lines = []
    for n, values in enumerate(VECTORS.tolist()):
        ml = {"towns": ["Ilo"] if n % 3 == 0 else [], **({"v": values} if n != 7 else {})}
        lines += [
            {"index": {"_id": f"{n:02}"}},
            {"key": f"{n:02}", "body": "odd" if n % 2 else "even", "ml": ml},
        ]
    assert not call("POST", f"{url}/_bulk?refresh=true", lines)["errors"]
    return url


def scores(url, body):
    hits = call("POST", f"{url}/_search", body)["hits"]["hits"]
    return {hit["_id"]: hit["_score"] - score_shift(RANKING) for hit in hits}


def assert_ranks(found, ids):
    assert list(found) == sorted(ids, key=SCORES.get, reverse=True)
    assert found == pytest.approx({id: SCORES[id] for id in ids}, abs=1e-5)


def test_importing_loads_no_model_and_no_client():
    code = (
        "import sys; before = set(sys.modules); import crisisrank.queries;"
        "print(*(name for name in set(sys.modules) - before if name.split('.')[0] not in sys.stdlib_module_names))"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    packages = {".".join(name.split(".")[: 1 + name.startswith("crisisrank")]) for name in loaded.split()}
    ours = {"crisisrank", "crisisrank.errors", "crisisrank.mappings", "crisisrank.queries"}
    assert {name for name in packages if not name.startswith("_")} == ours | {"numpy"}


def test_the_hosts_own_fields_give_the_papers_score(host, dialect):
    body = search_body(RANKING, 30, names=NAMES, dialect=dialect)
    assert json.loads(json.dumps(body)) == body
    assert_ranks(scores(host, body), SCORES)


def test_our_filters_and_the_hosts_query_both_apply(host, dialect):
    ranking = similarity_ranking(QUERY, "loc", Filters(places=["ILO"]))
    body = search_body(ranking, 30, within={"match": {"body": "odd"}}, names=NAMES, dialect=dialect)
    assert_ranks(scores(host, body), ["03", "09", "15", "21", "27"])


def test_rescoring_reorders_the_hosts_hits_and_can_keep_their_score(host, dialect):
    query = {"constant_score": {"filter": {"match": {"body": "even"}}, "boost": 4}}
    alone, mixed = (
        scores(host, {"query": query, "size": 30, "rescore": clause})
        for clause in (
            rescore_clause(RANKING, host_weight=w, names=NAMES, dialect=dialect) for w in (0, 0.25)
        )
    )
    assert_ranks(alone, list(SCORES)[::2])
    assert mixed == pytest.approx({id: score + 1 for id, score in alone.items()}, abs=1e-5)


def test_composes_with_the_dsl_in_both_directions(host, dialect, cluster):
    query = score_query(RANKING, within=Q("match", body="odd"), names=NAMES, dialect=dialect)
    search = (
        Search(using=host_client(cluster), index=name_of(host)).query(Q(query)).exclude("term", key="03")[:30]
    )
    found = {hit.key: hit.meta.score - score_shift(RANKING) for hit in search.execute()}
    assert_ranks(found, set(list(SCORES)[1::2]) - {"03"})


def test_mistakes_are_named():
    with pytest.raises(CrisisrankError, match="'vector' is not one of"):
        FieldNames({"vector": "v"})
    for whole in (Search().query("match", body="odd"), {"query": {"match_all": {}}, "size": 3}):
        with pytest.raises(CrisisrankError, match="takes one query"):
            score_query(RANKING, within=whole)


def test_the_hosts_client_enriches_searches_and_rescores(new_url, cluster, dialect):
    client, url = host_client(cluster), fill(new_url(), 20)
    assert enrich_index(name_of(url), FIELDS, in_place=True, client=client).stored == 20
    call("PUT", f"{url}/_doc/later?refresh=true", {"tweet": {"body": "Buildings collapsed"}})
    posts = Collection.open(name_of(url), client=client)
    wanted = [hit.id for hit in Collection.open(url).search("buildings collapsed", limit=99)]
    assert [hit.id for hit in posts.search("buildings collapsed", limit=99)] == wanted

    names = FieldNames(root="crisisrank")
    clause = rescore_clause(posts.ranking("buildings collapsed"), names=names, dialect=dialect)
    hits = client.search(index=name_of(url), rescore=clause, size=99)["hits"]["hits"]
    assert hits[0]["_id"] == wanted[0] and hits[-1]["_id"] == "later"

    body = search_body(
        similarity_ranking(query_vector(posts, "help"), "any"), 99, names=names, dialect=dialect
    )
    wanted = [hit.id for hit in posts.search("help", method="cosine", entities="any", limit=99)]
    assert [hit["_id"] for hit in client.search(index=name_of(url), body=body)["hits"]["hits"]] == wanted
    with pytest.raises(CrisisrankError, match="There is no index"):
        Collection.open(name_of(new_url()), client=client).search("help")
