"""The commands that plug into an existing search stack."""

import json
import sys
from dataclasses import dataclass
from typing import Annotated, Literal

import typer

from ..errors import CrisisrankError
from ..indexer.records import Rejected
from ..queries import Ranking
from ..search import (
    Collection,
    HostFields,
    ReadOptions,
    enrich_index,
    enrich_lines,
    install_templates,
    make_templates,
)
from ..search.collection import DEFAULT_INDEX
from ..search.formats import harmless
from .help import add_command
from .options import Asking, Entities, Filtering, Method, Models, Where, option
from .terminal import progress, say, write

_FIELDS = "Your fields"


@dataclass(frozen=True)
class Fields:
    text_field: Annotated[str | None, option(_FIELDS, "The text's field, such as tweet.body.", "NAME")] = None
    time_field: Annotated[str | None, option(_FIELDS, "That of the time.", "NAME")] = None
    author_field: Annotated[str | None, option(_FIELDS, "That of the author.", "NAME")] = None
    point_field: Annotated[str | None, option(_FIELDS, "That of the geo_point.", "NAME")] = None
    lang_field: Annotated[str | None, option(_FIELDS, "That of the language.", "NAME")] = None
    url_field: Annotated[str | None, option(_FIELDS, "That of the link.", "NAME")] = None
    id_field: Annotated[str | None, option(_FIELDS, "That of the id, in JSON Lines.", "NAME")] = None
    timezone: Annotated[str | None, option(_FIELDS, "The zone of times that name none.", "ZONE")] = None
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, option(_FIELDS, "How to read 03/04/2024.", "dmy|mdy")
    ] = None

    def required(self) -> HostFields:
        if not self.text_field:
            raise CrisisrankError("Which field holds the text?\nName it, as in --text-field tweet.body.")
        named = (self.time_field, self.author_field, self.point_field, self.lang_field, self.url_field)
        options = ReadOptions(timezone=self.timezone, date_order=self.date_order)
        return HostFields(self.text_field, *named, self.id_field, options)


@dataclass(frozen=True)
class Saving:
    text: Annotated[list[str] | None, typer.Argument(help="Words to save as a topic.", metavar="[TEXT]")] = (
        None
    )
    method: Method = None
    entities: Entities = None

    def rankings(self, posts: Collection, asking: Asking, filtering: Filtering) -> dict[str, Ranking]:
        if not (self.text or asking.topics is not None or asking.topic):
            if (self, filtering) != (Saving(self.text), Filtering()):
                raise CrisisrankError("There is no topic for these options. Add --topics standard, or words.")
            return {}
        return {
            topic.id: posts.ranking(
                topic, method=self.method or "auto", entities=self.entities, filters=filtering.filters
            )
            for topic in asking.chosen(self.text)
        }


def enrich(
    fields: Fields,
    where: Where,
    models: Models,
    files: Annotated[
        list[str] | None,
        typer.Argument(
            help="JSON Lines to enrich to standard output; - is standard input.", metavar="[FILE]..."
        ),
    ] = None,
    into: Annotated[str | None, option(None, "The copy's name, if not enriched-NAME.", "NAME")] = None,
    in_place: Annotated[
        bool, option(None, "Add to the index itself, not to a copy.", None, "--in-place")
    ] = False,
) -> None:
    """Add vectors and names to your own index or JSON Lines.

    Example: crisisrank enrich --index http://localhost:9200/tweets --text-field tweet.body
    """

    def report(rejection: Rejected) -> None:
        say(f"rejected: {rejection}")

    for_index = in_place or into is not None
    if files and for_index:
        raise CrisisrankError(
            "JSON Lines go to standard output. Leave out --into and --in-place, or the file."
        )
    if files or (where.index == DEFAULT_INDEX and not for_index and not sys.stdin.isatty()):
        named = None if fields == Fields() else fields.required()
        summary = enrich_lines(files or ["-"], _pass_on, named, like=where.open(models), on_reject=report)
        say(summary)
    else:
        with progress("enriching") as advance:
            summary = enrich_index(
                where.index,
                fields.required(),
                into=into,
                in_place=in_place,
                encoder=models.encoder,
                tagger=models.tagger,
                credentials=where.credentials,
                on_progress=lambda so_far: advance(so_far.read),
                on_reject=report,
            )
        say(f"{summary}\nThe index to search is {summary.index}.")
    if summary.rejected:
        raise typer.Exit(1)


def print_templates(
    saving: Saving,
    asking: Asking,
    filtering: Filtering,
    where: Where,
    models: Models,
    dialect: Annotated[
        Literal["elasticsearch", "opensearch"] | None,
        option(None, "elasticsearch or opensearch. By default the cluster's own, or else the first.", "NAME"),
    ] = None,
    name: Annotated[
        str | None, option(None, "The index's name on the cluster, if it differs.", "NAME")
    ] = None,
    format: Annotated[
        Literal["console", "jsonl"],
        option(None, "console (default), for Kibana's Dev Tools, or jsonl, a path and body a line.", "NAME"),
    ] = "console",
) -> None:
    """Print the requests that `install` would send.

    Example: crisisrank templates print --topic needs --index floods --dialect opensearch
    """
    posts = where.open(models)
    made = make_templates(posts, saving.rankings(posts, asking, filtering), dialect=dialect, name=name)
    if format == "jsonl":
        write(json.dumps({"path": template.path, "body": template.body}) + "\n" for template in made)
    else:
        write(f"PUT {template.path}\n{json.dumps(template.body, indent=2)}\n\n" for template in made)


def install(saving: Saving, asking: Asking, filtering: Filtering, where: Where, models: Models) -> None:
    """Store the templates on the index's cluster.

    They are the index template, the scripts and the search templates.

    Example: crisisrank templates install --topics standard --index http://localhost:9200/floods
    """
    posts = where.open(models)
    installed = install_templates(posts, saving.rankings(posts, asking, filtering))
    write(harmless(f"{template.kind:<15} {template.id}\n") for template in installed)
    if all(template.kind == "_scripts" for template in installed):
        say("note: the cluster has its own index template for this index, so ours was left out")


def _pass_on(lines: bytes) -> None:
    sys.stdout.buffer.write(lines)
    sys.stdout.flush()


templates = typer.Typer(
    help="Let a program in any language rank with one HTTP call.\n\n"
    "Example: crisisrank templates install --topics standard --index http://localhost:9200/floods",
    no_args_is_help=True,
)
add_command(templates, print_templates, "print")
add_command(templates, install)
