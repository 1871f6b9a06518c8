"""What there is to prove: that a claim returns True, and that a function meets its contract."""

from dataclasses import replace

from bowsim.core import types as ty
from bowsim.core.types import BOOL, STATEMENT, ActionType
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Function, Local, Operation, Promise, Statements
from bowsim.passes import effects
from bowsim.passes.lowering.actions import run_type
from bowsim.passes.lowering.lowerer import Lowerer
from bowsim.passes.scoping import scoped


def returns_true(function: Function, statements: Statements) -> Expr:
    """That some statements end, do not raise, and return True, if their premises hold."""
    lowerer, assigned = Lowerer(function), ir.assigned_in(statements)
    changed = [
        x for node in ir.walk(statements) if effects.changes(node) for x in ir.variables_of(node)
    ]

    def stated(rest: Statements, known: tuple[Local, ...]) -> Expr:
        match rest:
            case [ir.Assume(condition), *_] if (
                effects.is_inert(condition) or condition.type == STATEMENT
            ):
                return ir.Premise(
                    STATEMENT,
                    _named(lowerer.holds(condition), known),
                    stated(rest[1:], known),
                    span=rest[0].span,
                )
            case [ir.Assign(Local() as x, value), *_] if (
                effects.is_inert(value)
                and assigned.count(x) == 1
                and x not in changed
                and all(x.name != y.name for y in known)
            ):
                value = _named(lowerer.holds(co.coerce(value, x.type)), known)
                return ir.Let(
                    STATEMENT, Local(x.type, x.name), value, stated(rest[1:], (*known, x))
                )
            case [ir.Return(value)] if not effects.may_change(value):
                return _named(lowerer.holds(value), known)
        returned = (x.value.type for x in ir.own_statements(rest) if isinstance(x, ir.Return))
        if STATEMENT not in returned:
            return Operation(STATEMENT, op.HOLDS, (scoped(lowerer.run(rest, BOOL), known),))
        holds = Local(STATEMENT, "holds")
        itself = ir.Lambda(ty.FunctionType((STATEMENT,), STATEMENT), (holds,), holds)
        return Operation(
            STATEMENT, op.ENSURES, (scoped(lowerer.run(rest, STATEMENT), known), itself)
        )

    return stated(statements, function.entries)


def contract_of(function: Function) -> Expr | None:
    """That under its preconditions a function returns, and meets its postconditions."""
    contracts = [x for x in ir.walk(function.statements) if isinstance(x, ir.Contract)]
    if not contracts:
        return None
    lowerer, own = Lowerer(function), {x.name: x for x in function.entries}
    conditions: dict[Promise, list[Expr]] = {Promise.REQUIRES: [], Promise.ENSURES: []}
    result = Local(BOOL if function.result == ty.PROPOSITION else function.result, "result")
    taken = {*function.parameters}
    for value in (x.value for x in contracts):
        bound = value.parameters if isinstance(value, ir.Lambda) else ()
        taken |= {x.name for x in ir.walk(value) if isinstance(x, Local) and x not in bound}
    while result.name in taken:
        result = replace(result, name=f"{result.name}'")
    for contract in (x for x in contracts if x.promise in conditions):
        value = contract.value
        if isinstance(value, ir.Lambda):
            value = ir.renamed(value.body, value.parameters[0], result)
        for variable in ir.variables_of(value):
            if variable.name not in own or contract not in function.statements:
                raise UnsupportedError(
                    f"{contract.promise.value}(…) stands at the head of the function, "
                    "and speaks of its parameters"
                )
            value = _replaced(value, variable, own[variable.name])
        holds = _named(lowerer.holds(value), function.entries)
        conditions[contract.promise].append(
            ir.Obligation(holds.type, holds, span=contract.span)
            if contract.promise is Promise.ENSURES
            else holds
        )
    post = co.conjunction(conditions[Promise.ENSURES] or [co.TRUE], STATEMENT)
    whole: Expr = Operation(
        STATEMENT, op.ENSURES, (_called(function), _of_result(function, result, post))
    )
    for premise in reversed(
        [*(_named(lowerer.holds(x), ()) for x in function.premises), *conditions[Promise.REQUIRES]]
    ):
        whole = ir.Premise(STATEMENT, premise, whole)
    return whole


def _called(function: Function) -> Expr:
    arguments = tuple(
        ir.Static(t) if rules.is_static(t) else Local(t, name)
        for name, t in function.parameters.items()
    )
    call, t = (
        ir.Call(function.result, function, {v: v for v in function.variables}, arguments),
        ActionType(run_type(function)),
    )
    return replace(call, type=t) if function.run else ir.DoBlock(t, (ir.Return(co.as_data(call)),))


def _of_result(function: Function, result: Local, post: Expr) -> Expr:
    """A postcondition, as a function of all that the run returns."""
    given = Local(run_type(function), result.name)
    if function.outputs or not function.gives_result:
        first = co.items(given)[0] if len(function.outputs) + function.gives_result > 1 else given
        post = (
            ir.Let(STATEMENT, result, co.NONE if result.type == ty.NONE else first, post)
            if first != result
            else post
        )
    return ir.Lambda(ty.FunctionType((given.type,), STATEMENT), (given,), post)


def _replaced(node: Expr, variable: Local, entry: Local) -> Expr:
    if node == variable:
        return co.coerce(entry, variable.type)
    return ir.map_children(node, lambda part: _replaced(part, variable, entry))


def _named(e: Expr, known: tuple[Local, ...]) -> Expr:
    named: Expr = scoped(e, known)
    return named
