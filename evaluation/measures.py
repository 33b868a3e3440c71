"""The measures of one run. trec_eval's own code computes them, through ir_measures."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from ..errors import CrisisrankError
from ..search.formats import trec_word
from .trec import MAX_GRADE, Qrels, Run

if TYPE_CHECKING:
    from ir_measures import Measure

MEASURES = ("P@20", "P@100", "R@100", "R@1000", "MAP@100", "MAP@1000", "MAP", "nDCG@100", "nDCG")

Values = dict[str, float]  # by the name of the measure


def evaluate(qrels: Qrels, run: Run, measures: Sequence[str] = MEASURES, min_grade: int = 1) -> Values:
    """Each measure's mean over the topics of the qrels. A topic that the run lacks scores 0."""
    return means(evaluate_topics(qrels, run, measures, min_grade))


def evaluate_topics(
    qrels: Qrels, run: Run, measures: Sequence[str] = MEASURES, min_grade: int = 1
) -> dict[str, Values]:
    """The measures of each topic of the qrels. Posts from `min_grade` up are relevant; nDCG uses the grades."""
    import ir_measures

    if not 1 <= min_grade <= MAX_GRADE:
        raise CrisisrankError(f"The lowest relevant grade must be from 1 to {MAX_GRADE}, not {min_grade}.")
    parsed = {name: _measure(name, min_grade) for name in measures}
    judged = {
        trec_word(topic): {trec_word(id): max(int(grade), 0) for id, grade in grades.items()}
        for topic, grades in qrels.items()
        if grades
    }
    if not judged:
        raise CrisisrankError("There are no judgments to measure by. Give qrels with at least one line.")
    ranked = {
        trec_word(topic): {trec_word(id): float(score) for id, score in scores.items()}
        for topic, scores in run.items()
        if scores
    }
    metrics = ir_measures.pytrec_eval.iter_calc(set(parsed.values()), judged, ranked)
    found = {(metric.query_id, metric.measure): float(metric.value) for metric in metrics}
    return {
        topic: {name: found[trec_word(topic), measure] for name, measure in parsed.items()}
        for topic, grades in qrels.items()
        if grades
    }


def means(by_topic: Mapping[str, Values]) -> Values:
    topics = list(by_topic.values())
    return {name: fmean(values[name] for values in topics) for name in topics[0]}


def _measure(name: str, min_grade: int) -> "Measure":
    import ir_measures

    try:
        measure = ir_measures.parse_measure(name)
        if min_grade > 1 and "rel" in measure.SUPPORTED_PARAMS and "rel" not in measure.params:
            measure = measure(rel=min_grade)
        in_range = all(0 < measure.params.get(number, 1) < 2**31 for number in ("cutoff", "rel"))
        if ir_measures.pytrec_eval.supports(measure) and in_range:
            return measure
    except (ValueError, NameError, KeyError, TypeError, AssertionError):
        pass
    raise CrisisrankError(
        f"{name!r} is not a measure of trec_eval.\nUse names such as {', '.join(MEASURES)}, RR, Rprec or Bpref."
    )
