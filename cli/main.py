"""The `crisisrank` program: its commands, and how it ends."""

import signal
import sys
from typing import Any

import typer

from ..errors import CrisisrankError
from .evaluating import eval
from .fact_finding import facts
from .help import add_command
from .indexing import delete, export, index, info
from .integrating import enrich, templates
from .labelling import judgments, label
from .publishing import kibana_app
from .searching import bags, search, topics
from .serving import serve
from .terminal import check_arguments, say

_UsageError: Any = typer.BadParameter.__base__  # Typer does not export it

app = typer.Typer(
    help="Search posts written during disasters.\n\nExample: crisisrank search --topic needs --posts tweets.csv",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print local variables, credentials among them
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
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
    add_command(app, command)
app.add_typer(kibana_app, name="kibana")
app.add_typer(templates, name="templates")


def _misuse(error: Any) -> str:
    """In the form of our own errors."""
    message = error.format_message().replace("Value error, ", "")
    if message.startswith("Usage:"):  # no command was given, so this is the help
        return message
    return f"error: {message}\nSee `{error.ctx.command_path if error.ctx else 'crisisrank'} --help`."


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that temporary files go
    try:
        check_arguments()
        sys.exit(app(prog_name="crisisrank", standalone_mode=False))
    except _UsageError as error:
        say(_misuse(error))
        sys.exit(2)
    except typer.Abort:  # at a question
        sys.exit(130)
    except CrisisrankError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
        sys.exit(1)
