"""Folders, archives, pipes and limits."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import Loaded, json_lines, load

from crisisrank.errors import CrisisrankError
from crisisrank.indexer.readers import limits, read_files, read_text
from crisisrank.indexer.records import Post

ONE, TWO = (json_lines({"id": id, "text": f"post {id}"}).encode() for id in "12")


def zipped(*members):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
        warnings.catch_warnings(action="ignore"),
    ):
        for name, content in members:
            archive.writestr(name, content)
    return file.getvalue()


PACKED = {
    "gzip files joined": gzip.compress(ONE) + gzip.compress(TWO),
    "bzip2": bz2.compress(ONE + TWO, 1),
    "xz": lzma.compress(ONE + TWO),
    "zip from a Mac": zipped(
        ("a", ONE), ("__MACOSX/._a", b"\0\5"), ("b.gz", gzip.compress(TWO)), ("README", "Hi")
    ),
    "zip with a name twice": zipped(("a", ONE), ("a", TWO)),
    "zip in a zip": zipped(("inner.zip", zipped(("a", ONE + TWO)))),
}


@pytest.mark.parametrize("name", PACKED)
def test_archives_are_read_from_files_and_standard_input(name, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PACKED[name])))
    for loaded in (load(PACKED[name]), Loaded("-")):
        assert loaded.ids == ["1", "2"] and not loaded.rejected


def test_a_cut_off_gzip_keeps_what_it_has_and_says_so():
    loaded = load(gzip.compress(ONE + TWO)[:-6])
    assert loaded.ids == ["1", "2"] and "could not be read to its end" in loaded.rejected[0].reason


def test_only_the_tweets_of_a_twitter_archive_are_read():
    archive = zipped(
        ("data/tweets.js", b"window.YTD.tweets.part0 = [" + ONE + b"]"),
        ("data/direct-messages.js", b"window.YTD.direct_messages.part0 = [" + TWO + b"]"),
        ("assets/words.txt", "not a post"),
    )
    assert load(archive).ids == ["1"]


def test_a_folder_is_read_in_order_without_its_clutter(tmp_path):
    folder, elsewhere = tmp_path / "posts", tmp_path / "elsewhere"
    for path, content in {
        folder / "a.jsonl": ONE,
        folder / "README_first.txt": b"About these files",
        folder / ".git/config": b"[core]",
        folder / "photo.JPG": b"\xff\xd8",
        folder / "z.bin": bytes(range(32)),
        elsewhere / "b.jsonl": TWO,
    }.items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    (folder / "linked").symlink_to(elsewhere)
    (folder / "loop").symlink_to(folder)
    loaded = Loaded(folder)
    assert loaded.ids == ["1", "2"] and loaded.notes.count("skipped") == 2
    assert [rejection.source for rejection in loaded.rejected] == [str(folder / "z.bin")]


def test_a_missing_file_is_refused_before_anything_is_read(tmp_path):
    with pytest.raises(CrisisrankError, match="absent.csv does not exist"):
        read_files([__file__, tmp_path / "absent.csv"])


@pytest.mark.parametrize("content", ["", "\n", "[]", "id,text\n"])
def test_an_empty_file_is_mentioned(content):
    loaded = load(content)
    assert len(loaded.records) == 1 and "empty" in loaded.notes


@pytest.mark.parametrize(
    ("start", "line"),
    [
        ("", '{"text": "post N"}\n'),
        ("", '{"text": "post N", "lat": NaN}\r\n'),
        ("[\n", '{"text": "post N"},\n'),
        ("", '{\n  "text": "post N"\n}\n'),
        ("id,text\n", "N,post N\r\n"),
        ("", "post N\n"),
    ],
)
def test_a_slow_pipe_gives_each_post_when_its_line_is_complete(start, line, monkeypatch):
    reading, writing = os.pipe()
    with open(reading) as source, ThreadPoolExecutor(1) as pool, open(writing, "wb", 0) as sink:
        monkeypatch.setattr(sys, "stdin", source)
        posts = (record for record in read_files(["-"]) if isinstance(record, Post))
        sink.write(start.encode())
        for number in "123":
            coming = pool.submit(next, posts)
            sink.write(line.replace("post N", f"post {number}").replace("N,", f"{number},").encode())
            assert coming.result(30).text == f"post {number}"


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: json_lines({"text": "x" * (limits.MAX_POST_CHARACTERS + 1)}), "post is longer"),
        (lambda: json_lines({"id": "x" * (limits.MAX_ID_BYTES + 1), "text": "a"}), "id is longer"),
        (lambda: '{"pad": "' + "x" * limits.MAX_RECORD_CHARACTERS + '"}\n', "record is longer"),
        (lambda: '{"a":' * 100_000 + "1" + "}" * 100_000 + "\n", "nested too deeply"),
        (lambda: '{"data":' * 60 + '{"text": "a"}' + "}" * 60 + "\n", "nested more than"),
    ],
)
def test_a_record_over_a_limit_costs_only_itself(make, reason):
    loaded = load(ONE + make().encode() + TWO)
    [rejection] = loaded.rejected
    assert loaded.ids == ["1", "2"] and rejection.line == 2 and reason in rejection.reason


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped(("a", content))])
def test_a_decompression_bomb_is_refused(pack):
    loaded = load(pack(b"ab " * (limits.FREE_EXPANSION_BYTES // 3 + 1)))
    assert "times its size" in loaded.rejected[-1].reason


def test_archives_nested_too_deep_are_refused():
    content = ONE
    for _ in range(limits.MAX_ARCHIVE_DEPTH + 1):
        content = gzip.compress(content)
    assert "nested more than" in load(content).rejected[0].reason


STARTS = [b"", b"id,text\n", b'{"text":', b"[", b"\xff\xfe", b"\x1f\x8b\x08", b"PK\x03\x04", b"\xfd7zXZ"]


@given(st.sampled_from(STARTS), st.binary() | st.text('{}[]",;\t\n\r\\:1a').map(str.encode))
def test_any_bytes_give_printable_records_and_no_exception(start, content):
    records = load(start + content).records
    assert records and all(str(record).encode() for record in records)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_typed_file_is_read_in_the_usual_encodings(tmp_path, encoding):
    (tmp_path / "typed").write_bytes("café\r\n“water”\r".encode(encoding))
    assert read_text(tmp_path / "typed") == "café\n“water”\n"


def test_importing_the_readers_loads_no_heavy_library():
    code = "import sys, crisisrank.indexer.readers; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"openpyxl", "dateutil", "charset_normalizer", "numpy"} & set(loaded.split())
