"""The ways in which a layer can compute its dot products."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic

from bowsim.core.definition import definition
from bowsim.core.scalars import Numbers
from bowsim.core.variables import S
from bowsim.network.dot_products import blocked_dot, fused_dot, pairwise_dot, wide_dot
from bowsim.network.tensor_cores import TensorCore
from bowsim.numbers.functions import W


@definition
@dataclass(frozen=True)
class Accumulator(ABC, Generic[S, W]):
    """Dot products of operands in one number system, with terms and sums rounded to another."""

    operands: Numbers[S]
    sums: Numbers[W]

    @abstractmethod
    def dot(self, a: tuple[S, ...], b: tuple[S, ...]) -> W:
        """a · b."""


@definition(lean="leftToRightSums")
@dataclass(frozen=True)
class LeftToRight(Accumulator[S, W]):
    """Each product is rounded, and added to the sum of those before it."""

    def dot(self, a: tuple[S, ...], b: tuple[S, ...]) -> W:
        return wide_dot(a, b, self.sums)


@definition(lean="fusedSums")
@dataclass(frozen=True)
class Fused(Accumulator[S, W]):
    """From left to right, by fused multiply-add."""

    def dot(self, a: tuple[S, ...], b: tuple[S, ...]) -> W:
        return fused_dot(a, b, self.sums)


@definition(lean="pairwiseSums")
@dataclass(frozen=True)
class Pairwise(Accumulator[S, W]):
    """The rounded products are added in a tree."""

    def dot(self, a: tuple[S, ...], b: tuple[S, ...]) -> W:
        return pairwise_dot(a, b, self.sums)


@definition(lean="blockedSums")
@dataclass(frozen=True)
class Blocked(Accumulator[S, W]):
    """Each block of rounded products is summed from the left, and then the blocks' sums are."""

    block: int

    def dot(self, a: tuple[S, ...], b: tuple[S, ...]) -> W:
        return blocked_dot(a, b, self.sums, self.block)


@definition(lean="tensorCoreSums")
@dataclass(frozen=True)
class OnTensorCore(Accumulator[S, W]):
    """As a GPU's tensor core adds, starting from 0."""

    core: TensorCore

    def dot(self, a: tuple[S, ...], b: tuple[S, ...]) -> W:
        return self.core.dot(a, b, self.sums(0))
