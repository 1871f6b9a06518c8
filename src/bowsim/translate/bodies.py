"""The body of each kind of function: a definition, a claim, a subclass, a structure's contracts."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bowsim.core import types as ty
from bowsim.core.source import outer_names
from bowsim.core.types import INT, PROPOSITION, REFUSED, STATEMENT, Kind, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Function, Local, Role, Statements
from bowsim.passes.purify import TOO_DEEP
from bowsim.translate import calls
from bowsim.translate.builtins import contracts_hold
from bowsim.translate.declarations import Declarations, own_contracts
from bowsim.translate.desugar import desugared
from bowsim.translate.flow import Flow, names_in
from bowsim.translate.iteration import Arguments
from bowsim.translate.scope import Body, Scope
from bowsim.translate.source import definition_of, is_checked, origin_of
from bowsim.translate.statements import Reader

_READINGS = 12


def read_body(declarations: Declarations, function: Function) -> None:
    """Give a function its statements, or its refusals."""
    scope = Scope(Body(declarations, function, function.origin.file, names={*function.parameters}))
    try:
        if function.role is Role.SUBCLASS:
            function.statements = (ir.Return(_subclass(scope)),)
        elif function.role is Role.CONTRACTS:
            function.statements = (ir.Return(_contracts(scope)),)
        elif isinstance(function.result, ty.TypeType):
            function.statements = (ir.Return(ir.Static(function.result)),)
        elif function.role is not Role.OPAQUE:
            target, parameters = function.origin.target, function.parameters
            scope, _, function.statements = _read(scope, target, parameters, function.result)
            function.result = ty.substitute(function.result, scope.body.inferred)
            if function.role is Role.CLAIM:
                function.statements = (*map(ir.Assume, _premises(scope)), *function.statements)
    except (UnsupportedError, RecursionError) as error:
        function.refuse(TOO_DEEP if isinstance(error, RecursionError) else str(error))


def _read(
    start: Scope, target: Any, parameters: Mapping[str, Type], result: Type
) -> tuple[Scope, tuple[Local, ...], Statements]:
    """Read a ``def`` again and again, until the types of its variables have stopped widening."""
    function, syntax = start.body.function, desugared(definition_of(target))
    variables = Flow(syntax).variables
    for _ in range(_READINGS):
        names = start.body.names | names_in(syntax)
        file, outer = origin_of(target).file, outer_names(target)
        scope = replace(
            start, body=Body(start.body.declarations, function, file, outer, variables, names)
        )
        reader = Reader(syntax, result, function.role, is_checked(target))
        bound, statements = reader.function(scope, parameters)
        if not scope.body.is_stale:
            function.refusals += scope.body.refusals
            function.discarded += (*scope.body.discarded,)
            return scope, bound, statements
    raise UnsupportedError("a variable's type keeps growing; annotate it")


def _parameters(function: Function) -> dict[str, Expr]:
    pairs = function.parameters.items()
    return {name: ir.Static(t) if rules.is_static(t) else Local(t, name) for name, t in pairs}


def _positive(value: Expr) -> Expr:
    return ir.Operation(PROPOSITION, op.LESS, (ir.Literal(INT, 0), value))


def _subclass(scope: Scope) -> Expr:
    """The abstract parent, with each of its methods as a function of the subclass's fields."""
    function = scope.body.function
    assert isinstance(function.result, ty.StructureType)
    parent, fields = scope.body.declarations.structure(function.result.cls), _parameters(function)

    def override(name: str, t: Type) -> Expr:
        t, method = ty.substitute(t, bindings), getattr(function.origin.target, name)
        if not isinstance(t, ty.FunctionType):
            return ir.Hole(REFUSED)
        own, *names = inspect.signature(method).parameters
        inner = replace(scope, values={f"{own}.{field}": x for field, x in fields.items()})
        _, bound, statements = _read(
            inner, method, dict(zip(names, t.inputs, strict=False)), t.output
        )
        return ir.Lambda(t, bound, ir.Block(t.output, statements))

    bindings = ty.bindings_of(function.result)
    values = (fields.get(name) or override(name, t) for name, t in parent.fields.items())
    return ir.Build(function.result, parent, tuple(values))


def _contracts(scope: Scope) -> Expr:
    """The conjunction of a dataclass's contracts and of its parts'."""
    structure = scope.body.function.owner
    assert structure
    instance, cls = Local(structure.type, "self"), structure.type.cls
    sizes = filter(ty.is_dimension, structure.type.arguments)
    parts = [_positive(ir.Convert(INT, ir.Static(size))) for size in sizes]
    for name in structure.fields:
        parts += contracts_hold(scope, calls.attribute(scope, instance, name))
    for method in own_contracts(cls):
        given = calls.bound(scope, method, Arguments(method.__name__, []), instance)
        parts.append(calls.call_marked(scope, method, cls, given))
    return co.conjunction(parts or [co.TRUE], STATEMENT)


def _premises(scope: Scope) -> list[Expr]:
    """A claim says nothing of a format of no bits, or of a structure that breaks a contract."""
    claim, premises = scope.body.function, []
    assumed = [x.condition for x in claim.statements if isinstance(x, ir.Assume)]
    # Condition 1 implies that a format has bits.
    asked = [x for x in assumed if isinstance(x, ir.Call)]
    large = [
        x.bindings.get(ty.FORMAT)
        for x in asked
        if getattr(x.callee, "lean", "") == "FloatFormat.Condition1"
    ]
    for variable in claim.variables:
        if variable.kind is Kind.FORMAT and variable not in large:
            format = ir.Static(ty.NumbersType(ty.FloatType(variable)))
            widths = (calls.attribute(scope, format, name) for name in "pq")
            premises.append(co.conjunction([_positive(width) for width in widths]))
    return premises + [
        x for value in _parameters(claim).values() for x in contracts_hold(scope, value)
    ]
