"""Ids: exact where the file has them, and from the post's content where it does not."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from .limits import MAX_ID_BYTES
from .problems import Unreadable

SPREADSHEET_PRECISION = 10**15  # a spreadsheet keeps 15 digits of a number

_QUOTED = re.compile(r"""=?"(.*)"|'(.*?)'?""")
_WHOLE_NUMBER = re.compile(r"(\d{1,15})[.,]0+")
# 5.92314E+17; the same written out again as 592314000000000000; and a long id that has been a float.
_ROUNDED = re.compile(r"\d(?:[.,]\d+[eE]\+?|[eE]\+)\d+|\d{4}(?!00)\d\d0{11,13}|\d{16,}[.,]0+")


class RoundedId(Unreadable):
    """The id has lost digits, so other posts may have the same one."""


def exact_id(value: Any) -> str:
    """The id without a spreadsheet's quotes. Empty when there is none."""
    if type(value) is str and value.isdigit() and len(value) < 30 and value[-3:] != "000":
        return value  # nearly every id
    if value is None:
        return ""
    if type(value) not in (str, int, float):
        raise Unreadable("the id is neither text nor a number")
    text = str(value).strip()
    if not text.isdigit():
        if quoted := _QUOTED.fullmatch(text):
            text = quoted[1] or quoted[2] or ""
        if whole := _WHOLE_NUMBER.fullmatch(text):
            text = whole[1]
    if _ROUNDED.fullmatch(text):
        raise RoundedId("the id has been rounded")
    if len(text.encode(errors="replace")) > MAX_ID_BYTES:
        raise Unreadable(f"the id is longer than {MAX_ID_BYTES} bytes")
    return text


def are_rounded(ids: Iterable[Any]) -> bool:
    """Whether a column of long ids has only zeros after the fifteenth digit, as a spreadsheet leaves it."""
    long = {id for id in ids if isinstance(id, str) and id.isdigit() and len(id) > 17}
    return len(long) >= 3 and not any(id[15:].strip("0") for id in long)


def required_id(value: Any) -> str:
    """The id that a notice names."""
    if not (found := exact_id(value)) or not found.isprintable():
        raise Unreadable("the notice names no id")
    return found


def content_id(text: str, time: object, author: str | None) -> str:
    """The same for the same post, whichever kind of file holds it."""
    content = f"{' '.join(text.split())}\n{time or ''}\n{author or ''}"
    if len(content) < 2000:  # normalising is quadratic in a run of accents
        content = unicodedata.normalize("NFC", content)
    return "c" + hashlib.blake2b(content.encode(errors="replace"), digest_size=10).hexdigest()
