"""CSV and TSV: the separator, the header, and rows that are read on after a bad one."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import TextIOWrapper
from itertools import islice

from ..records import Record
from .columns import fields_of
from .limits import MAX_RECORD_CHARACTERS, RECORD_TOO_LONG
from .options import ReadOptions
from .problems import Unreadable, check_decoded, rejected
from .tables import HEADER_ROWS, Table, header_score, names_in, no_text_column
from .text import bounded_lines

SEPARATORS = ",\t;|"

_ONE_COLUMN = "\x1f"  # a separator that never occurs, so commas stay in the text
_SECOND_TRIES = 200_000  # lines that may be parsed again, beyond ten for each line read
_ID = re.compile(r"'?\d+'?")


@dataclass(frozen=True)
class Layout:
    separator: str
    above: list[list[str]]  # the lines above the header
    header: list[str]
    sample: list[list[str]]  # the first rows
    start: int  # how many lines come before the first row


def find_layout(head: str, source: str, options: ReadOptions) -> Layout | None:
    """None for plain text. Raises Unreadable for a table whose text cannot be found."""
    lines = head.split("\n")
    top = {sep: [split(line, sep) for line in lines[:HEADER_ROWS]] for sep in SEPARATORS}
    score, position, separator = max(
        (_score(rows, index, options), -index, sep) for sep, rows in top.items() for index in range(len(rows))
    )
    if not score:
        return _layout_without_header(top, source, options)
    index, header = -position, top[separator][-position]
    if len(header) == 1:
        separator = _ONE_COLUMN
    sample = _lenient_rows([line + "\n" for line in lines[index + 1 : -1]], separator)
    return Layout(separator, top[separator if len(header) > 1 else ","][:index], header, sample, index + 1)


def split(line: str, separator: str) -> list[str]:
    return next(iter(_lenient_rows([line], separator)), [])


def _lenient_rows(lines: Iterable[str], separator: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []


def _score(rows: list[list[str]], index: int, options: ReadOptions) -> float:
    """A line of prose may hold the word "message", so one known name needs the lines around to agree."""
    row = rows[index]
    score = header_score(rows, index, options)
    if score == 1 and "text" not in options.columns:
        if len(row) == 1:
            score = int(index == 0 or (index < 5 and not names_in(rows[index - 1])))
        else:
            below = [len(other) for other in rows[index + 1 :] if other]
            score = int(not below or 2 * sum(width >= len(names_in(row)) for width in below) >= len(below))
    return score and score + 0.5 * (len(row) > 1)


def _layout_without_header(
    top: dict[str, list[list[str]]], source: str, options: ReadOptions
) -> Layout | None:
    for separator, lines in top.items():
        rows = [row for row in lines if names_in(row)]
        if not rows or len(rows[0]) < 2:
            continue
        shortest = 1 if separator == "\t" else 6  # "2,000 homes lost" is prose
        if all(len(row) == 2 and _ID.fullmatch(row[0]) and len(row[0]) >= shortest for row in rows[:3]):
            return Layout(separator, [], ["id", "text"], [], 0)
        aligned = len(rows) > 1 and all(len(row) == len(rows[0]) for row in rows[:5])
        one_word_names = all(" " not in name for name in rows[0])
        is_named_table = source.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
        is_table = aligned and (separator == "\t" or one_word_names or is_named_table)
        if is_table or options.columns or fields_of(tuple(rows[0])).keys() & {"id", "time", "author"}:
            raise no_text_column(rows[0])
    return None


def read_delimited(
    text: TextIOWrapper, layout: Layout, source: str, options: ReadOptions
) -> Iterator[Record]:
    table = Table(layout.header, layout.sample, source, options)
    yield from table.title_remarks(layout.above)
    if table.is_our_output:
        text.reconfigure(newline="")  # the line ends inside a text are its own
    lines = _Lines(islice(bounded_lines(text), layout.start, None), layout.start)
    rows = csv.reader(
        lines, delimiter=layout.separator, skipinitialspace=not table.is_our_output, strict=True
    )
    while True:
        number = lines.begin_row()
        try:
            row = _next_row(rows, lines, table, layout.separator)
            if row is None:
                return
            check_decoded("".join(lines.taken))
            yield from table.read(row, number)
        except Unreadable as error:
            yield rejected(source, number, error, "".join(lines.taken))


class _Lines:
    """Feeds the CSV parser, and can give back the lines that a bad row swallowed."""

    def __init__(self, lines: Iterator[str | None], skipped: int) -> None:
        self.taken: list[str] = []
        self._lines = lines
        self._returned: deque[str | None] = deque()
        self._before = skipped
        self._size = 0
        self._given_back = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else next(self._lines)
        if line is None:
            if self.taken:
                self._returned.appendleft(None)
                raise csv.Error
            self.taken.append("")
            raise Unreadable(RECORD_TOO_LONG)
        self.taken.append(line)
        self._size += len(line)
        if self._size > MAX_RECORD_CHARACTERS:
            raise csv.Error
        return line

    def begin_row(self) -> int:
        """The number of the next row's first line."""
        self._before += len(self.taken)
        self.taken.clear()
        self._size = 0
        return self._before + 1

    def keep_first(self) -> str:
        """Give back all but the row's first line, unless the same lines keep being swallowed."""
        self._given_back += len(self.taken) - 1
        if len(self.taken) > 1 and self._given_back > _SECOND_TRIES + 10 * self._before:
            self._given_back -= len(self.taken) - 1
            raise Unreadable(f"quotes are unbalanced throughout these {len(self.taken):,} lines")
        self._returned.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]
        return self.taken[0]


def _next_row(rows: Iterator[list[str]], lines: _Lines, table: Table, separator: str) -> list[str] | None:
    problem = "a quote is unbalanced"
    try:
        row = next(rows, None)
    except csv.Error as error:
        if "field limit" in str(error) and len(lines.taken) == 1:
            raise Unreadable(f"a cell is longer than {csv.field_size_limit():,} characters") from None
    else:
        if row is None:
            return None
        if not _swallows_rows(lines.taken, row, table, separator):
            if _fits(row, table) or not "".join(row).strip():
                return row
            problem = f"the row has {len(row)} cells and the header {len(table.names)}"
    # In TSV and single columns, a quote is often just a character.
    row = lines.keep_first().rstrip("\r\n").split(separator)
    if separator in ("\t", _ONE_COLUMN) and _fits(row, table):
        return row
    raise Unreadable(problem)


def _fits(row: list[str], table: Table) -> bool:
    width = len(table.names)
    return len(row) == width or (len(row) > width and not "".join(row[width:]).strip())


def _swallows_rows(lines: list[str], row: list[str], table: Table, separator: str) -> bool:
    """Whether two stray quotes enclose lines that are rows of their own, with ids like this row's."""
    if len(lines) < 2 or not (own_id := table.cell(row, "id")):
        return False
    other = lines[1].split(separator)
    other_id = table.cell(other, "id") or ""
    is_number = separator == "," and re.match(r"\d{1,3},\d{3}\b", lines[1])
    return _fits(other, table) and _pattern(other_id) == _pattern(own_id) and not is_number


def _pattern(id: str) -> str:
    return re.sub(r"\d", "0", id.strip())
