from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import json_lines, load

from crisisrank.errors import CrisisrankError
from crisisrank.indexer.readers import ReadOptions, parse_time

SPELLINGS = [
    "%Y-%m-%dT%H:%M:%S.%fZ",
    "%Y-%m-%d %H:%M:%S UTC",
    "%Y/%m/%d %H:%M:%S",
    "%Y%m%d%H%M%S",
    "%a %b %d %H:%M:%S +0000 %Y",
    "%a, %d %b %Y %H:%M:%S GMT",
    "%b %d, %Y @ %H:%M:%S.000",
    "%d %B %Y, %I:%M:%S %p",
    "%d-%b-%Y %H:%M:%S",
    "%I:%M:%S %p · %b %d, %Y",
]
times = st.datetimes(datetime(2006, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC))


@given(times)
def test_every_spelling_gives_the_same_time(time):
    expected = f"{time:%Y-%m-%dT%H:%M:%SZ}"
    seconds = int(time.timestamp())
    for text in [*map(time.strftime, SPELLINGS), str(seconds), f"{seconds}123"]:
        assert parse_time(text) == expected, text


@given(times, st.sampled_from("/.-"), st.sampled_from(["dmy", "mdy"]))
def test_day_and_month_are_never_guessed(time, mark, order):
    text = time.strftime(mark.join(f"%{part}" for part in order.replace("y", "Y")) + " %H:%M")
    expected = f"{time:%Y-%m-%dT%H:%M:00Z}"
    assert parse_time(text, ReadOptions(date_order=order)) == expected
    if time.day > 12 or time.day == time.month:
        assert parse_time(text) == expected
    else:
        with pytest.raises(CrisisrankError, match="ambiguous"):
            parse_time(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2015-04-27 11:45", "2015-04-27T06:00:00Z"),
        ("2015-04-27 11:45Z", "2015-04-27T11:45:00Z"),
        ("27 Apr 2015 11:45 EDT", "2015-04-27T15:45:00Z"),
        ("Mon Apr 27 2015 11:45:00 GMT+0200 (CEST)", "2015-04-27T09:45:00Z"),
        ("Mon Apr 27 11:45:00 -0330 2015", "2015-04-27T15:15:00Z"),
        ("42121.5", "2015-04-27T06:15:00Z"),
    ],
)
def test_timezone_applies_only_to_times_that_name_none(text, expected):
    assert parse_time(text, ReadOptions(timezone="Asia/Kathmandu")) == expected


@pytest.mark.parametrize(
    "text",
    ["yesterday", "Apr 27", "11:45", "Apr 2015 11:45", "2015-04-31T00:00:00Z", "27 Apr 2015 11:45 IST", "7"],
)
def test_a_bad_or_partial_date_costs_only_the_date(text):
    loaded = load(json_lines({"id": "1", "text": "a", "date": text}))
    assert loaded.times == [None] and "dates were dropped" in loaded.notes


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize(
    ("others", "expected"),
    [
        (["27/04/2015"], "2015-05-03T00:00:00Z"),
        (["04/27/2015"], "2015-03-05T00:00:00Z"),
        (["27/04/2015", "04/27/2015"], None),
        (["04/05/2015"], None),
    ],
)
def test_other_dates_of_the_file_can_prove_the_order(as_json, others, expected):
    dates = ["03/05/2015", *others]
    lines = json_lines(*({"text": "due 13/01/2015", "date": date} for date in dates))
    loaded = load(lines if as_json else "text,date\n" + "".join(f"a,{date}\n" for date in dates))
    assert loaded.times[0] == expected
    assert ("--date-order" in loaded.notes) == (expected is None)


@pytest.mark.parametrize("option", ["timezone", "date_order", "encoding"])
def test_a_wrong_option_is_refused_by_name(option):
    with pytest.raises(CrisisrankError, match=option.replace("_", "-")):
        ReadOptions(**{option: "nonsense"})
