"""Tells JSON, tables and plain text apart by a stream's first bytes."""

import io
import re
from collections.abc import Iterator

from ..records import Record, Remark
from .columns import fields_of
from .delimited import find_layout, read_delimited
from .json_values import JsonScanner
from .options import ReadOptions
from .plain import read_plain
from .problems import Unreadable, where
from .shapes import read_json
from .streams import Stream
from .text import WESTERN, encoding_of
from .times import settle_date_order

_JSON_START = re.compile(r"""[\s\[]*+\{\s*+(?:["'}]|\Z)|\s*+\[\s*+(?:\]?\s*+\Z|".*"[,\]\n])""")
_JSON_AFTER_DAMAGE = re.compile(r'(?:.*+\n){1,5}[\s\[]*+\{\s*+"[^"\n]++" ?:')
_JSON_DATE = re.compile(r'"([\w ]{1,30})": ?"(\d\d?\\?[-/.][^"]{1,30})"')
_ANOTHER_SCRIPT = re.compile("[À-ÿ]{5}")  # how Cyrillic, Greek, Arabic or Chinese look when read as cp1252
_SCRIPT_START = re.compile(r"\s*(?:window\.YTD\.(\w+)\.part\d+|Grailbird\.data\.\w+) *=")
_ARCHIVED_TWEETS = (None, "tweet", "tweets", "community_tweet")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_IDS_ONLY = re.compile(
    r"""\s*+(?:["']?\w{0,20}[ _]?id\w{0,20}["']?\s++)?(?:["']?\d{5,}+["']?+,?\s*+)++["']?\d*""", re.IGNORECASE
)


def read_stream(stream: Stream, source: str, options: ReadOptions) -> Iterator[Record]:
    is_json = stream.head.startswith((b'{"', b"[{"))  # which programs write as UTF-8
    encoding = options.encoding or ("utf_8" if is_json else encoding_of(_whole_characters(stream.head)))
    head = io.StringIO(stream.head.decode(encoding, "replace").removeprefix("\ufeff"), newline=None).read()
    if head.startswith("%PDF") or len(_CONTROL.findall(head[:4096])) > 2 + len(head[:4096]) // 50:
        raise Unreadable(
            "not a text file; unpack it, save it as JSON Lines, CSV or xlsx, or name its --encoding"
        )
    if encoding == WESTERN and not options.encoding:
        if _ANOTHER_SCRIPT.search(head):
            raise Unreadable("it is neither Unicode nor cp1252; name its encoding, as in --encoding cp1251")
        yield Remark("files that are not UTF-8 were read as cp1252 (see --encoding)", where(source, None))
    text = io.TextIOWrapper(io.BufferedReader(stream), encoding, errors="surrogateescape")
    records = _read_by_content(text, head, source, options)
    yield next(records, Remark("files were empty", where(source, None)))
    yield from records


def _whole_characters(head: bytes) -> bytes:
    """A long head may end inside a character, so end it between words, on an even byte for UTF-16."""
    return head if len(head) < 4096 else head[: (max(map(head.rfind, b" ,\n")) + 1) // 2 * 2 or None]


def _with_json_dates(head: str, options: ReadOptions) -> ReadOptions:
    dates = _JSON_DATE.findall(head)
    return settle_date_order(
        (date.replace("\\", "") for key, date in dates if "time" in fields_of((key,))), options
    )


def _read_by_content(
    text: io.TextIOWrapper, head: str, source: str, options: ReadOptions
) -> Iterator[Record]:
    if script := _SCRIPT_START.match(head):
        if script[1] in _ARCHIVED_TWEETS:
            yield from read_json(JsonScanner(text, in_script=True), source, options)
        else:
            yield Remark("files that hold no posts were skipped", where(source, None))
    elif _JSON_START.match(head) or _JSON_AFTER_DAMAGE.match(head):
        yield from read_json(JsonScanner(text), source, _with_json_dates(head, options))
    elif _IDS_ONLY.fullmatch(head):
        raise Unreadable(
            "the file holds tweet ids and no text; fetch the tweets first, as twarc2 hydrate does"
        )
    elif layout := find_layout(head, source, options):
        yield from read_delimited(text, layout, source, options)
    elif head.lstrip().lower().startswith(("<?xml", "<!doctype", "<html")):
        raise Unreadable("XML and HTML cannot be read; save the posts as JSON Lines, CSV or xlsx")
    else:
        yield from read_plain(text, source, options)
