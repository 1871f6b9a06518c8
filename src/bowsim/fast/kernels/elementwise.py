"""Operations on each entry of a matrix, and sums down its columns."""

from collections.abc import Callable

from bowsim.fast.jit import inlined, kernel, reads, writes
from bowsim.fast.kernels import functions, rounding
from bowsim.fast.kernels.lanes import WIDTH, Lanes, count, load, repeated, store
from bowsim.fast.kernels.rounding import RULE, TALLY, Array, Rule, plus

_ROUND, _PLUS, _TIMES, _OVER, _ROOT = range(5)


def _kernel_for(operation: int) -> Callable[..., None]:
    @kernel(reads(2), reads(2), writes(2), RULE, TALLY)
    def elementwise(left: Array, right: Array, out: Array, rule: Rule, tally: Array) -> None:
        """``out`` may be ``left``. A single row or column of ``right`` stands for all."""
        for i in range(out.shape[0]):
            row = min(i, len(right) - 1)
            for j in range(0, out.shape[1], WIDTH):
                a, own = load(left, (i, j)), tally[:, j:]
                b = repeated(right[row, 0]) if right.shape[1] == 1 else load(right, (row, j))
                if operation == _ROUND:
                    a = rounding.rounded(a, rule, own)
                elif operation == _PLUS:
                    a = plus(a, b, rule, own)
                elif operation == _TIMES:
                    a = rounding.times(a, b, rule, own)
                elif operation == _OVER:
                    a = rounding.over(a, b, rule, own)
                else:
                    a = rounding.root(a, rule)
                store(out, (i, j), a)

    return elementwise


round_each, add, multiply, divide, square_root = map(_kernel_for, range(5))


@kernel(reads(2), writes(2), RULE)
def erf(values: Array, out: Array, rule: Rule) -> int:
    """Returns how many entries are left undecided."""
    undecided = 0
    for i in range(out.shape[0]):
        for j in range(0, out.shape[1], WIDTH):
            y = functions.erf(load(values, (i, j)), rule)
            undecided += count(y == functions.UNDECIDED_ERF)
            store(out, (i, j), y)
    return undecided


@inlined
def column_sums(values: Array, j: int, rule: Rule, tally: Array) -> Lanes:
    """The sum from the top of each of the columns from j on, one to a lane."""
    total = repeated(0.0)
    for i in range(values.shape[0]):
        total = plus(total, load(values, (i, j)), rule, tally)
    return total


@kernel(reads(2), writes(2), RULE, TALLY)
def total(values: Array, out: Array, rule: Rule, tally: Array) -> None:
    """The one row of ``out`` is the sum of the rows."""
    for j in range(0, out.shape[1], WIDTH):
        store(out, (0, j), column_sums(values, j, rule, tally[:, j:]))
