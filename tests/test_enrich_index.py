import json

import pytest
from hosts import FIELDS, MAPPING, OPTIONS, POSTS, call, fill, hits, name_of, own_fields

from crisisrank.engines.connection import Connection
from crisisrank.indexer import host_index
from crisisrank.indexer.enricher import Enricher
from crisisrank.search import Collection, CrisisrankError, HostFields, enrich_index


@pytest.fixture(params=["copy", "in place"])
def way(request, new_url):
    """A host's URL, the URL to search afterwards, and the arguments that lead from one to the other."""
    host = new_url()
    if request.param == "in place":
        return host, host, {"in_place": True}
    copy = new_url()
    return host, copy, {"into": name_of(copy)}


@pytest.fixture
def analysed(monkeypatch):
    """The id of each post that goes to the models."""
    ids, start = [], Enricher.start
    monkeypatch.setattr(
        Enricher, "start", lambda self, posts: ids.extend(p.id for p in posts) or start(self, posts)
    )
    return ids


def meanwhile(action):
    """A progress callback that acts once, when a page has been read and not yet written."""
    waiting = [action]
    return lambda _: waiting and waiting.pop()()


def test_enriched_interrupted_resumed_and_searched(way, monkeypatch, analysed, cli):
    host, result, arguments = way
    before = own_fields(fill(host, 60, routed=True))
    monkeypatch.setattr(host_index, "PAGE", 20)

    def interrupt(so_far):
        if so_far.stored:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        enrich_index(host, FIELDS, on_progress=interrupt, **arguments)
    done = {id for id, hit in hits(result).items() if "crisisrank" in hit["_source"]}
    assert len(done) == 20
    assert {hit.id for hit in Collection.open(result).search("water", method="cosine", limit=99)} == done

    analysed.clear()
    resumed = cli(
        "enrich",
        "--index",
        host,
        *OPTIONS,
        *(["--in-place"] if host == result else ["--into", name_of(result)]),
    )
    assert resumed.returncode == 0
    assert "read 60 = enriched 40 + already done 20 + rejected 0" in resumed.stderr
    assert sorted(analysed) == sorted(set(before) - done)
    assert {hit["_version"] for hit in hits(result).values()} == {2 if host == result else 1}
    assert own_fields(host) == own_fields(result) == before
    assert call("GET", f"{result}/_mapping")[name_of(result)]["mappings"]["_meta"]["owner"] == "the host"
    if host != result:
        assert "crisisrank" not in json.dumps([call("GET", host), hits(host)])

    with Collection.temporary() as plain:
        plain.add(
            {key: post[key] for key in ("id", "text", "created_at", "author") if key in post}
            for post in POSTS[:60]
        )
        for method in ("cosine", "bm25", "auto"):
            wanted = plain.search("people trapped", method=method, limit=8)
            found = cli(
                "search",
                "people trapped",
                "--index",
                result,
                "--method",
                method,
                "-n",
                8,
                "--format",
                "jsonl",
            )
            found = list(map(json.loads, found.stdout.splitlines()))
            assert [hit["score"] for hit in found] == pytest.approx([hit.score for hit in wanted], abs=2e-3)
            assert (found[0]["id"], found[0]["author"]) == (wanted[0].id, wanted[0].author)
    assert Collection.open(result).stored([*before, "other"]) == set(before)


def test_another_run_follows_what_the_host_changed(way, analysed):
    host, result, arguments = way
    fill(host, 6)
    call("POST", f"{host}/_update/s001", {"doc": {"spot": [-71.5, -16.4]}})
    enrich_index(host, FIELDS, **arguments)
    assert hits(result)["s001"]["_source"]["crisisrank"]["geo"] == {"lat": -16.4, "lon": -71.5}

    call("POST", f"{host}/_update/s001", {"doc": {"spot": None, "tweet": {"body": "Bridge down in Lima"}}})
    call("POST", f"{host}/_update/s002", {"doc": {"tweet": {"body": None}}})
    call("DELETE", f"{host}/_doc/s003")
    call("PUT", f"{host}/_doc/half", {"tweet": {"body": "We need tents \ud83d"}})
    call("PUT", f"{host}/_doc/wordless", {"tweet": {"body": "🙏"}})
    analysed.clear()
    summary = enrich_index(host, FIELDS, **arguments)

    assert (summary.read, summary.stored, summary.duplicates, summary.without_text) == (7, 3, 3, 1)
    assert sorted(analysed) == ["half", "s001", "wordless"]
    assert own_fields(result) == own_fields(host)
    documents = {document["id"]: document for document in Collection.open(result).export()}
    assert sorted(documents) == ["half", "s001", "s004", "s005", "s006", "wordless"]
    assert documents["s001"]["text"] == "Bridge down in Lima" and "geo" not in documents["s001"]
    assert len(Collection.open(result).search("tents", method="cosine")) == 6
    assert enrich_index(host, FIELDS, **arguments).stored == 0


def test_what_the_host_writes_meanwhile_is_kept(new_url):
    host = fill(new_url(), 5, routed=True)

    def write():
        call("PUT", f"{host}/_doc/s001?routing=desk-0", {"tweet": {"body": "Road closed"}, "likes": 7})
        call("DELETE", f"{host}/_doc/s002?routing=desk-1")

    summary = enrich_index(host, FIELDS, in_place=True, on_progress=meanwhile(write))
    assert (summary.read, summary.stored, summary.deleted, summary.rejected) == (5, 4, 1, 0)
    after = hits(host)
    assert "s002" not in after
    assert after["s001"]["_source"]["likes"] == 7
    assert after["s001"]["_source"]["crisisrank"]["text"] == "Road closed"


def test_ingest_pipelines_do_not_run_again(way, cluster):
    host, result, arguments = way
    pipeline = f"{cluster}/_ingest/pipeline/{name_of(host)}"
    call("PUT", pipeline, {"processors": [{"script": {"source": "ctx.likes += 1"}}]})
    try:
        fill(host, 0, settings={"default_pipeline": name_of(host), "final_pipeline": name_of(host)})
        call("PUT", f"{host}/_doc/1", {"tweet": {"body": "Road closed"}, "likes": 0})
        assert enrich_index(host, FIELDS, **arguments).stored == 1
        assert hits(result)["1"]["_source"]["likes"] == hits(host)["1"]["_source"]["likes"] == 2
    finally:
        call("DELETE", host)
        call("DELETE", pipeline)


def test_an_alias_limits_what_is_enriched_and_an_analyzer_is_copied(way):
    host, result, arguments = way
    settings = {"analysis": {"analyzer": {"plain": {"tokenizer": "standard", "filter": ["asciifolding"]}}}}
    body = {"properties": {"body": {"type": "text", "analyzer": "plain"}, "at": {"type": "date"}}}
    fill(
        host, 5, mapping=MAPPING | {"properties": MAPPING["properties"] | {"tweet": body}}, settings=settings
    )
    call("PUT", f"{host}/_alias/{name_of(host)}-some", {"filter": {"ids": {"values": ["s002", "s004"]}}})
    assert enrich_index(f"{host}-some", FIELDS, **arguments).stored == 2
    assert Collection.open(result).info()["posts"] == 2
    assert call("POST", f"{result}/_count", {"query": {"match": {"tweet.body": "fuertisimo"}}})["count"] == 1


def test_a_document_that_cannot_be_enriched_is_reported_each_time_and_kept(way, cli):
    host, result, arguments = way
    call("PUT", f"{fill(host, 2)}/_doc/long", {"tweet": {"body": "water " * 20_000}})
    for _ in range(2):
        run = cli(
            "enrich",
            "--index",
            host,
            *OPTIONS,
            *(["--in-place"] if host == result else ["--into", name_of(result)]),
        )
        assert run.returncode == 1
        assert "rejected: document long: the post is longer than" in run.stderr
    assert own_fields(result) == own_fields(host)


def test_the_default_is_a_copy(new_url, cluster, cli):
    host = fill(new_url(), 2)
    run = cli("enrich", "--index", host, "--text-field", "tweet.body")
    try:
        assert f"The index to search is enriched-{name_of(host)}." in run.stderr
        assert Collection.open(f"{cluster}/enriched-{name_of(host)}").info()["posts"] == 2
    finally:
        call("DELETE", f"{cluster}/enriched-{name_of(host)}")


def test_a_page_lost_on_the_way_is_noticed(new_url, monkeypatch):
    host, request = fill(new_url(), 6), Connection.request
    monkeypatch.setattr(host_index, "PAGE", 2)

    def twice(self, method, path, *body, **options):
        if (method, path) == ("POST", "/_search/scroll"):
            request(self, method, path, *body, **options)
        return request(self, method, path, *body, **options)

    monkeypatch.setattr(Connection, "request", twice)
    with pytest.raises(CrisisrankError, match="left out 2 documents"):
        enrich_index(host, FIELDS, in_place=True)


def test_a_write_block_stops_the_run(new_url):
    host = fill(new_url(), 2)
    block = meanwhile(lambda: call("PUT", f"{host}/_settings", {"index.blocks.write": True}))
    with pytest.raises(CrisisrankError, match="refuses writes"):
        enrich_index(host, FIELDS, in_place=True, on_progress=block)


@pytest.mark.parametrize(
    "mapping, fields, message",
    [
        ({}, HostFields("tweet.text"), "no field 'tweet.text'.\nIts fields are: .*tweet.body"),
        ({}, HostFields("tweet.body", time="when"), "no field 'when'"),
        ({}, HostFields("tweet"), "is an object"),
        ({"_source": {"enabled": False}}, FIELDS, "keeps no _source"),
        ({"_source": {"excludes": ["likes"]}}, FIELDS, "an update would lose them"),
        ({"properties": MAPPING["properties"] | {"crisisrank": {"type": "long"}}}, FIELDS, "of its own"),
    ],
)
def test_refusals_change_nothing(new_url, mapping, fields, message):
    host = fill(new_url(), 1, mapping=MAPPING | mapping)
    before = call("GET", host)
    with pytest.raises(CrisisrankError, match=message):
        enrich_index(host, fields, in_place=True)
    assert call("GET", host) == before


def test_names_that_are_not_one_plain_index_are_refused(new_url, cluster):
    one, other, both, stream = fill(new_url(), 1), fill(new_url(), 1), new_url(), new_url()
    call("PUT", f"{one},{name_of(other)}/_alias/{name_of(both)}")
    with pytest.raises(CrisisrankError, match="several indices"):
        enrich_index(both, FIELDS)
    for taken in (other, one):
        with pytest.raises(CrisisrankError, match="is not an enriched copy"):
            enrich_index(one, FIELDS, into=name_of(taken))
    with pytest.raises(CrisisrankError, match="There is no index"):
        enrich_index(new_url(), FIELDS)
    template = f"{cluster}/_index_template/{name_of(stream)}"
    call("PUT", template, {"index_patterns": [name_of(stream)], "data_stream": {}})
    call("PUT", f"{cluster}/_data_stream/{name_of(stream)}")
    try:
        with pytest.raises(CrisisrankError, match="is a data stream"):
            enrich_index(stream, FIELDS, in_place=True)
    finally:
        call("DELETE", f"{cluster}/_data_stream/{name_of(stream)}")
        call("DELETE", template)


def test_an_unmapped_text_field_and_an_index_with_neighbour_graphs(way):
    host, result, arguments = way
    knn = call("GET", host.rpartition("/")[0])["version"].get("distribution") == "opensearch"
    fill(host, 3, mapping={"dynamic": False}, settings={"knn": True} if knn else {})
    assert enrich_index(host, HostFields("tweet.body"), **arguments).stored == 3
    assert Collection.open(result).search("magnitude of the earthquake", method="cosine")[0].id == "s003"
    assert own_fields(result) == own_fields(host)
