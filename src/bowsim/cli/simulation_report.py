"""What ``bowsim run`` prints."""

import math
import re
from collections.abc import Callable
from decimal import Context, Decimal
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bowsim.cli.progress import progress
from bowsim.cli.simulation import Simulation
from bowsim.core import display
from bowsim.core.exact import Exact
from bowsim.core.matrices import Mat
from bowsim.files.exact_json import VERSION, exact_text, json_text
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.numbers.formats.arrays import fits_float64


def as_json(result: Simulation, *, trace: bool, output: bool) -> str:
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
    streams: list[Mat[Any, Any, Float]] = []

    def later(stream: Mat[Any, Any, Float]) -> str:
        """A mark in the place of a matrix, whose rows are far quicker joined than laid out."""
        streams.append(stream)
        return "@"

    def rows(mark: re.Match[str]) -> str:
        texts, places = _spelled(streams.pop(0), lambda x: exact_text(x.numbers.exact(x)))
        indent, cells = mark[1], texts[places].tolist()
        lines = ",\n".join(indent + '  ["' + '", "'.join(row) + '"]' for row in cells)
        return f"{indent}{mark[2]}[\n{lines}\n{indent}]"

    if output:
        data["output"] = later(result.output)
    if trace:
        data["trace"] = [
            {"layer": layer.name, "stream": later(layer.stream)} for layer in result.layers[:-1]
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
    return re.sub(r'( +)("\w+": )"@"', rows, json_text(data).rstrip())


def as_text(result: Simulation, *, trace: bool, decimal: bool, output: bool) -> str:
    """The output, after each layer's stream and before a table of errors if they were asked for."""

    def shown(stream: Mat[Any, Any, Float]) -> str:
        return _aligned(*_spelled(stream, _shortest_decimal if decimal else str))

    parts = [shown(result.output)] if output and not trace else []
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
        table = display.as_text(rows, "<>")
        parts.append(f"{result.output.numbers} against {result.formats.reference}\n{table}")
    return "\n\n".join(parts)


def _aligned(texts: NDArray[Any], places: NDArray[np.intp]) -> str:
    """``display.as_text`` of ``texts[places]``. Each text is padded once for each width."""
    widths = np.fromiter(map(len, texts), np.int32)[places].max(axis=0)
    cells, padded = np.empty(places.shape, object), np.empty(len(texts), object)
    for width in np.unique(widths).tolist():
        own = places[:, widths == width]
        used = np.flatnonzero(np.bincount(own.ravel()))
        padded[used] = [text.rjust(width) for text in texts[used]]
        cells[:, widths == width] = padded[own]
    return "\n".join(map("  ".join, cells.tolist()))


def _spelled(
    stream: Mat[Any, Any, Float], spell: Callable[[Float], str]
) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Texts, and each entry's place among them. Equal values share one if they are float64s."""
    format = stream.numbers
    if not (isinstance(format, FloatFormat) and fits_float64(format)):
        texts = np.array([spell(x) for row in stream for x in row], object)
        return texts, np.arange(len(texts)).reshape(stream.shape)
    distinct, places = np.unique(stream.to_numpy(), return_inverse=True)
    texts = np.empty(len(distinct), object)
    if spell is not _shortest_decimal:
        texts[:] = list(map(_fraction, distinct.tolist()))
    else:
        with progress("finding the shortest decimals") as show:
            for k, x in enumerate(distinct.tolist()):
                texts[k] = spell(format(x))
                show(k / len(texts))
    return texts, places.reshape(stream.shape)


def _fraction(x: float) -> str:
    if not math.isfinite(x):
        return str(x)
    numerator, denominator = x.as_integer_ratio()
    return str(numerator) if denominator == 1 else f"{numerator}/{denominator}"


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
