"""Qrels and runs: as trec_eval reads them, and as they come back from an editor or a spreadsheet."""

import csv
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import CrisisrankError
from ..indexer.readers import read_text
from ..search.formats import trec_word

Qrels = Mapping[str, Mapping[str, int]]  # grades, by topic and post id
Run = Mapping[str, Mapping[str, float]]  # scores, the same way

MAX_GRADE = 1000  # trec_eval keeps a counter for every grade up to the highest
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+|\d{16,}[.,]0+", re.IGNORECASE)
_FLOAT_ID = re.compile(r"(\d{1,15})[.,]0")  # as pandas saves a column of numbers that has a gap
_VALUE_HEADING = re.compile(r"rel\w*|grade|label|judge?ment|score|sim\w*", re.IGNORECASE)
_NOTHING = re.compile(r'[\s,;"\x1a]*(?:#.*)?|sep=.')


@dataclass(frozen=True)
class _Layout:
    columns: dict[int, tuple[int, int]]  # by the number of columns, where the id and the value stand
    value: str
    advice: str


_QRELS = _Layout({4: (2, 3), 3: (1, 2)}, "grade", "A qrels line is TOPIC 0 ID GRADE, as in: needs 0 5926 1")
_RUN = _Layout({6: (2, 4)}, "score", "A run line is TOPIC Q0 ID RANK SCORE NAME, as `--format trec` prints.")


def read_qrels(path: str | Path) -> dict[str, dict[str, int]]:
    """{topic: {post id: grade}}. The column of zeros may be left out."""
    qrels: dict[str, dict[str, int]] = {}
    for where, topic, id, grade in _entries(path, _QRELS):
        if not grade.is_integer() or abs(grade) > MAX_GRADE:
            raise CrisisrankError(
                f"{where}: the grade {grade:g} is not a whole number up to {MAX_GRADE}.\n{_QRELS.advice}"
            )
        if (earlier := qrels.setdefault(topic, {}).setdefault(id, int(grade))) != grade:
            raise CrisisrankError(
                f"{where}: post {id} has the grade {grade:g} for {topic}, but {earlier} further up.\n"
                "Remove one of the two lines."
            )
    return qrels


def read_run(path: str | Path) -> dict[str, dict[str, float]]:
    """{topic: {post id: score}}. As in trec_eval, the scores give the order and the ranks are not used."""
    run: dict[str, dict[str, float]] = {}
    for where, topic, id, score in _entries(path, _RUN):
        if id in run.setdefault(topic, {}):
            raise CrisisrankError(
                f"{where}: post {id} is ranked twice for {topic}.\nKeep each run in a file of its own."
            )
        run[topic][id] = score
    return run


def read_runs(paths: Sequence[Path]) -> dict[str, dict[str, dict[str, float]]]:
    """Runs by their files' names, or by their paths where two names are alike."""
    distinct = len({path.name for path in paths}) == len(set(paths))
    return {path.name if distinct else str(path): read_run(path) for path in paths}


def qrels_lines(qrels: Qrels) -> Iterator[str]:
    for topic, grades in qrels.items():
        yield from (f"{trec_word(topic)} 0 {trec_word(id)} {grade:d}\n" for id, grade in grades.items())


def _entries(path: str | Path, layout: _Layout) -> Iterator[tuple[str, str, str, float]]:
    """The place, topic, id and value of each line."""
    lines = [
        (number, line.lstrip("\ufeff"))  # joined files keep their marks
        for number, line in enumerate(read_text(path).split("\n"), 1)
        if not _NOTHING.fullmatch(line)
    ]
    heading = next((at for at, (_, line) in enumerate(lines[:10]) if _is_heading(line, layout)), -1)
    if any(_entry(line, layout) for _, line in lines[: heading + 1]):
        heading = -1
    if not lines[heading + 1 :]:
        raise CrisisrankError(f"{path} is empty.\n{layout.advice}")
    layout = _settled(layout, lines[heading + 1 :])
    for number, line in lines[heading + 1 :]:
        where = f"{path}, line {number}"
        if (entry := _entry(line, layout)) is None:
            raise CrisisrankError(f"{where}: {_fault(line, layout)}.\n{layout.advice}")
        if _ROUNDED_ID.fullmatch(entry[1]):
            raise CrisisrankError(
                f"{where}: a spreadsheet has rounded the id to {entry[1]}.\n"
                "Open the original again with the id column as text."
            )
        yield where, *entry


def _settled(layout: _Layout, lines: list[tuple[int, str]]) -> _Layout:
    """With one number of columns for the whole file, lest a line that has lost a column be misread."""
    if len(layout.columns) == 1:
        return layout
    full, short = (replace(layout, columns={count: at}) for count, at in layout.columns.items())
    entries = (_entry(line, short) for _, line in lines)
    if any(_entry(line, full) for _, line in lines) or all(not e or e[1] in ("0", "Q0") for e in entries):
        return full
    return short


def _splits(line: str) -> Iterator[list[str]]:
    for delimiter in "\t;,|":
        if delimiter in line and len(line) < csv.field_size_limit():
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            yield [cell.strip() for cell in cells if cell.strip()]
    yield line.split()


def _columns(line: str, layout: _Layout) -> Iterator[tuple[str, str, str]]:
    """The topic, id and value, for each way of splitting a line that gives the right number of columns."""
    for cells in _splits(line):
        if len(cells) in layout.columns:
            id, value = layout.columns[len(cells)]
            yield cells[0], cells[id], cells[value]


def _entry(line: str, layout: _Layout) -> tuple[str, str, float] | None:
    for topic, id, value in _columns(line, layout):
        if _NUMBER.fullmatch(value) and math.isfinite(number := float(value.replace(",", "."))):
            return trec_word(topic), whole[1] if (whole := _FLOAT_ID.fullmatch(id)) else trec_word(id), number
    return None


def _is_heading(line: str, layout: _Layout) -> bool:
    return any(
        _VALUE_HEADING.fullmatch(value) and not re.search(r"\d", id)
        for _, id, value in _columns(line, layout)
    )


def _fault(line: str, layout: _Layout) -> str:
    for _, _, value in _columns(line, layout):
        return f"the {layout.value} {value!r:.40} is not a number"
    other, name = (_QRELS, "qrels") if layout is _RUN else (_RUN, "a run")
    if _entry(line, other):
        return f"this looks like {name}; the qrels come first, then the runs"
    return f"{line.strip()!r:.80} does not have {max(layout.columns)} columns"
