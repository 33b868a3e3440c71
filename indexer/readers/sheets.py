"""Excel workbooks: every sheet that has a column of text."""

import warnings
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from ..records import Record, Remark
from .ids import SPREADSHEET_PRECISION
from .options import ReadOptions
from .problems import Unreadable, rejected, where
from .tables import HEADER_ROWS, Row, Table, header_score, names_in, no_text_column

_SAMPLE_ROWS = 2000


def read_workbook(file: IO[bytes], source: str, options: ReadOptions) -> Iterator[Record]:
    skipped: list[tuple[str, Row]] = []
    found = False
    for title, rows in _sheets(file):
        sheet = f"{source}, sheet {title}"
        top = list(islice(rows, _SAMPLE_ROWS))
        scores = [header_score(top, index, options) for index in range(min(len(top), HEADER_ROWS))]
        if any(scores):
            found = True
            yield from _read_sheet(top, rows, scores.index(max(scores)), sheet, options)
        elif first := next(filter(names_in, top), None):
            skipped.append((sheet, first))
    for sheet, first in skipped:
        if found:
            yield Remark(
                "sheets without a column of text were skipped (see --text-column)", where(sheet, None)
            )
        else:
            yield rejected(sheet, None, no_text_column(first))


def _read_sheet(
    top: list[Row], rest: Iterator[Row], header: int, sheet: str, options: ReadOptions
) -> Iterator[Record]:
    try:
        table = Table(top[header], top[header + 1 :], sheet, options)
    except Unreadable as error:
        yield rejected(sheet, header + 1, error)
        return
    yield from table.title_remarks(top[:header])
    for number, row in enumerate(chain(top[header + 1 :], rest), header + 2):
        try:
            yield from table.read(row, number)
        except Unreadable as error:
            yield rejected(sheet, number, error, "\t".join(names_in(row)))


def _sheets(file: IO[bytes]) -> Iterator[tuple[str, Iterator[Row]]]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
    except Exception as error:  # openpyxl has no exception of its own for a damaged file
        raise _damaged(error) from None
    for sheet in workbook.worksheets:
        yield sheet.title, _rows(sheet)


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would hide rows
    try:
        for row in sheet.iter_rows(values_only=True):
            yield [_cell(value) for value in row]
    except Exception as error:
        raise _damaged(error) from None


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        if "_x" in value:  # _x000D_ is a carriage return
            from openpyxl.utils.escape import unescape

            value = unescape(value)
        return value.replace("\r\n", "\n")
    return float(value) if type(value) is int and SPREADSHEET_PRECISION <= value < 10**30 else value


def _damaged(error: Exception) -> Unreadable:
    return Unreadable(f"the workbook is damaged ({error}); open it and save it again")
