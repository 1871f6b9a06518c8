"""A float, and its format F(p,q): a grid of values, a rounding rule and an overflow rule."""

from __future__ import annotations

import math
import operator
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from fractions import Fraction
from functools import cached_property, lru_cache
from numbers import Rational
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bowsim.core.errors import (
    ArgumentError,
    InputError,
    LimitError,
    NumberSystemError,
    UndecidedError,
)
from bowsim.core.exact import Exact, as_doubles, exact_value, is_foreign
from bowsim.core.marks import primitive
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.vectors import Vec
from bowsim.numbers.formats import arrays, dyadic
from bowsim.numbers.formats.grid import Encoding, Grid
from bowsim.numbers.formats.rounding import RULES, Overflow, Rounding, Rule
from bowsim.numbers.reals import Real

MAX_MANTISSA_BITS = 1_000_000
MAX_EXPONENT_BITS = 10_000
MAX_FRACTION_BITS = 1 << 24
"""The largest binary exponent of a number that is turned into a ``Fraction``."""

_MAX_DECIMAL_BITS = 4096


@primitive("Fp")
class Float:
    """A value of a ``FloatFormat``, made by calling the format. It never changes.

    There is one zero and one NaN. ``==`` is identity of values, so NaN equals NaN; an order
    comparison with NaN is false. An ``int`` or ``Fraction`` is rounded to the format before it
    enters arithmetic, and is compared exactly. Arithmetic or order across two formats is an error.
    """

    __slots__ = ("_exponent", "_finite", "_format", "_significand")
    __array_ufunc__ = None  # NumPy's scalars defer to the methods below.

    def __init__(self, format: FloatFormat, significand: int, exponent: int, finite: bool) -> None:
        # Finite values are spelled as in Grid. Otherwise the significand is ±1, or 0 for NaN.
        self._format = format
        self._significand = significand
        self._exponent = exponent
        self._finite = finite

    @property
    def numbers(self) -> FloatFormat:
        """The format of this value."""
        return self._format

    @property
    @primitive("Fp.IsFinite")
    def is_finite(self) -> bool:
        """Neither an infinity nor NaN."""
        return self._finite

    @property
    @primitive("Fp.IsNaN")
    def is_nan(self) -> bool:
        """Not a number."""
        return not self._finite and not self._significand

    @property
    @primitive("Fp.IsEven")
    def is_even(self) -> bool:
        """Finite, with 0 as its last mantissa bit."""
        return self._finite and not self._significand & 1

    @property
    @primitive("Fp.IsPowerOfTwo")
    def is_power_of_two(self) -> bool:
        """±2^e for an integer e."""
        return self._finite and self._significand.bit_count() == 1

    @property
    def dyadic(self) -> tuple[int, int]:
        """A finite value as (m, e), for m · 2^e, where 2^e is its last place."""
        if not self._finite:
            raise InputError(f"{self} is not a finite number")
        return self._significand, self._exponent

    @property
    @primitive("Fp.exact")
    def fraction(self) -> Fraction:
        """A finite value, exactly."""
        significand, exponent = self.dyadic
        if not significand:
            return Fraction(0)
        if abs(exponent) > MAX_FRACTION_BITS:
            raise LimitError(f"a fraction holds exponents up to {MAX_FRACTION_BITS}; use .dyadic")
        return Fraction(significand << max(exponent, 0), 1 << max(-exponent, 0))

    @property
    def bits(self) -> int:
        """The bit pattern: sign, exponent field, mantissa. Zero is +0, and NaN is quiet."""
        grid = self._format.grid
        if self.is_nan:
            if grid.nan_bits is None:
                raise InputError(f"{self._format.name} has no bit pattern for NaN")
            return grid.nan_bits
        return abs(self._ordinal()) | (self._significand < 0) << (grid.p + grid.q)

    @primitive("Fp.next")
    def next_up(self) -> Float:
        """x⁺, the least value above this one. Ω⁺ is ∞; ∞ and NaN stay."""
        return self if self.is_nan else self._format.at(self._ordinal() + 1)

    @primitive("Fp.previous")
    def next_down(self) -> Float:
        """x⁻, the greatest value below this one. (−Ω)⁻ is −∞; −∞ and NaN stay."""
        return self if self.is_nan else self._format.at(self._ordinal() - 1)

    def _ordinal(self) -> int:
        grid = self._format.grid
        if self._finite:
            return grid.ordinal(self._significand, self._exponent)
        return self._significand * (grid.last_ordinal + 1)

    def _operand(self, other: object) -> Float:
        if isinstance(other, Float):
            if other._format == self._format:
                return other
            stranger = other._format.name
        elif isinstance(other, Rational):
            return self._format(other)
        else:
            stranger = type(other).__name__
        raise NumberSystemError(
            f"{self._format.name} and {stranger} meet in one operation; "
            "call a format on a value to convert it"
        )

    def __add__(self, other: Float | Fraction | int) -> Float:
        format = self._format
        if type(other) is not Float or other._format is not format:
            other = self._operand(other)
        if self._finite and other._finite:
            gap = self._exponent - other._exponent
            high, low = self, other
            if gap < 0:
                high, low, gap = other, self, -gap
            if not low._significand:
                return high
            if gap > format.grid.p + 3:
                # All that matters of so small a term is its sign.
                gap = format.grid.p + 3
                nudge = 1 if low._significand > 0 else -1
                return format.scaled((high._significand << gap) + nudge, high._exponent - gap)
            return format.scaled((high._significand << gap) + low._significand, low._exponent)
        if self._finite:
            return other
        return self if other._finite or other._significand == self._significand else format.nan

    def __sub__(self, other: Float | Fraction | int) -> Float:
        return self + -self._operand(other)

    def __mul__(self, other: Float | Fraction | int) -> Float:
        format = self._format
        if type(other) is not Float or other._format is not format:
            other = self._operand(other)
        product = self._significand * other._significand
        if self._finite and other._finite:
            return format.scaled(product, self._exponent + other._exponent)
        return format.beyond(product)

    def __truediv__(self, other: Float | Fraction | int) -> Float:
        format, other = self._format, self._operand(other)
        if not self._finite:
            if not other._finite:
                return format.nan
            return -self if other._significand < 0 else self
        if not other._finite:
            return format.zero if other._significand else other
        if not other._significand:
            return format.beyond(self._significand)
        digits, shift = dyadic.quotient(self._significand, other._significand, format.p + 2)
        return format.scaled(digits, shift + self._exponent - other._exponent)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: Fraction | int) -> Float:
        return self._operand(other) - self

    def __rtruediv__(self, other: Fraction | int) -> Float:
        return self._operand(other) / self

    def __neg__(self) -> Float:
        return Float(self._format, -self._significand, self._exponent, self._finite)

    def __pos__(self) -> Float:
        return self

    @primitive("Fp.abs")
    def __abs__(self) -> Float:
        return -self if self._significand < 0 else self

    @primitive("Fp.exp")
    def exp(self) -> Float:
        """The correctly rounded exponential: NaN at NaN, ∞ at ∞ and 0 at −∞."""
        if not self._finite:
            return self.relu()
        return self._format.exponential(self._significand, self._exponent)

    def erf(self) -> Float:
        """The correctly rounded error function: NaN at NaN, and ±1 at ±∞."""
        return self._sigmoidal("erf")

    def tanh(self) -> Float:
        """The correctly rounded hyperbolic tangent: NaN at NaN, and ±1 at ±∞."""
        return self._sigmoidal("tanh")

    def _sigmoidal(self, function: str) -> Float:
        if self._finite:
            return self._format.sigmoidal(function, self._significand, self._exponent)
        return self if self.is_nan else self._format(self._significand)

    def fma(self, factor: Float | Fraction | int, addend: Float | Fraction | int) -> Float:
        """self · factor + addend, rounded once."""
        format, factor, addend = self._format, self._operand(factor), self._operand(addend)
        if not (self._finite and factor._finite):
            return self * factor + addend
        if not addend._finite:
            return addend
        product = self._significand * factor._significand, self._exponent + factor._exponent
        return format.scaled(*dyadic.add(product, addend.dyadic, format.p + 2))

    @primitive("Fp.sqrt")
    def sqrt(self) -> Float:
        """The correctly rounded square root: NaN at NaN and below zero, ∞ at ∞."""
        format = self._format
        if self._significand < 0:
            return format.nan
        if not self._finite:
            return self
        return format.scaled(*dyadic.square_root(self._significand, self._exponent, format.p + 2))

    @primitive("Fp.relu")
    def relu(self) -> Float:
        """NaN at NaN, 0 below zero, and otherwise the value itself."""
        return self._format.zero if self._significand < 0 else self

    @primitive("Fp.maximum")
    def maximum(self, other: Float | Fraction | int) -> Float:
        """NaN if either value is, and otherwise the greater."""
        other = self._operand(other)
        return other if other.is_nan or self < other else self

    def _order(self, other: object) -> int | None:
        """The sign of the exact difference, or None if either side is NaN."""
        if isinstance(other, Rational):
            if not self._finite:
                return self._significand or None
            scaled = self._significand * int(other.denominator)
            return dyadic.compare(scaled, self._exponent, int(other.numerator), 0)
        if isinstance(other, float):
            if math.isfinite(other):
                return self._order(Fraction(other))
            other = Float(self._format, int(other > 0) - int(other < 0), 0, False)
        elif is_foreign(other):
            return self._order(exact_value(other))
        return self._against(self._operand(other))

    def _against(self, other: Float) -> int | None:
        left, right = self._significand, other._significand
        if self._finite and other._finite:
            return dyadic.compare(left, self._exponent, right, other._exponent)
        if self.is_nan or other.is_nan:
            return None
        return dyadic.sign((0 if self._finite else left) - (0 if other._finite else right))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Float):
            if other._format is self._format:
                return (
                    self._significand == other._significand
                    and self._exponent == other._exponent
                    and self._finite == other._finite
                )
            return self._against(other) == 0 or (self.is_nan and other.is_nan)
        if isinstance(other, Rational | float):
            return self._order(other) == 0 or (self.is_nan and other != other)
        return self == exact_value(other) if is_foreign(other) else NotImplemented

    def __lt__(self, other: Float | Fraction | float) -> bool:
        return self._order(other) == -1

    def __le__(self, other: Float | Fraction | float) -> bool:
        return self._order(other) in (-1, 0)

    def __gt__(self, other: Float | Fraction | float) -> bool:
        return self._order(other) == 1

    def __ge__(self, other: Float | Fraction | float) -> bool:
        return self._order(other) in (0, 1)

    def __hash__(self) -> int:
        if self._finite:
            return dyadic.numeric_hash(self._significand, self._exponent)
        return hash(math.inf) * self._significand

    def __bool__(self) -> bool:
        return bool(self._significand) or not self._finite

    def __float__(self) -> float:
        """The nearest host float, which is this very value in any format up to float64."""
        if not self._finite:
            return math.inf * self._significand if self._significand else math.nan
        significand, exponent = self._significand, self._exponent
        size = significand.bit_length() + exponent
        if not significand or size < -1080:
            return 0.0
        if size <= -1022:  # A subnormal is built from its bits, which flush-to-zero leaves alone.
            steps = round(abs(self.fraction) * 2**1074)
            pattern = steps | (significand < 0 and steps > 0) << 63
            return float(struct.unpack("d", struct.pack("Q", pattern))[0])
        try:
            if significand.bit_length() <= 53 and exponent >= -1074:
                return math.ldexp(significand, exponent)
            return float(self.fraction) + 0.0 if size <= 1024 else math.ldexp(1, size)
        except OverflowError:
            return math.inf if significand > 0 else -math.inf

    def __int__(self) -> int:
        return int(self.fraction)

    def __floor__(self) -> int:
        return math.floor(self.fraction)

    def __ceil__(self) -> int:
        return math.ceil(self.fraction)

    def as_integer_ratio(self) -> tuple[int, int]:
        """A finite value as a numerator and a positive denominator, in lowest terms."""
        return self.fraction.as_integer_ratio()

    def __str__(self) -> str:
        """The exact value, as a format reads it: 5/4, 2, inf, nan, or 0x5p+16000 if very long."""
        significand, exponent = self._significand, self._exponent
        if not self._finite:
            return ("-inf", "nan", "inf")[significand + 1]
        if not significand:
            return "0"
        zeros = (significand & -significand).bit_length() - 1
        significand, exponent = significand >> zeros, exponent + zeros
        if significand.bit_length() + abs(exponent) > _MAX_DECIMAL_BITS:
            return f"{significand:#x}p{exponent:+}"
        return str(significand << exponent) if exponent >= 0 else f"{significand}/{1 << -exponent}"

    def __format__(self, specification: str) -> str:
        numeric = specification.endswith(tuple("eEfFgG%")) or "." in specification
        return format(float(self) if numeric else str(self), specification)

    def __repr__(self) -> str:
        return f"{self._format!r}({str(self)!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return Float, (self._format, self._significand, self._exponent, self._finite)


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
        if not arrays.fits_float64(self):
            raise InputError(f"no NumPy type holds every value of {self.name}; use .to_list()")
        if isinstance(values, Mat):
            wide = values.to(self).to_numpy()
        elif not isinstance(values, Vec) and (doubles := as_doubles(values)) is not None:
            wide = arrays.round_array(self, doubles)
        else:
            held = np.array(values.to_list() if isinstance(values, Vec) else values, dtype=object)
            wide = np.array([float(self(x)) for x in held.flat]).reshape(held.shape)
        name = self.with_rounding(Rounding.NEAREST_EVEN).name.removesuffix("_saturating")
        return arrays.narrowed(self, wide, name)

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
