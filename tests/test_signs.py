"""The embedded engine's shortcut for a large index."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import make_documents

from crisisrank.engines import snapshot
from crisisrank.engines.embedded import EmbeddedEngine
from crisisrank.engines.signs import disagreements, packed, promising
from crisisrank.mappings.manifest import Manifest
from crisisrank.queries import Filters, Ranking, similarity_ranking
from crisisrank.queries.ranking import unit

SIZE, DIMENSIONS = 30_000, 384
random = np.random.default_rng(0)
THEMES = random.normal(size=(12, DIMENSIONS))
VECTORS = unit(random.normal(size=(SIZE, 12)) @ THEMES + random.normal(size=(SIZE, DIMENSIONS))).astype("f4")


def chosen(vectors, query, rest):
    counts = disagreements(list(packed(vectors > 0).T), query)
    return promising(counts, rest.astype("f4"), lambda rows: vectors[rows] @ query, 100)


@given(st.integers(1, 600), st.integers(0, 99))
def test_disagreements_are_counted_in_the_larger_dimensions(dimensions, seed):
    query, *rows = np.random.default_rng(seed).normal(size=(6, dimensions))
    larger = np.argsort(-abs(query))[: min(dimensions // 2 + 1, 255)]
    rows = np.array([query, -query, *rows])
    expected = ((rows > 0) != (query > 0))[:, larger].sum(axis=1)
    assert disagreements(list(packed(rows > 0).T), query).tolist() == expected.tolist()


@pytest.mark.parametrize("weight", [0, 0.2, 1])
def test_a_few_rows_hold_the_best(weight):
    rest = weight * (np.arange(SIZE) % 3 == 0)
    for query in unit(THEMES[:5]):
        rows, scores = chosen(VECTORS, query, rest)
        exact = VECTORS @ query + rest
        assert len(rows) < SIZE / 8 and scores == pytest.approx(exact[rows], abs=1e-5)
        assert np.isin(np.argsort(-exact)[:100], rows).sum() >= 98


def test_copies_of_one_post_do_not_hide_better_ones():
    query, vectors = unit(THEMES[0]), VECTORS.copy()
    order = np.argsort(-(vectors @ query))
    vectors[order[-1500:]] = vectors[order[60]]
    rows, _ = chosen(vectors, query, np.zeros(SIZE))
    assert np.isin(order[:60], rows).sum() >= 59


def test_it_gives_up_where_signs_say_nothing():
    assert chosen(abs(VECTORS), unit(THEMES[0]), np.zeros(SIZE)) is None
    assert chosen(VECTORS, np.zeros(DIMENSIONS), np.zeros(SIZE)) is None


def test_a_large_index_ranks_as_a_scan_does(tmp_path, monkeypatch):
    engine, shapes = EmbeddedEngine(tmp_path), make_documents(500)
    engine.create(Manifest("synthetic", "1", DIMENSIONS, "none"))
    engine.write([shapes[n % 500] | {"id": str(n), "embedding": v} for n, v in enumerate(VECTORS)])
    plain = similarity_ranking(THEMES[0], "loc")
    engine.delete([hit.document["id"] for hit in engine.search(plain, 50)])
    answers = []
    monkeypatch.setattr(snapshot, "EXACT_UP_TO", 1000)
    monkeypatch.setattr(
        snapshot, "promising", lambda *given: answers.append(promising(*given)) or answers[-1]
    )
    for ranking in (
        plain,
        replace(plain, filters=Filters(languages=["ne"])),
        plain + Ranking(terms={"water": 0.1}, fields={"need": 0.1}),
        replace(plain, pins={"7": 3.0}),
    ):
        assert engine.search(ranking, 20) == engine.search(ranking, 20, exact=True)
    assert len(answers) == 4 and None not in answers
