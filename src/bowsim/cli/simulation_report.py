"""What ``bowsim run`` prints."""

from decimal import Context, Decimal
from itertools import count
from typing import Any

from bowsim.cli.simulation import Simulation
from bowsim.core import display
from bowsim.core.exact import Exact
from bowsim.core.matrices import Mat
from bowsim.files.exact_json import VERSION, json_text
from bowsim.numbers.formats import Float


def as_json(result: Simulation, *, trace: bool) -> str:
    """The formats, the output, and each layer's stream and errors if they were asked for."""
    formats = result.formats
    options = {
        "format": result.output.numbers,
        "weights": formats.weights,
        "accumulate": formats.accumulate,
        "compare": formats.reference,
    }
    data: dict[str, object] = {"version": VERSION}
    data |= {key: format.name for key, format in options.items() if format}
    data["output"] = _exact_cells(result.output)
    if trace:
        data["trace"] = [
            {"layer": layer.name, "stream": _exact_cells(layer.stream)}
            for layer in result.layers[:-1]
        ]
    if result.deviations:
        data["layers"] = [
            {
                "layer": layer.name,
                "error": error.absolute,
                "relative_error": error.relative,
                "overflows": layer.overflows,
                "underflows": layer.underflows,
            }
            for layer, error in zip(result.layers, result.deviations, strict=True)
        ]
    return json_text(data).rstrip()


def as_text(result: Simulation, *, trace: bool, decimal: bool) -> str:
    """The output, after each layer's stream and before a table of errors if they were asked for."""

    def shown(stream: Mat[Any, Any, Float]) -> str:
        spell = _shortest_decimal if decimal else str
        return display.as_text([list(map(spell, row)) for row in stream])

    parts = [shown(result.output)]
    if trace:
        parts = [f"{layer.name}\n{shown(layer.stream)}" for layer in result.layers]
    if result.deviations:
        rows = [["layer", "error", "relative", "overflows", "underflows"]] + [
            [
                layer.name,
                _roughly(error.absolute),
                _roughly(error.relative),
                str(layer.overflows),
                str(layer.underflows),
            ]
            for layer, error in zip(result.layers, result.deviations, strict=True)
        ]
        width = max(len(row[0]) for row in rows)
        table = display.as_text([[name.ljust(width), *rest] for name, *rest in rows])
        parts.append(f"{result.output.numbers} against {result.formats.reference}\n{table}")
    return "\n\n".join(parts)


def _exact_cells(stream: Mat[Any, Any, Float]) -> list[list[Exact]]:
    return [list(map(stream.numbers.exact, row)) for row in stream]


def _shortest_decimal(x: Float) -> str:
    """x to the fewest significant digits that round back to it. A whole number stays whole."""
    if not x.is_finite or (x.fraction.denominator == 1 and abs(x) < 10**16):
        return str(x)
    decimals = (_to_digits(x.fraction, digits) for digits in count(1))
    return f"{next(decimal for decimal in decimals if x.numbers(decimal) == x):g}"


def _roughly(x: Exact) -> str:
    return str(x) if isinstance(x, float) or not x else f"{_to_digits(x, 3):.2e}"


def _to_digits(x: Exact, digits: int) -> Decimal:
    return Context(digits, Emin=-(10**9), Emax=10**9).divide(*map(Decimal, x.as_integer_ratio()))
