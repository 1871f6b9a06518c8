"""The layers and combinators that MLPs are built from. Each one is continuous."""

from dataclasses import dataclass
from typing import Generic

from bowsim.algebra.matrices import column
from bowsim.algebra.vectors import concatenate, inner, kronecker
from bowsim.attention.mlp import MLP
from bowsim.core.definition import definition
from bowsim.core.dims import Index, One, Prod, Sum
from bowsim.core.folds import largest
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers, relu
from bowsim.core.variables import A, B, C, S
from bowsim.core.vectors import Vec, vec


@definition(lean="affineLayer")
@dataclass(frozen=True)
class Affine(MLP[A, B, S]):
    """x ↦ x W + bias, for a row vector x."""

    W: Mat[A, B, S]
    bias: Vec[B, S]

    def apply(self, x: Vec[A, S]) -> Vec[B, S]:
        return vec(self.W.columns, lambda j: inner(x, column(self.W, j)) + self.bias[j])


@definition(lean="reluLayer")
@dataclass(frozen=True)
class ReLU(MLP[A, A, S], Generic[A, S]):
    """max(x, 0) in each coordinate."""

    dim: A
    numbers: Numbers[S]

    def apply(self, x: Vec[A, S]) -> Vec[A, S]:
        return vec(self.dim, lambda i: relu(x[i]))


@definition(lean="selectLayer")
@dataclass(frozen=True)
class Select(MLP[A, B, S]):
    """Coordinate j of the output is coordinate ``sources[j]`` of the input."""

    dim: A
    numbers: Numbers[S]
    sources: Vec[B, Index[A]]

    def apply(self, x: Vec[A, S]) -> Vec[B, S]:
        return vec(self.sources.dim, lambda j: x[self.sources[j]])


@definition(lean="maximumLayer")
@dataclass(frozen=True)
class Maximum(MLP[A, One, S], Generic[A, S]):
    """The greatest coordinate."""

    dim: A
    numbers: Numbers[S]

    def apply(self, x: Vec[A, S]) -> Vec[One, S]:
        return vec(One(), lambda _: largest(x[i] for i in self.dim))


@definition(lean="concatenateLayers")
@dataclass(frozen=True)
class Concatenate(MLP[A, Sum[B, C], S], Generic[A, B, C, S]):
    """Two functions of the same input, with their outputs side by side."""

    left: MLP[A, B, S]
    right: MLP[A, C, S]

    def apply(self, x: Vec[A, S]) -> Vec[Sum[B, C], S]:
        return concatenate(self.left.apply(x), self.right.apply(x))


@definition(lean="kroneckerLayers")
@dataclass(frozen=True)
class Kronecker(MLP[A, Prod[B, C], S], Generic[A, B, C, S]):
    """Two functions of the same input, with each output of one times each of the other."""

    left: MLP[A, B, S]
    right: MLP[A, C, S]

    def apply(self, x: Vec[A, S]) -> Vec[Prod[B, C], S]:
        return kronecker(self.left.apply(x), self.right.apply(x))
