"""Numbers and their spellings, read exactly, before any rounding."""

import re
from decimal import Decimal
from numbers import Rational
from typing import NamedTuple

from bowsim.core.errors import ArgumentError, InputError, LimitError

MOST_DECIMAL_EXPONENT = 1_000_000
"""The largest power of ten, up or down, in a decimal that is read."""

_HEXADECIMAL = re.compile(r"([+-]?0x[0-9a-f]+)(?:\.([0-9a-f]*))?p([+-]?[0-9]{1,4000})")
_RATIO = re.compile(r"([+-]?[0-9]+)/([0-9]+)")


class Literal(NamedTuple):
    """numerator / denominator · 2^exponent. Over a zero denominator, ±1 is ±∞ and 0 is NaN."""

    numerator: int
    denominator: int
    exponent: int = 0


def literal(value: object) -> Literal:
    """The exact value of a rational, host float, ``Decimal``, NumPy scalar or text."""
    if isinstance(value, Rational):
        return Literal(int(value.numerator), int(value.denominator))
    if isinstance(value, str):
        return _spelled(value)
    if isinstance(value, Decimal) and value and abs(value.adjusted()) > MOST_DECIMAL_EXPONENT:
        raise LimitError(f"{value:.3e} has a power of ten beyond ±{MOST_DECIMAL_EXPONENT}")
    if hasattr(value, "as_integer_ratio"):
        try:
            return Literal(*value.as_integer_ratio())
        except OverflowError:
            return Literal(-1 if str(value).startswith("-") else 1, 0)
        except ValueError:
            return Literal(0, 0)
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        return literal(value.item())
    raise ArgumentError(f"a float format rounds real numbers, not {type(value).__name__}")


def _spelled(text: str) -> Literal:
    word = text.strip().lower()
    if match := _HEXADECIMAL.fullmatch(word):
        whole, places, exponent = match.groups(default="")
        return Literal(int(whole + places, 16), 1, int(exponent) - 4 * len(places))
    if (match := _RATIO.fullmatch(word)) and match[2].strip("0"):
        return Literal(int(Decimal(match[1])), int(Decimal(match[2])))
    try:
        number = Decimal(word)
    except ArithmeticError:
        raise InputError(f"{text[:40]!r} is not a number; write 3/4, 0.75, inf or nan") from None
    return literal(number)
