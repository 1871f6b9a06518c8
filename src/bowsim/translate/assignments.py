"""Giving a value a name, and reading a value whose type is declared."""

import ast

from bowsim.core.types import (
    INT,
    STATEMENT,
    Form,
    Type,
    describe,
    substitute,
    type_of,
    variables_in,
)
from bowsim.translate.arguments import function_value
from bowsim.translate.coercions import as_checked, coerce
from bowsim.translate.headers import refuse_unstorable, structures_in
from bowsim.translate.iteration import bind_pattern
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.signs import assume_at_most, is_natural
from bowsim.translate.syntax import names_in, names_in_closures
from bowsim.translate.tree import Expr, Literal, Local, Static, mentions
from bowsim.translate.typerules import (
    FORMAT,
    UNKNOWN,
    has_head,
    holds_functions,
    is_static,
    normalise,
    unify,
)


def assigned_value(scope: Scope, node: ast.Assign | ast.AnnAssign) -> tuple[ast.expr, Expr]:
    """The target of an assignment, and its value."""
    assert node.value is not None
    if isinstance(node, ast.AnnAssign):
        return node.target, declared_value(scope, node.value, annotation(scope, node.annotation))
    target, value = node.targets[0], scope.infer(node.value)
    if has_head(value.type, Form.ITERABLE) and isinstance(target, ast.Name):
        raise UnsupportedError("an iterator is used up once; store it with tuple(…)")
    return target, value


def assign(scope: Scope, target: ast.expr, value: Expr) -> tuple[Scope, Local | None]:
    """The scope after an assignment, and the variable that holds the value if it needs one."""
    _refuse_changing_closures(scope, target)
    if value.type == UNKNOWN or is_static(value.type):
        known = value if value.type == UNKNOWN else Static(value.type)
        return bind_pattern(scope, target, known), None
    if not isinstance(target, ast.Name):
        variable = scope.fresh(value.type, "parts")
        return bind_pattern(scope, target, variable), variable
    variable = scope.variable(value.type, target.id)
    inner = scope.bind(target.id, variable)
    if value.type == INT and not mentions(value, variable):
        inner = assume_at_most(inner, value, variable)
    if value.type == INT and is_natural(scope, value):
        inner = assume_at_most(inner, Literal(INT, 0), variable)
    return inner, variable


def declared_value(scope: Scope, node: ast.expr, t: Type, checked: bool = False) -> Expr:
    """The tree of an expression whose type is declared, and perhaps checked when it runs."""
    if has_head(t, Form.FUNCTION):
        return function_value(scope, node, t, {v: v for v in variables_in(t)})
    value = scope.infer(node)
    bindings = scope.body.inferred
    if FORMAT in variables_in(t) and FORMAT not in scope.body.declaration.variables:
        unify(t, value.type, bindings)
    return coerce(as_checked(value, t) if checked else value, substitute(t, bindings))


def annotation(scope: Scope, node: ast.expr | None) -> Type:
    """The type of a local variable, or of a part of an inner function."""
    if node is None:
        raise UnsupportedError("a type is missing; annotate it in full")
    try:
        # The module's own annotation, evaluated as typing.get_type_hints would evaluate it.
        text = node.value if isinstance(node, ast.Constant) else ast.unparse(node)
        t = type_of(eval(str(text), {}, scope.body.outer))
    except (NameError, TypeError, AttributeError, SyntaxError) as error:
        raise UnsupportedError(f"this annotation cannot be read: {error}") from error
    t = normalise(t)
    refuse_unstorable(t)
    if has_head(t, Form.ITERABLE):
        raise UnsupportedError(f"{describe(t)} may be used up; use tuple[T, ...]")
    if unknown := [v.name for v in variables_in(t) if v not in scope.body.declaration.variables]:
        raise UnsupportedError(f"no parameter says what {unknown[0]} is")
    for cls in structures_in(t):
        scope.use(scope.body.declarations.structure(cls))
    return t


def _refuse_changing_closures(scope: Scope, target: ast.expr) -> None:
    """A Python closure sees a name's latest value, and a Lean one the value that it had."""
    again = names_in(target) & scope.values.keys() - {"_"}
    types = (value.type for value in scope.values.values())
    has_closures = again and any(holds_functions(t) or t == STATEMENT for t in types)
    if has_closures and (seen := sorted(again & names_in_closures(scope.body.syntax))):
        raise UnsupportedError(
            f"an inner function may see {seen[0]}, which is assigned again here; "
            "give the new value a new name"
        )
