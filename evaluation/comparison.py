"""Runs side by side, each tested against the first."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..search.formats import trec_word
from .measures import MEASURES, Values, evaluate_topics, means
from .trec import Qrels, Run


@dataclass(frozen=True)
class Row:
    run: str
    topic: str | None  # None: the mean over all topics
    values: Values
    p: Values | None = None  # of each mean's difference from the first run's, if there are two topics or more


def compare(
    qrels: Qrels,
    runs: Mapping[str, Run],
    measures: Sequence[str] = MEASURES,
    min_grade: int = 1,
    *,
    per_topic: bool = False,
) -> list[Row]:
    """A row for each run, after a row for each topic and run if `per_topic`."""
    scores = {name: evaluate_topics(qrels, run, measures, min_grade) for name, run in runs.items()}
    first = next(iter(scores.values()), {})
    rows = [Row(name, topic, scores[name][topic]) for topic in first if per_topic for name in runs]
    for name, own in scores.items():
        p = None
        if own is not first and len(first) > 1:
            p = {m: paired_p([own[t][m] for t in first], [first[t][m] for t in first]) for m in measures}
        rows.append(Row(name, None, means(own), p))
    return rows


def paired_p(ours: Sequence[float], theirs: Sequence[float]) -> float:
    """The two-sided p of Student's paired t-test."""
    from scipy.stats import ttest_rel

    differences = [a - b for a, b in zip(ours, theirs, strict=True)]
    if math.isclose(min(differences), max(differences), abs_tol=1e-12):  # t would divide by zero
        return float(abs(differences[0]) < 1e-12)
    return float(ttest_rel(ours, theirs).pvalue)


def mismatches(qrels: Qrels, runs: Mapping[str, Run]) -> Iterator[str]:
    """What a reader of the figures should know: what only one side has."""
    judged = set(map(trec_word, qrels))
    posts = {trec_word(id) for grades in qrels.values() for id in grades}
    for name, run in runs.items():
        ranked = set(map(trec_word, run))
        if missing := sorted(judged - ranked):
            yield f"{name} scores 0 on the topics that it lacks: {_some(missing)}"
        if extra := sorted(ranked - judged):
            yield f"{name} has topics without judgments, which are left out: {_some(extra)}"
        if posts.isdisjoint(trec_word(id) for scores in run.values() for id in scores):
            yield f"{name} ranks no judged post: are the ids spelt alike in both files?"


def _some(topics: list[str]) -> str:
    return ", ".join(topics[:10]) + (f" and {len(topics) - 10} more" if len(topics) > 10 else "")
