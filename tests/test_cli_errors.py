"""What goes wrong gives a short message with the fix, shows no secret and harms nothing."""

import socket
import sqlite3
from contextlib import closing

import pytest
from conftest import SAMPLE

from crisisrank.engines.opening import open_engine

SECRET = "s3cret"
USES = [
    ["index", SAMPLE],
    ["search", "water"],
    ["export"],
    ["info"],
    ["delete", "1"],
    ["delete", "--all", "--yes"],
]


def assert_fails(done, *words):
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("error: ") and len(done.stderr.splitlines()) <= 3
    assert all(word in done.stderr for word in words), done.stderr
    assert SECRET not in done.stderr


@pytest.fixture
def down():
    """A port that is ours and does not listen."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.mark.parametrize("use", USES)
def test_a_server_that_is_down(cli, down, use):
    assert_fails(
        cli(*use, "--index", f"http://me:{SECRET}@{down}/floods"), "No answer", down, "docker compose up"
    )


@pytest.mark.parametrize(
    ("where", "fix"),
    [
        ("{host}/floods", "http://"),
        ("me:{secret}@{host}/floods", "http://"),
        ("me:{secret}@localhost/floods", "http://"),
        ("http:/me:{secret}@{host}/floods", "http://"),
        ("ftp://me:{secret}@{host}/floods", "cannot be read"),
        ("http://me:{secret}/x@{host}/floods", "CRISISRANK_PASSWORD"),
        ("http://me:1/{secret}@{host}/floods", "CRISISRANK_PASSWORD"),
        ("http://me:{secret}#@{host}/floods", "CRISISRANK_PASSWORD"),
        ("http://{host}/floods?password={secret}", "CRISISRANK_PASSWORD"),
        ("http://me:{secret}@{host}", "names no index"),
        ("http://{host}/Floods", "lower-case"),
        ("http://{host}/flood*", "one index"),
        ("http://{host}/a,b", "one index"),
        ("http://{host}/_all", "one index"),
        (" ", "has no name"),
    ],
)
def test_a_bad_address(cli, down, tmp_path, where, fix):
    assert_fails(cli("index", SAMPLE, "--index", where.format(host=down, secret=SECRET)), fix)
    assert list(tmp_path.iterdir()) == []


def test_bad_credentials_are_not_shown(cli, down, monkeypatch):
    url = f"https://{down}/floods"
    assert_fails(cli("info", "--index", url, "--api-key", f"id:{SECRET}"), "encoded")
    assert_fails(cli("info", "--index", url, "--password", SECRET, "--ca-cert", "absent.pem"), "--ca-cert")
    monkeypatch.setenv("CRISISRANK_INDEX", f"https://me:{SECRET}@{down}/floods")
    assert SECRET not in cli("info", "--help").stdout


def test_a_missing_index(cli, where):
    for use in USES[1:]:
        assert_fails(cli(*use, "--index", where), "There is no index", "crisisrank index")
    assert_fails(cli("index", "absent.csv", "--index", where), "absent.csv does not exist")
    assert_fails(cli("index", SAMPLE, "--index", where, "--encoder", "nonsense"), "nonsense")
    assert open_engine(where).manifest() is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["search", "water", "--encoder", "word2vec"], "Leave out --encoder"),
        (["index", SAMPLE, "--encoder", "word2vec"], "indexed with minilm (384 dimensions)"),
        (["index", SAMPLE, "--tagger", "en_core_web_sm"], "Leave out --tagger"),
        (["search"], "The query is empty"),
        (["search", " \t"], "The query is empty"),
        (["search", "a" * 10_001], "Shorten it"),
        (["search", "water", "--method", "magic"], "bm25"),
        (["search", "water", "-n", "0", "--format", "csv"], "1 or more"),
        (["search", "water", "--near", "Gorkha"], "LAT,LON,KM"),
        (["search", "water", "--near", "127,85,5"], "latitude"),
        (["search", "water", "--since", "2025-02-12", "--until", "2025-02-11"], "time range is empty"),
        (["search", "water", "--since", "soon"], "soon"),
        (["search", "water", "--category", "nonsense"], "not a category"),
        (["export", "--category", "nonsense"], "not a category"),
        (["search", "water", "--place", "Concepci\udcf3n"], "UTF-8"),
        (["delete"], "--all"),
        (["delete", "--all"], "Nothing was removed"),
    ],
)
def test_a_bad_request(cli, sample_index, arguments, words):
    assert_fails(cli(*arguments, "--index", sample_index), words)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["search", "water", "--format", "json"], "'jsonl'"),
        (["search", "water", "--limt", "3"], "--limit"),
        (["search", "water", "-n"], "'-n'"),
        (["index"], "FILE"),
        (["serch"], "serch"),
    ],
)
def test_a_misuse_reads_like_any_other_error(cli, arguments, words):
    done = cli(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    problem, fix = done.stderr.splitlines()
    assert problem.startswith("error: ") and words in problem and "--help" in fix


def test_no_command_lists_the_commands(cli):
    done = cli()
    assert "Commands:" in done.stdout + done.stderr and "error" not in done.stderr


def test_a_slip_is_caught_before_the_posts_are_indexed(cli):
    assert_fails(cli("search", "--posts", SAMPLE), "The query is empty")
    assert_fails(cli("facts", "--posts", SAMPLE, "--method", "magic"), "cnn")


@pytest.mark.parametrize(
    "use", [["index"], ["topics"], ["search", "--topics"], ["search", "--bags"], ["label", "--qrels"]]
)
def test_a_missing_file(cli, use):
    assert_fails(cli(*use, "absent.txt"), "absent.txt does not exist")


def test_a_foreign_index_is_left_alone(cli, new_url):
    url = new_url()
    index = open_engine(url).index
    index.bulk_or_fail([({"index": {"_id": "1"}}, {"text": "theirs"})])
    before = index.mappings()
    for use in USES:
        assert_fails(cli(*use, "--index", url), "did not create")
    assert (index.mappings(), index.get(["1", "s001"])) == (before, {"1": {"text": "theirs"}})


def test_a_foreign_index_with_the_name_of_the_notes_is_left_alone(cli, new_url, tmp_path):
    url = new_url()
    theirs = open_engine(f"{url}.crisisrank").index
    theirs.bulk_or_fail([({"index": {"_id": "1"}}, {"text": "theirs"})])
    (tmp_path / "notice.jsonl").write_text('{"delete": {"status": {"id_str": "1"}}}')
    for use in (["index", "notice.jsonl"], ["delete", "--all", "--yes"]):
        assert_fails(cli(*use, "--index", url), "did not create")
    theirs.refresh()
    assert theirs.search({})["hits"]["total"]["value"] == 1


@pytest.mark.parametrize("kind", ["folder", "file", "database", "not a database"])
def test_a_foreign_folder_is_left_alone(cli, tmp_path, kind):
    theirs = tmp_path / "theirs"
    file = {"file": theirs, "folder": theirs / "thesis.txt"}.get(kind, theirs / "posts.db")
    file.parent.mkdir(exist_ok=True)
    if kind == "database":
        with closing(sqlite3.connect(file)) as db:
            db.execute("CREATE TABLE posts (text)")
    else:
        file.write_text("Years of work\n" * 100)
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    for use in USES:
        assert_fails(cli(*use, "--index", theirs), "theirs")
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_rejects_are_not_written_among_the_input(cli, tmp_path):
    (tmp_path / "posts").mkdir()
    (tmp_path / "posts/a.txt").write_text("Water needed\n")
    assert_fails(cli("index", "posts/a.txt", "--rejects", "posts/a.txt"), "--rejects")
    assert_fails(cli("index", "posts", "--rejects", "posts/bad.txt"), "--rejects")
