"""Statements over infinite domains. One can be refuted, but never decided."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NoReturn, Protocol, TypeAlias

from bowsim.core.errors import ArgumentError
from bowsim.core.marks import primitive
from bowsim.core.matrices import Mat, mat
from bowsim.core.scalars import Numbers
from bowsim.core.variables import D, N, S, T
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


def probe(proposition: Prop, draw: Draw) -> bool | None:
    """A decidable proposition's truth, or a statement's verdict on drawn values."""
    return proposition.probe(draw) if isinstance(proposition, Statement) else bool(proposition)


@dataclass(frozen=True)
class Conjunction(Statement):
    """Every one of ``parts``."""

    parts: tuple[Prop, ...]

    def probe(self, draw: Draw) -> bool | None:
        verdict: bool | None = True
        for part in self.parts:
            outcome = probe(part, draw)
            if outcome is False:
                return False
            verdict = verdict and outcome
        return verdict


@dataclass(frozen=True)
class Domain(Generic[T]):
    """Every value of a type, to quantify over."""

    sample: Callable[[Draw], T]


@dataclass(frozen=True)
class ForAll(Statement, Generic[T]):
    """``body`` at every value of ``domain``."""

    domain: Domain[T]
    body: Callable[[T], Prop]

    def probe(self, draw: Draw) -> bool | None:
        return probe(self.body(self.domain.sample(draw)), draw)


@dataclass(frozen=True)
class _Exists(Statement, Generic[T]):
    domain: Domain[T]
    body: Callable[[T], Prop]

    def probe(self, draw: Draw) -> bool | None:
        tries = (probe(self.body(self.domain.sample(draw)), draw) for _ in range(_WITNESS_TRIES))
        return any(tries) or None


def _domain(domain: Domain[T]) -> Domain[T]:
    if not isinstance(domain, Domain):
        raise ArgumentError(
            "forall and exists range over integers(), scalars(…), vectors(…) or matrices(…), "
            f"not {domain!r:.60}; over anything finite, use all(…) or any(…)"
        )
    return domain


@primitive("∀")
def forall(domain: Domain[T], body: Callable[[T], Prop]) -> Statement:
    """``body(x)`` for every x of an infinite domain. Over a finite one, use ``all``."""
    return ForAll(_domain(domain), body)


@primitive("∃")
def exists(domain: Domain[T], body: Callable[[T], Prop]) -> Statement:
    """``body(x)`` for some x of an infinite domain. A search that finds none refutes nothing."""
    return _Exists(_domain(domain), body)


@primitive("Int")
def integers() -> Domain[int]:
    """Every integer."""
    return Domain(lambda draw: draw.integer(-100, 100))


@primitive("α")
def scalars(numbers: Numbers[S]) -> Domain[S]:
    """Every value of a number system."""
    return Domain(lambda draw: draw.scalar(numbers))


@primitive("Vec")
def vectors(dim: N, numbers: Numbers[S]) -> Domain[Vec[N, S]]:
    """Every vector of a dimension."""
    return Domain(lambda draw: vec(dim, lambda _: draw.scalar(numbers)))


@primitive("Mat")
def matrices(rows: N, columns: D, numbers: Numbers[S]) -> Domain[Mat[N, D, S]]:
    """Every matrix of a shape. Half of the samples are binary, as most valid inputs are."""

    def sample(draw: Draw) -> Mat[N, D, S]:
        if draw.integer(0, 1):
            return mat(rows, columns, lambda i, j: draw.scalar(numbers))
        return mat(rows, columns, lambda i, j: numbers(draw.integer(0, 1)))

    return Domain(sample)
