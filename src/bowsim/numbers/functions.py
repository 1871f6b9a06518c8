"""The operations on scalars that networks need beyond + − × ÷, in every number system."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeVar, cast

from flint import arb

from bowsim.core.errors import NumberSystemError
from bowsim.core.marks import primitive
from bowsim.core.scalars import Numbers, Scalar, numbers_of
from bowsim.core.variables import S
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.numbers.rationals import finite_value, rational_sigmoid
from bowsim.numbers.reals import Real, flint_value

W = TypeVar("W", bound=Scalar)
"""The scalars of a second number system, which is usually the wider one."""

_FLOAT64 = FloatFormat(52, 11)


@primitive("HasExact.convert", needs=("HasExact S", "HasExact W"))
def convert(x: S, numbers: Numbers[W]) -> W:
    """x in another number system, rounded once. ∞ and NaN become what that system has for them."""
    return numbers(x)


@primitive("HasExact.IsFinite", needs=("HasExact S",))
def is_finite(x: S) -> bool:
    """x is neither an infinity nor NaN."""
    if isinstance(x, Float):
        return x.is_finite
    return not isinstance(x, float) or math.isfinite(x)


@primitive("HasExact.fraction", needs=("HasExact S",))
def fraction_of(x: S) -> Fraction:
    """The exact value of a finite x."""
    return finite_value(x, "rationals")


@primitive("HDiv.hDiv")
def divide(x: S, y: S) -> S:
    """x / y. On ``DOUBLES``, where Python's operator raises at 0, it is ∞ or NaN as in a format."""
    if isinstance(y, float) and y == 0:
        return cast(S, float(x) * math.inf)
    return cast(S, x / y)


@primitive("ifRounded")
def if_rounded(x: S, mend: Callable[[S], S]) -> S:
    """x in exact arithmetic, and ``mend(x)`` in rounded."""
    return mend(x) if numbers_of(x).rounds else x


@primitive("HasFma.fma", needs=("HasFma S",))
def fma(x: S, y: S, z: S) -> S:
    """x · y + z, rounded once."""
    if isinstance(x, Float):
        return cast(S, x.fma(cast(Float, y), cast(Float, z)))
    if isinstance(x, float):
        return cast(S, float(_FLOAT64(x).fma(_FLOAT64(y), _FLOAT64(z))))
    if numbers_of(x).rounds:
        raise NumberSystemError(f"{numbers_of(x).name} has no fused multiply-add")
    return x * y + z


@primitive("HasErf.erf", needs=("HasErf S",))
def erf(x: S) -> S:
    """The error function, correctly rounded in a float format and on ``DOUBLES``."""
    return cast(S, _sigmoidal("erf", x))


@primitive("HasTanh.tanh", needs=("HasTanh S",))
def tanh(x: S) -> S:
    """The hyperbolic tangent, correctly rounded in a float format and on ``DOUBLES``."""
    return cast(S, _sigmoidal("tanh", x))


def _sigmoidal(function: str, x: Any) -> object:
    if isinstance(x, Float):
        return getattr(x, function)()
    if isinstance(x, float):
        return float(getattr(_FLOAT64(x), function)())
    if isinstance(x, Real):
        return Real(getattr(arb(flint_value(x)), function)())
    if isinstance(x, Fraction):
        return rational_sigmoid(function, x)
    raise NumberSystemError(f"{numbers_of(x).name} has no {function}")
