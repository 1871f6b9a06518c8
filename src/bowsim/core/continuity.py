"""Continuity as a statement: ε–δ in Lean, and a search for jumps in Python."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Generic

from bowsim.core.marks import primitive
from bowsim.core.scalars import Numbers
from bowsim.core.statements import Draw, Statement
from bowsim.core.variables import A, B, S
from bowsim.core.vectors import Vec, vec

_HALVINGS = 48
_JUMP = Fraction(1, 2**12)
_NOISE = 2**-40  # a change this small may be rounding


@dataclass(frozen=True)
class _Continuous(Statement, Generic[A, B, S]):
    inputs: A
    numbers: Numbers[S]
    function: Callable[[Vec[A, S]], Vec[B, S]]

    def probe(self, draw: Draw) -> bool | None:
        start, end = (vec(self.inputs, lambda _: draw.scalar(self.numbers)) for _ in range(2))

        def value(t: Fraction) -> list[float]:
            point = vec(self.inputs, lambda i: start[i] + (end[i] - start[i]) * self.numbers(t))
            return [float(y) for y in self.function(point)]

        return jump_at(value) is None


def jump_at(path: Callable[[Fraction], list[float]]) -> Fraction | None:
    """A place in [0, 1] where a function seems to jump, if halving finds one.

    Each step keeps the half over which it changes more. A change that stops shrinking is a jump.
    """
    low, high = Fraction(0), Fraction(1)
    at_low, at_high = path(low), path(high)
    changes = []
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        at_middle = path(middle)
        if _distance(at_low, at_middle) >= _distance(at_middle, at_high):
            high, at_high = middle, at_middle
        else:
            low, at_low = middle, at_middle
        changes.append(_distance(at_low, at_high))
        if changes[-1] <= max(_JUMP * changes[0], _NOISE * max(map(abs, [*at_low, 1]))):
            return None
    return low


def _distance(x: list[float], y: list[float]) -> float:
    return max(abs(a - b) for a, b in zip(x, y, strict=True))


@primitive("IsContinuous")
def continuous(
    inputs: A, numbers: Numbers[S], function: Callable[[Vec[A, S]], Vec[B, S]]
) -> Statement:
    """``function`` is continuous everywhere.

    A probe reports a change that survives 48 halvings of a segment. That is evidence of a jump
    and no proof of one, since a steep enough ramp looks the same.
    """
    return _Continuous(inputs, numbers, function)
