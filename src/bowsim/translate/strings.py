"""Values as text: ``str``, ``repr``, ``format`` and f-strings."""

import itertools
import string
from collections.abc import Iterable
from functools import reduce
from typing import Any

from bowsim.core import types as ty
from bowsim.core.types import TEXT
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir.builtins import op
from bowsim.ir.builtins.text import written
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr
from bowsim.translate.calls import special_method
from bowsim.translate.iteration import Arguments
from bowsim.translate.scope import Scope
from bowsim.translate.table import operate

_EMPTY = ir.Literal(TEXT, "")


def converted(function: Any, scope: Scope, arguments: Arguments) -> Expr:
    """A call of ``str``, ``repr`` or ``format``."""
    value, *spec = arguments.values(0, 1 + (function is format)) or [_EMPTY]
    return field(scope, value, "r" if function is repr else "", *spec)


def field(scope: Scope, value: Expr, conversion: str, spec: Expr = _EMPTY) -> Expr:
    """``{value!conversion:spec}``."""
    if conversion == "a":
        raise UnsupportedError("!a is not in the subset; use !r")
    if conversion or spec == _EMPTY:
        value = _text(scope, co.as_data(value), repr if conversion == "r" else str)
    return value if spec == _EMPTY else operate(scope, format, value, spec)


def joined(parts: Iterable[Expr]) -> Expr:
    """Strings end to end."""
    filled = [part for part in parts if part != _EMPTY] or [_EMPTY]
    return reduce(lambda a, b: ir.Operation(TEXT, op.APPEND, (a, b)), filled)


def formatted(scope: Scope, template: str, arguments: Arguments) -> Expr:
    """``template.format(…)``, with plain fields."""
    given = {str(k): x for k, x in enumerate(arguments.positional)} | arguments.keywords
    places, parts = itertools.count(), list[Expr]()
    scope.discard(argument.value() for argument in given.values())
    try:
        for text, name, spec, conversion in string.Formatter().parse(template):
            parts.append(ir.Literal(TEXT, text))
            if name is not None:
                value = given[
                    f"{{{name}" if "{" in (spec or "") else name or str(next(places))
                ].value()
                parts.append(field(scope, value, conversion or "", ir.Literal(TEXT, spec or "")))
    except (KeyError, ValueError):
        raise UnsupportedError("this template is not exported; use an f-string") from None
    return joined(parts)


def _text(scope: Scope, value: Expr, function: Any) -> Expr:
    t = value.type
    if t == TEXT and function is str:
        return value
    if own := special_method(scope, value, f"__{function.__name__}__"):
        return own
    if isinstance(t, ty.UnionType):
        return co.by_member(value, lambda member: _text(scope, member, function))
    if t == ty.EXACT and function is repr:
        raise UnsupportedError("this may be an int or a Fraction; convert it with Fraction(…)")
    if ty.parts(t) and (row := written(function.__name__, t)):
        return ir.Operation(TEXT, row, (value,))
    return operate(scope, function, value)
