"""Python's arithmetic and logical operators."""

import ast

from bowsim.core.matrices import Mat
from bowsim.core.types import INT, RATIONAL, STATEMENT, TEXT, Con, Form, Type, describe
from bowsim.core.vectors import Vec
from bowsim.translate.coercions import as_number, coerce, condition, items, promote, shared_type
from bowsim.translate.iteration import as_list
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.signs import assume, is_natural
from bowsim.translate.standard import standard_call
from bowsim.translate.tree import Comprehension, Expr, Literal, Op, Operation
from bowsim.translate.typerules import (
    EXACT,
    PROPOSITION,
    arguments_of,
    has_head,
    is_exact,
    is_integer,
    is_logical,
    is_number,
    is_scalar,
)

_ARITHMETIC: dict[type, Op] = {
    ast.Add: Op.ADD,
    ast.Sub: Op.SUBTRACT,
    ast.Mult: Op.MULTIPLY,
    ast.Div: Op.DIVIDE,
    ast.FloorDiv: Op.FLOOR_DIVIDE,
    ast.Mod: Op.MODULO,
}
_BITWISE: dict[type, str] = {ast.BitAnd: "And", ast.BitOr: "Or", ast.BitXor: "Xor"}
_SEQUENCES = (tuple, Form.SEQUENCE, list)


def binary(scope: Scope, node: ast.BinOp, left: Expr, right: Expr) -> Expr:
    """``left op right``."""
    kind = type(node.op)
    if kind in _BITWISE and is_logical(left.type) and is_logical(right.type):
        return _connective(kind, left, right)
    if kind is ast.Add and left.type == right.type == TEXT:
        return Operation(TEXT, Op.APPEND, (left, right))
    if kind is ast.Add and all(has_head(x.type, *_SEQUENCES) for x in (left, right)):
        return concatenation(left, right)
    for listed, count in ((left, right), (right, left)):
        if kind is ast.Mult and has_head(listed.type, *_SEQUENCES) and is_integer(count.type):
            listed = as_list(scope, listed)
            return standard_call("repeat", "listRepeat", listed.type, listed, coerce(count, INT))
    left, right = as_number(left), as_number(right)
    if kind is ast.Pow:
        return power(scope, node, left, right)
    if kind in _ARITHMETIC:
        return arithmetic(_ARITHMETIC[kind], left, right, node in scope.body.result_checked)
    if kind is ast.MatMult or not (is_integer(left.type) and is_integer(right.type)):
        raise UnsupportedError(f"the operator in `{ast.unparse(node)}` is not in the subset")
    left, right = coerce(left, INT), coerce(right, INT)
    if kind in _BITWISE:
        return standard_call(_BITWISE[kind].lower(), f"int{_BITWISE[kind]}", INT, left, right)
    scale = Operation(INT, Op.POWER, (Literal(INT, 2), right))  # Python refuses a negative shift
    return Operation(INT, Op.MULTIPLY if kind is ast.LShift else Op.FLOOR_DIVIDE, (left, scale))


def arithmetic(op: Op, left: Expr, right: Expr, checked: bool = False) -> Expr:
    """One of + − × / // %. ``checked`` says that Python raises if the result is a host float."""
    t = arithmetic_type(left.type, right.type)
    if op is Op.DIVIDE and t == INT:
        raise UnsupportedError("int / int is a host float; write Fraction(a, b), or a // b")
    if op is Op.DIVIDE and t == EXACT:
        if not checked and not _is_mean(left, right):
            raise UnsupportedError(
                "this may be int / int, which is a host float; put one side in Fraction(…)"
            )
        t = RATIONAL
    if op not in (Op.FLOOR_DIVIDE, Op.MODULO) or t == INT:
        return Operation(t, op, (promote(left, t), promote(right, t)))
    if is_scalar(t):
        raise UnsupportedError(f"// and % are exported for ints and Fractions, not {describe(t)}")
    left, right = promote(left, t), promote(right, t)
    quotient = Operation(INT, Op.FLOOR, (Operation(t, Op.DIVIDE, (left, right)),))
    if op is Op.FLOOR_DIVIDE:
        return quotient
    return arithmetic(Op.SUBTRACT, left, arithmetic(Op.MULTIPLY, right, quotient))


def power(scope: Scope, node: ast.expr, base: Expr, exponent: Expr) -> Expr:
    """``base ** exponent``."""
    if not is_integer(exponent.type) or not is_exact(base.type):
        hint = "; on scalars use x * x, or product(…)" if is_scalar(base.type) else ""
        raise UnsupportedError(f"** is exported for an int or a Fraction to an int power{hint}")
    t, exponent = arithmetic_type(base.type, INT), coerce(exponent, INT)
    if t != RATIONAL and node not in scope.body.result_checked and not is_natural(scope, exponent):
        raise UnsupportedError(
            "an int to a negative power is a host float, and this exponent may be negative; "
            "rule that out first, as in premise(k >= 0), or write Fraction(a) ** k"
        )
    return Operation(t, Op.POWER, (promote(base, t), exponent))


def concatenation(left: Expr, right: Expr) -> Expr:
    """Two tuples, or two lists, end to end."""
    if has_head(left.type, tuple) and has_head(right.type, tuple):
        t = Con(tuple, (*left.type.args, *right.type.args))
        return Operation(t, Op.TUPLE, (*items(left), *items(right)))
    if has_head(left.type, list) != has_head(right.type, list):
        raise UnsupportedError("a list and a tuple cannot be joined; convert one with tuple(…)")
    item = shared_type([*arguments_of(left.type), *arguments_of(right.type)])
    t = Con(list if has_head(left.type, list) else Form.SEQUENCE, (item,))
    return Operation(t, Op.APPEND, (coerce(left, t), coerce(right, t)))


def unary(node: ast.UnaryOp, value: Expr) -> Expr:
    """``-x``, ``+x`` or ``~x``."""
    value = as_number(value)
    value = promote(value, arithmetic_type(value.type, value.type))
    if isinstance(node.op, ast.UAdd):
        return value
    if isinstance(node.op, ast.Invert):
        return arithmetic(Op.SUBTRACT, Literal(INT, -1), coerce(value, INT))
    if isinstance(value, Literal) and not isinstance(value.value, str):
        return Literal(value.type, -value.value)
    return Operation(value.type, Op.NEGATE, (value,))


def logical(scope: Scope, node: ast.BoolOp) -> Expr:
    """``p and q`` or ``p or q``. ``not p or q`` is an implication."""
    *earlier, last = node.values
    conditions = []
    for operand in earlier:
        conditions.append(condition(scope, operand))
        scope = assume(scope, conditions[-1], isinstance(node.op, ast.And))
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


def arithmetic_type(left: Type, right: Type) -> Type:
    """The type in which Python does arithmetic on values of two types."""
    for t in (left, right):
        if not is_number(t):
            hint = "; use the library's functions, or vec(…)" if has_head(t, Vec, Mat) else ""
            raise UnsupportedError(f"{describe(t)} has no arithmetic or order in Lean{hint}")
    if is_scalar(left) and is_scalar(right) and left != right:
        raise UnsupportedError(
            f"this mixes two number systems, {describe(left)} and {describe(right)}"
        )
    scalars = [t for t in (left, right) if is_scalar(t)]
    return [*scalars, *(t for t in (RATIONAL, EXACT) if t in (left, right)), INT][0]


def _connective(kind: type, left: Expr, right: Expr) -> Expr:
    t: Type = STATEMENT if STATEMENT in (left.type, right.type) else PROPOSITION
    operands = (coerce(left, t), coerce(right, t))
    if kind is ast.BitAnd:
        return Operation(t, Op.AND, operands)
    if t == STATEMENT:
        raise UnsupportedError("statements over an infinite domain are joined with & only")
    if kind is ast.BitOr:
        return Operation(t, Op.OR, operands)
    return Operation(t, Op.NOT, (Operation(t, Op.IFF, operands),))


def _is_mean(left: Expr, right: Expr) -> bool:
    """Whether this is a sum of Fractions over their count, which is 0 / 0 if the sum is an int."""
    match left, right:
        case Operation(op=Op.SUM, operands=(terms,)), Operation(op=Op.LENGTH, operands=(counted,)):
            if arguments_of(terms.type) != (RATIONAL,):
                return False
            if isinstance(terms, Comprehension):
                return [(c.source, c.condition) for c in terms.clauses] == [(counted, None)]
            return terms == counted
    return False
