"""The command that publishes rankings to Kibana."""

from pathlib import Path
from typing import Annotated

import typer

from .help import add_command
from .options import Asking, Entities, Filtering, Method, Where, option
from .terminal import say, write

_KIBANA = "Kibana"

kibana_app = typer.Typer(
    help="Explore rankings in Kibana.\n\nExample: crisisrank kibana publish --index http://localhost:9200/floods",
    no_args_is_help=True,
)


def publish(
    asking: Asking,
    filtering: Filtering,
    where: Where,
    text: Annotated[
        list[str] | None,
        typer.Argument(help="What you seek; by default the bundled topics.", metavar="[TEXT]"),
    ] = None,
    method: Method = None,
    entities: Entities = None,
    limit: Annotated[
        int | None,
        option(None, "Posts for each topic; by default 100 and their copies.", "N", "-n", "--limit"),
    ] = None,
    to: Annotated[
        str | None,
        option(_KIBANA, "Where the results go; on a cluster, INDEX-results by default.", "URL|NAME"),
    ] = None,
    kibana: Annotated[
        str | None,
        option(_KIBANA, "Its address; port 5601 by default, for a cluster on localhost:9200.", "URL"),
    ] = None,
    space: Annotated[str | None, option(_KIBANA, "The id of a space, if not the default one.", "ID")] = None,
    output: Annotated[
        Path | None, option(_KIBANA, "Write the saved objects to this file instead.", "FILE.ndjson")
    ] = None,
) -> None:
    """Store rankings on a cluster, with a dashboard.

    The fact-checkable posts are among them.

    Example: crisisrank kibana publish --index http://localhost:9200/floods
    """
    from ..kibana import publish

    done = publish(
        where.index,
        asking.chosen(text) if text or asking != Asking() else (),
        method=method or "auto",
        entities=entities,
        limit=limit,
        filters=filtering.filters,
        to=to,
        kibana=kibana,
        space=space,
        output=output,
        credentials=where.credentials,
    )
    counts = ", ".join(f"{topic} {count:,}" for topic, count in done.results.items())
    say(f"Published to {done.index}. Posts by topic: {counts}.")
    if output:
        say(f"Import {output} in Kibana, under Stack Management, Saved Objects. The dashboard is then at:")
    write([f"{done.dashboard}\n"])


add_command(kibana_app, publish)
