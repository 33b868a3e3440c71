"""Recognises what a JSON object is: a post of some platform, a notice, or a page of them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..records import Notice, Record
from . import bluesky, mastodon, twitter
from .columns import apply_named_columns, draft_of
from .drafts import Draft, finish
from .json_values import Scanned
from .limits import MAX_WRAPPERS
from .options import DEFAULTS, ReadOptions
from .problems import Unreadable, check_decoded, rejected

# Keys under which APIs and tools put a post, or a list of posts.
_WRAPPERS = (
    *("tweet", "post", "thread", "status", "_source", "data", "tweets", "statuses", "posts", "feed"),
    *("results", "items", "records", "messages", "hits", "ancestors", "descendants", "replies"),
)
_ODD_SHAPE = (AttributeError, LookupError, TypeError, ValueError, RecursionError)


def read_mapping(
    value: Mapping[str, Any], options: ReadOptions = DEFAULTS, source: str = "input", line: int | None = None
) -> Iterator[Record]:
    """The records in one parsed JSON object."""
    return _Reader(options, source, line).read(value, twitter.NO_INCLUDES, 0)


def read_json(values: Iterable[Scanned], source: str, options: ReadOptions) -> Iterator[Record]:
    for line, raw, value in values:
        try:
            if isinstance(value, Unreadable):
                raise value
            check_decoded(raw)
        except Unreadable as error:
            yield rejected(source, line, error, raw)
        else:
            yield from _Reader(options, source, line, raw).read(value, twitter.NO_INCLUDES, 0)


class _Reader:
    def __init__(self, options: ReadOptions, source: str, line: int | None, raw: str = "") -> None:
        self._options, self._source, self._line, self._raw = options, source, line, raw

    def read(self, value: Any, includes: twitter.Includes, depth: int) -> Iterator[Record]:
        """A fault costs the innermost object that has it, so one bad post does not lose its page."""
        try:
            if not isinstance(value, Mapping):
                raise Unreadable("not a JSON object")
            found = _recognise(value, includes)
            if isinstance(found, Draft):
                yield from self._read_post(found, value, includes, depth)
            else:
                yield found
        except Unreadable as error:
            yield self._reject(error, value, depth)
        except _ODD_SHAPE as error:
            yield self._reject(f"a field is missing or of the wrong kind ({error})", value, depth)

    def _read_post(
        self, draft: Draft, value: Mapping[str, Any], includes: twitter.Includes, depth: int
    ) -> list[Record] | Iterator[Record]:
        remarks = apply_named_columns(draft, value, self._options, self._source, self._line)
        if _is_wrapper(draft, value):
            return self._read_wrapped(value, includes, depth + 1)
        if draft.text is not None:
            return remarks + finish(draft, self._options, self._source, self._line)
        if twitter.is_empty_page(value) or bluesky.is_placeholder(value):
            return [Notice()]
        keys = ", ".join(map(str, value))
        raise Unreadable(
            f"the record has no text; if one of its keys ({keys:.200}) holds it, use --text-column"
        )

    def _read_wrapped(
        self, value: Mapping[str, Any], includes: twitter.Includes, depth: int
    ) -> Iterator[Record]:
        if depth > MAX_WRAPPERS:
            raise Unreadable(f"posts are nested more than {MAX_WRAPPERS} deep")
        if "includes" in value:
            includes = twitter.Includes.of(value["includes"])
        for key in (*_WRAPPERS, "parent") if "post" in value else _WRAPPERS:
            inner = value.get(key)
            if isinstance(inner, Mapping | list):
                for item in inner if isinstance(inner, list) else [inner]:
                    yield from self.read(item, includes, depth)

    def _reject(self, reason: object, value: Any, depth: int) -> Record:
        raw = self._raw
        if depth or not raw:
            try:
                raw = json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
            except (ValueError, RecursionError):
                raw = self._raw
        return rejected(self._source, self._line, reason, raw)


def _is_wrapper(draft: Draft, value: Mapping[str, Any]) -> bool:
    """A page may have a "message" of its own, and a post without text may have an empty list of replies."""
    if draft.id is not None and draft.text is not None:
        return False
    if draft.text is not None:
        lists = (value[key] for key in _WRAPPERS if key != "replies" and isinstance(value.get(key), list))
        return any(items and _has_text(items[0]) for items in lists)
    parts = [value[key] for key in _WRAPPERS if isinstance(value.get(key), Mapping | list)]
    return any(parts) or (bool(parts) and draft.id is None)


def _has_text(value: Any) -> bool:
    return isinstance(value, Mapping) and draft_of(value).text is not None


def _recognise(value: Mapping[str, Any], includes: twitter.Includes) -> Draft | Record:
    """A notice, or a draft. The draft has no text when the object is not a post."""
    draft = draft_of(value)
    if "clean_text" in value and "text" in value:  # our own export
        draft.verbatim = True
    elif mastodon.is_status(value):
        mastodon.complete(draft, value)
    elif draft.text is not None:
        twitter.complete(draft, value, includes)
    else:
        return twitter.notice(value) or bluesky.read(value) or mastodon.read_event(value) or draft
    return draft
