"""The marks that decorators leave on functions and classes, for the translator to read."""

import dis
import inspect
import sys
from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from itertools import dropwhile, takewhile
from types import FrameType
from typing import Any, NamedTuple, TypeVar, cast

from bowsim.core.errors import ArgumentError, ContractError
from bowsim.core.subclasses import before_each_instance

_Marked = TypeVar("_Marked", bound=Callable[..., Any])
_ATTRIBUTE = "__bowsim__"
_STATED = "__bowsim_contracts__"
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


@dataclass(frozen=True, kw_only=True)
class Mark:
    """What is known of a marked object: its Lean name, and its place in a source."""

    lean: str | None = None
    source: str | None = None


@dataclass(frozen=True, kw_only=True)
class DefinitionMark(Mark):
    """A function, method or dataclass that is translated; an opaque one loses its body."""

    opaque: bool = False


@dataclass(frozen=True, kw_only=True)
class PrimitiveMark(Mark):
    """A function whose Lean counterpart is written by hand, and so trusted to agree with it."""

    needs: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ContractMark(Mark):
    """A method that holds of every instance of its structure."""

    name: str
    explain: Callable[[Any], ContractError] | None = None


@dataclass(frozen=True, kw_only=True)
class PythonOnlyMark(Mark):
    """A method that is a convenience, and no part of the mathematics."""


def attach(target: _Marked, mark: Mark) -> _Marked:
    """Leave ``mark`` on ``target``."""
    setattr(target, _ATTRIBUTE, mark)
    return target


def mark_of(target: object) -> Mark | None:
    """The mark on ``target`` itself. Marks are not inherited."""
    if isinstance(target, property):
        target = target.fget
    mark = getattr(target, "__dict__", {}).get(_ATTRIBUTE)
    return mark if isinstance(mark, Mark) else None


def primitive(
    lean: str, *, needs: tuple[str, ...] = (), source: str | None = None
) -> Callable[[_Marked], _Marked]:
    """Mark a function, method or property whose Lean counterpart ``lean`` is in the prelude.

    Lean takes the same arguments in the same order, ``self`` first. A dimension is passed as the
    variables in its annotation, and a number system as its type. ``needs`` lists the instances
    that Lean wants, each a class and a type variable: ``"HasExp S"``, ``"NeZero N"``.
    """
    return lambda function: attach(function, PrimitiveMark(lean=lean, needs=needs, source=source))


def contract(
    name: str, *, explain: Callable[[Any], ContractError] | None = None
) -> Callable[[_Marked], _Marked]:
    """Mark a method, of no argument but ``self``, that holds of every instance of a structure.

    One that returns ``bool`` is enforced whenever an instance is built, and ``explain(self)``
    makes the error that names the witness. One that returns a ``Statement`` cannot be decided.
    Both reach Lean.
    """
    if not isinstance(cast(object, name), str):
        raise ArgumentError(f'@contract needs a name: write @contract("{_name(name)}")')

    def decorate(method: _Marked) -> _Marked:
        body = sys._getframe(1)
        namespace = body.f_locals
        in_class = "__qualname__" in namespace and "__module__" in namespace
        inner = inspect.unwrap(method) if callable(method) else None
        if not inspect.isfunction(inner) or inner.__code__.co_flags & _SUSPENDS:
            raise _misplaced(name, f"{_name(method)} is none")
        code = inner.__code__
        if not code.co_argcount or code.co_argcount - len(inner.__defaults__ or ()) > 1:
            raise _misplaced(name, f"{inner.__name__} takes other arguments")
        if in_class and _is_of_named_tuple(body):
            raise ArgumentError(
                f"nothing would enforce the contract {name} of a NamedTuple: make the class a "
                "structure, with @definition and @dataclass(frozen=True) above it"
            )
        if in_class:
            namespace.setdefault(_STATED, _Stated())[method] = name
        elif code.co_varnames[0] != "self" and "<locals>" not in inner.__qualname__:
            raise _misplaced(name, f"{inner.__name__} is in no class; use requires and ensures")
        return attach(method, ContractMark(name=name, explain=explain))

    return decorate


def _is_of_named_tuple(body: FrameType) -> bool:
    """Whether this is the body of a ``NamedTuple``, which calls no ``__set_name__`` before 3.13.

    The class statement has loaded its bases by now, between the body's code and the call.
    """
    if (outer := body.f_back) is None:
        return False
    done = takewhile(lambda x: x.offset <= outer.f_lasti, dis.get_instructions(outer.f_code))
    since = dropwhile(lambda x: x.argval is not body.f_code, done)
    known = ChainMap(outer.f_locals, outer.f_globals)
    names = (x.argval for x in since if x.opname.startswith("LOAD_") and "CONST" not in x.opname)
    return any(name == "NamedTuple" or known.get(name) is NamedTuple for name in names)


class _Stated(dict[object, str]):
    """The contracts in a class's body. Another decorator may hide one, and then it is refused."""

    def __set_name__(self, owner: type, _: str) -> None:
        if issubclass(owner, Enum):  # whose members are built already
            _require_enforced(owner)
        before_each_instance(owner, _require_enforced)


def _require_enforced(cls: type) -> None:
    if not is_marked_structure(cls):
        names = (name for home in cls.__mro__ for name in vars(home).get(_STATED, {}).values())
        raise ArgumentError(
            f"{cls.__name__} has the contract {next(names)}, which nothing would enforce: "
            "put @definition and @dataclass(frozen=True) above the class"
        )
    require_contracts_in_sight(cls)


def require_contracts_in_sight(cls: type) -> None:
    """Refuse a class in which a contract has been made a property, say, or has been replaced."""
    for home in cls.__mro__:
        for method, name in vars(home).get(_STATED, {}).items():
            seen = (mark_of(member) for member in vars(home).values() if callable(member))
            if not isinstance(mark := mark_of(method), ContractMark) or not any(
                mark is other for other in seen
            ):
                hidden = f"{home.__name__}.{_name(method)} has another decorator, or a namesake"
                raise _misplaced(name, hidden)


def is_marked_structure(cls: type) -> bool:
    """Whether ``cls`` is, or extends, a dataclass that is marked ``@definition``."""
    return any(isinstance(mark_of(home), DefinitionMark) for home in cls.__mro__)


def _misplaced(name: str, cause: str) -> ArgumentError:
    return ArgumentError(f'@contract("{name}") marks a plain method of self alone, but {cause}')


def _name(member: object) -> str:
    inner = getattr(member, "fget", None) or getattr(member, "func", member)
    kind = "" if inspect.isfunction(member) else f"the {type(member).__name__} "
    return kind + getattr(inner, "__name__", f"{inner!r:.40}")


def python_only(method: _Marked) -> _Marked:
    """Keep a method of a structure out of Lean."""
    return attach(method, PythonOnlyMark())
