"""The OV weights as a public blueprint of the paper words them. They are wrong for small n."""

from collections.abc import Iterator
from fractions import Fraction

from bowsim.algebra.matrices import binary_rows
from bowsim.algebra.vectors import zeros
from bowsim.attention.attention import Attention
from bowsim.attention.sentinel import augment
from bowsim.core.claim import Case, claim, premise
from bowsim.core.definition import definition
from bowsim.core.dims import One, Succ
from bowsim.core.matrices import Mat, mat, selector
from bowsim.core.scalars import exp
from bowsim.core.variables import L, N, R, S
from bowsim.numbers.convert import matrix
from bowsim.numbers.rationals import RATIONALS
from bowsim.similarity.problems.decision import ov


@definition(lean="FlawedOVAccepts")
def flawed_ov_accepts(E: Mat[N, L, S], log_n: S) -> bool:
    """With a zero sentinel, Q Kᵀ = −3 log n · I and V all ones, an output reaches 1 / (n + 1).

    The sentinel's own output is left out, as it would often reach that whatever the answer.
    """
    l = E.columns
    numbers = E.numbers
    attention = Attention(
        selector(l, l, lambda r: r, lambda _: numbers(-3) * log_n),
        selector(l, l, lambda r: r, lambda _: numbers(1)),
        mat(l, One(), lambda r, j: numbers(1)),
    )
    outputs = attention(augment(zeros(l, numbers), E))
    rows = Succ(E.rows)
    return any(numbers(Fraction(1, rows.size)) <= outputs[rows.lift(i)][0] for i in E.rows)


def _counterexamples() -> Iterator[Case]:
    """The rational exp is 2ˣ at integers, so at n = 2 these outputs are those of the true exp."""
    for rows in ([[0, 0, 1], [1, 1, 1]], [[0], [0]]):
        yield {"E": matrix(rows, RATIONALS), "log_n": Fraction(1)}


@claim(false=True, examples=_counterexamples)
def flawed_weights_decide_ov(E: Mat[N, L, R], log_n: R) -> bool:
    """False: rows 001 and 111 give 2/5 ≥ 1/3 with no orthogonal pair, and two zero rows give 0."""
    premise(E.rows.size >= 2)
    premise(binary_rows(E))
    premise(exp(log_n) == E.numbers(E.rows.size))
    return flawed_ov_accepts(E, log_n) == ov(E.rows, E.columns, E.numbers).Yes(E)
