"""Loads that are killed, starved of disk, shared between processes or read while they run.

CRISISRANK_TEST_KILLS sets how many times a load is killed on each engine.
"""

import json
import os
import random
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from synthetic import plain
from tweets import deletion, stream, tweet

from crisisrank.search import Collection

KILLS = int(os.environ.get("CRISISRANK_TEST_KILLS", 3))
PROGRAM = [sys.executable, "-m", "crisisrank"]
# Loads the models, says so, then loads the file and prints the ids of each write that returns.
LOADER = """
import sys
from crisisrank.search import Collection
with Collection.temporary() as warm:
    warm.add("Water")
posts = Collection.open(sys.argv[1])
write = posts.engine.write
def acknowledged(documents):
    refused = write(documents)
    print(*(document["id"] for document in documents), flush=True)
    return refused
posts.engine.write = acknowledged
print("ready", flush=True)
posts.add_files(sys.argv[2])
"""


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_killed_loads_end_as_an_undisturbed_one(new_place, undisturbed):
    dice, kills = random.Random(0), 0
    kept = {document["id"] for document in undisturbed.documents}
    scrubbed = {document["id"] for document in undisturbed.documents if "geo" not in document}
    while kills < KILLS:
        where, acknowledged = new_place(), set()
        for _ in range(min(3, KILLS - kills)):
            with subprocess.Popen(
                [sys.executable, "-c", LOADER, where, undisturbed.file], stdout=subprocess.PIPE, text=True
            ) as load:
                assert load.stdout.readline() == "ready\n"
                output = ""
                for _ in range(dice.randrange(3) if not acknowledged else 0):  # how many writes to wait for
                    output += load.stdout.readline()
                time.sleep(dice.uniform(0, 0.6))
                load.kill()
                output += load.stdout.read()
            assert load.returncode in (0, -signal.SIGKILL)
            kills += load.returncode != 0
            acknowledged |= kept.intersection(output[: output.rfind("\n") + 1].split())
            posts = Collection.open(where)
            if posts.engine.manifest():
                posts.search("water", method="cosine")
            assert not acknowledged or posts.stored(acknowledged) == acknowledged
        posts = Collection.open(where)
        assert posts.add_files(undisturbed.file).stored <= len(kept) - len(acknowledged - scrubbed)
        assert plain(posts.export()) == undisturbed.documents
        posts.drop()


def test_processes_share_a_load_while_others_read(where, undisturbed, tmp_path):
    lines = undisturbed.file.read_text().splitlines(keepends=True)
    parts = [lines[::2], lines[1::2], lines[::-3]]
    loads = []
    for number, part in enumerate(parts):
        (file := tmp_path / f"{number}.jsonl").write_text("".join(part))
        loads.append(subprocess.Popen([*PROGRAM, "index", file, "--index", where]))
    posts = Collection.open(where)
    texts = {record["id_str"]: record["text"] for record in stream() if "text" in record}
    try:
        eventually(lambda: posts.engine.manifest() and posts.engine.get(["2", "3"]))
        while any(load.poll() is None for load in loads):
            hits = posts.search("ward 7", method="bm25", limit=50)
            assert all(hit.text == texts[hit.id] for hit in hits) and len({h.id for h in hits}) == len(hits)
            time.sleep(0.1)
    finally:
        codes = [load.wait() for load in loads]
    assert codes == [0, 0, 0]
    assert plain(posts.export()) == undisturbed.documents


@pytest.mark.parametrize("size", [2_000, 2_500_000])
def test_a_full_disk_loses_nothing(undisturbed, tmp_path, size):
    """A limit on the size of a file stands in for the disk."""
    done = subprocess.run(
        [*PROGRAM, "index", undisturbed.file, "--index", tmp_path / "posts"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "Check the free space" in done.stderr and "Traceback" not in done.stderr
    posts = Collection.open(tmp_path / "posts")
    if size > 2_000:
        assert 900 < len(posts.search("water", method="cosine", limit=5000)) < 2000
    posts.add_files(undisturbed.file)
    assert plain(posts.export()) == undisturbed.documents


@pytest.mark.parametrize("how", ["delete", "notice", "replace"])
def test_deleted_text_is_gone_from_disk(tmp_path, how):
    secret = tweet("1", "Xanthippe lives at Quagmire Lane. " * 200) | {"place": {"full_name": "Zzyzx"}}
    posts = Collection.open(tmp_path)
    posts.add([*({"id": f"0{n}", "text": "Water"} for n in range(50)), secret, {"id": "2", "text": "Food"}])
    vector = next(document["embedding"] for document in posts.export() if document["id"] == "1")
    traces = [b"Xanthippe", b"quagmir", vector[:8].tobytes()]
    traces += [] if how == "replace" else [b"Zzyzx", np.float64(85.32).tobytes()]

    def left():
        content = b"".join(path.read_bytes() for path in tmp_path.iterdir())
        return [trace for trace in traces if trace in content]

    assert left() == traces
    if how == "delete":
        posts.delete("1")
    else:
        posts.add([deletion("1") if how == "notice" else {"id": "1", "text": "Never mind"}])
    assert left() == []


def test_a_slow_pipe_is_searchable_before_it_ends_and_can_be_interrupted(where):
    command = [*PROGRAM, "index", "-", "--index", where]
    posts = Collection.open(where)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as load:
        for word in ("water", "tents"):
            print(json.dumps({"id": word, "text": f"We need {word}"}), file=load.stdin, flush=True)
            eventually(lambda word=word: posts.engine.manifest() and posts.search(word, method="bm25"))
        load.terminate()
        assert load.wait(60) == 128 + signal.SIGTERM
        assert load.stderr.read() == ""
    assert posts.info()["posts"] == 2
