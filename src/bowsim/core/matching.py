"""Matching values against types at run time, so that each variable takes one size or system."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from bowsim.core.dims import Dim, One, OutOfRangeError, Succ
from bowsim.core.errors import ArgumentError, NumberSystemError, ShapeError
from bowsim.core.matrices import Mat
from bowsim.core.memo import memo
from bowsim.core.scalars import Numbers, find_numbers
from bowsim.core.statements import Statement
from bowsim.core.types import (
    ANY_DIMENSION,
    ANYTHING,
    RATIONAL,
    Con,
    Foreign,
    Form,
    Kind,
    Type,
    Var,
    as_ancestor,
    describe,
    is_dimension,
    is_structure,
    parameters_of,
)
from bowsim.core.vectors import Vec

BINDINGS = "_bowsim_bindings"
"""The attribute in which a structure keeps the values of its own type variables."""


class Match:
    """One call's state: what each variable is bound to, and which argument bound it."""

    __slots__ = ("bound", "owner", "pending", "place")

    def __init__(self, owner: str) -> None:
        self.owner = owner
        self.place = ""
        self.bound: dict[str, tuple[Any, str]] = {}
        self.pending: list[tuple[Type, int | Dim, str]] = []

    def finish(self) -> None:
        """Check the indices and untagged dimensions that waited for the variables' sizes."""
        for pattern, value, place in self.pending:
            self.place = place
            size = self.size(pattern)
            if isinstance(value, Dim):
                if size not in (None, value.size):
                    raise self.misfit(f"{describe(pattern)} = {size}", value)
            elif value < 0 or (size is not None and value >= size):
                raise OutOfRangeError(
                    f"{self.owner}: {self.place} is {value}, which is no index of "
                    f"{describe(pattern)}" + (f" = {size}" if size else "")
                )
        self.pending.clear()

    def size(self, t: Type) -> int | None:
        """The size of a dimension type, if its variables are bound."""
        if isinstance(t, Var):
            return self.bound[t.name][0].size if t.name in self.bound else None
        if not isinstance(t, Con):
            return None
        sizes = [size for arg in t.args if (size := self.size(arg)) is not None]
        if len(sizes) < len(t.args):
            return None
        return int(t.head.combine(*sizes)) if len(sizes) == 2 else sum(sizes) + 1

    def misfit(self, expected: str, found: Dim) -> ShapeError:
        """The error for a dimension that is not the one expected."""
        detail = f"in {self.owner}: {self.place} has dimension {found!r} where {expected} is needed"
        return ShapeError("MatchingShapes", detail, {"argument": self.place, "found": found})

    def mistyped(self, t: Type, value: object) -> ArgumentError:
        """The error for a value of the wrong type."""
        found = f"{value!r:.60} ({type(value).__name__})"
        return ArgumentError(f"{self.owner}: {self.place} must be {describe(t)}, but holds {found}")


Matcher: TypeAlias = Callable[[Any, Match], None]


@memo
def matcher(t: Type) -> Matcher:
    """A function that raises unless a value has type t, and binds t's variables."""
    if t == ANYTHING or (isinstance(t, Var) and t.kind is Kind.ANY):
        return lambda value, match: None
    if isinstance(t, Foreign):
        return lambda value, match: check_foreign(t.annotation, value, match)
    if is_dimension(t):
        return _instance(t, Dim, _dimension(t))
    if isinstance(t, Var):
        return _scalar(t)
    if is_structure(t):
        return _instance(t, t.head, _structure(t))
    return _constructed(t)


def check_foreign(annotation: Any, value: object, match: Match) -> None:
    """Have typeguard check a value, every item of a collection included."""
    if annotation is type(value):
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
        rows, columns, system = _dimension(args[0]), _dimension(args[1]), _system(args[2])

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
        for check_item, item in zip(each, value, strict=True):
            check_item(item, match)

    return check


def _vector(dim: Type, entry: Type) -> Matcher:
    check_dim, check_entry = _dimension(dim), matcher(entry)
    # A vector holds numbers of one system, so there its first entry speaks for the rest.
    uniform = isinstance(entry, Var) or entry == RATIONAL

    def check(value: Vec[Any, Any], match: Match) -> None:
        check_dim(value.dim, match)
        for x in value.entries[:1] if uniform and not is_dimension(entry) else value.entries:
            check_entry(x, match)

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


def _dimension(t: Type) -> Matcher:
    if isinstance(t, Foreign) or t == ANY_DIMENSION:
        return matcher(ANYTHING)
    if isinstance(t, Var):
        return _dimension_variable(t)
    parts = [_dimension(arg) for arg in t.args]

    def check(dim: Any, match: Match) -> None:
        if isinstance(dim, t.head):
            inner = () if t.head is One else (dim.base,) if t.head is Succ else (dim.a, dim.b)
            for check_part, part in zip(parts, inner, strict=True):
                check_part(part, match)
        elif (size := match.size(t)) not in (None, dim.size):
            raise match.misfit(f"{describe(t)} = {size}", dim)
        elif type(dim) is not Dim:
            raise match.misfit(describe(t), dim)
        elif t.head is Succ and dim.size > 1:
            parts[0](Dim(dim.size - 1), match)
        elif t.head is Succ:
            raise match.misfit(describe(t), dim)
        else:
            match.pending.append((t, dim, match.place))

    return check


def _dimension_variable(t: Var) -> Matcher:
    def check(dim: Dim, match: Match) -> None:
        if t.tag and type(dim) is not Dim and not isinstance(dim, t.tag):
            raise match.misfit(t.name, dim)
        first, place = match.bound.setdefault(t.name, (dim, match.place))
        if first is not dim:
            if not _agree(first, dim):
                raise match.misfit(f"{t.name} = {first!r} (from {place})", dim)
            if type(first) is Dim:
                match.bound[t.name] = dim, match.place

    return check


def _agree(x: Any, y: Any) -> bool:
    """Equal in size, and in tag wherever both have one."""
    if x.size != y.size or type(x) is Dim or type(y) is Dim:
        return bool(x.size == y.size)
    parts = [name for name in ("base", "a", "b") if name in vars(x)]
    return type(x) is type(y) and all(_agree(getattr(x, p), getattr(y, p)) for p in parts)


def _structure(t: Con) -> Matcher:
    checks = [
        _dimension(arg) if own.kind is Kind.DIMENSION else _system(arg)
        for own, arg in zip(parameters_of(t.head), t.args, strict=True)
    ]

    def check(value: object, match: Match) -> None:
        bindings = getattr(value, BINDINGS, {})
        for arg, check_arg in zip(_seen_as(type(value), t.head), checks, strict=False):
            if (bound := _evaluate(arg, bindings)) is not None:
                check_arg(bound, match)

    return check


def type_argument(structure: object, ancestor: type, variable: str) -> Any:
    """The dimension or number system that an instance gives to a type variable of ``ancestor``."""
    names = [own.name for own in parameters_of(ancestor)]
    seen_as = _seen_as(type(structure), ancestor)[names.index(variable)]
    value = _evaluate(seen_as, getattr(structure, BINDINGS, {}))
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
