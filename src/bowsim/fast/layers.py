"""Each layer on arrays: by its kernel if it has one, and otherwise by its definition.

Tokens are columns, and documents stand side by side. A step never writes to its input, and
gives an array that nothing else holds.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import accumulate, groupby, pairwise
from typing import Any, TypeAlias, TypeVar

import numpy as np

from bowsim.core.dims import Dim
from bowsim.core.errors import InputError
from bowsim.core.matrices import Mat, from_array
from bowsim.core.vectors import Vec
from bowsim.fast import jit
from bowsim.fast.accumulators import DeclinedError, arithmetic_of, products_of
from bowsim.fast.arithmetic import Arithmetic, Factor, Left
from bowsim.fast.attention import AttentionArithmetic
from bowsim.fast.choice import SOFTMAX_WORK, holds
from bowsim.fast.kernels.lanes import WIDTH
from bowsim.fast.kernels.quantise import quantise_array
from bowsim.fast.watch import Watch, by_definition
from bowsim.fast.weights import Array, SparseRows, as_array, as_weights
from bowsim.network.accumulators import LeftToRight
from bowsim.network.attention import Mask, MultiHeadAttention
from bowsim.network.encoder import (
    GELU,
    FirstToken,
    LayerNorm,
    MaxPooling,
    MeanPooling,
    TokenEmbedding,
    UnitLength,
)
from bowsim.network.layers import (
    Layer,
    Linear,
    Named,
    Parallel,
    QuantisedLinear,
    Rectifier,
    Residual,
    Stack,
)
from bowsim.numbers.formats import Float, FloatFormat

Function: TypeAlias = Callable[[Array, Watch], Array]
Builder = TypeVar("Builder", bound=Callable[[Any], "Step"])

KERNELS: dict[type, Callable[[Any], Step]] = {}
"""For a class of layers, what makes the step of one. The tests compare each with its ``apply``."""

_PART_ENTRIES = 1 << 17  # A part of a stream stays in the cache at this size.
_HELD_ENTRIES = 1 << 22  # Parallel layers run at once if their outputs fit in this.
_LEAST_JOINED, _MOST_JOINED = 1 << 12, 1 << 14  # Entries of the tokens, and of each projection.
_NORM_OPERATIONS = (
    *("width", "sum", "mean", "centring", "square", "sum of squares"),
    *("variance", "division", "gain", "bias"),
)


@dataclass(frozen=True)
class Step:
    """A layer on arrays. It is ``tokenwise`` if each column depends on that column alone."""

    function: Function
    height: int  # of its tallest array
    tokenwise: bool = True
    work: int = 0  # multiplications for each token
    pair_work: int = 0  # and for each pair of a document's tokens
    idle: bool = False  # Its weights are all zero, and it gives zero on tokens that are finite.

    @cached_property
    def run(self) -> Function:
        """The function, which takes a long stream in parts and on threads if it can."""
        return self._in_parts if self.tokenwise else self.function

    def _in_parts(self, X: Array, watch: Watch) -> Array:
        if (width := X.shape[1]) <= 2 * WIDTH:
            return self.function(X, watch)
        threads = jit.threads_for(self.work * width, watch.threads)
        count = max(threads, min(self.height * width // _PART_ENTRIES, width // (4 * WIDTH)))
        if count == 1:
            return self.function(X, watch)
        tasks = [(X[:, columns], watch.apart()) for columns in jit.share(width, count, WIDTH)]
        outputs = jit.spread(lambda task: self.function(*task), tasks, threads)
        for parts in zip(*(own.log for _, own in tasks), strict=True):
            watch.log.append(parts[0]._replace(tally=np.hstack([part.tally for part in parts])))
        return np.hstack(outputs)

    def cost(self, lengths: tuple[int, ...]) -> int:
        """The multiplications that documents of these lengths take."""
        return sum(n * (self.work + n * self.pair_work) for n in lengths)


def step_of(layer: Layer[Any, Any, Any]) -> Step:
    """The layer's step, which is made once and lives as long as the layer."""
    step: Step | None = vars(layer).get("_step")
    if step is None:
        try:
            step = KERNELS[type(layer)](layer) if type(layer) in KERNELS else _definition(layer)
        except DeclinedError:
            step = _definition(layer)
        vars(layer)["_step"] = step
    return step


def kernel_of(layer: type) -> Callable[[Builder], Builder]:
    """Register what makes the steps of a class. It declines formats that have no kernels."""

    def register(builder: Builder) -> Builder:
        KERNELS[layer] = builder
        return builder

    return register


def _definition(layer: Layer[Any, Any, Any]) -> Step:
    def function(X: Array, watch: Watch) -> Array:
        tally, outputs = watch.tally(type(layer).__name__, X), []
        for at in _documents(X, watch):
            tokens = tuple(Vec(layer.inputs, map(layer.system, x)) for x in X[:, at].T.tolist())
            outputs.append(by_definition(layer, tokens, watch, tally[:, at]))
        lengths = tuple(map(len, outputs))
        if lengths != watch.lengths and len(set(lengths)) > 1:
            raise InputError(f"{type(layer).__name__} changes lengths; run inputs one at a time")
        return np.array([x.to_numpy() for tokens in outputs for x in tokens]).T.copy()

    return Step(function, layer.outputs.size, tokenwise=False)


def _combined(function: Function, parts: list[Step], idle: bool = False) -> Step:
    work, pair_work = sum(part.work for part in parts), sum(part.pair_work for part in parts)
    tokenwise = all(part.tokenwise for part in parts)
    return Step(function, max(part.height for part in parts), tokenwise, work, pair_work, idle)


def _documents(X: Array, watch: Watch) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(watch.lengths_of(X), initial=0))]


def _column(values: Vec[Any, Any]) -> Array:
    return values.to_numpy()[:, None]


def _converter(source: FloatFormat, target: Arithmetic, operation: str) -> Function:
    """Rounding from one format to another, which is nothing if that holds every value."""
    if holds(target.format, source):
        return lambda X, _: X
    return lambda X, watch: target.round(X, watch.tally(operation, X))


@kernel_of(Stack)
def _stack(layer: Stack[Any, Any, Any, Any]) -> Step:
    parts = [step_of(layer.first), step_of(layer.second)]
    whole = all(part.tokenwise for part in parts)  # Then the stack is divided, not its parts.
    first, second = (part.function if whole else part.run for part in parts)
    idle = all(part.idle for part in parts)
    return _combined(lambda X, watch: second(first(X, watch), watch), parts, idle)


@kernel_of(Named)
def _named(layer: Named[Any, Any, Any]) -> Step:
    step, name = step_of(layer.layer), layer.name
    return _combined(lambda X, watch: step.function(X, watch.within(name)), [step])


@kernel_of(Residual)
def _residual(layer: Residual[Any, Any]) -> Step:
    step, own = step_of(layer.layer), arithmetic_of(layer.system)

    def function(X: Array, watch: Watch) -> Array:
        Y = step.function(X, watch)
        if Y.shape != X.shape:
            return _definition(layer).run(X, watch)
        return own.plus(Y, X, watch.tally("residual", X), Y)

    return _combined(function, [step])


@kernel_of(Parallel)
def _parallel(layer: Parallel[Any, Any, Any]) -> Step:
    every, own = list(map(step_of, layer.layers)), arithmetic_of(layer.system)
    busy = [step for step in every if not step.idle]

    def function(X: Array, watch: Watch) -> Array:
        # An idle layer's softmax can underflow, so a count needs it too.
        skips = len(busy) < len(every) and not watch.kinds and np.isfinite(X).all()
        steps, total = busy if skips else every, None
        for Y in _outputs(steps, X, watch):
            if Y.shape != X.shape:
                return _definition(layer).run(X, watch)
            total = Y if total is None else own.plus(total, Y, watch.tally("sum", X), total)
        return np.zeros(X.shape) if total is None else total

    return _combined(function, every)


def _outputs(steps: list[Step], X: Array, watch: Watch) -> Iterator[Array]:
    """Each step on X. Short inputs give each thread a step; long ones are divided within it."""
    threads = 1
    if watch.threads != 1 and len(steps) > 1 and len(steps) * X.size <= _HELD_ENTRIES:
        longest = max(watch.lengths)
        work = X.shape[1] * sum(step.work + longest * step.pair_work for step in steps)
        threads = jit.threads_for(work, watch.threads)
    if threads == 1 or threads > len(steps):
        return (step.run(X, watch) for step in steps)
    tasks = [(step, watch.apart()) for step in steps]
    outputs = jit.spread(lambda task: task[0].run(X, task[1]), tasks, threads)
    watch.log += [losses for _, own in tasks for losses in own.log]
    return iter(outputs)


@kernel_of(Linear)
def _linear(layer: Linear[Any, Any, Any, Any]) -> Step:
    own, wide = arithmetic_of(layer.system), products_of(layer.accumulator)
    plain = type(layer.accumulator) is LeftToRight
    weights = as_weights(layer.weights) if plain else as_array(layer.weights)
    values = weights.values if isinstance(weights, SparseRows) else weights
    bias, work, narrows = _column(layer.bias), values.size, own.format != wide.format
    biased = bool(bias.any())
    late = biased and layer.late_bias and narrows
    early = biased and not late
    left: Left = weights
    if isinstance(weights, np.ndarray):
        left = Factor(weights[None], bias[None] if early and plain else None)
        early &= not plain

    def function(X: Array, watch: Watch) -> Array:
        Y = wide.product(left, X, watch.tally("product", X), watch.threads)
        if early:
            wide.plus(Y, bias, watch.tally("bias", X), Y)
        if narrows:
            own.round(Y, watch.tally("result", X), Y)
        if late:
            own.plus(Y, bias, watch.tally("bias", X), Y)
        if watch.advance:
            watch.advance(work * X.shape[1])
        return Y

    return Step(function, max(layer.weights.shape), work=work, idle=not (biased or values.any()))


@kernel_of(QuantisedLinear)
def _quantised_linear(layer: QuantisedLinear[Any, Any, Any, Any, Any]) -> Step:
    own, wide = arithmetic_of(layer.system), products_of(layer.accumulator)
    operands, quantiser = arithmetic_of(layer.accumulator.operands), layer.quantiser
    values, row_scales = quantise_array(quantiser, as_array(layer.weights))
    left, work = Factor(operands.round(wide.round(values))[None]), values.size
    row_scales, bias = wide.round(row_scales[:, None]), wide.round(_column(layer.bias))

    def function(X: Array, watch: Watch) -> Array:
        starts = np.array([at.start for at in _documents(X, watch)])
        values, scales = quantise_array(quantiser, X.T, starts)
        tally = watch.tally("quantising", X)
        right = operands.round(wide.round(values.T, tally), tally)
        Y = wide.product(left, right, watch.tally("product", X), watch.threads)
        tally, both = watch.tally("scaling", X), np.empty(Y.shape)
        both[:] = wide.round(scales[None], tally)
        wide.times(Y, wide.times(both, row_scales, tally, both), tally, Y)
        wide.plus(Y, bias, watch.tally("bias", X), Y)
        if watch.advance:
            watch.advance(work * X.shape[1])
        return own.round(Y, watch.tally("result", X), Y)

    return Step(function, max(layer.weights.shape), tokenwise=False, work=work)


@kernel_of(Rectifier)
def _rectifier(layer: Rectifier[Any, Any]) -> Step:
    return Step(lambda X, _: np.maximum(X, 0), layer.dim.size)


@kernel_of(MultiHeadAttention)
def _attention(layer: MultiHeadAttention[Any, Any, Any, Any, Any, Any, Any]) -> Step:
    own, wide = arithmetic_of(layer.system), products_of(layer.accumulator)
    exponentials, quotients = arithmetic_of(layer.exponentials), arithmetic_of(layer.quotients)
    if not holds(quotients.format, exponentials.format):
        raise DeclinedError
    arithmetic = AttentionArithmetic(own, wide, exponentials, quotients, float(layer.scale))
    parts = layer.query, layer.key, layer.value
    projections, joined = list(map(step_of, parts)), cache(partial(_joined, parts))
    h, m, mask = layer.heads.size, layer.width.size, layer.mask
    score_work, narrows = 2 * m + SOFTMAX_WORK, own.format != wide.format

    def attend(arrays: list[Array], n: int, tallies: list[Array], watch: Watch) -> None:
        """For documents of one length: from the queries, keys and values to the last array."""
        Q, K, V, out = [X.reshape(h, m, -1, n).swapaxes(1, 2) for X in arrays]
        tell = watch.advance
        done = tell and (lambda scores: tell(scores * score_work))
        for queries, keys in _groups(mask, n):
            k, q, v, sums = K, Q[..., queries], V, out[..., queries]
            if keys is not None:
                k, v = k.take(keys, axis=3), v.take(keys, axis=3)
            counts = np.zeros((3, watch.kinds, h, q.shape[1], q.shape[3]))
            # The kernels take a stack of heads or of documents: whichever is the taller.
            by_head = h < q.shape[1]
            for i in range(min(h, q.shape[1])):
                at = (i,) if by_head else (slice(None), i)
                part = counts[:, :, i] if by_head else counts[:, :, :, i]
                arithmetic.stacks(k[at], q[at], v[at], sums[at], part, watch.threads, done)
            if watch.kinds and counts.any():
                for tally, found in zip(tallies, counts.sum(axis=2), strict=True):
                    tally.reshape(watch.kinds, -1, n)[..., queries] += found

    def at_once(arrays: list[Array], lengths: tuple[int, ...], watch: Watch) -> bool:
        work = h * score_work * sum(n * n for n in lengths)
        if mask.causal or mask.padding or jit.threads_for(work, watch.threads) > 1:
            return False
        Q, K, V, out = (X.reshape(h, m, -1) for X in arrays)
        if (done := arithmetic.side_by_side(K, Q, V, out, lengths, watch.kinds)) and watch.advance:
            watch.advance(work)
        return done

    def function(X: Array, watch: Watch) -> Array:
        if X.size >= _LEAST_JOINED and not watch.kinds and (step := joined()):
            Q, K, V = arrays = list(step.run(X, watch).reshape(3, h * m, -1))
        else:
            Q, K, V = arrays = [step.run(X, watch) for step in projections]
        if not X.shape[1] == Q.shape[1] == K.shape[1] == V.shape[1]:
            return _definition(layer).run(X, watch)
        arrays.append(out := np.empty(V.shape))
        tallies, stop = [watch.tally(name, X) for name in ("scores", "softmax", "mixing")], 0
        lengths = watch.lengths_of(X)
        for n, alike in groupby(() if at_once(arrays, lengths, watch) else lengths):
            at = slice(stop, stop := stop + n * len(list(alike)))
            if at == slice(0, X.shape[1]):
                attend(arrays, n, tallies, watch)
            else:
                attend([Y[:, at] for Y in arrays], n, [tally[:, at] for tally in tallies], watch)
        return own.round(out, watch.tally("result", X), out) if narrows else out

    # With no weights it takes a softmax of zeros, whose sum is NaN if it overflows to that.
    idle = all(step.idle for step in projections) and layer.scale.is_finite
    idle &= not quotients.format.infinity.is_nan
    work = sum(step.work for step in projections)
    return Step(
        function, max(step.height for step in projections), False, work, h * score_work, idle
    )


def _joined(layers: tuple[Layer[Any, Any, Any], ...]) -> Step | None:
    """Small linear layers as one, with their outputs one above another, if they sum alike.

    That saves calls, during which a thread holds the interpreter.
    """
    linear = [layer for layer in layers if type(layer) is Linear]
    if len(linear) < len(layers) or math.prod((first := linear[0]).weights.shape) > _MOST_JOINED:
        return None
    if any((x.accumulator, x.late_bias) != (first.accumulator, first.late_bias) for x in linear):
        return None
    if not step_of(first).tokenwise:  # It has no kernel.
        return None
    rows, numbers = Dim(len(linear) * len(first.bias)), first.system
    weights = from_array(
        rows, first.inputs, numbers, np.vstack([as_array(x.weights) for x in linear])
    )
    bias = Vec(rows, [b for x in linear for b in x.bias])
    return step_of(Linear(weights, bias, first.accumulator, first.late_bias))


def _groups(mask: Mask, n: int) -> list[tuple[slice, list[int] | None]]:
    """Runs of queries that see the same keys, with those keys, or None for all of them."""
    if not (mask.causal or mask.padding):
        return [(slice(n), None)]
    keys = [u for u in range(n) if mask.sees(n, u)]
    if not mask.causal:
        return [(slice(n), keys)]
    return [(slice(*ends), keys[: k + 1]) for k, ends in enumerate(pairwise([*keys, n]))]


def _in_wide(
    layer: Layer[Any, Any, Any], wide: Arithmetic, function: Function, tokenwise: bool = True
) -> Step:
    """The step that converts its tokens, applies a function, and converts the result back."""
    own = arithmetic_of(layer.system)
    widen, narrow = _converter(own.format, wide, "input"), _converter(wide.format, own, "result")

    def between(X: Array, watch: Watch) -> Array:
        return narrow(function(widen(X, watch), watch), watch)

    return Step(between, layer.inputs.size, tokenwise, work=32 * layer.inputs.size)


def _constant(x: Float) -> Array:
    return np.full((1, 1), float(x))


@kernel_of(LayerNorm)
def _layer_norm(layer: LayerNorm[Any, Any, Any]) -> Step:
    wide, epsilon = arithmetic_of(layer.epsilon.numbers), _constant(layer.epsilon)
    gain, bias = wide.round(_column(layer.gain)), wide.round(_column(layer.bias))

    def function(X: Array, watch: Watch) -> Array:
        at = {operation: watch.tally(operation, X) for operation in _NORM_OPERATIONS}
        Y = wide.layer_norm_in_range(X, gain, bias, epsilon.item()) if watch.kinds < 2 else None
        if Y is not None:
            return Y
        width = wide.round(np.full((1, X.shape[1]), float(len(X))), at["width"])
        mean = wide.over(wide.total(X, at["sum"]), width, at["mean"])
        C = wide.plus(X, -mean, at["centring"])
        squares = wide.total(wide.times(C, C, at["square"]), at["sum of squares"])
        variance = wide.plus(wide.over(squares, width, at["variance"]), epsilon, at["variance"])
        wide.over(C, wide.root(variance), at["division"], C)
        return wide.plus(wide.times(C, gain, at["gain"], C), bias, at["bias"], C)

    return _in_wide(layer, wide, function)


@kernel_of(GELU)
def _gelu(layer: GELU[Any, Any, Any]) -> Step:
    wide = arithmetic_of(layer.wide)
    half = wide.format("1/2")
    one, halving, scaling = map(_constant, (wide.format(1), half, half.sqrt()))
    constants = halving.item(), scaling.item()

    def function(X: Array, watch: Watch) -> Array:
        tally = watch.tally("GELU", X)
        if watch.kinds < 2 and (Y := wide.gelu_in_range(X, *constants)) is not None:
            return Y
        Y = wide.erf(wide.times(X, scaling, tally))
        return wide.times(wide.plus(Y, one, tally, Y), wide.times(X, halving, tally), tally, Y)

    return _in_wide(layer, wide, function)


@kernel_of(UnitLength)
def _unit_length(layer: UnitLength[Any, Any, Any]) -> Step:
    wide, epsilon = arithmetic_of(layer.epsilon.numbers), float(layer.epsilon)

    def function(X: Array, watch: Watch) -> Array:
        squares = wide.times(X, X, watch.tally("square", X))
        length = wide.root(wide.total(squares, watch.tally("sum of squares", X)))
        return wide.over(X, np.maximum(length, epsilon), watch.tally("division", X))

    return _in_wide(layer, wide, function)


@kernel_of(MeanPooling)
def _mean_pooling(layer: MeanPooling[Any, Any, Any]) -> Step:
    wide = arithmetic_of(layer.wide)

    def function(X: Array, watch: Watch) -> Array:
        documents, counts = _documents(X, watch), np.zeros((watch.kinds, len(X)))
        sums = np.empty((len(X), len(documents)))
        tally = watch.tally("sum", sums)
        for k, at in enumerate(documents):
            sums[:, k] = wide.total(X[:, at].T, counts)
            tally[:, k : k + 1], counts[:] = counts.sum(axis=1, keepdims=True)[: len(tally)], 0
        lengths = wide.round(np.array([watch.lengths_of(X)], float), watch.tally("length", sums))
        return wide.over(sums, lengths, watch.tally("mean", sums))

    return _in_wide(layer, wide, function, tokenwise=False)


@kernel_of(MaxPooling)
def _max_pooling(layer: MaxPooling[Any, Any]) -> Step:
    def function(X: Array, watch: Watch) -> Array:
        return np.maximum.reduceat(X, [at.start for at in _documents(X, watch)], axis=1)

    return Step(function, layer.dim.size, tokenwise=False)


@kernel_of(FirstToken)
def _first_token(layer: FirstToken[Any, Any]) -> Step:
    def function(X: Array, watch: Watch) -> Array:
        return X.take([at.start for at in _documents(X, watch)], axis=1)

    return Step(function, layer.dim.size, tokenwise=False)


def embedded(
    embedding: TokenEmbedding[Any, Any, Any, Any, Any], ids: list[list[int]], watch: Watch
) -> Array:
    """``embedding.apply`` of each document."""
    own = arithmetic_of(embedding.segment.numbers)

    def rows(table: Mat[Any, Any, Any], places: list[Any]) -> Array:
        X = as_array(table).take(np.concatenate(places), axis=0).T
        return own.round(X, watch.tally("lookup", X))

    X, P = rows(embedding.words, ids), rows(embedding.positions, [range(len(x)) for x in ids])
    tally = watch.tally("sum", X)
    return own.plus(own.plus(X, _column(embedding.segment), tally, X), P, tally, X)
