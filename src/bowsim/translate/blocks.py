"""The statements of a function body, as one expression."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from bowsim.core.claim import premise
from bowsim.core.types import STATEMENT, Con, Form, Type
from bowsim.translate.arguments import plain_parameters
from bowsim.translate.assignments import annotation, assign, assigned_value, declared_value
from bowsim.translate.coercions import as_data, choice, condition
from bowsim.translate.declarations import Role
from bowsim.translate.finishing import TOO_DEEP, finished
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.signs import assume
from bowsim.translate.source import is_checked, syntax_of
from bowsim.translate.syntax import (
    always_raises,
    assigned_names,
    carried_to_result,
    names_in,
    only_assigns,
    simple_assignments,
    surely_assigned,
)
from bowsim.translate.tree import Expr, Hole, Lambda, Let, Literal, Op, Operation, Premise
from bowsim.translate.typerules import PROPOSITION, UNKNOWN, as_result, is_static

MAX_BRANCHES = 256
"""How many ``if`` statements one body may come to, each counted once for every path to it."""

_TRUE, _FALSE = Literal(PROPOSITION, True), Literal(PROPOSITION, False)
_LOOP = "a loop changes variables; use a comprehension, or fold(step, start, items)"
_REASONS: dict[type, str] = {
    ast.For: _LOOP,
    ast.While: _LOOP,
    ast.AugAssign: "this changes a variable in place; name the new value, as in y = x + 1",
    ast.Expr: "this line's value is not used, so it could only have a side effect",
    ast.Try: "try is not in the subset, as Lean's functions are total",
    ast.Match: "match is not in the subset; use if and elif",
    ast.Return: "this returns no value",
    ast.ClassDef: "a class is defined outside the functions that use it",
    **dict.fromkeys((ast.Import, ast.ImportFrom), "an import stands at the top of the module"),
}


@dataclass(frozen=True)
class _Goal:
    """What a run of statements is for."""

    result: Type
    checked: bool = False  # Python checks the class of what is returned
    in_claim: bool = False
    validates: bool = False  # the value is whether the statements run without raising
    finish: Callable[[Scope], Expr] | None = None  # the value if they run out


def function_body(scope: Scope, function: object, result: Type) -> Expr:
    """The value that a function returns; for ``__post_init__``, whether it returns at all."""

    def read() -> Expr:
        syntax = syntax_of(function)
        if syntax.args.vararg or syntax.args.kwarg:
            raise UnsupportedError("* and ** parameters are not in the subset", syntax)
        goal = _Goal(result, is_checked(function), scope.body.declaration.role is Role.CLAIM)
        if syntax.name == "__post_init__":
            goal = _Goal(result, validates=True, finish=lambda _: _TRUE)
        try:
            scope.body.names.update(names_in(syntax))
            functions = (node for node in ast.walk(syntax) if isinstance(node, ast.FunctionDef))
            scope.body.assigned = assigned_names([line for f in functions for line in f.body])
            scope.body.syntax = syntax
            if body := _block(scope, syntax.body, goal):
                return finished(body)
        except RecursionError:
            raise UnsupportedError(TOO_DEEP) from None
        raise UnsupportedError(f"{syntax.name} always raises", syntax)

    return scope.attempt(ast.Pass(), read)


def _block(scope: Scope, statements: Sequence[ast.stmt], goal: _Goal) -> Expr | None:
    """The value that ``statements`` return, or None if they always raise.

    A branch that raises is left out: Lean agrees with Python wherever Python returns.
    """
    for place, statement in enumerate(statements):
        rest = statements[place + 1 :]
        match statement:
            case ast.Pass() | ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None):
                pass
            case ast.Raise() | ast.Assert() if goal.in_claim:
                scope.refuse("a claim states premises with premise(…), and returns", statement)
            case ast.Assert(test=test) if goal.validates:
                holds = condition(scope, test)
                return _both(holds, _block(assume(scope, holds), rest, goal) or _FALSE)
            case ast.Assert(test=test):
                scope = assume(scope, _if_translatable(scope, test))
            case ast.Raise():
                return _FALSE if goal.validates else None
            case ast.Return() if goal.validates:
                return _TRUE
            case ast.Return(value=ast.expr() as value):
                return _returned(scope, value, goal)
            case ast.If():
                return _branch(scope, statement, rest, goal)
            case ast.Assign() | ast.AnnAssign() | ast.FunctionDef():
                return _assignment(scope, statement, rest, goal)
            case ast.Expr(value=ast.Call(func=name) as call) if scope.constant(name) is premise:
                given = [*call.args, *(word.value for word in call.keywords)]
                if goal.in_claim and len(given) == 1:
                    holds = condition(scope, given[0])
                    body = _block(assume(scope, holds), rest, goal)
                    return Premise(STATEMENT, holds, body or Hole(UNKNOWN))
                scope.refuse("premise(…) takes one condition, in a claim's own body", statement)
            case _:
                scope = _refuse(scope, statement, goal)
    if goal.finish:
        return goal.finish(scope)
    if scope.body.holes:
        return Hole(UNKNOWN)
    return scope.refuse("a path through this function returns nothing", ast.Pass())


def _refuse(scope: Scope, statement: ast.stmt, goal: _Goal) -> Scope:
    reason = f"{ast.unparse(statement).split()[0]} is not in the subset"
    if goal.validates and isinstance(statement, ast.Expr):
        reason = "__post_init__ may only check its fields, with assert or if … raise"
    else:
        reason = _REASONS.get(type(statement), reason)
    scope.refuse(reason, statement)
    for name in assigned_names([statement]):
        scope = scope.bind(name, Hole(UNKNOWN))
    return scope


def _if_translatable(scope: Scope, test: ast.expr) -> Expr:
    """A condition that only guards a ``raise``. It never reaches Lean, so any Python will do."""
    with scope.aside() as aside:
        return condition(aside, test)


def _returned(scope: Scope, node: ast.expr, goal: _Goal) -> Expr:
    if goal.checked and not goal.in_claim and goal.result != PROPOSITION:
        scope.body.result_checked.update(carried_to_result(node, scope.constant))
    return scope.attempt(node, lambda: declared_value(scope, node, goal.result, goal.checked))


def _both(first: Expr, second: Expr) -> Expr:
    return first if second == _TRUE else Operation(PROPOSITION, Op.AND, (first, second))


def _branch(scope: Scope, node: ast.If, rest: Sequence[ast.stmt], goal: _Goal) -> Expr | None:
    """An ``if``. Unless it only assigns, what follows is translated for each branch anew."""
    if rest and only_assigns(node):
        return _merged(scope, node, rest, goal)
    scope.body.branches += 1
    if scope.body.branches > MAX_BRANCHES:
        reason = f"the paths through this body pass more than {MAX_BRANCHES} ifs; split it up"
        return Hole(UNKNOWN) if scope.body.holes else scope.refuse(reason, node)
    paths = [*node.body, *rest], [*node.orelse, *rest]
    is_guard = not goal.validates and any(map(always_raises, paths))
    test = (_if_translatable if is_guard else condition)(scope, node.test)
    if is_guard and not goal.in_claim:
        taken = always_raises(paths[1])
        return _block(assume(scope, test, taken), paths[not taken], goal)
    then = _block(assume(scope, test), paths[0], goal)
    otherwise = _block(assume(scope, test, False), paths[1], goal)
    if then is None or otherwise is None:
        return then or otherwise
    if goal.validates and then == _FALSE:
        denied = test.operands[0] if isinstance(test, Operation) and test.op is Op.NOT else None
        return _both(denied or Operation(PROPOSITION, Op.NOT, (test,)), otherwise)
    return scope.attempt(node, lambda: choice(test, then, otherwise))


def _merged(scope: Scope, node: ast.If, rest: Sequence[ast.stmt], goal: _Goal) -> Expr | None:
    """An ``if`` that only assigns, as one assignment to those names that are used later."""
    needed = names_in(*rest) if goal.finish is None else scope.body.names
    valued = surely_assigned([node]) | scope.values.keys()
    names = sorted(assigned_names([node]) & valued & needed - {"_"})

    def finish(inner: Scope) -> Expr:
        values = [inner.attempt(node, partial(as_data, inner.values[name])) for name in names]
        whole = Operation(Con(tuple, tuple(x.type for x in values)), Op.TUPLE, tuple(values))
        return Hole(UNKNOWN) if scope.body.holes else values[0] if len(names) == 1 else whole

    value = _branch(scope, node, [], _Goal(UNKNOWN, finish=finish)) or Hole(UNKNOWN)
    if not names:
        return _block(scope, rest, goal)
    target = ast.Tuple([ast.Name(name) for name in names]) if names[1:] else ast.Name(names[0])
    return _let(scope, node, lambda: (target, value), rest, goal)


def _assignment(
    scope: Scope,
    node: ast.Assign | ast.AnnAssign | ast.FunctionDef,
    rest: Sequence[ast.stmt],
    goal: _Goal,
) -> Expr | None:
    if isinstance(node, ast.Assign) and (steps := simple_assignments(node)):
        return _block(scope, [*steps, *rest], goal)
    if isinstance(node, ast.FunctionDef):
        return _let(scope, node, partial(_inner_function, scope, node), rest, goal)
    return _let(scope, node, partial(assigned_value, scope, node), rest, goal)


def _let(
    scope: Scope,
    node: ast.stmt,
    read: Callable[[], tuple[ast.expr, Expr]],
    rest: Sequence[ast.stmt],
    goal: _Goal,
) -> Expr | None:
    """The assignment whose target and value ``read`` gives, and what follows it."""
    inner, variable = scope, None
    for name in assigned_names([node]):
        inner = inner.bind(name, Hole(UNKNOWN))
    with scope.recovering(node):
        target, value = read()
        inner, variable = assign(scope, target, value)
    body = _block(inner, rest, goal)
    if body and variable and body == variable and goal.result == UNKNOWN:
        return value
    return Let(body.type, variable, value, body) if body and variable else body


def _inner_function(scope: Scope, node: ast.FunctionDef) -> tuple[ast.expr, Expr]:
    if node.decorator_list:
        raise UnsupportedError("an inner function takes no decorator")
    if node.name in names_in(*node.body):
        raise UnsupportedError("recursion is not in the subset; use fold")
    names = plain_parameters(node.args)
    parameters = (*node.args.posonlyargs, *node.args.args)
    types = [annotation(scope, parameter.annotation) for parameter in parameters]
    result = as_result(annotation(scope, node.returns))
    if any(map(is_static, [*types, result])):
        raise UnsupportedError("an inner function takes and gives no dimension or number system")
    variables = tuple(map(scope.variable, types, names))
    for name, variable in zip(names, variables, strict=True):
        scope = scope.bind(name, variable)
    body = _block(scope, node.body, _Goal(result))
    if body is None:
        raise UnsupportedError(f"{node.name} always raises")
    return ast.Name(node.name), Lambda(Con(Form.FUNCTION, (*types, result)), variables, body)
