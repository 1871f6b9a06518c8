"""Types that depend on values, such as the keyword lists of one length."""

from typing import Any

from bowsim.core.errors import ArgumentError, ShapeError
from bowsim.core.matching import matcher
from bowsim.core.sizes import Match
from bowsim.core.types import (
    Type,
    describe,
)


class Family(type):
    """A generic class at the sizes of one call. It builds, and holds, only instances of those.

    Python forgets a class's type arguments, so a definition that returns a type returns this.
    """

    _general: type
    _type: Type
    _call: Match

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        instance = cls._general(*args, **kwargs)
        cls._require(instance)
        return instance

    def __instancecheck__(cls, instance: object) -> bool:
        try:
            cls._require(instance)
        except (ArgumentError, ShapeError):
            return False
        return True

    def __repr__(cls) -> str:
        bound = ", ".join(f"{name} = {value!r}" for name, (value, _) in cls._call.bound.items())
        return f"<{describe(cls._type)} at {bound}>"

    def _require(cls, instance: object) -> None:
        match = Match(cls._call.owner)
        match.bound.update(cls._call.bound)
        match.place = f"the {cls.__name__}"
        matcher(cls._type)(instance, match)
        match.finish()


def family(general: type, t: Type, call: Match) -> type:
    """The class ``general`` as the type t, with the variables that ``call`` has bound."""
    return Family(general.__name__, (), {"_general": general, "_type": t, "_call": call})
