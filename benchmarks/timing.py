"""Times calls and whole processes, and holds what every speed benchmark needs."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple

import httpx
from corpora import posts_file

from crisisrank.search import Collection

PROGRAM = (sys.executable, "-m", "crisisrank")
# Linux credits a child with its parent's memory, so a small process stands between.
_WATCHER = """import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[2:])
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=open(sys.argv[1], "w"))
sys.exit(status)"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory


def process(*command: object) -> Cost:
    with NamedTemporaryFile("r") as report:
        watched = [sys.executable, "-Sc", _WATCHER, report.name, *map(str, command)]
        done = subprocess.run(watched, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
        elapsed, kilobytes = map(float, report.read().split())
    return Cost(elapsed, kilobytes / 1024)


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    server: str  # OpenSearch with k-NN; indices named speed-… are made and deleted there
    peers: str  # the Python of the peers' environment

    def file(self, size: int) -> Path:
        return posts_file(self.data, self.work, size)

    def index(self, size: int) -> Path:
        """An embedded index of `file(size)`, kept for the next run."""
        folder = self.work / f"index-{size}"
        posts = Collection.open(folder)
        if not folder.exists() or posts.info()["posts"] < size:
            posts.add_files(self.file(size))
        return folder

    def new_folder(self, name: str) -> Path:
        shutil.rmtree(self.work / name, ignore_errors=True)
        return self.work / name

    def new_url(self, name: str) -> str:
        for index in self.call("GET", f"speed-{name}*/_alias"):
            self.call("DELETE", index)
        return f"{self.server}/speed-{name}"

    def call(self, method: str, path: str, **content: Any) -> Any:
        reply = httpx.request(method, f"{self.server}/{path}", timeout=600, trust_env=False, **content)
        return reply.raise_for_status().json()

    def peer(self, script: str, *arguments: object) -> list[str]:
        return [self.peers, str(Path(__file__).with_name(script)), *map(str, arguments)]
