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
_EXPORT_KEYS = frozenset({"id", "text", "clean_text", "has_location"})  # other tools have a clean_text too
_ODD_SHAPE = (AttributeError, LookupError, TypeError, ValueError, RecursionError)


def read_mapping(
    value: Mapping[str, Any], options: ReadOptions = DEFAULTS, source: str = "input", line: int | None = None
) -> Iterator[Record]:
    """The records in one parsed JSON object."""
    return iter(_Reader(options, source, line).read(dict(value), twitter.NO_INCLUDES, 0))


def read_json(values: Iterable[Scanned], source: str, options: ReadOptions) -> Iterator[Record]:
    reader = _Reader(options, source, None)
    for line, raw, value in values:
        try:
            if isinstance(value, Unreadable):
                raise value
            check_decoded(raw)
        except Unreadable as error:
            yield rejected(source, line, error, raw)
        else:
            reader.line, reader.raw = line, raw
            yield from reader.read(value, twitter.NO_INCLUDES, 0)


class _Reader:
    def __init__(self, options: ReadOptions, source: str, line: int | None) -> None:
        self.line, self.raw = line, ""
        self._options, self._source = options, source

    def read(self, value: Any, includes: twitter.Includes, depth: int) -> list[Record]:
        """A fault costs the innermost object that has it, so one bad post does not lose its page."""
        try:
            if not isinstance(value, dict):
                raise Unreadable("not a JSON object")
            found = _recognise(value, includes)
            return self._read_post(found, value, includes, depth) if isinstance(found, Draft) else [found]
        except Unreadable as error:
            return [self._reject(error, value, depth)]
        except _ODD_SHAPE as error:
            return [self._reject(f"a field is missing or of the wrong kind ({error})", value, depth)]

    def _read_post(
        self, draft: Draft, value: dict[str, Any], includes: twitter.Includes, depth: int
    ) -> list[Record]:
        remarks: list[Record] = []
        if self._options.columns:
            remarks = apply_named_columns(draft, value, self._options, self._source, self.line)
        if (draft.id is None or draft.text is None) and _is_wrapper(draft, value):
            if "includes" in value:
                includes = twitter.Includes.of(value["includes"])
            return self._read_each(_wrapped(value), includes, depth + 1)
        if draft.text is not None:
            return remarks + finish(draft, self._options, self._source, self.line)
        if twitter.is_empty_page(value) or bluesky.is_placeholder(value):
            return [Notice()]
        if rows := _rows(value):
            return self._read_each(rows, includes, depth + 1)
        keys = ", ".join(map(str, value))
        raise Unreadable(
            f"the record has no text; if one of its keys ({keys:.200}) holds it, use --text-column"
        )

    def _read_each(self, values: list[Any], includes: twitter.Includes, depth: int) -> list[Record]:
        if depth > MAX_WRAPPERS:
            raise Unreadable(f"posts are nested more than {MAX_WRAPPERS} deep")
        return [record for value in values for record in self.read(value, includes, depth)]

    def _reject(self, reason: object, value: Any, depth: int) -> Record:
        raw = self.raw
        if depth or not raw:
            try:
                raw = json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
            except (ValueError, RecursionError):
                raw = self.raw
        return rejected(self._source, self.line, reason, raw)


def _wrapped(value: dict[str, Any]) -> list[Any]:
    found = []
    for key in (*_WRAPPERS, "parent") if "post" in value else _WRAPPERS:
        inner = value.get(key)
        found += inner if isinstance(inner, list) else [inner] if isinstance(inner, dict) else []
    if isinstance(names := value.get("columns"), list):  # pandas' "split"
        return [dict(zip(names, row, strict=True)) if isinstance(row, list) else row for row in found]
    return found


def _rows(value: dict[str, Any]) -> list[Any]:
    """The posts of an object whose keys are numbers, or of one that holds a table column by column, as pandas does."""
    if not all(isinstance(part, dict) for part in value.values()):
        return []
    if all(str(key).isdigit() for key in value):
        return [{"id": key} | post if len(str(key)) > 9 else post for key, post in value.items()]
    rows: dict[str, dict[str, Any]] = {}
    for name, column in value.items():
        for number, cell in column.items():
            rows.setdefault(number, {})[name] = cell
    return list(rows.values()) if all(str(number).isdigit() for number in rows) else []


def _is_wrapper(draft: Draft, value: Mapping[str, Any]) -> bool:
    """A page may have a "message" of its own, and a post without text may have an empty list of replies."""
    if draft.text is not None:
        lists = (value[key] for key in _WRAPPERS if key != "replies" and isinstance(value.get(key), list))
        return any(items and _has_text(items[0]) for items in lists)
    parts = [value[key] for key in _WRAPPERS if isinstance(value.get(key), dict | list)]
    return any(parts) or (bool(parts) and draft.id is None)


def _has_text(value: Any) -> bool:
    return isinstance(value, dict) and draft_of(value).text is not None


def _exported(document: Mapping[str, Any]) -> Draft:
    draft = Draft(time=document.get("created_at"), point=document.get("geo"), verbatim=True)
    for field in ("id", "text", "author", "author_id", "url", "lang", "hashtags", "place"):
        setattr(draft, field, document.get(field))
    return draft


def _recognise(value: Mapping[str, Any], includes: twitter.Includes) -> Draft | Record:
    """A notice, or a draft. The draft has no text when the object is not a post."""
    if value.keys() >= _EXPORT_KEYS:
        return _exported(value)
    draft = draft_of(value)
    if mastodon.is_status(value):
        mastodon.complete(draft, value)
    elif draft.text is not None:
        twitter.complete(draft, value, includes)
    else:
        return twitter.notice(value) or bluesky.read(value) or mastodon.read_event(value) or draft
    return draft
