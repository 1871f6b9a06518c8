"""Structures: frozen dataclasses whose shapes and contracts are enforced when they are built."""

import dataclasses
import inspect
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Set
from typing import Any, TypeVar

from bowsim.core.checked import checked
from bowsim.core.display import fields_as_html
from bowsim.core.errors import ArgumentError, ContractError
from bowsim.core.marks import (
    ContractMark,
    DefinitionMark,
    PythonOnlyMark,
    is_marked_structure,
    mark_of,
    primitive,
    python_only,
    require_contracts_in_sight,
)
from bowsim.core.matching import BINDINGS, bind, match_fields
from bowsim.core.signatures import fields_of, memo, signature_of
from bowsim.core.statements import Conjunction, Prop, Statement
from bowsim.core.subclasses import check_instances, check_subclasses, forget_hooks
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
    require_contracts_in_sight(cls)
    forget_hooks(cls)
    check_instances(cls, _check)
    if not is_marked_structure(cls):
        check_subclasses(cls, _check)
    if not hasattr(cls, "__post_init__"):  # so that a subclass's own can call it
        cls.__post_init__ = _passing_on(cls)
    if not hasattr(cls, "_repr_html_"):
        cls._repr_html_ = lambda self: fields_as_html(field_values(self), type(self).__name__)
    cls.__reduce__ = _reduce
    for name, member in list(vars(cls).items()):
        if inspect.isfunction(member) and is_exported(name, member):
            setattr(cls, name, checked(inspect.unwrap(member) if mark_of(member) else member, cls))
            vars(getattr(cls, name)).update(vars(member))


def _passing_on(cls: type[Any]) -> Callable[..., None]:
    @python_only
    def __post_init__(self: Any, *args: Any) -> None:
        getattr(super(cls, self), "__post_init__", lambda *_: None)(*args)

    return __post_init__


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
    return {name: (mark, method) for name, mark, method in _stated(cls)}


@memo
def _all_contracts(cls: type) -> list[tuple[ContractMark, Callable[..., Any]]]:
    """Those that a subclass overrides hold too, unless it is the library's faster refinement."""
    found: list[tuple[str, ContractMark, Callable[..., Any]]] = []
    for name, mark, method in _stated(cls):
        if method.__module__.startswith("bowsim."):
            found = [each for each in found if each[0] != name]
        found.append((name, mark, method))
    return [(mark, method) for _, mark, method in found]


def _stated(cls: type) -> Iterator[tuple[str, ContractMark, Callable[..., Any]]]:
    for home in reversed(cls.__mro__):
        for name, member in vars(home).items():
            if isinstance(mark := mark_of(member), ContractMark):
                yield name, mark, member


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
        yield from (method(value) for _, method in _all_contracts(type(value)))
        yield from _contracts_within(tuple(field_values(value).values()))


def field_values(instance: Any) -> dict[str, Any]:
    """The arguments that build a dataclass instance again."""
    return {f.name: getattr(instance, f.name) for f in dataclasses.fields(instance) if f.init}


def _reduce(instance: Any) -> tuple[Any, ...]:
    """A copy is built from the fields if that gives the same ones, and else is given the state."""
    cls, values = type(instance), field_values(instance)
    if _is_built_from_fields(cls) and (
        _keeps_its_arguments(cls)
        or all(x is values[name] for name, x in field_values(cls(**values)).items())
    ):
        return _rebuild, (cls, values)
    return _restore, (cls, _state(instance))


@memo
def _is_built_from_fields(cls: type[Any]) -> bool:
    parameters = list(inspect.signature(cls.__init__).parameters.values())[1:]
    by_name = {p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    return len(by_name) == len(parameters) and by_name == fields_of(cls).keys()


def _keeps_its_arguments(cls: type[Any]) -> bool:
    """Whether ``dataclass`` wrote its constructor, and that calls no code of the class's."""
    is_generated = inspect.unwrap(cls.__init__).__code__.co_filename == "<string>"
    return bool(is_generated and cls.__post_init__.__module__ == __name__)


def _state(instance: Any) -> dict[str, Any]:
    state = object.__getstate__(instance)
    held: Any = state if isinstance(state, tuple) else (state, None)
    return {k: x for part in held for k, x in (part or {}).items() if k != BINDINGS}


def _with_state(cls: type, state: dict[str, Any]) -> object:
    instance: object = object.__new__(cls)
    for name, value in state.items():
        object.__setattr__(instance, name, value)
    return instance


def _rebuild(cls: type, values: dict[str, Any]) -> object:
    return cls(**values)


def _restore(cls: type, state: dict[str, Any]) -> object:
    _check(instance := _with_state(cls, state))
    return instance


def _check(instance: object) -> None:
    """A subclass may add to what its marked ancestors ask, and takes nothing away."""
    cls = type(instance)
    try:
        bind(instance)
    except AttributeError as error:
        if error.obj is not instance:
            raise
        raise ArgumentError(f"the constructor of {cls.__name__} sets no {error.name}") from None
    for ancestor, validator in _overridden(cls):
        match_fields(instance, ancestor)
        if validator:  # on a twin, as it may have run already, and may set attributes
            validator(_with_state(cls, _state(instance)))
    for mark, method in _all_contracts(cls):
        if signature_of(method, cls).result == STATEMENT:
            continue
        holds = method(instance)  # With no annotation, it may still turn out to be a statement.
        if callable(holds) or isinstance(holds, Iterator):
            raise ArgumentError(f"the contract {mark.name} is True or False, not {holds!r:.60}")
        if not isinstance(holds, Statement) and not holds:
            if mark.explain:
                raise mark.explain(instance)
            raise ContractError(mark.name, f"for {instance!r:.200}", field_values(instance))


@memo
def _overridden(cls: type[Any]) -> list[tuple[type, Callable[[Any], None] | None]]:
    """The marked ancestors that have a ``__post_init__``, or a field that cls annotates anew."""
    found: list[tuple[type, Any]] = []
    for home in cls.__mro__[1:]:
        if isinstance(mark_of(home), DefinitionMark):
            own: Any = vars(home).get("__post_init__")
            takes_self_alone = own is not None and len(inspect.signature(own).parameters) == 1
            fields = vars(home)["__dataclass_fields__"].items()
            is_retyped = any(cls.__dataclass_fields__[name] is not f for name, f in fields)
            found += [(home, own if takes_self_alone else None)] * (takes_self_alone or is_retyped)
    return found
