"""Every layer and combinator gives a continuous function, so every MLP built from them is one."""

from bowsim.attention.layers import Affine, Concatenate, Kronecker, Maximum, ReLU, Select
from bowsim.attention.mlp import MLP, Compose
from bowsim.core.claim import claim
from bowsim.core.dims import Index
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.statements import Statement
from bowsim.core.variables import A, B, C, R
from bowsim.core.vectors import Vec


@claim
def affine_is_continuous(W: Mat[A, B, R], bias: Vec[B, R]) -> Statement:
    """An affine layer is continuous."""
    return Affine(W, bias).is_continuous()


@claim
def relu_is_continuous(a: A, numbers: Numbers[R]) -> Statement:
    """A ReLU layer is continuous."""
    return ReLU(a, numbers).is_continuous()


@claim
def select_is_continuous(a: A, numbers: Numbers[R], sources: Vec[B, Index[A]]) -> Statement:
    """Picking coordinates is continuous."""
    return Select(a, numbers, sources).is_continuous()


@claim
def maximum_is_continuous(a: A, numbers: Numbers[R]) -> Statement:
    """The greatest coordinate is a continuous function."""
    return Maximum(a, numbers).is_continuous()


@claim
def compose_is_continuous(f: MLP[A, B, R], g: MLP[B, C, R]) -> Statement:
    """One MLP after another is continuous."""
    return Compose(f, g).is_continuous()


@claim
def concatenate_is_continuous(f: MLP[A, B, R], g: MLP[A, C, R]) -> Statement:
    """Two MLPs side by side are continuous."""
    return Concatenate(f, g).is_continuous()


@claim
def kronecker_is_continuous(f: MLP[A, B, R], g: MLP[A, C, R]) -> Statement:
    """The Kronecker product of two MLPs is continuous."""
    return Kronecker(f, g).is_continuous()


@claim
def affine_relu_is_continuous(
    W1: Mat[A, B, R], b1: Vec[B, R], W2: Mat[B, C, R], b2: Vec[C, R]
) -> Statement:
    """An affine layer, a ReLU and another affine layer make a continuous function."""
    return Affine(W1, b1).then(ReLU(b1.dim, b1.numbers)).then(Affine(W2, b2)).is_continuous()
