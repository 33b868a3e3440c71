import json
import select
import subprocess
import sys

import numpy as np
import pytest
from conftest import SAMPLE
from hypothesis import given
from hypothesis import strategies as st

from crisisrank.indexer import line_filter
from crisisrank.indexer.host_fields import HostFields, values_at
from crisisrank.search import Collection, enrich_lines

JSON = st.recursive(
    st.none() | st.integers() | st.text() | st.just("crisisrank"),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text() | st.just("crisisrank"), inner, max_size=3)
    ),
    max_leaves=8,
)


@pytest.fixture
def run(tmp_path):
    def enriched(data, fields=HostFields("tweet.body")):
        (tmp_path / "in").write_bytes(data)
        pieces = []
        summary = enrich_lines([tmp_path / "in"], pieces.append, fields)
        return b"".join(pieces).split(b"\n")[:-1], summary

    return enriched


def test_gives_the_documents_that_index_stores(run):
    data = SAMPLE.read_bytes().splitlines()[:40]
    lines, summary = run(b"\n".join(data), None)
    assert summary.stored == len(lines) == 40
    with Collection.temporary() as posts:
        posts.add(map(json.loads, data))
        for line, stored in zip(lines, posts.export(), strict=True):
            ours = json.loads(line)["crisisrank"]
            assert np.allclose(ours.pop("embedding"), stored.pop("embedding"), atol=5e-3)
            assert ours == stored


def test_a_record_keeps_its_own_bytes_and_another_pass_changes_nothing(run):
    own = (
        '{ "n":123456789012345678901234567890, "x":1.10,"e":1E400, "é":"\\ud83d", "tweet.body":"Road closed" '
    )
    [line], _ = run(b"\xef\xbb\xbf" + own.encode() + b"}\r\n")
    assert line.startswith(own.encode() + b',"crisisrank":{') and line.endswith(b"}\r")
    assert run(line)[0] == [line]
    [edited], _ = run(line.replace(b"Road closed", b"Need tents", 1))
    assert edited.count(b'"crisisrank"') == 1 and json.loads(edited)["crisisrank"]["text"] == "Need tents"


def test_bad_lines_are_reported_and_passed_on_in_order(cli, tmp_path):
    good = b'{"body":"Need tents"}'
    lines = [
        good,
        b'{"body": "cut',
        b"",
        b"[1]",
        b'{"other":1}',
        b'{"body":"x","crisisrank":1}',
        b"[" * 10**5,
        good,
    ]
    (tmp_path / "in.jsonl").write_bytes(b"\n".join(lines))
    done = cli("enrich", "in.jsonl", "--text-field", "body")
    out = done.stdout.encode().splitlines()
    assert done.returncode == 1
    assert out[1:-1] == lines[1:-1] and out[0] == out[-1] != good
    assert [f"line {number}:" in done.stderr for number in range(1, 9)] == [0, 1, 0, 1, 1, 1, 1, 0]
    assert "read 7 = enriched 2 + rejected 5" in done.stderr


def test_stray_bytes_and_a_line_over_the_limit_pass_whole(run, monkeypatch):
    monkeypatch.setattr(line_filter, "MAX_RECORD_CHARACTERS", 50)
    long = b" " * 100 + b'{"tweet.body":"Need tents"}'
    lines = [b'{"tweet.body":"caf\xe9"}', long, b'{"tweet.body":"Road closed"}', b"x" * 100]
    out, summary = run(b"\n".join(lines))
    assert [out[at] == line for at, line in enumerate(lines)] == [True, True, False, True]
    assert [rejection.line for rejection in summary.rejections] == [1, 2, 4]


def test_many_batches_keep_their_order(run):
    lines, _ = run(b"".join(b'{"n":%d,"tweet":{"body":"Tent %d"}}\n' % (n, n % 7) for n in range(2500)))
    records = list(map(json.loads, lines))
    assert [(r["n"], r["crisisrank"]["text"]) for r in records] == [(n, f"Tent {n % 7}") for n in range(2500)]


def test_a_pipe_is_answered_while_it_stays_open(tmp_path):
    command = [sys.executable, "-m", "crisisrank", "enrich", "-", "--text-field", "body"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-1, cwd=tmp_path, bufsize=0) as process:
        try:
            for text in ("Need tents", "Road closed"):
                process.stdin.write(json.dumps({"body": text}).encode() + b"\n")
                assert select.select([process.stdout], [], [], 120)[0]
                assert json.loads(process.stdout.readline())["crisisrank"]["text"] == text
        finally:
            process.terminate()
        assert (process.wait(), process.stderr.read()) == (143, b"")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["absent.jsonl"], "is not a file"),
        (["in.jsonl", "--in-place"], "standard output"),
        (["in.jsonl", "--time-field", "at"], "--text-field"),
        (["in.jsonl"], "UTF-16"),
        (["--index", "folder", "--text-field", "body"], "nothing to enrich"),
    ],
)
def test_mistakes_are_named(cli, tmp_path, arguments, message):
    (tmp_path / "in.jsonl").write_text('{"text":"Need tents"}', encoding="utf-16")
    done = cli("enrich", *arguments)
    assert (done.returncode, done.stdout) == (1, "") and message in done.stderr


@pytest.mark.parametrize("point", [[85.3, 27.7], "27.7, 85.3", {"lat": 27.7, "lon": 85.3}, "POINT (85.3 27.7)",
    {"type": "Point", "coordinates": [85.3, 27.7]}, [[85.3, 27.7], [0, 0]]])  # fmt: skip
def test_points_are_read_as_a_geo_point_field_reads_them(point):
    [post] = HostFields("t", point="p").read({"t": "Help", "p": point}, "test")
    assert post.geo == {"lat": 27.7, "lon": 85.3}


@given(
    st.lists(st.text("ab", min_size=1, max_size=2), min_size=1, max_size=5), st.randoms(use_true_random=False)
)
def test_a_field_is_found_however_its_dots_are_spelt(parts, random):
    key, value = parts[-1], "found"
    for part in reversed(parts[:-1]):
        key, value = random.choice(
            [(f"{part}.{key}", value), (part, {key: value}), (part, [{}, {key: value}])]
        )
    assert list(values_at({key: value}, ".".join(parts))) == ["found"]


@given(st.dictionaries(st.text() | st.just("crisisrank"), JSON, min_size=1, max_size=4), st.booleans())
def test_splicing_sets_our_key_and_no_other(record, spaced):
    raw = json.dumps(record, separators=(" , ", " : ") if spaced else (",", ":")).encode() + b"\n"
    assert json.loads(line_filter._spliced(raw, {"id": "1"})) == record | {"crisisrank": {"id": "1"}}
