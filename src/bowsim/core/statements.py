"""Statements over infinite domains, continuity among them. One can be refuted, never decided."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Generic, NoReturn, Protocol, TypeAlias

import numpy as np

from bowsim.core.errors import ArgumentError
from bowsim.core.marks import primitive
from bowsim.core.matrices import Mat, mat
from bowsim.core.scalars import Numbers
from bowsim.core.variables import A, B, D, N, S, T
from bowsim.core.vectors import Vec, vec

_WITNESS_TRIES = 20


class Draw(Protocol):
    """A source of test values, which keeps definitions and claims free of Hypothesis."""

    def integer(self, low: int, high: int) -> int:
        """An integer from ``low`` to ``high``, both included."""

    def choice(self, options: Sequence[T]) -> T:
        """One of ``options``."""

    def scalar(self, numbers: Numbers[S]) -> S:
        """A finite value of ``numbers``."""


class Statement(ABC):
    """A proposition that no run can decide. Join two with ``&``; ``not p or s`` is implication."""

    @abstractmethod
    def probe(self, draw: Draw) -> bool | None:
        """Try drawn values: False if they refute it, True if it held, None with no verdict."""

    def __bool__(self) -> NoReturn:
        raise ArgumentError(
            "a statement over an infinite domain has no truth value at run time; "
            "state it in a @claim, where it can be refuted or proved"
        )

    def __and__(self, other: Prop) -> Statement:
        return Conjunction((self, other))

    def __rand__(self, other: bool) -> Statement:
        return Conjunction((other, self))


Prop: TypeAlias = bool | Statement
"""Any proposition, decidable or not."""


class NoPropositionError(ArgumentError):
    """What stands for a proposition is neither a truth value nor a statement."""


def probe(proposition: object, draw: Draw, witnesses: list[Any] | None = None) -> bool | None:
    """A decidable proposition's truth, or a statement's verdict on drawn values.

    The values at which each ``forall`` fails are added to ``witnesses``, the outermost first.
    """
    if isinstance(proposition, Conjunction | ForAll):
        return proposition.probe(draw, witnesses)
    if isinstance(proposition, Statement):
        return proposition.probe(draw)
    if witnesses is not None and not isinstance(proposition, bool | np.bool_):
        raise NoPropositionError(f"{proposition!r:.60}")
    return bool(proposition)


@dataclass(frozen=True)
class Conjunction(Statement):
    """Every one of ``parts``."""

    parts: tuple[Prop, ...]

    def probe(self, draw: Draw, witnesses: list[Any] | None = None) -> bool | None:
        verdict: bool | None = True
        for part in self.parts:
            outcome = probe(part, draw, witnesses)
            if outcome is False:
                return False
            verdict = verdict and outcome
        return verdict


@dataclass(frozen=True)
class InfiniteDomain(Generic[T]):
    """Every value of a type, to quantify over."""

    sample: Callable[[Draw], T]


@dataclass(frozen=True)
class ForAll(Statement, Generic[T]):
    """``body`` at every value of ``domain``."""

    domain: InfiniteDomain[T]
    body: Callable[[T], Prop]

    def probe(self, draw: Draw, witnesses: list[Any] | None = None) -> bool | None:
        held = [] if witnesses is None else witnesses
        held.append(self.domain.sample(draw))
        verdict = probe(self.body(held[-1]), draw, witnesses)
        if verdict is not False:
            held.pop()
        return verdict


@dataclass(frozen=True)
class _Exists(Statement, Generic[T]):
    domain: InfiniteDomain[T]
    body: Callable[[T], Prop]

    def probe(self, draw: Draw) -> bool | None:
        tries = (probe(self.body(self.domain.sample(draw)), draw) for _ in range(_WITNESS_TRIES))
        return any(tries) or None


def _domain(domain: InfiniteDomain[T]) -> InfiniteDomain[T]:
    if not isinstance(domain, InfiniteDomain):
        raise ArgumentError(
            "forall and exists range over integers(), scalars(…), vectors(…) or matrices(…), "
            f"not {domain!r:.60}; over anything finite, use all(…) or any(…)"
        )
    return domain


@primitive("∀")
def forall(domain: InfiniteDomain[T], body: Callable[[T], Prop]) -> Statement:
    """``body(x)`` for every x of an infinite domain. Over a finite one, use ``all``."""
    return ForAll(_domain(domain), body)


@primitive("∃")
def exists(domain: InfiniteDomain[T], body: Callable[[T], Prop]) -> Statement:
    """``body(x)`` for some x of an infinite domain. A search that finds none refutes nothing."""
    return _Exists(_domain(domain), body)


@primitive("Int")
def integers() -> InfiniteDomain[int]:
    """Every integer."""
    return InfiniteDomain(lambda draw: draw.integer(-100, 100))


@primitive("α")
def scalars(numbers: Numbers[S]) -> InfiniteDomain[S]:
    """Every value of a number system."""
    return InfiniteDomain(lambda draw: draw.scalar(numbers))


@primitive("Vec")
def vectors(dim: N, numbers: Numbers[S]) -> InfiniteDomain[Vec[N, S]]:
    """Every vector of a dimension."""
    return InfiniteDomain(lambda draw: vec(dim, lambda _: draw.scalar(numbers)))


@primitive("Mat")
def matrices(rows: N, columns: D, numbers: Numbers[S]) -> InfiniteDomain[Mat[N, D, S]]:
    """Every matrix of a shape. Half of the samples are binary, as most valid inputs are."""

    def sample(draw: Draw) -> Mat[N, D, S]:
        if draw.integer(0, 1):
            return mat(rows, columns, lambda i, j: draw.scalar(numbers))
        return mat(rows, columns, lambda i, j: numbers(draw.integer(0, 1)))

    return InfiniteDomain(sample)


_HALVINGS = 48
_JUMP = Fraction(1, 2**12)
_NOISE = 2**-40  # a change this small may be rounding


@dataclass(frozen=True)
class _Continuous(Statement, Generic[A, B, S]):
    inputs: A
    numbers: Numbers[S]
    function: Callable[[Vec[A, S]], Vec[B, S]]

    def probe(self, draw: Draw) -> bool | None:
        start, end = (vec(self.inputs, lambda _: draw.scalar(self.numbers)) for _ in range(2))

        def value(t: Fraction) -> list[float]:
            point = vec(self.inputs, lambda i: start[i] + (end[i] - start[i]) * self.numbers(t))
            return [float(y) for y in self.function(point)]

        return jump_at(value) is None


def jump_at(path: Callable[[Fraction], list[float]]) -> Fraction | None:
    """A place in [0, 1] where a function seems to jump, if halving finds one.

    Each step keeps the half over which it changes more. A change that stops shrinking is a jump.
    """
    low, high = Fraction(0), Fraction(1)
    at_low, at_high = path(low), path(high)
    changes = []
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        at_middle = path(middle)
        if _distance(at_low, at_middle) >= _distance(at_middle, at_high):
            high, at_high = middle, at_middle
        else:
            low, at_low = middle, at_middle
        changes.append(_distance(at_low, at_high))
        if changes[-1] <= max(_JUMP * changes[0], _NOISE * max(map(abs, [*at_low, 1]))):
            return None
    return low


def _distance(x: list[float], y: list[float]) -> float:
    return max(abs(a - b) for a, b in zip(x, y, strict=True))


@primitive("IsContinuous")
def continuous(
    inputs: A, numbers: Numbers[S], function: Callable[[Vec[A, S]], Vec[B, S]]
) -> Statement:
    """``function`` is continuous everywhere.

    A probe reports a change that survives 48 halvings of a segment. That is evidence of a jump
    and no proof of one, since a steep enough ramp looks the same.
    """
    return _Continuous(inputs, numbers, function)
