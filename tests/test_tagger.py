import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crisisrank.errors import CrisisrankError
from crisisrank.language.cleaning import clean
from crisisrank.language.minilm import load_minilm
from crisisrank.language.tagger import Names, load_tagger
from crisisrank.language.tagger_head import BEGIN, INSIDE, LABELS, OUTSIDE, REACH, spans

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def tagger():
    return load_tagger()


def tag(tagger, *texts):
    cleaned = [clean(text) for text in texts]
    return tagger.tag(cleaned, load_minilm().read(cleaned))


@pytest.mark.parametrize(
    ("text", "locations", "organizations"),
    [
        ("Red Cross trucks are on the way to Arequipa", ["Arequipa"], ["Red Cross"]),
        ("Indian Army and NDRF pull 12 from the rubble in Gangtok", ["Gangtok"], ["Indian Army", "NDRF"]),
        ("FEMA inspectors arrive in Grand Forks on Monday", ["Grand Forks"], ["FEMA"]),
        ("Thanks to @UNICEF we have clean water again", [], ["UNICEF"]),
        ("no power in tromso and the red cross has not come", ["tromso"], ["red cross"]),
        ("BRIDGE DOWN IN AREQUIPA, STAY AWAY", ["AREQUIPA"], []),
        ("Houses are shaking again #TunisiaEarthquake", ["Tunisia"], []),
        ("Such terrible news #PrayForUganda", ["Uganda"], []),
        ("the water keeps rising #ugandafloods", ["uganda"], []),
        ("Floods in Uganda. Please help the people of #uganda", ["Uganda"], []),
        ("Hurricane Nadia is getting stronger, says Peter Wilson", [], []),
        ("We need water, blankets and baby food", [], []),
    ],
)
def test_finds_names(tagger, text, locations, organizations):
    assert tag(tagger, text) == [Names(locations, organizations)]


def test_names_do_not_depend_on_the_batch_or_thread(tagger):
    posts = (ROOT / "examples" / "sample.jsonl").read_text("utf-8").splitlines()[:80]
    texts = [json.loads(post)["text"] for post in posts] + ["Flooding in New", "", "York is flooded"]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: tag(tagger, text)[0], texts))
    assert tag(tagger, *texts) == alone == tag(tagger, *reversed(texts))[::-1]
    assert sum(bool(names.locations) for names in alone) > 20


def test_empty_texts_have_no_names(tagger):
    assert tag(tagger) == []
    assert tag(tagger, "", "🙏") == [Names([], [])] * 2


def test_finds_a_name_far_into_a_long_text(tagger):
    [names] = tag(tagger, "The water is still rising. " * 100 + "Roads are closed in Uganda.")
    assert names.locations == ["Uganda"]


def test_finds_latin_names_among_other_scripts(tagger):
    results = tag(
        tagger, "भूकंप! Earthquake in Gangtok", "地震 earthquake hits Nagano", "زلزال floods in Tunisia"
    )
    assert [names.locations for names in results] == [["Gangtok"], ["Nagano"], ["Tunisia"]]


@given(
    st.lists(
        st.text(max_size=8) | st.sampled_from(["in Lima", "UNICEF", "#perufloods", "\u200d"]), max_size=6
    )
)
def test_names_are_distinct_parts_of_the_cleaned_text(tagger, parts):
    text = " ".join(parts)
    [names] = tag(tagger, text)
    for found in (names.locations, names.organizations):
        assert all(name and name == name.strip() and name in clean(text) for name in found)
        assert len({name.casefold() for name in found}) == len(found)


@given(st.lists(st.lists(st.sampled_from(LABELS), max_size=6), min_size=1, max_size=5))
def test_spans_follow_certain_labels_and_stay_in_their_posts(posts):
    expected = []
    for number, labels in enumerate(posts):
        for at, label in enumerate(labels):
            if label == INSIDE and at and labels[at - 1] != OUTSIDE:
                expected[-1] = (number, expected[-1][1], at + 1)
            elif label != OUTSIDE:
                expected.append((number, at, at + 1))
    rows = [label for labels in posts for label in [*labels, *[BEGIN] * REACH]][:-REACH]
    chances = np.eye(len(LABELS), dtype=np.float32)[rows]
    assert list(spans(chances, list(map(len, posts)), 0.5)) == expected


def test_the_default_tagger_loads_no_spacy():
    script = "import sys; from crisisrank.language.tagger import load_tagger as load; print(load().name, *sys.modules)"
    name, *modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert name == "tweet"
    assert not {"spacy", "torch", "onnx"} & set(modules)


def test_an_installed_spacy_pipeline():
    pytest.importorskip("en_core_web_sm", reason="the spaCy pipeline en_core_web_sm is not installed")
    tagger = load_tagger("en_core_web_sm")
    assert tagger.name == "en_core_web_sm"
    assert tag(tagger, "Microsoft sent aid to France", "") == [
        Names(["France"], ["Microsoft"]),
        Names([], []),
    ]


def test_a_spacy_pipeline_in_a_folder(tmp_path):
    import spacy

    pipeline = spacy.blank("en")
    patterns = [{"label": "LOC", "pattern": "Ward 9"}, {"label": "ORG", "pattern": "Boat Club"}]
    pipeline.add_pipe("entity_ruler").add_patterns(patterns)
    pipeline.to_disk(tmp_path)
    assert tag(load_tagger(str(tmp_path)), "Boat Club is in Ward 9") == [Names(["Ward 9"], ["Boat Club"])]


def test_a_pipeline_without_entities_is_refused(tmp_path):
    import spacy

    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(CrisisrankError, match="finds no entities"):
        load_tagger(str(tmp_path))


@pytest.mark.parametrize("name", ["en_core_web_xxl", "numpy", ""])
def test_an_unknown_tagger_is_refused(name):
    with pytest.raises(CrisisrankError, match="not an installed spaCy pipeline"):
        load_tagger(name)


def test_without_spacy_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(CrisisrankError, match=r"crisisrank\[spacy\]"):
        load_tagger("en_core_web_sm")


def test_training_learns_its_examples_and_exports_them(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "training")
    from tagger_data import labelled
    from tagger_network import as_graph, fit, rows_of

    from crisisrank.language.tagger import TweetTagger

    text = "RT @a: soup from #BoatClub at the old mill"
    example = labelled(
        "test", text, [(1, text.index("Boat"), text.index(" at")), (0, text.index("old"), len(text))]
    )
    head = as_graph(fit([rows_of(example)] * 400))
    assert tag(TweetTagger(head), text) == [Names(["old mill"], ["Boat Club"])]
