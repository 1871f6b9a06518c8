"""The last step in translating a body: forget what only Python tells apart, and check its size."""

import dataclasses
from typing import Any

from bowsim.core.types import RATIONAL, Con, Form, Type
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.tree import Clause, Convert, Expr
from bowsim.translate.typerules import EXACT

MAX_DEPTH = 100
"""How deeply the expressions of one body may nest. Lean gives up not far beyond."""

TOO_DEEP = f"this body nests more than {MAX_DEPTH} operations or statements deep; split it up"


def finished(body: Expr) -> Expr:
    """``body`` with every list and range an iterable, and every exact number a rational."""
    result: Expr = _finished(body, 0)
    return result


def _finished(node: Any, depth: int) -> Any:
    if isinstance(node, Con):
        return _plain(node)
    if isinstance(node, tuple):
        return tuple(_finished(item, depth) for item in node)
    if isinstance(node, dict):
        return {variable: _plain(t) for variable, t in node.items()}
    if not isinstance(node, Expr | Clause):
        return node
    if depth > MAX_DEPTH:
        raise UnsupportedError(TOO_DEEP)
    names = (field.name for field in dataclasses.fields(node))
    parts = {name: _finished(getattr(node, name), depth + 1) for name in names}
    if isinstance(node, Convert) and parts["type"] == parts["value"].type:
        return parts["value"]
    return type(node)(**parts)


def _plain(t: Type) -> Type:
    if not isinstance(t, Con):
        return t
    head = Form.ITERABLE if t.head in (list, range) else t.head
    return RATIONAL if t == EXACT else Con(head, tuple(map(_plain, t.args)))
