"""TREC files, and the measures of a run."""

from .comparison import Row, compare
from .measures import MEASURES, evaluate, evaluate_topics
from .trec import Qrels, Run, read_qrels, read_run, read_runs

__all__ = [
    "MEASURES",
    "Qrels",
    "Row",
    "Run",
    "compare",
    "evaluate",
    "evaluate_topics",
    "read_qrels",
    "read_run",
    "read_runs",
]
