"""Wrapping a function so that each call is checked against its annotations."""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from bowsim.core.matching import Match, Matcher, matcher
from bowsim.core.signatures import signature_of


def checked(function: Callable[..., Any], owner: type | None = None) -> Callable[..., Any]:
    """``function``, refusing arguments and results of the wrong type, shape or number system.

    Annotations are read at the first call, so that they may name what is defined later.
    """
    name = function.__qualname__.rpartition("<locals>.")[2]

    @cache
    def matchers() -> tuple[dict[str, Matcher], Matcher]:
        signature = signature_of(function, owner)
        return {p: matcher(t) for p, t in signature.parameters.items()}, matcher(signature.result)

    code = inspect.unwrap(function).__code__
    positional = code.co_varnames[: code.co_argcount]

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        parameters, result = matchers()
        match = Match(name)
        for match.place, value in zip(positional, args, strict=False):
            parameters[match.place](value, match)
        for match.place, value in kwargs.items():
            if match.place in parameters:
                parameters[match.place](value, match)
        if match.pending:
            match.finish()
        value = function(*args, **kwargs)
        match.place = "the result"
        result(value, match)
        if match.pending:
            match.finish()
        return value

    return call
