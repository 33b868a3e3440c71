"""What the benchmarks share: their options, indices, runs and tables."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from crisisrank.evaluation import Qrels, read_qrels
from crisisrank.search import Collection, CrisisrankError, Hit, Topic, load_topics

EVERY_POST = 10**6
OPEN_TOPICS = Path(__file__).with_name("open-topics")


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of the data sets")
    parser.add_argument("--work", type=Path, help="keep the indices here for the next run")
    return parser


@contextmanager
def work_folder(kept: Path | None) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        try:
            yield kept or Path(scratch)
        except CrisisrankError as error:
            sys.exit(f"error: {error}")


def indexed(file: Path, name: str, work: Path, encoder: str = "minilm") -> Collection:
    """Posts that an earlier run stored are not analysed again."""
    print(f"indexing {name} with {encoder}", file=sys.stderr)
    posts = Collection.open(work / f"{name}-{Path(encoder).name}", encoder=encoder)
    posts.add_files(file)
    return posts


@dataclass(frozen=True)
class Task:
    posts: Collection
    topic: Topic
    judged: dict[str, int]


def topic_sets(data: Path, work: Path) -> dict[str, list[Task]]:
    def tasks(name: str, posts: Path, prefix: str) -> list[Task]:
        collection, qrels = indexed(posts, name, work), read_qrels(f"{prefix}qrels.txt")
        return [Task(collection, topic, qrels[topic.id]) for topic in load_topics(f"{prefix}topics.txt")]

    sets = {
        name: tasks(name, data / name / "posts.jsonl", f"{data / name}/")
        for name in ("fire2016", "six-events")
    }
    sets["open topics"] = [
        task
        for event in sorted(path.name.removesuffix(".qrels.txt") for path in OPEN_TOPICS.glob("*.qrels.txt"))
        for task in tasks(
            event, data / "crisislex-t26" / f"{event}-tweets_labeled.csv", f"{OPEN_TOPICS / event}."
        )
    ]
    return sets


def qrels_of(tasks: Iterable[Task]) -> Qrels:
    return {task.topic.id: task.judged for task in tasks}


def scores(hits: Iterable[Hit]) -> dict[str, float]:
    return {hit.id: hit.score for hit in hits}


def print_table(header: Sequence[str], rows: Iterable[Sequence[float | str]]) -> None:
    for row in (header, ["---"] * len(header)):
        print("|", " | ".join(row), "|")
    for row in rows:
        print(
            "|", " | ".join(cell if isinstance(cell, str) else f"{cell:.3f}" for cell in row), "|", flush=True
        )
    print(flush=True)
