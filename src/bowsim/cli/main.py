"""The ``bowsim`` command: registers the subcommands and turns errors into exit statuses."""

import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from bowsim.cli.blueprint import blueprint_command
from bowsim.cli.check import check_command
from bowsim.cli.compile import compile_command
from bowsim.cli.export import export_command
from bowsim.cli.lean import lean_app
from bowsim.cli.pairs import pairs
from bowsim.cli.precision import precision
from bowsim.cli.run import run
from bowsim.cli.solve import solve
from bowsim.core.errors import BowsimError

_INTERRUPTED = 130
_BROKEN_PIPE = 141

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command("export")(export_command)
app.command()(run)
app.command()(pairs)
app.command()(solve)
app.command()(precision)
app.command("compile")(compile_command)
app.command("check")(check_command)
app.command("blueprint")(blueprint_command)
app.add_typer(lean_app, name="lean")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"bowsim {version('bowsim')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """One typed definition, three meanings: exact, rounded bit for bit, and in Lean."""


def main() -> None:
    """Run the command line. A user's mistake ends in a message, never a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack a letter that we print.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="bowsim")
    except BowsimError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except BrokenPipeError:
        # Python flushes stdout on exit, and would report the closed pipe again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_BROKEN_PIPE)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
