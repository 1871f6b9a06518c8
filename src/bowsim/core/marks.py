"""The marks that decorators leave on functions and classes, for the translator to read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from bowsim.core.errors import ContractError

_Marked = TypeVar("_Marked", bound=Callable[..., Any])
_ATTRIBUTE = "__bowsim__"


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
    return lambda method: attach(method, ContractMark(name=name, explain=explain))


def python_only(method: _Marked) -> _Marked:
    """Keep a method of a structure out of Lean."""
    return attach(method, PythonOnlyMark())
