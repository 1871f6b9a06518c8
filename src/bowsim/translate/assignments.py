"""Giving values to names and to items, and reading a value whose type is declared."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from bowsim.core import types as ty
from bowsim.core.types import INT, REFUSED, Listing, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Local, Statement
from bowsim.translate import operators
from bowsim.translate.calls import function_value
from bowsim.translate.declarations import storable
from bowsim.translate.expressions import Written, infer, located, unpacking
from bowsim.translate.flow import reading
from bowsim.translate.scope import MISSING, Scope
from bowsim.translate.table import operate

_IN_PLACE: dict[tuple[type, type], str] = {
    (ty.ListType, ast.Add): "a.extend",
    (ty.SetType, ast.BitOr): "a.update",
    (ty.SetType, ast.BitAnd): "a.intersection_update",
    (ty.SetType, ast.Sub): "a.difference_update",
    (ty.SetType, ast.BitXor): "a.symmetric_difference_update",
}


def assign(scope: Scope, node: ast.AST, value: Expr, out: list[Statement]) -> Scope:
    """Add the statements of ``node = value``, and give the scope after them."""
    if isinstance(node, ast.Subscript):
        value = value if isinstance(node.slice, ast.Slice) else co.as_data(value)
        out.append(ir.Evaluate(change_item(scope, node, value)))
        return scope
    if isinstance(node, ast.Tuple | ast.List) and not _is_plain(node, value):
        return _assign_in_turn(scope, node, value, out)
    if isinstance(node, ast.Name) and isinstance(value.type, ty.ListType):
        co.as_data(value)
    target = target_of(scope, node, value)
    if not rules.is_static(value.type):
        out.append(ir.Assign(target, value))
    return after_assignment(scope, target, value)


def augment(scope: Scope, node: ast.AugAssign, out: list[Statement]) -> Scope:
    """``x += y`` and its like, which change a list, a set or a dict in place."""
    old, other = infer(scope, reading(node)), infer(scope, node.value)
    t = co.present(old).type
    holder = getattr(node.target, "value", None)
    if (
        holder
        and rules.is_mutable(t)
        and not rules.is_mutable(co.present(infer(scope, holder)).type)
    ):
        raise UnsupportedError(
            f"Python cannot store this back in {ast.unparse(holder)}; build a new one"
        )
    # Python changes a set in place only by another set.
    rebinds = isinstance(t, ty.SetType) and not isinstance(co.present(other).type, ty.SetType)
    in_place = rules.is_mutable(t) and not rebinds
    if in_place and (key := _IN_PLACE.get((type(t), type(node.op)))):
        out.append(ir.Evaluate(located(operate(scope, key, old, other), node.value)))
        return scope
    new = operators.binary(scope, node.op, old, other, checked=False)
    if in_place:  # Any other name for it sees the change.
        out.append(ir.Evaluate(ir.Operation(ty.NONE, op.REPLACE, (co.retyped(old, new.type), new))))
        return scope
    return assign(scope, node.target, located(new, node), out)


def change_item(scope: Scope, node: ast.Subscript, value: Expr | None) -> Expr:
    """``holder[place] = value``, or with no value ``del holder[place]``."""
    if scope.constant(node.value) is not MISSING:
        raise UnsupportedError(
            "a module's variable never changes; pass it in, or use functools.cache"
        )
    holder, place = infer(scope, node.value), node.slice
    if isinstance(place, ast.Slice):
        parts = (infer(scope, x) if x else None for x in (place.lower, place.upper, place.step))
        start, stop, step = operators.slice_bounds(*parts)
        if step or any(x and x.type != INT for x in (start, stop)):
            form, operands = (
                "a[b:c:d]",
                [start or co.NONE, stop or co.NONE, step or ir.Literal(INT, 1)],
            )
        else:
            end = ir.Operation(INT, op.LENGTH, (holder,))
            form, operands = "a[b:c]", [start or ir.Literal(INT, 0), stop or end]
    else:
        form, operands = "a[b]", [infer(scope, place)]
    if not rules.is_mutable(co.present(holder).type) and holder.type != REFUSED:
        raise UnsupportedError(
            f"{ty.describe(holder.type)} never changes; use a list, or build a new one"
        )
    key = f"{form} = {'bcde'[len(operands)]}" if value else f"del {form}"
    return located(operate(scope, key, holder, *operands, *filter(None, [value])), node)


def target_of(scope: Scope, node: ast.AST, value: Expr) -> Expr:
    """A name or a tuple of names, with each variable's type widened to hold its part of value."""
    if isinstance(node, ast.Tuple | ast.List):
        return co.tuple_of([target_of(scope, *pair) for pair in unpacking(node, value)])
    if node not in scope.body.variables:
        raise UnsupportedError(
            "a field never changes; build a new instance with dataclasses.replace"
        )
    variable = scope.body.variables[node]
    if rules.is_static(value.type) and variable.type not in (ty.NEVER, value.type):
        raise UnsupportedError("a dimension or a number system cannot be chosen by an if")
    scope.body.widen(variable, value.type)
    return scope.local(variable)


def after_assignment(scope: Scope, target: Expr, value: Expr) -> Scope:
    """What is known once ``target`` has been given ``value``."""
    before, assigned = scope.signs, {x.name for x in ir.variables_of(target)}
    scope = scope.forgetting(assigned)
    signs, narrowed = scope.signs, dict(scope.narrowed)
    for variable, own in _assignments(target, value):
        if own.type == variable.type == INT:
            if not any(x.name in assigned for x in ir.variables_of(own)):
                signs = signs.at_most(own, variable)
            elif isinstance(target, Local) and before.is_quickly_natural(own):
                signs = signs.at_most(ir.Literal(INT, 0), variable)
        elif own.type != variable.type and variable.type in (ty.BOOL, ty.EXACT):
            narrowed[variable] = INT if rules.is_integer(own.type) else own.type
        elif isinstance(variable.type, ty.OptionType) and not isinstance(own.type, ty.OptionType):
            narrowed[variable] = variable.type.value
    return replace(scope, signs=signs, narrowed=narrowed).forgetting(scope.body.shared)


def declared(scope: Scope, node: ast.expr, t: Type, checked: bool = False) -> Expr:
    """The tree of an expression whose type is declared, and perhaps checked when it runs."""
    if isinstance(t, ty.FunctionType):
        return function_value(scope, Written(scope, node), t, {v: v for v in ty.variables_in(t)})
    value, bindings = infer(scope, node), scope.body.inferred
    if ty.FORMAT in ty.variables_in(t) and ty.FORMAT not in scope.body.function.variables:
        rules.unify(t, value.type, bindings)
    return co.coerce(co.as_checked(value, t) if checked else value, ty.substitute(t, bindings))


def annotated(scope: Scope, node: ast.expr, written: ast.expr) -> Expr:
    """The value of ``x: T = node``. Python ignores T, so it only tells what is left open."""
    try:
        t = annotation(scope, written)
    except UnsupportedError:
        return infer(scope, node)
    if isinstance(t, ty.FunctionType):
        return declared(scope, node, t)
    value = infer(scope, node)
    try:
        return co.coerce(value, co.filled(t, value.type))
    except UnsupportedError:
        return co.coerce(value, co.filled(value.type, t))


def annotation(scope: Scope, node: ast.expr) -> Type:
    """The type of a local variable, or of a part of an inner function."""
    try:
        # The module's own annotation, evaluated as typing.get_type_hints would evaluate it.
        text = node.value if isinstance(node, ast.Constant) else ast.unparse(node)
        t = ty.type_of(eval(str(text), {}, scope.body.outer))
    except (NameError, TypeError, AttributeError, SyntaxError) as error:
        raise UnsupportedError(f"this annotation cannot be read: {error}") from error
    t = storable(scope.body.declarations.type(t))
    if rules.is_listed(t, Listing.ITERABLE):
        raise UnsupportedError(f"{ty.describe(t)} may be used up; use a list or a tuple")
    if unknown := [v.name for v in ty.variables_in(t) if v not in scope.body.function.variables]:
        raise UnsupportedError(f"no parameter says what {unknown[0]} is")
    return t


def _is_plain(node: ast.expr, value: Expr) -> bool:
    """Whether a target is of names alone, and takes apart only tuples and lists."""
    if not isinstance(node, ast.Tuple | ast.List):
        return isinstance(node, ast.Name)
    is_listed = isinstance(value.type, ty.TupleType | ty.ListType) or value.type == REFUSED
    has_star = any(isinstance(x, ast.Starred) for x in node.elts)
    return is_listed and not has_star and all(_is_plain(*x) for x in unpacking(node, value))


def _assign_in_turn(
    scope: Scope, node: ast.Tuple | ast.List, value: Expr, out: list[Statement]
) -> Scope:
    """All the parts are computed, and then each is assigned."""
    if not isinstance(value, ir.Display | Local):
        value = _named(scope, value, "parts", out)
    pairs = unpacking(node, value)
    held = [_named(scope, part, "value", out) for _, part in pairs]
    start = len(out)
    for (target, _), part in zip(pairs, held, strict=True):
        scope = assign(scope, target, part, out)
    places = [x for x, _ in pairs if isinstance(x, ast.Subscript)]
    is_plain = not any(isinstance(x, ast.Call | ast.NamedExpr) for x in ast.walk(node))
    is_pair = len(places) == 2 and ast.unparse(places[0].value) == ast.unparse(places[1].value)
    texts = [part.span.text for _, part in reversed(pairs)]
    if is_plain and is_pair and [*map(ast.unparse, places)] == texts:
        out[start:] = (
            replace(x, swaps=True) if isinstance(x, ir.Evaluate) else x for x in out[start:]
        )
    return scope


def _named(scope: Scope, value: Expr, stem: str, out: list[Statement]) -> Expr:
    if isinstance(value, ir.Literal) or value.type == REFUSED:
        return value
    value = co.as_data(value) if value.type == ty.PROPOSITION else value
    out.append(ir.Assign(variable := scope.temporary(value.type, stem), value))
    return variable


def _assignments(target: Expr, value: Expr) -> Iterator[tuple[Local, Expr]]:
    if isinstance(target, Local):
        yield target, value
    elif isinstance(target, ir.Display):
        for pair in zip(target.items, co.unpacked(value, len(target.items)), strict=True):
            yield from _assignments(*pair)
