"""Python's operators, comparisons and subscripts, on operands that are typed already."""

import ast
import dataclasses

from bowsim.core import types as ty
from bowsim.core.types import EXACT, INT, PROPOSITION, RATIONAL, STATEMENT, TEXT, Listing, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.builtins.needs import meets
from bowsim.ir.builtins.row import Builtin
from bowsim.ir.coercions import as_number, coerce, promote
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Literal, Operation
from bowsim.ir.typerules import is_exact, is_integer, is_listed, is_logical, is_scalar
from bowsim.ir.values import plain_constant
from bowsim.passes import effects
from bowsim.passes.purify import total
from bowsim.translate.calls import attribute, special_method
from bowsim.translate.conditions import is_instance, negated, truth
from bowsim.translate.iteration import as_list, generated_from, item_type
from bowsim.translate.scope import Scope
from bowsim.translate.table import operate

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
_ONE = Literal(INT, 1)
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
    left, right = co.present(left), co.present(right)
    if symbol in "&|^-":
        left, right = _keys_as_sets(scope, left, right)
    if symbol in "&|^" and is_logical(left.type) and is_logical(right.type):
        return _connective(symbol, left, right)
    if symbol == "+" and left.type == right.type == TEXT:
        return Operation(TEXT, op.APPEND, (left, right))
    if symbol == "+" and _is_sequence(left.type) and _is_sequence(right.type):
        return concatenation(left, right)
    left, right = as_number(left), as_number(right)
    for listed, count in ((left, right), (right, left)):
        if symbol == "*" and _is_sequence(listed.type) and is_integer(count.type):
            listed = as_list(listed)
            return Operation(listed.type, op.REPEAT, (listed, coerce(count, INT)))
    if symbol == "%" and left.type == TEXT:
        raise UnsupportedError("% on a string is not in the subset; use an f-string")
    if left.type == TEXT or right.type == TEXT or isinstance(left.type, ty.SetType | ty.DictType):
        return operate(scope, f"a {symbol} b", left, right)
    if symbol == "**":
        return power(scope, left, right, checked)
    if row := _ARITHMETIC.get(f"a {symbol} b"):
        return arithmetic(row, left, right, checked)
    if symbol in ("<<", ">>") and is_integer(left.type) and is_integer(right.type):
        operands = coerce(left, INT), coerce(right, INT)
        shift = Operation(INT, op.SHIFT_LEFT if symbol == "<<" else op.SHIFT_RIGHT, operands)
        return total(shift) if scope.signs.is_natural(operands[1]) else shift
    return operate(scope, f"a {symbol} b", left, right)


def form_of(word: str) -> ast.operator | None:
    """The operator that a function of the module ``operator`` stands for."""
    return next((form() for form, (_, own) in _BINARY.items() if own == word.rstrip("_")), None)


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
    if scope.signs.is_natural(exponent):
        return Operation(t, op.POWER, (promote(base, t), exponent))
    if t == EXACT and not checked:
        raise UnsupportedError(
            "an int to a negative power is a host float, and this exponent may be negative; "
            "rule that out first, as in premise(k >= 0), or write Fraction(a) ** k"
        )
    row = op.RATIONAL_POWER if t != INT else op.CHECKED_POWER if checked else op.INT_POWER
    return Operation(t, row, (promote(base, t), exponent))


def concatenation(left: Expr, right: Expr) -> Expr:
    """Two tuples, or two lists, end to end."""
    if isinstance(left.type, ty.TupleType) and isinstance(right.type, ty.TupleType):
        return co.tuple_of([*co.items(left), *co.items(right)])
    listing, other = (getattr(x.type, "listing", Listing.TUPLE) for x in (left, right))
    if listing is not other:
        raise UnsupportedError(
            f"a {listing.value} and a {other.value} cannot be joined; convert one"
        )
    item = co.shared_type([*ty.parts(left.type), *ty.parts(right.type)])
    t = ty.ListType(item, listing)
    return Operation(t, op.APPEND, (coerce(left, t), coerce(right, t)))


def unary(scope: Scope, operator: ast.unaryop, value: Expr) -> Expr:
    """``-x``, ``+x`` or ``~x``."""
    if own := special_method(scope, value, _UNARY[type(operator)]):
        return own
    value = as_number(co.present(value))
    if isinstance(value.type, ty.DictType):
        return operate(scope, "+a" if isinstance(operator, ast.UAdd) else "-a", value)
    value = promote(value, arithmetic_type(value.type, value.type))
    if isinstance(operator, ast.UAdd):
        return value
    if isinstance(operator, ast.Invert):
        return arithmetic(op.SUBTRACT, Literal(INT, -1), coerce(value, INT))
    if isinstance(value, Literal) and not isinstance(value.value, str):
        return Literal(value.type, -value.value)
    return Operation(value.type, op.NEGATE, (value,))


def comparison(scope: Scope, operator: ast.cmpop, left: Expr, right: Expr) -> Expr:
    """One link of a chain of comparisons."""
    if isinstance(operator, ast.In | ast.NotIn):
        test = _membership(scope, co.as_data(left), right)
        return test if isinstance(operator, ast.In) else co.negation(test)
    if isinstance(operator, ast.Is | ast.IsNot):
        operands = [rules.alternatives(x.type) for x in (left, right)]
        is_single = [
            all(t in (ty.NONE, ty.BOOL, PROPOSITION) or isinstance(t, ty.EnumType) for t in x)
            for x in operands
        ]
        if not (all(is_single) or [ty.NONE] in operands):
            raise UnsupportedError("`is` compares objects, which Lean does not have; use ==")
        operator = ast.Eq() if isinstance(operator, ast.Is) else ast.NotEq()
    return compare(scope, _COMPARISONS[type(operator)], left, right)


def compare(scope: Scope, row: Builtin, left: Expr, right: Expr) -> Expr:
    """One equation or inequality."""
    if isinstance(left.type, ty.IndexType) and left.type == right.type:
        return Operation(PROPOSITION, row, (left, right))
    if is_logical(left.type) and is_logical(right.type) and row not in _ORDERS:
        same = Operation(PROPOSITION, op.IFF, (truth(scope, left), truth(scope, right)))
        return same if row is op.EQUAL else co.negation(same)
    if row in _ORDERS:
        left, right = co.present(left), co.present(right)
    if all(rules.is_number(as_number(x).type) for x in (left, right)):
        left, right = as_number(left), as_number(right)
        t = arithmetic_type(left.type, right.type)
        for value in (left, right):
            _refuse_rounded_comparison(value, t)
        return Operation(PROPOSITION, row, (promote(left, t), promote(right, t)))
    return (_order if row in _ORDERS else _equal)(scope, row, *_keys_as_sets(scope, left, right))


def subscript(scope: Scope, value: Expr, index: Expr) -> Expr:
    """``value[index]``."""
    value = co.present(value)
    if own := special_method(scope, value, "__getitem__", index):
        return own
    t, shape = value.type, rules.vector_shape(value.type)
    if isinstance(t, ty.DictType) and t.default is not None:
        return operate(scope, "a.setdefault", value, index, plain_constant(t.default))
    if not (shape or isinstance(t, ty.TupleType | ty.ListType)):
        return operate(scope, "a[b]", value, index)
    index = as_number(co.present(index))
    if not is_integer(index.type) or is_listed(co.ordered(value).type, Listing.ITERABLE):
        raise UnsupportedError(f"{ty.describe(t)} cannot be indexed by {ty.describe(index.type)}")
    if shape:  # A vector refuses an index that is out of range, so Lean may do as it likes.
        if isinstance(index, Literal) and index.value < 0:
            raise UnsupportedError("a vector has no negative index; write v[len(v) - 1]")
        own_index = ty.IndexType(shape[0])
        place = index if index.type == own_index else promote(coerce(index, INT), own_index)
        return ir.Apply(shape[1], value, (place,))
    if not (isinstance(t, ty.TupleType) and isinstance(index, Literal)):
        listed = as_list(value)
        return Operation(item_type(listed), op.ITEM, (listed, coerce(index, INT)))
    if not -len(t.items) <= index.value < len(t.items):
        raise UnsupportedError(f"{ty.describe(t)} has no item {index.value}")
    return scope.view(_selected(scope, value, slice(index.value, index.value + 1 or None))[0])


def sliced(scope: Scope, value: Expr, *bounds: Expr | None) -> Expr:
    """``value[start:stop:step]``."""
    start, stop, step = bounds = slice_bounds(*bounds)
    t = (value := co.ordered(co.present(value))).type
    if not (_is_sequence(t) or t == TEXT or is_listed(t, Listing.RANGE, Listing.SEQUENCE)):
        hint = "; build the part with vec(…)" if rules.vector_shape(t) else ""
        raise UnsupportedError(f"{ty.describe(t)} cannot be sliced{hint}")
    if isinstance(t, ty.TupleType) and all(isinstance(x, Literal | None) for x in bounds):
        fixed = slice(*(x.value if isinstance(x, Literal) else None for x in bounds))
        if fixed.step != 0:
            return co.tuple_of(_selected(scope, value, fixed))
    listed = value if t == TEXT else as_list(value)
    if step == Literal(INT, -1) and not (start or stop):
        key, row, operands = "a[::-1]", op.REVERSE, list[Expr]()
    elif step or any(x and x.type != INT for x in bounds):
        return operate(scope, "a[b:c:d]", listed, start or co.NONE, stop or co.NONE, step or _ONE)
    elif stop:
        key, row, operands = "a[b:c]", op.SLICE, [start or Literal(INT, 0), stop]
    elif start:
        key, row, operands = "a[b:]", op.FROM, [start]
    else:
        return Operation(listed.type, op.COPY, (listed,)) if rules.is_mutable(t) else listed
    if t == TEXT:
        return operate(scope, key, listed, *operands)
    return Operation(listed.type, row, (listed, *operands))


def slice_bounds(*bounds: Expr | None) -> tuple[Expr | None, ...]:
    """The parts of a slice, each an int, an optional int, or absent."""
    given = (None if x is None or x == co.NONE else as_number(x) for x in bounds)
    return tuple(x and (x if x.type == ty.OptionType(INT) else coerce(x, INT)) for x in given)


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


def once(value: Expr) -> Expr:
    """A value that is compared with each item of a list, and that Python evaluates just once."""
    is_plain = effects.is_inert(value) and not any(
        isinstance(x, ir.Call | ir.Apply) for x in ir.walk(value)
    )
    value = value if is_plain else co.as_data(value)
    return value if is_plain else Operation(value.type, op.ONCE, (value,))


def _selected(scope: Scope, value: Expr, part: slice) -> tuple[Expr, ...]:
    kept = co.items(value)[part]
    if isinstance(value, ir.Display) or not kept:
        scope.discard(x for x in co.items(value) or [value] if x not in kept)
    return kept


def _is_sequence(t: Type) -> bool:
    return co.is_tuple(t) or is_listed(t, Listing.LIST, Listing.BYTES)


def _keys_as_sets(scope: Scope, left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """Beside a set or another such view, a dict's ``keys()`` act as a set."""

    def is_keys(x: Expr) -> bool:
        return isinstance(x, Operation) and x.builtin.name == "a.keys"

    if not all(is_keys(x) or isinstance(x.type, ty.SetType) for x in (left, right)):
        return left, right
    if is_keys(left):  # What a callee changes is not known yet.
        given = (x for e in ir.walk(right) if isinstance(e, ir.Call) for x in e.arguments)
        has_dict = any(isinstance(t, ty.DictType) for x in given for t in ty.within(x.type))
        if has_dict or effects.may_change(right):
            raise UnsupportedError("keys() would see a change by the right side; take two lines")
        left = operate(scope, set, left)
    return left, operate(scope, set, right) if is_keys(right) else right


def _connective(symbol: str, left: Expr, right: Expr) -> Expr:
    t = STATEMENT if STATEMENT in (left.type, right.type) else PROPOSITION
    operands = (coerce(left, t), coerce(right, t))
    if symbol != "&" and t == STATEMENT:
        raise UnsupportedError("statements over an infinite domain are joined with & only")
    if symbol == "^":
        return co.negation(Operation(t, op.IFF, operands))
    return Operation(t, op.AND if symbol == "&" else op.OR, operands, is_strict=True)


def _is_mean(left: Expr, right: Expr) -> bool:
    """Whether this is a sum of Fractions over their count, which is 0 / 0 if the sum is an int."""
    match left, right:
        case Operation(_, op.SUM, (terms,)), Operation(_, op.LENGTH, (counted,)):
            clauses = terms.clauses if isinstance(terms, ir.Comprehension) else ()
            sources = [(c.source, c.condition) for c in clauses] or [(terms, None)]
            return item_type(terms) == RATIONAL and sources == [(counted, None)]
    return False


def _equal(scope: Scope, row: Builtin, left: Expr, right: Expr) -> Expr:
    """``==`` or ``!=`` of anything but two numbers."""
    same = special_method(scope, left, "__eq__", right) if left.type == right.type else None
    for value, other in ((left, right), (right, left)):
        if other == co.NONE and not same:
            same = is_instance(scope, value, None)
    if not same and rules.is_unordered(left.type):
        are_counters = all(
            getattr(x.type, "lookup", None) is ty.DictKind.COUNTER for x in (left, right)
        )
        plain = (x if are_counters else _as_plain(x) for x in (left, right))
        same = operate(scope, "a == b", *plain)
    if same:
        return truth(scope, same) if row is op.EQUAL else negated(truth(scope, same))
    t = _comparable(co.common_type(left.type, right.type))
    return Operation(PROPOSITION, row, (coerce(left, t), coerce(right, t)))


def _as_plain(value: Expr) -> Expr:
    """A frozenset as a set, and any dict as a plain one. Their ``==`` does not tell them apart."""
    match t := value.type:
        case ty.SetType(item, True):
            return ir.Convert(ty.SetType(item, frozen=False), value)
        case ty.DictType(key, held) if t != (plain := ty.DictType(key, held, ty.DictKind.DICT)):
            return ir.Convert(plain, value)
    return value


def _comparable(t: Type) -> Type:
    if is_listed(t, Listing.UNORDERED, Listing.SEQUENCE, Listing.ITERABLE, Listing.RANGE):
        raise UnsupportedError(
            f"== on {ty.describe(t)} is not exported; compare sorted(…) or list(…) of each"
        )
    if not rules.has_value_equality(t) or rules.is_unordered(t):
        raise UnsupportedError(
            f"== on {ty.describe(t)} is not equality of values; compare its parts"
        )
    return t


def _membership(scope: Scope, value: Expr, holder: Expr) -> Expr:
    holder = co.present(holder)
    if own := special_method(scope, holder, "__contains__", value):
        return truth(scope, own)
    if holder.type == TEXT or isinstance(holder.type, ty.SetType | ty.DictType):
        return operate(scope, "a in b", value, holder)
    if holder.type == ty.TupleType(()):
        scope.discard([value])
        return co.FALSE
    t = item_type(members := as_list(holder))
    if rules.is_unknown(t) or rules.is_unknown(value.type):
        t = co.common_type(t, value.type)
        members = co.retyped(members, ty.map_parts(members.type, lambda _: t))
    if (value.type != t or rules.is_unordered(t)) and not isinstance(value.type, ty.TupleType):
        each = generated_from(scope, members)
        same = compare(scope, op.EQUAL, once(value), each.element)
        return ir.Quantifier(PROPOSITION, False, each.clauses, same)
    return Operation(PROPOSITION, op.MEMBER, (coerce(value, _comparable(t)), members))


def _order(scope: Scope, row: Builtin, left: Expr, right: Expr) -> Expr:
    """The order of dataclasses and of sets, and the lexicographic order of all else."""
    (method, reflected), t = _ORDERS[row], left.type
    if isinstance(t, ty.SetType | ty.DictType):
        return operate(scope, row.python, left, right)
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
        return truth(scope, own)
    t = co.common_type(left.type, right.type)
    if isinstance(t, ty.TupleType) and all(map(is_exact, t.items)):
        t = ty.ListType(co.shared_type(t.items or [EXACT]), Listing.TUPLE)
    is_plain = isinstance(t, ty.ListType) and is_exact(t.item) and rules.has_value_equality(t)
    if not is_plain and (not meets("Py.Ord", t) or any(map(is_scalar, ty.within(t)))):
        raise UnsupportedError(f"{ty.describe(left.type)} has no order in Lean")
    return Operation(PROPOSITION, row, (coerce(left, t), coerce(right, t)))


def _refuse_rounded_comparison(value: Expr, t: Type) -> None:
    held_exactly = isinstance(value, Literal) and value.value in (-1, 0, 1)
    if is_scalar(t) and not rules.is_field(t) and value.type != t and not held_exactly:
        raise UnsupportedError(
            "Python compares a float with an exact number exactly, and Lean would round it first; "
            "convert the number, as in numbers_of(x)(2)"
        )
