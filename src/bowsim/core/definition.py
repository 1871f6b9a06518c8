"""``@definition``: one typed definition, checked at each call and translated to Lean."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, overload

from bowsim.core.checked import checked
from bowsim.core.errors import ArgumentError
from bowsim.core.marks import DefinitionMark, attach
from bowsim.core.signatures import remember_scope
from bowsim.core.structures import make_structure

_Defined = TypeVar("_Defined", bound=Callable[..., Any])


@overload
def definition(target: _Defined, /) -> _Defined: ...
@overload
def definition(
    *, lean: str | None = None, source: str | None = None, opaque: bool = False
) -> Callable[[_Defined], _Defined]: ...
def definition(
    target: Any = None,
    /,
    *,
    lean: str | None = None,
    source: str | None = None,
    opaque: bool = False,
) -> Any:
    """Mark a typed function, or a frozen dataclass with its methods, as mathematics.

    Each call and each construction is checked against the annotations, sizes included. ``lean``
    overrides the Lean name, and ``source`` says where the definition comes from. An ``opaque``
    function reaches Lean as a constant of the right type with no body, and is listed as trusted.
    """

    def decorate(target: Any) -> Any:
        if not (isinstance(target, type) or inspect.isfunction(target)):
            raise ArgumentError(f"@definition marks a function or a dataclass, not {target!r:.60}")
        remember_scope(target)
        if isinstance(target, type):
            make_structure(target)
        else:
            target = checked(target)
        return attach(target, DefinitionMark(lean=lean, source=source, opaque=opaque))

    return decorate if target is None else decorate(target)
