"""``bowsim lean``: the Lean toolchain."""

import sys

import typer

lean_app = typer.Typer(no_args_is_help=True, help="Set up the Lean toolchain.")


@lean_app.command()
def install() -> None:
    """Find Lean, or install it with elan or from conda-forge, and print where it is."""
    from bowsim.lean.toolchain import LEAN_VERSION, install_toolchain

    toolchain = install_toolchain(lambda message: print(message, file=sys.stderr, flush=True))
    print(f"Lean {LEAN_VERSION} is in {toolchain.folder}")
