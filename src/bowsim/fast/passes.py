"""The transformer's forward pass, by the kernels or by the definition: the bits are the same."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, cast

import numpy as np

from bowsim.core.errors import ArgumentError
from bowsim.core.matrices import Mat
from bowsim.core.variables import DIn, DOut, N, S
from bowsim.fast.audit import Audit
from bowsim.fast.choice import Method, refines, require_format, use_kernel
from bowsim.fast.network import network_of
from bowsim.fast.operations import SOFTMAX_WORK, is_matrix, load_kernels
from bowsim.fast.weights import as_array, as_matrix
from bowsim.floats.network import FloatTransformer, affine
from bowsim.floats.weights import Model
from bowsim.numbers.formats import FloatFormat

_LAYER_WORK = 200  # A layer's fixed cost in the definition, in multiplications.


@dataclass(frozen=True)
class Layer(Generic[S]):
    """The stream after one layer, and that layer's own counts, if they were asked for."""

    name: str
    stream: Mat[Any, Any, S]
    overflows: int | None
    underflows: int | None


@dataclass(frozen=True)
class Run(Generic[DOut, N, S]):
    """A forward pass: the embedding, each block's attention and feed-forward, and the output."""

    layers: tuple[Layer[S], ...]

    @property
    def output(self) -> Mat[DOut, N, S]:
        """What the transformer gives."""
        return self.layers[-1].stream


@refines(FloatTransformer.apply)
def forward(
    model: FloatTransformer[DIn, Any, Any, Any, Any, DOut, S],
    X: Mat[DIn, N, S],
    *,
    accumulate: FloatFormat | None = None,
    method: Method = "auto",
    threads: int | None = None,
) -> Mat[DOut, N, S]:
    """``model.apply(X)``. Every product and softmax takes ``accumulate``, as it does alone."""
    return forward_many(model, [X], accumulate=accumulate, method=method, threads=threads)[0]


@refines(FloatTransformer.apply)
def forward_many(
    model: FloatTransformer[DIn, Any, Any, Any, Any, DOut, S],
    inputs: Iterable[Mat[DIn, N, S]],
    *,
    accumulate: FloatFormat | None = None,
    method: Method = "auto",
    threads: int | None = None,
) -> list[Mat[DOut, N, S]]:
    """``forward`` on each input. Short inputs are far quicker together than one by one."""
    inputs = list(inputs)
    work = _checked_work(model, inputs)
    numbers = model.W_in.numbers
    if not use_kernel(numbers, accumulate, work, method, threads):
        if accumulate is None:
            return [model.apply(X) for X in inputs]
        return [deque(_audited(model, X, accumulate), 1)[0][0] for X in inputs]

    network, arithmetic = network_of(model), load_kernels(numbers, accumulate, threads)
    by_length = defaultdict(list)
    for place, X in enumerate(inputs):
        by_length[X.columns.size].append(place)
    outputs = {}
    for n, places in by_length.items():
        step = network.inputs_at_once(n)
        for batch in (places[start : start + step] for start in range(0, len(places), step)):
            side_by_side = np.hstack([as_array(inputs[place]) for place in batch])
            (Y,) = deque(network.streams(arithmetic, side_by_side, n), 1)
            for k, place in enumerate(batch):
                own = Y[:, k * n : (k + 1) * n]
                outputs[place] = as_matrix(model.W_out.rows, inputs[place].columns, numbers, own)
    return [outputs[place] for place in range(len(inputs))]


@refines(FloatTransformer.apply)
def run(
    model: FloatTransformer[DIn, Any, Any, Any, Any, DOut, S],
    X: Mat[DIn, N, S],
    *,
    accumulate: FloatFormat | None = None,
    count: bool = False,
    method: Method = "auto",
    threads: int | None = None,
) -> Run[DOut, N, S]:
    """``forward``, keeping the stream after each layer.

    With ``count``, each layer also has its numbers of overflows (operations on finite values that
    round to beyond the largest) and of underflows (those whose non-zero result rounds to zero).
    """
    work = _checked_work(model, [X])
    if count:
        require_format(X.numbers, "counting overflows and underflows")
    steps: Iterator[_Step]
    if use_kernel(X.numbers, accumulate, work, method, threads):
        steps = _by_kernels(model, X, accumulate, count, threads)
    elif count or accumulate is not None:
        steps = _audited(model, X, accumulate)
    else:
        steps = ((stream, []) for stream in _by_definition(model, X))
    parts = ("attention", "feed_forward")
    inner = [f"blocks[{b}].{part}" for b in range(len(model.blocks)) for part in parts]
    layers, before = [], [0, 0]
    for name, (stream, so_far) in zip(["embedding", *inner, "output"], steps, strict=True):
        own = (so_far[0] - before[0], so_far[1] - before[1]) if count else (None, None)
        layers.append(Layer(name, stream, *own))
        before = so_far
    return Run(tuple(layers))


_Step = tuple[Mat[Any, Any, Any], list[int]]  # A stream, and the counts up to it.


def _by_kernels(
    model: Model[S], X: Mat[Any, N, S], wide: FloatFormat | None, count: bool, threads: int | None
) -> Iterator[_Step]:
    arithmetic = load_kernels(X.numbers, wide, threads, count)
    heights = [model.W_in.rows] * (2 * len(model.blocks) + 1) + [model.W_out.rows]
    streams = network_of(model).streams(arithmetic, as_array(X), X.columns.size)
    for rows, stream in zip(heights, streams, strict=True):
        yield as_matrix(rows, X.columns, X.numbers, stream), arithmetic.tally.tolist()


def _audited(model: Model[Any], X: Mat[Any, N, Any], wide: FloatFormat | None) -> Iterator[_Step]:
    audit = Audit(cast(FloatFormat, X.numbers), wide)
    for stream in audit.streams(model, X):
        yield stream, [audit.overflows, audit.underflows]


def _by_definition(model: Model[S], X: Mat[Any, N, S]) -> Iterator[Mat[Any, N, S]]:
    yield (X := affine(model.W_in, model.b_in, X))
    for block in model.blocks:
        yield (X := block.attention.apply(X))
        yield (X := block.feed_forward.apply(X))
    yield affine(model.W_out, model.b_out, X)


def _checked_work(model: Model[S], inputs: list[Mat[Any, N, S]]) -> int:
    """Refuse what the definition would, and estimate its work in multiplications."""
    if not isinstance(cast(object, model), FloatTransformer):
        raise ArgumentError(f"model is a FloatTransformer, not {type(model).__name__}")
    (d, d_in), d_out = model.W_in.shape, model.W_out.rows.size
    h = m = r = 0
    for block in model.blocks[:1]:
        heads = block.attention.heads
        h, m, r = len(heads), heads[0].WK.rows.size, block.feed_forward.W1.rows.size
    work = 0
    for X in inputs:
        if not is_matrix(X, d_in, model.W_in.numbers):
            model.apply(X)  # The definition says what is wrong.
        n = X.columns.size
        layers = n * (h * (4 * m * d + n * (2 * m + SOFTMAX_WORK)) + 2 * r * d) + 2 * _LAYER_WORK
        work += n * d * (d_in + d_out) + len(model.blocks) * layers + _LAYER_WORK
    return work
