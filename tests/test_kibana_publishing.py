"""`publish`, on a real cluster."""

import json
import re
import shlex
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import ROOT, SAMPLE
from kibana_panels import Reader
from mock_kibana import MockKibana

from crisisrank.engines.address import Address
from crisisrank.engines.connection import Connection
from crisisrank.engines.remote_index import RemoteIndex
from crisisrank.kibana import installing, publish, results, results_index
from crisisrank.kibana.results_index import ResultsIndex
from crisisrank.search import Collection, CrisisrankError, Filters, Topic, load_topics

WATER = "villages that need drinking water"


@pytest.fixture(scope="module")
def server(cluster):
    return Connection.to(Address.parse(cluster))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The sample in an embedded index, for what does not depend on the source's engine."""
    posts = Collection.open(tmp_path_factory.mktemp("kibana") / "posts")
    posts.add_files(SAMPLE)
    return posts


@pytest.fixture
def to(new_url):
    return new_url()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "objects.ndjson"


@pytest.fixture
def index(server, to):
    return ResultsIndex(server, name_of(to))


def name_of(url):
    return url.rsplit("/", 1)[1]


def stored(server, url, topic=None):
    body = {"sort": [{"topic": "asc"}, {"rank": "asc"}]}
    documents = [hit["_source"] for hit in RemoteIndex(server, name_of(url)).hits(body)]
    return [document for document in documents if topic in (None, document["topic"])]


def generations(server, url):
    return list(server.request("GET", f"/{name_of(url)}.*/_alias"))


def reader(file):
    return Reader(map(json.loads, file.read_text().splitlines()))


def rows(count, topic="a"):
    return [{"topic": topic, "rank": rank} for rank in range(count)]


def test_the_results_equal_search(sample, server, to, file):
    topics = load_topics(ids=["needs", "damage"])
    done = publish(sample, topics, limit=30, to=to, output=file)
    assert done.results == {"needs": 30, "damage": 30, "facts": 30}
    expected = {topic.id: sample.search(topic, limit=30) for topic in topics} | {
        "facts": sample.facts(limit=30)
    }
    for topic, hits in expected.items():
        for document, hit in zip(stored(server, to, topic), hits, strict=True):
            for field in "rank score id text created_at locations organizations categories geo".split():
                assert document.get(field) == getattr(hit, field)
            assert document["entity"] == (hit.has_location or hit.has_organization)
    cosines = {h.id: h.score for h in sample.search(topics[0], method="cosine", entities="none", limit=500)}
    for document in stored(server, to, "needs"):
        assert document["similarity"] == pytest.approx(cosines[document["id"]], abs=1e-5)


def test_a_papers_method_keeps_its_own_s_and_i_and_the_filters_apply(folder, server, to, file):
    filters = Filters(languages=["en"])
    publish(folder, WATER, method="cosine", entities="loc", limit=150, filters=filters, to=to, output=file)
    documents = stored(server, to, Topic.of(WATER).id)
    assert {d["entity"] for d in documents} == {0, 1}
    for d in documents:
        assert d["score"] == pytest.approx((d["similarity"] + d["entity"]) / 2, abs=1e-5)
        assert d["entity"] == bool(d["locations"] or d.get("geo"))
    assert {d["lang"] for d in stored(server, to)} == {"en"}


def test_every_panel_has_data(folder, server, to, file):
    done = publish(folder, to=to, output=file)
    assert list(done.results) == [*(topic.id for topic in load_topics()), "facts"]
    objects = reader(file)
    shown = {title: panel.run(server) for title, panel in objects.dashboard().items()}
    assert len(shown) == 10 and all(shown.values())
    assert len(shown["Topic"]) == len(done.results)
    first = [d for d in stored(server, to, "needs") if not d["is_copy"]]
    assert shown["Ranked posts"] == first and len(first) == results.DISTINCT
    assert sum(bucket["doc_count"] for bucket in shown["Posts over time"]) == len(first)
    assert objects.discover(objects.of_type("search")[0]).run(server) == first
    assert {d["topic"] for d in objects.dashboard("Fact-checkable posts")["Ranked posts"].run(server)} == {
        "facts"
    }
    assert any(d["towns"] and "geo" not in d for d in first)


def test_every_panel_has_data_on_fire2016(shared, server, to, file):
    """`pytest -rP` shows each topic's rows and buckets."""
    topics = load_topics(shared / "data/fire2016/topics.txt")
    with Collection.temporary() as posts:
        posts.add_files(shared / "data/fire2016/posts.jsonl")
        publish(posts, topics, to=to, output=file)
    objects = reader(file)
    labels = [bucket["key"] for bucket in objects.dashboard()["Topic"].run(server)]
    assert len(labels) == len(topics) + 1
    for label in labels:
        sizes = {title: len(panel.run(server)) for title, panel in objects.dashboard(label).items()}
        print(label, sizes)
        # These tweets were copied without their points.
        assert [title for title, size in sizes.items() if not size] == ["Posts' own points"]


def test_copies_are_stored_and_fill_neither_the_table_nor_the_counts(server, to, file, monkeypatch):
    monkeypatch.setattr(results, "DISTINCT", 3)
    appeal = "We need drinking water in Moquegua"
    others = ["Water is short here", "The road is closed", "Lovely sunset", "Football tonight"]
    with Collection.temporary() as posts:
        copies = [{"id": f"c{n}", "text": f"RT @user{n}: {appeal}"} for n in range(40)]
        posts.add([*copies, *others])
        publish(posts, appeal, method="cosine", entities="none", to=to, output=file)
        expected = [hit.id for hit in posts.search(appeal, method="cosine", entities="none", limit=42)]
    assert [d["id"] for d in stored(server, to, Topic.of(appeal).id)] == expected
    panels = reader(file).dashboard()
    assert [d["copies"] for d in panels["Ranked posts"].run(server)] == [40, 1, 1]
    assert all(bucket["doc_count"] <= 3 for bucket in panels["Categories"].run(server))


@pytest.mark.parametrize(
    "times", [("2015-04-25T06:11:00Z", None, "2019-01-01T00:00:00Z"), (None, None, None)]
)
def test_posts_with_no_time_show_and_text_stays_text(times, server, to, file):
    texts = ['<img src=x onerror="alert(1)"> water', "{{topic}} =SUM(A1) water", 'water" or rank:*']
    with Collection.temporary() as posts:
        posts.add({"id": str(n), "text": texts[n], "created_at": time} for n, time in enumerate(times))
        publish(posts, texts[2], method="cosine", to=to, output=file)
    panels = reader(file).dashboard()
    assert sorted(d["text"] for d in panels["Ranked posts"].run(server)) == sorted(texts)
    assert len(panels["Posts over time"].run(server)) == len(list(filter(None, times)))
    assert "onerror" not in file.read_text()


def test_a_reader_never_sees_it_half_published(index, server, to, monkeypatch):
    monkeypatch.setattr(results_index, "BATCH", 20)
    index.replace(rows(100))
    seen, finished = set(), threading.Event()
    body = {"size": 0, "aggregations": {"topics": {"terms": {"field": "topic"}}}}

    def read():
        while not finished.wait(0.005):
            buckets = index.alias.search(body)["aggregations"]["topics"]["buckets"]
            seen.add(tuple((bucket["key"], bucket["doc_count"]) for bucket in buckets))

    with ThreadPoolExecutor() as pool:
        reading = pool.submit(read)
        try:
            list(pool.map(index.replace, [rows(150, "b"), rows(170, "c")]))
        finally:
            finished.set()
        reading.result()
    assert len(seen) > 1 and seen <= {(("a", 100),), (("b", 150),), (("c", 170),)}
    assert len(generations(server, to)) == 1


@pytest.mark.parametrize("published_before", [False, True])
def test_a_rival_that_publishes_between_the_look_and_the_switch(
    published_before, index, server, to, monkeypatch
):
    monkeypatch.setattr(results_index, "GRACE", 0)
    if published_before:
        index.replace(rows(1, "old"))
    look, rivals = index.current, [ResultsIndex(server, name_of(to))]

    def overtaken():
        found = look()
        if rivals:
            rivals.pop().replace(rows(2, "rival"))
        return found

    monkeypatch.setattr(index, "current", overtaken)
    index.replace(rows(3))
    assert stored(server, to) == rows(3) and len(generations(server, to)) == 1


def test_an_interrupted_publish_changes_nothing(index, server, to, monkeypatch):
    index.replace(rows(5))
    write = RemoteIndex.bulk_or_fail

    def interrupted(self, actions):
        write(self, actions)
        raise KeyboardInterrupt

    monkeypatch.setattr(RemoteIndex, "bulk_or_fail", interrupted)
    with pytest.raises(KeyboardInterrupt):
        index.replace(rows(9, "b"))
    assert stored(server, to) == rows(5) and len(generations(server, to)) == 1


def test_only_our_own_unused_indices_are_deleted(index, server, to, monkeypatch):
    monkeypatch.setattr(results_index, "GRACE", 0)
    name = name_of(to)
    server.request("PUT", f"/{name}.theirs")
    server.request("PUT", f"/{name}.killed", {"mappings": {"_meta": {results_index.MARK: name}}})
    index.replace(rows(1))
    (kept,) = index.current()
    assert f"{name}.killed" in generations(server, to)  # it may be a publish that is still running
    server.request("PUT", f"/{kept}/_alias/{name}-kept")
    monkeypatch.setattr(results_index, "ABANDONED_MS", 0)
    index.replace(rows(2))
    assert set(generations(server, to)) == {f"{name}.theirs", kept, *index.current()}


@pytest.mark.parametrize("suffix", ["", "-alias"])
def test_an_index_or_alias_of_somebody_else_is_left_alone(suffix, folder, server, to, file):
    name = name_of(to)
    server.request("PUT", f"/{name}", {"aliases": {f"{name}-alias": {}}})
    before = server.request("GET", f"/{name}*")
    with pytest.raises(CrisisrankError, match="was not made by"):
        publish(folder, WATER, to=to + suffix, output=file)
    assert server.request("GET", f"/{name}*") == before and not file.exists()


def test_no_results_replace_nothing(folder, index, server, to, file):
    index.replace(rows(2))
    with pytest.raises(CrisisrankError, match="no post to publish"):
        publish(folder, WATER, filters=Filters(places=["Atlantis"]), to=to, output=file)
    assert stored(server, to) == rows(2)


def test_a_failed_import_is_an_error_that_says_what_was_done(folder, server, to, cli):
    with MockKibana() as kibana:
        kibana.unsupported = ("dashboard",)
        done = cli(
            "kibana", "publish", WATER, "--index", folder.engine.name, "--to", to, "--kibana", kibana.url
        )
    assert done.returncode == 1 and not done.stdout
    assert f"results are in {to}" in done.stderr and "unsupported_type" in done.stderr
    assert stored(server, to)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("--output o.ndjson", "--to http"),
        ("--to results --output o.ndjson", "is a folder"),
        ("--to TO/Upper --output o.ndjson", "lower-case"),
        ("--to TO --output o.json", ".ndjson"),
        ("--to TO --output missing/o.ndjson", "no folder"),
        ("--to TO --output posts.ndjson", "holds something else"),
        ("--to TO --output o.ndjson --space relief", "Leave out"),
        ("--to TO --output o.ndjson -n 0", "1 or more"),
        ("--to TO --output o.ndjson -n 10001", "at most 10,000"),
        ("--to TO --output o.ndjson --method best", "not a search method"),
        ("--to TO --output o.ndjson --topic needs water", "not both"),
        ("--to TO --output o.ndjson facts", "always published"),
    ],
)
def test_bad_options_change_nothing(arguments, message, folder, server, to, cli):
    Path("posts.ndjson").write_text('{"id": "1", "text": "mine"}\n')
    done = cli("kibana", "publish", "--index", folder.engine.name, *arguments.replace("TO", to).split())
    assert done.returncode == 1 and message in done.stderr
    assert not generations(server, to) and [path.name for path in Path().iterdir()] == ["posts.ndjson"]
    assert "mine" in Path("posts.ndjson").read_text()


def test_the_examples_of_the_manual(cluster, server, to, cli, monkeypatch, capfd):
    """With the test's cluster and a mock in place of the two ports of the compose file."""
    page = (ROOT / "docs" / "kibana.md").read_text().split("\n## Measured")[0]
    monkeypatch.setattr(results_index, "GRACE", 0)
    monkeypatch.setattr(results, "DISTINCT", 10)
    Path("examples").symlink_to(ROOT / "examples")
    with MockKibana() as kibana:
        monkeypatch.setattr(installing, "CLUSTER_PORT", Address.parse(cluster).port)
        monkeypatch.setattr(installing, "KIBANA_PORT", kibana.port)
        page = page.replace("http://localhost:9200/quake", to).replace(
            "https://kibana.example.org", kibana.url
        )
        lines = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).replace("\\\n", "").splitlines()
        commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("crisisrank ")]
        printed = []
        for command in commands:
            done = cli(*command)
            assert done.returncode == 0, done.stderr
            printed.append(done.stdout)
        (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
        exec(code, {})
    dashboard = f"{kibana.url}/app/dashboards#/view/crisisrank-dashboard-{name_of(to)}-results\n"
    assert len(commands) >= 5 and printed[1] == dashboard and capfd.readouterr().out.endswith(dashboard)
    views = [
        o["attributes"]["title"] for o in kibana.spaces["default"].values() if o["type"] == "index-pattern"
    ]
    assert {name_of(to), f"{name_of(to)}-results"} <= set(views)
    assert kibana.spaces["relief"] and reader(Path("quake.ndjson")).dashboard()["Ranked posts"].run(server)
