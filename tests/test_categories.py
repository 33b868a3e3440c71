import csv
import importlib
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crisisrank.language.categories import (
    BUCKETS,
    CATEGORIES,
    SIGNALS,
    THRESHOLD,
    WEIGHTS_FILE,
    Weights,
    hash_words,
    name_categories,
    score_signals,
)
from crisisrank.language.cleaning import clean
from crisisrank.language.minilm import load_minilm

TRAINING = Path(__file__).parent.parent / "training"

# Model-written, and not among the training posts.
POSTS = {
    "need": "Families in Rampur have no drinking water, we urgently need tents and baby food",
    "offer": "Two trucks of blankets and rice are being distributed at the Rampur school today",
    "damage": "The Mill Road bridge has collapsed and dozens of houses are destroyed",
    "casualties": "Death toll rises to 48, with 200 injured in the earthquake",
    "missing": "Three hikers are still missing after the flood, police say",
    "displaced": "12,000 residents evacuated from their homes as the fire spreads",
    "advice": "Flash flood warning until 9pm, avoid low roads and move to higher ground",
    "sympathy": "Our thoughts and prayers are with everyone hit by the earthquake",
    "unrelated": "lol my cat just fell asleep on my homework",
}


def score(*texts):
    return score_signals([clean(text) for text in texts], load_minilm().encode(texts))


@pytest.fixture
def training(monkeypatch):
    monkeypatch.syspath_prepend(TRAINING)
    return importlib.import_module("categories_data"), importlib.import_module("categories_fit")


@pytest.mark.parametrize("category", CATEGORIES)
def test_a_plain_post_gets_its_category_alone(category):
    assert name_categories(score(POSTS[category])[0]) == [category]


@pytest.mark.parametrize("goods", ["Tents and blankets", "Drinking water", "Blood", "Medicines"])
def test_one_word_turns_a_need_into_an_offer(goods):
    needed, available = score(*(f"{goods} {word} at Rampur relief camp" for word in ("needed", "available")))
    assert needed[0] > max(needed[1], THRESHOLD)
    assert available[1] > max(available[0], THRESHOLD)


@pytest.mark.parametrize(
    "text",
    [
        "Flood victims need your help, please donate to our appeal",
        "They need our prayers tonight",
        "I need a holiday so badly",
    ],
)
def test_the_word_need_is_not_a_need(text):
    assert "need" not in name_categories(score(text)[0])


def test_a_report_is_factual_and_an_opinion_is_not():
    report, opinion = score(POSTS["casualties"], "This storm is so scary, I hate it")[:, -1]
    assert report > 0.7 and opinion < 0.3


def test_a_post_without_words_is_unrelated():
    assert name_categories(score("https://example.org/a")[0]) == ["unrelated"]


def test_no_posts_give_no_rows():
    assert score().shape == (0, len(SIGNALS))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text().map(clean), min_size=1, max_size=8))
def test_scores_are_probabilities_that_ignore_the_batch(texts):
    vectors = np.random.default_rng(0).normal(0, 0.05, (len(texts), 384)).astype(np.float32)
    together = score_signals(texts, vectors)
    alone = [score_signals([text], [vector])[0] for text, vector in zip(texts, vectors, strict=True)]
    assert np.array_equal(together, alone)
    assert ((together >= 0) & (together <= 1)).all()


def test_words_are_hashed_without_case_or_the_value_of_numbers():
    assert set(hash_words("48 DEAD")) == set(hash_words("17 dead")) != set(hash_words("170 dead"))
    assert all(0 <= bucket < BUCKETS for bucket in hash_words(POSTS["need"]))


def test_training_scores_posts_as_the_product_does(training):
    data, fitting = training
    texts = list(POSTS.values())
    table = fitting.tabulate([data.Example("", "", text, {}) for text in texts], load_minilm().encode(texts))
    with np.load(WEIGHTS_FILE) as arrays:
        weights = Weights(**{name: array.astype(np.float32) for name, array in arrays.items()})
    assert fitting.predict(weights, table) == pytest.approx(score(*texts), abs=1e-4)


def test_fitting_learns_known_labels_and_ignores_unknown_ones(training):
    data, fitting = training
    yes, no = (dict.fromkeys(SIGNALS, value) for value in (True, False))
    kinds = [("tents wanted", yes), ("nice day", no), ("tents wanted", {}), ("tents wanted", {})]
    examples = [data.Example("", "", text, labels) for text, labels in kinds] * 1000
    table = fitting.tabulate(examples, np.zeros((len(examples), 4), np.float32))
    wanted, nice = fitting.predict(fitting.fit(table), table)[:2]
    assert wanted.min() > 0.8 and nice.max() < 0.2


@pytest.mark.parametrize("name", ["categories-resources.csv", "categories-factual.csv"])
def test_label_files_hold_only_distinct_ids_and_labels(name):
    header, *rows = csv.reader((TRAINING / "data" / name).read_text().splitlines())
    assert set(header[1:]) <= set(SIGNALS)
    assert len({row[0] for row in rows}) == len(rows) >= 1000
    assert all(len(row) == len(header) and row[0].isdigit() and set(row[1:]) <= {"0", "1"} for row in rows)


def test_training_without_the_data_is_refused(tmp_path):
    command = [sys.executable, TRAINING / "categories.py", tmp_path, "--output", tmp_path / "weights.npz"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2 and "lacks idrisi" in result.stderr
    assert not (tmp_path / "weights.npz").exists()
