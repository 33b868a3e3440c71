"""Sums and multiples of Rankings, and the arrays that stand in for an engine."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import DIMENSIONS, TERMS, make_documents, reference_scores

from crisisrank.queries import Filters, Ranking
from crisisrank.search.background import Background
from crisisrank.search.features import FIELDS, Features

POSTS = make_documents(40)
FEATURES = Features.of(POSTS, DIMENSIONS)
BACKGROUND = Background(POSTS, DIMENSIONS)

numbers = st.integers(-400, 400).map(lambda number: number / 80)
linear = st.builds(
    Ranking,
    vector=st.none() | st.lists(numbers, min_size=DIMENSIONS, max_size=DIMENSIONS).map(np.array),
    fields=st.dictionaries(st.sampled_from(FIELDS), numbers, max_size=5),
    terms=st.dictionaries(st.sampled_from([*TERMS, "absent"]), numbers, max_size=5),
    bias=numbers,
)
extras = st.fixed_dictionaries(
    {
        "pins": st.dictionaries(st.sampled_from([post["id"] for post in POSTS]), numbers, max_size=5),
        "phrase": st.lists(st.sampled_from(TERMS), max_size=2).map(tuple),
        "phrase_weight": numbers,
        "length_slope": numbers.map(abs),
    }
)


def scores(ranking):
    return np.array(
        [
            ranking.bias + p.vector + sum(p.fields.values()) + sum(p.terms.values()) + p.phrase + p.pin
            for p in map(ranking.parts, POSTS)
        ]
    )


def close(values):
    return pytest.approx(values, abs=1e-6)


@given(linear, linear)
def test_a_sum_scores_the_sum(first, second):
    before = scores(first), scores(second)
    assert scores(first + second) == close(before[0] + before[1])
    assert scores(first) == close(before[0]) and scores(second) == close(before[1])
    assert (first + second).span <= first.span + second.span + 1e-9


@given(linear, numbers)
def test_a_multiple_scores_the_multiple(ranking, factor):
    assert scores(ranking * factor) == close(factor * scores(ranking))
    assert (ranking * factor).span == close(abs(factor) * ranking.span)


@given(linear, extras, linear, extras, numbers)
def test_all_else_is_kept_from_the_left(first, kept, second, dropped, factor):
    kept["filters"] = Filters(languages=["en"])
    left = replace(first, **kept)
    for result in (left + replace(second, **dropped), left * factor):
        assert {name: getattr(result, name) for name in kept} == kept


@given(linear)
def test_a_pin_of_more_than_the_span_puts_any_post_first_or_last(ranking):
    plain, step = scores(ranking), ranking.span + 0.01
    assert np.ptp(plain) < step
    worst, best = plain.argmin(), plain.argmax()
    assert scores(replace(ranking, pins={POSTS[worst]["id"]: step})).argmax() == worst
    assert scores(replace(ranking, pins={POSTS[best]["id"]: -step})).argmin() == best


@given(linear, extras)
def test_the_parts_add_up_to_the_reference_score(ranking, more):
    ranking = replace(ranking, **more)
    found = dict(zip((post["id"] for post in POSTS), scores(ranking), strict=True))
    expected = reference_scores(POSTS, ranking)
    assert {id: found[id] for id in expected} == close(expected)


@given(linear)
def test_features_score_as_the_parts_do(ranking):
    assert FEATURES.scores(ranking) == close(scores(ranking))
    assert len(Features.of([], DIMENSIONS).scores(ranking)) == 0


@given(st.integers(0, 2**32 - 1), st.integers(1, len(POSTS)))
def test_sums_over_terms_are_those_of_a_dense_matrix(seed, count):
    posts, random = Features.of(POSTS[:count], DIMENSIONS), np.random.default_rng(seed)
    has = np.array([[term in post["terms"] for term in posts.vocabulary] for post in POSTS[:count]], float)
    by_post, by_term = random.normal(size=count), random.random(len(posts.vocabulary))
    assert posts.term_sums(by_post) == close(by_post @ has)
    assert posts.shared_terms(by_term) == close((has * by_term) @ has.T)


@given(linear)
def test_rescaling_keeps_the_order(ranking):
    plain = scores(ranking)
    centred, shown = plain - plain.mean(), BACKGROUND.presented(ranking)
    assert shown.span == close(10 if ranking.span else 0)
    assert scores(shown) * ranking.span == close(10 * centred)
    assert scores(BACKGROUND.standardised(ranking, 2)) * plain.std() == close(2 * centred)
