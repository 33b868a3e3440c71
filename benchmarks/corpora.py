"""The posts that speed is measured on, all made from CrisisLex T6."""

import random
import sys
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import numpy as np
import orjson
from xxhash import xxh32_intdigest

from crisisrank.indexer.readers import read_files
from crisisrank.indexer.records import Post
from crisisrank.language.cleaning import clean
from crisisrank.mappings.fields import Document, Json
from crisisrank.queries.ranking import unit
from crisisrank.search import Collection

_TWITTER_EPOCH = 1288834974657  # an id holds its time
_NEIGHBOURS = 50
_BATCH = 2000


def posts_file(data: Path, work: Path, size: int) -> Path:
    """Posts that differ even once cleaned, as far as T6 has them. The rest are retweets, each beside its post."""
    path = work / f"posts-{size}.jsonl"
    if not path.exists():
        records = read_files(sorted((data / "crisislex-t6").glob("*.csv")))
        by_id = {record.id: record for record in records if isinstance(record, Post)}
        distinct = list({clean(post.text): post for post in by_id.values()}.values())
        random.Random(0).shuffle(distinct)
        picks = sorted(number % len(distinct) for number in range(size))
        lines = (
            _line(distinct[pick], n if n and picks[n - 1] == pick else 0) for n, pick in enumerate(picks)
        )
        path.write_bytes(b"".join(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines))
    return path


def _line(post: Post, retweeter: int) -> Json:
    time = datetime.fromtimestamp(((int(post.id) >> 22) + _TWITTER_EPOCH) // 1000, UTC).isoformat()
    text = f"RT @user{retweeter}: {post.text}" if retweeter else post.text
    return {"id": f"{post.id}{retweeter or ''}", "text": text, "created_at": time}


def stored_again(real: Collection, url: str) -> None:
    """Copy an index to a cluster without running the models."""
    engine, documents = Collection.open(url).engine, real.export()
    engine.create(real.corpus().manifest)
    while batch := list(islice(documents, _BATCH)):
        engine.write(batch)
    engine.refresh()


def blended(real: Collection, where: str | Path, size: int) -> Collection:
    """An index of blends of the real posts. A whole one from an earlier run is kept."""
    posts = Collection.open(where)
    if posts.engine.manifest() is None:
        posts.engine.create(real.corpus().manifest)
    if posts.corpus().engine.count() < size:
        print(f"writing {size:,} posts to {posts.engine.name}", file=sys.stderr)
        for batch in _blends(list(real.export()), size):
            posts.engine.write(batch)
        posts.engine.refresh()
    return posts


def _blends(real: Sequence[Document], size: int) -> Iterator[list[Document]]:
    """Batches of documents, each a real one blended with one of its 50 nearest, as a larger event would fill in.

    The vector is a weighted mean of the two, plus a third of the difference between two other neighbours
    of a random post. The terms are drawn from both, and the signals are mixed in the same proportion.
    """
    real = [document for document in real if "embedding" in document]
    vectors = np.array([document["embedding"] for document in real])
    blocks = np.array_split(vectors, 1 + len(real) // 1000)
    near = np.concatenate(
        [np.argpartition(-(b @ vectors.T), _NEIGHBOURS)[:, :_NEIGHBOURS].copy() for b in blocks]
    )
    chance, draw = np.random.default_rng(0), random.Random(0).random
    for start in range(0, size, _BATCH):
        count = min(_BATCH, size - start)
        first, other = chance.integers(len(real), size=(2, count))
        second, plus, minus = (
            near[rows, chance.integers(_NEIGHBOURS, size=count)] for rows in (first, other, other)
        )
        shares = chance.uniform(0.5, 1, count)
        mixed = shares[:, None] * vectors[first] + (1 - shares[:, None]) * vectors[second]
        mixed = unit(mixed + (vectors[plus] - vectors[minus]) / 3).round(4).astype(np.float32)
        batch = []
        for number, (one, two, share, vector) in enumerate(
            zip(first, second, shares.tolist(), mixed, strict=True)
        ):
            a, b, id = real[one], real[two], str(10**17 + start + number)
            terms = [t for t in a["terms"] if draw() < share] + [t for t in b["terms"] if draw() > share]
            terms = list(dict.fromkeys(terms))
            signals = {
                k: round(share * v + (1 - share) * b["signals"][k], 4) for k, v in a["signals"].items()
            }
            own = {"id": id, "group": id, "lottery": xxh32_intdigest(id.encode()) >> 1, "embedding": vector}
            batch.append(a | own | {"terms": terms, "length": len(terms), "signals": signals})
        yield batch
