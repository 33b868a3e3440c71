"""Each file of tests/inputs, through the command line, on both engines."""

import csv
import io
import json
import math
from pathlib import Path

import pytest

INPUTS = Path(__file__).parent / "inputs"
POINT = {"lat": 27.71, "lon": 85.32}


@pytest.fixture
def load(cli, where):
    """Indexes a file. Gives the run, and the documents by id."""

    def run(name, *options):
        done = cli("index", INPUTS / name, "--index", where, *options)
        assert done.stdout == ""
        return done, {document["id"]: document for document in lines(cli("export", "--index", where))}

    return run


def lines(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_stream(load, tmp_path):
    done, posts = load("stream.jsonl", "--rejects", "rejects.txt")
    retweet, rice, bridge, oxygen = posts.values()
    assert list(posts) == [f"592000000000000{end}" for end in (123, 124, 125, 127)]
    assert retweet["text"].endswith("baby food")
    assert (rice["text"], rice["geo"]) == ("Rice & lentils handed out at the bus park", POINT)
    assert "geo" not in bridge
    assert oxygen["text"].strip() == "Oxygen running low at the district hospital"
    assert done.returncode == 1
    assert "stream.jsonl, line 9" in done.stderr
    assert "read 8 = stored 4 + duplicates 0 + deleted 1 + notices 2 + rejected 1" in done.stderr
    cut_off = (INPUTS / "stream.jsonl").read_text().splitlines()[-1]
    assert (tmp_path / "rejects.txt").read_text() == cut_off + "\n"
    again, same = load("stream.jsonl")
    assert "stored 0 + duplicates 4" in again.stderr and same == posts


def test_rounded_ids(load):
    done, posts = load("rounded-ids.csv")
    assert done.returncode == 0
    assert len({post["text"] for post in posts.values()}) == 3
    assert sum("rounded" in line and "spreadsheet" in line for line in done.stderr.splitlines()) == 1


def test_spreadsheet(load):
    done, posts = load("spreadsheet.csv")
    first, second = posts.values()
    assert done.returncode == 0 and all(id.isdigit() for id in posts)
    assert len(first["text"].splitlines()) == 2
    assert (first["geo"], first["created_at"]) == (POINT, "2015-04-27T05:33:50Z")
    assert "Café" in second["text"] and second["created_at"] == "2015-04-27T06:00:00Z"
    assert "UTC" in done.stderr
    _, posts = load("spreadsheet.csv", "--timezone", "Asia/Kathmandu")
    assert [post["created_at"] for post in posts.values()] == ["2015-04-26T23:48:50Z", second["created_at"]]


def test_no_words(load, cli, where):
    done, posts = load("no-words.jsonl")
    assert done.returncode == 0 and len(posts) == 5
    assert posts["3"]["text"] == "गोरखामा खानेपानी र त्रिपाल चाहियो"
    bare = {id for id, post in posts.items() if "embedding" not in post}
    assert bare >= {"1", "2"}
    options = ["--index", where, "--format", "jsonl"]
    for query in ("drinking water", "खानेपानी", "🙏", "the"):
        for method in ("auto", "cosine", "bm25"):
            done = cli("search", query, "--method", method, "--explain", *options)
            if query == "🙏" and method != "bm25":
                assert done.returncode == 1 and "no word" in done.stderr
                continue
            hits = lines(done)
            assert all(math.isfinite(hit["score"]) for hit in hits)
            if method == "cosine":
                assert [hit["similarity"] for hit in hits if hit["id"] in bare] == pytest.approx(
                    [0] * len(bare), abs=1e-6
                )
    assert [hit["id"] for hit in lines(cli("search", "खानेपानी", "--method", "bm25", *options))] == ["3"]
    assert all(math.isfinite(hit["score"]) for hit in lines(cli("facts", *options)))


def test_markup_stays_text(load, cli, where, monkeypatch):
    texts = {
        post["id"]: post["text"]
        for post in map(json.loads, (INPUTS / "markup.jsonl").read_text().splitlines())
    }
    done, posts = load("markup.jsonl")
    assert done.returncode == 0 and {id: post["text"] for id, post in posts.items()} == texts

    def search(query, *options):
        return cli("search", "--index", where, *options, "--", query)

    for id, text in texts.items():
        for method in ("cosine", "bm25"):
            best = lines(search(text, "--method", method, "--entities", "none", "--format", "jsonl"))[0]
            assert (best["id"], best["text"]) == (id, text)
        table = search(text, "--explain")
        assert table.returncode == 0 and "\x1b" not in table.stdout + table.stderr

    shown = {id: text.replace("\x1b", r"\x1b") for id, text in texts.items()}
    rows = csv.DictReader(io.StringIO(search("needed", "--method", "cosine", "--format", "csv").stdout))
    assert {row["id"]: row["text"] for row in rows} == shown | {id: "'" + shown[id] for id in "15"}
    table = search("needed", "--method", "cosine").stdout
    assert all(text in table for text in shown.values())
    monkeypatch.setenv("FORCE_COLOR", "1")
    coloured = search("needed", "--method", "cosine").stdout
    assert "\x1b[1m" in coloured and "\x1b[2J" not in coloured and "[bold red]" in coloured


def test_twitter_archive(load):
    done, posts = load("tweets.js")
    assert (done.returncode, len(posts)) == (0, 1)


def test_snscrape(load):
    done, posts = load("snscrape.jsonl")
    assert done.returncode == 0
    assert {id: post.get("geo") for id, post in posts.items()} == {
        "900000000000000001": None,
        "900000000000000002": {"lat": 27.8, "lon": 85.1},
    }


def test_ids_only(load):
    done, posts = load("ids-only.txt")
    assert (done.returncode, posts) == (1, {})
    assert "tweet ids and no text" in done.stderr
