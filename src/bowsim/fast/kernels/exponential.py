"""Correctly rounded exp of x ≤ 0.

Write x = k·ln 2 + r with |r| < 0.35, sum Taylor's series for exp r, and round both ends of an
interval that holds the truth. If they round alike, that is the answer. If not, the result is x
itself, which is negative as no exponential is, and the caller asks the exact reference.
"""

import math
from fractions import Fraction

import numpy as np

from bowsim.fast.jit import inlined
from bowsim.fast.kernels.lanes import Lanes, as_exponent, fused, larger, repeated, where
from bowsim.fast.kernels.rounding import Rule, nearest

_LN2 = sum(Fraction(1, n << n) for n in range(1, 140))
_LN2_HIGH = math.floor(_LN2 * 2**40) / 2**40  # Short, so that k times it is exact.
_LN2_LOW = float(_LN2 - Fraction(_LN2_HIGH))
_LOG2_E = float(1 / _LN2)
_TO_INTEGER = 1.5 * 2**52
_BIASED = _TO_INTEGER + 1023

_TERMS = [Fraction(1, math.factorial(n)) for n in range(19)]
_HIGH = np.array([float(term) for term in _TERMS])
_LOW = np.array([float(term - Fraction(float(term))) for term in _TERMS])


@inlined
def narrow_exp(x: Lanes, rule: Rule) -> Lanes:
    """For p ≤ 25 and q ≤ 10. Thirteen terms in float64 err by less than 2^−50; allow 2^−47."""
    clamped = larger(-700.0, x)
    biased = fused(clamped, _LOG2_E, _BIASED)
    k = biased - _BIASED
    r = fused(k, -_LN2_LOW, fused(k, -_LN2_HIGH, clamped))
    y = repeated(_HIGH[12])
    for n in range(12):
        y = fused(y, r, _HIGH[11 - n])
    y = y * as_exponent(biased)
    below, above = nearest(y * (1 - 2.0**-47), rule), nearest(y * (1 + 2.0**-47), rule)
    return where(below == above, below, x)


@inlined
def _two_sum(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    """The rounded sum and its exact error."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@inlined
def float64_exp(x: Lanes) -> Lanes:
    """For float64. Nineteen terms in pairs of float64 err by less than 2^−80; allow 2^−75."""
    clamped = larger(-750.0, x)
    k = fused(clamped, _LOG2_E, _TO_INTEGER) - _TO_INTEGER
    r, r_low = _two_sum(fused(k, -_LN2_HIGH, clamped), k * -_LN2_LOW)
    r_low = r_low + fused(k, -_LN2_LOW, k * _LN2_LOW)
    y, y_low = repeated(_HIGH[18]), repeated(0.0)
    for n in range(18):
        product = y * r
        error = fused(y_low, r, fused(y, r_low, fused(y, r, -product)))
        y, y_low = _two_sum(repeated(_HIGH[17 - n]), product)
        y_low = y_low + (error + _LOW[17 - n])
    # Work at 2^100 times the result, where nothing is subnormal. Adding the least normal number
    # to a result below it makes the sum round at the spacing of the subnormals.
    y, y_low = _two_sum(y, y_low)
    scale = as_exponent(k + (_BIASED + 100))
    y, y_low = y * scale, y_low * scale
    floor = where(y < 2.0**-922, repeated(2.0**-922), 0.0)
    y, error = _two_sum(floor, y)
    y_low, margin = y_low + error, y * 2.0**-75
    below, above = y + (y_low - margin), y + (y_low + margin)
    return where(below == above, (below - floor) * 2.0**-100, x)
