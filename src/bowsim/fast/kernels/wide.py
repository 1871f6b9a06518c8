"""Products and softmax for 25 < p ≤ 52, where rounding a float64 result again can go wrong.

It goes wrong only if that result lies halfway between two values of the format. The sign of the
float64 operation's own error, which is found exactly, then says on which side the truth lies.

Here the third member of a rule is 2^−p.
"""

from numba import types

from bowsim.fast.jit import inlined, kernel, reads, strided, writes
from bowsim.fast.kernels.exponential import float64_exp
from bowsim.fast.kernels.lanes import (
    WIDTH,
    Lanes,
    binade,
    copysign,
    count,
    fused,
    larger,
    load,
    repeated,
    smaller,
    store,
    where,
)
from bowsim.fast.kernels.rounding import RULE, Array, Rule
from bowsim.fast.kernels.softmax import column_maxima


@inlined
def _rounded(x: Lanes, error: Lanes, rule: Rule) -> Lanes:
    """Round a number whose nearest float64 is x, and which lies on the side of ``error``."""
    spacing = smaller(larger(binade(x), rule[0]), rule[1]) * rule[2]
    shift = copysign(spacing * 2.0**52, x)
    y = where(abs(x) < abs(shift), (x + shift) - shift, x)
    twice = (x - y) * 2.0
    y = where((twice == copysign(spacing, error)) & (error != 0.0), y + twice, y)
    return where(abs(y) > rule[3], copysign(rule[4], y), y)


@inlined
def _plus(a: Lanes, b: Lanes, rule: Rule) -> Lanes:
    x = a + b
    part = x - a
    return _rounded(x, (a - (x - part)) + (b - part), rule)


@kernel(strided(3), reads(3), writes(3), types.boolean, RULE)
def product(left: Array, right: Array, out: Array, finite: bool, rule: Rule) -> None:
    """out[s] = left[s] ⊗ right[s]. If ``right`` is ``finite``, zeros on the left are skipped."""
    for s in range(out.shape[0]):
        for j in range(0, out.shape[2], WIDTH):
            for i in range(out.shape[1]):
                store(out, (s, i, j), repeated(0.0))
            for k in range(left.shape[2]):
                b = load(right, (s, k, j))
                for i in range(out.shape[1]):
                    a = left[s, i, k]
                    if a != 0.0 or not finite:
                        term = _rounded(a * b, fused(a, b, -(a * b)), rule)
                        store(out, (s, i, j), _plus(load(out, (s, i, j)), term, rule))


@kernel(writes(2), RULE)
def exponentiate(scores: Array, rule: Rule) -> int:
    """In place, exp(x ⊖ the column's maximum). Returns how many are left as negative arguments."""
    undecided = 0
    for j in range(0, scores.shape[1], WIDTH):
        top = column_maxima(scores, j)
        for i in range(scores.shape[0]):
            x = _plus(load(scores, (i, j)), -top, rule)
            y = float64_exp(x)
            below, above = _rounded(y, repeated(-1.0), rule), _rounded(y, repeated(1.0), rule)
            y = where(y < 0.0, x, where(below == above, below, x))
            undecided += count(y < 0.0)
            store(scores, (i, j), y)
    return undecided


@kernel(writes(2), RULE)
def normalise(values: Array, rule: Rule) -> None:
    """In place, divide each column by its sum, which is positive."""
    for j in range(0, values.shape[1], WIDTH):
        total = repeated(0.0)
        for i in range(values.shape[0]):
            total = _plus(total, load(values, (i, j)), rule)
        for i in range(values.shape[0]):
            x = load(values, (i, j))
            quotient = x / total
            store(values, (i, j), _rounded(quotient, fused(-quotient, total, x), rule))
