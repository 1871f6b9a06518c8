"""Which functions can be translated, and where they were written."""

import ast
import inspect
import sys
from contextlib import suppress
from functools import lru_cache
from typing import Any

from bowsim.core.checked import checked
from bowsim.core.marks import DefinitionMark, mark_of
from bowsim.core.source import syntax_of
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Origin

_CHECKING = checked(lambda: None).__code__
_CACHING = type(lru_cache(lambda: None))


def is_checked(target: Any) -> bool:
    """Whether each call of a function or a class has its arguments and its result checked."""
    if isinstance(target, type):
        return isinstance(mark_of(target), DefinitionMark)
    return getattr(target, "__code__", None) is _CHECKING


def without_cache(target: Any) -> Any:
    """The function inside ``functools.cache``, which changes nothing but its speed."""
    return target.__wrapped__ if isinstance(target, _CACHING) else target


def is_cached(target: Any) -> bool:
    """Whether a function's module knows it only inside ``functools.cache``."""
    known = (
        vars(sys.modules[target.__module__]).values() if target.__module__ in sys.modules else ()
    )
    return any(x is not target and without_cache(x) is target for x in known)


def is_users_function(target: Any) -> bool:
    """Whether this is a function of neither bowsim nor the standard library."""
    if not inspect.isfunction(target) or not isinstance(target.__module__, str):
        return False
    package = target.__module__.partition(".")[0]
    return package != "bowsim" and package not in sys.stdlib_module_names


def is_helper(target: Any) -> bool:
    """Whether a function with no mark has all its types, and so can be translated where used."""
    if not is_users_function(target) or mark_of(target):
        return False
    return {*inspect.signature(target).parameters, "return"} <= set(target.__annotations__)


def origin_of(target: Any) -> Origin:
    """Where a function or class was written."""
    file, line = "<unknown>", 0
    if inspect.isfunction(target):
        code = inspect.unwrap(target).__code__
        file, line = code.co_filename, code.co_firstlineno
    else:
        with suppress(OSError, TypeError):
            file = inspect.getfile(target)
            line = getattr(syntax_of(target), "lineno", 0)
    name = target.__qualname__.rpartition("<locals>.")[2]
    doc = inspect.cleandoc(target.__doc__ or "")
    if isinstance(target, type) and doc.startswith(f"{target.__name__}("):
        doc = ""  # the signature, which dataclasses put in the place of a missing docstring
    mark = mark_of(target)
    lean, source = (mark.lean, mark.source) if mark else (None, None)
    return Origin(target, target.__module__, name, doc, file, line, lean, source)


def definition_of(function: Any) -> ast.FunctionDef:
    """The ``def`` of a function, with the line numbers of its file."""
    inner = function.__wrapped__ if is_checked(function) else function
    if hasattr(inner, "__wrapped__"):
        raise UnsupportedError("another decorator wraps this function, and may change its meaning")
    code = inner.__code__
    if code.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        raise UnsupportedError("yield and async are not in the subset; return a tuple")
    found = syntax_of(code)
    if not isinstance(found, ast.FunctionDef):
        raise UnsupportedError(
            f"the source of {code.co_name} cannot be found: write it with `def`, in a file or a "
            "notebook, and import it again after the file changes"
        )
    return found
