"""Matching values against types at run time, so that each variable takes one size or system."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import repeat
from typing import Any

from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError, NumberSystemError
from bowsim.core.marks import DefinitionMark, mark_of
from bowsim.core.matrices import Mat
from bowsim.core.memo import memo
from bowsim.core.scalars import Numbers, find_numbers
from bowsim.core.signatures import fields_of
from bowsim.core.sizes import Match, Matcher, dimension_matcher
from bowsim.core.statements import Statement
from bowsim.core.types import (
    ANYTHING,
    RATIONAL,
    Con,
    Foreign,
    Form,
    Kind,
    Type,
    Var,
    as_ancestor,
    is_dimension,
    is_structure,
    parameters_of,
)
from bowsim.core.vectors import Vec

_BINDINGS = "_bowsim_bindings"


@memo
def matcher(t: Type) -> Matcher:
    """A function that raises unless a value has type t, and binds t's variables."""
    if t == ANYTHING or (isinstance(t, Var) and t.kind is Kind.ANY):
        return lambda value, match: None
    if isinstance(t, Foreign):
        return lambda value, match: check_foreign(t.annotation, value, match)
    if is_dimension(t):
        return _instance(t, Dim, dimension_matcher(t))
    if isinstance(t, Var):
        return _scalar(t)
    if is_structure(t):
        return _instance(t, t.head, _structure(t))
    return _constructed(t)


def check_foreign(annotation: Any, value: object, match: Match) -> None:
    """Have typeguard check a value, every item of a collection included."""
    if annotation is type(value) or annotation is object:
        return
    from typeguard import CollectionCheckStrategy, TypeCheckError, check_type

    try:
        check_type(value, annotation, collection_check_strategy=CollectionCheckStrategy.ALL_ITEMS)
    except TypeCheckError as error:
        raise ArgumentError(f"{match.mistyped(Foreign(annotation), value)}: {error}") from error


def _instance(t: Type, cls: Any, then: Matcher | None = None) -> Matcher:
    def check(value: Any, match: Match) -> None:
        if not isinstance(value, cls) or (cls is int and isinstance(value, bool)):
            raise match.mistyped(t, value)
        if then:
            then(value, match)

    return check


def _constructed(t: Con) -> Matcher:
    head, args = t.head, t.args
    if head is Vec:
        return _instance(t, Vec, _vector(*args))
    if head is Mat:
        rows, columns, system = (
            dimension_matcher(args[0]),
            dimension_matcher(args[1]),
            _system(args[2]),
        )

        def matrix(value: Mat[Any, Any, Any], match: Match) -> None:
            rows(value.rows, match)
            columns(value.columns, match)
            system(value.numbers, match)

        return _instance(t, Mat, matrix)
    if head is Numbers:
        return _instance(t, Numbers, _system(args[0]))
    if head is Form.INDEX:
        return _instance(t, int, lambda i, match: match.pending.append((args[0], i, match.place)))
    if head is tuple or head is Form.SEQUENCE:
        return _instance(t, tuple, _items(t))
    if head is Form.FUNCTION:
        return _instance(t, Callable)
    if head is type or head is Form.ITERABLE:
        return matcher(ANYTHING)
    return _instance(t, (bool, Statement) if head is Statement else head)


def _items(t: Con) -> Matcher:
    checks = [matcher(arg) for arg in t.args]

    def check(value: tuple[Any, ...], match: Match) -> None:
        each = checks if t.head is tuple else checks * len(value)
        if len(each) != len(value):
            raise match.mistyped(t, value)
        _each(each, value, match)

    return check


def _each(checks: Iterable[Matcher], items: Iterable[object], match: Match) -> None:
    whole = match.place
    for i, (check, item) in enumerate(zip(checks, items, strict=False)):
        match.place = f"{whole}[{i}]"
        check(item, match)
    match.place = whole


def _vector(dim: Type, entry: Type) -> Matcher:
    check_dim, check_entry = dimension_matcher(dim), matcher(entry)
    # A vector holds numbers of one system, so there its first entry speaks for the rest.
    uniform = entry in (RATIONAL, ANYTHING) or (isinstance(entry, Var) and not is_dimension(entry))

    def check(value: Vec[Any, Any], match: Match) -> None:
        check_dim(value.dim, match)
        if uniform:
            check_entry(value.entries[0], match)
        else:
            _each(repeat(check_entry), value.entries, match)

    return check


def _scalar(t: Var) -> Matcher:
    system = _system(t)

    def check(value: object, match: Match) -> None:
        numbers = find_numbers(value)
        if numbers is None:
            raise ArgumentError(
                f"{match.owner}: {match.place} holds {value!r:.60} ({type(value).__name__}), which "
                "belongs to no number system; convert it with RATIONALS(…), vector(…) or matrix(…)"
            )
        system(numbers, match)

    return check


def _system(t: Type) -> Matcher:
    """Match a number system against the type of its scalars."""
    if not isinstance(t, Var):
        return lambda numbers, match: matcher(t)(numbers(0), match)

    def check(numbers: Numbers[Any], match: Match) -> None:
        first, place = match.bound.setdefault(t.name, (numbers, match.place))
        if first is not numbers and first != numbers:
            raise NumberSystemError(
                f"{match.owner}: {place} is in {first.name} but {match.place} is in "
                f"{numbers.name}; convert one of them"
            )

    return check


def _structure(t: Con) -> Matcher:
    checks = [
        dimension_matcher(arg) if own.kind is Kind.DIMENSION else _system(arg)
        for own, arg in zip(parameters_of(t.head), t.args, strict=True)
    ]

    def check(value: object, match: Match) -> None:
        bindings = _bindings(value)
        for arg, check_arg in zip(_seen_as(type(value), t.head), checks, strict=False):
            if (bound := _evaluate(arg, bindings)) is not None:
                check_arg(bound, match)

    return check


def bind(instance: object) -> dict[str, Any]:
    """Check a structure's fields, and give the dimension or system of each of its variables."""
    match = Match(type(instance).__name__)
    for match.place, t in fields_of(type(instance)).items():
        matcher(t)(getattr(instance, match.place), match)
    match.finish()
    bindings = {name: value for name, (value, _) in match.bound.items()}
    if hasattr(instance, "__dict__"):
        vars(instance)[_BINDINGS] = bindings
    return bindings


def _bindings(instance: object) -> dict[str, Any]:
    """A structure with slots has nowhere to keep them, and a plain dataclass has none."""
    bindings: dict[str, Any] | None = getattr(instance, _BINDINGS, None)
    if bindings is not None:
        return bindings
    return bind(instance) if is_marked_structure(type(instance)) else {}


def is_marked_structure(cls: type) -> bool:
    """Whether ``cls`` is, or extends, a dataclass that is marked ``@definition``."""
    return any(isinstance(mark_of(home), DefinitionMark) for home in cls.__mro__)


def type_argument(structure: object, ancestor: type, variable: str) -> Any:
    """The dimension or number system that an instance gives to a type variable of ``ancestor``."""
    names = [own.name for own in parameters_of(ancestor)]
    seen_as = _seen_as(type(structure), ancestor)[names.index(variable)]
    value = _evaluate(seen_as, _bindings(structure))
    if value is None:
        raise ArgumentError(
            f"the fields of {type(structure).__name__} do not fix {variable} of "
            f"{ancestor.__name__}; mark it @definition, and give it a field of that type"
        )
    return value


@memo
def _seen_as(cls: type, ancestor: type) -> tuple[Type, ...]:
    found = as_ancestor(Con(cls, parameters_of(cls)), ancestor)
    return found.args if found else ()


def _evaluate(t: Type, bindings: dict[str, Any]) -> Any:
    """The dimension or number system that t stands for, if the bindings fix it."""
    if isinstance(t, Var):
        return bindings.get(t.name)
    if t == RATIONAL:
        return find_numbers(Fraction())
    if isinstance(t, Con) and is_dimension(t):
        parts = [_evaluate(arg, bindings) for arg in t.args]
        return None if any(part is None for part in parts) else t.head(*parts)
    return None
