"""Dates and times, however a file spells them. Day and month are never guessed."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Any

from ...errors import CrisisrankError
from .options import DEFAULTS, ReadOptions
from .problems import Unreadable

_MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTHS = {name: f"{number:02}" for number, name in enumerate(_MONTH_NAMES, 1)}
_TWITTER = re.compile(rf"\w{{3}} ({'|'.join(_MONTHS)}) (\d\d) (\d\d:\d\d:\d\d) ([-+]\d\d)(\d\d) (\d{{4}})")
_UTC = re.compile(r"([1-9]\d{3}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.\d+)?(?:Z|\+00:00)")
_DAY_AND_CLOCK = re.compile(
    r"([^:]{6,30}?),? (?:@ )?(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?(?: ?([AP])M)?", re.IGNORECASE
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_YEAR_LAST = re.compile(r"(?<![\d:./+-])(\d\d?) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_OR_MONTH_NAME = re.compile(rf"^\d{{4}}|{'|'.join(_MONTHS)}", re.IGNORECASE)
_NOISE = re.compile(r"[@·]| - |\([A-Za-z ]+\)$|(?:GMT|UTC) ?(?=[-+]\d)")
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PDT": -7, "CET": 1, "CEST": 2}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_NOT_A_DATE = "they are not dates in a known spelling"


def parse_time(text: str, options: ReadOptions = DEFAULTS) -> str:
    """A typed time as UTC, in the form of `Post.created_at`. A date alone is its first second."""
    try:
        return read_time(text, options)[0]
    except Unreadable:
        raise CrisisrankError(
            f"{text!r} is not a time, or is ambiguous. Write it as 2015-04-27 or 2015-04-27T11:45+05:45."
        ) from None


def read_time(value: Any, options: ReadOptions) -> tuple[str, bool]:
    """The time as UTC, and whether the value named its own zone. Raises Unreadable."""
    try:
        if type(value) is str and (tweet := _TWITTER.fullmatch(value)):
            value = f"{tweet[6]}-{_MONTHS[tweet[1]]}-{tweet[2]}T{tweet[3]}{tweet[4]}:{tweet[5]}"
        if type(value) is str and (utc := _UTC.fullmatch(value)):
            datetime.fromisoformat(value)  # refuses 31 April
            return f"{utc[1]}T{utc[2]}Z", True
        time = value if isinstance(value, datetime) else _parse(str(value).strip(), options)
        zoned = time.tzinfo is not None
        if zoned or options.timezone:
            time = (time if zoned else time.replace(tzinfo=options.zone)).astimezone(UTC)
    except (ValueError, ArithmeticError):
        raise Unreadable(_NOT_A_DATE) from None
    if time.year < 1000:  # placeholders, such as 0001-01-01
        raise Unreadable(_NOT_A_DATE)
    return time.isoformat()[:19] + "Z", zoned


def settle_date_order(values: Iterable[Any], options: ReadOptions) -> ReadOptions:
    """The options with the date order that a column proves: 27/04/2015 settles its 03/05/2015."""
    dates = (match for value in values if (match := _YEAR_LAST.search(str(value))))
    orders = {_evident_order(int(date[1]), int(date[3])) for date in dates} - {None}
    return (
        replace(options, date_order=orders.pop()) if len(orders) == 1 and not options.date_order else options
    )


def _evident_order(first: int, second: int) -> str | None:
    return "dmy" if second <= 12 < first <= 31 else "mdy" if first <= 12 < second <= 31 else None


def _parse(text: str, options: ReadOptions) -> datetime:
    if len(text) > 100:
        raise ValueError(text)
    if _NUMBER.fullmatch(text):
        return _from_number(text)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _from_day_and_clock(text, options) or _from_words(text, options)


def _from_day_and_clock(text: str, options: ReadOptions) -> datetime | None:
    """Reading words is slow and a file has few distinct days, so the day is read apart and remembered."""
    if not (match := _DAY_AND_CLOCK.fullmatch(text)):
        return None
    day, hour, half = _from_words(match[1], options), int(match[2]), match[5]
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half in "Pp")
    return datetime(day.year, day.month, day.day, hour, int(match[3]), int(match[4] or 0), 0, day.tzinfo)


def _from_number(text: str) -> datetime:
    number = float(text.replace(",", "."))
    if 25_000 < number < 80_000:  # a spreadsheet's count of days
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if len(text) in (8, 14) and text.isdigit():
        return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")
    for per_second in (1, 10**3, 10**6, 10**9):
        if 5e8 < number / per_second < 5e9:
            return datetime.fromtimestamp(number // per_second, UTC)
    raise ValueError(text)


@lru_cache(maxsize=4096)
def _from_words(text: str, options: ReadOptions) -> datetime:
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name in _ZONE_HOURS:
            return timezone(timedelta(hours=_ZONE_HOURS[name]))
        if name and not options.timezone:
            raise Unreadable("a zone's abbreviation can mean several zones; use --timezone")
        return None

    text = _NOISE.sub(" ", unicodedata.normalize("NFKC", text)).strip(" '")
    if not _YEAR_OR_MONTH_NAME.search(text):
        text = _year_first(text, options)
    # A part that the text lacks is taken from the default, so it differs between the two.
    one, other = (parser.parse(text, default=datetime(n, n, n), tzinfos=zone) for n in (1, 3))
    if one != other:
        raise ValueError(text)
    return one


def _year_first(text: str, options: ReadOptions) -> str:
    date = _YEAR_LAST.search(text)
    if not date:
        raise ValueError(text)
    first, second, year = int(date[1]), int(date[3]), date[4]
    order = options.date_order or _evident_order(first, second)
    if not order and first != second and max(first, second) <= 12:
        raise Unreadable("day and month cannot be told apart; use --date-order dmy or mdy")
    day, month = (first, second) if order == "dmy" else (second, first)
    checked = datetime(int(year if len(year) == 4 else "20" + year), month, day)
    return f"{checked.date()} {text[: date.start()]} {text[date.end() :]}"
