"""``@claim``: a statement, written once, that the checker tries to refute and Lean states."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, overload

from bowsim.core.checked import checked
from bowsim.core.errors import ArgumentError, BowsimError
from bowsim.core.marks import Mark, attach, primitive
from bowsim.core.signatures import remember_scope
from bowsim.core.statements import Draw, Prop

_Claim = TypeVar("_Claim", bound=Callable[..., Prop])

Case = Mapping[str, object]
"""Arguments for a claim, by parameter name."""


class PremiseError(BowsimError):
    """A claim was called on a case that it says nothing about."""


@dataclass(frozen=True, kw_only=True)
class ClaimMark(Mark):
    """A universally quantified statement. The fields are the options of ``claim``."""

    false: bool = False
    export: bool = True
    cases: Callable[[Draw], Case] | None = None
    examples: Callable[[], Iterable[Case]] | None = None
    tries: int | None = None


@overload
def claim(target: _Claim, /) -> _Claim: ...
@overload
def claim(
    *,
    lean: str | None = None,
    source: str | None = None,
    false: bool = False,
    export: bool = True,
    cases: Callable[[Draw], Case] | None = None,
    examples: Callable[[], Iterable[Case]] | None = None,
    tries: int | None = None,
) -> Callable[[_Claim], _Claim]: ...
def claim(target: Any = None, /, **options: Any) -> Any:
    """Mark a typed function as true of all its arguments, dimensions and formats included.

    The body states each premise with ``premise(…)`` and returns the conclusion. ``false`` keeps a
    statement that is known to be false, and expects its refutation. ``cases`` draws arguments in
    place of the annotations, ``examples`` lists cases that are always tried, and ``tries`` is how
    many cases must meet the premises. With ``export=False`` the claim is tested but not stated in
    Lean, and may use any Python.
    """
    mark = ClaimMark(**options)

    def decorate(target: Any) -> Any:
        if not inspect.isfunction(target):
            raise ArgumentError(f"@claim marks a function, not {target!r:.60}")
        remember_scope(target)
        return attach(checked(target), mark)

    return decorate if target is None else decorate(target)


@primitive("→")
def premise(condition: bool) -> None:
    """State a premise of the claim in whose body this stands. A case that fails it is skipped."""
    if not condition:
        raise PremiseError("this case does not meet the claim's premises")
