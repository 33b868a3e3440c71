import json
import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from conftest import SAMPLE
from hosts import FIELDS, POSTS, call, fill, name_of
from hypothesis import given
from hypothesis import strategies as st
from schemas import validator

from crisisrank.indexer.host_mapping import added_mapping
from crisisrank.queries import (
    Circle,
    FieldNames,
    Filters,
    Ranking,
    rescore_clause,
    search_body,
    topic_template,
)
from crisisrank.search import (
    Collection,
    enrich_index,
    enrich_lines,
    install_templates,
    make_templates,
    query_vector,
)

HOSTILE = '{{size}} "}], {{#toJson}}x{{/toJson}} \\ {{=| |=}} #flood/../? 100% é'


@pytest.fixture(scope="module")
def install(cluster):
    """Runs what installs templates for an index, and removes them at the end."""
    paths = set()

    def installed(url, saved=None):
        templates = install_templates(Collection.open(url), saved)
        paths.update(template.path for template in templates if name_of(url) in template.id)
        return templates

    installed.paths = paths
    yield installed
    for path in paths:
        call("DELETE", cluster + path)


@pytest.fixture(scope="module")
def url(new_url, install):
    url = new_url()
    Collection.open(url).add_files(SAMPLE)
    install(url)
    return url


def curl(url, template, **params):
    body = json.dumps({"id": f"crisisrank:{name_of(url)}:{template}", "params": params})
    command = [
        "curl",
        "-sS",
        "--fail-with-body",
        f"{url}/_search/template",
        "-H",
        "content-type: application/json",
    ]
    done = subprocess.run([*command, "-d", body], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    return json.loads(done.stdout)["hits"]["hits"]


def assert_same(hits, run):
    wanted = list(map(json.loads, run.stdout.splitlines()))
    assert wanted and [hit["_id"] for hit in hits] == [hit["id"] for hit in wanted]
    assert [hit["sort"][0] for hit in hits] == pytest.approx([hit["score"] for hit in wanted], abs=1e-5)


@pytest.mark.parametrize("kind", ["loc", "org", "any", "none"])
def test_curl_with_a_vector_gives_the_order_and_scores_of_the_cli(url, cli, kind):
    hits = curl(url, f"vector:{kind}", vector=query_vector(Collection.open(url), "need water"), size=300)
    options = ["--method", "cosine", "--entities", kind, "-n", 300, "--format", "jsonl"]
    assert_same(hits, cli("search", "need water", "--index", url, *options))
    assert hits[0]["_score"] - hits[0]["sort"][0] == pytest.approx(1 if kind == "none" else 0.5)
    assert "embedding" not in hits[0]["_source"]


@pytest.mark.parametrize(
    "topic, asked",
    [
        ("needs", ["--topic", "needs"]),
        ("damage", ["--topic", "damage", "--method", "cosine", "--entities", "loc"]),
        ("T1", ["--topics", "topics.txt", "--method", "bm25"]),
        ("road-closed", ["Road closed", "--lang", "en"]),
    ],
)
def test_curl_on_a_saved_topic_gives_those_of_the_cli(url, cli, install, tmp_path, topic, asked):
    (tmp_path / "topics.txt").write_text("<top>\n<num> Number: T1\n<title> hospital needs blood\n</top>\n")
    done = cli("templates", "install", "--index", url, *asked)
    assert f"crisisrank:{name_of(url)}:topic:{topic}" in done.stdout
    install.paths.add(f"/_scripts/crisisrank:{name_of(url)}:topic:{topic}")
    assert_same(curl(url, f"topic:{topic}"), cli("search", "--index", url, "--format", "jsonl", *asked))


def test_a_saved_topic_keeps_what_judgments_taught(url, cli, install):
    posts = Collection.open(url)
    posts.label("tents", {post["id"]: "tent" in post["text"].lower() for post in POSTS[:120]})
    install(url, {"tents": posts.ranking("tents")})
    assert_same(curl(url, "topic:tents"), cli("search", "tents", "--index", url, "--format", "jsonl"))


def test_a_caller_pages_and_filters(url, cli):
    vector = query_vector(Collection.open(url), "help")
    top = curl(url, "vector:none", vector=vector)
    assert curl(url, "vector:none", vector=vector, size=5, **{"from": 3}) == top[3:8]
    since, until = "2025-02-11T14:00:00Z", "2025-02-13"
    english = {"term": {"lang": "en"}}
    hits = curl(url, "vector:none", vector=vector, since=since, until=until, place="MOQUEGUA", filter=english)
    options = [
        "--since",
        since,
        "--until",
        until,
        "--place",
        "moquegua",
        "--lang",
        "en",
        "--entities",
        "none",
    ]
    assert_same(
        hits, cli("search", "help", "--index", url, "--method", "cosine", "--format", "jsonl", *options)
    )


def test_text_stays_text_in_a_saved_topic_and_in_parameters(new_url, install):
    url = new_url()
    posts = Collection.open(url)
    posts.add([{"id": "1", "text": "Need tents", "place": HOSTILE}, {"id": "2", "text": "Need tents"}])
    saved = replace(posts.ranking("tents", method="cosine"), filters=Filters(places=[HOSTILE]))
    *_, template = install(url, {HOSTILE: saved})
    topic = template.id.split(":", 2)[2]
    assert [hit["_id"] for hit in curl(url, topic)] == ["1"]
    assert [hit["_id"] for hit in curl(url, topic, place=HOSTILE)] == ["1"]
    assert curl(url, topic, place='x"}}},{"match_all":{"boost":"1') == []


@given(st.text() | st.text('{}"\\#/!u07b'))
def test_no_text_adds_a_tag(text):
    def tags(word):
        ranking = Ranking(terms={word: 1.0}, phrase=(word,), filters=Filters(ids=[word]))
        return re.findall(r"\{\{.*?\}\}", topic_template("posts", word, ranking).body["script"]["source"])

    assert tags(text) == tags("plain")


def test_templates_serve_an_index_enriched_in_place(new_url, install, cli):
    host = fill(new_url(), 20)
    enrich_index(host, FIELDS, in_place=True)
    call("PUT", f"{host}/_doc/later?refresh=true", {"tweet": {"body": "Not yet enriched"}})
    install(host, {"t": Collection.open(host).ranking("collapsed buildings")})
    hits = curl(host, "topic:t", size=99, filter={"exists": {"field": "tweet.body"}})
    assert_same(hits, cli("search", "collapsed buildings", "--index", host, "-n", 99, "--format", "jsonl"))
    assert "likes" in hits[0]["_source"]


def test_the_index_template_makes_the_filters_output_searchable(new_url, install):
    url, pieces = new_url(), []
    install(url)
    enrich_lines([SAMPLE], pieces.append)
    lines = [part for line in b"".join(pieces).splitlines() for part in ({"index": {}}, json.loads(line))]
    assert not call("POST", f"{url}/_bulk?refresh=true", lines)["errors"]
    assert Collection.open(url).search("magnitude 7.4, depth of 24 km", method="bm25")[0].id == "s003"
    assert len(Collection.open(url).search("water", method="cosine", limit=999)) == len(lines) // 2


@pytest.mark.parametrize(
    "path, body",
    [
        ("_scripts/crisisrank:{}:vector:none", {"script": {"lang": "mustache", "source": "{}"}}),
        ("_index_template/crisisrank-{}", {"index_patterns": ["test-nothing-has-this-name"]}),
        ("_index_template/{}", {"index_patterns": ["{}*"]}),
    ],
)
def test_what_is_not_ours_is_neither_replaced_nor_hidden(new_url, cluster, cli, path, body):
    url = new_url() + "x"
    theirs = f"{cluster}/{path.format(name_of(url))}"
    call("PUT", theirs, json.loads(json.dumps(body).replace("{}*", name_of(url) + "*")))
    try:
        before = call("GET", theirs)
        done = cli("templates", "install", "--index", url)
        assert done.returncode == 1 and "nothing was installed" in done.stderr
        assert call("GET", theirs) == before
        with pytest.raises(OSError, match="404"):
            call("GET", f"{cluster}/_scripts/crisisrank:{name_of(url)}:vector:loc")
    finally:
        call("DELETE", theirs)


def test_what_is_printed_is_what_is_installed(url, cli, cluster):
    printed = list(
        map(json.loads, cli("templates", "print", "--index", url, "--format", "jsonl").stdout.splitlines())
    )
    assert len(printed) == 7
    for template in printed[1:]:
        assert (
            call("GET", cluster + template["path"])["script"]["source"]
            == template["body"]["script"]["source"]
        )


def test_printing_needs_no_cluster_and_no_index(cli, tmp_path):
    ours = cli("templates", "print", "--name", "live").stdout
    assert ours.startswith("PUT /_index_template/crisisrank-live\n{") and "dense_vector" in ours
    assert "knn_vector" in cli("templates", "print", "--dialect", "opensearch").stdout
    assert "is a folder" in cli("templates", "install").stderr
    assert "no topic" in cli("templates", "print", "--method", "cosine").stderr
    assert not list(tmp_path.iterdir())


def test_elasticsearch_bodies_follow_its_schemas(shared, url, cluster):
    def errors(api, body):
        return [error.message[:300] for error in validator(shared, f"{api}.request.json").iter_errors(body)]

    posts = Collection.open(url)
    filters = Filters(places=["Lima"], near=Circle(0, 0, 5), ids=["1"])
    weights = {"fields": {"has_entity": 1, "need": -1}, "terms": {"a": 1, "b": -1}, "pins": {"1": 2}}
    ranking = Ranking(np.ones(3), **weights, phrase=("a",), phrase_weight=1, filters=filters)
    templates = make_templates(posts, {"t": ranking}, dialect="elasticsearch")
    assert errors("indices.put_index_template", templates[0].body) == []
    added = added_mapping(replace(posts.corpus().manifest, root="crisisrank"), "elasticsearch")
    assert errors("indices.put_mapping", added) == []
    params = {"vector": [1.0], "since": "2025-01-01", "until": "2026-01-01", "place": "Lima", "size": 3}
    for template in [*templates[1:4], templates[-1]]:  # the other vector templates differ only in names
        assert errors("put_script", template.body) == []
        if (script := template.body["script"])["lang"] == "mustache":
            rendered = call(
                "POST", f"{cluster}/_render/template", {"source": script["source"], "params": params}
            )
            body = rendered["template_output"]
            assert errors("search", body | {key: int(body[key]) for key in ("size", "from")}) == []
    names = FieldNames({"locations": "where"}, root="ours")
    assert errors("search", search_body(ranking, within={"match_all": {}}, names=names)) == []
    assert errors("search", {"rescore": rescore_clause(ranking)}) == []
    assert errors("search", {"query": {"script_scor": {}}}) != []
