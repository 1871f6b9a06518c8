"""Softmax: the plain formula, and the one for rounded arithmetic."""

from bowsim.core.claim import claim
from bowsim.core.definition import definition
from bowsim.core.folds import largest, total
from bowsim.core.matrices import Mat, stack
from bowsim.core.scalars import exp
from bowsim.core.variables import D, N, R, S
from bowsim.core.vectors import Vec, vec
from bowsim.numbers.functions import divide


@definition(source="Blueprint: softmax")
def softmax(x: Vec[N, S]) -> Vec[N, S]:
    """Each exponential, over the sum of them all."""
    weights = vec(x.dim, lambda i: exp(x[i]))
    mass = total(weights[j] for j in x.dim)
    return vec(x.dim, lambda i: divide(weights[i], mass))


@definition(source="Floating-point paper: Equation 7")
def stable_softmax(x: Vec[N, S]) -> Vec[N, S]:
    """Softmax after subtracting the maximum, so that no exponential overflows.

    It equals softmax for the true exp only. The subtraction is rounded like any other.
    """
    peak = largest(x[i] for i in x.dim)
    return softmax(vec(x.dim, lambda i: x[i] - peak))


@definition(source="Blueprint: row-wise softmax")
def row_softmax(X: Mat[N, D, S]) -> Mat[N, D, S]:
    """Softmax of each row: the plain formula in exact arithmetic, the stable one in rounded."""
    return stack(X.rows, lambda i: stable_softmax(X[i]) if X.numbers.rounds else softmax(X[i]))


@claim
def softmax_is_positive(x: Vec[N, R]) -> bool:
    """Every coordinate of a softmax is positive."""
    weights = softmax(x)
    return all(weights[i] > 0 for i in x.dim)


@claim
def softmax_sums_to_one(x: Vec[N, R]) -> bool:
    """The coordinates of a softmax sum to 1."""
    weights = softmax(x)
    return total(weights[i] for i in x.dim) == 1
