"""The formulas of runs 1 and 2 of Fadaei et al. (2018), steps 3 and 4."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .encoder import Vectors
from .word_vectors import WordVectors

SIF_A = 1e-3


def overwritten(trained: WordVectors, pretrained: WordVectors, words: list[str]) -> WordVectors:
    """The trained table, with the pretrained vector of each of `words` that both have."""
    ours, theirs = trained.find(words), pretrained.find(words)
    both = (ours >= 0) & (theirs >= 0)
    vectors = trained.vectors.copy()
    vectors[ours[both]] = pretrained.vectors[theirs[both]]
    return replace(trained, vectors=vectors)


def first_component(vectors: Vectors) -> Vectors:
    """The first right singular vector, uncentred as in Arora et al. (2017). Its sign is arbitrary."""
    values = vectors.astype(np.float64)
    return np.linalg.eigh(values.T @ values).eigenvectors[:, -1].astype(np.float32)


def multiplied(vectors: Vectors, component: Vectors) -> Vectors:
    """Run 1: element by element."""
    return vectors * component


def removed(vectors: Vectors, component: Vectors) -> Vectors:
    """Run 2: v - u uᵀ v."""
    return vectors - np.outer(vectors @ component, component).astype(np.float32)


def sif_weights(table: WordVectors, counts: Mapping[str, int]) -> Vectors:
    """a / (a + p(w)) for each row of the table."""
    rows = table.find(list(counts))
    frequencies = np.array(list(counts.values()))
    shares = np.bincount(rows[rows >= 0], frequencies[rows >= 0], len(table.vectors)) / frequencies.sum()
    return (SIF_A / (SIF_A + shares)).astype(np.float32)
