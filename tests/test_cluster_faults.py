"""A real server behind a proxy that is busy, slow, broken or encrypted."""

import ssl
import subprocess
import time
from dataclasses import replace

import pytest
from proxy import Proxy
from synthetic import RANKINGS, filled, make_documents, plain

from crisisrank.engines import connection, remote_index
from crisisrank.engines.opening import open_engine
from crisisrank.search import Collection, CrisisrankError

DOCUMENTS = sorted(make_documents(20), key=lambda document: document["id"])
BUSY = {"type": "es_rejected_execution_exception", "reason": "the queue is full"}


@pytest.fixture
def proxy(cluster):
    with Proxy(cluster) as proxy:
        yield proxy


@pytest.fixture
def empty(proxy, new_url):
    return filled(proxy.to(new_url()), [])


@pytest.fixture(scope="module")
def full_url(new_url):
    url = new_url()
    filled(url, DOCUMENTS)
    return url


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connection, "LOAD_PATIENCE", 0.5)
    monkeypatch.setattr(connection, "READ_PATIENCE", 0.5)
    monkeypatch.setattr(remote_index, "LOAD_PATIENCE", 0.5)


def spoil(proxy, endpoint, fault, times=10**6):
    """The first requests to an endpoint go to `fault`. Returns the list of all that come to it."""
    seen = []

    def handle(request):
        if request.endpoint == endpoint:
            seen.append(request)
            if len(seen) <= times:
                return fault(request)
        return proxy.forward(request)

    proxy.handle = handle
    return seen


def refuse_items(proxy, refused, status, error):
    """The other items do reach the server."""

    def fault(request):
        pairs = list(zip(request.lines[::2], request.lines[1::2], strict=True))
        passed = [line for pair in pairs if not refused(pair[1]) for line in pair]
        items = iter(proxy.forward(replace(request, lines=passed))[1]["items"] if passed else ())
        failed = {"index": {"status": status, "error": error}}
        return 200, {"errors": True, "items": [failed if refused(post) else next(items) for _, post in pairs]}

    return fault


def assert_writes_all(engine):
    assert engine.write(DOCUMENTS) == {}
    engine.refresh()
    assert plain(engine.scan(embeddings=True)) == plain(DOCUMENTS)


@pytest.mark.parametrize("answer", [(429, {"error": BUSY}), (503, {}), (502, "<h1>Bad gateway</h1>"), None])
def test_a_bulk_that_fails_whole_is_sent_again(proxy, empty, answer):
    seen = spoil(proxy, "_bulk", lambda _: answer, times=1)
    assert_writes_all(empty)
    assert len(seen) == 2


def test_a_server_that_restarts_may_refuse_good_credentials_for_a_while(proxy, empty):
    answers = iter([None, (401, {}), (401, {})])
    spoil(proxy, "_bulk", lambda _: next(answers), times=3)
    assert_writes_all(empty)
    seen = spoil(proxy, "_bulk", lambda _: (401, {}))
    with pytest.raises(CrisisrankError, match="did not accept the credentials"):
        empty.write(DOCUMENTS)
    assert len(seen) == 1


def test_only_the_busy_items_are_sent_again(proxy, empty):
    busy = {document["id"] for document in DOCUMENTS[::3]}
    seen = spoil(proxy, "_bulk", refuse_items(proxy, lambda post: post["id"] in busy, 429, BUSY), times=2)
    assert_writes_all(empty)
    assert [len(request.lines) // 2 for request in seen] == [20, 7, 7]


def test_a_bulk_whose_reply_times_out_is_stored_once(proxy, empty, monkeypatch):
    def late(request):
        answer = proxy.forward(request)
        time.sleep(1.5)
        return answer

    monkeypatch.setattr(connection, "TIMEOUT", 1.0)
    seen = spoil(proxy, "_bulk", late, times=1)
    assert open_engine(empty.name).write(DOCUMENTS) == {}
    empty.refresh()
    assert len(seen) >= 2
    assert plain(empty.scan(embeddings=True)) == plain(DOCUMENTS)


def test_a_bulk_that_is_too_large_is_split(proxy, empty):
    spoil(proxy, "_bulk", lambda request: (413, "") if len(request.lines) > 12 else proxy.forward(request))
    assert_writes_all(empty)


@pytest.mark.parametrize(
    ("status", "error", "message"),
    [
        (429, BUSY, "stayed too busy.*the queue is full"),
        (403, {"reason": "read-only"}, "refuses writes: read-only"),
    ],
)
def test_items_that_keep_failing_are_an_error(proxy, empty, impatient, status, error, message):
    spoil(proxy, "_bulk", refuse_items(proxy, lambda post: post["id"] == "7", status, error))
    with pytest.raises(CrisisrankError, match=message):
        empty.write(DOCUMENTS)


def test_a_reply_that_leaves_items_out_is_an_error(proxy, empty):
    spoil(proxy, "_bulk", lambda request: proxy.forward(replace(request, lines=request.lines[2:])))
    with pytest.raises(CrisisrankError, match="accounted for 19 of 20"):
        empty.write(DOCUMENTS)


def test_a_post_that_the_server_refuses_is_reported(proxy, new_url):
    spoil(
        proxy, "_bulk", refuse_items(proxy, lambda post: post["id"] == "2", 400, {"reason": "cannot parse"})
    )
    posts = Collection.open(proxy.to(new_url()))
    summary = posts.add({"id": id, "text": "Water"} for id in "123")
    assert (summary.read, summary.stored, summary.rejected, posts.info()["posts"]) == (3, 2, 1, 2)
    assert str(summary.rejections[0]) == "post 2: the server refused it: cannot parse"


@pytest.mark.parametrize("endpoint", ["_mapping", "_mget", "_bulk", "_refresh"])
def test_a_load_outlasts_an_outage_at_any_step(proxy, new_url, monkeypatch, endpoint):
    def records():  # read only once the index is made
        spoil(proxy, endpoint, lambda _: None, times=2)
        yield from [{"delete": {"status": {"id_str": "1"}}}, *({"id": id, "text": "Water"} for id in "12")]

    monkeypatch.setattr(connection, "READ_PATIENCE", 0)
    url = new_url()
    Collection.open(proxy.to(url)).add(records())
    assert [document["id"] for document in Collection.open(url).export()] == ["2"]


def test_a_post_on_a_failed_shard_is_not_taken_for_missing(proxy, full_url, impatient):
    error = {"type": "no_shard_available_action_exception", "reason": "no shard"}
    spoil(proxy, "_mget", lambda _: (200, {"docs": [{"_id": "7", "error": error}]}))
    with pytest.raises(CrisisrankError, match="could not be read: no shard"):
        open_engine(proxy.to(full_url)).get(["7"])


@pytest.mark.parametrize(
    "damage",
    [
        {"timed_out": True},
        {"_shards": {"total": 3, "successful": 2, "failed": 1}},
        {"_shards": {"total": 3, "successful": 2, "failed": 0}},
    ],
)
def test_a_partial_search_is_an_error(proxy, full_url, damage):
    engine = open_engine(proxy.to(full_url))
    spoil(proxy, "_search", lambda request: (200, proxy.forward(request)[1] | damage))
    for search in (
        lambda: engine.search(RANKINGS["S"], 5, exact=True),
        lambda: list(engine.scan()),
        engine.count,
    ):
        with pytest.raises(CrisisrankError, match="is incomplete"):
            search()
    spoil(
        proxy,
        "_msearch",
        lambda request: (200, {"responses": [r | damage for r in proxy.forward(request)[1]["responses"]]}),
    )
    with pytest.raises(CrisisrankError, match="is incomplete"):
        engine.statistics(["water"])


def test_a_search_waits_briefly_for_a_busy_server(proxy, full_url, impatient):
    engine = open_engine(proxy.to(full_url))
    spoil(proxy, "_search", lambda _: (429, {"error": BUSY}), times=1)
    assert engine.count() == 20
    spoil(proxy, "_msearch", lambda _: (200, {"responses": [{"error": BUSY, "status": 429}]}), times=1)
    assert engine.statistics([]).posts == 20
    spoil(proxy, "_search", lambda _: (429, {"error": BUSY}))
    with pytest.raises(CrisisrankError, match="429: the queue is full"):
        engine.count()


def test_a_web_page_is_not_a_cluster(proxy, cli):
    proxy.handle = lambda _: (200, "<h1>Welcome</h1>")
    assert "is not Elasticsearch or OpenSearch" in cli("info", "--index", f"{proxy.url}/floods").stderr


def test_a_cluster_under_a_path(proxy, full_url):
    proxy.handle = lambda request: proxy.forward(replace(request, path=request.path.removeprefix("/es")))
    assert open_engine(proxy.to(full_url).replace(proxy.url, f"{proxy.url}/es") + "/").count() == 20
    assert all(request.path.startswith("/es/") for request in proxy.requests)


def self_signed(folder, address):
    folder.mkdir()
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    options = f"-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:{address}"
    subprocess.run(
        ["openssl", "req", "-x509", *options.split(), "-out", certificate, "-keyout", key],
        check=True,
        capture_output=True,
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return certificate, context


def test_tls(cluster, full_url, cli, tmp_path, monkeypatch):
    ours, context = self_signed(tmp_path / "ours", "127.0.0.1")
    misnamed, misnamed_context = self_signed(tmp_path / "misnamed", "127.0.0.2")
    with Proxy(cluster, context) as proxy, Proxy(cluster, misnamed_context) as impostor:
        url = proxy.to(full_url)
        for arguments in ([url], [url, "--ca-cert", misnamed], [impostor.to(url), "--ca-cert", misnamed]):
            assert "No trusted TLS connection" in cli("export", "--index", *arguments).stderr
        assert "https://" in cli("export", "--index", url.replace("https", "http")).stderr
        assert "--ca-cert" in cli("export", "--index", url, "--ca-cert", __file__).stderr
        assert proxy.requests == impostor.requests == []
        assert cli("export", "--index", url, "--ca-cert", ours).stdout.count("\n") == 20
        monkeypatch.setenv("CRISISRANK_CA_CERT", str(ours))
        assert open_engine(url).count() == 20
