"""What the commands print."""

import csv
import io
import json
import os
import re
import subprocess
import sys
import unicodedata

import pytest
import typer.main
from conftest import SAMPLE
from hypothesis import given
from hypothesis import strategies as st

from crisisrank.cli.main import app
from crisisrank.indexer.readers.cells import original_cell
from crisisrank.search import Collection, Hit
from crisisrank.search.formats import csv_lines, harmless, json_line, trec_line

SEARCH = ["search", "drinking water", "--method", "cosine", "--entities", "loc"]
POSTS = [
    {"id": "1", "text": "Water needed #Relief", "created_at": "2015-04-25T10:00:00Z", "lang": "en"},
    {"id": "2", "text": "RT @desk: Water needed #relief", "created_at": "2015-04-26T10:00:00Z"},
    {"id": "3", "text": "पानी 🙏", "geo": {"lat": 27.7, "lon": 85.3}, "lang": "ne", "place": "Lalitpur"},
]


def commands(command, path=()):
    yield path
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, (*path, name))


@pytest.mark.parametrize("path", list(commands(typer.main.get_command(app))), ids=" ".join)
def test_help_shows_an_example(cli, path):
    done = cli(*path, "--help")
    assert done.returncode == 0
    example = " ".join(done.stdout.split()).partition("Example: ")[2]
    assert " ".join(["crisisrank", *path]) in example
    assert not re.search(r"\bNone\b|<bool>|<list|\[\[", done.stdout)


def test_the_formats_agree(cli, sample_index):
    def printed(format):
        done = cli(*SEARCH, "-n", 30, "--index", sample_index, "--format", format)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    hits = [json.loads(line) for line in printed("jsonl").splitlines()]
    assert [hit["rank"] for hit in hits] == list(range(1, 31))
    assert all(hit["score"] == pytest.approx((hit["similarity"] + hit["entity"]) / 2) for hit in hits)
    expected = [(hit["topic"], hit["id"], str(hit["rank"]), pytest.approx(hit["score"])) for hit in hits]
    rows = csv.DictReader(io.StringIO(printed("csv")))
    assert [(row["topic"], row["id"], row["rank"], float(row["score"])) for row in rows] == expected
    run = map(str.split, printed("trec").splitlines())
    assert [(topic, id, rank, float(score)) for topic, _, id, rank, score, _ in run] == expected
    assert f"id {hits[0]['id']}" in printed("table")


def test_the_printed_request_gives_the_same_hits(cli, sample_index, sample):
    body = json.loads(cli(*SEARCH, "--index", sample_index, "--request").stdout)
    assert body["size"] == 20 and "script_score" in body["query"]
    if sample_index.startswith("http"):
        found = [hit["_id"] for hit in sample.engine.index.search(body)["hits"]["hits"]]
        assert found == [hit.id for hit in sample.search("drinking water", method="cosine", entities="loc")]


def test_filters_folding_info_and_delete(cli, where, monkeypatch):
    Collection.open(where).add(POSTS)
    monkeypatch.setenv("CRISISRANK_INDEX", where)
    for options, ids in [
        (["--since", "2015-04-26"], "2"),
        (["--until", "2015-04-26T15:45+05:45"], "1"),
        (["--lang", "NE", "--lang", "en"], "13"),
        (["--hashtag", "#RELIEF"], "12"),
        (["--place", "lalitpur"], "3"),
        (["--near", "27.71,85.32,5km"], "3"),
        (["--org", "nobody"], ""),
    ]:
        for command in (["export"], [*SEARCH, "--format", "jsonl"]):
            assert sorted(json.loads(line)["id"] for line in cli(*command, *options).stdout.splitlines()) == [
                *ids
            ]
    table = cli(*SEARCH).stdout
    assert " \n" not in table
    assert "×2" in table and table.count("Water needed") == 1
    assert "No post matches" in cli(*SEARCH, "--org", "nobody").stdout

    partly = cli("delete", "1", "9")
    assert partly.returncode == 1 and "deleted 1" in partly.stderr and "no post 9" in partly.stderr
    info = json.loads(cli("info", "--format", "jsonl").stdout)
    assert (info["posts"], info["encoder"], info["dimensions"]) == (2, "minilm", 384)
    assert cli("delete", "--all", "--yes").returncode == 0
    assert not os.path.exists(where) and "There is no index" in cli("info").stderr


def test_dropping_an_index_keeps_the_users_files(cli, tmp_path):
    Collection.open("posts").add(POSTS)
    (tmp_path / "posts/mine.txt").write_text("mine")
    assert cli("delete", "--all", "--yes", "--index", "posts").returncode == 0
    assert os.listdir("posts") == ["mine.txt"]


def test_a_file_is_ranked_in_one_step(cli, tmp_path):
    done = cli(*SEARCH, "--posts", SAMPLE, "-n", 3, "--format", "trec")
    assert (done.returncode, done.stdout.count("\n")) == (0, 3)
    assert list(tmp_path.iterdir()) == []


def test_a_narrow_encoding_and_a_closed_pipe(tmp_path):
    Collection.open(tmp_path).add([*POSTS, *({"id": f"x{n}", "text": "Tents"} for n in range(100))])
    program, where = [sys.executable, "-m", "crisisrank"], ["--index", tmp_path]
    table = subprocess.run(
        [*program, "search", "पानी", "--method", "bm25", *where],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert (table.returncode, table.stderr) == (0, b"") and b"id 3" in table.stdout
    with subprocess.Popen(
        [*program, "export", *where], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as export:
        assert json.loads(export.stdout.readline())["id"] == "1"
        export.stdout.close()
        assert export.stderr.read() == b""


texts = st.text(st.characters(codec="utf-8") | st.sampled_from('=+-@\t\r\n\x1b\x85\u2028\u202e",; '))


@given(texts)
def test_no_control_code_gets_through(text):
    assert all(unicodedata.category(c) != "Cc" or c in "\n\t" for c in harmless(text))
    line = json_line({"text": text})
    assert json.loads(line) == {"text": text}
    assert len(line.splitlines()) == 1 and "\u202e" not in line


@given(texts.filter(bool))
def test_a_hit_is_one_row_and_no_formula(text):
    hit = Hit(text, 1, -0.5, {"id": text, "text": text, "author": text, "locations": [text]})
    (row,) = csv.DictReader(io.StringIO("".join(csv_lines([hit])), newline=""))
    assert row.pop("score") == "-0.5"
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in row.values())
    assert original_cell(row["text"]) == text
    assert len(trec_line(hit, "run").split()) == 6
