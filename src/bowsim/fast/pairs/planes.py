"""Counting in 512 lanes at once. Plane k is a vector of the k-th binary digit of every count."""

from bowsim.fast.pairs.machine import add, any_lane, at, both, differ, helper, load, spread, store
from bowsim.fast.pairs.rows import Integers, Words

GROUP = 8  # Columns are added eight at a time, so rows are padded with a column of zeros.
_IN_REGISTERS = 7  # How many planes the innermost loop keeps out of memory.


@helper
def count_shared(
    words: Words, entry: int, stop: int, slots: Words, table: Integers, planes: Integers, depth: int
) -> None:
    """Add the query's columns into the planes, with a tree of carry-save adders."""
    ones = twos = fours = eights = sixteens = thirty_twos = sixty_fours = spread(0)
    for plane in range(_IN_REGISTERS, depth):
        store(planes, plane, ones)
    while entry < stop:
        ones, twos, fours, a = _add_eight(ones, twos, fours, words, entry, slots, table)
        b = spread(0)
        if entry + GROUP < stop:
            ones, twos, fours, b = _add_eight(ones, twos, fours, words, entry + GROUP, slots, table)
        eights, carry = add(eights, a, b)
        sixteens, carry = differ(sixteens, carry), both(sixteens, carry)
        thirty_twos, carry = differ(thirty_twos, carry), both(thirty_twos, carry)
        sixty_fours, carry = differ(sixty_fours, carry), both(sixty_fours, carry)
        if depth > _IN_REGISTERS and any_lane(carry):
            for plane in range(_IN_REGISTERS, depth):
                digits = load(planes, plane)
                store(planes, plane, differ(digits, carry))
                carry = both(digits, carry)
        entry += 2 * GROUP
    store(planes, 0, ones)
    store(planes, 1, twos)
    store(planes, 2, fours)
    store(planes, 3, eights)
    store(planes, 4, sixteens)
    store(planes, 5, thirty_twos)
    store(planes, 6, sixty_fours)


@helper
def _add_eight(
    ones: object,
    twos: object,
    fours: object,
    words: Words,
    entry: int,
    slots: Words,
    table: Integers,
) -> tuple[object, object, object, object]:
    ones, twos, a = _add_four(ones, twos, words, entry, slots, table)
    ones, twos, b = _add_four(ones, twos, words, entry + 4, slots, table)
    fours, carry = add(fours, a, b)
    return ones, twos, fours, carry


@helper
def _add_four(
    ones: object, twos: object, words: Words, entry: int, slots: Words, table: Integers
) -> tuple[object, object, object]:
    i, j = at(words, entry), at(words, entry + 1)
    k, l = at(words, entry + 2), at(words, entry + 3)
    if len(slots):
        i, j, k, l = at(slots, i), at(slots, j), at(slots, k), at(slots, l)
    # Three columns are added apart from the running sum, so that fewer steps wait for it.
    odd, a = add(load(table, i), load(table, j), load(table, k))
    ones, b = add(ones, odd, load(table, l))
    twos, carry = add(twos, a, b)
    return ones, twos, carry


@helper
def select(planes: Integers, depth: int, bound: int, flip: int) -> object:
    """The lanes whose count is ≥ ``bound``, or the others if ``flip`` is −1."""
    if bound >> depth:
        return spread(flip)
    reached = spread(-1)
    for plane in range(depth):
        _, reached = add(reached, load(planes, plane), spread((bound >> plane & 1) - 1))
    return differ(reached, spread(flip))
