"""The bichromatic decision problems, whose pairs take one row from each of two families.

An instance is one matrix: the n rows of the first family, and then the m rows of the second.
"""

from collections.abc import Callable
from fractions import Fraction

from bowsim.algebra.matrices import binary_rows
from bowsim.core.claim import claim
from bowsim.core.definition import definition
from bowsim.core.dims import Sum
from bowsim.core.matrices import Mat, stack
from bowsim.core.scalars import Numbers
from bowsim.core.statements import Statement
from bowsim.core.structures import well_formed
from bowsim.core.variables import L, M, N, R, S
from bowsim.core.vectors import Vec
from bowsim.similarity.decision import DecisionProblem
from bowsim.similarity.problems.relations import (
    cosine_at_least,
    cosine_at_most,
    inner_at_least,
    inner_at_most,
    nonzero_binary_rows,
    orthogonal,
)


@definition
def join_rows(A: Mat[N, L, S], B: Mat[M, L, S]) -> Mat[Sum[N, M], L, S]:
    """The rows of A, and then those of B."""
    rows = Sum(A.rows, B.rows)
    return stack(rows, lambda k: rows.cases(k, lambda i: A[i], lambda j: B[j]))


@definition
def bichromatic_problem(
    n: N,
    m: M,
    l: L,
    numbers: Numbers[S],
    promise: Callable[[Mat[Sum[N, M], L, S]], bool],
    related: Callable[[Vec[L, S], Vec[L, S]], bool],
) -> DecisionProblem[Sum[N, M], L, S]:
    """Yes if one of the first n rows is related to one of the last m, and No if none is."""
    rows = Sum(n, m)
    return DecisionProblem(
        rows,
        l,
        numbers,
        promise,
        lambda E: any(related(E[rows.left(i)], E[rows.right(j)]) for i in n for j in m),
        lambda E: all(not related(E[rows.left(i)], E[rows.right(j)]) for i in n for j in m),
    )


@definition(lean="BichromaticOV")
def bichromatic_ov(n: N, m: M, l: L, numbers: Numbers[S]) -> DecisionProblem[Sum[N, M], L, S]:
    """Two binary rows, one from each family, are orthogonal."""
    return bichromatic_problem(
        n, m, l, numbers, lambda E: binary_rows(E), lambda v, w: orthogonal(v, w)
    )


@definition(lean="BichromaticMaxIP")
def bichromatic_max_ip(
    n: N, m: M, l: L, t: Fraction, numbers: Numbers[S]
) -> DecisionProblem[Sum[N, M], L, S]:
    """Two binary rows, one from each family, have inner product at least t."""
    return bichromatic_problem(
        n, m, l, numbers, lambda E: binary_rows(E), lambda v, w: inner_at_least(v, w, t)
    )


@definition(lean="BichromaticMinIP")
def bichromatic_min_ip(
    n: N, m: M, l: L, t: Fraction, numbers: Numbers[S]
) -> DecisionProblem[Sum[N, M], L, S]:
    """Two binary rows, one from each family, have inner product at most t."""
    return bichromatic_problem(
        n, m, l, numbers, lambda E: binary_rows(E), lambda v, w: inner_at_most(v, w, t)
    )


@definition(lean="BichromaticMSD")
def bichromatic_msd(
    n: N, m: M, l: L, t: Fraction, numbers: Numbers[S]
) -> DecisionProblem[Sum[N, M], L, S]:
    """Two nonzero binary rows, one from each family, have cosine at least t."""
    return bichromatic_problem(
        n, m, l, numbers, lambda E: nonzero_binary_rows(E), lambda v, w: cosine_at_least(v, w, t)
    )


@definition(lean="BichromaticLSD")
def bichromatic_lsd(
    n: N, m: M, l: L, t: Fraction, numbers: Numbers[S]
) -> DecisionProblem[Sum[N, M], L, S]:
    """Two nonzero binary rows, one from each family, have cosine at most t."""
    return bichromatic_problem(
        n, m, l, numbers, lambda E: nonzero_binary_rows(E), lambda v, w: cosine_at_most(v, w, t)
    )


@claim
def bichromatic_problems_are_well_formed(
    n: N, m: M, l: L, t: Fraction, numbers: Numbers[R]
) -> Statement:
    """In each bichromatic problem, every valid matrix is Yes or No and not both."""
    return (
        well_formed(bichromatic_ov(n, m, l, numbers))
        & well_formed(bichromatic_max_ip(n, m, l, t, numbers))
        & well_formed(bichromatic_min_ip(n, m, l, t, numbers))
        & well_formed(bichromatic_msd(n, m, l, t, numbers))
        & well_formed(bichromatic_lsd(n, m, l, t, numbers))
    )
