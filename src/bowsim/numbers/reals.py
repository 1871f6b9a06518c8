"""Certified reals: exact while they are rational, and then a ball that holds the true value."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from numbers import Integral
from typing import Any, Final, TypeVar
from uuid import UUID, uuid4

from flint import arb, ctx, fmpq

from bowsim.core.errors import ArgumentError, LimitError, NumberSystemError, UndecidedError
from bowsim.core.exact import exact_value, format_exact, is_foreign
from bowsim.core.scalars import Numbers, find_numbers, nearest_float
from bowsim.numbers.balls import working_precision
from bowsim.numbers.rationals import finite_value, rational_root

_Result = TypeVar("_Result")
_FIRST_BITS = 128
_FLOAT_TOLERANCE = 2.0**-20
MAX_BOUND_EXPONENT = 1 << 24


def _arithmetic(operation: Callable[[Any, Any], Any]) -> Callable[[Real, Real | int], Real]:
    def method(self: Real, other: Real | int) -> Real:
        return Real(operation(self._value, _operand(other)))

    return method


def _order(operation: Callable[[int, int], bool]) -> Callable[[Real, Real | int], bool]:
    return lambda self, other: operation(self._sign_of_difference(other), 0)


def _multiply(x: Any, y: Any) -> Any:
    return fmpq(0) if (type(x) is fmpq and x == 0) or (type(y) is fmpq and y == 0) else x * y


def _divide(x: Any, y: Any) -> Any:
    if type(y) is not fmpq and y.contains(0):
        raise UndecidedError(f"the divisor {y} may be 0; raise the precision with certify()")
    if y == 0:
        raise ZeroDivisionError("division of a real by 0")
    return x / y


class Real:
    """A real number. A comparison is certain, or raises ``UndecidedError``: it is never a guess.

    Make one with ``REALS(…)``. Balls are computed at python-flint's working precision, which
    ``certify`` raises as far as a computation needs.
    """

    __slots__ = ("_name", "_value")

    def __init__(self, value: Any) -> None:
        if type(value) is not fmpq and type(value) is not arb:
            raise ArgumentError(f"make a real with REALS({value!r:.60})")
        self._value: Any = fmpq(0) if type(value) is arb and value.is_zero() else value
        # Two balls with the same bounds may hold different reals; copies share a name instead.
        self._name: UUID | None = None

    @property
    def numbers(self) -> Numbers[Real]:
        """``REALS``."""
        return REALS

    @property
    def is_exact(self) -> bool:
        """Whether the value is known as a fraction."""
        return type(self._value) is fmpq

    def bounds(self) -> tuple[Fraction, Fraction]:
        """Fractions between which the true value lies."""
        if self.is_exact:
            return (Fraction(int(self._value.p), int(self._value.q)),) * 2
        if not self._value.is_finite():
            raise UndecidedError(f"{self} has no bounds; raise the precision with certify()")
        middle, radius = _fraction(self._value.mid()), _fraction(self._value.rad())
        return middle - radius, middle + radius

    __add__ = __radd__ = _arithmetic(operator.add)
    __sub__ = _arithmetic(operator.sub)
    __rsub__ = _arithmetic(lambda x, y: y - x)
    __mul__ = __rmul__ = _arithmetic(_multiply)
    __truediv__ = _arithmetic(_divide)
    __rtruediv__ = _arithmetic(lambda x, y: _divide(y, x))
    __lt__, __le__ = _order(operator.lt), _order(operator.le)
    __gt__, __ge__ = _order(operator.gt), _order(operator.ge)

    def __neg__(self) -> Real:
        return Real(-self._value)

    def __abs__(self) -> Real:
        return Real(abs(self._value))

    def __eq__(self, other: object) -> bool:
        if is_foreign(other):
            other = exact_value(other)
        if isinstance(other, float):
            return math.isfinite(other) and self == Fraction(other)
        return (
            isinstance(other, Real | Integral | Fraction) and self._sign_of_difference(other) == 0
        )

    def __hash__(self) -> int:
        return hash(self.bounds()[0]) if self.is_exact else hash(float(self._value.mid()))

    def __bool__(self) -> bool:
        return self != 0

    def __float__(self) -> float:
        """The middle of the ball, unless the ball is so wide that this would be a guess."""
        if self.is_exact:
            return nearest_float(self.bounds()[0])
        middle, radius = self._value.mid(), self._value.rad()
        if not (radius <= _FLOAT_TOLERANCE or radius <= abs(middle) * _FLOAT_TOLERANCE):
            raise UndecidedError(
                f"{self} is too wide for a float; raise the precision with certify()"
            )
        return float(middle)

    def __format__(self, spec: str) -> str:
        as_number = "." in spec or spec.endswith(tuple("eEfFgG%"))
        return format(float(self) if as_number else str(self), spec)

    def __str__(self) -> str:
        return format_exact(self.bounds()[0]) if self.is_exact else str(self._value.str(15))

    def __repr__(self) -> str:
        return f"REALS({str(self)!r})" if self.is_exact else f"<Real {self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self.is_exact:
            return REALS, (self.bounds()[0],)
        self._name = self._name or uuid4()
        if not self._value.is_finite():
            return _restore, (0, "inf", self._name)
        middle, radius = (
            tuple(map(int, x.man_exp())) for x in (self._value.mid(), self._value.rad())
        )
        return _restore, (middle, radius, self._name)

    def _sign_of_difference(self, other: object) -> int:
        if other is self or (self._name and self._name == getattr(other, "_name", None)):
            return 0
        x, y = self._value, _operand(other)
        if x < y or x > y or x == y:
            return int(x > y) - int(x < y)
        raise UndecidedError(
            f"{self} and {other} cannot be told apart at {ctx.prec} bits; "
            "run the computation under certify(), which raises the precision"
        )


def flint_value(x: Real) -> Any:
    """The ``fmpq`` or ``arb`` that x holds, for a kernel to read."""
    return x._value


def _operand(x: object) -> Any:
    if isinstance(x, Real):
        return x._value
    if isinstance(x, int | Fraction | Integral):
        return fmpq(int(x.numerator), int(x.denominator))
    other = numbers.name if (numbers := find_numbers(x)) else type(x).__name__
    raise NumberSystemError(f"an operation mixes reals with {other}; convert with REALS(…)")


def _fraction(point: Any) -> Fraction:
    mantissa, exponent = map(int, point.man_exp())
    if abs(exponent) > MAX_BOUND_EXPONENT:
        raise LimitError(
            f"the bounds of a real are fractions, whose binary exponents have a limit of "
            f"±{MAX_BOUND_EXPONENT:,}; compare it, or take its float"
        )
    return mantissa * Fraction(2) ** exponent


def _restore(middle: Any, radius: Any, name: UUID) -> Real:
    real = Real(arb(middle, radius))
    real._name = name
    return real


class _Reals(Numbers[Real]):
    name = "reals"
    rounds = False

    def __call__(self, value: object, /) -> Real:
        if isinstance(value, Real):
            return value
        return Real(_operand(value if type(value) is int else finite_value(value, self.name)))

    def __repr__(self) -> str:
        return "REALS"

    def __reduce__(self) -> str:
        return "REALS"

    def exact(self, x: Real, /) -> Fraction:
        if not x.is_exact:
            raise NumberSystemError(f"{x} is known only within bounds, and has no exact form")
        return x.bounds()[0]

    def exp(self, x: Real, /) -> Real:
        return self(1) if self.is_zero(x) else Real(arb(x._value).exp())

    def sqrt(self, x: Real, /) -> Real:
        if x.is_exact and (root := rational_root(self.exact(x))) is not None:
            return self(root)
        if x < 0:
            raise NumberSystemError(f"the square root of {x} is not real")
        return Real(arb(x._value).sqrt())

    def maximum(self, x: Real, y: Real, /) -> Real:
        if x._value >= y._value:
            return x
        return y if y._value >= x._value else Real(arb(x._value).max(arb(y._value)))

    def is_zero(self, x: Real, /) -> bool:
        return x.is_exact and bool(x._value == 0)

    def show(self, x: Real, /) -> str:
        return str(x)


REALS: Final[Numbers[Real]] = _Reals()
"""The real numbers, with the true exp and √, as python-flint balls."""


def certify(computation: Callable[[], _Result], *, max_bits: int = 1 << 14) -> _Result:
    """Run ``computation`` at ever higher precision, until none of its comparisons is undecided.

    Two equal irrationals are never told equal, so at ``max_bits`` the ``UndecidedError`` escapes.
    """
    bits = min(_FIRST_BITS, max_bits)
    while True:
        try:
            with working_precision(bits):
                return computation()
        except UndecidedError as error:
            if bits >= max_bits:
                message = f"a comparison is undecided at {bits} bits; its two sides may be equal"
                raise UndecidedError(message) from error
            bits = min(2 * bits, max_bits)
