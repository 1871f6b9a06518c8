"""F(p,q): a grid of values, a rounding rule and an overflow rule, as a number system."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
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
from bowsim.numbers.formats.grid import Encoding, Grid
from bowsim.numbers.formats.rounding import RULES, Overflow, Rounding, Rule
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
    Another ``overflow`` gives a format without infinities, such as float8_e4m3fn; ``encoding`` and
    ``bias`` give hardware's other grids, and ``rounding`` another rule.
    """

    grid: Grid
    overflow: Overflow
    rounding: Rounding
    _rule: Rule = field(compare=False)

    def __init__(
        self,
        p: int,
        q: int,
        overflow: Overflow = Overflow.INFINITY,
        rounding: Rounding = Rounding.NEAREST_EVEN,
        encoding: Encoding | None = None,
        bias: int | None = None,
    ) -> None:
        for name, bits, most in (("p", p, MAX_MANTISSA_BITS), ("q", q, MAX_EXPONENT_BITS)):
            if isinstance(bits, bool) or not hasattr(bits, "__index__"):
                raise ArgumentError(f"{name} is a number of bits, so an int, not {bits!r}")
            if bits < 1:
                raise InputError(f"{name} is a number of bits, so at least 1, not {bits}")
            if bits > most:
                raise LimitError(f"{name} can be at most {most:,}")
        if encoding is None:
            encoding = Encoding.IEEE if overflow is Overflow.INFINITY else Encoding.FN
        for kind, given in ((Overflow, overflow), (Rounding, rounding), (Encoding, encoding)):
            if type(given) is not kind:
                name = kind.__name__
                raise ArgumentError(f"{name.lower()} must be one of {name}, not {given!r:.60}")
        if (encoding, overflow) not in _SUFFIXES:
            raise InputError(f"no {encoding.value} format overflows to {overflow.value}")
        p, q = int(p), int(q)
        if bias is None:
            bias = encoding.usual_bias(q)
        if type(bias) is not int or not 0 <= bias < 1 << q:
            raise InputError(f"the bias is an int from 0 to 2^q − 1, not {bias!r:.60}")
        object.__setattr__(self, "grid", Grid(p, q, encoding, bias))
        object.__setattr__(self, "overflow", overflow)
        object.__setattr__(self, "rounding", rounding)
        object.__setattr__(self, "_rule", RULES[rounding])

    @staticmethod
    def named(name: str | type[np.generic] | np.dtype[Any]) -> FloatFormat:
        """The format called ``pPqQ``, or that of a NumPy, ml_dtypes or PyTorch type or its name.

        A rounding rule may follow the name, as in ``bf16_toward_zero``.
        """
        if isinstance(name, type | np.dtype):
            name = np.dtype(name).name
        elif type(name).__name__ == "dtype":
            name = str(name)
        if not isinstance(cast(object, name), str):
            raise ArgumentError(f"a format's name is a string, not {name!r:.60}")
        word = name.strip().lower().removeprefix("torch.")
        rule = next((rule for rule in Rounding if word.endswith(f"_{rule.value}")), None)
        if rule:
            return FloatFormat.named(word.removesuffix(f"_{rule.value}")).with_rounding(rule)
        word = _ALIASES.get(word, word)
        if word in _COMMON:
            return _COMMON[word]
        match = re.fullmatch(r"p([0-9]{1,12})q([0-9]{1,12})(?:b([0-9]{1,12}))?(.*)", word)
        for (encoding, overflow), suffix in _SUFFIXES.items():
            if match and suffix == match[4]:
                p, q, bias = int(match[1]), int(match[2]), int(match[3]) if match[3] else None
                return FloatFormat(p, q, overflow, encoding=encoding, bias=bias)
        hint = "".join(f" (did you mean {near}?)" for near in get_close_matches(word, _NAMES, 1))
        raise InputError(
            f"unknown format {name[:40]!r}{hint}; write pPqQ, as in p2q4 for 2 mantissa and "
            f"4 exponent bits, or one of {', '.join(_COMMON)}"
        )

    @property
    def name(self) -> str:
        """The name that ``named`` reads back: the common one if there is one, or ``pPqQ``."""
        grid = self.grid
        if self.rounding is not Rounding.NEAREST_EVEN:
            return f"{self.with_rounding(Rounding.NEAREST_EVEN).name}_{self.rounding.value}"
        common = (
            name for name, F in _COMMON.items() if (F.grid, F.overflow) == (grid, self.overflow)
        )
        bias = "" if grid.bias == grid.encoding.usual_bias(grid.q) else f"b{grid.bias}"
        return next(common, f"p{grid.p}q{grid.q}{bias}{_SUFFIXES[grid.encoding, self.overflow]}")

    def with_rounding(self, rounding: Rounding) -> FloatFormat:
        """The same values under another rounding rule."""
        grid = self.grid
        return FloatFormat(grid.p, grid.q, self.overflow, rounding, grid.encoding, grid.bias)

    @property
    def is_ieee(self) -> bool:
        """Whether this is the paper's F(p,q), which is what Lean's ``FloatFormat`` ranges over."""
        usual = Overflow.INFINITY, Rounding.NEAREST_EVEN, Encoding.IEEE.usual_bias(self.q)
        return (self.overflow, self.rounding, self.grid.bias) == usual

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
        return self.is_ieee and 2 <= self.p <= (1 << (self.q - 1)) - 3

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
        """Ω and half a step. To nearest, anything smaller in size rounds to a finite value."""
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
        normal = type(value) is float and abs(value) > 1e-300
        exact = cast(float, value) if normal else exact_value(value)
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
            significand = self._rule(significand, dropped if dropped <= length else length + 1)
            if significand.bit_length() > grid.p + 1:
                significand, exponent = significand >> 1, exponent + 1
        else:
            significand <<= -dropped
        if not significand:
            return self.zero
        top, top_exponent = grid.largest
        if exponent >= top_exponent and (exponent > top_exponent or abs(significand) > top):
            return self.overflowed(significand)
        return Float(self, significand, exponent, True)

    def overflowed(self, direction: int) -> Float:
        """What a finite result past Ω becomes. A rule that takes ±7/4 to ±1 stops at ±Ω."""
        sign = dyadic.sign(direction)
        if self._rule(7 * sign, 2) == sign:
            return self.at(sign * self.grid.last_ordinal)
        return self.beyond(sign)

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
        infinities = self.grid.encoding is Encoding.IEEE
        if steps > self.grid.last_ordinal + infinities or bits == self.grid.nan_bits:
            return self.nan
        return self.at(-steps if negative else steps)

    @primitive("FloatFormat.finiteValues")
    def finite_values(self) -> Iterable[Float]:
        """Every finite value, from −Ω up to Ω."""
        return map(self.at, range(-self.grid.last_ordinal, self.grid.last_ordinal + 1))

    @primitive("FloatFormat.values")
    def values(self) -> Iterable[Float]:
        """Every value once, in increasing order, and NaN last if it has a bit pattern."""
        end = self.grid.last_ordinal + (self.overflow is Overflow.INFINITY)
        yield from map(self.at, range(-end, end + 1))
        if self.grid.nan_bits is not None:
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
        if self.is_ieee:
            return f"FloatFormat(p={self.p}, q={self.q})"
        return f"FloatFormat.named({self.name!r})"

    def __reduce__(self) -> tuple[object, ...]:
        grid = self.grid
        return FloatFormat, (grid.p, grid.q, self.overflow, self.rounding, grid.encoding, grid.bias)

    def exponential(self, significand: int, exponent: int) -> Float:
        """Round the exponential of significand · 2^exponent."""
        size, far = significand.bit_length() + exponent, self.p + (2 << self.q)
        if not significand or size < -self.p - 3:
            return self.scaled(*dyadic.nudged((1, 0), dyadic.sign(significand), self.p + 2))
        if size > far.bit_length():
            return self.scaled(1, far if significand > 0 else -far)
        return self.scaled(*_stand_in("exp", significand, exponent, self.p + 2))

    def sigmoidal(self, function: str, significand: int, exponent: int) -> Float:
        """Round "erf" or "tanh" of significand · 2^exponent."""
        size, sign, bits = significand.bit_length() + exponent, dyadic.sign(significand), self.p + 2
        if not significand or size > bits.bit_length() + 1:
            return self.scaled(*dyadic.nudged((sign, 0), -sign, bits))
        if function == "tanh" and size < -bits:
            return self.scaled(*dyadic.nudged((significand, exponent), -sign, bits))
        return self.scaled(*_stand_in(function, significand, exponent, bits))


@lru_cache(maxsize=1 << 14)
def _stand_in(function: str, significand: int, exponent: int, bits: int) -> dyadic.Dyadic:
    """Tighten bounds on a value until their leading bits agree, as they do unless it is dyadic."""

    def leading(digits: int, power: int) -> dyadic.Dyadic:
        dropped = digits.bit_length() - bits
        return 2 * ((digits << bits) >> digits.bit_length()) + 1, power + dropped - 1

    ends = dyadic.bounds(function, significand, exponent, bits)
    return next(leading(*lower) for lower, upper in ends if leading(*lower) == leading(*upper))


def as_format(format: FloatFormat | str | type[np.generic] | np.dtype[Any]) -> FloatFormat:
    """A float format, given as itself, by its name or by its dtype."""
    return format if isinstance(format, FloatFormat) else FloatFormat.named(format)


_SUFFIXES = {
    (Encoding.IEEE, Overflow.INFINITY): "",
    (Encoding.IEEE, Overflow.SATURATE): "_saturating",
    (Encoding.FN, Overflow.NAN): "fn",
    (Encoding.FN, Overflow.SATURATE): "fn_saturating",
    (Encoding.FNUZ, Overflow.NAN): "fnuz",
    (Encoding.FNUZ, Overflow.SATURATE): "fnuz_saturating",
    (Encoding.FINITE, Overflow.SATURATE): "finite",
}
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
"""The formats that a study tries unless it is given others."""

_COMMON = NAMED_FORMATS | {
    "float8_e5m2_saturating": FloatFormat(2, 5, Overflow.SATURATE, encoding=Encoding.IEEE),
    "float8_e4m3fnuz": FloatFormat(3, 4, Overflow.NAN, encoding=Encoding.FNUZ),
    "float8_e5m2fnuz": FloatFormat(2, 5, Overflow.NAN, encoding=Encoding.FNUZ),
    "float8_e4m3b11fnuz": FloatFormat(3, 4, Overflow.NAN, encoding=Encoding.FNUZ, bias=11),
    "float6_e2m3fn": FloatFormat(3, 2, Overflow.SATURATE, encoding=Encoding.FINITE),
    "float6_e3m2fn": FloatFormat(2, 3, Overflow.SATURATE, encoding=Encoding.FINITE),
    "float4_e2m1fn": FloatFormat(1, 2, Overflow.SATURATE, encoding=Encoding.FINITE),
}
_ALIASES = {
    alias: name
    for name, aliases in {
        "float64": "double fp64 f64",
        "float32": "single fp32 f32",
        "float16": "half fp16 f16",
        "bfloat16": "bf16",
        "float8_e4m3fn": "fp8 e4m3 e4m3fn fp8_e4m3",
        "float8_e5m2": "e5m2 fp8_e5m2",
        "float8_e4m3fnuz": "e4m3fnuz",
        "float8_e5m2fnuz": "e5m2fnuz",
        "float6_e2m3fn": "fp6 e2m3 fp6_e2m3",
        "float6_e3m2fn": "e3m2 fp6_e3m2",
        "float4_e2m1fn": "fp4 e2m1 fp4_e2m1",
    }.items()
    for alias in aliases.split()
}
_NAMES = [*_COMMON, *_ALIASES]
