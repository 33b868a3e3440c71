"""Why a record or a file cannot be read, and how that is reported."""

import re

from ..records import Rejected

_UNDECODED = re.compile("[\udc80-\udcff]")  # what errors="surrogateescape" leaves for a stray byte


class Unreadable(Exception):
    """A reason for the user. It costs the field, the record or the rest of the file that was being read."""


def check_decoded(raw: str) -> None:
    if not raw.isascii() and _UNDECODED.search(raw):
        raise Unreadable("some bytes are not text in the file's encoding; name it, as in --encoding cp1252")


def rejected(source: str, line: int | None, reason: object, raw: str = "") -> Rejected:
    return Rejected(printable(source), line, printable(str(reason)), printable(raw.rstrip("\n")))


def where(source: str, line: int | None, value: object = None) -> str:
    """The place that a Remark points to."""
    place = printable(source if line is None else f"{source}, line {line}")
    return place if value is None else f"{place}: {value!r:.80}"


def printable(text: str) -> str:
    """The text with stray bytes and half characters spelt as escapes, so that it can be written anywhere."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
