"""``Annotated[int, Ge(0)]`` and its kin are premises, and drawn values are moved to meet them."""

import dataclasses
import math
import operator
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from fractions import Fraction
from itertools import cycle, islice
from typing import Any

from bowsim.core.errors import ArgumentError
from bowsim.core.matching import class_of
from bowsim.core.matrices import Mat
from bowsim.core.signatures import Constraint, Part, Step
from bowsim.core.vectors import Vec

_TESTS: dict[str, Callable[[Any, Any], object]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "multiple of": lambda x, k: x % k == 0,
    "len >=": lambda x, n: len(x) >= n,
    "len <=": lambda x, n: len(x) <= n,
    "predicate": lambda x, holds: holds(x),
}
_SEQUENCES = (list, tuple, deque, str, bytes)


def meets(value: Any, constraints: Sequence[Constraint]) -> bool:
    """Whether a value is as its annotation says."""
    try:
        return all(_TESTS[c.operator](x, c.bound) for c in constraints for x in _at(value, c.path))
    except Exception as error:
        raise ArgumentError(f"a constraint cannot be tested on {value!r:.60}: {error}") from error


def moved(value: Any, constraints: Sequence[Constraint]) -> Any:
    """A value like this one that is more likely to meet the constraints. One that does is kept."""
    for path in dict.fromkeys(c.path for c in constraints):
        bounds = {c.operator: c.bound for c in constraints if c.path == path}
        with suppress(ValueError, TypeError, ArithmeticError, AssertionError):
            value = _changed(value, path, bounds)
    return value


def _at(value: Any, path: tuple[Step, ...]) -> Iterator[Any]:
    if not path:
        yield value
        return
    match step := path[0]:
        case Part.VALUES:
            parts = value.values()
        case Part():
            parts = [x for row in value for x in row] if isinstance(value, Mat) else value
        case int():
            parts = [value[step]]
        case str():
            parts = [getattr(value, step)]
        case _:
            parts = [value] * isinstance(value, class_of(step))
    for part in parts:
        yield from _at(part, path[1:])


def _changed(value: Any, path: tuple[Step, ...], bounds: dict[str, Any]) -> Any:
    if not path:
        return _within(value, bounds)

    def inner(part: Any) -> Any:
        return _changed(part, path[1:], bounds)

    match step := path[0]:
        case Part.ITEMS if isinstance(value, Vec):
            return type(value)(value.dim, map(inner, value))
        case Part.ITEMS:
            return value if isinstance(value, Mat) else type(value)(map(inner, value))
        case Part():
            changed = copy(value)
            changed.clear()
            for k, x in value.items():
                changed[inner(k) if step is Part.KEYS else k] = x if step is Part.KEYS else inner(x)
            return changed
        case int():
            return (*value[:step], inner(value[step]), *value[step + 1 :])
        case str():
            return dataclasses.replace(value, **{step: inner(getattr(value, step))})
        case _:
            return inner(value) if isinstance(value, class_of(step)) else value


def _within(x: Any, bounds: dict[str, Any]) -> Any:
    if type(x) in _SEQUENCES:
        size = min(max(len(x), bounds.get("len >=", 0)), bounds.get("len <=", math.inf))
        items = islice(cycle(x), size)
        return "".join(items) if isinstance(x, str) else type(x)(items)
    if type(x) not in (int, Fraction, float):
        return x
    gap = int(type(x) is int)
    low = bounds[">"] + gap if ">" in bounds else bounds.get(">=", -math.inf)
    high = bounds["<"] - gap if "<" in bounds else bounds.get("<=", math.inf)
    if x < low or x > high:
        offset = abs(x) if high - low == math.inf else abs(x) % (high - low + gap)
        x = type(x)(high - offset if low == -math.inf else low + offset)
    return type(x)(x - x % bounds["multiple of"]) if "multiple of" in bounds else x
