"""Structures: frozen dataclasses whose shapes and contracts are enforced when they are built."""

import dataclasses
import inspect
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Set
from functools import wraps
from typing import Any, TypeVar

from bowsim.core.checked import checked
from bowsim.core.display import fields_as_html
from bowsim.core.errors import ArgumentError, ContractError
from bowsim.core.marks import (
    ContractMark,
    DefinitionMark,
    PythonOnlyMark,
    mark_of,
    primitive,
    python_only,
)
from bowsim.core.matching import bind, is_marked_structure
from bowsim.core.signatures import memo, signature_of
from bowsim.core.statements import Conjunction, Prop, Statement
from bowsim.core.types import STATEMENT
from bowsim.core.variables import T
from bowsim.core.vectors import Vec

_Structure = TypeVar("_Structure")


def make_structure(cls: Any) -> None:
    """Make a frozen dataclass check itself when built, copied or unpickled, and check its calls."""
    if "__dataclass_params__" not in vars(cls) or not cls.__dataclass_params__.frozen:
        raise ArgumentError(
            f"@definition needs {cls.__name__} to be a frozen dataclass: "
            "put @dataclass(frozen=True) directly under it"
        )
    build = cls.__init__

    @wraps(build)
    def initialise(self: object, *args: Any, **kwargs: Any) -> None:
        build(self, *args, **kwargs)
        bind(self)
        _enforce(self)

    cls.__init__ = initialise
    _check_subclasses(cls)
    if not hasattr(cls, "_repr_html_"):
        cls._repr_html_ = lambda self: fields_as_html(field_values(self), type(self).__name__)
    cls.__reduce__ = lambda self: (_rebuild, (type(self), field_values(self)))
    for name, member in list(vars(cls).items()):
        if inspect.isfunction(member) and is_exported(name, member):
            setattr(cls, name, checked(inspect.unwrap(member) if mark_of(member) else member, cls))
            vars(getattr(cls, name)).update(vars(member))


def _check_subclasses(cls: Any) -> None:
    """An unmarked dataclass that extends ``cls`` has a new ``__init__``, which calls this hook."""
    own = vars(cls).get("__post_init__")
    if own is None and hasattr(cls, "__post_init__"):
        return

    def finish(self: Any, *args: Any) -> None:
        if own is not None:
            own(self, *args)
        elif hasattr(super(cls, self), "__post_init__"):
            super(cls, self).__post_init__(*args)
        if _is_unchecked(type(self)):
            bind(self)
            _enforce(self)

    cls.__post_init__ = python_only(finish) if own is None else wraps(own)(finish)
    if own is not None:
        cls.__post_init__.validator = own


def _is_unchecked(cls: Any) -> bool:
    """Whether the nearest dataclass among the ancestors of ``cls`` is not marked."""
    nearest: Any = next(home for home in cls.__mro__ if "__dataclass_params__" in vars(home))
    return not isinstance(mark_of(nearest), DefinitionMark)


def is_exported(name: str, member: object) -> bool:
    """Whether a member of a structure is a method or property of the mathematics."""
    return (
        (inspect.isfunction(member) or isinstance(member, property))
        and (name == "__call__" or not name.startswith("_"))
        and not isinstance(mark_of(member), PythonOnlyMark)
    )


@memo
def contracts_of(cls: type) -> dict[str, tuple[ContractMark, Callable[..., Any]]]:
    """A class's contracts by method name, inherited ones first."""
    return {
        name: (mark, member)
        for home in reversed(cls.__mro__)
        for name, member in vars(home).items()
        if isinstance(mark := mark_of(member), ContractMark)
    }


def trusted(cls: type[_Structure], **fields: object) -> _Structure:
    """An instance whose contracts a kernel has already checked. Shapes are checked still."""
    instance = object.__new__(cls)
    inspect.unwrap(cls.__init__)(instance, **fields)
    bind(instance)
    return instance


@primitive("Contracts")
def well_formed(structure: T) -> Statement:
    """Every contract of a structure and of its parts, those that no run can decide included."""
    return Conjunction(tuple(_contracts_within(structure)))


def _contracts_within(value: object) -> Iterator[Prop]:
    if isinstance(value, tuple | Vec | list | deque | Set | Mapping):
        for item in value.items() if isinstance(value, Mapping) else value:
            yield from _contracts_within(item)
    elif is_marked_structure(type(value)):
        yield from (getattr(value, name)() for name in contracts_of(type(value)))
        yield from _contracts_within(tuple(field_values(value).values()))


def field_values(instance: Any) -> dict[str, Any]:
    """The arguments that build a dataclass instance again."""
    return {f.name: getattr(instance, f.name) for f in dataclasses.fields(instance) if f.init}


def _rebuild(cls: type, values: dict[str, Any]) -> object:
    return cls(**values)


def _enforce(instance: object) -> None:
    cls = type(instance)
    for mark, method in contracts_of(cls).values():
        if signature_of(method, cls).result == STATEMENT:
            continue
        holds = method(instance)  # With no annotation, it may still turn out to be a statement.
        if not isinstance(holds, Statement) and not holds:
            if mark.explain:
                raise mark.explain(instance)
            raise ContractError(mark.name, f"for {instance!r:.200}", field_values(instance))
