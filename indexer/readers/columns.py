"""The usual names of columns and JSON keys, and the draft that a row or an object makes by them."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ..records import Record, Remark
from .drafts import Draft
from .options import ReadOptions
from .problems import where

# For each field of a Draft, best first. Case, spaces and punctuation do not count.
_NAMES = {
    "id": "id_str tweet_id status_id post_id id message_id doc_id docno",
    "text": "note_tweet.text extended_tweet.full_text full_text raw_content text tweet_text tweet post_text"
    " status_text message_text tweet_content content message body post rendered_content",
    "time": "created_at posted_time tweet_created_at created_utc datetime timestamp date published_at"
    " posted_at created tweet_time tweet_date created_time published timestamp_ms time",
    "author": "screen_name user.screen_name author.username user.username username author_handle handle"
    " from_user author user",
    "author_id": "author_id user.id_str user_id_str user_id author.id from_user_id_str",
    "url": "tweet_url status_url post_url permalink url link",
    "lang": "lang language tweet_language",
    "hashtags": "hashtags",
    "lat": "lat latitude geo.lat geo.latitude",
    "lon": "lon lng long longitude geo.lon geo.longitude",
    "point": "coordinates geo",
    "place": "place.full_name geo.full_name place_name place",
}
_NO_VALUE = frozenset({"", "-", "NA", "N/A", "n/a", "#N/A", "nan", "NaN", "null", "NULL", "None"})
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?", re.IGNORECASE)


@lru_cache(maxsize=4096)
def plain_name(name: object) -> str:
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", str(name)[:200])).casefold()


_PLAIN_NAMES = {field: [plain_name(name) for name in names.split()] for field, names in _NAMES.items()}


@lru_cache(maxsize=256)
def fields_of(keys: tuple[str, ...]) -> dict[str, list[str]]:
    """The keys that may hold each field, best first."""
    spellings: dict[str, list[str]] = {}
    for key in keys:
        spellings.setdefault(plain_name(key), []).append(key)
    found = {
        field: [key for name in names for key in spellings.get(name, ())]
        for field, names in _PLAIN_NAMES.items()
    }
    return {field: candidates for field, candidates in found.items() if candidates}


def draft_of(value: Mapping[str, Any], fields: dict[str, list[str]] | None = None) -> Draft:
    draft = Draft()
    fields = fields or fields_of(tuple(value))
    for field, keys in fields.items():
        for key in keys:
            found = value[key]
            if _holds(field, found):
                setattr(draft, field, found)
                if found != "":  # an empty text gives way to another column's
                    break
    if isinstance(draft.author, dict):
        user = draft.author
        draft.author = (
            user.get("screen_name") or user.get("username") or user.get("handle") or user.get("name")
        )
        draft.author_id = user.get("id_str") or user.get("id") or draft.author_id
    if isinstance(draft.place, dict):
        draft.place = draft.place.get("full_name") or draft.place.get("fullName") or draft.place.get("name")
    if draft.time and len(fields["time"]) > 1:
        _join_date_and_clock(draft, value[fields["time"][-1]])
    return draft


def _holds(field: str, value: Any) -> bool:
    if isinstance(value, str):
        return field == "text" or value.strip() not in _NO_VALUE
    if field == "text":
        return type(value) in (int, float)
    return value is not None and value == value  # NaN is how pandas writes "none"


def _join_date_and_clock(draft: Draft, clock: Any) -> None:
    date = str(draft.time).removesuffix(" 00:00:00")
    if ":" not in date and not date.isdigit() and _CLOCK.fullmatch(str(clock)):
        draft.time = f"{date} {clock}"


def apply_named_columns(
    draft: Draft, value: Mapping[str, Any], options: ReadOptions, source: str, line: int | None
) -> list[Record]:
    """Put the values of the columns that the user named in the draft, and remark on those that are absent."""
    remarks: list[Record] = []
    for field, name in options.columns.items():
        try:
            found = _look_up(value, name)
        except LookupError:
            found = None
            remarks.append(
                Remark(f"records have no {name!r}, which --{field}-column names", where(source, line))
            )
        setattr(draft, field, found if _holds(field, found) else None)
    return remarks


def _look_up(value: Any, path: str) -> Any:
    if isinstance(value, list) and path.isdecimal():
        return value[int(path)]
    if not isinstance(value, Mapping):
        raise KeyError(path)
    if path in value:
        return value[path]
    for key in value:
        if plain_name(key) == plain_name(path):
            return value[key]
    outer, dot, inner = path.partition(".")
    if not dot:
        raise KeyError(path)
    return _look_up(_look_up(value, outer), inner)
