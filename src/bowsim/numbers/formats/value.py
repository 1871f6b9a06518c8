"""A floating-point number and its correctly rounded operations."""

from __future__ import annotations

import math
import struct
from fractions import Fraction
from numbers import Rational
from typing import TYPE_CHECKING

from bowsim.core.errors import InputError, LimitError, NumberSystemError
from bowsim.core.exact import exact_value, is_foreign
from bowsim.core.marks import primitive
from bowsim.numbers.formats import dyadic

if TYPE_CHECKING:
    from bowsim.numbers.formats.format import FloatFormat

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
