"""Every engine executes a Ranking as the reference does."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import (
    DIMENSIONS,
    FILTERS,
    RANKINGS,
    TERMS,
    assert_ranks_right,
    filled,
    make_documents,
    passes,
    reference_scores,
)

from crisisrank.engines import cluster as cluster_engine
from crisisrank.mappings.fields import FLAGS, SIGNAL_NAMES
from crisisrank.queries import Circle, Filters, Ranking

DOCUMENTS = make_documents(400)


@pytest.fixture(scope="module")
def engine(new_place):
    return filled(new_place(), DOCUMENTS)


@pytest.mark.parametrize("name", RANKINGS)
def test_scores_and_order(engine, name):
    for limit in (1, 25, 1000):
        assert_ranks_right(engine, DOCUMENTS, RANKINGS[name], limit)


def test_negative_similarity_is_kept_and_a_post_without_a_vector_has_none(engine):
    hits = engine.search(RANKINGS["S"], len(DOCUMENTS))
    bare = {document["id"] for document in DOCUMENTS if "embedding" not in document}
    assert hits[-1].score < -0.5
    assert [hit.score for hit in hits if hit.document["id"] in bare] == pytest.approx(
        [0] * len(bare), abs=1e-7
    )


@pytest.mark.parametrize("name", FILTERS)
def test_filters(engine, name):
    passing = sorted(document["id"] for document in DOCUMENTS if passes(document, FILTERS[name]))
    assert 0 < len(passing) < len(DOCUMENTS)
    assert [document["id"] for document in engine.scan(FILTERS[name])] == passing
    assert_ranks_right(engine, DOCUMENTS, replace(RANKINGS["S and a place"], filters=FILTERS[name]), 1000)


@pytest.mark.parametrize("filters", [Filters(places=["water"]), Filters(places=["New"]), Filters(ids=["*"])])
def test_a_filter_matches_only_whole_values_of_its_own_field(engine, filters):
    assert engine.search(replace(RANKINGS["S"], filters=filters), 10) == []


def test_distance_crosses_the_date_line(where):
    points = [{"lat": -17.0, "lon": lon} for lon in (179.9, -179.9, 178.0)]
    documents = [d | {"id": str(n), "geo": points[n]} for n, d in enumerate(DOCUMENTS[:3])]
    near = filled(where, documents).scan(Filters(near=Circle(-17, 180, 50)))
    assert [document["id"] for document in near] == ["0", "1"]


def test_paging_past_ten_thousand_hits(where):
    documents = make_documents(10_300, seed=2)
    engine = filled(where, documents)
    assert_ranks_right(engine, documents, RANKINGS["S and a place"], 20_000)
    assert_ranks_right(engine, documents, Ranking(fields={"has_location": 1.0}), 10_100)  # ties span pages
    assert [document["id"] for document in engine.scan()] == sorted(document["id"] for document in documents)


def test_three_shards_rank_as_one(new_url):
    one, three = (filled(new_url(), DOCUMENTS, shards) for shards in (1, 3))
    assert three.index.search({"size": 0})["_shards"]["total"] == 3
    assert three.statistics(TERMS) == one.statistics(TERMS)
    assert [d["id"] for d in three.sample(50)] == [d["id"] for d in one.sample(50)]
    for ranking in RANKINGS.values():
        assert three.search(ranking, 100) == one.search(ranking, 100)


@pytest.mark.parametrize(
    "name", ["S", "S and a place", "S and either", "phrase", "pins", "everything", "no query vector", "terms"]
)
def test_a_large_cluster_scores_candidates_exactly(candidates, name, monkeypatch):
    engine, documents = candidates
    monkeypatch.setattr(cluster_engine, "EXACT_UP_TO", 100)
    ranking = replace(RANKINGS[name], filters=Filters(languages=["en", "ne"]))
    assert ("'knn'" in str(engine.request(ranking, 20))) == bool(ranking.vector_weight)
    expected = reference_scores(documents, ranking)
    hits = engine.search(ranking, 20)
    assert [hit.score for hit in hits] == pytest.approx([expected[h.document["id"]] for h in hits], abs=1e-5)
    assert sum(hit.score >= sorted(expected.values())[-20] - 1e-5 for hit in hits) >= 19


def test_a_large_cluster_scans_the_few_posts_that_pass(candidates, monkeypatch):
    monkeypatch.setattr(cluster_engine, "EXACT_UP_TO", 1000)
    assert "'knn'" in str(candidates[0].request(RANKINGS["S"], 20))
    assert "'knn'" not in str(candidates[0].request(RANKINGS["S"], 20, exact=True))
    assert "'knn'" not in str(candidates[0].request(replace(RANKINGS["S"], filters=FILTERS["groups"]), 20))


def test_rejected_posts_do_not_crowd_out_the_candidates(candidates, monkeypatch):
    engine, documents = candidates
    scores = reference_scores(documents, RANKINGS["S"])
    ranking = replace(RANKINGS["S"], pins=dict.fromkeys(sorted(scores, key=scores.get)[-1500:], -4.0))
    monkeypatch.setattr(cluster_engine, "EXACT_UP_TO", 100)
    quick, exact = (engine.search(ranking, 20, exact=exact) for exact in (False, True))
    assert [hit.score for hit in quick] == pytest.approx([hit.score for hit in exact], abs=1e-5)


@pytest.fixture(scope="module")
def candidates(new_url):
    documents = make_documents(4000, seed=3)
    return filled(new_url(), documents), documents


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    return filled(tmp_path_factory.mktemp("properties"), DOCUMENTS)


weights = st.integers(-300, 300).map(lambda hundredths: hundredths / 100)
rankings = st.builds(
    Ranking,
    vector=st.none() | st.lists(weights, min_size=DIMENSIONS, max_size=DIMENSIONS).map(np.array),
    fields=st.dictionaries(st.sampled_from([*FLAGS, *SIGNAL_NAMES]), weights, max_size=4),
    terms=st.dictionaries(st.sampled_from([*TERMS, "absent"]), weights, max_size=5),
    length_slope=weights.map(abs),
    phrase=st.lists(st.sampled_from(TERMS), max_size=3).map(tuple),
    phrase_weight=weights.map(abs),
    pins=st.dictionaries(st.sampled_from(["0", "7", "70", "absent"]), weights),
    bias=weights,
    filters=st.just(Filters()) | st.sampled_from(list(FILTERS.values())),
)


@given(rankings, st.integers(1, 500))
def test_any_ranking(embedded, ranking, limit):
    assert_ranks_right(embedded, DOCUMENTS, ranking, limit)
