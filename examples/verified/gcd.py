"""Euclid's algorithm, as a loop and as a recursion, is the greatest common divisor."""

import math

from bowsim import claim, decreases, ensures, invariant, premise, requires


def gcd(a: int, b: int) -> int:
    """By a loop."""
    requires(a >= 0 and b >= 0)
    ensures(lambda result: result == math.gcd(a, b))
    x, y = a, b
    while y != 0:
        invariant(x >= 0 and y >= 0 and math.gcd(x, y) == math.gcd(a, b))
        decreases(y)
        x, y = y, x % y
    return x


def euclid(a: int, b: int) -> int:
    """By recursion."""
    requires(a >= 0 and b >= 0)
    ensures(lambda result: result == math.gcd(a, b))
    decreases(b)
    return a if b == 0 else euclid(b, a % b)


@claim
def both_agree(a: int, b: int) -> bool:
    """A caller needs only the contracts."""
    premise(a >= 0 and b >= 0)
    return gcd(a, b) == euclid(b, a)
