"""A name for an item of a list or a dict, through which that item is changed.

After ``row = table[i]``, Lean has no one object that both names hold. But as long as ``table[i]``
stays that object, ``row`` is only another way to write it.
"""

import ast
from collections.abc import Sequence

from bowsim.core import types as ty
from bowsim.core.types import Listing
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.tree import Expr, Local, Statement
from bowsim.translate import operators
from bowsim.translate.expressions import infer, located
from bowsim.translate.flow import names_in, own_nodes
from bowsim.translate.outline import changes_through, is_private
from bowsim.translate.scope import Scope


def can_stand_for_item(
    scope: Scope, name: ast.expr, holder: Expr, body: Sequence[ast.stmt]
) -> bool:
    """Whether a name that only ``body`` reads is changed there, and its holder keeps its items."""
    t = holder.type
    if not (isinstance(name, ast.Name) and isinstance(holder, Local) and holder.version):
        return False
    if not (isinstance(t, ty.DictType) or rules.is_listed(t, Listing.LIST)):
        return False
    if not (rules.is_mutable(ty.parts(t)[-1]) and changes_through(body, name.id)):
        return False
    nodes = list(own_nodes(body))
    if any(isinstance(x, ast.Lambda | ast.GeneratorExp | ast.FunctionDef) for x in nodes):
        return False  # It might be read after the holder has changed.
    for whole in nodes:
        for part in (x for x in ast.iter_child_nodes(whole) if isinstance(x, ast.Name)):
            is_read = isinstance(whole, ast.Subscript) and isinstance(whole.ctx, ast.Load)
            is_read |= isinstance(whole, ast.Call) and scope.constant(whole.func) is len
            if (part.id == holder.name and not is_read) or (
                part.id == name.id and not isinstance(part.ctx, ast.Load)
            ):
                return False
    return holder.name not in scope.body.shared and is_private(scope, name, body)


def named_item(
    scope: Scope, node: ast.stmt, rest: Sequence[ast.stmt], out: list[Statement]
) -> Scope | None:
    """The scope after ``row = table[i]``, if ``row`` can stand for that item in the rest."""
    match node:
        case ast.Assign([name], ast.Subscript(ast.Name() as whole, place) as value) if (
            not isinstance(place, ast.Slice)
            and whole in scope.body.variables
            and any(map(rules.is_mutable, ty.parts(scope.body.variables[whole].type)))
            and can_stand_for_item(
                scope, name, holder := infer(scope, whole), _while_used(name, rest)
            )
        ):
            key = infer(scope, place)
            out.append(ir.Assign(fixed := scope.temporary(key.type, "place"), key))
            out.append(
                ir.Evaluate(item := located(operators.subscript(scope, holder, fixed), value))
            )
            return scope.naming(name, item)
    return None


def _while_used(name: ast.expr, rest: Sequence[ast.stmt]) -> Sequence[ast.stmt]:
    uses = (k for k, statement in enumerate(rest, 1) if names_in(name) & names_in(statement))
    return rest[: max(uses, default=0)]
