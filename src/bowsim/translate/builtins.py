"""Calls of global functions, and the typing rules that no one signature can state."""

import dataclasses
import functools
import inspect
import itertools
import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from bowsim.core import types as ty
from bowsim.core.claim import ClaimMark, premise
from bowsim.core.folds import fold, largest, product, total
from bowsim.core.marks import DefinitionMark, PrimitiveMark, mark_of
from bowsim.core.scalars import Numbers
from bowsim.core.statements import exists, forall
from bowsim.core.structures import well_formed
from bowsim.core.types import EXACT, INT, PROPOSITION, RATIONAL, STATEMENT, Listing, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op, rows_for
from bowsim.ir.builtins.row import Builtin, T, iterable
from bowsim.ir.coercions import as_number, coerce
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Literal, Operation
from bowsim.ir.values import plain_constant
from bowsim.numbers.formats import FloatFormat
from bowsim.translate import calls, operators
from bowsim.translate.iteration import Argument, Arguments, Generated, generated_from, item_type
from bowsim.translate.scope import Scope
from bowsim.translate.source import is_helper, is_users_function, without_cache
from bowsim.translate.table import look_up

_INSTEAD = {
    "sum": "total(…)",
    "math.prod": "product(…)",
    "max": "maximum(x, y) or largest(…)",
    "min": "-maximum(-x, -y)",
    "abs": "maximum(x, -x)",
}


def call_global(scope: Scope, target: Any, arguments: Arguments) -> Expr:
    """A call of a function or class that the body knows by name."""
    if isinstance(target, Numbers):
        return calls.call_value(scope, plain_constant(target), arguments)
    target = without_cache(target)
    if inspect.isroutine(target) or isinstance(target, type):
        if target in _RULES:
            return _RULES[target](scope, arguments)
        if rows_for(target):
            return look_up(target, arguments.name, *arguments.values(0, 4))
    if isinstance(target, type):
        return calls.construct(scope, target, arguments)
    if not isinstance(mark_of(target), DefinitionMark | PrimitiveMark) and not is_helper(target):
        raise UnsupportedError(_unmarked(target, arguments.name))
    return calls.call_marked(scope, target, None, calls.bound(scope, target, arguments))


def call_method(scope: Scope, value: Expr, name: str, arguments: Arguments) -> Expr:
    """``value.name(…)``."""
    if name == "count" and isinstance(value.type, ty.TupleType | ty.ListType):
        (wanted,), each = arguments.values(1, 1), generated_from(scope, value)
        hit = as_number(operators.compare(scope, op.EQUAL, each.element, wanted))
        return Operation(INT, op.SUM, (Generated(each.clauses, hit).as_list(),))
    if rules.is_exact(value.type):
        return look_up(f"a.{name}", f".{name}", value, *arguments.values(0, 3))
    return calls.method_call(scope, value, name, arguments)


def contracts_hold(scope: Scope, value: Expr) -> list[Expr]:
    """That ``value``, and every structure in it or from it, meets its contracts, if it has any."""
    t, structure = value.type, scope.body.declarations.structure
    if not any(
        isinstance(x, ty.StructureType) and structure(x.cls).contracts for x in ty.within(t)
    ):
        return []
    if isinstance(t, ty.TupleType):
        parts = [holds for x in co.items(value) for holds in contracts_hold(scope, x)]
        return [co.conjunction(parts, STATEMENT)] if parts else []
    if isinstance(t, ty.StructureType):
        contracts = structure(t.cls).contracts
        return [ir.Call(STATEMENT, contracts, ty.bindings_of(t), (value,))] if contracts else []
    if shape := rules.vector_shape(t):
        index = scope.fresh(ty.IndexType(shape[0]), "k")
        clauses, part = [ir.Clause(index, ir.Static(shape[0]))], ir.Apply(shape[1], value, (index,))
    elif isinstance(t, ty.FunctionType):
        point = tuple(scope.fresh(each, "x") for each in t.inputs)
        clauses = [ir.Clause(x, ir.Static(ty.DomainType(x.type))) for x in point]
        part = ir.Apply(t.output, value, point)
    elif isinstance(t, ty.ListType):
        item = scope.fresh(t.item, "item")
        return _each([ir.Clause(item, value)], contracts_hold(scope, item))
    else:
        return []
    return _each(clauses, contracts_hold(scope, part))


def _each(clauses: list[ir.Clause], holds: list[Expr]) -> list[Expr]:
    return [ir.Quantifier(STATEMENT, True, tuple(clauses), x) if clauses else x for x in holds]


def _unmarked(target: Any, name: str) -> str:
    if isinstance(mark_of(target), ClaimMark):
        return f"{name} is a claim, which a definition or another claim cannot call"
    if inspect.ismethod(target) and dataclasses.is_dataclass(target.__self__):
        return f"{name} is a class method; make it a @staticmethod"
    if is_users_function(target):
        return f"{name} needs a type for each parameter and for its result"
    return f"{name} is not in the exportable subset; wrap it in a @definition(opaque=True)"


def _exact(t: Type, name: str = "") -> Type:
    """The type in which ``name`` is done: it is exported on ints and fractions only."""
    if rules.is_exact(t):
        return operators.arithmetic_type(t, t)
    hint = f"; on scalars use {_INSTEAD[name]}" if rules.is_scalar(t) and name else ""
    raise UnsupportedError(f"this is exported for ints and Fractions, not {ty.describe(t)}{hint}")


def _quantify(universal: bool, scope: Scope, arguments: Arguments) -> Expr:
    source = arguments.taking(1, 1)[0].items()
    return ir.Quantifier(PROPOSITION, universal, source.clauses, operators.truth(source.element))


def _accumulate(row: Builtin, scope: Scope, arguments: Arguments) -> Expr:
    first, *start = arguments.taking(1, 2, "start")
    source, neutral = first.items(), int(row is op.PRODUCT)
    t = _exact((element := as_number(source.element)).type, row.name)
    origin = as_number(start[0].value()) if start else Literal(INT, neutral)
    # With no terms, it is the int that it starts from.
    is_definite = origin.type == RATIONAL == t or source.dimension is not None or t == INT
    whole = Operation(
        t if is_definite else EXACT, row, (Generated(source.clauses, element).as_list(t),)
    )
    if origin in (Literal(INT, neutral), Literal(t, neutral)):
        return whole
    _exact(origin.type, row.name)
    return operators.arithmetic(op.MULTIPLY if neutral else op.ADD, origin, whole)


def _extreme(
    of_two: Builtin, of_list: tuple[Builtin, ...], scope: Scope, arguments: Arguments
) -> Expr:
    if (count := len(arguments.positional)) > 1:
        values = arguments.values(2, count)
        t = co.shared_type([_exact(value.type, of_two.name) for value in values])
        return reduce(lambda x, y: Operation(t, of_two, (x, y)), [coerce(x, t) for x in values])
    first, *given = arguments.taking(1, 1, "default")
    source, default = first.items(), [x.value() for x in given]
    t = co.shared_type([_exact(value.type, of_two.name) for value in (source.element, *default)])
    return Operation(
        t, of_list[len(default)], (source.as_list(t), *(coerce(x, t) for x in default))
    )


def _absolute(scope: Scope, arguments: Arguments) -> Expr:
    value = as_number(*arguments.values(1, 1))
    if own := calls.special_method(scope, value, "__abs__"):
        return own
    t = value.type if isinstance(value.type, ty.FloatType) else _exact(value.type, "abs")
    return Operation(t, op.INT_ABS if t == INT else op.ABS, (coerce(value, t),))


def _to_integer(function: object, scope: Scope, arguments: Arguments) -> Expr:
    value = as_number(*arguments.values(1, 1))
    is_whole = rules.is_integer(value.type)
    return coerce(value, INT) if is_whole else look_up(function, arguments.name, value)


def _folded(function: object, scope: Scope, arguments: Arguments) -> Expr:
    values = arguments.values(2, len(arguments.positional))
    return reduce(partial(look_up, function, arguments.name), values)


def _divmod(scope: Scope, arguments: Arguments) -> Expr:
    left, right = map(as_number, arguments.values(2, 2))
    return co.tuple_of([operators.arithmetic(x, left, right) for x in (op.FLOOR_DIVIDE, op.MODULO)])


def _power(scope: Scope, arguments: Arguments) -> Expr:
    base, exponent = map(as_number, arguments.values(2, 2))
    return operators.power(scope, base, exponent, arguments.syntax in scope.body.result_checked)


def _fraction(scope: Scope, arguments: Arguments) -> Expr:
    values = [as_number(x) for x in arguments.values(0, 2)]
    constants: list[Any] = [value.value for value in values if isinstance(value, Literal)]
    if len(constants) == len(values):
        try:
            return Literal(RATIONAL, Fraction(*constants))
        except (ValueError, TypeError, ZeroDivisionError) as error:
            raise UnsupportedError(f"this is no fraction: {error}") from error
    parts = tuple(co.promote(coerce(x, _exact(x.type)), RATIONAL) for x in values)
    return parts[0] if len(parts) == 1 else Operation(RATIONAL, op.DIVIDE, parts)


def _length(scope: Scope, arguments: Arguments) -> Expr:
    (value,) = arguments.values(1, 1)
    if own := calls.special_method(scope, value, "__len__"):
        return own
    if (shape := rules.vector_shape(t := value.type)) or isinstance(t, ty.TupleType):
        scope.discard([value])
        return ir.Convert(INT, ir.Static(shape[0])) if shape else Literal(INT, len(ty.parts(t)))
    if t != ty.TEXT and not isinstance(t, ty.ListType):
        hint = "; use .size" if ty.is_dimension(t) else ""
        raise UnsupportedError(f"{ty.describe(t)} has no length in Lean{hint}")
    return Operation(INT, op.LENGTH, (value,))


def _range(scope: Scope, arguments: Arguments) -> Expr:
    bounds = arguments.values(1, 3)
    return look_up(range, "range", *[Literal(INT, 0)] * (len(bounds) == 1), *bounds)


def _collect(listing: Listing, scope: Scope, arguments: Arguments) -> Expr:
    return arguments.taking(1, 1)[0].items().collected(listing)


def _sorted(scope: Scope, arguments: Arguments) -> Expr:
    first, *reverse = arguments.taking(1, 1, "reverse")
    item = item_type(listed := first.items().collected(Listing.LIST))
    if not rules.is_exact(item) and item != ty.TEXT:
        raise UnsupportedError(f"sorted takes ints, Fractions or strings, not {ty.describe(item)}")
    result = Operation(listed.type, op.SORTED, (listed,))
    if not isinstance(descending := reverse[0].value() if reverse else co.FALSE, Literal):
        raise UnsupportedError("reverse= is True or False")
    return Operation(listed.type, op.REVERSE, (result,)) if descending.value else result


def _reversed(scope: Scope, arguments: Arguments) -> Expr:
    listed = arguments.taking(1, 1)[0].listed()
    return Operation(iterable(item_type(listed)), op.REVERSE, (listed,))


def _zipped(first: Expr, *rest: Expr) -> Expr:
    """Lean's tuples nest to the right, so a pair whose second item is the rest is the whole."""
    second = _zipped(*rest) if len(rest) > 1 else rest[0]
    pair, whole = (
        ty.TupleType(tuple(map(item_type, x))) for x in ((first, second), (first, *rest))
    )
    pairs = Operation(iterable(pair), op.ZIP, (first, second))
    return pairs if whole == pair else ir.Convert(iterable(whole), pairs)


def _zip(scope: Scope, arguments: Arguments) -> Expr:
    arguments.taking(2, len(arguments.positional), "strict")
    return _zipped(*(x.listed() for x in arguments.positional))


def _enumerate(scope: Scope, arguments: Arguments) -> Expr:
    first, *given = arguments.taking(1, 2, "start")
    listed = first.listed()
    bounds: tuple[Expr, Expr] = Literal(INT, 0), Operation(INT, op.LENGTH, (listed,))
    for start in (coerce(x.value(), INT) for x in given):
        bounds = start, Operation(INT, op.ADD, (start, bounds[1]))
    return _zipped(Operation(op.RANGE.result, op.RANGE, bounds), listed)


def _pairwise(scope: Scope, arguments: Arguments) -> Expr:
    listed = arguments.taking(1, 1)[0].listed()
    return _zipped(listed, Operation(listed.type, op.FROM, (listed, Literal(INT, 1))))


def _reduce(scope: Scope, arguments: Arguments) -> Expr:
    given = zip(("step", "items", "start"), arguments.taking(3, 3), strict=True)
    return calls.call_marked(scope, fold, None, dict(given))


def _fixed_format(make: Callable[..., FloatFormat], scope: Scope, arguments: Arguments) -> Expr:
    def fixed(argument: Argument) -> object:
        if not isinstance(value := argument.value(), Literal):
            raise UnsupportedError("a format is a parameter, or is made from constants")
        return value.value

    keywords = {name: fixed(x) for name, x in arguments.keywords.items()}
    try:
        return plain_constant(make(*map(fixed, arguments.positional), **keywords))
    except (ValueError, TypeError) as error:
        raise UnsupportedError(str(error)) from error


def _fold_of_scalars(target: Any, scope: Scope, arguments: Arguments) -> Expr:
    ((name, terms),) = calls.bound(scope, target, arguments).items()
    source = terms.items()
    listed = scope.body.declarations.primitive(target, None, f"{target.__name__}Of")
    whole = calls.call(scope, listed, {name: Argument(scope, source.as_list())})
    if source.dimension is None:
        return whole
    index, size = source.clauses[0].variable, ty.Var("N", ty.Kind.DIMENSION)
    term = ir.Lambda(ty.FunctionType((index.type,), whole.type), (index,), source.element)
    parameters: dict[str, Type] = {
        "n": size,
        "term": ty.FunctionType((ty.IndexType(size),), listed.result),
    }
    given = {"n": Argument(scope, ir.Static(source.dimension)), "term": Argument(scope, term)}
    return calls.call(
        scope, ir.Primitive(listed.name, listed.name, parameters, listed.result), given
    )


def _over_domain(target: Any, scope: Scope, arguments: Arguments) -> Expr:
    given = calls.bound(scope, target, arguments)
    if not isinstance(t := (domain := given["domain"].value()).type, ty.DomainType):
        raise UnsupportedError("forall and exists take an infinite domain; else use all or any")
    body = calls.function_value(scope, given["body"], ty.FunctionType((T,), STATEMENT), {T: t.item})
    if not isinstance(body, ir.Lambda):
        raise UnsupportedError("the body of forall or exists is a lambda")
    clauses = (ir.Clause(body.parameters[0], domain),)
    return ir.Quantifier(STATEMENT, target is forall, clauses, body.body)


def _well_formed(scope: Scope, arguments: Arguments) -> Expr:
    value = calls.bound(scope, well_formed, arguments)["structure"].value()
    return ir.Convert(STATEMENT, *contracts_hold(scope, value) or [co.TRUE])


def _misplaced(scope: Scope, arguments: Arguments) -> Expr:
    raise UnsupportedError("premise(…) stands on a line of its own, in a claim")


_RULES: dict[object, Callable[[Scope, Arguments], Expr]] = {
    all: partial(_quantify, True),
    any: partial(_quantify, False),
    sum: partial(_accumulate, op.SUM),
    math.prod: partial(_accumulate, op.PRODUCT),
    max: partial(_extreme, op.MAX, (op.GREATEST, op.GREATEST_OR)),
    min: partial(_extreme, op.MIN, (op.LEAST, op.LEAST_OR)),
    abs: _absolute,
    **{f: partial(_to_integer, f) for f in (math.floor, math.ceil, math.trunc, int, round)},
    **{f: partial(_folded, f) for f in (math.gcd, math.lcm)},
    divmod: _divmod,
    pow: _power,
    bool: lambda _, arguments: operators.truth(arguments.values(1, 1)[0]),
    Fraction: _fraction,
    len: _length,
    range: _range,
    tuple: partial(_collect, Listing.TUPLE),
    list: partial(_collect, Listing.LIST),
    sorted: _sorted,
    reversed: _reversed,
    zip: _zip,
    enumerate: _enumerate,
    itertools.pairwise: _pairwise,
    functools.reduce: _reduce,
    **{f: partial(_fixed_format, f) for f in (FloatFormat, FloatFormat.named)},
    **{f: partial(_fold_of_scalars, f) for f in (total, product, largest)},
    **{f: partial(_over_domain, f) for f in (forall, exists)},
    well_formed: _well_formed,
    premise: _misplaced,
}
