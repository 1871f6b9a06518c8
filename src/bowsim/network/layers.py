"""Layers: functions from a list of tokens to a list of tokens, and the ways to combine them.

A layer is data. It holds its weights and the number systems that it computes in, and ``apply``
states the order of its operations. No law of arithmetic is assumed.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar, cast

from bowsim.core.definition import definition
from bowsim.core.errors import ArgumentError
from bowsim.core.folds import total
from bowsim.core.matching import type_argument
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers, Scalar, relu
from bowsim.core.variables import A, B, C, N, S
from bowsim.core.vectors import Vec, vec
from bowsim.network.accumulators import Accumulator
from bowsim.network.quantise import Quantiser
from bowsim.numbers.functions import W, convert

Q = TypeVar("Q", bound=Scalar)
"""The scalars of quantised operands."""

Tokens: TypeAlias = tuple[Vec[A, S], ...]


@definition
@dataclass(frozen=True)
class Layer(ABC, Generic[A, B, S]):
    """A function from any number of tokens of dimension a to tokens of dimension b."""

    @property
    def inputs(self) -> A:
        """The dimension a."""
        return cast(A, type_argument(self, Layer, "A"))

    @property
    def outputs(self) -> B:
        """The dimension b."""
        return cast(B, type_argument(self, Layer, "B"))

    @property
    def system(self) -> Numbers[S]:
        """The number system of the tokens."""
        return cast(Numbers[S], type_argument(self, Layer, "S"))

    @abstractmethod
    def apply(self, tokens: Tokens[A, S]) -> Tokens[B, S]:
        """The function itself."""


@definition(lean="stackLayers")
@dataclass(frozen=True)
class Stack(Layer[A, C, S], Generic[A, B, C, S]):
    """One layer after another."""

    first: Layer[A, B, S]
    second: Layer[B, C, S]

    def apply(self, tokens: Tokens[A, S]) -> Tokens[C, S]:
        return self.second.apply(self.first.apply(tokens))


def stacked(*layers: Layer[Any, Any, S]) -> Layer[Any, Any, S]:
    """The layers in this order. The tree of stacks is balanced, so there can be any number."""
    if not layers:
        raise ArgumentError("a stack has at least one layer")
    half = len(layers) // 2
    return Stack(stacked(*layers[:half]), stacked(*layers[half:])) if half else layers[0]


@definition(lean="namedLayer")
@dataclass(frozen=True)
class Named(Layer[A, B, S]):
    """A layer, with the name that traces and reports call it by."""

    name: str
    layer: Layer[A, B, S]

    def apply(self, tokens: Tokens[A, S]) -> Tokens[B, S]:
        return self.layer.apply(tokens)


@definition(lean="residualLayer")
@dataclass(frozen=True)
class Residual(Layer[A, A, S], Generic[A, S]):
    """X ⊕ layer(X)."""

    layer: Layer[A, A, S]

    def apply(self, tokens: Tokens[A, S]) -> Tokens[A, S]:
        updates = self.layer.apply(tokens)

        def updated(t: int) -> Vec[A, S]:
            return vec(tokens[t].dim, lambda i: tokens[t][i] + updates[t][i])

        return tuple(updated(t) for t in range(len(tokens)))


@definition(lean="parallelLayers")
@dataclass(frozen=True)
class Parallel(Layer[A, A, S], Generic[N, A, S]):
    """Layers on the same input, with their outputs summed from the left."""

    layers: Vec[N, Layer[A, A, S]]

    def apply(self, tokens: Tokens[A, S]) -> Tokens[A, S]:
        n = self.layers.dim
        outputs = vec(n, lambda k: self.layers[k].apply(tokens))

        def summed(t: int) -> Vec[A, S]:
            return vec(tokens[t].dim, lambda i: total(outputs[k][t][i] for k in n))

        return tuple(summed(t) for t in range(len(tokens)))


@definition
def entries_of(x: Vec[A, S]) -> tuple[S, ...]:
    """A vector's entries, as a list."""
    return tuple(x[i] for i in x.dim)


@definition(lean="linearLayer")
@dataclass(frozen=True)
class Linear(Layer[A, B, S], Generic[A, B, S, W]):
    """x ↦ weights · x + bias. The bias is added to the sum, which is then rounded once.

    With ``late_bias`` the sum is rounded first, and the bias is added in the tokens' system.
    """

    weights: Mat[B, A, S]
    bias: Vec[B, S]
    accumulator: Accumulator[S, W]
    late_bias: bool = False

    def apply(self, tokens: Tokens[A, S]) -> Tokens[B, S]:
        def finished(y: W, bias: S) -> S:
            if self.late_bias:
                return convert(y, self.weights.numbers) + bias
            return convert(y + convert(bias, self.accumulator.sums), self.weights.numbers)

        rows = vec(self.weights.rows, lambda j: entries_of(self.weights[j]))

        def output(x: tuple[S, ...]) -> Vec[B, S]:
            return vec(rows.dim, lambda j: finished(self.accumulator.dot(x, rows[j]), self.bias[j]))

        return tuple(output(entries_of(x)) for x in tokens)


@definition(lean="quantisedLinearLayer")
@dataclass(frozen=True)
class QuantisedLinear(Layer[A, B, S], Generic[A, B, S, Q, W]):
    """A linear layer whose weights and tokens are quantised first.

    The sum is multiplied by the product of their scales, the bias is added, and that is rounded.
    """

    weights: Mat[B, A, S]
    bias: Vec[B, S]
    accumulator: Accumulator[Q, W]
    quantiser: Quantiser

    def apply(self, tokens: Tokens[A, S]) -> Tokens[B, S]:
        wide, outputs = self.accumulator.sums, self.weights.rows
        weights = tuple(entries_of(self.weights[j]) for j in outputs)
        rows, row_scales = self.quantiser.apply(weights, wide)
        inputs, scales = self.quantiser.apply(tuple(entries_of(x) for x in tokens), wide)

        def operand(values: tuple[W, ...]) -> tuple[Q, ...]:
            return tuple(convert(x, self.accumulator.operands) for x in values)

        def entry(t: int, j: int, bias: S) -> S:
            y = self.accumulator.dot(operand(inputs[t]), operand(rows[j]))
            scaled = y * (scales[t] * row_scales[j])
            return convert(scaled + convert(bias, wide), self.weights.numbers)

        def output(t: int) -> Vec[B, S]:
            return vec(outputs, lambda j: entry(t, j, self.bias[j]))

        return tuple(output(t) for t in range(len(tokens)))


@definition(lean="rectifierLayer")
@dataclass(frozen=True)
class Rectifier(Layer[A, A, S], Generic[A, S]):
    """ReLU of each entry."""

    dim: A
    numbers: Numbers[S]

    def apply(self, tokens: Tokens[A, S]) -> Tokens[A, S]:
        def rectified(x: Vec[A, S]) -> Vec[A, S]:
            return vec(self.dim, lambda i: relu(x[i]))

        return tuple(rectified(x) for x in tokens)
