"""Moving values between types, only where Python's value is the same in both."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from bowsim.core import types as ty
from bowsim.core.types import BOOL, EXACT, INT, PROPOSITION, RATIONAL, STATEMENT, Listing, Type
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr
from bowsim.ir.typerules import is_exact, is_integer, is_listed, is_logical

TRUE, FALSE = ir.Literal(PROPOSITION, True), ir.Literal(PROPOSITION, False)


def coerce(value: Expr, wanted: Type) -> Expr:
    """``value`` where ``wanted`` is expected. No number changes its Python class here."""
    found = value.type
    if found == wanted or ty.REFUSED in (found, wanted):
        return value
    if found in (BOOL, PROPOSITION) and is_logical(wanted):
        wanted = PROPOSITION if wanted == STATEMENT else wanted
        if isinstance(value, ir.Literal):
            return ir.Literal(wanted, value.value)
        return value if found == wanted else ir.Convert(wanted, value)
    if (wanted == INT and is_integer(found)) or (wanted == EXACT and is_exact(found)):
        return promote(value, wanted)
    match value, found, wanted:
        case ir.Choice(_, test, then, otherwise), _, _:
            return ir.Choice(wanted, test, coerce(then, wanted), coerce(otherwise, wanted))
        case ir.Let(body=body) as named, _, _:
            return replace(named, type=wanted, body=coerce(body, wanted))
        case _, ty.ListType(own, listing), ty.ListType(item, other) if listing is other:
            x = ir.Local(own, "x")  # it hides nothing, as nothing else is in its scope
            return ir.Comprehension(wanted, (ir.Clause(x, value),), coerce(x, item))
        case _, ty.TupleType(), ty.ListType(item, Listing.TUPLE):
            return ir.Display(wanted, tuple(coerce(x, item) for x in items(value)))
        case _, ty.TupleType(), ty.TupleType(parts) if rules.same_head(found, wanted):
            return ir.Display(wanted, tuple(map(coerce, items(value), parts)))
    raise UnsupportedError(_mismatch(found, wanted))


def items(value: Expr) -> tuple[Expr, ...]:
    """The items of a tuple of fixed length."""
    if isinstance(value, ir.Display):
        return value.items
    return tuple(ir.Item(t, value, k) for k, t in enumerate(ty.parts(value.type)))


def unpacked(value: Expr, count: int) -> tuple[Expr, ...]:
    """What ``count`` targets take from a tuple or a list."""
    t = value.type
    if t == ty.REFUSED:
        return (value,) * count
    if isinstance(t, ty.TupleType) and len(t.items) == count:
        return items(value)
    if isinstance(t, ty.ListType):
        places = (ir.Literal(INT, k) for k in range(count))
        return tuple(ir.Operation(t.item, op.ITEM, (value, place)) for place in places)
    raise UnsupportedError(f"{ty.describe(t)} is no tuple of {count} items")


def tuple_of(values: Sequence[Expr]) -> Expr:
    """A tuple of fixed length."""
    return ir.Display(ty.TupleType(tuple(x.type for x in values)), tuple(values))


def negation(condition: Expr) -> Expr:
    """``not condition``."""
    return ir.Operation(PROPOSITION, op.NOT, (condition,))


def conjunction(parts: Sequence[Expr], t: Type = PROPOSITION) -> Expr:
    """All of one or more ``parts``."""
    return reduce(lambda rest, part: ir.Operation(t, op.AND, (part, rest)), reversed(parts))


def as_data(value: Expr) -> Expr:
    """``value`` in a form that can be stored: a proposition becomes its truth value."""
    t = value.type
    if t == STATEMENT:
        raise UnsupportedError("a statement over an infinite domain has no value to store")
    if is_listed(t, Listing.ITERABLE):
        raise UnsupportedError("an iterator is used up once; store it with tuple(…)")
    if rules.is_static(t):
        raise UnsupportedError(
            "a dimension or a number system cannot be stored, or chosen by an if"
        )
    if rules.is_predicate(t) or rules.held_types(t):
        raise UnsupportedError(f"{ty.describe(t)} cannot be stored in a tuple")
    return coerce(value, BOOL) if t == PROPOSITION else value


def as_number(value: Expr) -> Expr:
    """``value`` in arithmetic, where a bool is 0 or 1."""
    if value.type not in (BOOL, PROPOSITION):
        return value
    if isinstance(value, ir.Literal):
        return ir.Literal(INT, int(value.value))
    return ir.Convert(INT, coerce(value, PROPOSITION))


def as_checked(value: Expr, declared: Type) -> Expr:
    """``value`` once Python has checked that each number declared a Fraction is one."""
    t = _checked_type(value.type, declared)
    return value if t == value.type else ir.Convert(t, value)


def choice(test: Expr, then: Expr, otherwise: Expr) -> Expr:
    """``then if test else otherwise``."""
    t = common_type(then.type, otherwise.type)
    return then if rules.is_static(t) else ir.Choice(t, test, coerce(then, t), coerce(otherwise, t))


def promote(value: Expr, wanted: Type) -> Expr:
    """An integer or a fraction in a wider arithmetic, as Python's operators convert it."""
    if value.type == wanted:
        return value
    if isinstance(value, ir.Literal) and value.type == INT:
        return ir.Literal(wanted, value.value)
    if wanted == INT or value.type in (INT, RATIONAL, EXACT):
        return ir.Convert(wanted, value)
    return ir.Convert(wanted, promote(value, INT))


def common_type(first: Type, second: Type) -> Type:
    """The type that two values share, as the two branches of a choice must."""
    if first == second or first == ty.REFUSED or second == ty.NEVER:
        return first
    if second == ty.REFUSED or first == ty.NEVER:
        return second
    if is_logical(first) and is_logical(second):
        return STATEMENT if STATEMENT in (first, second) else PROPOSITION
    if is_exact(first) and is_exact(second):
        return INT if is_integer(first) and is_integer(second) else EXACT
    if rules.same_head(first, second) and isinstance(first, ty.TupleType | ty.ListType):
        others = iter(ty.parts(second))
        return ty.map_parts(first, lambda part: common_type(part, next(others)))
    if is_tuple(first) and is_tuple(second):
        return ty.ListType(shared_type([*ty.parts(first), *ty.parts(second)]), Listing.TUPLE)
    raise UnsupportedError(_mismatch(second, first))


def shared_type(types: Sequence[Type]) -> Type:
    """The type that all the items of a list share."""
    if not types:
        raise UnsupportedError("nothing here says what the items of an empty tuple would be")
    return reduce(common_type, types)


def is_tuple(t: Type) -> bool:
    """Whether t is a tuple, of fixed length or not."""
    return isinstance(t, ty.TupleType) or is_listed(t, Listing.TUPLE)


def _checked_type(found: Type, declared: Type) -> Type:
    if found == EXACT and (declared == RATIONAL or rules.is_scalar(declared)):
        return RATIONAL
    if not (is_tuple(found) and is_tuple(declared)):
        return found
    count = len(ty.parts(found))
    parts = [*ty.parts(declared)] * (count if isinstance(declared, ty.ListType) else 1)
    if len(parts) != count:
        return found
    return ty.map_parts(found, lambda part: _checked_type(part, parts.pop(0)))


def _mismatch(found: Type, wanted: Type) -> str:
    reason = f"found {ty.describe(found)} where {ty.describe(wanted)} is needed"
    if isinstance(wanted, ty.IndexType) and is_integer(found):
        return f"{reason}; convert it with the dimension's .index(…)"
    if isinstance(found, ty.ListType) and is_listed(wanted, Listing.TUPLE):
        return f"{reason}; convert it with tuple(…)"
    if found in (BOOL, PROPOSITION) and wanted == INT:
        return f"{reason}; convert it with int(…)"
    if is_exact(found) and wanted == RATIONAL:
        return f"{reason}; convert it with Fraction(…)"
    if is_exact(found) and rules.is_scalar(wanted):
        return f"{reason}; convert it with the number system, as in x.numbers(…)"
    return reason
