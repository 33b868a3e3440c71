"""Each step of the two papers against an example small enough to work out on paper."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from crisisrank.language import cnn, word2vec
from crisisrank.language.encoder import EncoderSpec
from crisisrank.language.paper_text import dasgupta_text, dasgupta_words, fadaei_text, fadaei_words
from crisisrank.language.sentence_vectors import (
    first_component,
    multiplied,
    overwritten,
    removed,
    sif_weights,
)
from crisisrank.language.sentiment import is_neutral
from crisisrank.language.word_bags import content_words, expand, verb_forms, without_vowels
from crisisrank.language.word_vectors import MeanEncoder, WordVectors
from crisisrank.queries.ranking import unit
from crisisrank.search.facts_cnn import extremes
from crisisrank.search.facts_cosine import NearestExample
from crisisrank.search.wordbag import bag_vector


def table(**vectors):
    return WordVectors.of({word: row for row, word in enumerate(vectors)}, np.float32(list(vectors.values())))


TABLE = table(water=[3, 0], food=[0, 4], Gorkha=[1, 1])


def test_dasgupta_preprocessing():
    text = "@aid: Don't wait... #Water/food, 2 km. पानी—now!! &amp; http://t.co/x"
    assert dasgupta_text(text) == "dont wait water food, 2 km. now"
    assert dasgupta_words(text) == ["dont", "wait", "water", "food", "2", "km", "now"]


def test_fadaei_preprocessing():
    text = "RT @aid: 1,500 dead (Gorkha), M7.8..... Help!!!!! now.. \ud83d पानी http://t.co/x"
    assert fadaei_text(text) == "1500 dead Gorkha M7.8... Help!!! now.. पानी"
    assert fadaei_words(text) == ["1500", "dead", "Gorkha", "M7.8", "...", "Help", "!!!", "now", "पानी"]


@given(st.text())
def test_any_text_gives_words_that_survive_joining(text):
    for split in (dasgupta_words, fadaei_words):
        assert " ".join(split(text)).split() == split(text)
    assert dasgupta_text(text).isascii()


def test_the_steps_of_a_word_bag():
    assert content_words("The Food, and the water; food.") == ["food", "water"]
    assert [without_vowels("medicine"), without_vowels("available")] == ["mdcn", "avlbl"]
    assert verb_forms("give") == ["gave", "given", "giving"]
    assert expand(["food", "restore"]) == [
        *("food", "restore", "nutrient", "reconstruct"),
        *("restored", "restoring", "reconstructed", "reconstructing"),
        *("fd", "rstr", "ntrnt", "rcnstrct", "rstrd", "rstrng", "rcnstrctd", "rcnstrctng"),
    ]


def test_a_vector_is_the_mean_over_the_words_in_the_vocabulary():
    encoder = MeanEncoder(EncoderSpec("small", "1", 2), TABLE)
    vectors = encoder.encode(["Water, water and FOOD.", "gorkha", "unknown", ""])
    assert_allclose(vectors, [[2, 4 / 3], [1, 1], [0, 0], [0, 0]])
    assert_allclose(bag_vector(encoder, ["water", "wtr", "Food water"]), [1.5, 2])


def test_a_word_is_found_in_its_own_case_first():
    assert table(US=[1], us=[2], Nepal=[3]).find(["US", "us", "Us", "nepal", "x"]).tolist() == [
        0,
        1,
        1,
        2,
        -1,
    ]


def test_pretrained_vectors_overwrite_only_the_words_that_both_have():
    merged = overwritten(TABLE, table(food=[7, 7], tent=[9, 9]), ["water", "food", "tent"])
    assert_allclose(merged.means([["water"], ["food"], ["tent"]]), [[3, 0], [7, 7], [0, 0]])


def test_the_first_component_is_multiplied_or_removed():
    assert_allclose(abs(first_component(np.float32([[6, 8], [3, 4], [-4, 3]]))), [0.6, 0.8], atol=1e-6)
    vectors, component = np.float32([[5, 10]]), np.float32([0.6, 0.8])
    assert_allclose(multiplied(vectors, component), [[3, 8]])
    assert_allclose(removed(vectors, component), [[5 - 11 * 0.6, 10 - 11 * 0.8]], atol=1e-5)


def test_sif_weights_each_word_by_its_rarity():
    weights = sif_weights(TABLE, {"water": 9, "food": 1, "other": 990})
    assert_allclose(weights, [0.001 / 0.010, 0.001 / 0.002, 1])
    assert_allclose(TABLE.means([["water", "food", "other"]], weights), [[0.1 * 3 / 2, 0.5 * 4 / 2]])


def test_the_score_is_the_highest_cosine_and_sentiment_ranks_last():
    def embed(texts):
        return TABLE.means([text.split() for text in texts])

    scorer = NearestExample(embed, ["water", "food"], unit(embed(["water", "food"])))
    assert is_neutral("water food") and not is_neutral("wonderful water")
    scores = scorer.scores(["water food", "Gorkha", "wonderful water", "table"])
    assert_allclose(scores, [0.8, math.sqrt(0.5), 1 - 3, 0 - 3])


@pytest.mark.parametrize("posts, sizes", [(50_000, (2000, 1700)), (5000, (200, 170)), (500, (50, 50))])
def test_weak_labels_scale_with_the_collection(posts, sizes):
    top, bottom = extremes(np.arange(posts) / posts)
    assert (len(top), len(bottom)) == sizes and top[0] == posts - 1 and bottom[-1] == 0


def test_the_network_is_a_convolution_a_maximum_and_a_logistic_unit():
    network = cnn.train(TABLE, [np.int32([0, 1]), np.int32([1, 0])], [True, False])
    layers = {layer.name: layer for layer in network.head.walk()}
    (filters, bias), (weights, offset) = (map(layers[name].get_param, "Wb") for name in ("relu", "linear"))
    words = [[0, 0], network.tuned[0], network.scale * TABLE.vectors[2], [0, 0]]  # the second was never seen
    features = np.max([filters @ np.concatenate(words[at : at + 3]) + bias for at in (0, 1)], axis=0).clip(0)
    expected = 1 / (1 + math.exp(-(weights @ features + offset)[0]))
    found = network.probabilities([np.int32([0, 1]), np.int32([0, 2]), np.int32([]), np.int32([1, 0])])
    assert found[1] == pytest.approx(expected, abs=1e-5) and found[2] == 0
    assert found[0] > 0.5 > found[3], "only the order of the words tells these apart"


def test_cross_validation_scores_sentences_that_were_held_out():
    words = WordVectors.of({}, np.random.default_rng(1).normal(size=(42, 64)).astype(np.float32))
    labels = [number % 2 == 0 for number in range(40)]
    assert cnn.cross_validate(words, [np.int32([40 + label]) for label in labels], labels) == 1
    assert cnn.cross_validate(words, [np.int32([number]) for number in range(40)], labels) < 0.8


@given(st.permutations(range(30)))
def test_the_posts_drawn_for_training_are_bounded_and_do_not_depend_on_their_order(order):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(word2vec, "MAX_TEXTS", 6)
        drawn = word2vec.draw((("", f"post {number % 20}") for number in order), str.split)
        assert drawn == word2vec.draw((("", f"post {number}") for number in range(20)), str.split)
    assert len(set(drawn)) == 6
