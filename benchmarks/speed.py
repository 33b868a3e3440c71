"""crisisrank's speed beside its peers', on the same cores. docs/performance.md says how to set it up.

    python benchmarks/speed.py DATA --work FOLDER --server URL --peers PYTHON [--only PART...]

DATA holds crisislex-t6/ and facts/. Run it on an idle machine.
"""

import os
import statistics
from collections.abc import Callable

from corpora import stored_again
from harness import options, print_table, work_folder
from speed_commands import commands, readers
from speed_million import million_cluster, million_embedded
from timing import PROGRAM, Bench, process, seconds

from crisisrank.language.minilm import load_minilm
from crisisrank.search import Collection

DISTINCT = 20_000
QUERY = "families on rooftops need drinking water"


def indexing(bench: Bench) -> None:
    """Whole commands. Each peer runs as one process with every core, and as one process a core."""
    file, cores = bench.file(DISTINCT), os.cpu_count() or 1
    for warm in (  # downloads and the server's compiler are no part of the race
        (*PROGRAM, "index", bench.file(2000), "--index", bench.new_url("warm-0")),
        bench.peer("peer_stack.py", "index", "usual", 1, bench.file(500), bench.new_url("warm-1")),
        bench.peer("peer_stack.py", "index", "fast", 1, bench.file(500), bench.new_url("warm-2")),
    ):
        process(*warm)
    bench.new_url("warm")
    times = {
        f"crisisrank, {name}": process(*PROGRAM, "index", file, "--index", where).seconds
        for name, where in (("cluster", bench.new_url("race")), ("embedded", bench.new_folder("race")))
    }
    for stack in ("usual", "fast"):
        for count in sorted({1, cores}):
            command = bench.peer("peer_stack.py", "index", stack, count, file, bench.new_url("race"))
            times[f"{stack} stack, processes: {count}"] = process(*command).seconds
    bench.new_url("race")
    texts, model = [post["text"] for post in Collection.open(bench.work / "race").export()], load_minilm()
    times["our encoder alone, on one core ÷ cores"] = seconds(lambda: model.encode(texts)) / cores
    ours = times["crisisrank, cluster"]
    rows = [[name, f"{t:.1f}", f"{DISTINCT / t:.0f}", f"{t / ours:.2f}"] for name, t in times.items()]
    print_table([f"index {DISTINCT:,} distinct posts", "seconds", "posts a second", "time ÷ ours"], rows)


def searching(bench: Bench) -> None:
    """The median of five whole processes, after one that is not counted."""
    folder, url = bench.index(50_000), bench.new_url("search")
    stored_again(Collection.open(folder), url)
    runs = {"usual-stack script, (S+I)/2 on the cluster": bench.peer("peer_stack.py", "search", QUERY, url)}
    for name, where in (("embedded", folder), ("cluster", url)):
        search = [*PROGRAM, "search", QUERY, "--index", str(where)]
        runs[f"`auto`, {name}"] = search
        runs[f"(S+I)/2, {name}"] = [*search, "--method", "cosine", "--entities", "loc"]
    times = {
        name: statistics.median([process(*command).seconds for _ in range(6)][1:])
        for name, command in runs.items()
    }
    usual = next(iter(times.values()))
    rows = [[name, f"{t:.2f}", f"{usual / t:.1f}"] for name, t in times.items()]
    print_table(["search 50,000 posts, whole process", "seconds", "times as fast"], rows)
    bench.new_url("search")


def growth(bench: Bench) -> None:
    rows = []
    for size in (500, 50_000, 500_000):
        folder = bench.new_folder(f"index-{size}")
        costs = [
            process(*PROGRAM, *arguments, "--index", folder)
            for arguments in (("index", bench.file(size)), ("search", QUERY), ("export",))
        ]
        posts = Collection.open(folder)
        calls = [
            seconds(call)
            for call in (
                lambda posts=posts: posts.search(QUERY, fold=True),
                lambda posts=posts: posts.search(QUERY, fold=True),
                lambda posts=posts: sum(1 for _ in posts.export()),
            )
        ]
        cells = [f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB" for cost in costs]
        rows.append([f"{size:,}", *cells, *(f"{t:.2f} s" for t in calls[1:])])
    print_table(["posts", "`index`", "`search`", "`export`", "`search()`, warm", "`export()`"], rows)


PARTS: dict[str, Callable[[Bench], None]] = {
    "growth": growth,
    "indexing": indexing,
    "searching": searching,
    "million-embedded": million_embedded,
    "million-cluster": million_cluster,
    "commands": commands,
    "readers": readers,
}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--server", required=True, help="OpenSearch with k-NN and no security")
    parser.add_argument("--peers", required=True, help="the Python of the peers' environment")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    with work_folder(arguments.work) as work:
        work.mkdir(parents=True, exist_ok=True)
        for part in arguments.only:
            PARTS[part](Bench(arguments.data, work, arguments.server.rstrip("/"), arguments.peers))


if __name__ == "__main__":
    main()
