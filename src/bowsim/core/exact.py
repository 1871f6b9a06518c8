"""Exact numbers as text, and the exact value of whatever number a user hands in."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from bowsim.core.errors import ArgumentError, InputError, LimitError

Exact: TypeAlias = Fraction | float
"""A rational, or one of the floats ``inf``, ``-inf`` and ``nan``."""

MAX_DIGITS = 100_000
MAX_EXPONENT = 10_000

_NUMBER = re.compile(
    r"(?P<numerator>[+-]?\d+) *+/ *+(?P<denominator>\d+)"
    r"|[+-]?(?:\d++\.?\d*+|\.\d++)(?:e[+-]?0*(?P<exponent>[1-9]\d*+|0))?",
    re.ASCII,
)
_NOT_FINITE = re.compile(r"[+-]?(?:inf|infinity|nan)")


def parse_exact(text: str) -> Exact:
    """The value of "2", "-3/4", "0.1", "1e-3", "inf", "-inf" or "nan"."""
    if len(text) > MAX_DIGITS:
        raise LimitError(f"{_quoted(text)} is longer than the limit of {MAX_DIGITS:,} digits")
    plain = text.strip().lower().replace("−", "-").replace("∞", "inf")
    if _NOT_FINITE.fullmatch(plain):
        return float(plain)
    match = _NUMBER.fullmatch(plain)
    if match is None:
        hint = "with a decimal point and no comma" if "," in text else "like 2, 0.7 or 7/10"
        raise InputError(f"{_quoted(text)} is not a number; write it {hint}")
    if match["denominator"]:
        # Decimal, unlike int, takes more than 4,300 digits.
        numerator, denominator = (int(Decimal(part)) for part in match.group(1, 2))
        if denominator == 0:
            raise InputError(f"{_quoted(text)} divides by zero")
        return Fraction(numerator, denominator)
    if match["exponent"] and Decimal(match["exponent"]) > MAX_EXPONENT:
        raise LimitError(f"the exponent of {_quoted(text)} is past the limit of ±{MAX_EXPONENT:,}")
    return Fraction(Decimal(plain))


def parse_threshold(text: str) -> Fraction:
    """A finite number, typed as 0.7 or 7/10."""
    try:
        value = parse_exact(text)
    except InputError as error:
        raise type(error)(f"threshold: {error}") from None
    if not isinstance(value, Fraction):
        raise InputError(f"threshold: {_quoted(text)} is not a finite number")
    return value


def format_exact(value: Exact) -> str:
    """The text that ``parse_exact`` reads back as ``value``."""
    if isinstance(value, float):
        return str(value)
    numerator = f"{Decimal(value.numerator):f}"
    return numerator if value.denominator == 1 else f"{numerator}/{Decimal(value.denominator):f}"


def exact_value(value: object) -> Exact:
    """The exact value of a Python or NumPy number, a scalar of any system, or a number's text."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, numbers.Integral | np.bool_):
        return Fraction(int(value))
    if isinstance(value, float | np.floating):
        return Fraction(*value.as_integer_ratio()) if np.isfinite(value) else float(value)
    if isinstance(value, str | Decimal):
        return parse_exact(str(value))
    if (system := getattr(value, "numbers", None)) is not None and hasattr(value, "__float__"):
        exact: Exact = system.exact(value)
        return exact
    if isinstance(value, np.generic) and np.can_cast(value.dtype, np.float64):  # ml_dtypes
        wide = float(value.astype(np.float64))
        return Fraction(wide) if math.isfinite(wide) else wide
    raise ArgumentError(f"{value!r:.60} is not a real number")


def _quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:37]}...")
