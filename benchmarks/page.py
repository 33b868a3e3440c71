"""Times the page's requests over HTTP, then has many users work while `crisisrank index` runs.

    python benchmarks/page.py INDEX

A folder is copied first. An index on a cluster is used as it is, and gains posts and judgments.
The status is 1 if any request failed or any judgment was lost.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zlib import crc32

import httpx
import numpy as np

from crisisrank.search import Collection, load_topics

PROGRAM = [sys.executable, "-m", "crisisrank"]
ON_SCREEN = 6  # posts that stay put below the one being judged


@dataclass
class Tally:
    milliseconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: list[str] = field(default_factory=list)
    saved: dict[tuple[str, str], bool] = field(default_factory=dict)

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.milliseconds[name].append(1000 * (time.perf_counter() - start))

    def print(self) -> None:
        print("\n| request | times | median, ms | 95th percentile, ms | slowest, ms |\n|---|---|---|---|---|")
        for name, times in self.milliseconds.items():
            figures = " | ".join(f"{figure:.0f}" for figure in np.percentile(times, [50, 95, 100]))
            print(f"| {name} | {len(times)} | {figures} |")
        print()


class User:
    """Sends what the page sends."""

    def __init__(self, address: str, tally: Tally, pause: float = 0, until: float = float("inf")) -> None:
        self._client = httpx.Client(base_url=f"{address}api/", timeout=60, trust_env=False)
        self._tally, self._pause, self._until = tally, pause, until

    def work(self, kind: str, search: dict[str, Any], judgments: int) -> None:
        """Search, then judge the posts from the top. A re-rank is timed with the saving that comes first."""
        with self._tally.timing(f"search: {kind}"):
            results = self._post("search", search).json()
        with self._tally.timing("overview"):
            self._post("overview", search)
        topic, ids = results["topic"], [post["id"] for post in results["posts"]]
        for position in range(judgments):
            time.sleep(self._pause * random.uniform(0.5, 1.5))
            if position >= len(ids) or time.monotonic() > self._until:
                return
            id, read = ids[position], ids[: position + ON_SCREEN]
            relevant = crc32(id.encode()) % 2 == 0  # so that users who share a topic agree
            with self._tally.timing(f"save and re-rank: {kind}"):
                self._post("judgments", {"topic": topic, "relevant": {id: relevant}})
                self._tally.saved[topic, id] = relevant
                ids = read + [
                    post["id"] for post in self._post("search", search | {"read": read}).json()["posts"]
                ]

    def _post(self, path: str, body: dict[str, Any]) -> httpx.Response:
        reply = self._client.post(path, json=body)
        if reply.is_error:
            raise httpx.HTTPError(f"{path}: {reply.status_code} {reply.text}")
        return reply


@contextmanager
def serving(index: str) -> Iterator[str]:
    command = [*PROGRAM, "serve", "--index", index, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, ThreadPoolExecutor() as pool:
        assert server.stderr
        try:
            line = server.stderr.readline()
            pool.submit(shutil.copyfileobj, server.stderr, sys.stderr)
            yield (re.findall(r"http://127\S+/", line) or sys.exit(line))[0]
        finally:
            server.kill()  # with no chance to tidy up, so the judgments found afterwards were really stored


def distinct_queries(texts: list[str]) -> list[str]:
    """Runs of two to five words from the posts. None comes twice, so no cache can help."""
    chance, queries = random.Random(0), set()
    for words in (text.lower().split() for text in texts):
        for start in range(0, len(words) - 4, 3):
            queries.add(" ".join(words[start : start + chance.randint(2, 5)]))
    return chance.sample(sorted(queries), len(queries))


def one_user(address: str, queries: list[str], searches: int) -> Tally:
    user = User(address, tally := Tally())
    for _ in range(searches):
        user.work("typed words", {"q": queries.pop()}, judgments=2)
    for number, topic in enumerate(load_topics()[1:]):  # the server has warmed up on the first
        user.work("topic", {"topic": topic.id}, judgments=50 if number < 2 else 0)
    user.work("fact-checkable", {"topic": "facts"}, judgments=10)
    return tally


def index_until(index: str, texts: list[str], until: float) -> int:
    """Feed one `index` run posts that the models have not seen, as fast as it takes them. Returns its status."""
    command = [*PROGRAM, "index", "-", "--index", index]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as run, suppress(BrokenPipeError):
        for number, text in zip(count(), cycle(texts)):
            if time.monotonic() > until:
                break
            print(json.dumps({"id": f"load-{until}-{number}", "text": f"{number} {text}"}), file=run.stdin)
    return run.returncode


def many_users(address: str, queries: list[str], users: int, pause: float, until: float) -> Tally:
    tally, shared = Tally(), load_topics()[-3:]

    def keep_working(number: int) -> None:
        user = User(address, tally, pause, until)
        time.sleep(pause * number / users)
        for turn in count(number):
            if time.monotonic() > until:
                return
            try:
                if turn % 2:
                    user.work("typed words", {"q": queries.pop()}, judgments=5)
                else:
                    user.work("topic", {"topic": shared[turn % 3].id, "show": "unjudged"}, judgments=5)
            except httpx.HTTPError as error:
                tally.errors.append(repr(error))

    with ThreadPoolExecutor(users) as pool:
        list(pool.map(keep_working, range(users)))
    return tally


def measure(index: str, searches: int, users: int, seconds: float, pause: float) -> bool:
    posts = Collection.open(index)
    size = posts.info()["posts"]
    texts = [document["clean_text"] for document in posts.engine.sample(5000)]
    queries = distinct_queries(texts)
    with serving(index) as address, ThreadPoolExecutor() as pool:
        print(f"One user, {size:,} posts:")
        one_user(address, queries, searches).print()
        until = time.monotonic() + seconds
        indexing = pool.submit(index_until, index, texts, until)
        tally = many_users(address, queries, users, pause, until)
        status = indexing.result()
    stored = posts.all_judgments()
    lost = sum(stored.get(topic, {}).get(id) != relevant for (topic, id), relevant in tally.saved.items())
    added = posts.info()["posts"] - size
    print(
        f"{users} users for {seconds:g} s, {pause:g} s over each post, while `index` added {added:,} posts:"
    )
    tally.print()
    print(f"errors: {len(tally.errors)}; judgments saved: {len(tally.saved)}; lost: {lost}")
    print(f"status of `index`: {status}", *sorted(set(tally.errors)), sep="\n")
    return not (tally.errors or lost or status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", metavar="INDEX", help="a folder, or the URL of an index that can be spared")
    parser.add_argument("--searches", type=int, default=100, help="typed searches by the one user (100)")
    parser.add_argument("--users", type=int, default=20, help="(20)")
    parser.add_argument("--seconds", type=float, default=60, help="how long they work (60)")
    parser.add_argument("--pause", type=float, default=2, help="mean seconds spent reading a post (2)")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        index = options.index
        if Path(index).is_dir():
            index = shutil.copytree(index, f"{folder}/index")
        sys.exit(not measure(index, options.searches, options.users, options.seconds, options.pause))


if __name__ == "__main__":
    main()
