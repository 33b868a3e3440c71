import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crisisrank.language.cleaning import clean, copy_key, hashtags, is_cut_from
from crisisrank.language.terms import MAX_TERM_LENGTH, phone_terms, terms

sentences = st.lists(st.sampled_from("Water need tents Gorkha 300 café पानी road".split()), min_size=1).map(
    " ".join
)
anything = st.lists(st.text(max_size=5) | st.sampled_from(["#", "@", "RT ", "http://", "&#", ";", "…"])).map(
    "".join
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @desk: @a @b Need water 🙏 https://t.co/x", "Need water"),
        (
            "#RoadClosed says @Red_Cross #NSWFires #flood2013",
            "Road Closed says Red Cross NSW Fires flood 2013",
        ),
        ("Rice &amp; oil, rice&parathas", "Rice & oil, rice&parathas"),
        ("Awww.so sad www.example.org", "Awww.so sad"),
        ("Bridge is down htt…", "Bridge is down ..."),
        ("ＷＡＴＥＲ\u00a0at 40°\x00", "WATER at 40°"),
        ("#गोरखा पानी", "गोरखा पानी"),
        ("https://t.co/x 🙏 !!", ""),
        ("@someone", ""),
        ("help" + "\u0301\u0316" * 20_000, "help"),
    ],
    ids=lambda value: value[:20],
)
def test_clean(text, expected):
    assert clean(text) == expected


def test_hashtags_are_words_outside_links():
    assert hashtags("#Flood #1 a#b &#x27; http://x.org/#top #गोरखा #Flood #2015eq") == [
        "Flood",
        "गोरखा",
        "2015eq",
    ]


@given(anything)
def test_any_text_cleans_to_one_line_without_control_codes(text):
    cleaned = clean(text)
    assert cleaned == " ".join(cleaned.split())
    assert not any(unicodedata.category(character) in ("Cc", "Cs") for character in cleaned)
    assert all(f"#{tag}" in text for tag in hashtags(text))


@given(sentences)
def test_copies_share_a_key_and_other_texts_do_not(text):
    copies = [
        f"RT @desk: {text}",
        f"{text.upper()}!! http://t.co/x via @desk",
        unicodedata.normalize("NFD", text),
    ]
    assert {copy_key(copy) for copy in copies} == {copy_key(text)}
    assert copy_key(f"no {text}") != copy_key(text)


@given(sentences, st.integers(1, 60), st.sampled_from(["…", "...", "… https://t.co/x"]))
def test_a_cut_text_is_known_by_its_ellipsis(text, length, ellipsis):
    assert is_cut_from(f"RT @desk: {text[:length]}{ellipsis}", text)
    assert not is_cut_from(text[:length], text)
    assert not is_cut_from(f"Other {text[:length]}{ellipsis}", text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT The tents are needed at http://t.co/x", ["tent", "need"]),
        ("Café cafe CAFÉS", ["cafe"]),
        ("#RoadClosed", ["road", "close", "roadclos"]),
        ("who is WHO", ["who"]),
        ("#गोरखा पानी", ["गोरखा", "पानी"]),
        ("需要水", ["需", "要", "水"]),
        ("🙏 !!", []),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize("number", ["9841234567", "+977 984-123-4567", "(984) 123.4567", "९८४१२३४५६७"])
def test_a_phone_number_matches_however_it_is_written(number):
    assert "tel:1234567" in phone_terms(f"call {number} now")


@given(anything)
def test_terms_are_distinct_short_words(text):
    found = terms(text)
    assert len(set(found)) == len(found)
    assert all(0 < len(term) <= MAX_TERM_LENGTH and term == term.strip() for term in found)
