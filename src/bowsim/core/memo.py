"""``functools.cache``, typed so that it keeps the signature of what it wraps."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


def memo(function: _Function) -> _Function:
    """Remember each result of ``function``."""
    return cast(_Function, cache(function))
