"""LanceDB on the embedded index's vectors. speed.py runs this in the peers' own environment.

    peer_lance.py VECTORS QUERIES FOLDER

Prints one JSON line for each setting: its name, recall of the exact top 100, and median seconds.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.index import IvfRq, IvfSq

TOP = 100
ENOUGH = 0.995
PARTITIONS = 1024
KINDS = {"IVF_SQ": IvfSq, "IVF_RQ": IvfRq}
# For each kind of index, ever more thorough searches: the partitions probed, and the factor rescored exactly.
SEARCHES = {
    "IVF_SQ": [(probes, 2) for probes in (64, 128, 192, 256)],
    "IVF_RQ": [(probes, factor) for probes in (96, 128, 160, 192, 256) for factor in (1, 2)],
}


def measure(
    name: str, table: Any, queries: np.ndarray, tune: Callable[[Any], Any], truth: list[set[int]]
) -> float:
    def search(query: np.ndarray) -> list[dict]:
        return tune(
            table.search(query).distance_type("dot").select(["id", "text", "_distance"]).limit(TOP)
        ).to_list()

    seconds, recalls = [], []
    for warm in (False, True, True, True):
        for query, wanted in zip(queries, truth, strict=True):
            start = time.perf_counter()
            found = search(query)
            if warm:
                seconds.append(time.perf_counter() - start)
                recalls.append(len(wanted & {row["id"] for row in found}) / TOP)
    recall = statistics.fmean(recalls)
    print(json.dumps({"name": name, "recall": recall, "seconds": statistics.median(seconds)}), flush=True)
    return recall


def main(vectors_file: str, queries_file: str, folder: str) -> None:
    queries = np.load(queries_file)
    vectors = np.fromfile(vectors_file, "<f4").reshape(-1, queries.shape[1])
    truth = [set(np.argpartition(-row, TOP)[:TOP].tolist()) for row in queries @ vectors.T]
    database = lancedb.connect(folder)
    for kind, searches in SEARCHES.items():
        try:
            table = database.open_table(kind)
        except ValueError:
            column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
            texts = [f"{number:0100}" for number in range(len(vectors))]  # as long as a post
            table = database.create_table(
                kind, pa.table({"id": np.arange(len(vectors)), "text": texts, "vector": column})
            )
            table.create_index("vector", config=KINDS[kind](distance_type="dot", num_partitions=PARTITIONS))
        for probes, factor in searches:
            name = f"{kind}, {probes} probes, refine {factor}"
            tune = lambda query, n=probes, r=factor: query.nprobes(n).refine_factor(r)  # noqa: E731
            if measure(name, table, queries, tune, truth) >= ENOUGH:
                break
    measure("exact", table, queries[:2], lambda query: query.bypass_vector_index(), truth[:2])


if __name__ == "__main__":
    main(*sys.argv[1:])
