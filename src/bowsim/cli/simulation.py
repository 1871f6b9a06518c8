"""What ``bowsim run`` computes: read the files, round as asked, run, and compare."""

from dataclasses import dataclass
from typing import Any

from bowsim import fast
from bowsim.cli.documents import warn
from bowsim.core.errors import InputError
from bowsim.core.matrices import Mat
from bowsim.files.matrices import Spelled, build_matrix, listed_entries, shape_of
from bowsim.files.model import read_model, read_tokens
from bowsim.files.text import source_name
from bowsim.floats.deviation import Deviation, deviation
from bowsim.floats.weights import Model, convert_model, extreme_weights, named_weights
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.numbers.formats.format import MAX_EXPONENT_BITS


@dataclass(frozen=True)
class Formats:
    """The format options of a run. Each is None if it was not given."""

    arithmetic: FloatFormat | None
    weights: FloatFormat | None
    accumulate: FloatFormat | None
    reference: FloatFormat | None


@dataclass(frozen=True)
class Simulation:
    """A run's output; its layers if they were asked for; and their errors if compared."""

    formats: Formats
    output: Mat[Any, Any, Float]
    layers: tuple[fast.Layer[Float], ...] = ()
    deviations: tuple[Deviation, ...] = ()


def simulate(model_path: str, input_path: str, formats: Formats, *, trace: bool) -> Simulation:
    """Run a model file on an input file. The reference run starts from the files' own numbers."""
    stored, tokens = read_model(model_path), read_tokens(input_path)
    (height, length), width = shape_of(tokens), stored.W_in.columns.size
    if height != width:
        hint = "; it may be transposed, as tokens are columns" if length == width else ""
        if height == width - 1:
            hint += "; a model compiled with --positions takes them as a last row"
        raise InputError(
            f"{source_name(input_path)} is {height} × {length}, but the model takes "
            f"{width} × n, for n tokens{hint}"
        )
    format = formats.arithmetic or stored.W_in.numbers
    assert isinstance(format, FloatFormat)
    model = _rounded(_rounded(stored, formats.weights), format)
    X = build_matrix(tokens, format, format, "")
    _warn_of_rounded_input(tokens, format)
    if not (trace or formats.reference):
        return Simulation(formats, fast.forward(model, X, accumulate=formats.accumulate))
    run = fast.run(model, X, accumulate=formats.accumulate, count=formats.reference is not None)
    if (wide := formats.reference) is None:
        return Simulation(formats, run.output, run.layers)
    reference = fast.run(_rounded(stored, wide), build_matrix(tokens, wide, wide, ""))
    pairs = zip(run.layers, reference.layers, strict=True)
    deviations = tuple(deviation(ours.stream, theirs.stream) for ours, theirs in pairs)
    return Simulation(formats, run.output, run.layers, deviations)


def _rounded(model: Model[Float], format: FloatFormat | None) -> Model[Float]:
    """The model in ``format``, with a warning if that takes a weight out of range."""
    if format is None or format == model.W_in.numbers:
        return model
    lost: dict[str, list[str]] = {}
    for path, weights in named_weights(model):
        for fault in {_range_fault(x, format) for x in set(extreme_weights(weights))}:
            if fault:
                lost.setdefault(fault, []).append(path)
    for fault, paths in sorted(lost.items()):
        more = f" and {len(paths) - 1:,} more" if paths[1:] else ""
        warn(f"in {format}, weights {fault} in {paths[0]}{more}")
    return convert_model(model, format)


def _range_fault(x: Float, format: FloatFormat) -> str | None:
    if x and not format(x):
        return "underflow to 0"
    # Rounded with room to spare, since a saturating format hides an overflow.
    roomy = FloatFormat(format.p, min(format.q + 2, MAX_EXPONENT_BITS))
    return "overflow" if x.is_finite and abs(roomy(x)) > roomy(format.largest) else None


def _warn_of_rounded_input(tokens: Spelled, format: FloatFormat) -> None:
    entries = (x for x in listed_entries(tokens) if not isinstance(x, float))
    if changed := sum(format(x) != x for x in entries):
        warn(f"rounding to {format} changes {changed:,} of the input's entries")
