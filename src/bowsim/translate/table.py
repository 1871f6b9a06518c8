"""Finding the row of the table of builtins that fits some arguments."""

import ast
from contextlib import suppress
from dataclasses import replace

from bowsim.core import types as ty
from bowsim.core.types import INT, Listing, Type, Var
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import rows_for
from bowsim.ir.builtins.needs import meets
from bowsim.ir.builtins.row import Builtin
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr
from bowsim.translate.calls import function_value
from bowsim.translate.iteration import Argument, Arguments, as_list
from bowsim.translate.scope import Scope

_KEYWORD_ONLY = ("default", "fillvalue", "initial", "key", "repeat", "reverse")
_LACKS = {
    "Py.Ord": "has no order in Lean",
    "DecidableEq": "holds a dict or a set, and cannot be a key or be sought; use a sorted tuple",
    "Py.Equality": "cannot be compared as a whole; compare its parts",
}


class _MisfitError(UnsupportedError):
    """This row is not the one that is meant."""


def operate(scope: Scope, key: object, *operands: Expr) -> Expr:
    """The builtin with this key, on operands that are typed already."""
    name = key if isinstance(key, str) else getattr(key, "__name__", "")
    return look_up(scope, key, Arguments(f"`{name}`", [Argument(scope, x) for x in operands]))


def look_up(scope: Scope, key: object, arguments: Arguments) -> Expr:
    """The first row with this key that fits. A method's instance is its first argument."""
    rows = [(row, given) for row in rows_for(key) if (given := _bound(row, arguments)) is not None]
    errors = []
    for row, given in rows:
        try:
            return applied(scope, row, given)
        except _MisfitError:
            pass
        except UnsupportedError as error:
            errors.append(error)
    if errors:
        raise errors[0]
    values = [x.value() for x in arguments.positional if not x.is_function]
    found = ", ".join(
        [*(ty.describe(x.type) for x in values), *(f"{x}=" for x in arguments.keywords)]
    )
    raise UnsupportedError(f"{arguments.name} is not exported for {found or 'these arguments'}")


def applied(scope: Scope, row: Builtin, given: list[Argument]) -> Expr:
    """A row on one argument for each of its operands."""
    bindings: dict[Var, Type] = {}
    values: dict[int, Expr] = {}
    for k, (t, argument) in enumerate(zip(row.parameters, given, strict=True)):
        if isinstance(t, ty.FunctionType) != argument.is_function and argument.is_function:
            raise _MisfitError
        if not isinstance(t, ty.FunctionType):
            values[k] = _shaped(argument.value(), t)
            co.gather(t, values[k].type, bindings)
    for k, t in enumerate(row.parameters):
        if isinstance(t, ty.FunctionType):
            values[k] = key = function_value(scope, given[k], t, bindings)
            if isinstance(key, ir.Lambda) and ("Py.Ord", t.output) in row.needs:
                body = co.present(key.body, "unmodelled")  # as for key=table.get
                values[k] = ir.Lambda(
                    ty.FunctionType(ty.parts(key.type)[:-1], body.type), key.parameters, body
                )
                bindings |= dict.fromkeys(ty.variables_in(t.output), body.type)
        elif k == 0 and row.updates:
            if not rules.is_mutable(values[0].type):
                raise _MisfitError
            values[0] = co.retyped(values[0], co.instance(t, values[0].type, bindings))
        else:
            values[k] = co.coerce(values[k], co.instance(t, values[k].type, bindings))
    for need, variable in row.needs:
        t = bindings.get(variable, ty.NEVER)
        if need == "DecidableEq" and not rules.has_value_equality(t):
            raise UnsupportedError(f"== on {ty.describe(t)} is not equality of values")
        if not meets(need, t) or (need == "Py.Ord" and any(map(rules.is_scalar, ty.within(t)))):
            hint = "; give a key= that has" if need == "Py.Ord" else ""
            raise UnsupportedError(f"{ty.describe(t)} {_LACKS[need]}{hint}")
    result = co.instance(row.result, ty.NEVER, bindings)
    is_conversion = row.call is not None and not row.name.startswith("a.")
    if row.parameters[:1] == (row.result,) and not is_conversion:
        result = values[0].type
    return ir.Operation(result, row, tuple(values[k] for k in sorted(values)))


def _bound(row: Builtin, arguments: Arguments) -> list[Argument] | None:
    """The argument of each operand, if the call has the row's form."""
    positional, keywords = list(arguments.positional), dict(arguments.keywords)
    if row.call is None:
        return positional if len(positional) == len(row.parameters) else None
    given = [positional.pop(0)] if row.name.startswith("a.") else []
    for part in [*row.call.args, *row.call.keywords]:
        word = part.arg if isinstance(part, ast.keyword) else None
        by_place = word not in _KEYWORD_ONLY or row.name.startswith(("heapq.", "itertools.groupby"))
        argument = positional.pop(0) if positional and by_place else keywords.pop(word or "", None)
        if argument is None or argument.is_starred != isinstance(part, ast.Starred):
            return None
        if not isinstance(part, ast.Constant):
            given.append(argument)
        elif argument.value() != ir.Literal(ty.TEXT, part.value):
            return None
    return None if positional or keywords else given


def _shaped(value: Expr, pattern: Type) -> Expr:
    """``value`` in the form that a row's parameter asks for, whatever its variables are."""
    if value.type == ty.REFUSED:
        raise UnsupportedError("an argument has no type")
    if isinstance(pattern, Var):
        return co.as_data(co.coerce(value, INT) if rules.is_integer(value.type) else value)
    if isinstance(pattern, ty.OptionType):
        is_optional = isinstance(value.type, ty.OptionType)
        if pattern == ty.NONE != value.type:
            raise _MisfitError
        return value if is_optional else _shaped(value, pattern.value)
    if value.type == ty.NONE:
        raise _MisfitError
    value = co.present(value)
    match pattern, value.type:
        case ty.DictType(_, ty.OptionType(Var())), ty.DictType(_, ty.NEVER):
            raise _MisfitError  # Nothing says yet that this empty dict will hold None.
    number = co.as_number(value)
    if (rules.is_integer(number.type) and pattern == INT) or (
        rules.is_exact(number.type) and pattern == ty.RATIONAL
    ):
        return co.promote(number, pattern)
    if pattern == ty.BOOL and value.type == ty.PROPOSITION:
        return co.as_data(value)
    if rules.is_listed(pattern, Listing.ITERABLE, Listing.UNORDERED):
        with suppress(UnsupportedError):
            value = as_list(value)
        value = value if pattern.listing is Listing.UNORDERED else co.ordered(value)
        if isinstance(t := value.type, ty.ListType):
            pattern = replace(pattern, listing=t.listing)
    if not _fits(pattern, value.type):
        raise _MisfitError
    return value


def _fits(pattern: Type, t: Type) -> bool:
    match pattern, t:
        case (Var(), _) | (_, ty.Basic.NEVER):
            return True
        case ty.ListType(item, wanted), ty.ListType(own, listing):
            is_sequence = listing not in (Listing.ITERABLE, Listing.UNORDERED)
            return (listing is wanted or (wanted is Listing.SEQUENCE and is_sequence)) and _fits(
                item, own
            )
        case ty.ListType(item, Listing.TUPLE | Listing.SEQUENCE), ty.TupleType(parts):
            return all(_fits(item, part) for part in parts)
        case ty.TupleType(parts), ty.ListType(item, Listing.TUPLE):
            return all(_fits(part, item) for part in parts)
        case ty.DictType(_, _, wanted), ty.DictType(_, _, own) if wanted not in (
            own,
            ty.DictKind.DICT,
        ):
            return False
    if type(pattern) is not type(t) or len(ty.parts(pattern)) != len(ty.parts(t)):
        return pattern == INT and rules.is_integer(t)
    return all(map(_fits, ty.parts(pattern), ty.parts(t))) and (bool(ty.parts(t)) or pattern == t)
