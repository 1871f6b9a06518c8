"""The body of each kind of function: a definition, a claim, a subclass, a structure's contracts."""

import ast
import inspect
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from bowsim.core import types as ty
from bowsim.core.errors import ContractError
from bowsim.core.signatures import Constraint, Part, constraints_in, constraints_of
from bowsim.core.source import outer_names
from bowsim.core.types import INT, PROPOSITION, REFUSED, STATEMENT, Kind, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Function, Local, Role, Statements
from bowsim.passes.purify import TOO_DEEP
from bowsim.translate import calls, operators
from bowsim.translate.builtins import call_global, cases_of, contracts_hold
from bowsim.translate.conditions import truth
from bowsim.translate.declarations import Declarations, own_contracts, refuse_unhashable
from bowsim.translate.desugar import desugared, with_imports
from bowsim.translate.flow import Flow, names_in
from bowsim.translate.iteration import Argument, Arguments, generated_from
from bowsim.translate.scope import Body, Scope
from bowsim.translate.source import definition_of, is_cached, is_checked, origin_of
from bowsim.translate.statements import Reader
from bowsim.translate.table import operate

_READINGS = 12


def read_body(declarations: Declarations, function: Function) -> None:
    """Give a function its statements, or its refusals."""
    declarations.reading = function.origin
    scope = Scope(Body(declarations, function, function.origin.file, names={*function.parameters}))
    try:
        if function.role is Role.SUBCLASS:
            function.statements = (ir.Return(_subclass(scope)),)
        elif function.role is Role.CONTRACTS:
            function.statements = (ir.Return(_contracts(scope)),)
        elif function.role is Role.CHECKER:
            function.statements = _checker(scope)
        elif isinstance(function.result, ty.TypeType):
            function.statements = (ir.Return(ir.Static(function.result)),)
        elif function.role is not Role.OPAQUE:
            target, parameters = function.origin.target, function.parameters
            scope, function.entries, function.statements = _read(
                scope, target, parameters, function.result
            )
            function.result = scope.body.result or ty.substitute(
                function.result, scope.body.inferred
            )
            function.is_cached = is_cached(target)
            refuse_unhashable(parameters.values() if function.is_cached else ())
            if is_checked(target) and any(
                constraints_in(
                    inspect.get_annotations(inspect.unwrap(target), eval_str=False).get("return")
                )
            ):
                function.unchecked.append(
                    f"the result of {function.origin.name} may break its bounds"
                )
            if function.role is Role.CLAIM:
                function.statements = (*map(ir.Assume, _premises(scope)), *function.statements)
            elif any(isinstance(x, ir.Contract) for x in ir.walk(function.statements)):
                function.premises = tuple(_premises(scope))
    except (UnsupportedError, RecursionError) as error:
        function.refuse(TOO_DEEP if isinstance(error, RecursionError) else str(error))


def _read(
    start: Scope, target: Any, parameters: Mapping[str, Type], result: Type
) -> tuple[Scope, tuple[Local, ...], Statements]:
    """Read a ``def`` again and again, until the types of its variables have stopped widening."""
    function = start.body.function
    syntax, outer = with_imports(definition_of(target), outer_names(target))
    flow = Flow(syntax := desugared(syntax, outer))
    shared = {variable.name for variable in flow.variables.values() if variable.is_nonlocal}
    fresh = partial(
        Body,
        start.body.declarations,
        function,
        origin_of(target).file,
        outer,
        syntax,
        flow.variables,
        unbound=flow.unbound,
        inner={},
        shared=shared,
    )
    body = fresh()
    for _ in range(_READINGS):
        names = start.body.names | names_in(syntax)
        body = fresh(names=names, result=body.result)
        scope = replace(start, body=body)
        bound, statements = Reader(syntax, result, function.role, is_checked(target)).function(
            scope, parameters
        )
        inner = [x.function for x in body.inner.values()]
        _widen_variables(scope, [statements, *(x.statements for x in inner)])
        if not body.is_stale:
            function.refusals += body.refusals or body.waiting * (not body.unread)
            function.unread += body.unread
            function.discarded += (*body.discarded,)
            function.yielded += (*body.yielded,)
            body.declarations.functions |= {(x, None): x for x in inner}
            return scope, bound, statements
    raise UnsupportedError("a variable's type keeps growing; annotate it")


def _widen_variables(scope: Scope, blocks: list[Statements]) -> None:
    """A variable that was used as one of a wider type has that type. Unions are declared."""
    variables = {x.key: variable for variable, x in scope.body.locals.items()}
    for statements in blocks:
        for statement in statements:
            with scope.recovering(
                ast.Pass(lineno=statement.span.line or scope.body.function.origin.line)
            ):
                for node in ir.walk(statement):
                    if isinstance(node, Local) and (variable := variables.get(node.key)):
                        t = ty.parts(node.type)[0] if variable.may_be_unbound else node.type
                        scope.body.widen(variable, t)
                    if isinstance(node, ir.Typed) and isinstance(
                        node.type, ty.SetType | ty.DictType
                    ):
                        refuse_unhashable(ty.parts(node.type)[:1])
                    if isinstance(node, ir.Typed) and isinstance(node.type, ty.UnionType):
                        scope.body.declarations.type(node.type)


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
        return ir.Lambda(t, bound, ir.DoBlock(t.output, statements))

    bindings = ty.bindings_of(function.result)
    values = (fields.get(name) or override(name, t) for name, t in parent.fields.items())
    return ir.Build(function.result, parent, tuple(values))


def _contracts(scope: Scope) -> Expr:
    """The conjunction of a dataclass's contracts and of its parts'."""
    structure = scope.body.function.owner
    assert structure
    instance = Local(structure.type, "self")
    sizes = filter(ty.is_dimension, structure.type.arguments)
    parts = [_positive(ir.Convert(INT, ir.Static(size))) for size in sizes]
    for name in structure.fields:
        parts += contracts_hold(scope, calls.attribute(scope, instance, name))
    return co.conjunction([*parts, *_own_contracts(scope, instance)] or [co.TRUE], STATEMENT)


def _own_contracts(scope: Scope, instance: Local) -> Iterator[Expr]:
    assert isinstance(instance.type, ty.StructureType)
    for method in own_contracts(instance.type.cls):
        given = calls.bound(scope, method, Arguments(method.__name__, []), instance)
        yield calls.call_marked(scope, method, instance.type.cls, given)


def _checker(scope: Scope) -> Statements:
    """What Python does with an instance that it has just built."""
    instance, statements = Local(scope.body.function.result, "self"), list[ir.Statement]()
    for holds in _own_contracts(scope, instance):
        if isinstance(holds, ir.Call) and getattr(holds.callee, "role", None) is Role.VALIDATOR:
            statements.append(ir.Evaluate(holds))
        elif holds.type != STATEMENT:
            statements.append(ir.If(co.negation(holds), (ir.Raise(ContractError),)))
    return (*statements, ir.Return(instance))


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
    values = _parameters(claim)
    premises += (x for value in values.values() for x in contracts_hold(scope, value))
    owner = claim.owner.type.cls if claim.owner else None
    for name, constraints in constraints_of(claim.origin.target, owner).items():
        premises += (
            _constrained(scope, values[name], x)
            for x in constraints
            if values[name].type != REFUSED
        )
    return premises


def _constrained(scope: Scope, value: Expr, constraint: Constraint) -> Expr:
    """That a parameter is as ``Annotated[int, Ge(0)]`` or its like says."""
    if not constraint.path:
        return _bounded(scope, value, constraint.operator, constraint.bound)
    step, rest = constraint.path[0], replace(constraint, path=constraint.path[1:])
    if isinstance(step, Part):
        each = generated_from(
            scope, operate(scope, "a.values", value) if step is Part.VALUES else value
        )
        inner = constraint if isinstance(value.type, ty.MatType) else rest
        return ir.Quantifier(
            PROPOSITION, True, each.clauses, _constrained(scope, each.element, inner)
        )
    if isinstance(step, int | str):
        part = (
            co.items(value)[step] if isinstance(step, int) else calls.attribute(scope, value, step)
        )
        return _constrained(scope, part, rest)
    test, own = next(x for x in cases_of(value) if step in (x[1].type, *ty.parts(x[1].type)))
    return ir.Operation(
        PROPOSITION,
        op.IMPLIES,
        (test, _constrained(scope, own, rest if own.type == step else constraint)),
    )


def _bounded(scope: Scope, value: Expr, relation: str, bound: Any) -> Expr:
    arguments = Arguments(relation, [Argument(scope, value)])
    if relation == "predicate":
        return truth(scope, call_global(scope, bound, arguments))
    limit = calls.constant(scope, bound)
    if relation == "multiple of":
        return operators.compare(
            scope, op.EQUAL, operators.arithmetic(op.MODULO, value, limit), ir.Literal(INT, 0)
        )
    value = call_global(scope, len, arguments) if relation.startswith("len") else value
    row = next(
        x
        for x in (op.LESS, op.AT_MOST, op.GREATER, op.AT_LEAST)
        if x.python == f"a {relation.split()[-1]} b"
    )
    return operators.compare(scope, row, value, limit)
