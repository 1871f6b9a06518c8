"""The five solvers, and the claims that they solve their problems.

Each first moves the threshold to a level with the same answers, so that a threshold far out of
range costs no large weights.
"""

import math
from fractions import Fraction

from bowsim.attention.gates import Identity, Normalize
from bowsim.attention.sentinel import sentinel_solves
from bowsim.attention.solvers.cases import cosine_sizes, inner_sizes, sizes
from bowsim.attention.solvers.gaps import gap_above, gap_below
from bowsim.attention.solvers.scores import (
    LinearSolver,
    QuadraticSolver,
    at_least_solver,
    at_most_solver,
)
from bowsim.core.claim import claim, premise
from bowsim.core.definition import definition
from bowsim.core.scalars import Numbers
from bowsim.core.statements import Statement
from bowsim.core.structures import well_formed
from bowsim.core.variables import L, N, R, S
from bowsim.similarity.problems.decision import lsd, max_ip, min_ip, msd, ov


@definition
def ov_solver(n: N, l: L, numbers: Numbers[S]) -> LinearSolver[N, L, S]:
    """The transformer for OV, with score −β ⟨v, w⟩."""
    return at_most_solver(n, l, Identity(l, numbers), Fraction(0), Fraction(1), numbers)


@definition(lean="minIPSolver")
def min_ip_solver(n: N, l: L, t: Fraction, numbers: Numbers[S]) -> LinearSolver[N, L, S]:
    """The transformer for Min-IP at t. Inner products are whole, so their gap is 1."""
    level = max(-1, min(math.floor(t), l.size))
    return at_most_solver(n, l, Identity(l, numbers), Fraction(level), Fraction(1), numbers)


@definition(lean="maxIPSolver")
def max_ip_solver(n: N, l: L, t: Fraction, numbers: Numbers[S]) -> QuadraticSolver[N, L, S]:
    """The transformer for Max-IP at t. Inner products are whole, so their margin is 1."""
    level = max(0, min(math.ceil(t), l.size + 1))
    return at_least_solver(n, l, Identity(l, numbers), Fraction(level), Fraction(1), numbers)


@definition
def lsd_solver(n: N, l: L, t: Fraction, numbers: Numbers[S]) -> LinearSolver[N, L, S]:
    """The transformer for LSD at t. The inner product of two unit vectors is their cosine."""
    level = Fraction(-1) if t < 0 else min(t, Fraction(1))
    return at_most_solver(n, l, Normalize(l, numbers), level, gap_above(l, level), numbers)


@definition
def msd_solver(n: N, l: L, t: Fraction, numbers: Numbers[S]) -> QuadraticSolver[N, L, S]:
    """The transformer for MSD at t. The peak of a unit vector is max(1, t)."""
    level = Fraction(2) if t > 1 else max(t, Fraction(0))
    gap = gap_below(l, level)
    margin = gap * (gap + max(1 - level, Fraction(0)))
    return at_least_solver(n, l, Normalize(l, numbers), level, margin, numbers)


@claim(cases=sizes, tries=40)
def ov_solver_is_correct(n: N, l: L, numbers: Numbers[R]) -> Statement:
    """The OV solver's MLPs are continuous, and it solves OV on two rows or more."""
    premise(n.size >= 2)
    solver = ov_solver(n, l, numbers)
    return well_formed(solver) & sentinel_solves(solver, ov(n, l, numbers))


@claim(cases=inner_sizes, tries=40)
def min_ip_solver_is_correct(n: N, l: L, t: Fraction, numbers: Numbers[R]) -> Statement:
    """The Min-IP solver's MLPs are continuous, and it solves Min-IP on two rows or more."""
    premise(n.size >= 2)
    solver = min_ip_solver(n, l, t, numbers)
    return well_formed(solver) & sentinel_solves(solver, min_ip(n, l, t, numbers))


@claim(cases=inner_sizes, tries=40)
def max_ip_solver_is_correct(n: N, l: L, t: Fraction, numbers: Numbers[R]) -> Statement:
    """The Max-IP solver's MLPs are continuous, and it solves Max-IP on two rows or more."""
    premise(n.size >= 2)
    solver = max_ip_solver(n, l, t, numbers)
    return well_formed(solver) & sentinel_solves(solver, max_ip(n, l, t, numbers))


@claim(cases=cosine_sizes, tries=40)
def lsd_solver_is_correct(n: N, l: L, t: Fraction, numbers: Numbers[R]) -> Statement:
    """The LSD solver's MLPs are continuous, and it solves LSD on two rows or more."""
    premise(n.size >= 2)
    solver = lsd_solver(n, l, t, numbers)
    return well_formed(solver) & sentinel_solves(solver, lsd(n, l, t, numbers))


@claim(cases=cosine_sizes, tries=40)
def msd_solver_is_correct(n: N, l: L, t: Fraction, numbers: Numbers[R]) -> Statement:
    """The MSD solver's MLPs are continuous, and it solves MSD on two rows or more."""
    premise(n.size >= 2)
    solver = msd_solver(n, l, t, numbers)
    return well_formed(solver) & sentinel_solves(solver, msd(n, l, t, numbers))
