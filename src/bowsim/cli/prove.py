"""``bowsim prove``: a counterexample or a checked proof, for each claim and contract."""

import json
from pathlib import Path
from typing import Annotated

import typer

from bowsim.cli.documents import warn
from bowsim.cli.progress import progress
from bowsim.files.python import is_python_file
from bowsim.lean.print.names import DEFAULT_NAMESPACE


def prove_command(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE.py…", help="Files with claims or contracts.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep the Lean package here, and not in your cache."),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME…", help="Only these claims and functions.")
    ] = None,
    time: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Leave open what takes longer.")
    ] = None,
    namespace: Annotated[
        str, typer.Option(metavar="NS", help="The Lean namespace of your files.")
    ] = DEFAULT_NAMESPACE,
    seed: Annotated[int, typer.Option(metavar="N", help="The seed of the search.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answers as JSON.")] = False,
) -> None:
    """Refute or prove each claim and contract. Lean's kernel checks each proof."""
    from bowsim.proving import prove  # Hypothesis is slow to load.

    # An option takes one value, so the rest of `--only a b c` arrive among the files.
    sources = [name for name in files if not only or is_python_file(name)]
    listed = [*(only or ()), *(name for name in files if name not in sources)]
    answers = prove(
        *sources,
        out=out,
        only=[name for names in listed for name in names.split(",") if name],
        namespace=namespace,
        seconds=time,
        seed=seed,
        stage=progress,
    )
    for warning in answers.warnings:
        warn(warning)
    if as_json:
        package = answers.package and str(answers.package)
        goals = [goal.as_json() for goal in answers.goals]
        print(json.dumps({"version": 1, "package": package, "goals": goals}, indent=2))
    else:
        print(answers)
    raise typer.Exit(0 if answers else 1)
