"""The forward pass: one loop runs, traces and counts layers, by kernel or by definition."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, cast, overload

import numpy as np
from numpy.typing import NDArray

from bowsim.algebra.matrices import transpose
from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError, NumberSystemError, ShapeError
from bowsim.core.matrices import Mat, stack
from bowsim.core.variables import DIn, DOut, N, S
from bowsim.fast.choice import (
    SOFTMAX_WORK,
    Format,
    Method,
    refines,
    require_format,
    use_kernel,
    wider,
)
from bowsim.fast.operations import like, operand
from bowsim.fast.watch import Watch, by_definition
from bowsim.fast.weights import as_array, as_matrix
from bowsim.floats.network import FloatTransformer
from bowsim.floats.weights import named_weights
from bowsim.network.layers import Layer, Named, Stack
from bowsim.network.paper import as_stack
from bowsim.numbers.formats import FloatFormat

Network: TypeAlias = FloatTransformer[DIn, Any, Any, Any, Any, DOut, S] | Layer[DIn, DOut, S]
Progress: TypeAlias = Callable[[float], object]
_AnyLayer: TypeAlias = Layer[Any, Any, Any]

_LAYER_WORK = 200  # A layer's fixed cost in the definition, in multiplications.
_ENTRIES = 1 << 20  # Inputs are taken together until the tallest array has this many entries.


@dataclass(frozen=True)
class TracedLayer(Generic[S]):
    """The stream after one layer, and that layer's own counts, if they were asked for."""

    name: str
    stream: Mat[Any, Any, S]
    overflows: int | None
    underflows: int | None


@dataclass(frozen=True)
class Run(Generic[DOut, N, S]):
    """A forward pass: the embedding, each block's attention and feed-forward, and the output."""

    layers: tuple[TracedLayer[S], ...]

    @property
    def output(self) -> Mat[DOut, N, S]:
        """What the transformer gives."""
        return self.layers[-1].stream


def named_layers(layer: _AnyLayer) -> list[tuple[str, _AnyLayer]]:
    """The layers of a stack in order, each with its own name or that of its class."""
    if type(layer) is Stack:
        return named_layers(layer.first) + named_layers(layer.second)
    return [(layer.name, layer.layer) if type(layer) is Named else (type(layer).__name__, layer)]


def streams(
    layers: Iterable[tuple[str, _AnyLayer]], X: Any, watch: Watch
) -> Iterator[tuple[str, _AnyLayer, Any]]:
    """The stream after each layer. An array goes by the kernels, and tokens by the definitions."""
    if by_kernels := isinstance(X, np.ndarray):
        from bowsim.fast.layers import step_of  # This loads Numba.
    for name, layer in layers:
        own = watch.within(name)
        if by_kernels:
            X = step_of(layer).run(X, own)
        else:
            X = by_definition(layer, X, own, own.tally(name, np.empty((0, 1))))
        yield name, layer, X


@overload
def forward(
    model: Network[DIn, DOut, S],
    X: Mat[DIn, N, S],
    *,
    accumulate: Format | None = None,
    method: Method = "auto",
    threads: int | None = None,
    progress: Progress | None = None,
) -> Mat[DOut, N, S]: ...
@overload
def forward(
    model: Network[Any, Any, Any],
    X: NDArray[Any],
    *,
    accumulate: Format | None = None,
    method: Method = "auto",
    threads: int | None = None,
    progress: Progress | None = None,
) -> NDArray[Any]: ...
@refines(FloatTransformer.apply)
def forward(
    model: Network[Any, Any, Any],
    X: Any,
    *,
    accumulate: Format | None = None,
    method: Method = "auto",
    threads: int | None = None,
    progress: Progress | None = None,
) -> Any:
    """``model.apply(X)``, where tokens are columns. Its options are those of ``forward_many``."""
    return forward_many(
        model, [X], accumulate=accumulate, method=method, threads=threads, progress=progress
    )[0]


@refines(FloatTransformer.apply)
def forward_many(
    model: Network[DIn, DOut, S],
    inputs: Iterable[Mat[DIn, N, S] | NDArray[Any]],
    *,
    accumulate: Format | None = None,
    method: Method = "auto",
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Mat[DOut, N, S]]:
    """``forward`` on each input. Short inputs are far quicker together than one by one.

    Every product and softmax takes ``accumulate``, as it does alone. ``progress`` is told what
    fraction of the work is done.
    """
    given = list(inputs)
    job = _Job(model, given, accumulate, method, threads, progress)
    outputs: dict[int, Mat[Any, Any, Any]] = {}
    for places in job.batches():
        ((_, layer, stream),) = deque(job.streams(places, job.watch(places, 0)), 1)
        outputs.update(zip(places, job.matrices(places, layer, stream), strict=True))
    return [like(outputs[place], X) for place, X in enumerate(given)]


@refines(FloatTransformer.apply)
def run(
    model: Network[DIn, DOut, S],
    X: Mat[DIn, N, S] | NDArray[Any],
    *,
    accumulate: Format | None = None,
    count: bool = False,
    method: Method = "auto",
    threads: int | None = None,
    progress: Progress | None = None,
) -> Run[DOut, N, S]:
    """``forward``, keeping the stream after each layer.

    With ``count``, each layer also has its numbers of overflows (operations on finite values that
    round to beyond the largest) and of underflows (those whose non-zero result rounds to zero).
    """
    job = _Job(model, [X], accumulate, method, threads, progress)
    if count:
        require_format(job.numbers, "counting overflows and underflows")
    watch, layers = job.watch([0], 2 * count), []
    for name, layer, stream in job.streams([0], watch):
        losses = (sum(int(own.tally[kind].sum()) for own in watch.log) for kind in (0, 1))
        (matrix,) = job.matrices([0], layer, stream)
        layers.append(TracedLayer(name, matrix, *(losses if count else (None, None))))
        watch.log.clear()
    return Run(tuple(layers))


class _Job:
    """A model and its inputs, checked, with the choice between kernels and definitions."""

    def __init__(
        self,
        model: Network[Any, Any, Any],
        inputs: list[Any],
        accumulate: Format | None,
        method: Method,
        threads: int | None,
        progress: Progress | None,
    ) -> None:
        if isinstance(model, FloatTransformer):
            self.numbers, height = model.W_in.numbers, model.W_in.columns
        elif not isinstance(cast(object, model), Layer):
            kind = type(model).__name__
            raise ArgumentError(f"model is a FloatTransformer or a Layer, not {kind}")
        elif accumulate is not None:
            raise ArgumentError("a layer holds its own accumulators, so it takes no accumulate")
        else:
            self.numbers, height = model.system, model.inputs
        self.inputs = [_input(X, height, self.numbers) for X in inputs]
        lengths = tuple(X.columns.size for X in self.inputs)
        wide, total = wider(self.numbers, accumulate), sum(_work(model, n) for n in lengths)
        self.by_kernels = use_kernel(self.numbers, wide, total, method, threads)
        self.layers, self.threads, self.height = _layers_of(model, wide), threads, _ENTRIES
        if self.by_kernels and (progress or len(inputs) > 1):
            from bowsim.fast.layers import step_of

            steps = [step_of(layer) for _, layer in self.layers]
            self.height = max(step.height for step in steps)
            total = sum(step.cost(lengths) for step in steps) if progress else 0
        self.advance = progress and _meter(progress, total)

    def batches(self) -> Iterator[list[int]]:
        """The places of inputs that go through together, which have one length."""
        by_length = defaultdict(list)
        for place, X in enumerate(self.inputs):
            by_length[X.columns.size].append(place)
        for n, places in by_length.items():
            step = max(1, _ENTRIES // (self.height * n))
            yield from (places[start : start + step] for start in range(0, len(places), step))

    def watch(self, places: list[int], kinds: int) -> Watch:
        lengths = tuple(self.inputs[place].columns.size for place in places)
        return Watch(lengths, kinds, self.threads, self.advance)

    def streams(self, places: list[int], watch: Watch) -> Iterator[tuple[str, _AnyLayer, Any]]:
        inputs = [self.inputs[place] for place in places]
        if self.by_kernels:
            return streams(self.layers, np.hstack(list(map(as_array, inputs)), dtype=float), watch)
        return streams(self.layers, tuple(transpose(inputs[0])), watch)

    def matrices(
        self, places: list[int], layer: _AnyLayer, stream: Any
    ) -> list[Mat[Any, Any, Any]]:
        n = stream.shape[1] // len(places) if self.by_kernels else len(stream)
        own = (self.inputs[place].columns for place in places)
        columns = [dim if dim.size == n else Dim(n) for dim in own]
        if not self.by_kernels:
            return [transpose(stack(columns[0], lambda t: stream[t]))]
        rows = layer.outputs
        return [
            as_matrix(rows, dim, self.numbers, stream[:, k * n : (k + 1) * n])
            for k, dim in enumerate(columns)
        ]


def _input(given: object, height: Dim, numbers: Any) -> Mat[Any, Any, Any]:
    X = operand(given, numbers)
    if not isinstance(X, Mat):
        raise ArgumentError(f"an input is a matrix or an array, not {X!r:.60}")
    if X.rows != height:
        detail = f"for an input of {len(X)} × {X.columns.size}: tokens are columns of {height.size}"
        raise ShapeError("MatchingShapes", detail, {"expected": height.size, "found": len(X)})
    if X.numbers != numbers:
        raise NumberSystemError(
            f"the model is in {numbers.name} but the input is in {X.numbers.name}; "
            "convert one of them"
        )
    return X


def _layers_of(
    model: Network[Any, Any, Any], wide: FloatFormat | None
) -> list[tuple[str, _AnyLayer]]:
    """They are kept, with their steps, for as long as the model lives."""
    kept: dict[object, list[tuple[str, _AnyLayer]]] = vars(model).setdefault("_layers", {})
    if wide not in kept:
        kept[wide] = named_layers(model if isinstance(model, Layer) else as_stack(model, wide))
    return kept[wide]


def _work(model: Network[Any, Any, Any], n: int) -> int:
    """About how many multiplications the definition takes on n tokens."""
    if isinstance(model, Layer):
        sizes = (W.rows.size * W.columns.size for _, W in named_weights(model) if type(W) is Mat)
        return n * int(sum(sizes) + (n + SOFTMAX_WORK) * model.inputs.size)
    (d, d_in), d_out, block = model.W_in.shape, model.W_out.rows.size, 0
    for first in model.blocks[:1]:
        heads, r = first.attention.heads, first.feed_forward.W1.rows.size
        m = heads[0].WK.rows.size
        block = n * (len(heads) * (4 * m * d + n * (2 * m + SOFTMAX_WORK)) + 2 * r * d)
    return int(n * d * (d_in + d_out) + len(model.blocks) * (block + 2 * _LAYER_WORK) + _LAYER_WORK)


def _meter(progress: Progress, total: float) -> Callable[[float], None]:
    done = 0.0

    def advance(work: float) -> None:
        nonlocal done
        done += work
        progress(min(done / max(total, 1), 1.0))

    return advance
