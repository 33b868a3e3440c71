"""The post inside another application's record."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .readers import ReadOptions
from .readers.drafts import Draft, finish
from .records import Record

_LAT_LON = re.compile(r"\s*([-+\d.]+)\s*,\s*([-+\d.]+)\s*(?:,[^,]*)?")


@dataclass(frozen=True)
class HostFields:
    """Where a record keeps each part of a post. A name such as `tweet.body` is read as Elasticsearch reads it."""

    text: str
    time: str | None = None
    author: str | None = None
    point: str | None = None
    lang: str | None = None
    url: str | None = None
    id: str | None = None  # for JSON Lines; in an index, a post's id is its _id
    options: ReadOptions = ReadOptions()  # its zone and date order apply to the time

    @property
    def named(self) -> list[str]:
        names = (self.text, self.time, self.author, self.point, self.lang, self.url, self.id)
        return [name for name in names if name is not None]

    def read(self, record: Mapping[str, Any], source: str, line: int | None = None) -> list[Record]:
        """The post and any remarks on it, or nothing when the record has no text. Raises Unreadable."""
        texts = _flat(list(values_at(record, self.text)))
        text = "\n".join(str(part) for part in texts if type(part) in (str, int, float))
        if not text.strip():
            return []
        parts = {
            name: _first(record, getattr(self, name)) for name in ("id", "time", "author", "lang", "url")
        }
        point = _point(next(values_at(record, self.point), None)) if self.point else None
        return finish(Draft(text=text, point=point, **parts), self.options, source, line)


def values_at(value: Any, path: str) -> Iterator[Any]:
    """Each value of a field, through lists of objects, and whichever of its dots are inside keys."""
    for item in _flat(value):
        if isinstance(item, Mapping):
            if item.get(path) is not None:
                yield item[path]
            for dot in (at for at, character in enumerate(path) if character == "."):
                yield from values_at(item.get(path[:dot]), path[dot + 1 :])


def _flat(value: Any) -> list[Any]:
    return [leaf for item in value for leaf in _flat(item)] if isinstance(value, list) else [value]


def _first(record: Mapping[str, Any], path: str | None) -> Any:
    values = _flat(list(values_at(record, path))) if path else []
    return next((value for value in values if value not in (None, "")), None)


def _point(value: Any) -> Any:
    """A geo_point settles the order of a bare pair: [lon, lat], but "lat,lon". Of several, the first counts."""
    if isinstance(value, list):
        if len(value) in (2, 3) and all(type(part) in (int, float) for part in value):
            return {"lon": value[0], "lat": value[1]}
        return _point(value[0]) if value else None
    if isinstance(value, str) and (pair := _LAT_LON.fullmatch(value)):
        return {"lat": pair[1], "lon": pair[2]}
    return value or None
