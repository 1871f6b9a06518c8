"""The types of the exportable subset, and how they are unified."""

import inspect
from collections.abc import Mapping, Sequence
from typing import TypeGuard

from bowsim.core.dims import One, Succ
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.signatures import fields_of
from bowsim.core.statements import Domain
from bowsim.core.types import (
    ANY_DIMENSION,
    ANYTHING,
    BOOL,
    INT,
    RATIONAL,
    STATEMENT,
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
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.translate.refusals import UnsupportedError

PROPOSITION = Con(Form.PROPOSITION)
UNKNOWN = Foreign("unknown")
EXACT = Con("int | Fraction")
"""A number whose class in Python depends on the input, as a sum of Fractions that may be empty.

Like ``list`` and ``range`` as heads, it is known only while a body is being translated.
"""
FORMAT = Var("F", Kind.FORMAT)
"""The one float format of a signature. A fixed format is a ``Con`` whose head is that format."""

_HINTS: dict[type, str] = {
    float: "use Fraction, a scalar variable, or Float",
    **dict.fromkeys((list, set, frozenset, dict, Sequence), "use tuple[T, ...] or Vec"),
    tuple: "give its items, as in tuple[int, int] or tuple[int, ...]",
}


def has_head(t: Type, *heads: object) -> TypeGuard[Con]:
    """Whether t is built by one of ``heads``."""
    return isinstance(t, Con) and t.head in heads


def arguments_of(t: Type) -> tuple[Type, ...]:
    """The arguments of a constructed type."""
    return t.args if isinstance(t, Con) else ()


def normalise(t: Type) -> Type:
    """An annotation's tree as the translator uses it, or a refusal."""
    if t == ANYTHING:
        raise UnsupportedError("a type is missing, or is Any; annotate it in full")
    if isinstance(t, Foreign):
        cls = getattr(t.annotation, "__origin__", t.annotation)
        hint = _HINTS.get(cls) if isinstance(cls, type) else None
        hint = "use a frozen dataclass" if hasattr(cls, "_fields") else hint
        raise UnsupportedError(f"{describe(t)} is no exportable type" + f"; {hint}" * bool(hint))
    if t == ANY_DIMENSION:
        raise UnsupportedError("a bare Dim has no name in Lean; use a type variable, such as N")
    if isinstance(t, Var):
        return t
    if t.head is Float or t.head is FloatFormat:
        scalar = Con(Float, (FORMAT,))
        return scalar if t.head is Float else Con(Numbers, (scalar,))
    args = tuple(map(normalise, t.args))
    if t.head is Form.FUNCTION:
        return Con(t.head, (*args[:-1], as_result(args[-1])))
    if is_structure(t) and (parent := abstract_parent(t.head)):
        return as_ancestor(Con(t.head, args), parent) or t
    return Con(t.head, args)


def as_result(t: Type) -> Type:
    """A function that returns ``bool`` is a decidable proposition."""
    return PROPOSITION if t == BOOL else t


def abstract_parent(cls: type) -> type | None:
    """The abstract structure that ``cls`` implements, as a layer implements ``MLP``."""
    return next((base for base in reversed(cls.__mro__[1:]) if inspect.isabstract(base)), None)


def is_static(t: Type) -> bool:
    """Whether t has just one value, which Lean knows from t itself."""
    return is_dimension(t) or has_head(t, Numbers, type, Domain)


def is_scalar(t: Type) -> bool:
    """Whether t is a scalar variable or a float."""
    return t.kind in (Kind.SCALAR, Kind.FIELD) if isinstance(t, Var) else has_head(t, Float)


def is_field(t: Type) -> bool:
    """Whether t is known to be an ordered field."""
    return t == RATIONAL or (isinstance(t, Var) and t.kind is Kind.FIELD)


def is_integer(t: Type) -> bool:
    """Whether the values of t are Python ints."""
    return t == INT or has_head(t, Form.INDEX)


def is_exact(t: Type) -> bool:
    """Whether the values of t are ints or Fractions."""
    return is_integer(t) or t in (RATIONAL, EXACT)


def is_number(t: Type) -> bool:
    """Whether t has arithmetic."""
    return is_exact(t) or is_scalar(t)


def is_listed(t: Type) -> bool:
    """Whether t is a list in Lean."""
    return has_head(t, Form.SEQUENCE, Form.ITERABLE, list, range)


def is_logical(t: Type) -> bool:
    """Whether t is any kind of truth value."""
    return t in (BOOL, PROPOSITION, STATEMENT)


def is_predicate(t: Type) -> bool:
    """Whether t is a function that returns a decidable proposition."""
    return has_head(t, Form.FUNCTION) and t.args[-1] == PROPOSITION


def holds_functions(t: Type) -> bool:
    """Whether a value of t can hold a function."""
    if not isinstance(t, Con):
        return False
    if is_structure(t):
        inner = [*fields_of(t.head).values(), *t.args]
        return inspect.isabstract(t.head) or any(map(holds_functions, inner))
    return t.head is Form.FUNCTION or any(map(holds_functions, t.args))


def vector_shape(t: Type) -> tuple[Type, Type] | None:
    """The dimension and the entry type of a vector; a matrix is the vector of its rows."""
    if has_head(t, Mat):
        return t.args[0], Con(Vec, t.args[1:])
    return (t.args[0], t.args[1]) if has_head(t, Vec) else None


def unify(pattern: Type, actual: Type, bindings: dict[Var, Type]) -> bool:
    """Extend ``bindings`` of the pattern's variables so that it is ``actual``, if that can be."""
    if actual == UNKNOWN:
        return True
    if isinstance(pattern, Var):
        return _admits(pattern, actual) and bindings.setdefault(pattern, actual) == actual
    return (
        isinstance(pattern, Con)
        and has_head(actual, pattern.head)
        and len(pattern.args) == len(actual.args)
        and all(unify(p, a, bindings) for p, a in zip(pattern.args, actual.args, strict=True))
    )


def type_paths(members: Mapping[str, Type]) -> dict[Var, tuple[str, ...]]:
    """The type variables that parameters or fields hold as values, and the path to each.

    ``doc: Occurrence[Doc, Kw]`` holds ``Doc`` at ``doc.Document``.
    """
    paths: dict[Var, tuple[str, ...]] = {}
    for name, t in members.items():
        if has_head(t, type) and isinstance(t.args[0], Var):
            paths.setdefault(t.args[0], (name,))
        for arg, path in held_types(t):
            if isinstance(arg, Var):
                paths.setdefault(arg, (name, *path))
    return paths


def held_types(t: Type) -> list[tuple[Type, tuple[str, ...]]]:
    """The type arguments of a structure that it holds as values, each with its path."""
    if not (isinstance(t, Con) and is_structure(t)):
        return []
    inner = type_paths(fields_of(t.head))
    pairs = zip(parameters_of(t.head), t.args, strict=True)
    return [(arg, inner[own]) for own, arg in pairs if own in inner]


def possibly_zero(dimension: Type) -> list[Var]:
    """The variables that must be positive for Lean to see that a dimension is."""
    if isinstance(dimension, Var):
        return [dimension]
    if has_head(dimension, One, Succ):
        return []
    return [v for part in arguments_of(dimension) for v in possibly_zero(part)]


def _admits(variable: Var, t: Type) -> bool:
    if variable.kind is Kind.DIMENSION:
        return is_dimension(t)
    if variable.kind is Kind.SCALAR:
        return is_scalar(t) or t == RATIONAL
    if variable.kind is Kind.FIELD:
        return is_field(t)
    return not (is_static(t) or is_predicate(t) or t in (PROPOSITION, STATEMENT))
