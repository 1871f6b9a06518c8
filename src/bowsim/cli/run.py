"""``bowsim run``: a floating-point transformer's forward pass."""

from pathlib import Path
from typing import Annotated

import typer

from bowsim.core.errors import InputError
from bowsim.numbers.formats import FloatFormat


def _format_option(name: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, metavar="F", help=help)
    return option


def run(
    model: Annotated[str, typer.Argument(help="A model file.")],
    input: Annotated[
        str, typer.Argument(help="A JSON or .npy matrix, tokens as columns; - for standard input.")
    ],
    format: Annotated[
        str | None,
        _format_option("--format", "Compute in F (p2q4, bfloat16, …), not in the file's format."),
    ] = None,
    weights: Annotated[
        str | None, _format_option("--weights", "Round the weights to F first, and nothing else.")
    ] = None,
    accumulate: Annotated[
        str | None, _format_option("--accumulate", "Keep the sums in the wider format F.")
    ] = None,
    compare: Annotated[
        str | None,
        _format_option("--compare", "Report each layer's error against F, and its overflows."),
    ] = None,
    trace: Annotated[
        bool, typer.Option("--trace", help="Show the stream after each layer.")
    ] = False,
    decimal: Annotated[
        bool, typer.Option("--decimal", help="Show the shortest decimals that read back exactly.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="Y.npy", help="Write the output there, not as text.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON, with exact numbers.")] = False,
) -> None:
    """Run a transformer on an input, rounding every operation."""
    from bowsim.cli.simulation import Formats, simulate
    from bowsim.cli.simulation_report import as_json, as_text
    from bowsim.fast.weights import narrowest
    from bowsim.files.arrays import check_npy, write_npy

    formats = Formats(
        arithmetic=named_format("--format", format),
        weights=named_format("--weights", weights),
        accumulate=named_format("--accumulate", accumulate),
        reference=named_format("--compare", compare),
    )
    if out:
        check_npy(out, model, input)
    result = simulate(model, input, formats, trace=trace, as_array=out is not None)
    if out:
        write_npy(
            out, len(result.output), [narrowest(result.output.to_numpy(), result.output.numbers)]
        )
    shown = {"trace": trace, "output": out is None}
    if text := as_json(result, **shown) if json else as_text(result, decimal=decimal, **shown):
        print(text)


def named_format(option: str, name: str | None) -> FloatFormat | None:
    """The format that an option names. An error names the option."""
    try:
        return None if name is None else FloatFormat.named(name)
    except InputError as error:
        raise type(error)(f"{option}: {error}") from None
