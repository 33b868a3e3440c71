"""Results to standard output, and all else to standard error."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from ..errors import CrisisrankError
from ..search import Hit
from ..search.formats import csv_lines, harmless, json_line, trec_line


def check_arguments() -> None:
    """Only a file's name may hold bytes that are not text."""
    if any(re.search("[\udc80-\udcff]", word) and not os.path.exists(word) for word in sys.argv):
        raise CrisisrankError("The command holds bytes that are not UTF-8. Set the terminal to UTF-8.")


def terminal_width() -> int | None:
    """None in a pipe or a file."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def say(message: object) -> None:
    print(harmless(str(message)), file=sys.stderr, flush=True)


def write(lines: Iterable[str]) -> None:
    """As UTF-8, whatever the locale."""
    sys.stdout.buffer.writelines(line.encode() for line in lines)
    sys.stdout.flush()


@contextmanager
def progress(verb: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """A bar, on a terminal only. Call what this yields with the number of posts done."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = (verb, BarColumn(), "{task.completed:,.0f} posts", TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(verb, total=total)
        yield lambda done: bar.update(task, completed=done)


def show(results: Iterable[tuple[str, list[Hit]]], format: str, run: str) -> None:
    """Print each topic's hits. The table has its title above it."""
    hits = (hit for _, found in results for hit in found)
    if format == "jsonl":
        write(json_line(hit.to_json()) for hit in hits)
    elif format == "csv":
        write(csv_lines(list(hits)))  # so that an error comes before the header
    elif format == "trec":
        write(trec_line(hit, run) for hit in hits)
    else:
        from .table import print_table

        for title, found in results:
            print_table(title, found)
