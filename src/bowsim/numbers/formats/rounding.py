"""Rounding rules: which neighbour a number goes to, and what becomes of one that is too large."""

from collections.abc import Callable
from enum import Enum
from typing import Any, TypeAlias

Rule: TypeAlias = Callable[[Any, Any], Any]
"""Rounds n / 2^dropped to an integer, for dropped ≥ 1. It serves ints, and arrays of them."""


class Overflow(Enum):
    """What a result beyond the largest number becomes. Only the first choice has infinities."""

    INFINITY = "infinity"
    NAN = "nan"
    SATURATE = "saturate"


class Rounding(Enum):
    """Which neighbour a number goes to: the five directions of IEEE 754."""

    NEAREST_EVEN = "nearest_even"
    NEAREST_AWAY = "nearest_away"
    TOWARD_ZERO = "toward_zero"
    UP = "up"
    DOWN = "down"


RULES: dict[Rounding, Rule] = {
    Rounding.NEAREST_EVEN: lambda n, k: (n + (1 << (k - 1)) - 1 + ((n >> k) & 1)) >> k,
    Rounding.NEAREST_AWAY: lambda n, k: (n + (1 << (k - 1)) - (n < 0)) >> k,
    Rounding.TOWARD_ZERO: lambda n, k: (n + (n < 0) * ((1 << k) - 1)) >> k,
    Rounding.UP: lambda n, k: -(-n >> k),
    Rounding.DOWN: lambda n, k: n >> k,
}
