"""Rounding rules: which neighbour a number goes to, and what becomes of one that is too large."""

from enum import Enum


class Overflow(Enum):
    """What a result beyond the largest number becomes. Only the first choice has infinities."""

    INFINITY = "infinity"
    NAN = "nan"
    SATURATE = "saturate"


def nearest_even(significand: int, dropped: int) -> int:
    """The integer nearest to significand / 2^dropped, and the even one on a tie (dropped ≥ 1).

    A rule sees the sign and every dropped bit, which is all that any IEEE 754 direction needs.
    """
    return (significand + (1 << (dropped - 1)) - 1 + ((significand >> dropped) & 1)) >> dropped
