"""Hits as a table for people."""

import io
import sys

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..search import Hit
from ..search.formats import harmless

_PIPED_WIDTH = 160


def print_table(title: str, hits: list[Hit]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a post's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    console = Console()
    if not console.is_terminal:
        console.width = max(console.width, _PIPED_WIDTH)
    console.print(_plain(title, "bold"))
    if not hits:
        console.print("No post matches.\n")
        return
    columns = Column("#", justify="right"), Column("score", justify="right"), Column("post", overflow="fold")
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for hit in hits:
        table.add_row(str(hit.rank), f"{hit.score:.3f}", _post(hit))
    with console.capture() as drawn:
        console.print(table)
    print(*(line.rstrip() for line in drawn.get().splitlines()), "", sep="\n", flush=True)


def _post(hit: Hit) -> Text:
    text = _plain(hit.text)
    text.highlight_words(hit.locations, "cyan", case_sensitive=False)
    text.highlight_words(hit.organizations, "magenta", case_sensitive=False)
    details = [
        f"×{hit.copies}" if (hit.copies or 1) > 1 else "",
        {True: "judged relevant", False: "judged not relevant", None: ""}[hit.relevant],
        ", ".join(hit.locations + hit.organizations),
        ", ".join(hit.categories),
        (hit.created_at or "")[:16].replace("T", " "),
        f"id {hit.id}",
    ]
    lines = [text, _plain(" · ".join(filter(None, details)), "dim")]
    if hit.why is not None:
        lines.append(_plain("why: " + ", ".join(map(str, hit.why)), "italic"))
    return Text("\n").join(lines)


def _plain(text: str, style: str = "") -> Text:
    return Text(" ".join(harmless(text).split()), style)
