"""What `auto` scores on fire2016 when its weights are chosen without the topic that is scored.

    python benchmarks/tuning.py DATA --work FOLDER

DATA holds fire2016/ and six-events/. A coordinate search for the best mean AP starts from neutral weights
and never sees the shipped ones. It is run once without each topic of fire2016, and once on six-events alone.
Only the numbers in `Weights` are held out: the parts of `auto` and its cue words were chosen with all
these topics in view.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace
from typing import Any

import numpy as np
from harness import EVERY_POST, Task, indexed, options, print_table, qrels_of, work_folder

from crisisrank.engines.engine import Scored
from crisisrank.evaluation import evaluate_topics, read_qrels
from crisisrank.queries import Ranking
from crisisrank.search import Collection, load_topics
from crisisrank.search.auto import Weights, auto
from crisisrank.search.corpus import Corpus
from crisisrank.search.features import Array, Features
from crisisrank.search.question import Question

NO_WHITENING = 1e6
# Every kind of evidence counts as much as meaning does, and no correction is made.
NEUTRAL = Weights(
    words=1, signals=1, direction=0, names=1, excluded=0, shrinkage=NO_WHITENING, learnt=1, learnt_words=1
)
FACTORS, SHARES = (0, 0.25, 0.5, 1, 2, 4, 8), (0, 0.25, 0.5, 1)
GRID = {
    "words": FACTORS,
    "signals": FACTORS,
    "direction": SHARES,
    "names": FACTORS,
    "excluded": SHARES,
    "shrinkage": (1, 3, 10, 30, 100, NO_WHITENING),
    "learnt": FACTORS,
    "learnt_words": FACTORS,
}
PASSES = 2

Precision = Callable[[Weights], float]  # one topic's AP


class Arrays:
    """As much of a Corpus and of its engine as `auto` uses, in memory, for the thousands of trials."""

    def __init__(self, posts: Collection) -> None:
        corpus = posts.corpus()
        self.posts = list(posts.export())
        self.ids = np.array([post["id"] for post in self.posts])
        self.features = Features.of(self.posts, corpus.manifest.dimensions)
        encode = cache(corpus.encoder.encode)
        self.encoder = SimpleNamespace(encode=lambda texts: encode(tuple(texts)))
        self.fitted: Callable[[Callable[[Corpus], Any]], Any] = cache(corpus.fitted)
        self.documents = corpus.documents
        self.engine = self
        self._having = cache(lambda terms: np.array([set(terms) <= set(p["terms"]) for p in self.posts]))

    def scores(self, ranking: Ranking) -> Array:
        scores = self.features.scores(ranking)
        if ranking.phrase:
            scores += ranking.phrase_weight * self._having(ranking.phrase)
        for id, pin in ranking.pins.items():
            scores[self.ids == id] += pin
        return scores

    def search(self, ranking: Ranking, limit: int, embeddings: bool = True) -> list[Scored]:
        scores = self.scores(ranking)
        return [Scored(scores[row], self.posts[row]) for row in np.argsort(-scores, kind="stable")[:limit]]


def precision(arrays: Any, task: Task) -> Precision:
    wanted = [id for id, grade in task.judged.items() if grade > 0]
    relevant = np.isin(arrays.ids, wanted)

    @cache
    def average(weights: Weights) -> float:
        scores = arrays.scores(auto(arrays, Question(task.topic), weights))
        ranks = 1 + np.flatnonzero(relevant[np.argsort(-scores, kind="stable")])
        return float((np.arange(1, len(ranks) + 1) / ranks).sum() / len(wanted))

    return average


def tuned(topics: Sequence[Precision]) -> Weights:
    """A weight moves only for a gain, so one that these topics do not use stays neutral."""
    best = NEUTRAL
    for _ in range(PASSES):
        for name, values in GRID.items():
            trials = [best, *(replace(best, **{name: value}) for value in values)]
            best = max(trials, key=lambda weights: fmean(topic(weights) for topic in topics))
    return best


def load(data: Path, name: str, work: Path) -> tuple[list[Task], list[Precision]]:
    posts, qrels = indexed(data / name / "posts.jsonl", name, work), read_qrels(data / name / "qrels.txt")
    tasks = [Task(posts, topic, qrels[topic.id]) for topic in load_topics(data / name / "topics.txt")]
    arrays = Arrays(posts)
    return tasks, [precision(arrays, task) for task in tasks]


def measured(tasks: Sequence[Task], chosen: Sequence[Weights]) -> list[float]:
    """MAP, P@20 and each topic's AP, by the real engine and trec_eval."""
    run = {}
    for task, weights in zip(tasks, chosen, strict=True):
        ranking = auto(task.posts.corpus(), Question(task.topic), weights)
        hits = task.posts.engine.search(ranking, EVERY_POST, exact=True)
        run[task.topic.id] = {post["id"]: score for score, post in hits}
    topics = evaluate_topics(qrels_of(tasks), run, ("MAP", "P@20")).values()
    return [
        *(fmean(topic[name] for topic in topics) for name in ("MAP", "P@20")),
        *(t["MAP"] for t in topics),
    ]


def main() -> None:
    arguments = options(__doc__).parse_args()
    with work_folder(arguments.work) as work:
        tasks, fire = load(arguments.data, "fire2016", work)
        held_out = [tuned([other for other in fire if other is not topic]) for topic in fire]
        elsewhere = tuned(load(arguments.data, "six-events", work)[1])
        ids = [task.topic.id for task in tasks]
        rows = {
            "neutral": [NEUTRAL] * len(tasks),
            "chosen on six-events alone": [elsewhere] * len(tasks),
            "chosen on the other topics": held_out,
            "shipped": [Weights()] * len(tasks),
        }
        print_table(
            ["weights", "MAP", "P@20", *(f"AP {id}" for id in ids)],
            [[name, *measured(tasks, chosen)] for name, chosen in rows.items()],
        )
        choices = {
            "neutral": NEUTRAL,
            "six-events": elsewhere,
            **{f"without {id}": weights for id, weights in zip(ids, held_out, strict=True)},
            "shipped": Weights(),
        }
        print_table(
            ["weights", *GRID],
            [[name, *(f"{getattr(weights, part):g}" for part in GRID)] for name, weights in choices.items()],
        )


if __name__ == "__main__":
    main()
