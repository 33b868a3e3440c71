"""A comparison as a table, CSV or JSON Lines."""

from collections.abc import Iterator, Sequence

from ..search.formats import csv_line, harmless, json_line
from .comparison import Row

_ALL = "all"  # trec_eval's name for the mean


def report_lines(rows: Sequence[Row], format: str, width: int | None = None) -> Iterator[str]:
    if format == "table":
        yield from _table(rows, width)
    elif format == "jsonl":
        for row in rows:
            tested = {"p": row.p} if row.p else {}
            yield json_line({"topic": row.topic or _ALL, "run": row.run, **row.values, **tested})
    else:
        names = list(rows[0].values)
        tested = names if any(row.p for row in rows) else []
        yield csv_line(["topic", "run", *names, *(f"p of {name}" for name in tested)])
        for row in rows:
            yield csv_line(
                [row.topic or _ALL, row.run, *row.values.values(), *map((row.p or {}).get, tested)]
            )


def _table(rows: Sequence[Row], width: int | None) -> Iterator[str]:
    """Plain columns, never cut off: the measures that do not fit in `width` go on in a table below."""
    lines = [["topic", "run", *rows[0].values]]
    for row in rows:
        lines.append([row.topic or _ALL, row.run, *(f"{value:.4f}" for value in row.values.values())])
        if row.p:
            lines.append(["", "  p", *("<0.001" if p < 0.001 else f"{p:.3f}" for p in row.p.values())])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    parts = [[0, 1, 2]]
    for column in range(3, len(widths)):
        if width and sum(widths[at] + 2 for at in parts[-1]) + widths[column] > width:
            parts.append([0, 1])
        parts[-1].append(column)
    for part in parts:
        if part is not parts[0]:
            yield "\n"
        for line in lines:
            cells = [line[at].ljust(widths[at]) if at < 2 else line[at].rjust(widths[at]) for at in part]
            yield harmless("  ".join(cells)) + "\n"
    if any(row.p for row in rows):
        yield harmless(f"\np: paired t-test over the topics against {rows[0].run}, two-sided, uncorrected.\n")
