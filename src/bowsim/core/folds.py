"""Left-to-right folds. Rounded arithmetic is not associative, so the order is part of each."""

import operator
from collections.abc import Callable, Iterable
from functools import reduce

from bowsim.core.errors import InputError
from bowsim.core.marks import primitive
from bowsim.core.scalars import maximum
from bowsim.core.variables import S, T, U


@primitive("total", source="Floating-point paper: Equation 5")
def total(terms: Iterable[S]) -> S:
    """x₀ + x₁ + …, from the left. Python's ``sum`` starts at 0, and compensates floats."""
    return _from_first(operator.add, terms)


@primitive("product")
def product(factors: Iterable[S]) -> S:
    """x₀ · x₁ · …, from the left."""
    return _from_first(operator.mul, factors)


@primitive("largest")
def largest(candidates: Iterable[S]) -> S:
    """The maximum of x₀, x₁, …; NaN if any is."""
    return _from_first(maximum, candidates)


@primitive("List.foldl")
def fold(step: Callable[[T, U], T], start: T, items: Iterable[U]) -> T:
    """``step(… step(step(start, x₀), x₁) …)``: the loop of the exportable subset."""
    return reduce(step, items, start)


def _from_first(step: Callable[[S, S], S], items: Iterable[S]) -> S:
    rest = iter(items)
    for first in rest:
        return reduce(step, rest, first)
    raise InputError("a fold of scalars starts from its first element, and this one has none")
