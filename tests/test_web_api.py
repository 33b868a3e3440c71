"""The JSON API and its guard, on both engines."""

import codecs
import csv
import io
from datetime import UTC, datetime

import pytest
from conftest import SAMPLE
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from crisisrank.search import Collection, CrisisrankError, Topic, load_topics
from crisisrank.search.overview import MAX_PERIODS, Count, timeline, top_names
from crisisrank.web.access import MAX_BODY, Access
from crisisrank.web.api import Served
from crisisrank.web.app import make_app

TOKEN = "a-token-for-the-tests"
APPEAL = "Ferry to the island is cancelled and forty passengers are waiting on the pier for a bus"
EXTRA = [
    {"id": "ferry-1", "text": APPEAL},
    {"id": "ferry-2", "text": f"RT @harbour: {APPEAL}"},
    {"id": "ferry-3", "text": APPEAL},
    {"id": "formula", "text": "=SUM(A1:A9) ferry tickets für Überlebende"},
]


@pytest.fixture(scope="module")
def posts(new_place):
    posts = Collection.open(new_place())
    posts.add_files(SAMPLE)
    posts.add(EXTRA)
    return posts


def client(posts, access=Access()):
    app = make_app(Served(posts, load_topics(), "sample"), access)
    return TestClient(app, "http://127.0.0.1:8765", raise_server_exceptions=False)


@pytest.fixture(scope="module")
def api(posts):
    return client(posts)


def search(api, **asked):
    reply = api.post("/api/search", json=asked)
    assert reply.status_code == 200, reply.text
    return reply.json()


def ids(results):
    return [post["id"] for post in results["posts"]]


def judge(api, topic, relevant):
    assert api.post("/api/judgments", json={"topic": topic, "relevant": relevant}).status_code == 204


def test_it_says_what_is_served(api, posts):
    index = api.get("/api/index").json()
    assert index["posts"] == posts.info()["posts"]
    assert [topic["id"] for topic in index["topics"]] == [topic.id for topic in load_topics()]


def test_it_ranks_as_the_collection_does(api, posts):
    for asked, hits in [
        ({"q": "drinking water"}, posts.search("drinking water", fold=True)),
        ({"topic": "shelter"}, posts.search(load_topics(ids=["shelter"])[0], fold=True)),
        ({"topic": "facts"}, posts.facts(fold=True)),
    ]:
        results = search(api, **asked)
        assert ids(results) == [hit.id for hit in hits]
        assert (results["topic"], results["more"]) == (hits[0].topic, True)
        for post in results["posts"]:
            assert sum(reason["value"] for reason in post["why"]) == pytest.approx(post["score"], abs=1e-3)


def test_reading_on_gives_every_distinct_post_once(api, posts):
    read, more = [], True
    while more:
        results = search(api, q="bridge closed", read=read, limit=70)
        assert results["posts"][0]["rank"] == len(read) + 1
        read, more = read + ids(results), results["more"]
    assert read == [hit.id for hit in posts.search("bridge closed", limit=1000, fold=True)]


def test_a_copy_of_what_was_read_or_liked_is_left_out(api):
    assert search(api, q=APPEAL)["posts"][0]["copies"] == 3
    liked = search(api, like=["ferry-3"])
    assert [post["text"] for post in liked["like"]] == [APPEAL]
    assert liked["topic"] == "like-ferry-3"
    for results in (liked, search(api, q=APPEAL, read=["ferry-3"])):
        assert len(ids(results)) == 20
        assert not [id for id in ids(results) if id.startswith("ferry")]


def test_judgments_are_kept_shown_and_withdrawn(api, posts):
    first, second, *_ = ids(search(api, q="Blankets for children"))
    judge(api, "blankets-for-children", {first: True, second: False})
    assert posts.judgments("blankets for children") == {first: True, second: False}
    assert api.get("/api/judgments?topic=blankets-for-children").json() == {first: True, second: False}
    assert ids(search(api, q="blankets for children", show="relevant")) == [first]
    assert ids(search(api, q="blankets for children", show="irrelevant")) == [second]
    unjudged = ids(search(api, q="blankets for children", show="unjudged"))
    assert len(unjudged) == 20
    assert not {first, second} & set(unjudged)
    judge(api, "blankets-for-children", {first: None})
    results = search(api, q="blankets for children", show="relevant")
    assert (results["posts"], results["judgments"]) == ([], {second: False})


def test_judgments_change_the_ranking_of_the_rest(api):
    before = ids(search(api, q="help is needed", limit=30))
    judge(api, "help-is-needed", {id: n % 2 == 0 for n, id in enumerate(before[:10])})
    assert ids(search(api, q="help is needed", read=before[:10])) != before[10:]


def test_a_judgment_holds_whichever_copy_stands_for_the_post(api):
    judge(api, "ferry-cancelled", {"ferry-3": True})  # ties go by id, so this copy never comes first
    [post] = search(api, q="ferry cancelled", show="relevant")["posts"]
    assert (post["relevant"], post["judged_as"], post["copies"]) == (True, "ferry-3", 3)
    assert post["id"] not in ids(search(api, q="ferry cancelled", show="unjudged"))


def test_all_that_the_overview_counts_is_a_filter(api):
    overview = api.post("/api/overview", json={"topic": "damage"}).json()
    assert 0 < sum(period["posts"] for period in overview["timeline"]) <= overview["posts"] == 40
    for kind, counts, field in [
        ("place", "places", "locations"),
        ("org", "organizations", "organizations"),
        ("category", "categories", "categories"),
    ]:
        top = overview[counts][0]
        found = search(api, topic="damage", limit=1000, **{kind: [top["name"]]})["posts"]
        assert len(found) >= top["posts"]
        assert all(top["name"].lower() in map(str.lower, post[field]) for post in found)
    peak = max(overview["timeline"], key=lambda period: period["posts"])
    found = search(api, topic="damage", limit=1000, since=peak["since"], until=peak["until"])["posts"]
    assert len(found) >= peak["posts"]
    assert all(peak["since"] <= post["created_at"] < peak["until"] for post in found)


@given(st.lists(st.datetimes(datetime(1000, 1, 1), timezones=st.just(UTC)), min_size=1, max_size=8))
def test_a_timeline_holds_every_time_once(times):
    times = [time.replace(microsecond=0) for time in times]
    periods = timeline(times)
    assert len(periods) <= MAX_PERIODS
    assert sum(period.posts for period in periods) == len(times)
    for period in periods:
        assert period.posts == sum(period.since <= time < period.until for time in times)


def test_names_are_counted_whatever_their_case():
    assert top_names(["Ilo", "TACNA", "Tacna", "Tacna"]) == [Count("Tacna", 3), Count("Ilo", 1)]


def test_the_csv_opens_in_a_spreadsheet_as_text(api):
    reply = api.post("/api/csv", json={"q": "ferry tickets"})
    assert reply.headers["content-type"] == "text/csv; charset=utf-8"
    assert reply.content.startswith(codecs.BOM_UTF8)
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig")))}
    assert list(rows) == ids(search(api, q="ferry tickets", limit=1000))
    assert rows["formula"]["text"] == "'=SUM(A1:A9) ferry tickets für Überlebende"


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("search", '{"q": " "}', 400, "Give one of"),
        ("search", '{"q": "water", "topic": "needs"}', 400, "Give one of"),
        ("search", '{"topic": "nope"}', 400, "no topic 'nope'"),
        ("search", '{"like": ["nope"]}', 400, "no post nope"),
        ("search", '{"q": "water", "category": ["nope"]}', 400, "not a category"),
        ("search", '{"q": "water", "since": "2025-02-02", "until": "2025-02-01"}', 400, "range is empty"),
        ("search", '{"q": "water", "since": "yesterday"}', 422, "since"),
        ("search", '{"q": "water", "limit": 1001}', 422, "limit"),
        ("search", '{"q": "water", "places": ["Ilo"]}', 422, "places"),
        ("search", '{"q": "\\ud800"}', 422, "q"),
        pytest.param("search", f'{{"q": "{"x" * 2001}"}}', 422, "at most 2000", id="long"),
        pytest.param("search", " " * (MAX_BODY + 1), 413, "larger than 1 MB", id="large"),
        ("overview", "{", 422, "JSON"),
        ("judgments", '{"topic": "needs", "relevant": {"nope": true}}', 400, "nothing was recorded"),
        ("judgments", '{"topic": "needs", "relevant": {"s001": "no"}}', 422, "relevant"),
        ("nope", "{}", 404, "Not Found"),
    ],
)
def test_a_bad_request_gets_a_short_message(api, path, body, status, cause):
    reply = api.post(f"/api/{path}", content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == status
    assert cause in reply.json()["error"]
    assert len(reply.text) < 400


def test_a_body_of_unstated_length_is_refused(api):
    assert api.post("/api/search", content=iter([b'{"q": "water"}'])).status_code == 411


def test_a_failure_tells_nothing_of_the_server(api, monkeypatch):
    monkeypatch.setattr(Collection, "judgments", lambda *_, **__: {}["a secret"])
    reply = api.post("/api/search", json={"topic": "facts"})
    assert (reply.status_code, reply.json()) == (500, {"error": "The server failed. Its terminal says why."})


def test_the_api_is_described_and_the_page_is_confined(api):
    paths = api.get("/api/openapi.json").json()["paths"]
    assert set(paths) == {f"/api/{name}" for name in ("index", "search", "overview", "csv", "judgments")}
    assert [api.get(path).status_code for path in ("/docs", "/redoc", "/static/%2e%2e/app.py")] == [404] * 3
    policy = api.get("/").headers["content-security-policy"]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    assert api.get("/api/index").headers["cache-control"] == "no-store"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 204),
        ({"Host": "[::1]:8765"}, 204),
        ({"Host": "other.example:8765", "Origin": "http://other.example:8765"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_sites_are_refused(api, posts, headers, status):
    posts.label("guarded", {"s001": None})
    reply = api.post("/api/judgments", json={"topic": "guarded", "relevant": {"s001": True}}, headers=headers)
    assert reply.status_code == status
    assert bool(posts.judgments("guarded")) == (status == 204)


def test_a_shared_server_needs_its_token_and_its_own_name(posts):
    api = client(
        posts, Access("0.0.0.0", TOKEN, ["Triage.example.org"])
    )  # called in process: nothing listens
    right = {"Authorization": f"Bearer {TOKEN}"}
    assert api.get("/").status_code == 200
    for wrong in ({}, {"Authorization": f"Bearer {TOKEN}x"}, {"Authorization": "Bearer é".encode()}):
        assert api.get("/api/index", headers=wrong).status_code == 401
        assert api.post("/api/csv", json={"q": "water"}, headers=wrong).status_code == 401
    assert api.get(f"/api/index?token={TOKEN}").status_code == 401
    for host, status in [("192.0.2.7:8765", 200), ("triage.example.org", 200), ("other.example", 403)]:
        assert api.get("/api/index", headers=right | {"Host": host}).status_code == status


def test_no_topic_may_share_the_judgments_of_the_facts(posts):
    with pytest.raises(CrisisrankError, match="another id"):
        Served(posts, [Topic("facts", "Facts and figures")], "sample")
