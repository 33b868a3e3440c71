"""A post's values as a file spelt them, and the checks that make a Post of them."""

import re
from dataclasses import dataclass
from typing import Any

from ..records import Post, Record, Remark
from .ids import RoundedId, content_id, exact_id
from .limits import MAX_LABEL_CHARACTERS, MAX_POST_CHARACTERS
from .options import ReadOptions
from .points import point_of
from .problems import Unreadable, where
from .times import read_time

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_HANDLE = re.compile(r"\w+")
_WEB_LINK = re.compile(r"https?://[^\s\x00-\x1f]+", re.IGNORECASE)


@dataclass(slots=True)
class Draft:
    id: Any = None
    text: Any = None
    time: Any = None
    author: Any = None
    author_id: Any = None
    url: Any = None
    lang: Any = None
    hashtags: Any = None
    lat: Any = None
    lon: Any = None
    point: Any = None  # latitude and longitude in one value
    place: Any = None
    verbatim: bool = False  # the text is free of Twitter's escapes, and may be empty
    is_tweet: bool = False  # so a link can be made from its id
    id_is_rounded: bool = False  # as the other ids of its column show


def finish(draft: Draft, options: ReadOptions, source: str, line: int | None) -> list[Record]:
    """The post, then a remark for each value that was assumed or dropped. Raises Unreadable."""
    notes: list[tuple[str, Any]] = []
    post = Post("", _text(draft))
    if draft.time is not None:
        _add_time(post, draft, options, notes)
    if draft.point is not None or draft.lat is not None or draft.lon is not None:
        _add_point(post, draft, notes)
    if draft.author or draft.author_id or draft.url or draft.lang or draft.place or draft.hashtags:
        _add_labels(post, draft, notes)
    _add_id(post, draft, notes)
    records: list[Record] = [post]
    for message, value in notes:
        records.append(Remark(message, where(source, line, value)))
    return records


def _text(draft: Draft) -> str:
    text = draft.text
    if type(text) in (int, float):
        text = str(text)
    if not isinstance(text, str) or not (draft.verbatim or text.strip()):
        raise Unreadable("the post has no text")
    if len(text) > MAX_POST_CHARACTERS:
        raise Unreadable(f"the post is longer than {MAX_POST_CHARACTERS:,} characters")
    if "&" in text and not draft.verbatim:
        text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return _whole(text)


def _whole(text: str) -> str:
    """Without the half emoji that cutting a text at 140 UTF-16 units leaves."""
    return text if text.isascii() else _HALF_CHARACTER.sub("", text)


def _add_time(post: Post, draft: Draft, options: ReadOptions, notes: list[tuple[str, Any]]) -> None:
    try:
        post.created_at, zoned = read_time(draft.time, options)
    except Unreadable as error:
        notes.append((f"dates were dropped: {error}", draft.time))
    else:
        if not zoned:
            zone = options.timezone or "UTC (see --timezone)"
            notes.append((f"times that name no zone were read as {zone}", draft.time))


def _add_point(post: Post, draft: Draft, notes: list[tuple[str, Any]]) -> None:
    given = draft.point if draft.lat is None and draft.lon is None else {"lat": draft.lat, "lon": draft.lon}
    try:
        post.geo = point_of(given)
    except Unreadable as error:
        notes.append((f"points were dropped: {error}", given))


def _add_labels(post: Post, draft: Draft, notes: list[tuple[str, Any]]) -> None:
    for field in ("author", "author_id", "url", "lang", "place"):
        value = getattr(draft, field)
        if value is not None:
            setattr(post, field, _label(value, notes))
    if post.author and not draft.verbatim:
        post.author = post.author.removeprefix("@")
    if post.url and not _WEB_LINK.fullmatch(post.url):
        notes.append(("links that are not http or https were dropped", post.url))
        post.url = None
    if isinstance(draft.hashtags, list):
        post.hashtags = [label.lstrip("#") for tag in draft.hashtags if (label := _label(tag, notes))]


def _label(value: Any, notes: list[tuple[str, Any]]) -> str | None:
    if type(value) is int:
        value = str(value)
    if not isinstance(value, str):
        return None
    if len(value) > MAX_LABEL_CHARACTERS:
        notes.append((f"names and links of over {MAX_LABEL_CHARACTERS:,} characters were dropped", value))
        return None
    return _whole(value).strip() or None


def _add_id(post: Post, draft: Draft, notes: list[tuple[str, Any]]) -> None:
    try:
        if draft.id_is_rounded:
            raise RoundedId
        post.id = _whole(exact_id(draft.id))
    except RoundedId:
        notes.append(("a spreadsheet rounded the ids, so posts got ids derived from their content", draft.id))
    if not post.id:
        post.id = content_id(post.text, post.created_at or draft.time, post.author)
    elif draft.is_tweet and not post.url and post.id.isdigit():
        handle = post.author if post.author and _HANDLE.fullmatch(post.author) else "i"
        post.url = f"https://twitter.com/{handle}/status/{post.id}"
