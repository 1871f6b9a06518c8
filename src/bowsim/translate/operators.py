"""Python's operators, comparisons and subscripts, on operands that are typed already."""

import ast
import dataclasses
from collections.abc import Sequence

from bowsim.core import types as ty
from bowsim.core.types import EXACT, INT, PROPOSITION, RATIONAL, STATEMENT, TEXT, Listing, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.builtins.row import Builtin
from bowsim.ir.coercions import as_number, coerce, promote
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Literal, Operation
from bowsim.ir.typerules import is_exact, is_integer, is_listed, is_logical, is_scalar
from bowsim.translate.calls import attribute, special_method
from bowsim.translate.iteration import as_list, generated_from, item_type
from bowsim.translate.scope import Scope
from bowsim.translate.table import look_up

_BINARY: dict[type, tuple[str, str]] = {
    ast.Add: ("+", "add"),
    ast.Sub: ("-", "sub"),
    ast.Mult: ("*", "mul"),
    ast.Div: ("/", "truediv"),
    ast.Pow: ("**", "pow"),
    ast.FloorDiv: ("//", "floordiv"),
    ast.Mod: ("%", "mod"),
    ast.MatMult: ("@", "matmul"),
    ast.BitAnd: ("&", "and"),
    ast.BitOr: ("|", "or"),
    ast.BitXor: ("^", "xor"),
    ast.LShift: ("<<", "lshift"),
    ast.RShift: (">>", "rshift"),
}
_UNARY: dict[type, str] = {ast.USub: "__neg__", ast.UAdd: "__pos__", ast.Invert: "__invert__"}
_ARITHMETIC = {
    row.python: row
    for row in (op.ADD, op.SUBTRACT, op.MULTIPLY, op.DIVIDE, op.FLOOR_DIVIDE, op.MODULO)
}
_COMPARISONS: dict[type, Builtin] = {
    ast.Eq: op.EQUAL,
    ast.NotEq: op.UNEQUAL,
    ast.Lt: op.LESS,
    ast.LtE: op.AT_MOST,
    ast.Gt: op.GREATER,
    ast.GtE: op.AT_LEAST,
}
_ORDERS = {
    op.LESS: ("__lt__", "__gt__"),
    op.AT_MOST: ("__le__", "__ge__"),
    op.GREATER: ("__gt__", "__lt__"),
    op.AT_LEAST: ("__ge__", "__le__"),
}


def binary(scope: Scope, operator: ast.operator, left: Expr, right: Expr, checked: bool) -> Expr:
    """``left op right``. ``checked`` says that Python raises if the result is a host float."""
    symbol, word = _BINARY[type(operator)]
    own = special_method(scope, left, f"__{word}__", right)
    if own := own or special_method(scope, right, f"__r{word}__", left):
        return own
    if symbol in "&|^" and is_logical(left.type) and is_logical(right.type):
        return _connective(symbol, left, right)
    if symbol == "+" and left.type == right.type == TEXT:
        return Operation(TEXT, op.APPEND, (left, right))
    if symbol == "+" and _is_sequence(left.type) and _is_sequence(right.type):
        return concatenation(left, right)
    for listed, count in ((left, right), (right, left)):
        if symbol == "*" and _is_sequence(listed.type) and is_integer(count.type):
            listed = as_list(listed)
            return Operation(listed.type, op.REPEAT, (listed, coerce(count, INT)))
    left, right = as_number(left), as_number(right)
    if symbol == "**":
        return power(scope, left, right, checked)
    if row := _ARITHMETIC.get(f"a {symbol} b"):
        return arithmetic(row, left, right, checked)
    if symbol in ("<<", ">>") and is_integer(left.type) and is_integer(right.type):
        scale = Operation(INT, op.POWER, (Literal(INT, 2), coerce(right, INT)))
        return arithmetic(op.MULTIPLY if symbol == "<<" else op.FLOOR_DIVIDE, left, scale)
    return look_up(f"a {symbol} b", symbol, left, right)


def arithmetic(row: Builtin, left: Expr, right: Expr, checked: bool = False) -> Expr:
    """One of + − × / // %."""
    t = arithmetic_type(left.type, right.type)
    if row is op.DIVIDE and t == INT:
        raise UnsupportedError("int / int is a host float; write Fraction(a, b), or a // b")
    if row is op.DIVIDE and t == EXACT:
        if not checked and not _is_mean(left, right):
            raise UnsupportedError(
                "this may be int / int, which is a host float; put one side in Fraction(…)"
            )
        t = RATIONAL
    left, right = promote(left, t), promote(right, t)
    if row not in (op.FLOOR_DIVIDE, op.MODULO) or t == INT:
        return Operation(t, row, (left, right))
    if is_scalar(t):
        raise UnsupportedError(
            f"// and % are exported for ints and Fractions, not {ty.describe(t)}"
        )
    quotient = Operation(INT, op.FLOOR, (Operation(t, op.DIVIDE, (left, right)),))
    if row is op.FLOOR_DIVIDE:
        return quotient
    return arithmetic(op.SUBTRACT, left, arithmetic(op.MULTIPLY, right, quotient))


def power(scope: Scope, base: Expr, exponent: Expr, checked: bool) -> Expr:
    """``base ** exponent``."""
    if not is_integer(exponent.type) or not is_exact(base.type):
        hint = "; on scalars use x * x, or product(…)" if is_scalar(base.type) else ""
        raise UnsupportedError(f"** is exported for an int or a Fraction to an int power{hint}")
    t, exponent = arithmetic_type(base.type, INT), coerce(exponent, INT)
    if t != RATIONAL and not checked and not scope.signs.is_natural(exponent):
        raise UnsupportedError(
            "an int to a negative power is a host float, and this exponent may be negative; "
            "rule that out first, as in premise(k >= 0), or write Fraction(a) ** k"
        )
    return Operation(t, op.POWER, (promote(base, t), exponent))


def concatenation(left: Expr, right: Expr) -> Expr:
    """Two tuples, or two lists, end to end."""
    if isinstance(left.type, ty.TupleType) and isinstance(right.type, ty.TupleType):
        return co.tuple_of([*co.items(left), *co.items(right)])
    if co.is_tuple(left.type) != co.is_tuple(right.type):
        raise UnsupportedError("a list and a tuple cannot be joined; convert one with tuple(…)")
    item = co.shared_type([*ty.parts(left.type), *ty.parts(right.type)])
    t = ty.ListType(item, Listing.TUPLE if co.is_tuple(left.type) else Listing.LIST)
    return Operation(t, op.APPEND, (coerce(left, t), coerce(right, t)))


def unary(scope: Scope, operator: ast.unaryop, value: Expr) -> Expr:
    """``-x``, ``+x`` or ``~x``."""
    if own := special_method(scope, value, _UNARY[type(operator)]):
        return own
    value = as_number(value)
    value = promote(value, arithmetic_type(value.type, value.type))
    if isinstance(operator, ast.UAdd):
        return value
    if isinstance(operator, ast.Invert):
        return arithmetic(op.SUBTRACT, Literal(INT, -1), coerce(value, INT))
    if isinstance(value, Literal) and not isinstance(value.value, str):
        return Literal(value.type, -value.value)
    return Operation(value.type, op.NEGATE, (value,))


def truth(value: Expr, wanted: Type = PROPOSITION) -> Expr:
    """A value in the place of a condition."""
    if value.type == STATEMENT and wanted != STATEMENT:
        raise UnsupportedError(
            "a statement over an infinite domain cannot be decided: put it last, or use &"
        )
    if not is_logical(value.type) and value.type != ty.REFUSED:
        found = ty.describe(value.type)
        raise UnsupportedError(f"the truthiness of {found} has no meaning in Lean; compare it")
    return coerce(value, wanted)


def logical(is_and: bool, conditions: Sequence[Expr]) -> Expr:
    """``p and q`` or ``p or q``. ``not p or q`` is an implication."""
    *earlier, result = conditions
    t = STATEMENT if result.type == STATEMENT else PROPOSITION
    for value in reversed(earlier):
        if not is_and and isinstance(value, Operation) and value.builtin is op.NOT:
            result = Operation(t, op.IMPLIES, (value.operands[0], result))
        else:
            result = Operation(t, op.AND if is_and else op.OR, (value, result))
    return result


def comparison(scope: Scope, operator: ast.cmpop, left: Expr, right: Expr) -> Expr:
    """One link of a chain of comparisons."""
    if isinstance(operator, ast.In | ast.NotIn):
        test = _membership(scope, co.as_data(left), right)
        return test if isinstance(operator, ast.In) else co.negation(test)
    if type(operator) not in _COMPARISONS:
        raise UnsupportedError("`is` compares objects, which Lean does not have; use ==")
    return compare(scope, _COMPARISONS[type(operator)], left, right)


def compare(scope: Scope, row: Builtin, left: Expr, right: Expr) -> Expr:
    """One equation or inequality."""
    if isinstance(left.type, ty.IndexType) and left.type == right.type:
        return Operation(PROPOSITION, row, (left, right))
    if is_logical(left.type) and is_logical(right.type) and row not in _ORDERS:
        same = Operation(PROPOSITION, op.IFF, (truth(left), truth(right)))
        return same if row is op.EQUAL else co.negation(same)
    left, right = as_number(left), as_number(right)
    if rules.is_number(left.type):
        t = arithmetic_type(left.type, right.type)
        for value in (left, right):
            _refuse_rounded_comparison(value, t)
        return Operation(PROPOSITION, row, (promote(left, t), promote(right, t)))
    if row in _ORDERS:
        return _order(scope, row, left, right)
    t = _comparable(co.common_type(left.type, right.type))
    return Operation(PROPOSITION, row, (coerce(left, t), coerce(right, t)))


def subscript(scope: Scope, value: Expr, index: Expr) -> Expr:
    """``value[index]``."""
    if own := special_method(scope, value, "__getitem__", index):
        return own
    t, shape = value.type, rules.vector_shape(value.type)
    if not (shape or isinstance(t, ty.TupleType | ty.ListType)):
        raise UnsupportedError(f"{ty.describe(t)} cannot be indexed in Lean")
    if not is_integer(index.type):
        raise UnsupportedError(f"an index is an int, not {ty.describe(index.type)}")
    if isinstance(index, Literal) and int(index.value) < 0:
        raise UnsupportedError("a negative index is not in the subset; write xs[len(xs) - 1]")
    if shape:  # A vector refuses an index that is out of range, so Lean may do as it likes.
        own_index = ty.IndexType(shape[0])
        place = index if index.type == own_index else promote(coerce(index, INT), own_index)
        return ir.Apply(shape[1], value, (place,))
    if not (isinstance(t, ty.TupleType) and isinstance(index, Literal)):
        listed = as_list(value)
        return Operation(item_type(listed), op.ITEM, (listed, coerce(index, INT)))
    if int(index.value) >= len(t.items):
        raise UnsupportedError(f"{ty.describe(t)} has no item {index.value}")
    return _selected(scope, value, slice(int(index.value), int(index.value) + 1))[0]


def sliced(scope: Scope, value: Expr, *bounds: Expr | None) -> Expr:
    """``value[start:stop:step]``."""
    start, stop, step = bounds = tuple(x and coerce(x, INT) for x in bounds)
    if not _is_sequence(value.type):
        hint = "; build the part with vec(…)" if rules.vector_shape(value.type) else ""
        raise UnsupportedError(f"{ty.describe(value.type)} cannot be sliced in Lean{hint}")
    if isinstance(value.type, ty.TupleType) and all(isinstance(x, Literal | None) for x in bounds):
        fixed = slice(*(int(x.value) if isinstance(x, Literal) else None for x in bounds))
        if fixed.step != 0:
            return co.tuple_of(_selected(scope, value, fixed))
    listed = as_list(value)
    if step == Literal(INT, -1) and not (start or stop):
        return Operation(listed.type, op.REVERSE, (listed,))
    if step:
        raise UnsupportedError("the one slice with a step is [::-1]; index by a range(…) instead")
    if stop:
        return Operation(listed.type, op.SLICE, (listed, start or Literal(INT, 0), stop))
    return Operation(listed.type, op.FROM, (listed, start)) if start else listed


def arithmetic_type(left: Type, right: Type) -> Type:
    """The type in which Python does arithmetic on values of two types."""
    for t in (left, right):
        if not rules.is_number(t):
            hint = "; use the library's functions, or vec(…)" if rules.vector_shape(t) else ""
            raise UnsupportedError(f"{ty.describe(t)} has no arithmetic or order in Lean{hint}")
    if is_scalar(left) and is_scalar(right) and left != right:
        both = f"{ty.describe(left)} and {ty.describe(right)}"
        raise UnsupportedError(f"this mixes two number systems, {both}")
    scalars = [t for t in (left, right) if is_scalar(t)]
    return [*scalars, *(t for t in (RATIONAL, EXACT) if t in (left, right)), INT][0]


def _selected(scope: Scope, value: Expr, part: slice) -> tuple[Expr, ...]:
    kept = co.items(value)[part]
    if isinstance(value, ir.Display) or not kept:
        scope.discard(x for x in co.items(value) or [value] if x not in kept)
    return kept


def _is_sequence(t: Type) -> bool:
    return co.is_tuple(t) or is_listed(t, Listing.LIST)


def _connective(symbol: str, left: Expr, right: Expr) -> Expr:
    t = STATEMENT if STATEMENT in (left.type, right.type) else PROPOSITION
    operands = (coerce(left, t), coerce(right, t))
    if symbol != "&" and t == STATEMENT:
        raise UnsupportedError("statements over an infinite domain are joined with & only")
    if symbol == "^":
        return co.negation(Operation(t, op.IFF, operands))
    return Operation(t, op.AND if symbol == "&" else op.OR, operands)


def _is_mean(left: Expr, right: Expr) -> bool:
    """Whether this is a sum of Fractions over their count, which is 0 / 0 if the sum is an int."""
    match left, right:
        case Operation(_, op.SUM, (terms,)), Operation(_, op.LENGTH, (counted,)):
            clauses = terms.clauses if isinstance(terms, ir.Comprehension) else ()
            sources = [(c.source, c.condition) for c in clauses] or [(terms, None)]
            return item_type(terms) == RATIONAL and sources == [(counted, None)]
    return False


def _comparable(t: Type) -> Type:
    if not rules.has_value_equality(t):
        raise UnsupportedError(f"== on {ty.describe(t)} is not equality of values")
    return t


def _membership(scope: Scope, value: Expr, holder: Expr) -> Expr:
    if own := special_method(scope, holder, "__contains__", value):
        return truth(own)
    if holder.type == ty.TupleType(()):
        scope.discard([value])
        return co.FALSE
    t = item_type(members := as_list(holder))
    if value.type != t and (rules.is_number(t) or t == ty.BOOL):
        each = generated_from(scope, members)
        same = compare(scope, op.EQUAL, value, each.element)
        return ir.Quantifier(PROPOSITION, False, each.clauses, same)
    return Operation(PROPOSITION, op.MEMBER, (coerce(value, _comparable(t)), members))


def _order(scope: Scope, row: Builtin, left: Expr, right: Expr) -> Expr:
    """The order of dataclasses, and the lexicographic order of strings and of exact numbers."""
    (method, reflected), t = _ORDERS[row], left.type
    if (
        isinstance(t, ty.StructureType)
        and t == right.type
        and rules.is_generated(getattr(t.cls, method))
    ):
        names = [field.name for field in dataclasses.fields(t.cls) if field.compare]
        fields = (co.tuple_of([attribute(scope, x, name) for name in names]) for x in (left, right))
        return _order(scope, row, *fields)
    own = special_method(scope, left, method, right)
    if own := own or special_method(scope, right, reflected, left):
        return truth(own)
    t = co.common_type(left.type, right.type)
    if isinstance(t, ty.TupleType) and all(map(is_exact, t.items)):
        t = ty.ListType(co.shared_type(t.items or [EXACT]), Listing.TUPLE)
    if t != TEXT and not (is_listed(t, Listing.TUPLE, Listing.LIST) and is_exact(t.item)):
        raise UnsupportedError(f"{ty.describe(left.type)} has no order in Lean")
    return Operation(PROPOSITION, row, (coerce(left, t), coerce(right, t)))


def _refuse_rounded_comparison(value: Expr, t: Type) -> None:
    held_exactly = isinstance(value, Literal) and value.value in (-1, 0, 1)
    if is_scalar(t) and not rules.is_field(t) and value.type != t and not held_exactly:
        raise UnsupportedError(
            "Python compares a float with an exact number exactly, and Lean would round it first; "
            "convert the number, as in numbers_of(x)(2)"
        )
