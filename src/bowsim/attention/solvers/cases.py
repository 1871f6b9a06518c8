"""Sizes and thresholds at which to try the solvers, past those that the tests exhaust."""

import math
from fractions import Fraction

from bowsim.core.claim import Case
from bowsim.core.dims import Dim
from bowsim.core.statements import Draw
from bowsim.core.vectors import vec
from bowsim.numbers.rationals import RATIONALS
from bowsim.numbers.reals import REALS

_GRID = 1000


def squared_cosines(l: Dim) -> list[Fraction]:
    """Every squared cosine of two nonzero binary rows of length l, in ascending order."""
    return sorted(
        {
            Fraction(k * k, a * b)
            for a in range(1, l.size + 1)
            for b in range(1, a + 1)
            for k in range(max(a + b - l.size, 0), b + 1)
        }
    )


def sizes(draw: Draw) -> Case:
    """Up to six rows and six columns."""
    return {"n": Dim(draw.integer(2, 6)), "l": Dim(draw.integer(1, 6)), "numbers": RATIONALS}


def inner_sizes(draw: Draw) -> Case:
    """Sizes, and a threshold that may be fractional or out of range."""
    return {**sizes(draw), "t": Fraction(draw.integer(-3, 14), draw.choice((2, 3)))}


def cosine_sizes(draw: Draw) -> Case:
    """Sizes, and a threshold on or beside a cosine that rows of that length can have."""
    l = Dim(draw.integer(1, 6))
    return {"n": Dim(draw.integer(2, 5)), "l": l, "t": _near_cosine(draw, l), "numbers": REALS}


def rows_near_threshold(draw: Draw) -> Case:
    """Two nonzero binary rows, and a threshold on or beside a cosine that such rows can have."""
    l = Dim(draw.integer(1, 6))
    first, second = draw.integer(1, 2**l.size - 1), draw.integer(1, 2**l.size - 1)
    return {
        "v": vec(l, lambda r: RATIONALS(first >> r & 1)),
        "w": vec(l, lambda r: RATIONALS(second >> r & 1)),
        "t": _near_cosine(draw, l),
    }


def _near_cosine(draw: Draw, l: Dim) -> Fraction:
    near = math.isqrt(math.floor(draw.choice(squared_cosines(l)) * _GRID**2))
    return Fraction(near + draw.integer(-1, 1), _GRID)
