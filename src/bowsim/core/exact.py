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
_SPECIAL = re.compile(r"[+-]?(inf|infinity|nan)", re.IGNORECASE)
_RATIO = re.compile(r"([+-]?[0-9]+) ?/ ?([0-9]+)")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?0*([0-9]+))?")


def parse_exact(text: str) -> Exact:
    """Read "3/4", "0.75", "1e-3", "inf", "-inf" or "nan", without passing through a float."""
    word = text.strip().replace("−", "-")
    if len(word) > MAX_DIGITS:
        raise LimitError(f"a number has {len(word):,} characters; the limit is {MAX_DIGITS:,}")
    if _SPECIAL.fullmatch(word):
        return float(word)
    # Decimal is exempt from Python's limit on the length of an integer's text.
    if (ratio := _RATIO.fullmatch(word)) and Decimal(ratio[2]):
        return Fraction(Decimal(ratio[1])) / Fraction(Decimal(ratio[2]))
    if decimal := _DECIMAL.fullmatch(word):
        if Decimal(decimal[1] or 0) > MAX_DIGITS:
            raise LimitError(f"the exponent of {word[:40]!r} is past the limit of {MAX_DIGITS:,}")
        return Fraction(Decimal(word))
    raise InputError(f"{text[:40]!r} is not a number; write one as 2, 0.75, 3/4, inf or nan")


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
