"""Calls of global functions, and the typing rules that no one signature can state."""

import ast
import collections
import copy
import dataclasses
import functools
import inspect
import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from enum import EnumType
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from bowsim.core import types as ty
from bowsim.core.claim import ClaimMark, premise
from bowsim.core.conditions import decreases, ensures, invariant, requires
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
from bowsim.ir.values import collection, plain_constant
from bowsim.numbers.formats import FloatFormat
from bowsim.translate import calls, operators, strings
from bowsim.translate.conditions import classes_in, is_instance, truth
from bowsim.translate.iteration import (
    Argument,
    Arguments,
    Generated,
    as_list,
    generated_from,
    item_type,
)
from bowsim.translate.outline import reads_groups_once
from bowsim.translate.scope import Scope
from bowsim.translate.source import is_helper, is_users_function, without_cache
from bowsim.translate.table import applied, look_up, operate

_VIEWS = ("a.keys", "a.values", "a.items")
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
        is_starred = any(argument.is_starred for argument in arguments.positional)
        if target in _RULES and not is_starred and (own := _RULES[target](scope, arguments)):
            return own
        if rows_for(target):
            return look_up(scope, target, arguments)
        if isinstance(target, EnumType):
            return _member_by_value(scope, target, arguments)
    if isinstance(target, type):
        return calls.construct(scope, target, arguments)
    if not isinstance(mark_of(target), DefinitionMark | PrimitiveMark) and not is_helper(target):
        raise UnsupportedError(_unmarked(target, arguments.name))
    return calls.call_marked(scope, target, None, calls.bound(scope, target, arguments))


def call_method(scope: Scope, value: Expr, name: str, arguments: Arguments) -> Expr:
    """``value.name(…)``."""
    t = (value := co.present(value, "attributeError")).type
    if name == "count" and isinstance(t, ty.TupleType | ty.ListType):
        (wanted,), each = arguments.values(1, 1), generated_from(scope, value)
        hit = as_number(operators.compare(scope, op.EQUAL, each.element, operators.once(wanted)))
        return Operation(INT, op.SUM, (Generated(each.clauses, hit).as_list(),))
    if name == "format" and isinstance(value, Literal) and t == ty.TEXT:
        return strings.formatted(scope, value.value, arguments)
    if isinstance(
        t, ty.Basic | ty.IndexType | ty.TupleType | ty.ListType | ty.SetType | ty.DictType
    ):
        whole = Arguments(
            f".{name}()", [Argument(scope, value), *arguments.positional], arguments.keywords
        )
        return look_up(scope, f"a.{name}", whole)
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
    elif isinstance(t, ty.ListType | ty.SetType | ty.DictType):
        listed = operate(scope, "a.items", value) if isinstance(t, ty.DictType) else as_list(value)
        item = scope.fresh(item_type(listed), "item")
        return _each([ir.Clause(item, listed)], contracts_hold(scope, item))
    elif isinstance(t, ty.OptionType | ty.UnionType):
        parts = [
            Operation(STATEMENT, op.IMPLIES, (test, holds))
            for test, own in cases_of(value)
            for holds in contracts_hold(scope, own)
        ]
        return [co.conjunction(parts, STATEMENT)] if parts else []
    else:
        return []
    return _each(clauses, contracts_hold(scope, part))


def cases_of(value: Expr) -> list[tuple[Expr, Expr]]:
    """Each type that an optional or a union may hold: the test for it, and the value as one."""
    if isinstance(value.type, ty.OptionType):
        return [(Operation(PROPOSITION, op.IS_SOME, (value,)), ir.Convert(value.type.value, value))]
    return [
        (ir.IsMember(PROPOSITION, value, t), ir.Convert(t, value)) for t in ty.parts(value.type)
    ]


def _each(clauses: list[ir.Clause], holds: list[Expr]) -> list[Expr]:
    return [ir.Quantifier(STATEMENT, True, tuple(clauses), x) if clauses else x for x in holds]


def _unmarked(target: Any, name: str) -> str:
    if isinstance(mark_of(target), ClaimMark):
        return f"{name} is a claim, which a definition or another claim cannot call"
    if inspect.ismethod(target) and dataclasses.is_dataclass(target.__self__):
        return f"{name} is a class method; make it a @staticmethod"
    if is_users_function(target):
        return f"{name} needs a type for each parameter and for its result"
    if getattr(target, "__module__", None) == "math":
        return f"{name} gives a host float; use math.isqrt, // or Fraction"
    return f"{name} is not in the exportable subset; wrap it in a @definition(opaque=True)"


def _exact(t: Type, name: str = "") -> Type:
    """The type in which ``name`` is done: it is exported on ints and fractions only."""
    if rules.is_exact(t):
        return operators.arithmetic_type(t, t)
    hint = f"; on scalars use {_INSTEAD[name]}" if rules.is_scalar(t) and name else ""
    raise UnsupportedError(f"this is exported for ints and Fractions, not {ty.describe(t)}{hint}")


def _quantify(universal: bool, scope: Scope, arguments: Arguments) -> Expr:
    source = arguments.taking(1, 1)[0].items()
    return ir.Quantifier(
        PROPOSITION,
        universal,
        source.clauses,
        truth(scope, source.element),
        source.listing is not Listing.ITERABLE,
    )


def _accumulate(row: Builtin, scope: Scope, arguments: Arguments) -> Expr:
    first, *start = arguments.taking(1, 2, "start")
    source, neutral = first.items(), int(row is op.PRODUCT)
    if start and isinstance(listed := start[0].value().type, ty.ListType) and row is op.SUM:
        whole = operate(scope, itertools.chain.from_iterable, co.ordered(source.as_list()))
        joined = generated_from(scope, whole).collected(listed.listing)
        return operators.concatenation(start[0].value(), joined)
    t = _exact((element := as_number(co.present(source.element))).type, row.name)
    origin = as_number(start[0].value()) if start else Literal(INT, neutral)
    # With no terms, it is the int that it starts from.
    is_definite = origin.type == RATIONAL == t or source.dimension is not None or t == INT
    whole = Operation(
        t if is_definite else EXACT, row, (replace(source, element=element).as_list(t),)
    )
    if origin in (Literal(INT, neutral), Literal(t, neutral)):
        return whole
    _exact(origin.type, row.name)
    return operators.arithmetic(op.MULTIPLY if neutral else op.ADD, origin, whole)


def _extreme(
    of_two: Builtin, of_list: tuple[Builtin, ...], scope: Scope, arguments: Arguments
) -> Expr | None:
    if (count := len(arguments.positional)) > 1:
        if arguments.keywords:
            return None
        values = [co.present(x) for x in arguments.values(2, count)]
        if not all(rules.is_number(x.type) for x in values):
            return reduce(partial(operate, scope, min if of_two is op.MIN else max), values)
        t = co.shared_type([_exact(value.type, of_two.name) for value in values])
        return reduce(lambda x, y: Operation(t, of_two, (x, y)), [coerce(x, t) for x in values])
    if "key" in arguments.keywords:
        return None
    first, *given = arguments.taking(1, 1, "default")
    source, default = first.items(), [x.value() for x in given]
    if not all(rules.is_number(x.type) for x in (source.element, *default)):
        return None
    t = co.shared_type([_exact(value.type, of_two.name) for value in (source.element, *default)])
    return Operation(
        t, of_list[len(default)], (source.as_list(t), *(coerce(x, t) for x in default))
    )


def _absolute(scope: Scope, arguments: Arguments) -> Expr:
    value = as_number(co.present(arguments.values(1, 1)[0]))
    if own := calls.special_method(scope, value, "__abs__"):
        return own
    t = value.type if isinstance(value.type, ty.FloatType) else _exact(value.type, "abs")
    return Operation(t, op.INT_ABS if t == INT else op.ABS, (coerce(value, t),))


def _to_integer(scope: Scope, arguments: Arguments) -> Expr | None:
    """Of an int, each of these is that int."""
    if len(arguments.positional) != 1 or arguments.keywords:
        return None if arguments.positional else Literal(INT, 0)
    value = as_number(co.present(arguments.values(1, 1)[0]))
    return coerce(value, INT) if rules.is_integer(value.type) else None


def _folded(function: object, scope: Scope, arguments: Arguments) -> Expr:
    values = arguments.values(2, len(arguments.positional))
    return reduce(partial(operate, scope, function), values)


def _divmod(scope: Scope, arguments: Arguments) -> Expr:
    left, right = (as_number(co.present(x)) for x in arguments.values(2, 2))
    return co.tuple_of([operators.arithmetic(x, left, right) for x in (op.FLOOR_DIVIDE, op.MODULO)])


def _power(scope: Scope, arguments: Arguments) -> Expr | None:
    if len(arguments.positional) != 2 or arguments.keywords:
        return None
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
    value = _no_iterator(co.present(arguments.values(1, 1)[0]))
    if own := calls.special_method(scope, value, "__len__"):
        return own
    if (shape := rules.vector_shape(t := value.type)) or isinstance(t, ty.TupleType):
        scope.discard([value])
        return ir.Convert(INT, ir.Static(shape[0])) if shape else Literal(INT, len(ty.parts(t)))
    if isinstance(t, ty.SetType | ty.DictType):
        return operate(scope, len, value)
    if t != ty.TEXT and not isinstance(t, ty.ListType):
        hint = "; use .size" if ty.is_dimension(t) else ""
        raise UnsupportedError(f"{ty.describe(t)} has no length in Lean{hint}")
    return Operation(INT, op.LENGTH, (value,))


def _range(scope: Scope, arguments: Arguments) -> Expr:
    bounds = arguments.values(1, 3)
    return operate(scope, range, *[Literal(INT, 0)] * (len(bounds) == 1), *bounds)


def _collect(listing: Listing, scope: Scope, arguments: Arguments) -> Expr:
    given = arguments.taking(0, 1)
    return (
        given[0].items().collected(listing)
        if given
        else ir.Display(ty.ListType(ty.NEVER, listing), ())
    )


def _sorted(scope: Scope, arguments: Arguments) -> Expr | None:
    """Numbers and strings, which are alike if they are equal, are sorted and then turned round."""
    if "key" in arguments.keywords:
        return None
    first, *reverse = arguments.taking(1, 1, "reverse")
    item = item_type(listed := first.items().collected(Listing.LIST))
    descending = reverse[0].value() if reverse else co.FALSE
    if not (isinstance(descending, Literal) and (rules.is_exact(item) or item == ty.TEXT)):
        return None
    result = Operation(ty.ListType(item, Listing.LIST), op.SORTED, (listed,))
    return Operation(result.type, op.REVERSE, (result,)) if descending.value else result


def _no_iterator(value: Expr) -> Expr:
    is_view = isinstance(value, Operation) and value.builtin.name in _VIEWS
    if rules.is_listed(value.type, Listing.ITERABLE) and not is_view:
        raise UnsupportedError("Python raises TypeError on an iterator here; put it in list(…)")
    return value


def _grouped(scope: Scope, arguments: Arguments) -> None:
    if not reads_groups_once(scope, arguments.syntax):
        raise UnsupportedError(
            "a group is used up once, and by the next one; "
            "write for key, group in groupby(…), and begin with items = list(group)"
        )


def _reversed(scope: Scope, arguments: Arguments) -> Expr:
    _no_iterator(arguments.values(1, 1)[0])
    listed = arguments.taking(1, 1)[0].listed()
    return Operation(iterable(item_type(listed)), op.REVERSE, (listed,))


def _zipped(row: Builtin, first: Expr, *rest: Expr) -> Expr:
    """Lean's tuples nest to the right, so a pair whose second item is the rest is the whole."""
    second = _zipped(row, *rest) if len(rest) > 1 else rest[0]
    pair, whole = (
        ty.TupleType(tuple(map(item_type, x))) for x in ((first, second), (first, *rest))
    )
    pairs = Operation(iterable(pair), row, (first, second))
    return pairs if whole == pair else ir.Convert(iterable(whole), pairs)


def _zip(scope: Scope, arguments: Arguments) -> Expr:
    arguments.taking(2, len(arguments.positional), "strict")
    strict = arguments.keywords["strict"].value() if arguments.keywords else co.FALSE
    if not isinstance(strict, Literal):
        raise UnsupportedError("strict= is True or False")
    return _zipped(
        op.STRICT_ZIP if strict.value else op.ZIP, *(x.listed() for x in arguments.positional)
    )


def _enumerate(scope: Scope, arguments: Arguments) -> Expr:
    first, *given = arguments.taking(1, 2, "start")
    listed = first.listed()
    start = coerce(given[0].value(), INT) if given else Literal(INT, 0)
    return Operation(
        iterable(ty.TupleType((INT, item_type(listed)))), op.ENUMERATE, (listed, start)
    )


def _pairwise(scope: Scope, arguments: Arguments) -> Expr:
    listed = arguments.taking(1, 1)[0].listed()
    return _zipped(op.ZIP, listed, Operation(listed.type, op.FROM, (listed, Literal(INT, 1))))


def _reduce(scope: Scope, arguments: Arguments) -> Expr | None:
    if len(arguments.positional) < 3:
        return None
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
    co.ordered((source := terms.items()).as_list())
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


def _next(scope: Scope, arguments: Arguments) -> Expr:
    first, *default = arguments.taking(1, 2)
    if isinstance(first.syntax, ast.Name):
        raise UnsupportedError("next takes an iterator that is made on the spot")
    return applied(scope, op.FIRST_OR if default else op.FIRST, [first, *default])


def _isinstance(scope: Scope, arguments: Arguments) -> Expr:
    value, classes = arguments.taking(2, 2)
    assert classes.syntax
    return is_instance(scope, value.value(), classes_in(scope, classes.syntax))


def _defaultdict(scope: Scope, arguments: Arguments) -> Expr:
    """Lean's default value is what ``int``, ``list`` and their like make of no argument."""
    factory = arguments.taking(1, 1)[0].syntax
    made = scope.constant(factory) if factory else None
    if isinstance(factory, ast.Lambda) and (found := arguments.positional[0].function([])):
        if isinstance(value := found[1], Literal) and value.type in (INT, ty.BOOL, ty.TEXT):
            t = ty.DictType(ty.NEVER, value.type, ty.DictKind.DEFAULTDICT, value.value or None)
            return collection(t, [])
        if isinstance(own := value.type, ty.DictType) and value == collection(own, []):
            return collection(ty.DictType(ty.NEVER, own, ty.DictKind.DEFAULTDICT), [])
    elif made in (int, str, bool, list, set, dict, collections.deque, collections.Counter):
        held = ty.map_parts(ty.type_of(made), lambda x: ty.NEVER if x == ty.ANYTHING else x)
        return collection(ty.DictType(ty.NEVER, held, ty.DictKind.DEFAULTDICT), [])
    raise UnsupportedError(
        "defaultdict takes int, list, set or their like, or a lambda of a constant"
    )


def _dict(scope: Scope, arguments: Arguments) -> Expr | None:
    pairs = [
        co.tuple_of([Literal(ty.TEXT, k), co.as_data(x.value())])
        for k, x in arguments.keywords.items()
    ]
    return calls.display(ty.type_of(dict), pairs) if pairs and not arguments.positional else None


def _member_by_value(scope: Scope, cls: Any, arguments: Arguments) -> Expr:
    (value,), members = arguments.values(1, 1), [calls.constant(scope, member) for member in cls]
    values = calls.display(
        ty.type_of(list), [calls.constant(scope, member.value) for member in cls]
    )
    place = operate(scope, "a.index", values, value)
    return operators.subscript(scope, calls.display(ty.type_of(list), members), place)


def _replaced(scope: Scope, arguments: Arguments) -> Expr:
    old = co.present(arguments.taking(1, 1, *arguments.keywords)[0].value())
    if not isinstance(old.type, ty.StructureType):
        raise UnsupportedError(f"replace takes one dataclass, not {ty.describe(old.type)}")
    names = scope.body.declarations.structure(old.type.cls).fields.keys() - arguments.keywords
    kept = {name: Argument(scope, calls.attribute(scope, old, name)) for name in names}
    scope.discard([] if kept else [old])
    whole = Arguments(arguments.name, [], kept | arguments.keywords)
    return calls.construct(scope, old.type.cls, whole)


def _copied(scope: Scope, arguments: Arguments) -> Expr:
    value = arguments.values(1, 1)[0]
    return operate(scope, "a.copy", value) if rules.is_mutable(value.type) else value


def _printed(scope: Scope, arguments: Arguments) -> Expr:
    raise UnsupportedError("print has a side effect; return the text, or leave the line out")


def _misplaced(scope: Scope, arguments: Arguments) -> Expr:
    raise UnsupportedError(f"{arguments.name}(…) stands on a line of its own")


_RULES: dict[object, Callable[[Scope, Arguments], Expr | None]] = {
    all: partial(_quantify, True),
    any: partial(_quantify, False),
    sum: partial(_accumulate, op.SUM),
    math.prod: partial(_accumulate, op.PRODUCT),
    max: partial(_extreme, op.MAX, (op.GREATEST, op.GREATEST_OR)),
    min: partial(_extreme, op.MIN, (op.LEAST, op.LEAST_OR)),
    abs: _absolute,
    **dict.fromkeys((math.floor, math.ceil, math.trunc, int, round), _to_integer),
    **{f: partial(_folded, f) for f in (math.gcd, math.lcm)},
    divmod: _divmod,
    pow: _power,
    bool: lambda scope, arguments: truth(scope, arguments.values(1, 1)[0]),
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
    itertools.groupby: _grouped,
    functools.reduce: _reduce,
    **{f: partial(_fixed_format, f) for f in (FloatFormat, FloatFormat.named)},
    **{f: partial(_fold_of_scalars, f) for f in (total, product, largest)},
    **{f: partial(_over_domain, f) for f in (forall, exists)},
    well_formed: _well_formed,
    **dict.fromkeys((premise, requires, ensures, invariant, decreases), _misplaced),
    **{f: partial(strings.converted, f) for f in (str, repr, format)},
    iter: lambda _, arguments: arguments.taking(1, 1)[0].items().collected(Listing.ITERABLE),
    next: _next,
    isinstance: _isinstance,
    collections.defaultdict: _defaultdict,
    dict: _dict,
    dataclasses.replace: _replaced,
    copy.copy: _copied,
    print: _printed,
}
