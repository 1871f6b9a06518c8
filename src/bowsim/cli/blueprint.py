"""``bowsim blueprint``: the specification as a site."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from bowsim.cli.documents import warn
from bowsim.cli.progress import progress
from bowsim.core.display import printable
from bowsim.lean.print.names import DEFAULT_NAMESPACE
from bowsim.site.blueprint import blueprint


def blueprint_command(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE.py]...", help="Your files; without one, the library."),
    ] = None,
    package: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="The Lean package with your proofs, from prove or export."
        ),
    ] = None,
    namespace: Annotated[
        str, typer.Option(metavar="NS", help="The namespace that you gave to export.")
    ] = DEFAULT_NAMESPACE,
    no_lean: Annotated[
        bool, typer.Option("--no-lean", help="Show proofs as written, and check none.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Write a site of formulas, Python, Lean and proofs, with each status from Lean."""
    with progress("Building with Lean") as show:
        site = blueprint(
            *files or (),
            out=out,
            package=package,
            namespace=namespace,
            lean=not no_lean,
            announce=lambda step: print(step, file=sys.stderr, flush=True),
            progress=show,
        )
    for warning in site.warnings:
        warn(warning)
    if as_json:
        claims = [{"name": name, **verdict.as_json()} for name, verdict in site.claims.items()]
        report = {"index": str(site.index), "claims": claims, "counts": site.counts}
        print(json.dumps(report, indent=2))
    else:
        tally = ", ".join(f"{count} {status}" for status, count in site.counts.items())
        print(f"wrote {printable(site.index)}" + f" (claims: {tally})" * bool(tally))
