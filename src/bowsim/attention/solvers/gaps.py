"""How near a threshold the cosine of two binary rows can come without meeting it."""

from fractions import Fraction

from bowsim.core.definition import definition
from bowsim.core.folds import fold
from bowsim.core.variables import L


@definition
def squared_cosines(l: L) -> tuple[Fraction, ...]:
    """Every squared cosine of two nonzero binary rows of length l, some more than once.

    The rows share k ones, and have a and b ones in all.
    """
    return tuple(
        Fraction(k * k, a * b)
        for a in range(1, l.size + 1)
        for b in range(1, a + 1)
        for k in range(max(a + b - l.size, 0), b + 1)
    )


@definition
def least_positive(values: tuple[Fraction, ...]) -> Fraction:
    """The least positive value, or 1 if that is less."""
    return fold(lambda least, x: x if 0 < x < least else least, Fraction(1), values)


@definition
def gap_above(l: L, t: Fraction) -> Fraction:
    """A positive bound on c − t for each cosine c > t, from c − t = (c² − t²) / (c + t)."""
    if t < 0:
        return -t
    square = t * t
    return least_positive(tuple(s - square for s in squared_cosines(l))) / (1 + t)


@definition
def gap_below(l: L, t: Fraction) -> Fraction:
    """A positive bound on t − c for each cosine c < t, from t − c = (t² − c²) / (t + c)."""
    if t <= 0:
        return Fraction(1)
    square = t * t
    return least_positive(tuple(square - s for s in squared_cosines(l))) / (2 * t)
