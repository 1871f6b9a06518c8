"""F(p,q): a set of values with a rounding rule, as a number system."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bowsim.core.errors import ArgumentError, InputError, LimitError, UndecidedError
from bowsim.core.exact import Exact, exact_value
from bowsim.core.marks import primitive
from bowsim.core.scalars import Numbers
from bowsim.numbers.formats import arrays, dyadic
from bowsim.numbers.formats.grid import Grid
from bowsim.numbers.formats.rounding import Overflow, nearest_even
from bowsim.numbers.formats.value import Float
from bowsim.numbers.reals import Real

MAX_MANTISSA_BITS = 1_000_000
MAX_EXPONENT_BITS = 10_000


@primitive("FloatFormat", source="Floating-point paper: Equation 3")
@dataclass(frozen=True, init=False, repr=False)
class FloatFormat(Numbers[Float]):
    """The floats with ``p`` mantissa bits (the leading one not counted) and ``q`` exponent bits.

    Call it on a number to round that number, once: to nearest, ties to even, with subnormals and
    one zero. This is F(p,q) of "On the Expressive Power of Floating-Point Transformers", §2.2.
    Another ``overflow`` gives a format without infinities, such as float8_e4m3fn.
    """

    grid: Grid
    overflow: Overflow

    def __init__(self, p: int, q: int, overflow: Overflow = Overflow.INFINITY) -> None:
        for name, bits, most in (("p", p, MAX_MANTISSA_BITS), ("q", q, MAX_EXPONENT_BITS)):
            if isinstance(bits, bool) or not hasattr(bits, "__index__"):
                raise ArgumentError(f"{name} is a number of bits, so an int, not {bits!r}")
            if bits < 1:
                raise InputError(f"{name} is a number of bits, so at least 1, not {bits}")
            if bits > most:
                raise LimitError(f"{name} can be at most {most:,}")
        if type(overflow) is not Overflow:
            raise ArgumentError(f"overflow must be an Overflow, not {overflow!r}")
        object.__setattr__(self, "grid", Grid(int(p), int(q), overflow is Overflow.INFINITY))
        object.__setattr__(self, "overflow", overflow)

    @staticmethod
    def named(name: str | type[np.generic] | np.dtype[Any]) -> FloatFormat:
        """The format called ``pPqQ``, or that of a NumPy or ml_dtypes type or its name."""
        if isinstance(name, type | np.dtype):
            name = np.dtype(name).name
        if not isinstance(cast(object, name), str):
            raise ArgumentError(f"a format's name is a string, not {name!r:.60}")
        word = name.strip().lower()
        word = _ALIASES.get(word, word)
        if word in NAMED_FORMATS:
            return NAMED_FORMATS[word]
        if match := re.fullmatch(r"p([0-9]{1,12})q([0-9]{1,12})(|fn|fn_saturating)", word):
            overflow = next(key for key, suffix in _SUFFIXES.items() if suffix == match[3])
            return FloatFormat(int(match[1]), int(match[2]), overflow)
        hint = "".join(f" (did you mean {near}?)" for near in get_close_matches(word, _NAMES, 1))
        raise InputError(
            f"unknown format {name[:40]!r}{hint}; write pPqQ, as in p2q4 for 2 mantissa and "
            f"4 exponent bits, or one of {', '.join(NAMED_FORMATS)}"
        )

    @property
    def name(self) -> str:
        """The name that ``named`` reads back: the common one if there is one, or ``pPqQ``."""
        common = (name for name, format in NAMED_FORMATS.items() if format == self)
        return next(common, f"p{self.p}q{self.q}{_SUFFIXES[self.overflow]}")

    @property
    @primitive("FloatFormat.mantissaBits")
    def p(self) -> int:
        """The number of mantissa bits, the leading one not counted."""
        return self.grid.p

    @property
    @primitive("FloatFormat.exponentBits")
    def q(self) -> int:
        """The number of exponent bits."""
        return self.grid.q

    @property
    @primitive("FloatFormat.minExponent")
    def emin(self) -> int:
        """The exponent of the least normal number."""
        return self.grid.emin

    @property
    @primitive("FloatFormat.maxExponent")
    def emax(self) -> int:
        """The exponent of the largest number."""
        significand, exponent = self.grid.largest
        return significand.bit_length() + exponent - 1

    @property
    def width(self) -> int:
        """The number of bits in a pattern."""
        return self.p + self.q + 1

    @property
    def finite_count(self) -> int:
        """|F|, the number of finite values."""
        return 2 * self.grid.last_ordinal + 1

    @property
    @primitive("FloatFormat.Condition1", source="Floating-point paper: Condition 1")
    def condition_one(self) -> bool:
        """Condition 1, which the paper assumes: this is an F(p,q), and 2 ≤ p ≤ 2^(q−1) − 3."""
        return self.grid.infinities and 2 <= self.p <= (1 << (self.q - 1)) - 3

    @cached_property
    def zero(self) -> Float:
        """The one zero."""
        return self.at(0)

    @property
    @primitive("FloatFormat.nan")
    def nan(self) -> Float:
        """The one NaN."""
        return Float(self, 0, 0, False)

    @property
    @primitive("FloatFormat.infinity")
    def infinity(self) -> Float:
        """∞, or what the format puts in its place."""
        return self.beyond(1)

    @property
    @primitive("FloatFormat.smallest")
    def smallest(self) -> Float:
        """ω, the least positive value."""
        return self.at(1)

    @property
    @primitive("FloatFormat.largest")
    def largest(self) -> Float:
        """Ω, the greatest finite value."""
        return self.at(self.grid.last_ordinal)

    @property
    @primitive("FloatFormat.overflowThreshold")
    def overflow_threshold(self) -> Fraction:
        """Ω and half a step. Anything smaller in size rounds to a finite value."""
        return self.largest.fraction + Fraction(2) ** (self.grid.largest[1] - 1)

    def __call__(self, value: object, /) -> Float:
        """Round an int, Fraction, float, Decimal, text such as "3/4", or another format's value."""
        if type(value) is int:
            return self.scaled(value, 0)
        if isinstance(value, Float) and value.is_finite:
            return value if value.numbers is self else self.scaled(*value.dyadic)
        if isinstance(value, Real):
            lower, upper = map(self, value.bounds())
            if lower != upper:
                raise UndecidedError(f"{value} is not known closely enough to round it to {self}")
            return lower
        if isinstance(value, str) and (spelled := dyadic.parse_hexadecimal(value)):
            return self.scaled(*spelled)
        exact = value if type(value) is float else exact_value(value)
        if isinstance(exact, float) and not math.isfinite(exact):
            return self.beyond((exact > 0) - (exact < 0))
        numerator, denominator = exact.as_integer_ratio()
        if denominator.bit_count() == 1:
            return self.scaled(numerator, 1 - denominator.bit_length())
        return self.scaled(*dyadic.quotient(numerator, denominator, self.p + 2))

    def scaled(self, significand: int, exponent: int) -> Float:
        """Round significand · 2^exponent. Every operation rounds here and nowhere else."""
        grid, length = self.grid, significand.bit_length()
        dropped = length - grid.p - 1
        if exponent + dropped < grid.least_exponent:
            dropped = grid.least_exponent - exponent
        exponent += dropped
        if dropped > 0:
            significand = nearest_even(significand, dropped if dropped <= length else length + 1)
            if significand.bit_length() > grid.p + 1:
                significand, exponent = significand >> 1, exponent + 1
        else:
            significand <<= -dropped
        if not significand:
            return self.zero
        top, top_exponent = grid.largest
        if exponent >= top_exponent and (exponent > top_exponent or abs(significand) > top):
            return self.beyond(significand)
        return Float(self, significand, exponent, True)

    def beyond(self, direction: int) -> Float:
        """What an infinite result of this sign becomes. Without a sign it is NaN."""
        if not direction or self.overflow is Overflow.NAN:
            return self.nan
        if self.overflow is Overflow.SATURATE:
            return self.largest if direction > 0 else -self.largest
        return Float(self, dyadic.sign(direction), 0, False)

    def at(self, ordinal: int) -> Float:
        """The value that many steps above zero, or below it."""
        if abs(ordinal) > self.grid.last_ordinal:
            return self.beyond(ordinal)
        return Float(self, *self.grid.at(ordinal), True)

    def from_bits(self, bits: int) -> Float:
        """The value of a bit pattern. Both zeros give the one zero, and every NaN the one NaN."""
        bits = operator.index(bits)
        if not 0 <= bits < 1 << self.width:
            raise InputError(f"{bits:#x} is not a pattern of {self.width} bits")
        negative, steps = divmod(bits, 1 << (self.p + self.q))
        if steps > self.grid.last_ordinal + self.grid.infinities:
            return self.nan
        return self.at(-steps if negative else steps)

    @primitive("FloatFormat.finiteValues")
    def finite_values(self) -> Iterable[Float]:
        """Every finite value, from −Ω up to Ω."""
        return map(self.at, range(-self.grid.last_ordinal, self.grid.last_ordinal + 1))

    @primitive("FloatFormat.values")
    def values(self) -> Iterable[Float]:
        """Every value once, in increasing order, and NaN last."""
        end = self.grid.last_ordinal + self.grid.infinities
        yield from map(self.at, range(-end, end + 1))
        yield self.nan

    @property
    def rounds(self) -> bool:
        return True

    def exact(self, x: Float, /) -> Exact:
        return x.fraction if x.is_finite else float(x)

    def show(self, x: Float, /) -> str:
        return str(x)

    def exp(self, x: Float, /) -> Float:
        return x.exp()

    def sqrt(self, x: Float, /) -> Float:
        return x.sqrt()

    def relu(self, x: Float, /) -> Float:
        return x.relu()

    def maximum(self, x: Float, y: Float, /) -> Float:
        return x.maximum(y)

    def is_zero(self, x: Float, /) -> bool:
        return not x

    def round_array(self, array: NDArray[np.float64], /) -> NDArray[np.float64] | None:
        return arrays.round_array(self, array) if arrays.fits_float64(self) else None

    def to_numpy(self, values: ArrayLike) -> NDArray[Any]:
        """A matrix, vector or array, rounded once, in this format's NumPy or ml_dtypes type."""
        return arrays.to_numpy(self, values)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        if self.grid.infinities:
            return f"FloatFormat(p={self.p}, q={self.q})"
        return f"FloatFormat.named({self.name!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return FloatFormat, (self.p, self.q, self.overflow)

    def exponential(self, significand: int, exponent: int) -> Float:
        """Round the exponential of significand · 2^exponent."""
        return _exponential(self, significand, exponent)


@lru_cache(maxsize=1 << 14)
def _exponential(format: FloatFormat, significand: int, exponent: int) -> Float:
    if not significand:
        return format(1)
    if significand.bit_length() + exponent > (format.p + (1 << format.q)).bit_length() + 1:
        return format.infinity if significand > 0 else format.zero
    # The exponential of a rational other than 0 is irrational, so the bounds come to agree.
    bounds = dyadic.exponential_bounds(significand, exponent, format.p)
    rounded = ([format.scaled(*end) for end in ends] for ends in bounds)
    return next(lower for lower, upper in rounded if lower == upper)


NAMED_FORMATS = {
    "float64": FloatFormat(52, 11),
    "float32": FloatFormat(23, 8),
    "float16": FloatFormat(10, 5),
    "bfloat16": FloatFormat(7, 8),
    "tf32": FloatFormat(10, 8),
    "float8_e5m2": FloatFormat(2, 5),
    "float8_e4m3": FloatFormat(3, 4),
    "float8_e3m4": FloatFormat(4, 3),
    "float8_e4m3fn": FloatFormat(3, 4, Overflow.NAN),
    "float8_e4m3fn_saturating": FloatFormat(3, 4, Overflow.SATURATE),
}
_ALIASES = {"double": "float64", "single": "float32", "half": "float16"}
_NAMES = [*NAMED_FORMATS, *_ALIASES]
_SUFFIXES = {Overflow.INFINITY: "", Overflow.NAN: "fn", Overflow.SATURATE: "fn_saturating"}
