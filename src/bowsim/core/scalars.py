"""What a number system is, and the operations on scalars that Python has no operator for."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable
from fractions import Fraction
from importlib import import_module
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from bowsim.core.errors import ArgumentError, NumberSystemError
from bowsim.core.exact import Exact, format_exact
from bowsim.core.marks import primitive


class Scalar(Protocol):
    """A bare arithmetic. It promises no law, so every float format is one."""

    def __add__(self, other: Self | int, /) -> Self: ...
    def __radd__(self, other: int, /) -> Self: ...
    def __sub__(self, other: Self | int, /) -> Self: ...
    def __rsub__(self, other: int, /) -> Self: ...
    def __mul__(self, other: Self | int, /) -> Self: ...
    def __rmul__(self, other: int, /) -> Self: ...
    # "| Any" lets int overlap with this protocol; without it, mypy --strict refuses ``x == 0``.
    def __truediv__(self, other: Self | int, /) -> Self | Any: ...
    def __rtruediv__(self, other: int, /) -> Self | Any: ...
    def __neg__(self) -> Self: ...
    def __lt__(self, other: Self | int, /) -> bool: ...
    def __le__(self, other: Self | int, /) -> bool: ...
    def __gt__(self, other: Self | int, /) -> bool: ...
    def __ge__(self, other: Self | int, /) -> bool: ...
    def __float__(self) -> float: ...


class Field(Scalar, Protocol):
    """An ordered field. A claim that needs its laws bounds its scalars by this."""


S = TypeVar("S", bound=Scalar)


class Numbers(ABC, Generic[S]):
    """A number system. Call it on a number, or a number's text, to convert or round it.

    A scalar class gives its system as ``.numbers``; a class that is not ours is registered with
    ``register_numbers``.
    """

    @property
    @abstractmethod
    def name(self) -> str:
        """The name that files and commands know the system by."""

    @property
    @abstractmethod
    @primitive("rounds")
    def rounds(self: Numbers[S]) -> bool:
        """Whether operations round their results."""

    @abstractmethod
    def __call__(self, value: object, /) -> S: ...

    @abstractmethod
    def exact(self, x: S, /) -> Exact:
        """The exact value of x."""

    @abstractmethod
    def exp(self, x: S, /) -> S:
        """eˣ."""

    @abstractmethod
    def sqrt(self, x: S, /) -> S:
        """√x."""

    @abstractmethod
    def maximum(self, x: S, y: S, /) -> S:
        """The greater of x and y; NaN if either is."""

    def relu(self, x: S, /) -> S:
        """The greater of x and 0."""
        return self.maximum(x, self(0))

    def is_zero(self, x: S, /) -> bool:
        """Whether x is known to be 0, so that sparse storage may leave it out."""
        return x == 0

    def round_array(self, array: NDArray[np.float64], /) -> NDArray[np.float64] | None:
        """``array`` rounded all at once, or None if it must be converted entry by entry."""
        return None

    def show(self, x: S, /) -> str:
        """x as text for a reader."""
        return format_exact(self.exact(x))


_SYSTEMS: dict[type, Numbers[Any]] = {}
# Python's own numbers can be met before the modules that register them have been loaded.
_PROVIDERS = {Fraction: "bowsim.numbers.rationals", float: "bowsim.numbers.doubles"}


def register_numbers(scalar: type[S], numbers: Numbers[S]) -> None:
    """Say that every instance of ``scalar`` belongs to ``numbers``."""
    _SYSTEMS[scalar] = numbers


def find_numbers(x: object) -> Numbers[Any] | None:
    """The number system that x is a scalar of, if any."""
    numbers = _SYSTEMS.get(type(x))
    if numbers is None and hasattr(x, "__float__"):
        for cls, provider in _PROVIDERS.items():
            if cls not in _SYSTEMS and isinstance(x, cls):
                import_module(provider)
        return _SYSTEMS.get(type(x)) or getattr(x, "numbers", None)
    return numbers


@primitive("numbersOf")
def numbers_of(x: S) -> Numbers[S]:
    """The number system of x."""
    numbers = find_numbers(x)
    if numbers is None:
        raise ArgumentError(
            f"{x!r:.60} ({type(x).__name__}) belongs to no number system; "
            "convert it, as in RATIONALS(3)"
        )
    return numbers


def require_numbers(numbers: Numbers[S]) -> Numbers[S]:
    """What a user gave as a number system."""
    if not isinstance(numbers, Numbers):
        raise ArgumentError(f"expected a number system, such as RATIONALS, not {numbers!r:.60}")
    return numbers


def nearest_float(x: Any) -> float:
    """The host float nearest to x; an infinity where ``float`` would raise."""
    try:
        return float(x)
    except OverflowError:
        return math.inf if x > 0 else -math.inf


def identity(x: object) -> Hashable:
    """x as a key of equality and hashing, under which NaN equals NaN."""
    return (float, "nan") if isinstance(x, float) and x != x else x


@primitive("exp", needs=("HasExp S",))
def exp(x: S) -> S:
    """eˣ, correctly rounded in a float format."""
    return numbers_of(x).exp(x)


@primitive("sqrt", needs=("HasSqrt S",))
def sqrt(x: S) -> S:
    """√x, correctly rounded in a float format."""
    return numbers_of(x).sqrt(x)


@primitive("relu")
def relu(x: S) -> S:
    """max(x, 0). It makes no comparison, so a certified real near 0 has one too."""
    return numbers_of(x).relu(x)


@primitive("maximum")
def maximum(x: S, y: S) -> S:
    """The greater of x and y; NaN if either is. It makes no comparison."""
    numbers, other = numbers_of(x), numbers_of(y)
    if numbers is not other and numbers != other:
        raise NumberSystemError(f"maximum mixes {numbers.name} with {other.name}")
    return numbers.maximum(x, y)
