"""The `crisisrank` program: its commands, and how it ends."""

import signal
import sys

import typer

from ..errors import CrisisrankError
from .evaluating import eval
from .fact_finding import facts
from .indexing import delete, export, index, info
from .integrating import enrich, templates
from .labelling import judgments, label
from .options import with_groups
from .publishing import kibana_app
from .searching import bags, search, topics
from .serving import serve
from .terminal import check_arguments, say

app = typer.Typer(
    help="Search posts written during disasters.\n\nExample: crisisrank search --topic needs --posts tweets.csv",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, credentials among them
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    index,
    search,
    facts,
    serve,
    topics,
    bags,
    label,
    judgments,
    eval,
    export,
    info,
    delete,
    enrich,
):
    app.command()(with_groups(command))
app.add_typer(kibana_app, name="kibana")
app.add_typer(templates, name="templates")


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that temporary files go
    try:
        check_arguments()
        app(prog_name="crisisrank")
    except CrisisrankError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
        sys.exit(1)
