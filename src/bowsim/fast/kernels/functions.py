"""Correctly rounded exp of x ≤ 0, and erf.

Each sums a series, and rounds both ends of an interval that holds the truth. If they round alike,
that is the answer. If not, the result is a number that the function never gives, and the caller
asks the exact reference. Formats up to p = 25 are served in float64, the rest in pairs of float64.
"""

import math
from collections.abc import Sequence
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np

from bowsim.fast.jit import inlined
from bowsim.fast.kernels.lanes import (
    Lanes,
    as_exponent,
    copysign,
    fused,
    larger,
    repeated,
    smaller,
    where,
)
from bowsim.fast.kernels.rounding import Array, Rule, nearest, two_sum, with_error

UNDECIDED_ERF = 2.0

_LN2 = sum(Fraction(1, n << n) for n in range(1, 140))
_LN2_HIGH = math.floor(_LN2 * 2**40) / 2**40  # Short, so that k times it is exact.
_LN2_LOW = float(_LN2 - Fraction(_LN2_HIGH))
_LOG2_E = float(1 / _LN2)
_TO_INTEGER = 1.5 * 2**52
_BIASED = _TO_INTEGER + 1023
_SHORT_STEP = 2.0**-25


def _pairs(terms: Sequence[Fraction]) -> Array:
    """Each term as the sum of two float64s."""
    return np.array([(float(term), float(term - Fraction(float(term)))) for term in terms])


def _erf_series(centre: float, terms: int) -> Array:
    """Taylor's series of erf(x)/x in w = centre − x²: (2/√π) Σ wᵏ/k! ∫₀¹ t²ᵏ exp(−centre·t²) dt."""
    with localcontext(prec=50):
        c, integral, series = Decimal(centre), Decimal(0), []
        pi = sum(Decimal(2 << k) / ((2 * k + 1) * math.comb(2 * k, k)) for k in range(170))
        factor, end = 2 / Decimal(pi).sqrt(), (-c).exp()
        for k in reversed(range(200)):
            integral = (2 * c * integral + end) / (2 * k + 1)  # By parts, which damps the error.
            series.append(factor * integral / math.factorial(k))
    return _pairs([Fraction(term) for term in series[: -terms - 1 : -1]])


_EXP = _pairs([Fraction(1, math.factorial(n)) for n in range(19)])
_SHORT_ERF, _LONG_ERF = _erf_series(9.25, 42), _erf_series(18.0, 78)


@inlined
def _between(y: Lanes, margin: float, undecided: Lanes, rule: Rule) -> Lanes:
    """The rounding of all numbers within a relative margin of y, if they have one."""
    low, high = y * (1 - margin), y * (1 + margin)
    if rule.needs_error:
        below, above = with_error(low, y - y, rule), with_error(high, y - y, rule)
    else:
        below, above = nearest(low, rule), nearest(high, rule)
    return where(below == above, below, undecided)


@inlined
def _beside(y: Lanes, undecided: Lanes, rule: Rule) -> Lanes:
    """The rounding of all numbers whose nearest float64 is y, if they have one."""
    below, above = with_error(y, repeated(-1.0), rule), with_error(y, repeated(1.0), rule)
    return where(below == above, below, undecided)


@inlined
def _in_pairs(series: Array, r: Lanes, r_low: Lanes) -> tuple[Lanes, Lanes]:
    """A polynomial by Horner's rule, with the error of each step carried beside it."""
    y, y_low = repeated(series[-1, 0]), repeated(0.0)
    for n in range(len(series) - 2, -1, -1):
        product = y * r
        error = fused(y_low, r, fused(y, r_low, fused(y, r, -product)))
        y, y_low = two_sum(repeated(series[n, 0]), product)
        y_low = y_low + (error + series[n, 1])
    return two_sum(y, y_low)


@inlined
def exp(x: Lanes, rule: Rule) -> Lanes:
    """eˣ for x ≤ 0. Where it is undecided, x itself."""
    if rule.step >= _SHORT_STEP:
        y = _between(_short_exp(x), 2.0**-47, x, rule)
    else:
        y = _float64_exp(x)
        y = where(y < 0.0, x, _beside(y, x, rule))
    return where(x == 0.0, 1.0, where(x == -math.inf, 0.0, y))


@inlined
def _short_exp(x: Lanes) -> Lanes:
    """With x = k·ln 2 + r and |r| < 0.35, thirteen terms err by less than 2^−50."""
    clamped = larger(-700.0, x)
    biased = fused(clamped, _LOG2_E, _BIASED)
    k = biased - _BIASED
    r = fused(k, -_LN2_LOW, fused(k, -_LN2_HIGH, clamped))
    y = repeated(_EXP[12, 0])
    for n in range(12):
        y = fused(y, r, _EXP[11 - n, 0])
    return y * as_exponent(biased)


@inlined
def _float64_exp(x: Lanes) -> Lanes:
    """Nineteen terms in pairs err by less than 2^−80; allow 2^−75. Undecided, it is x."""
    clamped = larger(-750.0, x)
    k = fused(clamped, _LOG2_E, _TO_INTEGER) - _TO_INTEGER
    r, r_low = two_sum(fused(k, -_LN2_HIGH, clamped), k * -_LN2_LOW)
    y, y_low = _in_pairs(_EXP, r, r_low + fused(k, -_LN2_LOW, k * _LN2_LOW))
    # Work at 2^100 times the result, where nothing is subnormal. Adding the least normal number
    # to a result below it makes the sum round at the spacing of the subnormals.
    scale = as_exponent(k + (_BIASED + 100))
    y, y_low = y * scale, y_low * scale
    floor = where(y < 2.0**-922, repeated(2.0**-922), 0.0)
    y, error = two_sum(floor, y)
    y_low, margin = y_low + error, y * 2.0**-75
    below, above = y + (y_low - margin), y + (y_low + margin)
    return where(below == above, (below - floor) * 2.0**-100, x)


@inlined
def erf(x: Lanes, rule: Rule) -> Lanes:
    """erf x, or ``UNDECIDED_ERF``."""
    undecided = repeated(UNDECIDED_ERF)
    if rule.step >= _SHORT_STEP:
        y = _between(_short_erf(x), 2.0**-45, undecided, rule)
    else:
        y = _float64_erf(x)
        y = where(y == UNDECIDED_ERF, y, _beside(y, undecided, rule))
    return where(abs(x) > 0.0, where(abs(x) == math.inf, copysign(1.0, x), y), x)


@inlined
def _short_erf(x: Lanes) -> Lanes:
    """Within 2^−47. Beyond 4.3, erf is within 2^−29 of 1, and rounds as it does there."""
    x = copysign(smaller(abs(x), 4.3), x)
    w = fused(-x, x, 9.25)
    square, even, odd = w * w, repeated(0.0), repeated(0.0)
    for n in range(len(_SHORT_ERF) - 2, -1, -2):
        even = fused(even, square, _SHORT_ERF[n, 0])
        odd = fused(odd, square, _SHORT_ERF[n + 1, 0])
    return x * fused(odd, w, even)


@inlined
def _float64_erf(x: Lanes) -> Lanes:
    """The series errs by less than 2^−75; allow 2^−70. Beyond 6, the nearest float64 is 1."""
    x = copysign(smaller(abs(x), 6.0), x)
    w, w_low = two_sum(repeated(18.0), -(x * x))
    quotient, low = _in_pairs(_LONG_ERF, w, w_low - fused(x, x, -(x * x)))
    y = x * quotient
    y_low, margin = fused(x, low, fused(x, quotient, -y)), y * 2.0**-70
    below, above = y + (y_low - margin), y + (y_low + margin)
    return where((below == above) & (abs(x) > 2.0**-900), below, UNDECIDED_ERF)
