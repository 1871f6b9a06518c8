"""Sizes and thresholds at which to try the solvers, past those that the tests exhaust."""

import math
from fractions import Fraction

from bowsim.attention.solvers.gaps import squared_cosines
from bowsim.core.claim import Case
from bowsim.core.dims import Dim
from bowsim.core.statements import Draw
from bowsim.numbers.rationals import RATIONALS
from bowsim.numbers.reals import REALS

_GRID = 1000


def sizes(draw: Draw) -> Case:
    """Up to six rows and six columns."""
    return {"n": Dim(draw.integer(2, 6)), "l": Dim(draw.integer(1, 6)), "numbers": RATIONALS}


def inner_sizes(draw: Draw) -> Case:
    """Sizes, and a threshold that may be fractional or out of range."""
    return {**sizes(draw), "t": Fraction(draw.integer(-3, 14), draw.choice((2, 3)))}


def cosine_sizes(draw: Draw) -> Case:
    """Sizes, and a threshold on or beside a cosine that rows of that length can have."""
    l = Dim(draw.integer(1, 6))
    near = math.isqrt(math.floor(draw.choice(squared_cosines(l)) * _GRID**2))
    t = Fraction(near + draw.integer(-1, 1), _GRID)
    return {"n": Dim(draw.integer(2, 5)), "l": l, "t": t, "numbers": REALS}
