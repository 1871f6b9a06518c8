"""What ``bowsim run`` computes: read the files, round as asked, run, and compare."""

import math
from dataclasses import dataclass, replace
from typing import Any

from bowsim import fast
from bowsim.cli.documents import warn
from bowsim.cli.progress import progress
from bowsim.core.display import some
from bowsim.core.errors import InputError, LimitError
from bowsim.core.matrices import Mat, storage_of
from bowsim.core.memory import check_memory
from bowsim.core.storage import SparseStorage
from bowsim.core.vectors import Vec
from bowsim.fast.choice import has_kernels, has_wide_kernels
from bowsim.files.model import InputMatrix, read_model, read_tokens
from bowsim.floats.deviation import Deviation, deviation
from bowsim.floats.weights import Model, convert_model, extreme_weights, named_weights
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.numbers.formats.arrays import fits_float64
from bowsim.numbers.formats.format import MAX_EXPONENT_BITS

MAX_TOKENS = 1_000_000

_VALUE_BYTES = 140  # What a value takes as a Python object, or as text.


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
    layers: tuple[fast.TracedLayer[Float], ...] = ()
    deviations: tuple[Deviation, ...] = ()


def simulate(
    model_path: str, input_path: str, formats: Formats, *, trace: bool, as_array: bool
) -> Simulation:
    """Run a model file on an input file. The reference run starts from the files' own numbers."""
    stored, tokens = read_model(model_path), read_tokens(input_path)
    format = formats.arithmetic or stored.W_in.numbers
    assert isinstance(format, FloatFormat)
    if as_array and not fits_float64(format):
        raise InputError(f"--out: no NumPy type holds every value of {format}; use --json")
    _check_input(stored, tokens)
    _check_room(stored, tokens, replace(formats, arithmetic=format), trace)
    model = _rounded(_rounded(stored, formats.weights), format)
    X, changed = tokens.rounded(format)
    if changed:
        warn(f"rounding to {format} changes {changed:,} of the input's entries")
    wide, sums = formats.reference, formats.accumulate
    with progress(f"running in {format}") as show:
        if not (trace or wide):
            return Simulation(formats, fast.forward(model, X, accumulate=sums, progress=show))
        run = fast.run(model, X, accumulate=sums, count=wide is not None, progress=show)
    if wide is None:
        return Simulation(formats, run.output, run.layers)
    with progress(f"running in {wide}") as show:
        reference = fast.run(_rounded(stored, wide), tokens.rounded(wide)[0], progress=show)
    pairs = zip(run.layers, reference.layers, strict=True)
    deviations = tuple(deviation(ours.stream, theirs.stream) for ours, theirs in pairs)
    return Simulation(formats, run.output, run.layers, deviations)


def _check_input(model: Model[Float], tokens: InputMatrix) -> None:
    (height, length), width = tokens.shape, model.W_in.columns.size
    if height != width:
        hint = "; it may be transposed, as tokens are columns" if length == width else ""
        if height == width - 1:
            hint += "; a model compiled with --positions takes them as a last row"
        raise InputError(
            f"{tokens.name} is {height} × {length}, but the model takes "
            f"{width} × n, for n tokens{hint}"
        )
    if model.blocks and length > MAX_TOKENS:
        raise LimitError(
            f"{tokens.name} has {length:,} tokens, and attention compares every two; "
            f"the limit is {MAX_TOKENS:,}"
        )


def _check_room(model: Model[Float], tokens: InputMatrix, formats: Formats, trace: bool) -> None:
    """Refuse a run whose streams, weights and printed numbers the memory would not hold."""
    (d, d_in), d_out, n = model.W_in.shape, model.W_out.rows.size, tokens.shape[1]
    heads = [len(b.attention.heads[0].WK) for b in model.blocks[:1]]
    kept = (2 * len(model.blocks) + 1) * d * (trace or formats.reference is not None)
    entries, size = n * (2 * d_in + 8 * max([d, *heads]) + 2 * kept + 2 * d_out), 8
    used = list(filter(None, (formats.arithmetic, formats.accumulate, formats.reference)))
    if not all(has_kernels(F) or has_wide_kernels(F) for F in used):  # Each value is an object.
        size = _VALUE_BYTES + max(F.p for F in used) // 7
        entries += sum(_stored_entries(weights) for _, weights in named_weights(model))
        entries += n * sum(2 * len(block.feed_forward.W1) for block in model.blocks[:1])
    printed = n * (d_out + kept * trace) * _VALUE_BYTES
    check_memory(entries * size + printed, f"running on {n:,} tokens")


def _stored_entries(weights: Mat[Any, Any, Float] | Vec[Any, Float]) -> int:
    if isinstance(weights, Vec):
        return len(weights)
    held = storage_of(weights)
    return len(held.indices) if isinstance(held, SparseStorage) else math.prod(weights.shape)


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
        warn(f"in {format}, weights {fault} in {some(paths, most=1)}")
    return convert_model(model, format)


def _range_fault(x: Float, format: FloatFormat) -> str | None:
    if x and not format(x):
        return "underflow to 0"
    # Rounded with room to spare, since a saturating format hides an overflow.
    roomy = FloatFormat(format.p, min(format.q + 2, MAX_EXPONENT_BITS))
    return "overflow" if x.is_finite and abs(roomy(x)) > roomy(format.largest) else None
