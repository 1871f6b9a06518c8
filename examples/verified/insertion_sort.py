"""Insertion sort gives a sorted permutation of its input."""

from bowsim import ensures, invariant, requires


def insert(xs: list[int], x: int) -> list[int]:
    """A sorted list, with one more item."""
    requires(xs == sorted(xs))
    ensures(lambda result: result == sorted(result))
    ensures(lambda result: sorted(result) == sorted([*xs, x]))
    i = 0
    while i < len(xs) and xs[i] <= x:
        invariant(all(y <= x for y in xs[:i]))
        i += 1
    return [*xs[:i], x, *xs[i:]]


def insertion_sort(xs: list[int]) -> list[int]:
    """The items of a list, in order."""
    ensures(lambda result: result == sorted(xs))
    out: list[int] = []
    for i, x in enumerate(xs):
        invariant(out == sorted(xs[:i]))
        out = insert(out, x)
    return out
