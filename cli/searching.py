"""The commands that rank posts for topics."""

from typing import Annotated, Literal

import typer

from ..search import load_topics
from ..search.formats import harmless, json_line
from ..search.methods import METHODS
from ..search.topics import STANDARD
from .indexing import source
from .options import Asking, Filtering, Models, Output, Posts, Reading, Where, option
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
    method: Annotated[str, option(None, f"{', '.join(METHODS)}. The first is the default.", "NAME")] = "auto",
    entities: Annotated[
        Literal["loc", "org", "any", "none"] | None,
        option(None, "Favour posts that name a place, an organisation or either. By default the topic says."),
    ] = None,
    like: Annotated[
        list[str] | None, option(None, "Find posts like this one. Repeat for several.", "ID")
    ] = None,
    posts: Posts = None,
) -> None:
    """Rank posts for a few words or for topics.

    Example: crisisrank search "villages that need drinking water" --index floods
    """
    topics, filters, like = asking.chosen(" ".join(text or ())), filtering.filters, like or []
    with source(where, models, reading, posts) as collection:
        for topic in topics if output.request else ():
            ranking = collection.ranking(
                topic, method=method, entities=entities, filters=filters, like=like, feedback=output.feedback
            )
            write([json_line(collection.request(ranking, output.size, exact=output.exact))])
        if output.request:
            return
        results = (
            (
                f"{topic.id}: {topic.title}"
                if asking.topics or asking.topic
                else topic.title or "Similar posts",
                collection.search(
                    topic,
                    method=method,
                    entities=entities,
                    limit=output.size,
                    filters=filters,
                    like=like,
                    feedback=output.feedback,
                    fold=output.format == "table",
                    explain=output.explain,
                    exact=output.exact,
                ),
            )
            for topic in topics
        )
        show(results, output.format, method)


def topics(
    file: Annotated[str, typer.Argument(help="A topic file; by default the bundled topics.")] = STANDARD,
) -> None:
    """List the bundled topics, or those of a file.

    Example: crisisrank topics
    """
    write(harmless(f"{topic.id:<12} {topic.description or topic.title}\n") for topic in load_topics(file))
