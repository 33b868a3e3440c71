"""JSON Lines in and out, line for line. Our object is spliced in, so a record keeps its own bytes."""

import codecs
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from ..errors import CrisisrankError
from ..mappings.fields import Document
from ..queries.names import ROOT
from .batches import BATCH_SIZE, batches
from .enricher import Enricher
from .enrichment import Enrichment
from .host_fields import HostFields
from .loader import OnReject
from .readers import read_mapping
from .readers.limits import MAX_RECORD_CHARACTERS, RECORD_TOO_LONG
from .readers.problems import Unreadable, rejected
from .records import Post, Record, Rejected

_NOT_PLAIN = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"\x1f\x8b", b"PK\x03\x04")
_decode = json.JSONDecoder().raw_decode


class Line(NamedTuple):
    source: str
    number: int
    raw: bytes  # with its line end, unless it is a piece of a line that is over the limit
    continues: bool  # it is such a piece, and not the first


def read_lines(paths: Iterable[str | Path]) -> Iterator[Line]:
    """Each line of the files, or of standard input for "-", as soon as it is there."""
    for path in paths:
        source, number, continues = "standard input" if path == "-" else str(path), 0, False
        # Not sys.stdin: Python cannot exit cleanly while a thread waits on that.
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            while raw := file.readline(MAX_RECORD_CHARACTERS):
                if not number and raw.startswith(_NOT_PLAIN):
                    raise CrisisrankError(f"{source} is compressed or in UTF-16. Give it as plain UTF-8.")
                number += not continues
                is_last = raw.endswith(b"\n") or len(raw) < MAX_RECORD_CHARACTERS
                raw = raw if continues else raw.removeprefix(codecs.BOM_UTF8)
                yield Line(source, number, raw.removesuffix(b"\n") + b"\n" * is_last, continues)
                continues = not is_last
            if continues:
                yield Line(source, number, b"\n", True)


class LineFilter:
    """Without `fields`, a record may have any shape of post that `index` recognises."""

    def __init__(self, enricher: Enricher, fields: HostFields | None, on_reject: OnReject | None) -> None:
        self._enricher = enricher
        self._fields = fields
        self._on_reject = on_reject
        self._summary = Enrichment()

    def run(self, lines: Iterable[Line], write: Callable[[bytes], None]) -> Enrichment:
        """A line that cannot be enriched is written as it came."""
        unwritten: Callable[[], bytes] = bytes
        for batch in batches(lines):
            earlier, unwritten = unwritten, self._start(batch)
            write(earlier())
            if len(batch) < BATCH_SIZE:  # the source is slow, or at its end
                write(unwritten())
                unwritten = bytes
        write(unwritten())
        return self._summary

    def _start(self, lines: list[Line]) -> Callable[[], bytes]:
        posts = [self._post(line) for line in lines]
        finished = self._enricher.start([post for post in posts if post])

        def output() -> bytes:
            made = iter(finished())
            pairs = zip(lines, posts, strict=True)
            return b"".join(_spliced(line.raw, next(made)) if post else line.raw for line, post in pairs)

        return output

    def _post(self, line: Line) -> Post | None:
        if line.continues or (line.raw.isspace() and line.raw.endswith(b"\n")):
            return None
        self._summary.read += 1
        try:
            post = self._summary.post_among(self._records(_parsed(line.raw), line))
        except Unreadable as problem:
            rejection = rejected(line.source, line.number, problem)
            self._summary.reject(rejection)
            if self._on_reject:
                self._on_reject(rejection)
            return None
        self._summary.stored += post is not None
        self._summary.notices += post is None
        return post

    def _records(self, record: dict[str, Any], line: Line) -> list[Record]:
        if self._fields:
            if records := self._fields.read(record, line.source, line.number):
                return records
            raise Unreadable(f"the record has no text in {self._fields.text!r}")
        records = list(read_mapping(record, source=line.source, line=line.number))
        for found in records:
            if isinstance(found, Rejected):
                raise Unreadable(found.reason.replace("--text-column", "--text-field"))
        if sum(isinstance(found, Post) for found in records) > 1:
            raise Unreadable("the record holds several posts; give each a line, or use --text-field")
        return records


def _parsed(raw: bytes) -> dict[str, Any]:
    if not raw.endswith(b"\n"):
        raise Unreadable(RECORD_TOO_LONG)
    try:
        record = json.loads(raw.decode())
    except UnicodeDecodeError:
        raise Unreadable("the line is not UTF-8") from None
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise Unreadable("the line is not one whole JSON object")
    earlier = record.pop(ROOT, None)
    if earlier is not None and not (isinstance(earlier, dict) and "lottery" in earlier):
        raise Unreadable(f"the record has a field {ROOT!r} of its own")
    return record


def _spliced(raw: bytes, document: Document) -> bytes:
    ours = orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY)
    key = f'"{ROOT}"'.encode()
    if key in raw and (span := _earlier(text := raw.decode())):
        return text[: span[0]].encode() + ours + text[span[1] :].encode()
    end = raw.rindex(b"}")
    return b"".join((raw[:end], b",", key, b":", ours, raw[end:]))


def _earlier(text: str) -> tuple[int, int] | None:
    """Where the value of our key stands among an object's members, if it was enriched before."""
    at = text.index("{") + 1
    while text[at := _after(r"[\s,]*", text, at)] != "}":
        key, at = _decode(text, at)
        start = _after(r"[\s:]*", text, at)
        _, at = _decode(text, start)
        if key == ROOT:
            return start, at
    return None


def _after(pattern: str, text: str, at: int) -> int:
    match = re.compile(pattern).match(text, at)
    return match.end() if match else at
