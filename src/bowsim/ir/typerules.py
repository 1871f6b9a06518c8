"""What kind of type a type is, and how two are unified."""

import dataclasses
import inspect
from collections.abc import Iterator, Mapping
from typing import Any, TypeGuard

from bowsim.core import types as ty
from bowsim.core.dims import One, Succ
from bowsim.core.signatures import fields_of
from bowsim.core.types import BOOL, EXACT, INT, PROPOSITION, RATIONAL, STATEMENT, Kind, Type, Var

_NOT_VALUES = (ty.Listing.ITERABLE, ty.Listing.RANGE, ty.Listing.SEQUENCE, ty.Listing.UNORDERED)


def as_result(t: Type) -> Type:
    """A function that returns ``bool`` is a decidable proposition."""
    return PROPOSITION if t == BOOL else t


def abstract_parent(cls: type) -> type | None:
    """The abstract structure that ``cls`` implements, as a layer implements ``MLP``."""
    return next((base for base in reversed(cls.__mro__[1:]) if inspect.isabstract(base)), None)


def is_static(t: Type) -> bool:
    """Whether t has just one value, which Lean knows from t itself."""
    return ty.is_dimension(t) or isinstance(t, ty.NumbersType | ty.TypeType | ty.DomainType)


def is_scalar(t: Type) -> bool:
    """Whether t is a scalar variable or a float."""
    if isinstance(t, Var):
        return t.kind in (Kind.SCALAR, Kind.FIELD)
    return isinstance(t, ty.FloatType)


def is_field(t: Type) -> bool:
    """Whether t is known to be an ordered field."""
    return t == RATIONAL or (isinstance(t, Var) and t.kind is Kind.FIELD)


def is_integer(t: Type) -> bool:
    """Whether the values of t are Python ints."""
    return t == INT or isinstance(t, ty.IndexType)


def is_exact(t: Type) -> bool:
    """Whether the values of t are ints or Fractions."""
    return is_integer(t) or t in (RATIONAL, EXACT)


def is_number(t: Type) -> bool:
    """Whether t has arithmetic."""
    return is_exact(t) or is_scalar(t)


def is_logical(t: Type) -> bool:
    """Whether t is any kind of truth value."""
    return t in (BOOL, PROPOSITION, STATEMENT)


def is_predicate(t: Type) -> bool:
    """Whether t is a function that returns a decidable proposition."""
    return isinstance(t, ty.FunctionType) and t.output == PROPOSITION


def is_listed(t: Type, *listings: ty.Listing) -> TypeGuard[ty.ListType]:
    """Whether t is one of these kinds of list."""
    return isinstance(t, ty.ListType) and t.listing in listings


def is_mutable(t: Type) -> bool:
    """Whether a value of t can itself be changed."""
    if isinstance(t, ty.SetType):
        return not t.frozen
    return isinstance(t, ty.DictType) or is_listed(t, ty.Listing.LIST, ty.Listing.DEQUE)


def is_unordered(t: Type) -> bool:
    """Whether a value of t holds a dict or a set, whose ``==`` ignores order."""
    return any(isinstance(part, ty.SetType | ty.DictType) for part in stored_within(t))


def is_unknown(t: Type) -> bool:
    """Whether some part of t is still to be inferred. What None might have been does not count."""
    return t == ty.NEVER or (t != ty.NONE and any(map(is_unknown, ty.parts(t))))


def alternatives(t: Type) -> list[Type]:
    """The types that a value of t has one of. None is among them for an optional."""
    if isinstance(t, ty.OptionType):
        return [*(x for x in alternatives(t.value) if x != ty.NEVER), ty.NONE]
    return list(t.members) if isinstance(t, ty.UnionType) else [t]


def format_of(t: Type) -> Type | None:
    """The format, if t is the type of a ``FloatFormat``."""
    is_format = isinstance(t, ty.NumbersType) and isinstance(t.scalar, ty.FloatType)
    return ty.parts(ty.parts(t)[0])[0] if is_format else None


def vector_shape(t: Type) -> tuple[Type, Type] | None:
    """The dimension and the entry type of a vector; a matrix is the vector of its rows."""
    if isinstance(t, ty.MatType):
        return t.rows, ty.VecType(t.columns, t.entry)
    return (t.dimension, t.entry) if isinstance(t, ty.VecType) else None


def stored_within(t: Type) -> Iterator[Type]:
    """t and every type in it, those in the fields of its structures included."""
    pending, seen = [t], set[type]()
    while pending:
        for part in ty.within(pending.pop()):
            yield part
            if isinstance(part, ty.StructureType) and part.cls not in seen:
                seen.add(part.cls)
                pending += fields_of(part.cls).values()


def holds_functions(t: Type) -> bool:
    """Whether a value of t can hold a function."""
    return any(
        isinstance(part, ty.FunctionType)
        or (isinstance(part, ty.StructureType) and inspect.isabstract(part.cls))
        for part in stored_within(t)
    )


def is_generated(method: Any) -> bool:
    """Whether ``dataclass`` wrote a method, and not the class's author."""
    code = getattr(inspect.unwrap(method), "__code__", None)
    return getattr(code, "co_filename", "") == "<string>"


def has_value_equality(t: Type) -> bool:
    """Whether ``==`` on t compares whole values, in Python as in Lean."""

    def compares(part: Type) -> bool:
        if not isinstance(part, ty.StructureType):
            return part != STATEMENT and not is_listed(part, *_NOT_VALUES)
        return (
            is_generated(part.cls.__eq__)
            and inspect.getattr_static(part.cls, "__ne__") is object.__ne__
            and all(field.compare for field in dataclasses.fields(part.cls) if field.init)
        )

    if is_static(t) or holds_functions(t) or any(map(held_types, ty.within(t))):
        return False
    return all(map(compares, stored_within(t)))


def unify(pattern: Type, actual: Type, bindings: dict[Var, Type]) -> bool:
    """Extend ``bindings`` of the pattern's variables so that it is ``actual``, if that can be."""
    if actual == ty.REFUSED:
        return True
    if isinstance(pattern, Var):
        return _admits(pattern, actual) and bindings.setdefault(pattern, actual) == actual
    pairs = zip(ty.parts(pattern), ty.parts(actual), strict=True)
    return same_head(pattern, actual) and all(unify(p, a, bindings) for p, a in pairs)


def same_head(first: Type, second: Type) -> bool:
    """Whether two types differ in their parts alone."""
    return ty.map_parts(first, lambda _: INT) == ty.map_parts(second, lambda _: INT)


def type_paths(members: Mapping[str, Type]) -> dict[Var, tuple[str, ...]]:
    """The type variables that parameters or fields hold as values, and the path to each.

    ``doc: Occurrence[Doc, Kw]`` holds ``Doc`` at ``doc.Document``.
    """
    paths: dict[Var, tuple[str, ...]] = {}
    for name, t in members.items():
        if isinstance(t, ty.TypeType) and isinstance(t.instance, Var):
            paths.setdefault(t.instance, (name,))
        for arg, path in held_types(t):
            if isinstance(arg, Var):
                paths.setdefault(arg, (name, *path))
    return paths


def held_types(t: Type) -> list[tuple[Type, tuple[str, ...]]]:
    """The type arguments of a structure that it holds as values, each with its path."""
    if not (isinstance(t, ty.StructureType) and t.arguments):
        return []
    inner = type_paths(fields_of(t.cls))
    return [(arg, inner[own]) for own, arg in ty.bindings_of(t).items() if own in inner]


def possibly_zero(dimension: Type) -> list[Var]:
    """The variables that must be positive for Lean to see that a dimension is."""
    if isinstance(dimension, ty.DimType) and dimension.cls not in (One, Succ):
        return [v for part in dimension.operands for v in possibly_zero(part)]
    return [dimension] if isinstance(dimension, Var) else []


def _admits(variable: Var, t: Type) -> bool:
    if variable.kind is Kind.DIMENSION:
        return ty.is_dimension(t)
    if variable.kind is Kind.SCALAR:
        return is_scalar(t) or t == RATIONAL
    if variable.kind is Kind.FIELD:
        return is_field(t)
    return not (is_static(t) or is_predicate(t) or t in (PROPOSITION, STATEMENT))
