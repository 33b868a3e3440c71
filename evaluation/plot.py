"""The 11-point precision-recall curves of runs."""

from collections.abc import Mapping
from pathlib import Path

from ..errors import CrisisrankError
from .measures import evaluate
from .trec import Qrels, Run

RECALLS = [step / 10 for step in range(11)]


def precision_at_recalls(qrels: Qrels, run: Run, min_grade: int = 1) -> list[float]:
    """Interpolated precision at each of RECALLS, as the mean over the topics."""
    return list(evaluate(qrels, run, [f"IPrec@{recall}" for recall in RECALLS], min_grade).values())


def plot_precision_recall(qrels: Qrels, runs: Mapping[str, Run], path: Path, min_grade: int = 1) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise CrisisrankError(f"{path} is not a name for a picture. End it in .png, .svg or .pdf.")
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise CrisisrankError('The plot needs matplotlib.\nRun: pip install "crisisrank[plot]"') from None
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    curves = [
        axes.plot(RECALLS, precision_at_recalls(qrels, run, min_grade), ".-")[0] for run in runs.values()
    ]
    axes.set(xlabel="Recall", ylabel="Interpolated precision", xlim=(0, 1), ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    axes.legend(curves, [name.replace("$", r"\$") for name in runs])  # between dollars it would be a formula
    figure.savefig(path, dpi=150)
