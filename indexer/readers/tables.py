"""What CSV files and worksheets share: finding the header, and making a post of each row under it."""

from collections.abc import Sequence
from typing import Any

from ..records import Record, Remark
from .cells import original_cell
from .columns import apply_named_columns, draft_of, fields_of, plain_name
from .drafts import finish
from .ids import are_rounded
from .options import ReadOptions
from .problems import Unreadable, where
from .times import settle_date_order

HEADER_ROWS = 30  # how far down a header is looked for

Row = Sequence[Any]


def names_in(row: Row) -> list[str]:
    """A header's names, without the empty cells at its end."""
    names = ["" if cell is None else str(cell).strip() for cell in row]
    while names and not names[-1]:
        names.pop()
    return names


def header_score(rows: Sequence[Row], index: int, options: ReadOptions) -> int:
    """How many fields the row at `index` names; 0 if the text is not among them."""
    names = names_in(rows[index])
    plain = {plain_name(name) for name in names}
    named = {field for field, name in options.columns.items() if plain_name(name) in plain}
    fields = named | (fields_of(tuple(names)).keys() - options.columns.keys())
    if fields == {"text"} and not named and any(len(names_in(row)) >= len(names) > 1 for row in rows[:index]):
        return 0  # a row of data, with "tweet" or "post" in a column of types
    return len(fields) if "text" in fields else 0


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
        self.is_our_output = {"rank", "score", "id", "text"} <= plain.keys()
        self._columns = {field: plain[plain_name(keys[0])] for field, keys in fields_of(self.names).items()}
        self._columns |= {field: plain[plain_name(name)] for field, name in options.columns.items()}
        self._fields = fields_of(self.names)
        used = {plain[plain_name(key)] for keys in self._fields.values() for key in keys}
        self._used = [(self.names[index], index) for index in used | set(self._columns.values())]
        self._text_name = self.cell(self._header, "text")
        self._ids_are_rounded = are_rounded(self.cell(row, "id") for row in sample)
        self._options = settle_date_order((self.cell(row, "time") for row in sample), options)

    def cell(self, row: Row, field: str) -> Any:
        """None when the table has no such column."""
        index = self._columns.get(field, len(row))
        return row[index] if index < len(row) else None

    def read(self, row: Row, line: int) -> list[Record]:
        """Nothing for an empty row or a repeated header. Raises Unreadable."""
        if len(row) < len(self.names):
            row = [*row, *[None] * (len(self.names) - len(row))]
        tidy = original_cell if self.is_our_output else str.strip
        value = {name: tidy(row[at]) if type(row[at]) is str else row[at] for name, at in self._used}
        draft = draft_of(value, self._fields)
        if self._options.columns:
            apply_named_columns(draft, value, self._options, self._source, line)
        if draft.text in (None, "", self._text_name) and names_in(row) in ([], self._header):
            return []
        draft.verbatim = self.is_our_output
        draft.id_is_rounded = self._ids_are_rounded and str(draft.id).endswith("000")
        return finish(draft, self._options, self._source, line)

    def title_remarks(self, above: Sequence[Row]) -> list[Record]:
        """One for each row above the header that is not empty."""
        return [
            Remark("rows above the header were skipped", where(self._source, line, " ".join(names)))
            for line, row in enumerate(above, 1)
            if (names := names_in(row)) and not names[0].lower().startswith("sep=")
        ]


def _distinct(names: list[str]) -> tuple[str, ...]:
    """Of columns that share a name, the first keeps it."""
    seen: set[str] = set()
    distinct = []
    for number, name in enumerate(names, 1):
        distinct.append(f"{name} {number}" if plain_name(name) in seen else name)
        seen.add(plain_name(name))
    return tuple(distinct)
