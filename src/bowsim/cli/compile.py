"""``bowsim compile``: weights that compute a table."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from bowsim.cli.documents import warn
from bowsim.cli.progress import progress
from bowsim.core.display import printable, some
from bowsim.core.errors import InputError
from bowsim.core.exact import exact_value, format_exact
from bowsim.files.atomic import check_output
from bowsim.numbers.formats import FloatFormat

_MODEL_FILE = rb'[^\w{]*\{.*"(W_in|b_in|blocks|W_out|b_out)"\s*:'


def compile_command(
    table: Annotated[
        str,
        typer.Argument(
            metavar="TABLE",
            help='A JSON list of {"input": matrix, "output": matrix}, tokens as columns; '
            "- for standard input.",
        ),
    ],
    format: Annotated[str, typer.Option(metavar="F", help="The float format: p2q4, bfloat16, …")],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.")],
    narrow: Annotated[
        bool, typer.Option("--narrow", help="Make it deep and narrow: h = m = r = 1.")
    ] = False,
    positions: Annotated[
        bool,
        typer.Option("--positions", help="Append each token's position, so that any table fits."),
    ] = False,
    rounding: Annotated[
        bool, typer.Option("--round", help="Round the table's numbers into the format.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Compile a table to transformer weights, or say which theorem forbids it."""
    from bowsim.constructions import Table, compile_table
    from bowsim.constructions.size import require_few_tokens
    from bowsim.files.exact_json import json_text
    from bowsim.files.function_table import read_table
    from bowsim.files.model import write_model

    numbers = FloatFormat.named(format)
    if str(out) == "-":
        raise InputError("--out names the model file; the report goes to standard output")
    check_output(out, "a model file", _MODEL_FILE, table)
    rows = [(row.input, row.output) for row in read_table(table)]
    require_few_tokens(sum(len(matrix[0]) for matrix, _ in rows))  # before each is converted
    wanted = Table.of(rows, numbers, rounding=rounding)
    if rounding and (changes := _changes(rows, numbers)):
        warn(f"rounding to {numbers} changes {changes}")
    with progress("Checking the rows") as show:
        result = compile_table(wanted, narrow=narrow, positions=positions, progress=show)
    write_model(out, result.transformer)

    marks = [token[-1] for token in result.table.rows[0].input] if positions else None
    if as_json:
        report = {
            "construction": result.construction.name.lower(),
            "theorem": result.construction.source,
            "narrow": narrow,
            "format": numbers.name,
            "rows": len(rows),
            "size": asdict(result.size),
            "positions": [mark.fraction for mark in marks] if marks else None,
            "model": str(out),
        }
        print(json_text(report), end="")
        return
    print(f"construction: {result.construction}{'; narrowed as in Appendix D' if narrow else ''}")
    print(f"size: {result.size}")
    if marks:
        print(f"positions: give every input the last row {', '.join(map(str, marks))}")
    print(f"checked: {len(rows):,} of {len(rows):,} rows match bit for bit in {numbers}")
    print(f"wrote {printable(out)}")


def _changes(rows: list[tuple[Any, Any]], format: FloatFormat) -> str:
    """The distinct numbers that rounding moved, in words; nothing if there are none."""
    given = (exact_value(x) for pair in rows for matrix in pair for row in matrix for x in row)
    moved = [x for x in dict.fromkeys(given) if format(x) != x]
    return some((f"{format_exact(x):.30} to {format(x)}" for x in moved), len(moved), most=3)
