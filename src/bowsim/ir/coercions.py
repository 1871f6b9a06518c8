"""Moving values between types, only where Python's value is the same in both."""

from collections.abc import Callable, Sequence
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

NONE = ir.Literal(ty.NONE, None)
UNORDERED = "this depends on the order of a set, which its items do not fix; use sorted(…) of it"
_ITERATOR = (
    "an iterator is used up once, and a view follows its dict; "
    "for the items that it has now, write list(…) of it"
)
_CONTAINERS = (ty.TupleType, ty.ListType, ty.SetType, ty.DictType)
TRUE, FALSE = ir.Literal(PROPOSITION, True), ir.Literal(PROPOSITION, False)


def coerce(value: Expr, wanted: Type) -> Expr:
    """``value`` where ``wanted`` is expected. No number changes its Python class here."""
    found = value.type
    if ty.REFUSED in (found, wanted) or found == wanted:
        return value
    if found in (BOOL, PROPOSITION) and is_logical(wanted):
        wanted = PROPOSITION if wanted == STATEMENT else wanted
        if isinstance(value, ir.Literal):
            return ir.Literal(wanted, value.value)
        return value if found == wanted else ir.Convert(wanted, value)
    if (wanted == INT and is_integer(found)) or (wanted == EXACT and is_exact(found)):
        return promote(value, wanted)
    match value, found, wanted:
        case ir.Choice(_, test, then, otherwise), _, _ if found != ty.NEVER:
            return ir.Choice(wanted, test, coerce(then, wanted), coerce(otherwise, wanted))
        case ir.Let(body=body) as named, _, _:
            return replace(named, type=wanted, body=coerce(body, wanted))
        case ir.Display(_, values), ty.ListType(), ty.ListType(item) if (
            not values or ty.NEVER in ty.within(found)
        ):
            return _listed(
                ir.Display(replace(found, item=item), tuple(coerce(x, item) for x in values)),
                wanted,
            )
        case _ if (known := filled(found, wanted)) != found:
            return coerce(retyped(value, known), wanted)
        case _, ty.OptionType(own), ty.OptionType(inner):
            held = coerce(coerce(ir.Convert(own, value), inner), wanted)
            return ir.Choice(wanted, is_none(value), ir.Literal(wanted, None), held)
        case _, _, ty.OptionType(inner) if wanted != ty.NONE:
            return ir.Convert(wanted, coerce(value, inner))
        case _, ty.OptionType(), _ if found != ty.NONE:  # Python would pass the None on
            return coerce(present(value, "unmodelled"), wanted)
        case _, ty.UnionType(members), ty.UnionType() if set(members) <= set(wanted.members):
            return by_member(value, lambda member: coerce(member, wanted))
        case _, _, ty.UnionType(members) if (stored := as_data(value)).type in members:
            return ir.Convert(wanted, stored)
        case _, ty.ListType(own, listing), ty.ListType(item, other) if listing is other:
            x = ir.Local(own, "x")  # it hides nothing, as nothing else is in its scope
            copy = ir.Comprehension(wanted, (ir.Clause(x, value),), coerce(x, item))
            return borrowed(copy) if rules.is_mutable(found) and root_of(value) else copy
        case _, ty.ListType() | ty.TupleType(), ty.ListType(item, Listing.SEQUENCE):
            listing = found.listing if isinstance(found, ty.ListType) else Listing.TUPLE
            return _listed(coerce(value, ty.ListType(item, listing)), wanted)
        case _, ty.SetType(own, True), ty.SetType(item, False) if own == item:
            return borrowed(ir.Convert(wanted, value))
        case _, ty.ListType(_, Listing.TUPLE), ty.TupleType(parts):  # Python passes any length on
            checked = ir.Operation(found, op.AS_TUPLE, (value, ir.Literal(INT, len(parts))))
            return coerce(tuple_of(_indexed(checked, range(len(parts)))), wanted)
        case _, ty.TupleType(), ty.ListType(item, Listing.TUPLE):
            return ir.Display(wanted, tuple(coerce(x, item) for x in items(value)))
        case _, ty.TupleType(), ty.TupleType(parts) if rules.same_head(found, wanted):
            return ir.Display(wanted, tuple(map(coerce, items(value), parts)))
    raise UnsupportedError(_mismatch(found, wanted))


def filled(found: Type, wanted: Type) -> Type:
    """``found``, with what ``wanted`` has wherever that is still to be inferred."""
    if found == ty.NEVER:
        return wanted
    if isinstance(found, ty.TupleType) and isinstance(wanted, ty.ListType):
        return ty.map_parts(found, lambda part: filled(part, wanted.item))
    if isinstance(wanted, ty.OptionType) and not isinstance(found, ty.OptionType):
        return filled(found, wanted.value)
    if type(found) is not type(wanted) or len(ty.parts(found)) != len(ty.parts(wanted)):
        return found
    others = iter(ty.parts(wanted))
    return ty.map_parts(found, lambda part: filled(part, next(others)))


def retyped(value: Expr, t: Type) -> Expr:
    """``value`` as if it had been of the wider type t all along. A variable's type must follow."""
    match value:
        case _ if value.type == t:
            return value
        case ir.Display(_, values):
            parts = ty.parts(t) * (1 if isinstance(t, ty.TupleType) else len(values))
            return replace(value, type=t, items=tuple(map(coerce, values, parts)))
        case ir.Comprehension(_, clauses, element):
            element, later = coerce(element, ty.parts(t)[0]), tuple[ir.Clause, ...]()
            for clause in reversed(clauses):
                later = (_as_used(clause, (*later, element)), *later)
            return replace(value, type=t, clauses=later, element=element)
        case ir.Choice(_, test, then, otherwise):
            return ir.Choice(t, test, retyped(then, t), retyped(otherwise, t))
        case ir.Convert(own, inner):
            return ir.Convert(t, retyped(inner, _rebuilt(inner.type, own, t)))
        case ir.Item(_, whole, place):
            parts = ty.parts(whole.type)
            return ir.Item(
                t, retyped(whole, ty.TupleType((*parts[:place], t, *parts[place + 1 :]))), place
            )
        case ir.Operation(_, row, operands):
            gather(row.result, t, bindings := dict[ty.Var, Type]())
            pairs = zip(row.parameters, operands, strict=True)
            wider = (
                retyped(x, instance(own, x.type, bindings))
                if ty.parts(own)
                else coerce(x, instance(own, x.type, bindings))
                for own, x in pairs
            )
            return replace(value, type=t, operands=tuple(wider))
        case ir.Local() | ir.Literal() | ir.Hole():
            return replace(value, type=t)
    raise UnsupportedError(_mismatch(value.type, t))


def gather(pattern: Type, actual: Type, bindings: dict[ty.Var, Type]) -> None:
    """Widen the bindings of a row's variables, so that each holds what ``actual`` has there."""
    if isinstance(pattern, ty.Var):
        bindings[pattern] = common_type(bindings.get(pattern, ty.NEVER), actual)
    elif isinstance(pattern, ty.OptionType) and not isinstance(actual, ty.OptionType):
        gather(pattern.value, actual, bindings)
    elif isinstance(pattern, ty.ListType) and isinstance(actual, ty.TupleType):
        gather(pattern.item, shared_type(actual.items), bindings)
    elif isinstance(pattern, ty.TupleType) and isinstance(actual, ty.ListType):
        for part in pattern.items:
            gather(part, actual.item, bindings)
    elif type(pattern) is type(actual):
        for pair in zip(ty.parts(pattern), ty.parts(actual), strict=False):
            gather(*pair, bindings)


def instance(pattern: Type, actual: Type, bindings: dict[ty.Var, Type]) -> Type:
    """A row's parameter at these bindings, with the classes of containers that ``actual`` has."""
    if isinstance(pattern, ty.Var):
        return bindings.get(pattern, actual)
    if isinstance(pattern, ty.ListType) and isinstance(actual, ty.TupleType):
        actual = ty.ListType(shared_type(actual.items), Listing.TUPLE)
    if (
        not ty.parts(pattern)
        or type(pattern) is not type(actual)
        or len(ty.parts(pattern)) != len(ty.parts(actual))
    ):
        return ty.substitute(
            pattern, {v: bindings.get(v, ty.NEVER) for v in ty.variables_in(pattern)}
        )
    own = iter(ty.parts(pattern))
    return ty.map_parts(actual, lambda part: instance(next(own), part, bindings))


def root_of(place: Expr) -> ir.Local | None:
    """The variable that an expression is, or is a part of."""
    match place:
        case ir.Local():
            return place
        case ir.Convert(t, inner) if (
            isinstance(inner.type, ty.OptionType) and t == inner.type.value
        ):
            return root_of(inner)
        case ir.Item(_, inner):
            return root_of(inner)
        case ir.Operation(_, row, (inner, *_)) if row.python in ("a[b]", "a", "a.setdefault(b, c)"):
            return root_of(inner)
    return None


def borrowed(value: Expr) -> Expr:
    """A value that another name may hold too, so that it must not be changed."""
    return ir.Convert(value.type, value)


def is_none(value: Expr) -> Expr:
    """``value is None``."""
    return ir.Operation(PROPOSITION, op.IS_NONE, (value,))


def present(value: Expr, error: str = "typeError") -> Expr:
    """An optional as the value that it holds, in a place where None raises."""
    if not isinstance(value.type, ty.OptionType):
        return value
    return ir.Operation(value.type.value, op.PRESENT[error], (value,))


def by_member(value: Expr, make: Callable[[Expr], Expr]) -> Expr:
    """What ``make`` gives of whichever member of a union ``value`` is."""
    *earlier, last = ty.parts(value.type)
    whole = make(ir.Convert(last, value))
    for member in reversed(earlier):
        test = ir.IsMember(PROPOSITION, value, member)
        whole = choice(test, make(ir.Convert(member, value)), whole)
    return whole


def items(value: Expr) -> tuple[Expr, ...]:
    """The items of a tuple of fixed length."""
    if isinstance(value, ir.Display):
        return value.items
    return tuple(ir.Item(t, value, k) for k, t in enumerate(ty.parts(value.type)))


def unpacked(value: Expr, count: int, star: int | None = None) -> tuple[Expr, ...]:
    """What ``count`` targets take from a tuple or a list. The one at ``star`` takes the rest."""
    t = value.type
    if t == ty.REFUSED:
        return (value,) * count
    if star is not None:
        listed = (
            coerce(value, ty.ListType(shared_type(t.items), Listing.TUPLE))
            if isinstance(t, ty.TupleType)
            else value
        )
        whole = ir.Operation(listed.type, op.UNPACK_STARRED, (listed, ir.Literal(INT, count - 1)))
        bounds = [ir.Literal(INT, star), *[ir.Literal(INT, star + 1 - count)] * (star + 1 < count)]
        rest = ty.ListType(ty.parts(listed.type)[0], Listing.LIST)
        middle = ir.Operation(rest, op.SLICE if bounds[1:] else op.FROM, (whole, *bounds))
        return (*_indexed(whole, range(star)), middle, *_indexed(whole, range(star + 1 - count, 0)))
    if isinstance(t, ty.TupleType) and len(t.items) == count:
        return items(value)
    if isinstance(t, ty.ListType):
        return _indexed(ir.Operation(t, op.UNPACK, (value, ir.Literal(INT, count))), range(count))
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
    ordered(value)
    if is_listed(t, Listing.ITERABLE):
        raise UnsupportedError(_ITERATOR)
    if rules.is_static(t):
        raise UnsupportedError(
            "a dimension or a number system cannot be stored, or chosen by an if"
        )
    if rules.is_predicate(t) or rules.held_types(t):
        raise UnsupportedError(f"{ty.describe(t)} cannot be stored in a tuple")
    return coerce(value, BOOL) if t == PROPOSITION else value


def ordered(value: Expr) -> Expr:
    """``value``, unless it has the items of a set in whatever order Python keeps them."""
    if is_listed(value.type, Listing.UNORDERED):
        raise UnsupportedError(UNORDERED)
    return value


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
    if rules.same_head(first, second) and isinstance(first, _CONTAINERS):
        others = iter(ty.parts(second))
        return ty.map_parts(first, lambda part: common_type(part, next(others)))
    if isinstance(first, ty.OptionType) or isinstance(second, ty.OptionType):
        inner = common_type(
            *(t.value if isinstance(t, ty.OptionType) else t for t in (first, second))
        )
        return ty.OptionType(BOOL if inner == PROPOSITION else inner)
    both = [BOOL if t == PROPOSITION else t for t in (first, second)]
    are_structures = all(isinstance(t, ty.StructureType) for t in both)
    is_union = are_structures or any(isinstance(t, ty.UnionType) for t in both)
    if is_union and (union := ty.union_of(both)):
        return union
    for sequence, other in ((first, second), (second, first)):
        if is_listed(sequence, Listing.SEQUENCE) and isinstance(other, ty.ListType | ty.TupleType):
            return ty.ListType(shared_type([sequence.item, *ty.parts(other)]), Listing.SEQUENCE)
    if is_tuple(first) and is_tuple(second):
        return ty.ListType(shared_type([*ty.parts(first), *ty.parts(second)]), Listing.TUPLE)
    raise UnsupportedError(_mismatch(second, first))


def shared_type(types: Sequence[Type]) -> Type:
    """The type that all the items of a list share."""
    return reduce(common_type, [ty.NEVER, *types])


def is_tuple(t: Type) -> bool:
    """Whether t is a tuple, of fixed length or not."""
    return isinstance(t, ty.TupleType) or is_listed(t, Listing.TUPLE)


def _as_used(clause: ir.Clause, scope: object) -> ir.Clause:
    """A clause whose items have the type that their uses have come to have."""
    own = clause.variable
    uses = (x.type for x in ir.walk(scope) if isinstance(x, ir.Local) and x.name == own.name)
    if (t := reduce(filled, uses, own.type)) == own.type:
        return clause
    source = retyped(clause.source, ty.map_parts(clause.source.type, lambda _: t))
    return replace(clause, variable=replace(own, type=t), source=source)


def _listed(value: Expr, wanted: Type) -> Expr:
    if value.type == wanted or (
        is_listed(wanted, Listing.SEQUENCE)
        and not is_listed(value.type, Listing.ITERABLE, Listing.UNORDERED)
    ):
        return value if value.type == wanted else ir.Convert(wanted, value)
    raise UnsupportedError(_mismatch(value.type, wanted))


def _indexed(listed: Expr, places: range) -> tuple[Expr, ...]:
    (item,) = ty.parts(listed.type)
    return tuple(ir.Operation(item, op.ITEM, (listed, ir.Literal(INT, k))) for k in places)


def _rebuilt(inner: Type, old: Type, new: Type) -> Type:
    """What a converted value's type becomes, when that of the conversion goes from old to new."""
    if isinstance(inner, ty.OptionType) != isinstance(old, ty.OptionType):
        return ty.OptionType(new) if isinstance(inner, ty.OptionType) else ty.parts(new)[0]
    others = iter(ty.parts(new))
    return ty.map_parts(inner, lambda _: next(others))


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
    if is_listed(found, Listing.UNORDERED):
        return UNORDERED
    if is_listed(found, Listing.ITERABLE) and is_listed(wanted, Listing.SEQUENCE):
        return _ITERATOR
    if is_listed(wanted, Listing.TUPLE, Listing.LIST, Listing.DEQUE) and isinstance(
        found, ty.ListType | ty.TupleType
    ):
        return f"{reason}; convert it with {wanted.listing.value}(…)"
    if (
        isinstance(found, ty.DictType)
        and isinstance(wanted, ty.DictType)
        and found.lookup != wanted.lookup
    ):
        return (
            f"{reason}, and they differ on a missing key; convert it with {wanted.lookup.value}(…)"
        )
    if found == INT and is_logical(wanted):
        return f"{reason}; convert it with bool(…)"
    if found in (BOOL, PROPOSITION) and wanted == INT:
        return f"{reason}; convert it with int(…)"
    if is_exact(found) and wanted == RATIONAL:
        return f"{reason}; convert it with Fraction(…)"
    if is_exact(found) and rules.is_scalar(wanted):
        return f"{reason}; convert it with the number system, as in x.numbers(…)"
    return reason
