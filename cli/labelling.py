"""The commands that record and print judgments."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import CrisisrankError
from ..evaluation.feedback import record_qrels
from ..evaluation.trec import qrels_lines, read_qrels
from ..search import Collection, Topic
from ..search.facts import FACTS
from .options import Asking, Where, option
from .terminal import say, write


def label(
    asking: Asking,
    where: Where,
    text: Annotated[
        list[str] | None, typer.Argument(help="The words that you searched for.", metavar="[TEXT]")
    ] = None,
    relevant: Annotated[list[str] | None, option(None, "A relevant post. Repeat for several.", "ID")] = None,
    not_relevant: Annotated[list[str] | None, option(None, "A post that is not relevant.", "ID")] = None,
    clear: Annotated[list[str] | None, option(None, "Withdraw this post's judgment.", "ID")] = None,
    qrels: Annotated[Path | None, option(None, "Record every judgment of this file.", "FILE")] = None,
) -> None:
    """Say which posts are relevant, for the ranking to learn.

    A judgment is for typed words, a topic or `--topic facts`. The method auto learns from it.

    Example: crisisrank label "need water" --relevant 5926 --not-relevant 5931 --index floods
    """
    said = [(relevant, True), (not_relevant, False), (clear, None)]
    pairs = {(id, value) for ids, value in said for id in ids or ()}
    if qrels:
        if pairs or text or asking.topic or asking.topics:
            raise CrisisrankError("A qrels file names its own topics and posts. Give --qrels alone.")
        _label_from(where.open(), qrels)
        return
    if not pairs:
        raise CrisisrankError(
            "There is nothing to record. Add --relevant, --not-relevant, --clear or --qrels."
        )
    if len(dict(pairs)) < len(pairs):
        raise CrisisrankError("A post is given two different judgments. Name each post once.")
    topic, posts = _one_topic(asking, text), where.open()
    posts.label(topic, dict(pairs))
    judged = list(posts.judgments(topic).values())
    say(f"{topic.id}: {judged.count(True)} relevant, {judged.count(False)} not relevant")


def judgments(where: Where) -> None:
    """Print the recorded judgments as qrels.

    `eval` and `label --qrels` read them.

    Example: crisisrank judgments --index floods > qrels.txt
    """
    write(qrels_lines(where.open().all_judgments()))


def _label_from(posts: Collection, qrels: Path) -> None:
    recorded, absent = record_qrels(posts, read_qrels(qrels))
    say(f"recorded {recorded}")
    if absent:
        raise CrisisrankError(
            f"{posts.engine.name} lacks {len(absent)} of the posts, such as {', '.join(absent[:3])}.\n"
            "The other judgments are recorded. Index those posts and run this again."
        )


def _one_topic(asking: Asking, text: list[str] | None) -> Topic:
    if asking == Asking(topic=[FACTS]) and not text:
        return Topic(FACTS, "")
    topic, *others = asking.chosen(text, may_be_empty=True)
    if others or not topic.id:
        raise CrisisrankError("A judgment is for one search. Give the words searched for, or one --topic ID.")
    return topic
