"""Equality, order and membership."""

import ast
import dataclasses
from itertools import pairwise

from bowsim.core.types import BOOL, TEXT, Con, Form, Type, describe
from bowsim.translate.coercions import as_data, as_number, coerce, common_type, promote, shared_type
from bowsim.translate.instances import is_generated, need_equality
from bowsim.translate.iteration import as_list, generated_from
from bowsim.translate.members import attribute, special_method
from bowsim.translate.operators import arithmetic_type
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.tree import Expr, Literal, Op, Operation, Quantifier
from bowsim.translate.typerules import (
    EXACT,
    PROPOSITION,
    arguments_of,
    has_head,
    is_exact,
    is_field,
    is_logical,
    is_number,
    is_scalar,
)

_COMPARISONS: dict[type, Op] = {
    ast.Eq: Op.EQUAL,
    ast.NotEq: Op.UNEQUAL,
    ast.Lt: Op.LESS,
    ast.LtE: Op.AT_MOST,
    ast.Gt: Op.GREATER,
    ast.GtE: Op.AT_LEAST,
}
_METHODS = {
    Op.LESS: ("__lt__", "__gt__"),
    Op.AT_MOST: ("__le__", "__ge__"),
    Op.GREATER: ("__gt__", "__lt__"),
    Op.AT_LEAST: ("__ge__", "__le__"),
}


def comparison(scope: Scope, node: ast.Compare) -> Expr:
    """A chain of comparisons."""
    operands = [node.left, *node.comparators]
    if isinstance(last := operands[-1], ast.Set) and isinstance(node.ops[-1], ast.In | ast.NotIn):
        operands[-1] = ast.copy_location(ast.Tuple(last.elts), last)
    pairs = pairwise([scope.infer(operand) for operand in operands])
    links = [_link(scope, op, *pair) for op, pair in zip(node.ops, pairs, strict=True)]
    result = links.pop()
    for link in reversed(links):
        result = Operation(PROPOSITION, Op.AND, (link, result))
    return result


def compare(scope: Scope, op: Op, left: Expr, right: Expr) -> Expr:
    """One equation or inequality."""
    is_order = op in _METHODS
    if has_head(left.type, Form.INDEX) and left.type == right.type:
        return Operation(PROPOSITION, op, (left, right))
    if is_logical(left.type) and is_logical(right.type) and not is_order:
        same = Operation(PROPOSITION, Op.IFF, tuple(coerce(x, PROPOSITION) for x in (left, right)))
        return same if op is Op.EQUAL else Operation(PROPOSITION, Op.NOT, (same,))
    left, right = as_number(left), as_number(right)
    if is_number(left.type):
        t = arithmetic_type(left.type, right.type)
        for value in (left, right):
            _refuse_rounded_comparison(value, t)
        return Operation(PROPOSITION, op, (promote(left, t), promote(right, t)))
    if is_order:
        return _order(scope, op, left, right)
    t = common_type(left.type, right.type)
    need_equality(scope, t)
    return Operation(PROPOSITION, op, (coerce(left, t), coerce(right, t)))


def _link(scope: Scope, operator: ast.cmpop, left: Expr, right: Expr) -> Expr:
    if isinstance(operator, ast.In | ast.NotIn):
        test = _membership(scope, as_data(left), right)
        return test if isinstance(operator, ast.In) else Operation(PROPOSITION, Op.NOT, (test,))
    if type(operator) not in _COMPARISONS:
        raise UnsupportedError("`is` compares objects, which Lean does not have; use ==")
    return compare(scope, _COMPARISONS[type(operator)], left, right)


def _membership(scope: Scope, value: Expr, holder: Expr) -> Expr:
    if own := special_method(scope, holder, "__contains__", value):
        return coerce(own, PROPOSITION)
    if holder.type == Con(tuple):
        return Literal(PROPOSITION, False)
    members = as_list(scope, holder)
    t = arguments_of(members.type)[0]
    if value.type != t and (is_number(t) or t == BOOL):
        each = generated_from(scope, members)
        same = compare(scope, Op.EQUAL, value, each.element)
        return Quantifier(PROPOSITION, False, each.clauses, same)
    need_equality(scope, t)
    return Operation(PROPOSITION, Op.MEMBER, (coerce(value, t), members))


def _order(scope: Scope, op: Op, left: Expr, right: Expr) -> Expr:
    """The order of dataclasses, and the lexicographic order of strings and of exact numbers."""
    method, reflected = _METHODS[op]
    t = left.type
    if isinstance(t, Con) and t == right.type and is_generated(getattr(t.head, method, None)):
        return _order(scope, op, _ordered_fields(scope, left), _ordered_fields(scope, right))
    own = special_method(scope, left, method, right) or special_method(
        scope, right, reflected, left
    )
    if own:
        return coerce(own, PROPOSITION)
    t = common_type(left.type, right.type)
    if has_head(t, tuple) and all(map(is_exact, t.args)):
        t = Con(Form.SEQUENCE, (shared_type(list(t.args) or [EXACT]),))
    if t != TEXT and not (has_head(t, Form.SEQUENCE, list) and is_exact(t.args[0])):
        raise UnsupportedError(f"{describe(left.type)} has no order in Lean")
    return Operation(PROPOSITION, op, (coerce(left, t), coerce(right, t)))


def _ordered_fields(scope: Scope, value: Expr) -> Expr:
    assert isinstance(value.type, Con)
    names = (field.name for field in dataclasses.fields(value.type.head) if field.compare)
    fields = tuple(attribute(scope, value, name) for name in names)
    return Operation(Con(tuple, tuple(x.type for x in fields)), Op.TUPLE, fields)


def _refuse_rounded_comparison(value: Expr, t: Type) -> None:
    held_exactly = isinstance(value, Literal) and value.value in (-1, 0, 1)
    if is_scalar(t) and not is_field(t) and value.type != t and not held_exactly:
        raise UnsupportedError(
            "Python compares a float with an exact number exactly, and Lean would round it first; "
            "convert the number, as in numbers_of(x)(2)"
        )
