"""One expression of Python, as a typed tree."""

import ast
import inspect

from bowsim.core.types import INT, Form, is_structure, type_of
from bowsim.translate import operators
from bowsim.translate.calls import call_global
from bowsim.translate.coercions import as_number, choice, condition, from_python
from bowsim.translate.comparisons import compare, comparison
from bowsim.translate.constants import constant_tree
from bowsim.translate.iteration import Generated, generated, generated_from
from bowsim.translate.members import attribute, call_any, method_call, special_method
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import MISSING, Scope
from bowsim.translate.sequences import call_arguments, display, subscript
from bowsim.translate.signs import assume
from bowsim.translate.tree import Expr, Op, Operation
from bowsim.translate.typerules import PROPOSITION, UNKNOWN, has_head

_REASONS: dict[type, str] = {
    ast.Lambda: "a lambda is typed by the call it is passed to; elsewhere, use a typed def",
    ast.GeneratorExp: "a generator is used up once; pass it straight to a fold, or to tuple(…)",
    ast.NamedExpr: ":= is not in the subset; give the value a line of its own",
    ast.JoinedStr: "an f-string is not in the subset",
    ast.Starred: "* is not in the subset",
    **dict.fromkeys((ast.Dict, ast.DictComp), "a dict is not in the subset; use a Vec or a tuple"),
    **dict.fromkeys((ast.Set, ast.SetComp), "a set is not in the subset; use a Vec or a tuple"),
}
_SPECIAL: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.Pow: "pow",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.MatMult: "matmul",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Invert: "invert",
}


def read(scope: Scope, node: ast.expr) -> Expr:
    """The tree of ``node``. Callers go through ``Scope.infer``, which records a refusal."""
    if (constant := scope.constant(node)) is not MISSING:
        return constant_tree(scope, constant)
    match node:
        case ast.Constant(value=value):
            return from_python(value)
        case ast.Name(id=name):
            return _name(scope, name)
        case ast.Attribute(value=ast.Name(id=name), attr=field) if (
            f"{name}.{field}" in scope.values and name not in scope.values
        ):
            return scope.values[f"{name}.{field}"]
        case ast.Attribute(value=holder, attr=name):
            return attribute(scope, scope.infer(holder), name)
        case ast.BinOp():
            return _binary(scope, node)
        case ast.UnaryOp(op=ast.Not()):
            return Operation(PROPOSITION, Op.NOT, (condition(scope, node.operand),))
        case ast.UnaryOp():
            operand = scope.infer(node.operand)
            own = special_method(scope, operand, f"__{_SPECIAL[type(node.op)]}__")
            return own or operators.unary(node, operand)
        case ast.BoolOp():
            return operators.logical(scope, node)
        case ast.Compare():
            return comparison(scope, node)
        case ast.IfExp():
            test = condition(scope, node.test)
            then = assume(scope, test).infer(node.body)
            return choice(test, then, assume(scope, test, False).infer(node.orelse))
        case ast.Call():
            return _call(scope, node)
        case ast.Subscript():
            return _subscript(scope, node)
        case ast.Tuple() | ast.List():
            return display(scope, node)
        case ast.ListComp():
            return generated(scope, node).collected(list)
    raise UnsupportedError(_REASONS.get(type(node), f"`{ast.unparse(node)}` is not in the subset"))


def _name(scope: Scope, name: str) -> Expr:
    if name not in scope.values:
        if any(known.startswith(f"{name}.") for known in scope.values):
            raise UnsupportedError(f"in a subclass, {name} gives its fields and nothing more")
        raise UnsupportedError(f"{name} may have no value at this place")
    if name == "_":
        raise UnsupportedError("_ marks a value as unused; give it a name")
    if scope.values[name].type == UNKNOWN:
        scope.body.holes += 1
    return scope.values[name]


def _binary(scope: Scope, node: ast.BinOp) -> Expr:
    left, right, word = scope.infer(node.left), scope.infer(node.right), _SPECIAL[type(node.op)]
    return (
        special_method(scope, left, f"__{word}__", right)
        or special_method(scope, right, f"__r{word}__", left)
        or operators.binary(scope, node, left, right)
    )


def _subscript(scope: Scope, node: ast.Subscript) -> Expr:
    value = scope.infer(node.value)
    place = scope.infer(node.slice) if is_structure(value.type) else None
    own = place and special_method(scope, value, "__getitem__", place)
    return own or subscript(scope, value, node.slice)


def _call(scope: Scope, node: ast.Call) -> Expr:
    function = node.func
    target = scope.constant(function)
    if isinstance(function, ast.Attribute) and node.args and _is_method(scope, function):
        rest = ast.copy_location(ast.Call(function, node.args[1:], node.keywords), node)
        receiver = scope.infer(node.args[0])
        if has_head(receiver.type, scope.constant(function.value)):
            return method_call(scope, receiver, function.attr, rest)
    if target is map or target is filter:
        return generated(scope, node).collected(Form.ITERABLE)
    if own := _own_builtin(scope, target, node):
        return own
    if target is not MISSING:
        return call_global(scope, target, node)
    if not isinstance(function, ast.Attribute) or ast.unparse(function) in scope.values:
        return call_any(scope, scope.infer(function), node)
    value = scope.infer(function.value)
    if function.attr == "count" and has_head(value.type, tuple, list, range, Form.SEQUENCE):
        return _count(scope, value, scope.infer(call_arguments(node, 1, 1)[0]))
    return method_call(scope, value, function.attr, node)


def _is_method(scope: Scope, node: ast.Attribute) -> bool:
    """Whether this is ``Class.method``, which takes an instance first."""
    cls = scope.constant(node.value)
    return (
        isinstance(cls, type)
        and is_structure(type_of(cls))
        and inspect.isfunction(inspect.getattr_static(cls, node.attr, None))
    )


def _own_builtin(scope: Scope, target: object, node: ast.Call) -> Expr | None:
    """``abs(x)`` or ``len(x)`` of a variable whose class says what that is."""
    match node.args:
        case [ast.Name(id=name)] if name in scope.values and (target is abs or target is len):
            method = "__abs__" if target is abs else "__len__"
            return special_method(scope, scope.values[name], method)
    return None


def _count(scope: Scope, holder: Expr, value: Expr) -> Expr:
    each = generated_from(scope, holder)
    hits = Generated(each.clauses, as_number(compare(scope, Op.EQUAL, each.element, value)))
    return Operation(INT, Op.SUM, (hits.as_list(),))
