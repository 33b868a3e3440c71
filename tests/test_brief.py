"""Reading a topic, which needs no index."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crisisrank.mappings.fields import SIGNAL_NAMES
from crisisrank.search import Topic, load_topics
from crisisrank.search.brief import read_brief
from crisisrank.search.cues import relief_share, signal_weights
from crisisrank.search.lookup import looked_up
from crisisrank.search.question import MAX_QUERY_LENGTH

PIECES = [
    *' ,.;-\n"“’#@(1é\u0301',
    *("not", "n't", "do not", "is", "relevant", "but", "without", "except", "name", "specific", "place"),
    *("the", "no", "need not", "available", "e.g.", "identif", "posts", "Water", "पानी", "555 0142"),
]


def narrated(narrative):
    return read_brief(Topic("t", "Floods", "", narrative))


def signals(topic):
    return signal_weights(read_brief(Topic.of(topic)), 0.75)


def test_the_words_about_judging_are_dropped():
    brief = read_brief(
        Topic(
            "t",
            "WHAT BRIDGES WERE CLOSED",
            "Identify the messages which describe closed bridges.",
            "A relevant post must mention a crossing, e.g. a ford. However, jokes would not be relevant.",
        )
    )
    assert brief.sought == ["BRIDGES CLOSED", "closed bridges", "crossing, a ford"]
    assert brief.excluded == ["jokes"]


def test_typed_words_are_kept_whole():
    assert read_brief(Topic.of("reports of posts down")).sought == ["reports of posts down"]


def test_a_topic_made_of_words_about_judging_keeps_its_title():
    assert read_brief(Topic("t", "Reports", "Find reports.")).sought == ["Reports"]


@pytest.mark.parametrize(
    "narrative",
    [
        "Posts about boats are relevant. Jokes are not relevant.",
        "Posts about boats are relevant. Jokes aren't relevant.",
        "Posts about boats are relevant. Jokes don’t count.",
        "Posts about boats are relevant. Jokes are not.",
        "Posts about boats are relevant; jokes are irrelevant.",
        "Posts about boats are relevant, but jokes are not relevant.",
        "Posts about boats are relevant, but not jokes.",
        "Jokes are not relevant, whereas posts about boats are.",
        "Find boats. Not relevant: jokes.",
        "Find boats. Ignore jokes.",
        "Find boats. Jokes should be excluded.",
        "Find boats. Jokes are off-topic.",
        "Find boats. Jokes are not enough.",
        "Find boats rather than jokes.",
    ],
)
def test_what_is_sought_and_what_is_excluded(narrative):
    brief = narrated(narrative)
    sought, excluded = " ".join(brief.sought).lower(), " ".join(brief.excluded).lower()
    assert "boats" in sought and "jokes" not in sought
    assert "jokes" in excluded and "boats" not in excluded


@pytest.mark.parametrize(
    "narrative",
    [
        "Posts that say the boats are not enough are relevant.",
        "A relevant post says that villages are left out when boats come.",
        "Find villages with people, not enough boats and no road.",
        "Not only ferries but boats count.",
    ],
)
def test_a_negation_in_the_subject_excludes_nothing(narrative):
    brief = narrated(narrative)
    assert brief.excluded == [] and "boats" in brief.narrative[0]


@pytest.mark.parametrize("typed", ["tents, not blankets", "tents but not blankets", "tents except blankets"])
def test_typed_words_may_have_an_exception(typed):
    brief = read_brief(Topic.of(typed))
    assert (brief.sought, brief.excluded) == (["tents"], ["blankets"])


def test_a_quotation_has_no_exception():
    assert read_brief(Topic.of('"food, not bombs"')).excluded == []


@pytest.mark.parametrize(
    ("narrative", "place", "organization"),
    [
        ("A relevant post must mention a specific location.", True, False),
        ("The village must be named.", True, False),
        ("Posts that do not name a place are not relevant.", True, False),
        ("Posts without the name of any NGO are not relevant.", False, True),
        ("A relevant post names a charity and gives the street.", True, True),
        ("A relevant post is about boats.", False, False),
        ("Posts about a particular district would also be relevant.", False, False),
        ("Posts about a specific company are not relevant.", False, False),
        ("A post need not name a place.", False, False),
        ("A specific location is not required.", False, False),
    ],
)
def test_whether_a_name_is_required(narrative, place, organization):
    brief = narrated(narrative)
    assert (brief.names_place, brief.names_organization) == (place, organization)
    assert brief.entities == ("any" if place or organization else "none")
    assert "need" not in signal_weights(brief, 0.75)


@pytest.mark.parametrize(
    "typed",
    ["need water", "shortage of fuel", "ran out of rice", "water not available", "no beds available"],
)
def test_a_need_counts_against_offers(typed):
    assert signals(typed)["need"] > 0 > signals(typed)["offer"]


@pytest.mark.parametrize(
    "typed", ["water available", "free meals", "where to get fuel", "who provides tents"]
)
def test_an_offer_counts_against_needs(typed):
    assert signals(typed)["offer"] > 0 > signals(typed)["need"]


def test_a_topic_may_ask_for_both_sides():
    weights = signals("tents needed or available")
    assert weights["need"] == weights["offer"] > 0


@pytest.mark.parametrize("typed", ["football results", "Needham", "Lackawanna", "Fleetwood", "Providence"])
def test_words_of_no_category_weight_no_signal(typed):
    assert signals(typed) == {}


def test_a_cue_counts_more_throughout_than_in_passing_and_against_when_excluded():
    throughout = signals(Topic("t", "Damage", "Find damaged roads.", "They may have collapsed."))
    in_passing = signals(Topic("t", "Roads", "Find roads.", "They may have collapsed."))
    excluded = signals(Topic("t", "Roads", "Find roads.", "Damage is not relevant."))
    assert throughout["damage"] > 4 * in_passing["damage"] > 0 > excluded["damage"]


@pytest.mark.parametrize(
    ("typed", "terms"),
    [
        ("Gorkha", ("gorkha",)),
        ("Needham", ("needham",)),
        ("khalsa aid", ("khalsa", "aid")),
        ("Children in Need", ("children", "need")),
        ("#missing", ("miss",)),
        ("call +977 1-4200105 today", ("tel:4200105",)),
        ('tents "red cross"', ("red", "cross")),
        ("«need water»", ("need", "water")),
        ("hospitals except Gorkha", ("hospit",)),
        ("need water", ()),
        ("deaths", ()),
        ('need 6" pipes and 8" valves', ()),
        ("people who walked down from remote hill villages yesterday evening", ()),
        (Topic("t", "Gorkha", "Find posts about Gorkha."), ()),
    ],
)
def test_which_words_are_looked_up(typed, terms):
    assert looked_up(Topic.of(typed)) == terms


@pytest.mark.parametrize("topic", load_topics(), ids=lambda topic: topic.id)
def test_every_bundled_topic_says_what_it_seeks_and_what_it_does_not(topic):
    brief = read_brief(topic)
    assert brief.title and brief.description and brief.narrative and brief.excluded
    assert "relevant" not in " ".join(brief.sought + brief.excluded)
    assert brief.names_organization == (topic.id == "responders")


texts = st.text(max_size=200) | st.lists(st.sampled_from(PIECES + [" "] * 20), max_size=60).map("".join)


@given(texts, texts, texts, st.integers(1, 100))
def test_any_text_can_be_read(title, description, narrative, repeats):
    topic = Topic("t", title, description, (narrative * repeats)[:MAX_QUERY_LENGTH])
    brief = read_brief(topic)
    assert all(part and part == part.strip() for part in brief.sought + brief.excluded)
    assert len("".join(brief.sought + brief.excluded)) <= 2 * len(topic.text)
    assert 0 <= relief_share(brief) <= 1
    weights = signal_weights(brief, 0.75)
    assert set(weights) <= set(SIGNAL_NAMES) and all(0 < abs(weight) < 7 for weight in weights.values())
    assert all(looked_up(Topic.of(title)))


READ_ALL = """
import json, resource, sys
from crisisrank.search import Topic
from crisisrank.search.brief import read_brief
from crisisrank.search.cues import signal_weights
from crisisrank.search.lookup import looked_up

resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for text in json.load(sys.stdin):
    for topic in (Topic("t", text), Topic("t", "", text, text + " is not relevant")):
        signal_weights(read_brief(topic), 1), looked_up(topic)
    print("read")
"""


def test_no_text_makes_the_patterns_backtrack():
    """A pattern that is quadratic in a run needs minutes for the longest of these, and its process is ended."""
    units = [piece if len(piece) == 1 else f"{piece} " for piece in PIECES]
    runs = [
        unit * (MAX_QUERY_LENGTH // len(unit)) for unit in [*units, ", ", "A. ", "1-", "name,", "identif"]
    ]
    runs += [unit * 100_000 for unit in ",. \n"]  # ten times the limit, so that the square tells
    runs += [f"{start} {unit * MAX_QUERY_LENGTH}" for start in ("do not", "name", "no") for unit in "-a"]
    done = subprocess.run(
        [sys.executable, "-c", READ_ALL],
        input=json.dumps([f"x {run}x" for run in runs]),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout.count("read")) == (0, len(runs)), done.stderr
