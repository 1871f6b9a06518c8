"""Truthiness, tests of a value's class, and what a condition that holds says of the types."""

import ast
import typing
from collections.abc import Iterator
from types import UnionType
from typing import Any

from bowsim.core import types as ty
from bowsim.core.types import INT, PROPOSITION, STATEMENT, Listing, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Literal, Operation
from bowsim.ir.values import only_class
from bowsim.translate.calls import special_method
from bowsim.translate.scope import Scope
from bowsim.translate.table import operate

_BY_TYPES = ir.Span(text="known from the types")


def truth(scope: Scope, value: Expr, wanted: Type = PROPOSITION) -> Expr:
    """A value in the place of a condition."""
    t = value.type
    if t == STATEMENT and wanted != STATEMENT:
        raise UnsupportedError(
            "a statement over an infinite domain cannot be decided: put it last, or use &"
        )
    if rules.is_logical(t) or t == ty.REFUSED:
        return co.coerce(value, wanted)
    if own := special_method(scope, value, "__bool__") or special_method(scope, value, "__len__"):
        return truth(scope, own)
    if rules.is_exact(t) or t == ty.TEXT:
        value = co.coerce(value, INT) if rules.is_integer(t) else value
        return Operation(
            PROPOSITION, op.UNEQUAL, (value, Literal(value.type, "" if t == ty.TEXT else 0))
        )
    match t:
        case ty.Basic.NEVER:
            return known(False)
        case ty.OptionType(inner):
            rest = truth(scope, ir.Convert(inner, _again(value)))
            return logical(True, [Operation(PROPOSITION, op.IS_SOME, (value,)), rest])
        case ty.UnionType():
            return co.by_member(value, lambda member: truth(scope, member))
        case ty.ListType(_, listing) if listing is not Listing.ITERABLE:
            return Operation(PROPOSITION, op.IS_FILLED, (value,))
        case ty.SetType() | ty.DictType():
            return truth(scope, operate(scope, len, value))
        case ty.EnumType(cls) if all(cls):
            scope.discard([value])
            return known(True)
        case ty.TupleType() | ty.StructureType():
            scope.discard([value])
            return known(t != ty.TupleType(()))
    raise UnsupportedError(f"the truthiness of {ty.describe(t)} is not exported; compare it")


def known(holds: bool) -> Expr:
    """A condition that the types settle. What it rules out is not read."""
    return Literal(PROPOSITION, holds, span=_BY_TYPES)


def settled(condition: Expr) -> bool | None:
    """The truth of a condition, if the types settle it."""
    return (
        bool(condition.value)
        if isinstance(condition, Literal) and condition.span == _BY_TYPES
        else None
    )


def negated(condition: Expr) -> Expr:
    """``not condition``."""
    if isinstance(condition, Operation) and condition.builtin in (op.IS_NONE, op.IS_SOME):
        other = op.IS_SOME if condition.builtin is op.IS_NONE else op.IS_NONE
        return Operation(PROPOSITION, other, condition.operands)
    return co.negation(condition) if (holds := settled(condition)) is None else known(not holds)


def logical(is_and: bool, conditions: list[Expr]) -> Expr:
    """``p and q`` or ``p or q``. ``not p or q`` is an implication."""
    *earlier, result = [x for x in conditions if settled(x) != is_and] or [known(is_and)]
    t = STATEMENT if result.type == STATEMENT else PROPOSITION
    for value in reversed(earlier):
        if settled(value) is not None:
            result = value
        elif not is_and and isinstance(value, Operation) and value.builtin is op.NOT:
            result = Operation(t, op.IMPLIES, (value.operands[0], result))
        else:
            result = Operation(t, op.AND if is_and else op.OR, (value, result))
    return result


def is_instance(scope: Scope, value: Expr, classes: Any, exactly: bool = False) -> Expr:
    """``isinstance(value, classes)``, or with ``exactly`` a test of ``type(value)``."""
    wanted = tuple(_classes(classes))

    def fits(t: Type) -> bool:
        if (cls := only_class(t)) is None or (
            isinstance(t, ty.StructureType) and rules.holds_functions(t)
        ):
            raise UnsupportedError(f"the class of {ty.describe(t)} is not known in Lean")
        return cls in wanted if exactly else issubclass(cls, wanted)

    t, answers = value.type, {x: fits(x) for x in rules.alternatives(value.type)}
    if len(set(answers.values())) == 1:
        if isinstance(value, ir.Walrus) and not isinstance(t, ty.OptionType):
            never = co.is_none(co.coerce(value, ty.OptionType(t)))  # It still assigns.
            return negated(never) if all(answers.values()) else never
        scope.discard([value])
        return known(all(answers.values()))
    if isinstance(t, ty.OptionType):
        others = {answer for x, answer in answers.items() if x != ty.NONE}
        present = ir.Convert(t.value, _again(value))
        rest = known(*others) if len(others) == 1 else is_instance(scope, present, wanted, exactly)
        absent = co.is_none(value)
        return logical(
            not answers[ty.NONE], [absent if answers[ty.NONE] else negated(absent), rest]
        )
    return logical(False, [ir.IsMember(PROPOSITION, value, x) for x in answers if answers[x]])


def classes_in(scope: Scope, node: ast.expr) -> Any:
    """The classes that an expression names."""
    if isinstance(node, ast.Tuple):
        return tuple(classes_in(scope, part) for part in node.elts)
    if isinstance(node, ast.BinOp):
        return classes_in(scope, node.left), classes_in(scope, node.right)
    return node.value if isinstance(node, ast.Constant) else scope.constant(node)


def _again(value: Expr) -> Expr:
    """A value that has just been computed."""
    return value.variable if isinstance(value, ir.Walrus) else value


def _classes(classes: Any) -> Iterator[type]:
    classes = ty.spelled_out(classes)
    if isinstance(classes, tuple | UnionType) or typing.get_origin(classes) is typing.Union:
        for part in classes if isinstance(classes, tuple) else typing.get_args(classes):
            yield from _classes(part)
    elif isinstance(
        cls := type(None) if classes is None else typing.get_origin(classes) or classes, type
    ):
        yield cls
    else:
        raise UnsupportedError("a class is named outright, as in isinstance(x, int)")
