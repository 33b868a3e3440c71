"""Every other command and every reader, on a small input and a large one, as a process and as a call."""

import shutil
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import orjson
from harness import print_table
from shapes import WRITERS, repeating
from timing import PROGRAM, Bench, process, seconds

from crisisrank.indexer.readers import read_files
from crisisrank.kibana import publish
from crisisrank.search import Collection, HostFields, enrich_index, enrich_lines, load_topics, read_examples

SIZES = (500, 50_000)
COLUMNS = [f"{way}, {size:,}" for size in SIZES for way in ("CLI", "Python")]
WORDS = "bridges closed by flood water"

Job = tuple[Sequence[object], Callable[[], object]]  # the program's arguments, and the same as a call


def commands(bench: Bench) -> None:
    """Each call gets a new Collection. Its libraries and models are loaded by a run that is not counted."""
    for _, call in _jobs(bench, SIZES[0]).values():
        call()
    rows: dict[str, list[float]] = {}
    for size in SIZES:
        for name, (arguments, call) in _jobs(bench, size).items():
            rows.setdefault(name, []).extend([process(*PROGRAM, *arguments).seconds, seconds(call)])
    bench.new_url("job")
    print_table(["seconds", *COLUMNS], ([name, *(f"{t:.2f}" for t in row)] for name, row in rows.items()))


def _jobs(bench: Bench, size: int) -> dict[str, Job]:
    folder = shutil.copytree(bench.index(size), bench.new_folder("job"))
    index, examples_file = ("--index", folder), bench.data / "facts" / "examples.jsonl"
    examples, [topic] = read_examples(examples_file), load_topics(ids=["needs"])

    def posts() -> Collection:
        return Collection.open(folder)

    jobs: dict[str, Job] = {}
    for method in ("auto", "cosine", "bm25", "wordbag", "wordbag-split"):
        jobs[f"`search --method {method}`"] = (
            ("search", "--topic", topic.id, "--method", method, *index),
            lambda method=method: posts().search(topic, method=method, fold=True),
        )
    for method in ("auto", "mean", "sif", "cnn"):
        jobs[f"`facts --method {method}`"] = (
            ("facts", "--examples", examples_file, "--method", method, *index),
            lambda method=method: posts().facts(examples, method=method, fold=True),
        )
    judged = {hit.id: hit.rank % 2 == 0 for hit in posts().search(WORDS, limit=50)}
    marks = [word for id, good in judged.items() for word in ("--relevant" if good else "--not-relevant", id)]
    jobs["`label`, 50 posts"] = ("label", WORDS, *marks, *index), lambda: posts().label(WORDS, judged)
    jobs["`search` after that"] = ("search", WORDS, *index), lambda: posts().search(WORDS, fold=True)
    jobs["`export`"] = ("export", *index), lambda: sum(1 for _ in posts().export())
    host, objects = bench.new_url("job"), bench.work / "objects.ndjson"
    jobs["`kibana publish`"] = (
        ("kibana", "publish", "--to", f"{host}-results", "--output", objects, *index),
        lambda: publish(folder, to=f"{host}-results", output=objects),
    )
    lines = WRITERS["JSON Lines"](bench.new_folder("shapes"), repeating(bench.file(size)))
    _fill(bench, "speed-job", lines)
    jobs["`enrich`, an index"] = (
        ("enrich", "--index", host, "--text-field", "text", "--into", "speed-job-a"),
        lambda: enrich_index(host, HostFields("text"), into="speed-job-b"),
    )
    jobs["`enrich`, a filter"] = ("enrich", lines), lambda: enrich_lines([lines], lambda _: None)
    return jobs


def _fill(bench: Bench, name: str, lines: Path) -> None:
    with lines.open("rb") as file:
        while batch := list(islice(file, 5000)):
            body = b"".join(orjson.dumps({"index": {}}) + b"\n" + line for line in batch)
            headers = {"content-type": "application/x-ndjson"}
            assert not bench.call("POST", f"{name}/_bulk?refresh", content=body, headers=headers)["errors"]


def readers(bench: Bench) -> None:
    """`index` into a new folder, and the reader alone."""
    rows = []
    for name, write in WRITERS.items():
        row = []
        for size in SIZES:
            file = write(bench.new_folder("shapes"), repeating(bench.file(size)))
            folder = bench.new_folder("job")
            row.append(process(*PROGRAM, "index", file, "--index", folder).seconds)
            assert sum(1 for _ in read_files([file])) >= size
            row.append(seconds(lambda file=file: sum(1 for _ in read_files([file]))))
        rows.append([name, *(f"{t:.2f}" for t in row)])
    print_table(["seconds", *COLUMNS], rows)
