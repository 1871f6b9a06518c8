"""Numbers as text, with no float between the digits and the value."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

from bowsim.core.errors import InputError, LimitError

Exact: TypeAlias = Fraction | float
"""A fraction; or, as a float, ∞, −∞ or NaN."""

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


def exact_text(value: Fraction | float) -> str:
    """The string that ``parse_exact`` reads back as ``value``: "2", "3/4", "-inf" or "nan"."""
    if isinstance(value, float) and not math.isfinite(value):
        return str(float(value))
    numerator, denominator = value.as_integer_ratio()
    if (numerator.bit_length() + denominator.bit_length()) * math.log10(2) > MAX_DIGITS - 4:
        raise LimitError(f"a number is longer than the limit of {MAX_DIGITS:,} digits")
    whole = str(Decimal(numerator))
    return whole if denominator == 1 else f"{whole}/{Decimal(denominator)}"


def _quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:37]}...")
