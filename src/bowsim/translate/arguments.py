"""Matching the arguments of a call to typed parameters, and inferring the type variables."""

import ast
import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from bowsim.core.types import BOOL, Con, Form, Kind, Type, Var, describe, substitute, variables_in
from bowsim.translate.coercions import as_checked, as_data, coerce
from bowsim.translate.constants import constant_tree
from bowsim.translate.iteration import as_list, generated
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import MISSING, Scope
from bowsim.translate.tree import Apply, Expr, Hole, Lambda
from bowsim.translate.typerules import (
    UNKNOWN,
    arguments_of,
    has_head,
    is_logical,
    is_predicate,
    unify,
)

Argument: TypeAlias = ast.expr | Expr
"""An argument's syntax, or its tree if it has one already."""


def bind_syntax(
    scope: Scope, target: Callable[..., Any], node: ast.Call, *first: Expr
) -> dict[str, Argument]:
    """Each parameter of ``target`` with its argument or default. ``first`` is ``self``, if any."""
    if any(isinstance(a, ast.Starred) for a in node.args) or any(not k.arg for k in node.keywords):
        raise UnsupportedError("* and ** in a call are not in the subset")
    signature = inspect.signature(target)
    try:
        bound = signature.bind(*first, *node.args, **{str(k.arg): k.value for k in node.keywords})
    except TypeError as error:
        raise UnsupportedError(f"{ast.unparse(node.func)}: {error}") from error
    given: dict[str, Argument] = dict(bound.arguments)
    for name in [name for name in signature.parameters if name not in given]:
        try:
            given[name] = constant_tree(scope, signature.parameters[name].default)
        except UnsupportedError as error:
            raise UnsupportedError(f"for the default of {name}, {error.reason}") from error
    return {name: given[name] for name in signature.parameters}


def match_arguments(
    scope: Scope, parameters: Mapping[str, Type], given: Mapping[str, Argument], checked: bool
) -> tuple[dict[Var, Type], tuple[Expr, ...]]:
    """The bindings of the parameters' variables, and the arguments in the parameters' order.

    Functions go last, since a lambda takes the types of its parameters from the other arguments.
    ``checked`` says that Python checks the classes of the arguments.
    """
    bindings: dict[Var, Type] = {}
    functions = [name for name, t in parameters.items() if has_head(t, Form.FUNCTION)]
    values = {
        name: _value(scope, given[name], t)
        for name, t in parameters.items()
        if name not in functions
    }
    for name, value in sorted(values.items(), key=lambda item: item[1].type == Con(tuple)):
        given_value = as_checked(value, parameters[name]) if checked else value
        values[name] = _fit(given_value, parameters[name], bindings, name)
    for name in functions:
        values[name] = function_value(scope, given[name], parameters[name], bindings)
    if any(value.type == UNKNOWN for value in values.values()):
        raise UnsupportedError("an argument has no type")
    return bindings, tuple(values[name] for name in parameters)


def function_value(
    scope: Scope, given: Argument, declared: Type, bindings: dict[Var, Type]
) -> Expr:
    """A lambda, a definition or a function value, where a function of this type is declared."""
    *inputs, output = arguments_of(declared)
    if isinstance(given, ast.Lambda) or _is_global(scope, given):
        value = None
    else:
        value = scope.infer(given) if isinstance(given, ast.expr) else given
        if not has_head(value.type, Form.FUNCTION) or len(value.type.args) != len(inputs) + 1:
            raise UnsupportedError(f"found {describe(value.type)} where a function is needed")
        if unify(declared, value.type, trial := dict(bindings)):
            bindings.update(trial)
            return value
    unbound = [v for t in inputs for v in variables_in(t) if v not in bindings]
    types = [UNKNOWN if unbound else substitute(t, bindings) for t in inputs]
    if unbound and not scope.body.holes:
        raise UnsupportedError(f"nothing says what {unbound[0].name} is for this function")
    if isinstance(given, ast.Lambda):
        names = plain_parameters(given.args, len(inputs))
        variables = tuple(scope.variable(t, name) for t, name in zip(types, names, strict=True))
    else:
        variables = tuple(scope.fresh(t, "x") for t in types)
        names = [variable.name for variable in variables]
    inner = scope
    for name, variable in zip(names, variables, strict=True):
        inner = inner.bind(name, variable)
    if isinstance(given, ast.Lambda):
        body = inner.infer(given.body)
    elif value is None:
        call = ast.Call(given, [ast.Name(name) for name in names], [])  # type: ignore[arg-type]
        body = inner.infer(ast.fix_missing_locations(ast.copy_location(call, call.func)))
    else:
        *own, result = arguments_of(value.type)
        body = Apply(result, value, tuple(map(coerce, variables, own)))
    body = _fit(body, output, bindings, "the function's result")
    if body.type == UNKNOWN:
        return Hole(UNKNOWN)
    return Lambda(Con(Form.FUNCTION, (*types, body.type)), variables, body)


def plain_parameters(parameters: ast.arguments, count: int | None = None) -> list[str]:
    """The names of the parameters of a lambda or an inner function."""
    names = [parameter.arg for parameter in (*parameters.posonlyargs, *parameters.args)]
    if parameters.vararg or parameters.kwarg or parameters.kwonlyargs or parameters.defaults:
        raise UnsupportedError("a lambda or an inner function takes plain parameters only")
    if count not in (None, len(names)):
        raise UnsupportedError(f"this function must take {count} arguments, not {len(names)}")
    return names


def _is_global(scope: Scope, given: Argument) -> bool:
    return isinstance(given, ast.expr) and scope.constant(given) is not MISSING


def _value(scope: Scope, given: Argument, declared: Type) -> Expr:
    if not has_head(declared, Form.ITERABLE):
        return scope.infer(given) if isinstance(given, ast.expr) else given
    return (
        generated(scope, given).as_list() if isinstance(given, ast.expr) else as_list(scope, given)
    )


def _fit(value: Expr, declared: Type, bindings: dict[Var, Type], place: str) -> Expr:
    """``value`` as one of the declared type, whose free variables it binds."""
    if value.type == UNKNOWN:
        return value
    if (isinstance(declared, Var) and declared.kind is Kind.ANY) or declared == BOOL:
        value = as_data(value)
    found = value.type
    if has_head(declared, Form.ITERABLE):
        declared = Con(getattr(found, "head", None), declared.args)
    elif has_head(declared, Form.SEQUENCE) and has_head(found, tuple) and found.args:
        found = Con(Form.SEQUENCE, found.args[:1])
    if not is_logical(declared) and not is_predicate(declared):
        unify(declared, found, bindings)
    if any(v not in bindings for v in variables_in(declared)):
        raise UnsupportedError(f"{place} must be {describe(declared)}, not {describe(value.type)}")
    try:
        return coerce(value, substitute(declared, bindings))
    except UnsupportedError as error:
        raise UnsupportedError(f"for {place}, {error.reason}") from error
