"""The commands that rank posts for topics."""

from pathlib import Path
from typing import Annotated

import typer

from ..search import load_topics
from ..search.bag_files import EditedBags, bag_lines, topics_with_bags
from ..search.formats import harmless, json_line
from ..search.methods import check_method
from ..search.topics import STANDARD
from .indexing import source
from .options import Asking, Entities, Filtering, Method, Models, Output, Posts, Reading, Where, option
from .terminal import show, write


def search(
    asking: Asking,
    output: Output,
    filtering: Filtering,
    where: Where,
    models: Models,
    reading: Reading,
    text: Annotated[
        list[str] | None, typer.Argument(help="What you seek, in your own words.", metavar="[TEXT]")
    ] = None,
    method: Method = None,
    entities: Entities = None,
    like: Annotated[
        list[str] | None, option(None, "Find posts like this one. Repeat for several.", "ID")
    ] = None,
    bags: Annotated[
        Path | None, option(None, "Word bags from `bags`, edited. The method is then wordbag.", "FILE")
    ] = None,
    posts: Posts = None,
) -> None:
    """Rank posts for a few words or for topics.

    Example: crisisrank search "villages that need drinking water" --index floods
    """
    topics, filters, like = (
        asking.chosen(text, may_be_empty=bool(like or bags)),
        filtering.filters,
        like or [],
    )
    asked = topics_with_bags(bags, topics) if bags else [(topic, EditedBags()) for topic in topics]
    method = method or ("wordbag" if bags else "auto")
    check_method(method)
    with source(where, models, reading, posts) as collection:
        for topic, edited in asked if output.request else ():
            ranking = collection.ranking(
                topic,
                method=method,
                entities=entities or edited.entities,
                filters=filters,
                like=like,
                bags=edited.bags or None,
                feedback=output.feedback,
            )
            write([json_line(collection.request(ranking, output.size, exact=output.exact))])
        if output.request:
            return
        results = (
            (
                f"{topic.id}: {topic.title}"
                if asking.topics or asking.topic
                else topic.title or topic.id or ("Word bags" if bags else "Similar posts"),
                collection.search(
                    topic,
                    method=method,
                    entities=entities or edited.entities,
                    limit=output.size,
                    filters=filters,
                    like=like,
                    bags=edited.bags or None,
                    feedback=output.feedback,
                    fold=output.format == "table",
                    explain=output.explain,
                    exact=output.exact,
                ),
            )
            for topic, edited in asked
        )
        show(results, output.format, method)


def bags(
    asking: Asking,
    text: Annotated[list[str] | None, typer.Argument(help="What you seek.", metavar="[TEXT]")] = None,
) -> None:
    """Print the word bags of topics, to edit.

    Give the edited file to `search --bags`.

    Example: crisisrank bags --topic needs > bags.txt
    """
    write(bag_lines(asking.chosen(text)))


def topics(
    file: Annotated[
        str, typer.Argument(help="A topic file; by default the bundled topics.", metavar="[FILE]")
    ] = STANDARD,
) -> None:
    """List the bundled topics, or those of a file.

    Example: crisisrank topics
    """
    write(harmless(f"{topic.id:<12} {topic.description or topic.title}\n") for topic in load_topics(file))
