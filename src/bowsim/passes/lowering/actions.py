"""Actions, which are expressions that may raise or not end, and the values that they give."""

from dataclasses import replace
from typing import Any

from bowsim.core import types as ty
from bowsim.core.types import BOOL, PROPOSITION, ActionType, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.tree import Expr, Function, Local, Operation, Statements
from bowsim.passes import effects
from bowsim.passes.purify import total


def run_type(function: Function) -> Type:
    """What a function's run returns: its result, and then the parameters that it changes."""
    parts = [stored(function.result)] * function.gives_result
    parts += (function.parameters[name] for name in function.outputs)
    return parts[0] if len(parts) == 1 else ty.TupleType(tuple(parts))


def with_actions(statements: Statements) -> Statements:
    """Statements in which each inner function that may raise has the type that says so."""
    for node in ir.walk(statements):
        match node:
            case ir.Assign(Local(ty.FunctionType(_, output)) as variable, ir.Lambda() as value) if (
                not isinstance(output, ActionType)
                and effects.may_raise(value)
                and ir.assigned_in(statements).count(variable) == 1
            ):
                return with_actions(_as_action(statements, variable))
    return statements


def applied(e: Operation) -> Expr:
    """An operation whose operands are lowered."""
    if effects.raises(e) or any(map(is_monadic, e.operands)):
        return bound(e)
    if e.builtin in (op.FLOOR_DIVIDE, op.MODULO) and getattr(e.operands[1], "value", 0) > 0:
        return replace(e, builtin=op.QUOTIENT if e.builtin is op.FLOOR_DIVIDE else op.REMAINDER)
    return total(e) if e.builtin in (op.COPY, op.ONCE) else e


def bound(e: Expr, t: Type | None = None) -> Expr:
    """The result of the action that e stands for, as a value of type t."""
    result = ir.Bind(e.type, replace(e, type=ActionType(e.type)), span=e.span)
    return converted(result, t or e.type)


def converted(value: Expr, t: Type) -> Expr:
    """A value as one of type t, with no way there and back between ``Bool`` and ``Prop``."""
    if isinstance(value, ir.Convert) and value.value.type == t and rules.is_logical(t):
        return value.value
    if rules.is_logical(t) and rules.is_logical(value.type):
        return co.coerce(value, t)
    return value if value.type == t else ir.Convert(t, value)


def stored(t: Type) -> Type:
    """The type in which a variable or a run holds a value of type t."""
    return BOOL if t == PROPOSITION else t


def has_bind(node: ir.Node) -> bool:
    """Whether an expression has a ``Bind`` that belongs to the statement around it."""
    if isinstance(node, ir.DoBlock | ir.Lambda):
        return False
    return isinstance(node, ir.Bind) or any(map(has_bind, ir.children(node)))


def is_monadic(e: Expr) -> bool:
    """Whether e is a function that gives an action."""
    return isinstance(e, ir.Lambda) and isinstance(e.body.type, ActionType)


def _as_action(node: Any, variable: Local) -> Any:
    *inputs, output = ty.parts(variable.type)
    action = replace(variable, type=ty.FunctionType(tuple(inputs), ActionType(stored(output))))
    if node == variable:
        points = tuple(Local(t, f"{variable.name}_{k}") for k, t in enumerate(inputs))
        return ir.Lambda(variable.type, points, ir.Apply(output, action, points))
    for name in ("target", "function"):
        if getattr(node, name, None) == variable:
            node = replace(node, **{name: action})
    return ir.map_children(node, lambda part: _as_action(part, variable))
