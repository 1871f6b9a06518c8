"""Appending the sentinel changes neither the rows of a problem nor its answer."""

from collections.abc import Callable

from bowsim.attention.sentinel import (
    SentinelAugmentation,
    admissible,
    augment,
    lifted_witness,
    problem_row,
)
from bowsim.core.claim import claim
from bowsim.core.dims import Index, Succ
from bowsim.core.matrices import Mat
from bowsim.core.variables import D, N, R
from bowsim.core.vectors import Vec
from bowsim.similarity.decision import DecisionProblem


@claim(source="Blueprint: augmented matrix")
def augment_keeps_rows(s: Vec[D, R], E: Mat[N, D, R], i: Index[N]) -> bool:
    """The first n rows of the augmented matrix are those of E, and the last is s."""
    rows = Succ(E.rows)
    return augment(s, E)[rows.lift(i)] == E[i] and augment(s, E)[rows.last] == s


@claim(source="Blueprint: problem row")
def only_sentinel_is_no_problem_row(n: N, i: Index[Succ[N]]) -> bool:
    """Every row but the last is a problem row, and the last is not."""
    return problem_row(n, i) == (i != Succ(n).last)


@claim(source="Blueprint: admissible pair")
def sentinel_is_never_admissible(n: N, r: Index[Succ[N]]) -> bool:
    """No admissible pair holds the sentinel."""
    return not admissible(n, Succ(n).last, r) and not admissible(n, r, Succ(n).last)


@claim(source="Blueprint: lifted witness")
def lifting_keeps_witnesses(n: N, W: Callable[[Index[N], Index[N]], bool]) -> bool:
    """The lifted relation has a witness exactly when the base relation has one."""
    lifted = any(lifted_witness(n, W, i, j) for i in Succ(n) for j in Succ(n))
    return lifted == any(W(i, j) for i in n for j in n)


@claim(source="Blueprint: lifted predicates")
def augmentation_keeps_answers(
    problem: DecisionProblem[N, D, R], E: Mat[N, D, R], s: Vec[D, R]
) -> bool:
    """The augmented encoding is valid, yes or no exactly when the base matrix is."""
    augmented = SentinelAugmentation(E, s)
    return (
        augmented.lifted_valid(problem) == problem.Valid(E)
        and augmented.lifted_yes(problem) == problem.Yes(E)
        and augmented.lifted_no(problem) == problem.No(E)
    )
