"""Softmax down columns (Eq. 7), in two passes, between which hard exponentials are settled."""

import math

from bowsim.fast.jit import kernel, writes
from bowsim.fast.kernels.elementwise import column_sums
from bowsim.fast.kernels.functions import exp
from bowsim.fast.kernels.lanes import WIDTH, count, larger, load, repeated, store, where
from bowsim.fast.kernels.rounding import (
    RULE,
    TALLY,
    UNDERFLOWS,
    Array,
    Rule,
    note,
    over,
    plus,
    rounded,
)


@kernel(writes(2), RULE, TALLY)
def exponentiate(scores: Array, rule: Rule, tally: Array) -> int:
    """In place, exp(x ⊖ the column's maximum). Returns how many are left as negative arguments."""
    undecided = 0
    for j in range(0, scores.shape[1], WIDTH):
        top, own = repeated(-math.inf), tally[:, j:]
        for i in range(scores.shape[0]):
            x = load(scores, (i, j))
            top = where(x != x, x, larger(x, top))
        for i in range(scores.shape[0]):
            x = plus(load(scores, (i, j)), -top, rule, own)
            y = exp(x, rule)
            undecided += count(y < 0.0)
            note(own, UNDERFLOWS, (y == 0.0) & (x > -math.inf))
            store(scores, (i, j), y)
    return undecided


@kernel(writes(2), RULE, RULE, TALLY)
def normalise(values: Array, sums: Rule, rule: Rule, tally: Array) -> None:
    """In place, divide each column by its sum, both under ``sums``, and round by ``rule``."""
    narrows = sums != rule
    for j in range(0, values.shape[1], WIDTH):
        own = tally[:, j:]
        total = column_sums(values, j, sums, own)
        for i in range(values.shape[0]):
            x = over(load(values, (i, j)), total, sums, own)
            store(values, (i, j), rounded(x, rule, own) if narrows else x)
