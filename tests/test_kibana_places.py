import pytest
from hypothesis import given
from hypothesis import strategies as st

from crisisrank.kibana.places import Region, distances

ENGLAND = ["England", "Norwich", "Ely", "Peterborough", "Lincoln", "Skegness", "Spalding", "Grantham"]
MASSACHUSETTS = ["Massachusetts", "Watertown", "Somerville", "Cambridge", "Brookline", "Boston"]
PERU = ["Peru", "Arequipa", "Moquegua", "Tacna", "Ilo", "Omate"]


def region(names):
    return Region({"group": str(n), "locations": [name]} for n, name in enumerate(names))


def test_a_namesake_is_chosen_by_the_region():
    assert region(ENGLAND).place("Boston").country == "GB"
    assert region(MASSACHUSETTS).place("Boston").state == "MA"
    assert region(ENGLAND).place("Cambridge").country == "GB"
    assert region(MASSACHUSETTS).place("Cambridge").state == "MA"


def test_copies_of_a_post_do_not_move_the_region():
    posts = [{"group": name, "locations": [name]} for name in ENGLAND]
    viral = [{"group": "viral", "locations": ["Somerville"]}] * 5000
    assert Region(posts + viral).place("Boston").country == "GB"


@pytest.mark.parametrize("name", ["Moquegua", "MOQUEGUA", "Moquégua", "Moquegua, Peru", "Moquegua district"])
def test_spellings(name):
    town = region(PERU).place(name)
    assert distances([(town.lat, town.lon)], [(-17.19, -70.93)]) < 5


@pytest.mark.parametrize(
    "name",
    [
        "Peru",
        "USA",
        "Asia",
        "Texas",
        "Yunnan",
        "Springfield",
        "Watertown",
        "San José",
        "LOS",
        "Moquegua, Chile",
        "",
    ],
)
def test_no_point_for_an_area_or_in_doubt(name):
    assert region(PERU).place(name) is None


def test_a_great_city_needs_no_region():
    for names in ([], PERU):
        assert [region(names).place(name).country for name in ("London", "Singapore")] == ["GB", "SG"]


@given(st.lists(st.text(max_size=12) | st.sampled_from(PERU + ENGLAND), max_size=8))
def test_any_names_in_any_order_give_the_same_places(names):
    forwards, backwards = region(names), region(names[::-1])
    assert [forwards.place(name) for name in names] == [backwards.place(name) for name in names]
