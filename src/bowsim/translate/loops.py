"""The head of a ``for`` loop. Python reads the list as it goes, and Lean reads it once."""

import ast
from dataclasses import replace
from typing import Any

from bowsim.core import types as ty
from bowsim.core.types import INT, PROPOSITION, Listing
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.tree import Expr, Literal, Local, Operation, Statement
from bowsim.translate.aliases import can_stand_for_item
from bowsim.translate.assignments import after_assignment, assign, target_of
from bowsim.translate.expressions import Written
from bowsim.translate.flow import assigned_names, names_in, own_nodes
from bowsim.translate.iteration import as_list, item_type
from bowsim.translate.operators import subscript
from bowsim.translate.outline import changes_through
from bowsim.translate.scope import Scope


def loop_over(
    scope: Scope, inner: Scope, node: ast.For, out: list[Statement]
) -> tuple[ir.For | ir.While, Scope]:
    """The loop, with a body that only gives the target its value, and the scope after that.

    ``inner`` is what stays known in every round, and ``out`` takes what must go before the loop.
    """
    source = Written(scope, node.iter).value()
    source = source if source.type == ty.REFUSED else as_list(source)
    if found := _over_items(inner, node, source):
        return found
    head: list[Statement] = []
    match source:
        case Operation(_, op.ENUMERATE, (Local() as listed, Literal() as start)) if _changes(
            scope, node, listed
        ):
            loop, item = _by_index(scope, node, listed, head, out)
            place = item.operands[1]
            place = Operation(INT, op.ADD, (place, start)) if start.value else place
            value = co.tuple_of([place, item])
        case Local() if _changes(scope, node, source):
            loop, value = _by_index(scope, node, source, head, out)
        case ir.Comprehension(ty.ListType(_, Listing.ITERABLE), (clause,), element):
            loop, value = _fused(scope, clause, element, head)
        case _:
            t = ty.REFUSED if source.type == ty.REFUSED else item_type(source)
            source = _keys_kept(scope, node, source)
            if _is_pattern(node.target, t):
                target = target_of(scope, node.target, ir.Hole(t))
                inner = after_assignment(inner, target, ir.Hole(t))
                return ir.For(target, source, ()), _with_bounds(inner, scope, node, target, source)
            value = scope.temporary(t, "item")
            loop = ir.For(value, source, ())
    inner = assign(inner, node.target, value, head)
    if isinstance(loop, ir.While):
        head += loop.body
    return replace(loop, body=tuple(head)), inner


def _over_items(scope: Scope, node: ast.For, source: Expr) -> tuple[ir.For, Scope] | None:
    """A loop that changes each item in place goes over the places instead."""
    row = source.builtin.name if isinstance(source, Operation) else ""
    holder, *others = getattr(source, "operands", None) or [source]
    first: ast.Name | None
    match row, node.target:
        case ("enumerate" | "a.items", ast.Tuple([ast.Name() as first, name])):
            is_steady = first.id not in {"_", *assigned_names(node.body), *scope.body.shared}
        case ("" | "a.values", name):
            first, is_steady = None, False
        case _:
            return None
    if others not in ([], [Literal(INT, 0)]) or not can_stand_for_item(
        scope, name, holder, node.body
    ):
        return None
    if isinstance(holder.type, ty.DictType):
        if holder.type.lookup is not ty.DictKind.DICT and _uses(node, holder.name):
            return None  # To read it may add a key.
        places: Expr = Operation(
            ty.ListType(holder.type.key, Listing.LIST), op.COPY, (as_list(holder),)
        )
    else:
        places = _indices(holder)
    place: Expr = scope.temporary(item_type(places), "place")
    head: list[Statement] = []
    if first and is_steady:
        place = target_of(scope, first, place)
    elif first:
        scope = assign(scope, first, place, head)
    item = subscript(scope, holder, place)
    return ir.For(place, places, tuple(head)), scope.naming(name, item)


def _indices(listed: Expr) -> Expr:
    """``range(len(listed))``."""
    length = Operation(INT, op.LENGTH, (listed,))
    return Operation(op.RANGE.result, op.RANGE, (Literal(INT, 0), length))


def _is_pattern(target: ast.expr, t: ty.Type) -> bool:
    """Whether Lean's own ``for`` can take an item apart as the target does."""
    if not isinstance(target, ast.Tuple | ast.List):
        return isinstance(target, ast.Name)
    parts = t.items if isinstance(t, ty.TupleType) else (t,) * len(target.elts) * (t == ty.REFUSED)
    return len(parts) == len(target.elts) and all(map(_is_pattern, target.elts, parts))


def _with_bounds(inner: Scope, outer: Scope, node: ast.For, target: Expr, source: Expr) -> Scope:
    """The scope that knows which integers the target lies between."""
    signs = outer.signs.without([x.name for x in ir.variables_of(target)])
    if (
        isinstance(target, ir.Display)
        and isinstance(source, Operation)
        and source.builtin is op.ENUMERATE
    ):
        target, source = (
            target.items[0],
            Operation(op.RANGE.result, op.RANGE, (source.operands[1], target)),
        )
    if target.type != INT or not isinstance(target, Local) or isinstance(source, ir.Display):
        return inner
    is_natural = not (
        isinstance(source, Operation) and ir.mentions(source.operands[:1], target)
    ) and signs.among(target, source).is_quickly_natural(target)
    return (
        replace(inner, signs=inner.signs.at_most(Literal(INT, 0), target)) if is_natural else inner
    )


def _uses(node: ast.For, name: str) -> list[tuple[Any, ast.Name]]:
    """Each use of a name in a loop's body, with the expression that it stands in."""
    parts = ((whole, x) for whole in own_nodes(node.body) for x in ast.iter_child_nodes(whole))
    return [(whole, x) for whole, x in parts if isinstance(x, ast.Name) and x.id == name]


def _changes(scope: Scope, node: ast.For, listed: Local) -> bool:
    """Whether the body plainly changes a list that it goes over, and never rebinds its name."""
    rebound = assigned_names(x for x in own_nodes([node]) if isinstance(x, ast.Name))
    is_list = (
        rules.is_listed(listed.type, Listing.LIST)
        and listed.name not in rebound | scope.body.shared
    )
    return is_list and changes_through(node.body, listed.name)


def _by_index(
    scope: Scope, node: ast.For, listed: Local, head: list[Statement], out: list[Statement]
) -> tuple[ir.For | ir.While, Operation]:
    """A loop that looks each item up when its turn comes."""
    index, length = scope.temporary(INT, "place"), Operation(INT, op.LENGTH, (listed,))
    item = Operation(item_type(listed), op.ITEM, (listed, index))

    def keeps_length(whole: Any) -> bool:
        if isinstance(whole, ast.Call):
            return scope.constant(whole.func) is len
        is_item = isinstance(whole, ast.Subscript) and not isinstance(whole.ctx, ast.Del)
        return is_item and not isinstance(whole.slice, ast.Slice)

    if all(keeps_length(whole) for whole, _ in _uses(node, listed.name)):
        return ir.For(index, _indices(listed), ()), item
    out.append(ir.Assign(index, Literal(INT, 0)))
    advance = ir.Assign(index, Operation(INT, op.ADD, (index, Literal(INT, 1))))
    return ir.While(Operation(PROPOSITION, op.LESS, (index, length)), (advance,)), item


def _fused(
    scope: Scope, clause: ir.Clause, element: Expr, head: list[Statement]
) -> tuple[ir.For, Expr]:
    """A loop over a generator, which computes each item when its turn comes."""
    variable = scope.temporary(clause.variable.type, clause.variable.name)
    scope.body.yielded += filter(None, [clause.condition, element])
    if clause.condition:
        test = ir.renamed(clause.condition, clause.variable, variable)
        head.append(ir.If(co.negation(test), (ir.Jump(leaves=False),)))
    return ir.For(variable, as_list(clause.source), ()), ir.renamed(
        element, clause.variable, variable
    )


def _keys_kept(scope: Scope, node: ast.For, source: Expr) -> Expr:
    """A loop over a dict that stores only at its own key sees what a copy of the dict has."""
    match source, node.target:
        case (
            Operation(_, row, (Local(ty.DictType(), name),)),
            ast.Name(key) | ast.Tuple([ast.Name(key), _]),
        ) if (
            row.name in ("iter", "a.keys")
            if isinstance(node.target, ast.Name)
            else row.name == "a.items"
        ):
            wholes = [whole for whole, _ in _uses(node, name)]
            are_own = all(
                isinstance(x, ast.Subscript)
                and ast.unparse(x.slice) == key
                and not isinstance(x.ctx, ast.Del)
                for x in wholes
            )
            parts = (x for statement in node.body for x in ast.walk(statement))
            bound = (x for x in parts if isinstance(x, ast.arg | ast.comprehension))
            hidden = names_in(*(getattr(x, "target", x) for x in bound))
            if (
                wholes
                and are_own
                and key not in assigned_names(node.body) | hidden | scope.body.shared
            ):
                return Operation(ty.ListType(item_type(source), Listing.LIST), op.COPY, (source,))
    return source
