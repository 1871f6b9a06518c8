"""Softmax down columns (Eq. 7), in two passes, between which hard exponentials are settled."""

import math

from bowsim.fast.jit import inlined, kernel, writes
from bowsim.fast.kernels.exponential import float64_exp, narrow_exp
from bowsim.fast.kernels.lanes import WIDTH, Lanes, count, larger, load, repeated, store, where
from bowsim.fast.kernels.rounding import RULE, TALLY, UNDERFLOWS, Array, Rule, Tally, plus, settled


@inlined
def column_maxima(scores: Array, j: int) -> Lanes:
    """The maximum of each of the columns from j on, one to a lane; NaN where a column has one."""
    top = repeated(-math.inf)
    for i in range(scores.shape[0]):
        x = load(scores, (i, j))
        top = where(x != x, x, larger(x, top))
    return top


@kernel(writes(2), RULE, TALLY)
def exponentiate(scores: Array, rule: Rule, tally: Tally) -> int:
    """In place, exp(x ⊖ the column's maximum). Returns how many are left as negative arguments."""
    undecided = 0
    for j in range(0, scores.shape[1], WIDTH):
        top = column_maxima(scores, j)
        for i in range(scores.shape[0]):
            x = plus(load(scores, (i, j)), -top, rule, tally)
            y = narrow_exp(x, rule) if rule[2] else float64_exp(x)
            undecided += count(y < 0.0)
            if len(tally):
                tally[UNDERFLOWS] += count((y == 0.0) & (x > -math.inf))
            store(scores, (i, j), y)
    return undecided


@kernel(writes(2), RULE, RULE, TALLY)
def normalise(values: Array, sums: Rule, rule: Rule, tally: Tally) -> None:
    """In place, divide each column by its sum, both under ``sums``, and round by ``rule``."""
    for j in range(0, values.shape[1], WIDTH):
        total = repeated(0.0)
        for i in range(values.shape[0]):
            total = plus(total, load(values, (i, j)), sums, tally)
        for i in range(values.shape[0]):
            x = load(values, (i, j))
            x = settled(x / total, x, total, sums, tally)
            store(values, (i, j), settled(x, x, x, rule, tally))
