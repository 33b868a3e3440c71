"""The top 100 of a million posts: each shortcut against a scan, and the embedded engine against LanceDB."""

import json
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean, median

import numpy as np
from corpora import blended
from harness import print_table
from timing import Bench

from crisisrank.queries import Ranking
from crisisrank.search import Collection, Hit, Topic, load_topics, read_examples
from crisisrank.search.auto import auto
from crisisrank.search.question import Question

SIZE, TOP = 1_000_000, 100
TYPED = (
    "drinking water needed",
    "roads closed by flooding",
    "blood donors wanted",
    "power outage",
    "lost pets and animal shelters",
    "schools closed tomorrow",
    "suspect arrested by police",
    "looting and scams",
)
QUERIES = [*load_topics(), *map(Topic.of, TYPED)]
HEADER = ["scan, ms", "default, ms", "times as fast", "mean recall", "lowest recall"]


def timed(calls: Sequence[Callable[[], list[float]]]) -> tuple[float, list[list[float]]]:
    """The median time of the calls, and the scores that each gave."""
    times, results = [], []
    for call in calls:
        start = time.perf_counter()
        results.append(call())
        times.append(time.perf_counter() - start)
    return median(times), results


def race(name: str, searches: Sequence[Callable[..., Sequence]]) -> list[str]:
    """Recall counts a hit that scores as high as the scan's last, so that ties cost nothing."""

    def scores(search: Callable[..., Sequence[Hit]], exact: bool) -> list[float]:
        return [hit.score for hit in search(exact=exact)]

    quick, slow = ([partial(scores, search, exact) for search in searches] for exact in (False, True))
    timed(slow[:2] + quick)
    (scan, truths), (default, results) = timed(slow), timed(quick * 3)
    recalls = [
        sum(score >= truth[-1] - 1e-5 for score in found) / len(truth)
        for found, truth in zip(results, truths * 3, strict=True)
    ]
    figures = f"{1000 * scan:.0f}", f"{1000 * default:.1f}", f"{scan / default:.1f}"
    return [name, *figures, f"{fmean(recalls):.3f}", f"{min(recalls):.2f}"]


def judged(posts: Collection, topic: Topic) -> Ranking:
    """Two in three of the best 30 are called relevant. Nothing is stored."""
    judgments = {hit.id: hit.rank % 3 > 0 for hit in posts.search(topic, limit=30)}
    return auto(posts.corpus(), Question(topic, judgments=judgments))


def races(bench: Bench, posts: Collection, name: str) -> None:
    """The engine's execution of a Ranking, with its hits loaded; then the whole of the default search."""
    examples = read_examples(bench.data / "facts" / "examples.jsonl")
    kinds = {
        "S": [posts.ranking(query, method="cosine", entities="none") for query in QUERIES],
        "(S+I)/2": [posts.ranking(query, method="cosine", entities="loc") for query in QUERIES],
        "`auto`": [posts.ranking(query) for query in QUERIES],
        "`auto` with 30 judgments": [judged(posts, query) for query in QUERIES],
        "`facts`, with and without examples": [posts.facts_ranking(), posts.facts_ranking(examples)],
    }
    rows = [
        race(kind, [partial(posts.engine.search, r, TOP) for r in found]) for kind, found in kinds.items()
    ]
    whole, _ = timed([lambda query=query: [len(posts.search(query, limit=TOP))] for query in QUERIES])
    rows.append(["`auto`, from text to hits", "", f"{1000 * whole:.0f}", "", "", ""])
    print_table([name, *HEADER], rows)


def million_cluster(bench: Bench) -> None:
    posts = blended(Collection.open(bench.index(50_000)), f"{bench.server}/speed-million", SIZE)
    bench.call("POST", "speed-million/_flush")
    while (stats := bench.call("GET", "speed-million/_stats")["_all"]["primaries"])["merges"]["current"]:
        time.sleep(5)
    races(bench, posts, "cluster")
    print(
        f"{stats['segments']['count']} segments, {stats['store']['size_in_bytes'] / SIZE:.0f} bytes a post\n"
    )


def million_embedded(bench: Bench) -> None:
    races(bench, Collection.open(bench.index(500_000)), "embedded, 500,000 real posts and retweets")
    folder = bench.work / "million"
    posts = blended(Collection.open(bench.index(50_000)), folder, SIZE)
    races(bench, posts, "embedded")
    print(f"{sum(file.stat().st_size for file in folder.iterdir()) / SIZE:.0f} bytes a post\n")
    vectors = [posts.ranking(query, method="cosine", entities="none").vector for query in QUERIES]
    np.save(bench.work / "queries.npy", np.array(vectors, np.float32))
    files = folder / "embedding.column", bench.work / "queries.npy", bench.work / "lance"
    lines = subprocess.run(bench.peer("peer_lance.py", *files), stdout=subprocess.PIPE, check=True).stdout
    runs = [json.loads(line) for line in lines.splitlines()]
    rows = [[run["name"], f"{1000 * run['seconds']:.1f}", run["recall"]] for run in runs]
    print_table(["LanceDB, S", "ms", "mean recall"], rows)
