"""Moving values between types, only where Python's value is the same in both."""

import ast
import math
from fractions import Fraction

from bowsim.core.scalars import Numbers
from bowsim.core.types import (
    BOOL,
    INT,
    RATIONAL,
    STATEMENT,
    TEXT,
    Con,
    Form,
    Type,
    describe,
)
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.numbers.rationals import RATIONALS
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.tree import (
    Clause,
    Comprehension,
    Convert,
    Expr,
    If,
    Item,
    Let,
    Literal,
    Local,
    Op,
    Operation,
    Static,
)
from bowsim.translate.typerules import (
    EXACT,
    PROPOSITION,
    UNKNOWN,
    arguments_of,
    has_head,
    held_types,
    is_exact,
    is_integer,
    is_listed,
    is_logical,
    is_predicate,
    is_scalar,
    is_static,
)

_PLAIN_TYPES: dict[object, Type] = {int: INT, str: TEXT, bool: BOOL, Fraction: RATIONAL}


def coerce(value: Expr, wanted: Type, node: ast.AST | None = None) -> Expr:
    """``value`` where ``wanted`` is expected. No number changes its Python class here."""
    found = value.type
    if found == wanted or UNKNOWN in (found, wanted):
        return value
    if found in (BOOL, PROPOSITION) and is_logical(wanted):
        wanted = PROPOSITION if wanted == STATEMENT else wanted
        if isinstance(value, Literal):
            return Literal(wanted, value.value)
        return value if found == wanted else Convert(wanted, value)
    if wanted == INT and is_integer(found):
        return Convert(INT, value)
    if wanted == EXACT and is_exact(found):
        return promote(value, EXACT)
    if isinstance(value, If):
        then, otherwise = coerce(value.then, wanted, node), coerce(value.otherwise, wanted, node)
        return If(wanted, value.condition, then, otherwise)
    if isinstance(value, Let):
        return Let(wanted, value.variable, value.value, coerce(value.body, wanted, node))
    if isinstance(found, Con) and is_listed(found) and has_head(wanted, found.head):
        item = Local(found.args[0], "x")  # it hides nothing, as nothing else is in its scope
        return Comprehension(wanted, (Clause(item, value),), coerce(item, wanted.args[0], node))
    if has_head(found, tuple):
        parts = arguments_of(wanted)
        if has_head(wanted, Form.SEQUENCE):
            return Operation(
                wanted, Op.LIST, tuple(coerce(x, parts[0], node) for x in items(value))
            )
        if has_head(wanted, tuple) and len(parts) == len(found.args):
            pairs = zip(items(value), parts, strict=True)
            return Operation(wanted, Op.TUPLE, tuple(coerce(x, t, node) for x, t in pairs))
    raise UnsupportedError(_mismatch(found, wanted), node)


def items(value: Expr) -> tuple[Expr, ...]:
    """The items of a tuple of fixed length."""
    if isinstance(value, Operation) and value.op is Op.TUPLE:
        return value.operands
    return tuple(Item(t, value, k) for k, t in enumerate(arguments_of(value.type)))


def as_data(value: Expr) -> Expr:
    """``value`` in a form that can be stored: a proposition becomes its truth value."""
    if value.type == STATEMENT:
        raise UnsupportedError("a statement over an infinite domain has no value to store")
    if has_head(value.type, Form.ITERABLE):
        raise UnsupportedError("an iterator is used up once; store it with tuple(…)")
    if is_static(value.type):
        raise UnsupportedError(
            "a dimension or a number system cannot be stored, or chosen by an if"
        )
    if is_predicate(value.type) or held_types(value.type):
        raise UnsupportedError(f"{describe(value.type)} cannot be stored in a tuple")
    return coerce(value, BOOL) if value.type == PROPOSITION else value


def as_number(value: Expr) -> Expr:
    """``value`` in arithmetic, where a bool is 0 or 1."""
    if value.type not in (BOOL, PROPOSITION):
        return value
    if isinstance(value, Literal):
        return Literal(INT, int(value.value))
    return Convert(INT, coerce(value, PROPOSITION))


def as_checked(value: Expr, declared: Type) -> Expr:
    """``value`` once Python has checked that each number declared a Fraction is one."""
    t = _checked_type(value.type, declared)
    return value if t == value.type else Convert(t, value)


def choice(test: Expr, then: Expr, otherwise: Expr) -> Expr:
    """``then if test else otherwise``."""
    t = common_type(then.type, otherwise.type)
    return then if is_static(t) else If(t, test, coerce(then, t), coerce(otherwise, t))


def condition(scope: Scope, node: ast.expr, wanted: Type = PROPOSITION) -> Expr:
    """An expression in the place of a truth value."""
    value = scope.infer(node)
    if value.type == STATEMENT and wanted != STATEMENT:
        reason = "a statement over an infinite domain cannot be decided: put it last, or use &"
        return scope.refuse(reason, node)
    if not is_logical(value.type) and value.type != UNKNOWN:
        reason = f"the truthiness of {describe(value.type)} has no meaning in Lean; compare it"
        return scope.refuse(reason, node)
    return coerce(value, wanted)


def promote(value: Expr, wanted: Type) -> Expr:
    """An integer or a fraction in a wider arithmetic, as Python's operators convert it."""
    if value.type == wanted:
        return value
    if isinstance(value, Literal) and value.type == INT:
        return Literal(wanted, value.value)
    if wanted == INT or value.type in (INT, RATIONAL, EXACT):
        return Convert(wanted, value)
    return Convert(wanted, promote(value, INT))


def common_type(first: Type, second: Type) -> Type:
    """The type that two values share, as the two branches of a choice must."""
    if UNKNOWN in (first, second):
        return UNKNOWN
    if first == second:
        return first
    if is_logical(first) and is_logical(second):
        return STATEMENT if STATEMENT in (first, second) else PROPOSITION
    if is_integer(first) and is_integer(second):
        return INT
    if is_exact(first) and is_exact(second):
        return EXACT
    if has_head(first, list) and has_head(second, list):
        return Con(list, (common_type(first.args[0], second.args[0]),))
    if has_head(first, tuple) and has_head(second, tuple) and len(first.args) == len(second.args):
        return Con(tuple, tuple(map(common_type, first.args, second.args)))
    if has_head(first, tuple, Form.SEQUENCE) and has_head(second, tuple, Form.SEQUENCE):
        return Con(Form.SEQUENCE, (shared_type([*first.args, *second.args]),))
    raise UnsupportedError(_mismatch(second, first))


def shared_type(types: list[Type]) -> Type:
    """The type that all the items of a list share."""
    if not types:
        raise UnsupportedError("nothing here says what the items of an empty tuple would be")
    shared = types[0]
    for t in types[1:]:
        shared = common_type(shared, t)
    return shared


def from_python(value: object) -> Expr:
    """A Python constant as a tree."""
    if type(value) in _PLAIN_TYPES and isinstance(value, int | Fraction | str):
        if isinstance(value, str) and any("\ud800" <= c <= "\udfff" for c in value):
            raise UnsupportedError("this string holds a lone surrogate, which Lean's cannot")
        return Literal(_PLAIN_TYPES[type(value)], value)
    if type(value) is tuple:
        parts = tuple(map(from_python, value))
        return Operation(Con(tuple, tuple(part.type for part in parts)), Op.TUPLE, parts)
    if value is RATIONALS:
        return Static(Con(Numbers, (RATIONAL,)))
    if isinstance(value, FloatFormat):
        if value != FloatFormat(value.p, value.q):
            raise UnsupportedError(f"Lean has the formats F(p,q) only, and {value.name} is not one")
        return Static(Con(Numbers, (Con(Float, (Con(value),)),)))
    if isinstance(value, type) and value in _PLAIN_TYPES:
        return Static(Con(type, (_PLAIN_TYPES[value],)))
    if isinstance(value, float):
        hint = f'; write Fraction("{value!r}")' if math.isfinite(value) else ""
        raise UnsupportedError(f"{value!r} is a host float{hint}")
    if value is None:
        raise UnsupportedError("None is not in the subset")
    if callable(value):
        raise UnsupportedError("a function is called, or passed where a Callable is declared")
    raise UnsupportedError(
        f"a constant of type {type(value).__name__} cannot be exported; "
        "use an int, Fraction, bool, str or tuple, or return it from a @definition"
    )


def _checked_type(found: Type, declared: Type) -> Type:
    if found == EXACT and (declared == RATIONAL or is_scalar(declared)):
        return RATIONAL
    if not (has_head(found, tuple, Form.SEQUENCE) and has_head(declared, tuple, Form.SEQUENCE)):
        return found
    parts = declared.args * (len(found.args) if declared.head is Form.SEQUENCE else 1)
    same_length = len(parts) == len(found.args)
    return Con(found.head, tuple(map(_checked_type, found.args, parts))) if same_length else found


def _mismatch(found: Type, wanted: Type) -> str:
    reason = f"found {describe(found)} where {describe(wanted)} is needed"
    if has_head(wanted, Form.INDEX) and is_integer(found):
        return f"{reason}; convert it with the dimension's .index(…)"
    if has_head(found, list, range, Form.ITERABLE) and has_head(wanted, Form.SEQUENCE):
        return f"{reason}; convert it with tuple(…)"
    if found in (BOOL, PROPOSITION) and wanted == INT:
        return f"{reason}; convert it with int(…)"
    if is_exact(found) and wanted == RATIONAL:
        return f"{reason}; convert it with Fraction(…)"
    if is_exact(found) and is_scalar(wanted):
        return f"{reason}; convert it with the number system, as in x.numbers(…)"
    return reason
