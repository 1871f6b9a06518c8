"""``bowsim run``: a floating-point transformer's forward pass."""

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
        str, typer.Argument(help="A JSON matrix, tokens as columns; - for standard input.")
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
    json: Annotated[bool, typer.Option("--json", help="Print JSON, with exact numbers.")] = False,
) -> None:
    """Run a transformer on an input, rounding every operation."""
    from bowsim.cli.simulation import Formats, simulate
    from bowsim.cli.simulation_report import as_json, as_text

    formats = Formats(
        arithmetic=_named("--format", format),
        weights=_named("--weights", weights),
        accumulate=_named("--accumulate", accumulate),
        reference=_named("--compare", compare),
    )
    result = simulate(model, input, formats, trace=trace)
    print(as_json(result, trace=trace) if json else as_text(result, trace=trace, decimal=decimal))


def _named(option: str, name: str | None) -> FloatFormat | None:
    try:
        return None if name is None else FloatFormat.named(name)
    except InputError as error:
        raise type(error)(f"{option}: {error}") from None
