"""Exact numbers as text, and the exact value of whatever number a user hands in."""

import numbers
import re
import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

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
    """The exact value of a Python, NumPy or PyTorch number, any system's scalar, or its text."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, numbers.Integral | np.bool_):
        return Fraction(int(value))
    if isinstance(value, float) and abs(value) < sys.float_info.min:
        # A subnormal is read from its bits, which flush-to-zero leaves alone.
        negative, steps = divmod(int(np.float64(value).view(np.uint64)), 1 << 63)
        return Fraction(-steps if negative else steps, 1 << 1074)
    if isinstance(value, float | np.longdouble):
        return Fraction(*value.as_integer_ratio()) if np.isfinite(value) else float(value)
    if isinstance(value, str | Decimal):
        return parse_exact(str(value))
    if (system := getattr(value, "numbers", None)) is not None and hasattr(value, "__float__"):
        exact: Exact = system.exact(value)
        return exact
    if is_foreign(value):
        array = as_array(value)
        doubles = as_doubles(array)
        return exact_value(array[()] if doubles is None else float(doubles))
    raise ArgumentError(f"{value!r:.60} is not a real number")


def is_foreign(value: Any) -> bool:
    """Whether ``value`` is one real number of NumPy, ml_dtypes, PyTorch or the like."""
    if isinstance(value, float) or getattr(value, "shape", None) != ():
        return False
    if not hasattr(value, "__array__") or np.ma.is_masked(value):
        return False
    return np.can_cast(as_array(value).dtype, np.longdouble)


def as_array(data: Any) -> NDArray[Any]:
    """An array of any library as NumPy's. A tensor may be on a GPU, have a gradient or be bf16."""
    if hasattr(data, "detach"):
        data = data.detach().cpu().to_dense()
        if data.is_floating_point() and data.element_size() < 4:
            data = data.float()
    return np.asarray(data)


def as_doubles(data: Any) -> NDArray[np.float64] | None:
    """A copy of an array of any library in float64, or None unless that is exact."""
    if not hasattr(data, "__array__"):
        return None
    array = as_array(data)
    if array.dtype.kind in "iu" and array.size:
        exact = max(-int(array.min()), int(array.max())) <= 2**53
        return array.astype(np.float64) if exact else None
    if not np.can_cast(array.dtype, np.float64):
        return None
    with np.errstate(invalid="ignore"):
        doubles = array.astype(np.float64)
    if flushes_subnormals() and array.dtype.name in ("float32", "bfloat16"):
        bits = array.astype(np.float32).view(np.int32)
        tiny = np.copysign((bits & 0x7FFFFF) * 2.0**-149, bits)
        return np.where(bits & 0x7F800000, doubles, tiny)
    return doubles


def flushes_subnormals() -> bool:
    """Whether some library has set this thread's processor to treat subnormal numbers as zero."""
    return sys.float_info.min / 2 == 0


def _quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:37]}...")
