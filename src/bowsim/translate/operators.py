"""Python's arithmetic, comparison and logical operators."""

import ast
import dataclasses
from itertools import pairwise

from bowsim.core.matrices import Mat
from bowsim.core.signatures import fields_of
from bowsim.core.types import (
    INT,
    RATIONAL,
    STATEMENT,
    TEXT,
    Con,
    Form,
    Kind,
    Type,
    Var,
    describe,
    is_structure,
)
from bowsim.core.vectors import Vec
from bowsim.translate.coercions import as_data, coerce, common_type, condition, promote
from bowsim.translate.iteration import as_list, is_natural
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.tree import Expr, Literal, Op, Operation
from bowsim.translate.typerules import (
    PROPOSITION,
    arguments_of,
    has_head,
    holds_functions,
    is_field,
    is_integer,
    is_logical,
    is_scalar,
    is_static,
)

_ARITHMETIC: dict[type, Op] = {
    ast.Add: Op.ADD,
    ast.Sub: Op.SUBTRACT,
    ast.Mult: Op.MULTIPLY,
    ast.Div: Op.DIVIDE,
    ast.FloorDiv: Op.FLOOR_DIVIDE,
    ast.Mod: Op.MODULO,
}
_COMPARISONS: dict[type, Op] = {
    ast.Eq: Op.EQUAL,
    ast.NotEq: Op.UNEQUAL,
    ast.Lt: Op.LESS,
    ast.LtE: Op.AT_MOST,
    ast.Gt: Op.GREATER,
    ast.GtE: Op.AT_LEAST,
}


def binary(scope: Scope, node: ast.BinOp) -> Expr:
    """``left op right``."""
    left, right = scope.infer(node.left), scope.infer(node.right)
    if isinstance(node.op, ast.BitAnd | ast.BitOr) and all(
        is_logical(x.type) for x in (left, right)
    ):
        t: Type = STATEMENT if STATEMENT in (left.type, right.type) else PROPOSITION
        op = Op.AND if isinstance(node.op, ast.BitAnd) else Op.OR
        return Operation(t, op, (coerce(left, t), coerce(right, t)))
    if isinstance(node.op, ast.Pow):
        return _power(scope, left, right)
    if type(node.op) not in _ARITHMETIC:
        raise UnsupportedError(f"the operator in `{ast.unparse(node)}` is not in the subset")
    op = _ARITHMETIC[type(node.op)]
    if op is Op.ADD and left.type == right.type == TEXT:
        return Operation(TEXT, Op.APPEND, (left, right))
    if op is Op.ADD and all(has_head(x.type, tuple, Form.SEQUENCE) for x in (left, right)):
        items = [*arguments_of(left.type), *arguments_of(right.type)]
        t = common_type(Con(Form.SEQUENCE, tuple(items[:1])), Con(tuple, tuple(items)))
        return Operation(t, Op.APPEND, (coerce(left, t), coerce(right, t)))
    t = _arithmetic_type(left.type, right.type)
    if op is Op.DIVIDE and t == INT:
        raise UnsupportedError("int / int is a host float; write Fraction(a, b), or a // b")
    if op in (Op.FLOOR_DIVIDE, Op.MODULO) and t != INT:
        raise UnsupportedError("// and % are exported for ints only; use math.floor(a / b)")
    return Operation(t, op, (promote(left, t), promote(right, t)))


def unary(scope: Scope, node: ast.UnaryOp) -> Expr:
    """``not x``, ``-x`` or ``+x``."""
    if isinstance(node.op, ast.Not):
        return Operation(PROPOSITION, Op.NOT, (condition(scope, node.operand),))
    value = scope.infer(node.operand)
    if isinstance(node.op, ast.Invert):
        raise UnsupportedError("the operator ~ is not in the subset")
    value = promote(value, _arithmetic_type(value.type, value.type))
    if isinstance(node.op, ast.UAdd):
        return value
    if isinstance(value, Literal) and not isinstance(value.value, str):
        return Literal(value.type, -value.value)
    return Operation(value.type, Op.NEGATE, (value,))


def logical(scope: Scope, node: ast.BoolOp) -> Expr:
    """``p and q`` or ``p or q``. ``not p or q`` is an implication."""
    *earlier, last = node.values
    conditions = [condition(scope, value) for value in earlier]
    result = condition(scope, last, STATEMENT)
    t = STATEMENT if result.type == STATEMENT else PROPOSITION
    for value in reversed(conditions):
        if isinstance(node.op, ast.And):
            result = Operation(t, Op.AND, (value, result))
        elif isinstance(value, Operation) and value.op is Op.NOT:
            result = Operation(t, Op.IMPLIES, (value.operands[0], result))
        else:
            result = Operation(t, Op.OR, (value, result))
    return result


def comparison(scope: Scope, node: ast.Compare) -> Expr:
    """A chain of comparisons."""
    values = [scope.infer(value) for value in (node.left, *node.comparators)]
    links = [
        _compare(scope, op, *pair) for op, pair in zip(node.ops, pairwise(values), strict=True)
    ]
    result = links.pop()
    for link in reversed(links):
        result = Operation(PROPOSITION, Op.AND, (link, result))
    return result


def has_value_equality(t: Type) -> bool:
    """Whether ``==`` on t compares whole values, in Python as in Lean."""
    if holds_functions(t) or is_static(t) or has_head(t, Form.ITERABLE) or t == STATEMENT:
        return False
    if not (isinstance(t, Con) and is_structure(t)):
        return True
    generated = getattr(getattr(t.head.__eq__, "__code__", None), "co_filename", "") == "<string>"
    return (
        generated
        and all(field.compare for field in dataclasses.fields(t.head) if field.init)
        and all(is_static(f) or has_value_equality(f) for f in fields_of(t.head).values())
    )


def need_equality(scope: Scope, t: Type) -> None:
    """Refuse unless ``==`` on t can be exported, and ask Lean for what decides it."""
    if not has_value_equality(t):
        raise UnsupportedError(f"== on {describe(t)} is not equality of values")
    if isinstance(t, Var) and t.kind is Kind.ANY:
        scope.need("DecidableEq", t)
    for part in arguments_of(t):
        if not is_static(part):
            need_equality(scope, part)


def _compare(scope: Scope, operator: ast.cmpop, left: Expr, right: Expr) -> Expr:
    if isinstance(operator, ast.In | ast.NotIn):
        members = as_list(scope, right)
        t = arguments_of(members.type)[0]
        need_equality(scope, t)
        test = Operation(PROPOSITION, Op.MEMBER, (coerce(as_data(left), t), members))
        return test if isinstance(operator, ast.In) else Operation(PROPOSITION, Op.NOT, (test,))
    if type(operator) not in _COMPARISONS:
        raise UnsupportedError("`is` compares objects, which Lean does not have; use ==")
    op = _COMPARISONS[type(operator)]
    if has_head(left.type, Form.INDEX) and left.type == right.type:
        return Operation(PROPOSITION, op, (left, right))
    if _is_number(left.type) or op not in (Op.EQUAL, Op.UNEQUAL):
        t = _arithmetic_type(left.type, right.type)
        for value in (left, right):
            _refuse_rounded_comparison(value, t)
        return Operation(PROPOSITION, op, (promote(left, t), promote(right, t)))
    if is_logical(left.type) and is_logical(right.type):
        same = Operation(PROPOSITION, Op.IFF, tuple(coerce(x, PROPOSITION) for x in (left, right)))
        return same if op is Op.EQUAL else Operation(PROPOSITION, Op.NOT, (same,))
    t = common_type(left.type, right.type)
    need_equality(scope, t)
    return Operation(PROPOSITION, op, (coerce(left, t), coerce(right, t)))


def _refuse_rounded_comparison(value: Expr, t: Type) -> None:
    held_exactly = isinstance(value, Literal) and value.value in (-1, 0, 1)
    if is_scalar(t) and not is_field(t) and value.type != t and not held_exactly:
        raise UnsupportedError(
            "Python compares a float with an exact number exactly, and Lean would round it first; "
            "convert the number, as in numbers_of(x)(2)"
        )


def _power(scope: Scope, base: Expr, exponent: Expr) -> Expr:
    if not is_integer(exponent.type) or not (is_integer(base.type) or base.type == RATIONAL):
        raise UnsupportedError("** is exported for an int or a Fraction to an int power only")
    if base.type == RATIONAL:
        return Operation(RATIONAL, Op.POWER, (base, coerce(exponent, INT)))
    if not is_natural(scope, exponent):
        raise UnsupportedError(
            "an int to a negative power is a host float, and this exponent may be negative; "
            "write Fraction(a) ** k, or a ** max(k, 0)"
        )
    return Operation(INT, Op.POWER, (coerce(base, INT), coerce(exponent, INT)))


def _is_number(t: Type) -> bool:
    return is_integer(t) or t == RATIONAL or is_scalar(t)


def _arithmetic_type(left: Type, right: Type) -> Type:
    for t in (left, right):
        if not _is_number(t):
            hint = "; use the library's functions, or vec(…)" if has_head(t, Vec, Mat) else ""
            hint = "; convert it with int(…)" if is_logical(t) else hint
            raise UnsupportedError(f"{describe(t)} has no arithmetic or order in Lean{hint}")
    if is_scalar(left) and is_scalar(right) and left != right:
        raise UnsupportedError(
            f"this mixes two number systems, {describe(left)} and {describe(right)}"
        )
    scalars = [t for t in (left, right) if is_scalar(t)]
    return scalars[0] if scalars else RATIONAL if RATIONAL in (left, right) else INT
