"""Elastic's own integration-test builds. They have security and vectors, but no Painless to score with."""

import threading
import uuid
from dataclasses import replace

import pytest
import servers
from conftest import running
from elasticsearch import Elasticsearch
from synthetic import (
    FILTERS,
    RANKINGS,
    assert_holds,
    assert_keeps_notes,
    filled,
    make_documents,
    passes,
    plain,
    reference_scores,
)

from crisisrank.engines import remote_index
from crisisrank.engines.opening import open_engine
from crisisrank.queries import search_body, shortcut_body
from crisisrank.search import Collection, Credentials, CrisisrankError

DOCUMENTS = make_documents(600)
TO_READ = ["read", "view_index_metadata"]  # as docs/elasticsearch.md has them
TO_WRITE = [*TO_READ, "create_index", "write", "maintenance"]


@pytest.fixture(scope="module", params=servers.ELASTICSEARCH)
def server(request):
    with running(request.param, quick=True) as server, pytest.MonkeyPatch.context() as patch:
        patch.delenv("CRISISRANK_API_KEY", raising=False)
        patch.setenv("CRISISRANK_USER", "tester")
        patch.setenv("CRISISRANK_PASSWORD", servers.PASSWORD)
        yield server


@pytest.fixture
def url(server):
    return f"{server.url}/posts-{uuid.uuid4().hex[:8]}"


@pytest.fixture(scope="module")
def engine(server):
    return filled(f"{server.url}/synthetic", DOCUMENTS)


@pytest.fixture(scope="module")
def client(server):
    return Elasticsearch(server.url, basic_auth=("tester", servers.PASSWORD), request_timeout=120)


def api_key(client, url, privileges):
    name = url.rsplit("/", 1)[1]
    role = {
        "cluster": ["monitor"],
        "indices": [{"names": [name, f"{name}.crisisrank"], "privileges": privileges}],
    }
    return client.security.create_api_key(name=name, role_descriptors={"crisisrank": role})["encoded"]


def unscripted(value):
    """A request with each script_score replaced by the query inside it."""
    if isinstance(value, dict) and "script_score" in value:
        return value["script_score"]["query"]
    if isinstance(value, dict):
        return {key: unscripted(part) for key, part in value.items()}
    return list(map(unscripted, value)) if isinstance(value, list) else value


def test_documents_and_notes(engine, monkeypatch):
    monkeypatch.setattr(remote_index, "PAGE", 70)
    assert engine.index.connection.dialect == "elasticsearch"
    assert_holds(engine, DOCUMENTS)
    assert_keeps_notes(engine)


def test_filters(engine):
    for filters in FILTERS.values():
        assert [d["id"] for d in engine.scan(filters)] == sorted(
            d["id"] for d in DOCUMENTS if passes(d, filters)
        )


def test_all_of_a_search_but_its_script(engine, monkeypatch):
    monkeypatch.setattr(remote_index, "PAGE", 30)
    for ranking in RANKINGS.values():
        hits = engine.index.hits(unscripted(search_body(ranking)), 1000)
        assert sorted(hit["_id"] for hit in hits) == sorted(reference_scores(DOCUMENTS, ranking))


@pytest.mark.parametrize("name", ["S", "S and a place", "phrase"])
def test_knn_candidates_hold_the_best_posts(url, name):
    documents = make_documents(2500, seed=3)
    engine = filled(url, documents)
    ranking = replace(RANKINGS[name], filters=FILTERS["since"] if name != "S" else RANKINGS[name].filters)
    body = unscripted(shortcut_body(ranking, 20)) | {"size": 1500}
    found = {hit["_id"] for hit in engine.index.search(body)["hits"]["hits"]}
    scores = reference_scores(documents, ranking)
    assert len(found) < len(scores)
    assert len(found.intersection(sorted(scores, key=scores.get)[-20:])) >= 19


def test_the_official_client(client, engine):
    assert_holds(open_engine("synthetic", client=client), DOCUMENTS)


def test_credentials(server, client, url, cli, monkeypatch):
    Collection.open(url).add(["Water needed"])
    key = api_key(client, url, TO_READ)
    monkeypatch.delenv("CRISISRANK_USER")
    monkeypatch.delenv("CRISISRANK_PASSWORD")
    for right, secret in [(True, servers.PASSWORD), (False, "wrong-secret")]:
        token = key if right else "d3Jvbmc6c2VjcmV0"
        for arguments, environment in [
            ([url, "--user", "tester", "--password", secret], {}),
            ([url.replace("//", f"//tester:{secret}@")], {}),
            ([url], {"CRISISRANK_USER": "tester", "CRISISRANK_PASSWORD": secret}),
            ([url, "--api-key", token], {}),
            ([url], {"CRISISRANK_API_KEY": token}),
        ]:
            with monkeypatch.context() as patch:
                for name, value in environment.items():
                    patch.setenv(name, value)
                done = cli("info", "--index", *arguments)
            assert done.returncode == (0 if right else 1)
            assert url in done.stdout if right else "did not accept the credentials" in done.stderr
            assert secret not in done.stdout + done.stderr and token not in done.stdout + done.stderr
    assert "CRISISRANK_PASSWORD" in cli("info", "--index", url).stderr


def test_the_documented_privileges_are_enough(client, url):
    reader, writer, owner = (
        Collection.open(url, credentials=Credentials(api_key=api_key(client, url, privileges)))
        for privileges in (TO_READ, TO_WRITE, [*TO_WRITE, "delete_index"])
    )
    writer.add(
        [{"id": "1", "text": "Water"}, {"id": "2", "text": "Food"}, {"delete": {"status": {"id_str": "2"}}}]
    )
    writer.label("water", {"1": True})
    assert reader.all_judgments() == {"water": {"1": True}}
    assert reader.ranking("water", method="bm25").terms
    assert [document["id"] for document in reader.export()] == ["1"]
    for forbidden in (lambda: reader.add(["Tents"]), lambda: reader.delete("1"), writer.drop):
        with pytest.raises(CrisisrankError, match="unauthorized"):
            forbidden()
    assert reader.all_judgments() == {"water": {"1": True}}
    owner.drop()
    assert not client.indices.get(index=url.rsplit("/", 1)[1] + "*").body


@pytest.mark.parametrize("server", ["elasticsearch9"], indirect=True)
def test_a_load_outlasts_a_restart(server, client, url, undisturbed):
    posts = Collection.open(url, credentials=Credentials(api_key=api_key(client, url, TO_WRITE)))
    restart = threading.Thread(target=server.start)

    def crash(summary):
        if summary.read >= 2000 and not restart.ident:
            server.kill()
            restart.start()

    summary = posts.add_files(undisturbed.file, on_progress=crash)
    restart.join()
    assert str(summary) == str(undisturbed.summary)
    assert plain(posts.export()) == undisturbed.documents
