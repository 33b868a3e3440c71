"""A command's help as plain text. Typer's own shows Python's types, and is cramped in 80 columns."""

from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperCommand

from .options import with_groups


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(_term(p) for p in self.params if p.param_type_name == "argument")]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        parameters: list[Any] = self.get_params(ctx)
        for parameter in parameters:
            plain = "Arguments" if parameter.param_type_name == "argument" else "Options"
            title = getattr(parameter, "rich_help_panel", None) or plain
            sections.setdefault(title, []).append((_term(parameter), parameter.help or ""))
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows, col_max=24)


def _term(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return parameter.metavar
    names = ", ".join([*sorted(parameter.opts, key=len), *parameter.secondary_opts])
    return names if parameter.is_flag else f"{names} {parameter.metavar}"


def add_command(app: typer.Typer, command: Callable[..., None], name: str | None = None) -> None:
    app.command(name, cls=_Command)(with_groups(command))
