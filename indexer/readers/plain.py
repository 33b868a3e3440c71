"""Plain text with one post a line."""

from collections.abc import Iterator
from typing import TextIO

from ..records import Record, Remark
from .drafts import Draft, finish
from .limits import RECORD_TOO_LONG
from .options import ReadOptions
from .problems import Unreadable, check_decoded, rejected, where
from .text import bounded_lines


def read_plain(text: TextIO, source: str, options: ReadOptions) -> Iterator[Record]:
    announced = False
    for number, line in enumerate(bounded_lines(text), 1):
        if line is None:
            yield rejected(source, number, RECORD_TOO_LONG)
        elif post := line.strip():
            try:
                check_decoded(post)
                yield from finish(Draft(text=post), options, source, number)
            except Unreadable as error:
                yield rejected(source, number, error, line)
            if not announced:
                announced = True
                yield Remark("files without a header were read as one post a line", where(source, None))
