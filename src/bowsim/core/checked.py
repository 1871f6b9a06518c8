"""Wrapping a function so that each call is checked against its annotations."""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from itertools import repeat
from typing import Any, TypeVar, cast

import numpy as np

from bowsim.core.conditions import has_contract, watching
from bowsim.core.errors import ArgumentError, ShapeError
from bowsim.core.matching import Match, Matcher, matcher
from bowsim.core.signatures import signature_of
from bowsim.core.types import Type, TypeType, describe, parts

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Parameters = tuple[inspect.FullArgSpec, list[str], set[str], dict[str, Any]]


def checked(function: _Function, owner: type | None = None) -> _Function:
    """``function``, refusing arguments and results of the wrong type, shape or number system.

    Annotations are read at the first call, so that they may name what is defined later.
    """
    name = function.__qualname__.rpartition("<locals>.")[2]

    @cache
    def prepared() -> tuple[dict[str, Matcher], Matcher, Callable[..., Any], _Parameters]:
        signature = signature_of(function, owner)
        body = watching()(function) if has_contract(function, "invariant") else function
        each = {p: matcher(t) for p, t in signature.parameters.items()}
        spec = inspect.getfullargspec(inspect.unwrap(function))
        defaults = dict(zip(reversed(spec.args), reversed(spec.defaults or ()), strict=False))
        defaults.update(spec.kwonlydefaults or {})
        named = {*spec.args, *spec.kwonlyargs}
        return each, matcher(signature.result), body, (spec, spec.args, named, defaults)

    def narrowed(general: type, call: Match) -> type:
        match signature_of(function, owner).result:
            case TypeType(t) if parts(t):
                return Family(
                    general.__name__, (), {"_general": general, "_type": t, "_call": call}
                )
        return general

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        parameters, result, body, (spec, positional, named, defaults) = prepared()
        match = Match(name)
        for match.place, value in zip(positional, args, strict=False):
            parameters[match.place](value, match)
        if spec.varargs:
            for match.place, value in zip(repeat(spec.varargs), args[len(positional) :]):
                parameters[spec.varargs](value, match)
        for match.place, value in kwargs.items():
            if parameter := match.place if match.place in named else spec.varkw:
                parameters[parameter](value, match)
        for match.place, value in defaults.items():
            if match.place not in kwargs and match.place not in positional[: len(args)]:
                parameters[match.place](value, match)
        if match.pending:
            match.finish()
        value = body(*args, **kwargs)
        if type(value) is np.bool_:  # what a comparison of NumPy's scalars gives
            value = bool(value)
        match.place = "the result"
        result(value, match)
        if match.pending:
            match.finish()
        return narrowed(value, match) if isinstance(value, type) else value

    return cast(_Function, call)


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
