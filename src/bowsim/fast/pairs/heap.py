"""The best pairs that one thread has seen, and the bar that the next must pass.

The *bar* is a score and a pair. A pair passes with a better score, or with the same score and a
lesser (first, second). It starts at the threshold, and once the heap is full it is the worst pair
kept. Kernels get the heap as an array of pairs, and the rest as the array ``state``.
"""

from fractions import Fraction

import numpy as np

from bowsim.fast.jit import inlined
from bowsim.fast.machine import compare_products, square_root
from bowsim.fast.pairs.goal import Goal
from bowsim.fast.tokens import Integers

SQUARE, SCALE, FIRST, SECOND, SIZE, WANTED, SIGN, MEASURE, WORK = range(9)

# A kernel counts its work in about nanoseconds, and returns after this much to hear of Ctrl-C.
PAUSE = 20_000_000

_NO_ROW = 2**31


class Heap:
    """The arrays that a kernel fills."""

    def __init__(self, goal: Goal, worst: Fraction) -> None:
        self.pairs: Integers = np.empty((0, 4), goal.dtype)
        self.sign = -1 if goal.least else 1
        bar = [*worst.as_integer_ratio(), _NO_ROW, _NO_ROW]
        self.state: Integers = np.array(
            [*bar, 0, goal.wanted, self.sign, goal.measure.code, 0], np.int64
        )

    def __len__(self) -> int:
        return int(self.state[SIZE])

    def reserve(self, room: int) -> None:
        """Make sure that ``room`` more pairs can be offered."""
        size, wanted = len(self), int(self.state[WANTED])
        if len(self.pairs) < min(wanted, size + room):
            # No view of it is held, and growing in place needs no second copy.
            self.pairs.resize((min(wanted, size + size // 4 + room + 4096), 4), refcheck=False)

    def share(self, bar: list[int]) -> None:
        """Make this heap's bar and ``bar`` both the stricter of the two."""
        own = self.state[:SIZE].tolist()
        lead = self.sign * (own[SQUARE] * bar[SCALE] - bar[SQUARE] * own[SCALE])
        if lead > 0 or (lead == 0 and own[FIRST:] <= bar[FIRST:]):
            bar[:] = own
        else:
            self.state[:SIZE] = bar


@inlined
def lacks_room(pairs: Integers, state: Integers, room: int) -> bool:
    """Whether the heap must grow before ``room`` more pairs are offered."""
    return bool(len(pairs) < state[WANTED] and len(pairs) < state[SIZE] + room)


@inlined
def passes(state: Integers, inner: int, scale: int, first: int, second: int) -> bool:
    """Whether a pair passes the bar."""
    lead = state[SIGN] * compare_products(inner * inner, state[SCALE], state[SQUARE], scale)
    earlier = first < state[FIRST] or (first == state[FIRST] and second < state[SECOND])
    return bool(lead > 0 or (lead == 0 and earlier))


@inlined
def least_inner(state: Integers, scale: int, strictly: int) -> int:
    """The least inner product whose score at this scale is ≥ the bar's, or > if ``strictly``."""
    inner = int(square_root(state[SQUARE] / state[SCALE] * scale))  # Rounding never overshoots.
    while compare_products(inner * inner, state[SCALE], state[SQUARE], scale) < strictly:
        inner += 1
    return inner


@inlined
def keep(pairs: Integers, state: Integers, inner: int, scale: int, first: int, second: int) -> None:
    """Keep a pair that passes the bar. Pairs are listed until enough are, and then form a heap."""
    size, wanted, sign = state[SIZE], state[WANTED], state[SIGN]
    place = size if size < wanted else 0
    pairs[place, 0] = inner
    pairs[place, 1] = scale
    pairs[place, 2] = first
    pairs[place, 3] = second
    if size < wanted:
        state[SIZE] = size + 1
        if size + 1 < wanted:
            return
    while place >= 0:
        _sink(pairs, place, wanted, sign)
        place -= 1
    # Another thread may have lent a stricter bar.
    if passes(state, pairs[0, 0], pairs[0, 1], pairs[0, 2], pairs[0, 3]):
        state[SQUARE] = pairs[0, 0] * pairs[0, 0]
        state[SCALE] = pairs[0, 1]
        state[FIRST] = pairs[0, 2]
        state[SECOND] = pairs[0, 3]


@inlined
def _sink(pairs: Integers, place: int, size: int, sign: int) -> None:
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and _is_worse(pairs, child + 1, child, sign):
            child += 1
        if not _is_worse(pairs, child, place, sign):
            return
        for part in range(4):
            pairs[place, part], pairs[child, part] = pairs[child, part], pairs[place, part]
        place = child


@inlined
def _is_worse(pairs: Integers, a: int, b: int, sign: int) -> bool:
    square_a, square_b = pairs[a, 0] * pairs[a, 0], pairs[b, 0] * pairs[b, 0]
    lead = sign * compare_products(square_a, pairs[b, 1], square_b, pairs[a, 1])
    later = (pairs[a, 2] << 31 | pairs[a, 3]) > (pairs[b, 2] << 31 | pairs[b, 3])
    return bool(lead < 0 or (lead == 0 and later))
