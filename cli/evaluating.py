"""The command that measures runs."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..evaluation import MEASURES, compare, read_qrels, read_runs
from ..evaluation.comparison import mismatches
from ..evaluation.plot import plot_precision_recall
from ..evaluation.report import report_lines
from .options import option
from .terminal import say, terminal_width, write


def eval(
    qrels: Annotated[Path, typer.Argument(help="Judgments: TOPIC 0 ID GRADE on each line.", metavar="QRELS")],
    runs: Annotated[list[Path], typer.Argument(help="Files made with --format trec.", metavar="RUN...")],
    measure: Annotated[
        list[str] | None,
        option(None, f"Repeat for several. By default {', '.join(MEASURES)}.", "NAME", "-m", "--measure"),
    ] = None,
    per_topic: Annotated[bool, option(None, "Show each topic as well.", None, "--per-topic")] = False,
    min_grade: Annotated[int, option(None, "The lowest grade that is relevant, if not 1.", "N")] = 1,
    plot: Annotated[
        Path | None, option(None, "Draw precision against recall: .png, .svg, .pdf.", "FILE")
    ] = None,
    format: Annotated[
        Literal["table", "jsonl", "csv"], option(None, "table (default), jsonl or csv.", "NAME")
    ] = "table",
) -> None:
    """Measure runs against judgments.

    Each run is also tested against the first.

    Example: crisisrank eval qrels.txt bm25.run auto.run --per-topic
    """
    judged, ranked = read_qrels(qrels), read_runs(runs)
    rows = compare(judged, ranked, measure or MEASURES, min_grade, per_topic=per_topic)
    for mismatch in mismatches(judged, ranked):
        say(f"note: {mismatch}")
    write(report_lines(rows, format, terminal_width()))
    if plot:
        plot_precision_recall(judged, ranked, plot, min_grade)
