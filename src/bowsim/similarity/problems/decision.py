"""The five problems as matrix decision problems. A pair is two different rows."""

from collections.abc import Callable
from fractions import Fraction

from bowsim.algebra.matrices import binary_rows
from bowsim.core.claim import claim
from bowsim.core.definition import definition
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.statements import Statement
from bowsim.core.structures import well_formed
from bowsim.core.variables import L, N, R, S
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
def pair_problem(
    n: N,
    l: L,
    numbers: Numbers[S],
    promise: Callable[[Mat[N, L, S]], bool],
    related: Callable[[Vec[L, S], Vec[L, S]], bool],
) -> DecisionProblem[N, L, S]:
    """Yes if two different rows are related, and No if no two are."""
    return DecisionProblem(
        n,
        l,
        numbers,
        promise,
        lambda E: any(i != j and related(E[i], E[j]) for i in n for j in n),
        lambda E: all(i == j or not related(E[i], E[j]) for i in n for j in n),
    )


@definition(lean="OV")
def ov(n: N, l: L, numbers: Numbers[S]) -> DecisionProblem[N, L, S]:
    """Orthogonal vectors: two of n binary rows are orthogonal."""
    return pair_problem(n, l, numbers, lambda E: binary_rows(E), lambda v, w: orthogonal(v, w))


@definition(lean="MaxIP")
def max_ip(n: N, l: L, t: Fraction, numbers: Numbers[S]) -> DecisionProblem[N, L, S]:
    """Maximum inner product: two of n binary rows have inner product at least t."""
    return pair_problem(
        n, l, numbers, lambda E: binary_rows(E), lambda v, w: inner_at_least(v, w, t)
    )


@definition(lean="MinIP")
def min_ip(n: N, l: L, t: Fraction, numbers: Numbers[S]) -> DecisionProblem[N, L, S]:
    """Minimum inner product: two of n binary rows have inner product at most t."""
    return pair_problem(
        n, l, numbers, lambda E: binary_rows(E), lambda v, w: inner_at_most(v, w, t)
    )


@definition(lean="MSD")
def msd(n: N, l: L, t: Fraction, numbers: Numbers[S]) -> DecisionProblem[N, L, S]:
    """Most similar documents: two of n nonzero binary rows have cosine at least t."""
    return pair_problem(
        n, l, numbers, lambda E: nonzero_binary_rows(E), lambda v, w: cosine_at_least(v, w, t)
    )


@definition(lean="LSD")
def lsd(n: N, l: L, t: Fraction, numbers: Numbers[S]) -> DecisionProblem[N, L, S]:
    """Least similar documents: two of n nonzero binary rows have cosine at most t."""
    return pair_problem(
        n, l, numbers, lambda E: nonzero_binary_rows(E), lambda v, w: cosine_at_most(v, w, t)
    )


@claim
def problems_are_well_formed(n: N, l: L, t: Fraction, numbers: Numbers[R]) -> Statement:
    """In each of the five problems, every valid matrix is Yes or No and not both."""
    return (
        well_formed(ov(n, l, numbers))
        & well_formed(max_ip(n, l, t, numbers))
        & well_formed(min_ip(n, l, t, numbers))
        & well_formed(msd(n, l, t, numbers))
        & well_formed(lsd(n, l, t, numbers))
    )
