"""Train the category model, and measure it on events left out: python training/categories.py DATA"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from categories_data import WRITTEN, Example, read_examples
from categories_fit import Matrix, Table, fit, predict, tabulate
from sklearn.metrics import average_precision_score, precision_recall_fscore_support, roc_auc_score

from crisisrank.language.categories import SIGNALS, THRESHOLD, WEIGHTS_FILE
from crisisrank.language.minilm import BATCH_SIZE, load_minilm

FOLDS = 4
SETS = ("idrisi", "crisislex-t26", "crisislex-t6")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"the folder that holds {', '.join(SETS)}")
    parser.add_argument("--cache", type=Path, help="an .npz file that keeps the vectors between runs")
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE, help="default: the shipped weights")
    options = parser.parse_args()
    if absent := [name for name in SETS if not any((options.data / name).glob("*"))]:
        parser.error(f"{options.data} lacks {', '.join(absent)}. docs/categories.md says where to get them.")
    examples = read_examples(options.data)
    table = tabulate(examples, embed([example.text for example in examples], options.cache))
    arrays = {name: array.astype(np.float16) for name, array in fit(table)._asdict().items()}
    np.savez_compressed(options.output, allow_pickle=False, **arrays)
    print(f"Wrote {options.output}, from {len(examples):,} posts.\n")
    report(examples, table)


def embed(texts: list[str], cache: Path | None) -> Matrix:
    known = {}
    if cache and cache.exists():
        with np.load(cache) as stored:
            known = dict(zip(stored["texts"].tolist(), stored["vectors"], strict=True))
    new = [text for text in texts if text not in known]
    for start in range(0, len(new), BATCH_SIZE):
        batch = new[start : start + BATCH_SIZE]
        known.update(zip(batch, (reading.vector for reading in load_minilm().read(batch)), strict=True))
    if cache and new:
        np.savez(cache, texts=list(known), vectors=list(known.values()))
    return np.array([known[text] for text in texts])


def report(examples: Sequence[Example], table: Table) -> None:
    """Print how well each real post is scored by a model that never saw its event."""
    scores = _score_left_out(examples, table)
    real = np.array([example.event != WRITTEN for example in examples])
    print("| signal | posts | positive | AP | precision | recall | F1 | AP, model-labelled posts |")
    print("|---" * 8 + "|")
    for column, signal in enumerate(SIGNALS):
        truth, score = table.labels[:, column], scores[:, column]
        known = real & (table.importance[:, column] > 0)
        own = np.array([signal in example.model_labelled for example in examples])
        figures = (
            average_precision_score(truth[known], score[known]),
            *precision_recall_fscore_support(truth[known], score[known] >= THRESHOLD, average="binary")[:3],
        )
        cells = [signal, f"{known.sum():,}", f"{truth[known].sum():,.0f}", *(f"{x:.2f}" for x in figures)]
        cells.append(f"{average_precision_score(truth[own], score[own]):.2f}" if own.any() else "")
        print(f"| {' | '.join(cells)} |")
    need, offer = SIGNALS.index("need"), SIGNALS.index("offer")
    either = real & (table.labels[:, need] != table.labels[:, offer])
    area = roc_auc_score(table.labels[either, need], scores[either, need] - scores[either, offer])
    print(f"\nNeed against offer, on the {either.sum():,} posts that are just one of them: AUC {area:.3f}")


def _score_left_out(examples: Sequence[Example], table: Table) -> Matrix:
    events = sorted({example.event for example in examples} - {WRITTEN})
    scores = np.zeros_like(table.labels)
    for fold in range(FOLDS):
        left_out = np.isin([example.event for example in examples], events[fold::FOLDS])
        weights = fit(table.take(np.flatnonzero(~left_out)))
        scores[left_out] = predict(weights, table.take(np.flatnonzero(left_out)))
    return scores


if __name__ == "__main__":
    main()
