"""The command that serves the triage page."""

import os
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from ..search import load_topics
from ..search.topics import STANDARD
from .indexing import source
from .options import Models, Posts, Reading, Where, option
from .terminal import say


def serve(
    where: Where,
    models: Models,
    reading: Reading,
    port: Annotated[
        int, typer.Option(help="8765 by default; 0 takes any free port.", metavar="N", min=0, max=65535)
    ] = 8765,
    host: Annotated[
        str,
        typer.Option(
            help="Where to listen: 127.0.0.1 by default. Other machines need a token.", metavar="ADDRESS"
        ),
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(
            help="What users must enter. Safer: CRISISRANK_TOKEN.", metavar="TEXT", envvar="CRISISRANK_TOKEN"
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        option(None, "A further name by which browsers reach it, such as a proxy's.", "NAME"),
    ] = None,
    topics: Annotated[str, option(None, "A topic file, in place of the bundled topics.", "FILE")] = STANDARD,
    posts: Posts = None,
) -> None:
    """Serve a page on which to search, filter and judge posts.

    Example: crisisrank serve --index floods
    """
    from ..web.access import Access
    from ..web.api import Served
    from ..web.app import make_app
    from ..web.server import address, listen, run

    access, offered = Access(host, token, allow_host or ()), load_topics(topics)
    with listen(host, port) as listener, source(where, models, reading, posts) as collection:
        name = ", ".join(Path(place).name or place for place in posts or [collection.engine.name])
        qrels = Path(f"judgments-{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}.txt") if posts else None
        app = make_app(Served(collection, offered, name, qrels), access)
        collection.search(offered[0])  # loads the models, so that the first user does not wait for them
        collection.facts()
        if qrels:
            say(f"Judgments will go to {qrels}, for `crisisrank label --qrels`.")
        say(f"Serving {name} at {address(listener)} (Ctrl+C stops it)")
        run(app, listener)
