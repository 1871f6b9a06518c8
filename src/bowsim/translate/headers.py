"""The types of parameters, fields and results, and the ones that Lean cannot state."""

from collections.abc import Iterator, Mapping

from bowsim.core.scalars import Numbers
from bowsim.core.statements import Domain
from bowsim.core.types import (
    BOOL,
    INT,
    RATIONAL,
    STATEMENT,
    TEXT,
    Con,
    Form,
    Kind,
    Type,
    Var,
    describe,
    is_structure,
    variables_in,
)
from bowsim.numbers.formats import Float
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.typerules import (
    UNKNOWN,
    abstract_parent,
    arguments_of,
    has_head,
    held_types,
    is_predicate,
    is_scalar,
    is_static,
    normalise,
    type_paths,
    vector_shape,
)


def typed_members(members: Mapping[str, Type], problems: list[str]) -> dict[str, Type]:
    """Parameters or fields with their exportable types. Each problem is added to ``problems``."""
    typed: dict[str, Type] = {}
    for name, t in members.items():
        try:
            _refuse_subclasses(t)
            normal = normalise(t)
            refuse_unstorable(normal)
            _refuse_held_types(normal, typed)
            if normal == STATEMENT or has_head(normal, Domain, Form.ITERABLE):
                raise UnsupportedError(f"{describe(t)} cannot be passed or stored")
            if _is_format(normal) and any(map(_is_format, typed.values())):
                raise UnsupportedError("a signature has one float format, and this is a second")
            typed[name] = normal
        except UnsupportedError as error:
            problems.append(f"{name}: {error.reason}")
            typed[name] = UNKNOWN
    return typed


def typed_result(t: Type, parameters: Mapping[str, Type], problems: list[str]) -> Type:
    """The exportable type of a result. A problem is added to ``problems``."""
    try:
        normal = normalise(t)
        refuse_unstorable(normal)
        if is_predicate(normal) or has_head(normal, Form.ITERABLE):
            raise UnsupportedError(f"{describe(t)} cannot be returned")
        known = {v for parameter in parameters.values() for v in variables_in(parameter)}
        unknown = [v for v in variables_in(normal) if v not in known and v.kind is not Kind.FORMAT]
        if unknown and UNKNOWN not in parameters.values():
            raise UnsupportedError(f"no parameter says what {unknown[0].name} is")
    except UnsupportedError as error:
        problems.append(f"the result: {error.reason}")
        return UNKNOWN
    return normal


def has_plain_value(t: Type) -> bool:
    """Whether Lean can always name some value of t, which it needs for an opaque constant."""
    if shape := vector_shape(t):
        return has_plain_value(shape[1])
    if has_head(t, tuple):
        return all(map(has_plain_value, t.args))
    return t in (INT, BOOL, RATIONAL, TEXT, UNKNOWN) or is_scalar(t) or has_head(t, Form.SEQUENCE)


def structures_in(t: Type) -> Iterator[type]:
    """The dataclasses that a type names."""
    if isinstance(t, Con) and is_structure(t):
        yield t.head
    for part in arguments_of(t):
        yield from structures_in(part)


def _is_format(t: Type) -> bool:
    return has_head(t, Numbers) and has_head(t.args[0], Float)


def _refuse_subclasses(t: Type) -> None:
    for cls in structures_in(t):
        if parent := abstract_parent(cls):
            raise UnsupportedError(f"Lean knows {cls.__name__} only as a {parent.__name__}")


def refuse_unstorable(t: Type) -> None:
    """Refuse a container of what Lean passes as a type or with an instance."""
    stored = arguments_of(t) if has_head(t, tuple, Form.SEQUENCE, Form.FUNCTION) else ()
    if shape := vector_shape(t):
        stored = (shape[1],)
    for place, part in enumerate(stored):
        is_result = has_head(t, Form.FUNCTION) and place == len(stored) - 1
        unfit = is_predicate(part) or held_types(part) or (part == STATEMENT and not is_result)
        if unfit or is_static(part) or has_head(part, Form.ITERABLE):
            raise UnsupportedError(f"{describe(part)} cannot stand inside {describe(t)}")
        refuse_unstorable(part)


def _refuse_held_types(t: Type, earlier: Mapping[str, Type]) -> None:
    """Lean names such a type by a projection, as ``doc.Document``, so it must be new here."""
    used = {v for other in earlier.values() for v in variables_in(other)} | type_paths(
        earlier
    ).keys()
    for held, path in held_types(t):
        if not isinstance(held, Var) or held in used:
            raise UnsupportedError(
                f"its {path[-1]} must be a type variable that nothing before it uses"
            )
        used.add(held)
