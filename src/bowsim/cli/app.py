"""The parser of the command line, and its help."""

from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand

from bowsim.cli import COMMANDS


def application(first_argument: str | None = None) -> typer.Typer:
    """The parser, with the one command that the first argument names, or else with them all."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_options)
    needed: Iterable[str] = COMMANDS
    if first_argument in {*COMMANDS, "--version"}:
        needed = COMMANDS.keys() & {first_argument}
    for name in needed:
        module, attribute = COMMANDS[name].split(":")
        command = getattr(import_module(f"bowsim.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            for each in command.registered_commands:
                each.cls = _Command
            app.add_typer(command, name=name)
        else:
            summary = command.__doc__.split("\n")[0]
            app.command(name, cls=_Command, short_help=summary)(command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"bowsim {import_module('importlib.metadata').version('bowsim')}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """One typed definition, three meanings: exact, rounded bit for bit, and in Lean."""


class _Command(TyperCommand):
    """Help that spells each parameter as it is typed. Typer's shows Python's types instead."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [each for each in self.params if isinstance(each, TyperArgument)]
        required = [each for each in self.params if each.required and each not in arguments]
        return [*map(_as_typed, arguments + required), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for each in self.get_params(ctx):
            usual = "Arguments" if isinstance(each, TyperArgument) else "Options"
            if not getattr(each, "hidden", False):
                rows = sections.setdefault(getattr(each, "rich_help_panel", None) or usual, [])
                rows.append((_as_typed(each), _explained(each)))
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _as_typed(parameter: Any) -> str:
    if isinstance(parameter, TyperArgument):
        name = (parameter.metavar or str(parameter.name).upper()).strip("[].…")
        name += "..." * (parameter.nargs != 1)
        return name if parameter.required else f"[{name}]"
    flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.is_flag:
        return flags
    return f"{flags} {parameter.metavar or parameter.name.upper()}"


def _explained(parameter: Any) -> str:
    text, default = parameter.help or "", parameter.default
    if isinstance(default, bool) or not isinstance(default, str | int | float):
        return text
    return f"{text} Default: {default}."
