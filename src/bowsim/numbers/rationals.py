"""Exact fractions, and the rational function that can stand in for exp."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import Final

from bowsim.core.display import brief
from bowsim.core.errors import InputError, IrrationalExpError, IrrationalRootError, LimitError
from bowsim.core.exact import exact_value
from bowsim.core.scalars import Numbers, register_numbers

MAX_MODEL_EXPONENT = 1 << 22
_modelled: ContextVar[bool] = ContextVar("rational_exp", default=False)


@contextmanager
def rational_exp() -> Iterator[None]:
    """Within this block, exp of a fraction x is 2^⌊x⌋ · (1 + x − ⌊x⌋).

    That is not the exponential. It has the four laws that the proofs use, and it is what ``exp``
    means on Lean's ``Rat``, so the two languages can be compared exactly.
    """
    token = _modelled.set(True)
    try:
        yield
    finally:
        _modelled.reset(token)


def finite_value(value: object, system: str) -> Fraction:
    """The exact value of a number, which ``system`` needs to be finite."""
    exact = exact_value(value)
    if isinstance(exact, float):
        raise InputError(f"{exact} is not one of the {system}; only float systems hold it")
    return exact


def rational_sigmoid(function: str, x: Fraction) -> Fraction:
    """erf or tanh of 0. Under ``rational_exp`` both are x / (1 + |x|), as on Lean's ``Rat``."""
    if x != 0 and not _modelled.get():
        raise IrrationalExpError(
            f"{function}({brief(x)}) is no fraction: compute in REALS or a float format"
        )
    return x / (1 + abs(x))


def rational_root(x: Fraction) -> Fraction | None:
    """√x, if it is rational."""
    if x < 0:
        raise InputError(f"the square root of {brief(x)} is not real")
    root = Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator))
    return root if root * root == x else None


class _Rationals(Numbers[Fraction]):
    name = "rationals"
    rounds = False

    def __call__(self, value: object, /) -> Fraction:
        return Fraction(value) if type(value) is int else finite_value(value, self.name)

    def __repr__(self) -> str:
        return "RATIONALS"

    def __reduce__(self) -> str:
        return "RATIONALS"

    def exact(self, x: Fraction, /) -> Fraction:
        return x

    def exp(self, x: Fraction, /) -> Fraction:
        if x != 0 and not _modelled.get():
            raise IrrationalExpError(
                f"exp({brief(x)}) is irrational: compute in REALS or a float format, "
                "or use the rational stand-in, under `with rational_exp():`"
            )
        whole = math.floor(x)
        if abs(whole) > MAX_MODEL_EXPONENT:
            raise LimitError(
                f"the rational stand-in for exp takes |x| up to {MAX_MODEL_EXPONENT:,}, "
                "as its value has about |x| bits; compute in REALS"
            )
        return Fraction(2) ** whole * (1 + x - whole)

    def sqrt(self, x: Fraction, /) -> Fraction:
        root = rational_root(x)
        if root is None:
            raise IrrationalRootError(
                f"sqrt({brief(x)}) is irrational: compute in REALS or a float format"
            )
        return root

    def maximum(self, x: Fraction, y: Fraction, /) -> Fraction:
        return max(x, y)


RATIONALS: Final[Numbers[Fraction]] = _Rationals()
"""Python's ``Fraction``: exact, with no exp or √ that is irrational."""

register_numbers(Fraction, RATIONALS)
