"""What CSV files and worksheets share: finding the header, and making a post of each row under it."""

import re
from collections.abc import Sequence
from typing import Any

from ..records import Record, Remark
from .columns import apply_named_columns, draft_of, fields_of, plain_name
from .drafts import finish
from .options import ReadOptions
from .problems import Unreadable, where
from .times import settle_date_order

HEADER_ROWS = 30  # how far down a header is looked for

_DEFUSED_FORMULA = re.compile(r"^'(?=[=+\-@\t\r\n])")

Row = Sequence[Any]


def names_in(row: Row) -> list[str]:
    """A header's names, without the empty cells at its end."""
    names = ["" if cell is None else str(cell).strip() for cell in row]
    while names and not names[-1]:
        names.pop()
    return names


def header_score(row: Row, options: ReadOptions) -> int:
    """How many fields the row names; 0 if the text is not among them."""
    names = names_in(row)
    plain = {plain_name(name) for name in names}
    named = {field for field, name in options.columns.items() if plain_name(name) in plain}
    usual = fields_of(tuple(names)).keys() - options.columns.keys()
    return len(named | usual) if "text" in named | usual else 0


def no_text_column(row: Row) -> Unreadable:
    names = ", ".join(names_in(row))
    return Unreadable(f"no column of text was found in the header ({names:.200}); name it with --text-column")


class Table:
    def __init__(self, header: Row, sample: Sequence[Row], source: str, options: ReadOptions) -> None:
        """`sample` is the first rows under the header, which may settle the order of day and month."""
        self.names = _distinct(names_in(header))
        self._header = names_in(header)
        self._source = source
        plain = {plain_name(name): index for index, name in enumerate(self.names)}
        for field, name in options.columns.items():
            if plain_name(name) not in plain:
                raise Unreadable(
                    f"--{field}-column {name!r} is not in the header ({', '.join(self.names):.200})"
                )
        self._is_our_output = {"rank", "score", "id", "text"} <= plain.keys()
        self._columns = {field: plain[plain_name(keys[0])] for field, keys in fields_of(self.names).items()}
        self._columns |= {field: plain[plain_name(name)] for field, name in options.columns.items()}
        self._options = settle_date_order((self.cell(row, "time") for row in sample), options)

    def cell(self, row: Row, field: str) -> Any:
        """None when the table has no such column."""
        index = self._columns.get(field, len(row))
        return row[index] if index < len(row) else None

    def read(self, row: Row, line: int) -> list[Record]:
        """Nothing for an empty row or a repeated header. Raises Unreadable."""
        cells = [cell.strip() if isinstance(cell, str) else cell for cell in row]
        if cells[: len(self._header)] == self._header or all(cell in ("", None) for cell in cells):
            return []
        if self._is_our_output:
            cells = [_DEFUSED_FORMULA.sub("", cell) if isinstance(cell, str) else cell for cell in row]
        value = dict(zip(self.names, cells, strict=False))
        draft = draft_of(value)
        draft.verbatim = self._is_our_output
        apply_named_columns(draft, value, self._options, self._source, line)
        return finish(draft, self._options, self._source, line)

    def title_remarks(self, above: Sequence[Row]) -> list[Record]:
        """One for each row above the header that is not empty."""
        return [
            Remark("rows above the header were skipped", where(self._source, line, " ".join(names)))
            for line, row in enumerate(above, 1)
            if (names := names_in(row))
        ]


def _distinct(names: list[str]) -> tuple[str, ...]:
    """Of columns that share a name, the first keeps it."""
    seen: set[str] = set()
    distinct = []
    for number, name in enumerate(names, 1):
        distinct.append(f"{name} {number}" if plain_name(name) in seen else name)
        seen.add(plain_name(name))
    return tuple(distinct)
