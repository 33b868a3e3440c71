"""The command that ranks fact-checkable posts."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from ..errors import CrisisrankError
from ..evaluation.review import read_review, write_review
from ..search import Collection, FactOptions, read_examples
from ..search.facts import FACT_METHODS, check_method
from ..search.formats import json_line
from .indexing import source
from .options import Filtering, Models, Output, Posts, Reading, Where, option
from .terminal import say, show, write

_PAPER = "The paper's methods"


@dataclass(frozen=True)
class Training:
    pretrained: Annotated[
        str | None, option(_PAPER, "Word vectors, such as word2vec-google-news-300.", "NAME|FILE")
    ] = None
    write_review: Annotated[
        Path | None, option(_PAPER, "cnn: write its weak positives here, to be corrected.", "FILE")
    ] = None
    review: Annotated[Path | None, option(_PAPER, "cnn: learn from that file, once corrected.", "FILE")] = (
        None
    )
    cross_validate: Annotated[
        bool, option(_PAPER, "cnn: report its 10-fold accuracy.", None, "--cross-validate")
    ] = False

    def __post_init__(self) -> None:
        if self.write_review and self.write_review.exists():
            raise CrisisrankError(f"{self.write_review} exists. Give it to --review, or name a new file.")

    def options(self, posts: Collection) -> FactOptions:
        return FactOptions(
            self.pretrained,
            read_review(self.review, posts) if self.review else {},
            partial(write_review, self.write_review) if self.write_review else None,
            _say_accuracy if self.cross_validate else None,
        )


def facts(
    training: Training,
    output: Output,
    filtering: Filtering,
    where: Where,
    models: Models,
    reading: Reading,
    examples: Annotated[str | None, option(None, "Posts that can be checked, to learn from.", "FILE")] = None,
    method: Annotated[
        str, option(None, f"{', '.join(FACT_METHODS)}. The first is the default.", "NAME")
    ] = "auto",
    posts: Posts = None,
) -> None:
    """Rank the posts that state something that can be checked.

    Example: crisisrank facts --examples checkable.txt --index floods
    """
    check_method(method, FactOptions())  # before --posts is indexed
    texts = [] if examples is None else read_examples(examples, reading.options)
    if output.request and (method != "auto" or training != Training()):
        raise CrisisrankError(
            "Only the method auto is one request. Leave out --request, or the other method."
        )
    with source(where, models, reading, posts) as collection:
        if output.request:
            ranking = collection.facts_ranking(texts, filters=filtering.filters, feedback=output.feedback)
            write([json_line(collection.request(ranking, output.size, exact=output.exact))])
            return
        hits = collection.facts(
            texts,
            method=method,
            options=training.options(collection),
            limit=output.size,
            filters=filtering.filters,
            feedback=output.feedback,
            fold=output.format == "table",
            explain=output.explain,
            exact=output.exact,
        )
        show([("Fact-checkable posts", hits)], output.format, method)


def _say_accuracy(accuracy: float) -> None:
    say(f"10-fold accuracy on the weak labels: {accuracy:.3f}")
