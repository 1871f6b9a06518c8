"""The bichromatic search problems: the pair (i, j) is row i of A and row j of B."""

from collections.abc import Callable
from fractions import Fraction

from bowsim.algebra.vectors import inner
from bowsim.core.definition import definition
from bowsim.core.dims import Index
from bowsim.core.matrices import Mat
from bowsim.core.variables import L, M, N, S
from bowsim.core.vectors import Vec
from bowsim.similarity.cosine import cosine_squared
from bowsim.similarity.problems.relations import orthogonal


@definition
def is_nearly_greatest_across(
    A: Mat[N, L, S],
    B: Mat[M, L, S],
    value: Callable[[Vec[L, S], Vec[L, S]], S],
    factor: Fraction,
    i: Index[N],
    j: Index[M],
) -> bool:
    """The pair's value is at least the greatest over the factor."""
    bound = A.numbers(factor) * value(A[i], B[j])
    return all(value(A[a], B[b]) <= bound for a in A.rows for b in B.rows)


@definition
def is_nearly_least_across(
    A: Mat[N, L, S],
    B: Mat[M, L, S],
    value: Callable[[Vec[L, S], Vec[L, S]], S],
    factor: Fraction,
    i: Index[N],
    j: Index[M],
) -> bool:
    """The pair's value is at most the least times the factor."""
    own = value(A[i], B[j])
    return all(own <= A.numbers(factor) * value(A[a], B[b]) for a in A.rows for b in B.rows)


@definition(lean="IsBichromaticOVPair")
def is_bichromatic_ov_pair(A: Mat[N, L, S], B: Mat[M, L, S], i: Index[N], j: Index[M]) -> bool:
    """Row i of A is orthogonal to row j of B."""
    return orthogonal(A[i], B[j])


@definition(lean="IsApproximateBichromaticMaxIPPair")
def is_approximate_bichromatic_max_ip_pair(
    A: Mat[N, L, S], B: Mat[M, L, S], gamma: Fraction, i: Index[N], j: Index[M]
) -> bool:
    """The pair's inner product is at least the greatest over γ."""
    return is_nearly_greatest_across(A, B, lambda v, w: inner(v, w), gamma, i, j)


@definition(lean="IsBichromaticMaxIPPair")
def is_bichromatic_max_ip_pair(A: Mat[N, L, S], B: Mat[M, L, S], i: Index[N], j: Index[M]) -> bool:
    """The pair has the greatest inner product."""
    return is_approximate_bichromatic_max_ip_pair(A, B, Fraction(1), i, j)


@definition(lean="IsApproximateBichromaticMinIPPair")
def is_approximate_bichromatic_min_ip_pair(
    A: Mat[N, L, S], B: Mat[M, L, S], gamma: Fraction, i: Index[N], j: Index[M]
) -> bool:
    """The pair's inner product is at most γ times the least."""
    return is_nearly_least_across(A, B, lambda v, w: inner(v, w), gamma, i, j)


@definition(lean="IsBichromaticMinIPPair")
def is_bichromatic_min_ip_pair(A: Mat[N, L, S], B: Mat[M, L, S], i: Index[N], j: Index[M]) -> bool:
    """The pair has the least inner product."""
    return is_approximate_bichromatic_min_ip_pair(A, B, Fraction(1), i, j)


@definition(lean="IsApproximateBichromaticMSDPair")
def is_approximate_bichromatic_msd_pair(
    A: Mat[N, L, S], B: Mat[M, L, S], gamma: Fraction, i: Index[N], j: Index[M]
) -> bool:
    """The pair's cosine is at least the greatest over γ."""
    return is_nearly_greatest_across(A, B, lambda v, w: cosine_squared(v, w), gamma * gamma, i, j)


@definition(lean="IsBichromaticMSDPair")
def is_bichromatic_msd_pair(A: Mat[N, L, S], B: Mat[M, L, S], i: Index[N], j: Index[M]) -> bool:
    """The pair has the greatest cosine."""
    return is_approximate_bichromatic_msd_pair(A, B, Fraction(1), i, j)


@definition(lean="IsApproximateBichromaticLSDPair")
def is_approximate_bichromatic_lsd_pair(
    A: Mat[N, L, S], B: Mat[M, L, S], gamma: Fraction, i: Index[N], j: Index[M]
) -> bool:
    """The pair's cosine is at most γ times the least."""
    return is_nearly_least_across(A, B, lambda v, w: cosine_squared(v, w), gamma * gamma, i, j)


@definition(lean="IsBichromaticLSDPair")
def is_bichromatic_lsd_pair(A: Mat[N, L, S], B: Mat[M, L, S], i: Index[N], j: Index[M]) -> bool:
    """The pair has the least cosine."""
    return is_approximate_bichromatic_lsd_pair(A, B, Fraction(1), i, j)
