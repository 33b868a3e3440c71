"""Hits as lines of JSON, CSV or a TREC run, in which a post's text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

import orjson

from ..indexer.readers.cells import CONTROL, inert_cell
from ..mappings.fields import Json
from .hits import Hit

_RAW_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_CSV_COLUMNS = (
    "topic rank score id text created_at author url lang locations organizations categories lat lon"
    " similarity entity copies relevant why"
).split()


def harmless(text: str) -> str:
    """With control codes spelt out, so that a terminal shows them and does not obey them."""
    return CONTROL.sub(lambda code: ascii(code[0])[1:-1], text.replace("\r\n", "\n"))


def json_line(value: Json) -> str:
    line = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE).decode()
    if line.isascii() and "\x7f" not in line:
        return line
    return _RAW_IN_JSON.sub(lambda code: f"\\u{ord(code[0]):04x}", line)


def trec_word(id: str) -> str:
    """An id as one column of a TREC file, in which # begins a comment and a closing comma could be a separator."""
    return re.sub(r"^#|[,;|]$|[\s\x00-\x1f\x7f-\x9f]", lambda code: quote(code[0]), id)


def trec_line(hit: Hit, run: str) -> str:
    return f"{trec_word(hit.topic)} Q0 {trec_word(hit.id)} {hit.rank} {hit.score:.9g} {trec_word(run)}\n"


def csv_lines(hits: Iterable[Hit]) -> Iterator[str]:
    yield csv_line(_CSV_COLUMNS)
    for hit in hits:
        values = hit.to_json() | (hit.geo or {}) | {"why": hit.why}
        yield csv_line(values.get(column) for column in _CSV_COLUMNS)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.9g}"
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    if not isinstance(value, str):
        return value
    return inert_cell(value)


def csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, cells))
    return line.getvalue()
