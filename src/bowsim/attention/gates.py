"""More layers and combinators, which gate, scale and ramp. Each one is continuous."""

from dataclasses import dataclass
from typing import Generic

from bowsim.algebra.vectors import inner
from bowsim.attention.mlp import MLP
from bowsim.core.claim import claim
from bowsim.core.definition import definition
from bowsim.core.dims import One
from bowsim.core.scalars import Numbers, maximum, relu, sqrt
from bowsim.core.statements import Statement
from bowsim.core.variables import A, B, R, S
from bowsim.core.vectors import Vec, vec


@definition(lean="identityLayer")
@dataclass(frozen=True)
class Identity(MLP[A, A, S], Generic[A, S]):
    """The input itself."""

    dim: A
    numbers: Numbers[S]

    def apply(self, x: Vec[A, S]) -> Vec[A, S]:
        return x


@definition(lean="constantLayer")
@dataclass(frozen=True)
class Constant(MLP[A, B, S]):
    """One value, whatever the input."""

    dim: A
    value: Vec[B, S]

    def apply(self, x: Vec[A, S]) -> Vec[B, S]:
        return self.value


@definition(lean="rampLayer")
@dataclass(frozen=True)
class Ramp(MLP[A, A, S], Generic[A, S]):
    """(x − start) · slope in each coordinate, clamped between 0 and 1.

    Off the ramp the value is exactly 0 or 1, even where x is known only within bounds.
    """

    dim: A
    start: S
    slope: S

    def apply(self, x: Vec[A, S]) -> Vec[A, S]:
        return vec(self.dim, lambda i: 1 - relu(1 - relu((x[i] - self.start) * self.slope)))


@definition(lean="squaredNormLayer")
@dataclass(frozen=True)
class SquaredNorm(MLP[A, One, S], Generic[A, S]):
    """x ↦ ⟨x, x⟩."""

    dim: A
    numbers: Numbers[S]

    def apply(self, x: Vec[A, S]) -> Vec[One, S]:
        return vec(One(), lambda _: inner(x, x))


@definition(lean="normalizeLayer")
@dataclass(frozen=True)
class Normalize(MLP[A, A, S], Generic[A, S]):
    """x ↦ x / max(‖x‖, 1), which sends each nonzero binary vector to a unit vector."""

    dim: A
    numbers: Numbers[S]

    def apply(self, x: Vec[A, S]) -> Vec[A, S]:
        length = sqrt(maximum(inner(x, x), self.numbers(1)))
        return vec(self.dim, lambda i: x[i] / length)


@definition(lean="scaleLayers")
@dataclass(frozen=True)
class Scale(MLP[A, B, S]):
    """Two functions of the same input, with each output of one times the only one of the other."""

    factor: MLP[A, One, S]
    scaled: MLP[A, B, S]

    def apply(self, x: Vec[A, S]) -> Vec[B, S]:
        factor = self.factor.apply(x)[0]
        y = self.scaled.apply(x)
        return vec(y.dim, lambda j: factor * y[j])


@claim
def identity_is_continuous(a: A, numbers: Numbers[R]) -> Statement:
    """The identity is continuous."""
    return Identity(a, numbers).is_continuous()


@claim
def constant_is_continuous(a: A, value: Vec[B, R]) -> Statement:
    """A constant is continuous."""
    return Constant(a, value).is_continuous()


@claim
def ramp_is_continuous(a: A, start: R, slope: R) -> Statement:
    """A clamped ramp is continuous."""
    return Ramp(a, start, slope).is_continuous()


@claim
def squared_norm_is_continuous(a: A, numbers: Numbers[R]) -> Statement:
    """The squared norm is continuous."""
    return SquaredNorm(a, numbers).is_continuous()


@claim
def normalize_is_continuous(a: A, numbers: Numbers[R]) -> Statement:
    """Dividing by max(‖x‖, 1) is continuous, at 0 too."""
    return Normalize(a, numbers).is_continuous()


@claim
def scale_is_continuous(factor: MLP[A, One, R], scaled: MLP[A, B, R]) -> Statement:
    """One MLP scaled by another is continuous."""
    return Scale(factor, scaled).is_continuous()
