"""The commands that fill, show and empty an index."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..errors import CrisisrankError
from ..indexer.records import Rejected
from ..search import Collection, ReadOptions, Summary
from ..search.formats import harmless, json_line
from .options import Filtering, Models, Reading, Where, option
from .terminal import progress, say, write

_SHOWN_REJECTIONS = 20


def index(
    where: Where,
    models: Models,
    reading: Reading,
    files: Annotated[
        list[str], typer.Argument(help="Files or folders of posts; - is standard input.", metavar="FILE...")
    ],
    rejects: Annotated[
        Path | None, option(None, "Add the records that cannot be read to this file.", "FILE")
    ] = None,
    shards: Annotated[
        int | None, typer.Option(help="For a new index on a cluster.", metavar="N", min=1)
    ] = None,
) -> None:
    """Add posts to an index. Running it again adds only what is new.

    Example: crisisrank index tweets.jsonl.gz --index floods
    """
    if rejects and any(rejects.resolve().is_relative_to(Path(file).resolve()) for file in files):
        raise CrisisrankError(f"{rejects} would be read as posts. Give --rejects a file elsewhere.")
    if load(where.open(models), files, reading.options, shards, rejects).rejected:
        raise typer.Exit(1)


def load(
    posts: Collection,
    files: Sequence[str],
    options: ReadOptions,
    shards: int | None = None,
    rejects: Path | None = None,
) -> Summary:
    """Index files, and report on it."""
    with ExitStack() as stack:
        saved = (
            stack.enter_context(rejects.open("a", encoding="utf-8", errors="backslashreplace"))
            if rejects
            else None
        )
        advance = stack.enter_context(progress("indexing"))

        def save(rejection: Rejected) -> None:
            if saved and rejection.raw:
                print(rejection.raw.rstrip("\r\n"), file=saved, flush=True)

        summary = posts.add_files(
            *files,
            options=options,
            shards=shards,
            on_progress=lambda so_far: advance(so_far.read),
            on_reject=save,
        )
    for rejection in summary.rejections[:_SHOWN_REJECTIONS]:
        say(f"rejected: {rejection}")
    if summary.rejected > _SHOWN_REJECTIONS:
        say(
            f"rejected: {summary.rejected - _SHOWN_REJECTIONS} more"
            + ("" if rejects else "; --rejects FILE saves them")
        )
    say(summary)
    return summary


@contextmanager
def source(
    where: Where, models: Models, reading: Reading, files: Sequence[str] | None
) -> Iterator[Collection]:
    """The index to rank: the one named, or one made of `files` for the occasion."""
    if not files:
        yield where.open(models)
        return
    with Collection.temporary(encoder=models.encoder, tagger=models.tagger) as posts:
        summary = load(posts, files, reading.options)
        yield posts
    if summary.rejected:
        raise typer.Exit(1)


def export(where: Where, filtering: Filtering) -> None:
    """Print every document as JSON Lines, which `index` reads back.

    Example: crisisrank export --index floods > floods.jsonl
    """
    write(map(json_line, where.open().export(filtering.filters)))


def info(
    where: Where,
    format: Annotated[Literal["table", "jsonl"], option(None, "table (default) or jsonl.", "NAME")] = "table",
) -> None:
    """Say what an index holds and which models made it.

    Example: crisisrank info --index floods
    """
    facts = where.open().info()
    if format == "jsonl":
        write([json_line(facts)])
        return
    facts["judgments"] = (
        ", ".join(f"{topic} {count}" for topic, count in facts["judgments"].items()) or "none"
    )
    write(harmless(f"{name:<11} {value}\n") for name, value in facts.items())


def delete(
    where: Where,
    ids: Annotated[list[str] | None, typer.Argument(help="The posts to remove.", metavar="[ID]...")] = None,
    everything: Annotated[
        bool, option(None, "Remove the whole index, with its judgments.", None, "--all")
    ] = False,
    yes: Annotated[bool, option(None, "Do not ask before --all.", None, "--yes", "-y")] = False,
) -> None:
    """Remove posts, or a whole index.

    Example: crisisrank delete 592683264067936256 --index floods
    """
    if bool(ids) == everything:
        raise CrisisrankError("Give either the ids of the posts to remove, or --all for the whole index.")
    posts = where.open()
    if ids:
        removed = posts.delete(ids)
        say(f"deleted {len(removed)}")
        if missing := sorted(set(ids) - set(removed)):
            raise CrisisrankError(f"{posts.engine.name} has no post {', '.join(missing)}.")
        return
    question = harmless(f"Remove {posts.engine.name} and its {posts.info()['posts']:,} posts?")
    if not yes and not (sys.stdin.isatty() and typer.confirm(question, err=True)):
        raise CrisisrankError("Nothing was removed. Add --yes to remove the index without being asked.")
    posts.drop()
    say(f"deleted {posts.engine.name}")
