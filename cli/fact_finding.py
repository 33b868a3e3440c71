"""The command that ranks fact-checkable posts."""

from ..search.formats import json_line
from .indexing import source
from .options import Filtering, Models, Output, Posts, Reading, Where
from .terminal import show, write


def facts(
    output: Output, filtering: Filtering, where: Where, models: Models, reading: Reading, posts: Posts = None
) -> None:
    """Rank the posts that state something that can be checked.

    Example: crisisrank facts --index floods
    """
    with source(where, models, reading, posts) as collection:
        if output.request:
            ranking = collection.facts_ranking(filters=filtering.filters, feedback=output.feedback)
            write([json_line(collection.request(ranking, output.size, exact=output.exact))])
            return
        hits = collection.facts(
            limit=output.size,
            filters=filtering.filters,
            feedback=output.feedback,
            fold=output.format == "table",
            explain=output.explain,
            exact=output.exact,
        )
        show([("Fact-checkable posts", hits)], output.format, "auto")
