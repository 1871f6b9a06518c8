"""Calls of lifted inner functions, whose types are inferred together with the outer function's."""

import ast
import inspect
from collections.abc import Callable
from dataclasses import replace

from bowsim.core import types as ty
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.typerules import as_result, is_static
from bowsim.translate import calls
from bowsim.translate.flow import Variable
from bowsim.translate.iteration import Argument, Arguments
from bowsim.translate.scope import Inner, Scope


def inner_of(scope: Scope, node: ast.FunctionDef) -> Inner:
    """The declaration of an inner function. Its signature is what is known so far."""
    body = scope.body
    if node not in body.inner:
        outer, doc = body.function.origin, ast.get_docstring(node) or ""
        origin = replace(
            outer,
            target=node,
            name=f"{outer.name}.{node.name}",
            doc=doc,
            line=node.lineno,
            lean=None,
            source=None,
        )
        body.inner[node] = Inner(
            ir.Function(origin, ir.Role.DEFINITION, {}, ty.NEVER), Variable(node.name, 1)
        )
    inner = body.inner[node]
    variables = {x.arg: body.variables[x] for x in parameters_of(node)}
    for variable in [*variables.values(), inner.result]:
        scope.local(variable)  # It counts as used, so that it is read again if its type widens.
    inner.function.parameters = {name: variable.type for name, variable in variables.items()}
    inner.function.result = as_result(inner.result.type)
    return inner


def parameters_of(node: ast.FunctionDef) -> list[ast.arg]:
    """The parameters of a ``def``, in order."""
    if node.args.vararg or node.args.kwarg:
        raise UnsupportedError("* and ** parameters are not in the subset; take a tuple")
    return [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]


def call_inner(
    scope: Scope, node: ast.FunctionDef, arguments: Arguments, read: Callable[[ast.expr], Argument]
) -> ir.Expr:
    """A call, which tells the types of the parameters that have none."""
    given = _bound(node, arguments, read)
    for parameter in parameters_of(node):
        variable, argument = scope.body.variables[parameter], given[parameter.arg]
        if parameter.annotation is None or variable.type == ty.NEVER:
            t = argument.value().type
            scope.body.widen(
                variable,
                t
                if is_static(t) or isinstance(t, ty.FunctionType)
                else co.as_data(argument.value()).type,
            )
    function = inner_of(scope, node).function
    bindings, values = calls.match_arguments(scope, function.parameters, given)
    return ir.Call(function.result, function, bindings, values)


def _bound(
    node: ast.FunctionDef, arguments: Arguments, read: Callable[[ast.expr], Argument]
) -> dict[str, Argument]:
    own, kind = node.args, inspect.Parameter
    positional = [*own.posonlyargs, *own.args]
    defaults = [*[None] * (len(positional) - len(own.defaults)), *own.defaults, *own.kw_defaults]
    if any(
        isinstance(part, ast.Name | ast.List | ast.Dict | ast.Call)
        for x in defaults
        if x
        for part in ast.walk(x)
    ):
        raise UnsupportedError(f"the defaults of {node.name} must be plain constants")
    signature = inspect.Signature(
        [
            kind(
                f"p{k}" if "'" in x.arg else x.arg,
                kind.POSITIONAL_OR_KEYWORD if x in positional else kind.KEYWORD_ONLY,
                default=read(default) if default else kind.empty,
            )
            for k, (x, default) in enumerate(zip(parameters_of(node), defaults, strict=True))
        ]
    )
    arguments.taking(0, len(positional), *arguments.keywords)
    try:
        (bound := signature.bind(*arguments.positional, **arguments.keywords)).apply_defaults()
    except TypeError as error:
        raise UnsupportedError(f"{node.name}: {error}") from error
    return dict(zip((x.arg for x in parameters_of(node)), bound.arguments.values(), strict=True))
