"""The statements of a function body, as one expression."""

import ast
from collections.abc import Sequence

from bowsim.core.claim import premise
from bowsim.core.types import STATEMENT, Con, Form, Type, substitute, type_of, variables_in
from bowsim.translate.arguments import function_value, plain_parameters
from bowsim.translate.coercions import coerce, condition
from bowsim.translate.declarations import Role
from bowsim.translate.iteration import bind_pattern, is_natural
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.source import syntax_of
from bowsim.translate.tree import Expr, Hole, If, Lambda, Let, Op, Premise, Static
from bowsim.translate.typerules import (
    FORMAT,
    UNKNOWN,
    as_result,
    has_head,
    is_integer,
    is_static,
    normalise,
    unify,
)

_LOOP = "a loop changes variables; use a comprehension, or fold(step, start, items)"
_REASONS: dict[type, str] = {
    ast.For: _LOOP,
    ast.While: _LOOP,
    ast.AugAssign: "this changes a variable; give the new value a new name",
    ast.Expr: "this line's value is not used, so it could only have a side effect",
    ast.Try: "try is not in the subset, as Lean's functions are total",
    ast.Match: "match is not in the subset; use if and elif",
}


def function_body(scope: Scope, function: object, result: Type) -> Expr:
    """The value that a function returns."""

    def read() -> Expr:
        syntax = syntax_of(function)
        if syntax.args.vararg or syntax.args.kwarg:
            raise UnsupportedError("* and ** parameters are not in the subset", syntax)
        nodes = list(ast.walk(syntax))
        scope.body.names.update(node.id for node in nodes if isinstance(node, ast.Name))
        scope.body.names.update(node.arg for node in nodes if isinstance(node, ast.arg))
        scope.body.assigned = assigned_names(syntax.body)
        if body := block(scope, syntax.body, result):
            return body
        raise UnsupportedError(f"{syntax.name} always raises", syntax)

    return scope.attempt(ast.Pass(), read)


def block(scope: Scope, statements: Sequence[ast.stmt], result: Type) -> Expr | None:
    """The value that ``statements`` return, or None if they always raise.

    What follows an ``if`` is translated once for each branch that reaches it. A branch that raises
    is left out: Lean agrees with Python wherever Python returns.
    """
    for place, statement in enumerate(statements):
        rest = statements[place + 1 :]
        in_claim = scope.body.declaration.role is Role.CLAIM
        match statement:
            case ast.Pass() | ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None):
                pass
            case ast.Raise() | ast.Assert() if in_claim:
                scope.refuse("a claim states premises with premise(…), and returns", statement)
            case ast.Assert():
                pass
            case ast.Raise():
                return None
            case ast.Return(value=ast.expr() as value):
                return _returned(scope, value, result)
            case ast.If():
                return _branch(scope, statement, rest, result)
            case ast.Assign() | ast.AnnAssign() | ast.FunctionDef():
                return _assignment(scope, statement, rest, result)
            case ast.Expr(value=ast.Call(func=name, args=[test])) if (
                in_claim and scope.constant(name) is premise
            ):
                holds = condition(scope, test)
                return Premise(STATEMENT, holds, block(scope, rest, result) or Hole(UNKNOWN))
            case _:
                word = type(statement).__name__.lower()
                scope.refuse(
                    _REASONS.get(type(statement), f"{word} is not in the subset"), statement
                )
                for name_bound in assigned_names([statement]):
                    scope = scope.bind(name_bound, Hole(UNKNOWN))
    if scope.body.holes:
        return Hole(UNKNOWN)
    return scope.refuse("a path through this function returns nothing", ast.Pass())


def assigned_names(statements: Sequence[ast.AST]) -> frozenset[str]:
    """The names that ``statements`` bind in their own function."""
    names: set[str] = set()
    for node in statements:
        if isinstance(node, ast.FunctionDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension | ast.Lambda):
            names |= assigned_names(list(ast.iter_child_nodes(node)))
    return frozenset(names)


def _returned(scope: Scope, node: ast.expr, result: Type) -> Expr:
    return scope.attempt(node, lambda: _checked(scope, node, result))


def _checked(scope: Scope, node: ast.expr, t: Type) -> Expr:
    """The tree of an expression whose type is declared."""
    if has_head(t, Form.FUNCTION):
        return function_value(scope, node, t, {v: v for v in variables_in(t)})
    value = scope.infer(node)
    bindings = scope.body.inferred
    if FORMAT in variables_in(t) and FORMAT not in scope.body.declaration.variables:
        unify(t, value.type, bindings)
    return coerce(value, substitute(t, bindings))


def _branch(scope: Scope, node: ast.If, rest: Sequence[ast.stmt], result: Type) -> Expr | None:
    then = block(scope, [*node.body, *rest], result)
    otherwise = block(scope, [*node.orelse, *rest], result)
    if then is None or otherwise is None:
        return then or otherwise
    t = STATEMENT if STATEMENT in (then.type, otherwise.type) else then.type
    return If(t, condition(scope, node.test), then, otherwise)


def _assignment(
    scope: Scope,
    node: ast.Assign | ast.AnnAssign | ast.FunctionDef,
    rest: Sequence[ast.stmt],
    result: Type,
) -> Expr | None:
    value: Expr = Hole(UNKNOWN)
    names = assigned_names([node])
    inner = scope
    for name in names:
        inner = inner.bind(name, value)
    variable = None
    with scope.recovering(node):
        target, value = _target_and_value(scope, node)
        if again := sorted(names & scope.values.keys() - {"_"}):
            raise UnsupportedError(f"{again[0]} is assigned again; give the new value a new name")
        if is_static(value.type) or value.type == UNKNOWN:
            inner = bind_pattern(
                scope, target, value if value.type == UNKNOWN else Static(value.type)
            )
        else:
            named = isinstance(target, ast.Name) and target.id
            variable = (
                scope.variable(value.type, named) if named else scope.fresh(value.type, "parts")
            )
            natural = is_integer(value.type) and is_natural(scope, value)
            inner = bind_pattern(scope, target, variable, natural=natural)
    body = block(inner, rest, result)
    return Let(body.type, variable, value, body) if body and variable else body


def _target_and_value(
    scope: Scope, node: ast.Assign | ast.AnnAssign | ast.FunctionDef
) -> tuple[ast.expr, Expr]:
    if isinstance(node, ast.FunctionDef):
        return ast.Name(node.name), _inner_function(scope, node)
    if isinstance(node, ast.AnnAssign) and node.value:
        return node.target, _checked(scope, node.value, _annotation(scope, node.annotation))
    if not isinstance(node, ast.Assign) or len(node.targets) != 1:
        raise UnsupportedError("assign one name, or one tuple of names, at a time")
    value = scope.infer(node.value)
    lasting = isinstance(node.value, ast.List | ast.ListComp) or getattr(value, "op", 0) is Op.RANGE
    if has_head(value.type, Form.ITERABLE) and not lasting:
        raise UnsupportedError("an iterator is used up once; store it with tuple(…)")
    return node.targets[0], value


def _inner_function(scope: Scope, node: ast.FunctionDef) -> Expr:
    if node.decorator_list:
        raise UnsupportedError("an inner function takes no decorator")
    names = plain_parameters(node.args)
    parameters = (*node.args.posonlyargs, *node.args.args)
    types = [_annotation(scope, parameter.annotation) for parameter in parameters]
    if any(map(is_static, types)):
        raise UnsupportedError("an inner function takes no dimension or number system")
    result = as_result(_annotation(scope, node.returns))
    variables = tuple(map(scope.variable, types, names))
    for name, variable in zip(names, variables, strict=True):
        scope = scope.bind(name, variable)
    body = block(scope, node.body, result)
    if body is None:
        raise UnsupportedError(f"{node.name} always raises")
    return Lambda(Con(Form.FUNCTION, (*types, result)), variables, body)


def _annotation(scope: Scope, node: ast.expr | None) -> Type:
    if node is None:
        raise UnsupportedError("a type is missing; annotate it in full")
    try:
        # The module's own annotation, evaluated as typing.get_type_hints would evaluate it.
        t = normalise(type_of(eval(ast.unparse(node), {}, scope.body.outer)))
    except (NameError, TypeError, AttributeError) as error:
        raise UnsupportedError(f"this annotation cannot be read: {error}") from error
    known = scope.body.declaration.variables
    if unknown := [v.name for v in variables_in(t) if v not in known]:
        raise UnsupportedError(f"no parameter says what {unknown[0]} is")
    return t
