"""One expression of Python, as a typed tree."""

import ast
import inspect
import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from bowsim.core import types as ty
from bowsim.core.types import PROPOSITION, REFUSED, Listing, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import rows_for
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Local
from bowsim.translate import calls, operators
from bowsim.translate.builtins import call_global, call_method
from bowsim.translate.iteration import Argument, Arguments, Generated, clause_over, generated_from
from bowsim.translate.scope import MISSING, Scope
from bowsim.translate.table import look_up

_REASONS: dict[type, str] = {
    ast.Lambda: "a lambda is typed by the call it is passed to; elsewhere, use a typed def",
    ast.GeneratorExp: "a generator is used up once; pass it straight to a fold, or to tuple(…)",
    ast.NamedExpr: ":= is not in the subset; give the value a line of its own",
    ast.JoinedStr: "an f-string is not in the subset",
    ast.Starred: "* is not in the subset",
    **dict.fromkeys((ast.Dict, ast.DictComp), "a dict is not in the subset; use a Vec or a tuple"),
    **dict.fromkeys((ast.Set, ast.SetComp), "a set is not in the subset; use a Vec or a tuple"),
}


class Written(Argument):
    """An argument as it stands in the source."""

    syntax: ast.expr

    def __init__(self, scope: Scope, node: ast.expr) -> None:
        super().__init__(scope, None)
        self.syntax = node

    def value(self) -> Expr:
        self._value = self._value or infer(self.scope, self.syntax)
        return self._value

    def items(self) -> Generated:
        return _generated(self.scope, self.syntax) or super().items()

    def function(self, inputs: Sequence[Type]) -> tuple[tuple[Local, ...], Expr] | None:
        scope, node = self.scope, self.syntax
        if isinstance(node, ast.Lambda):
            names = plain_parameters(node.args, len(inputs))
            variables = tuple(map(scope.variable, inputs, names))
        elif scope.constant(node) is not MISSING:
            variables = tuple(scope.fresh(t, "x") for t in inputs)
        else:
            return None
        return variables, _applied(scope, node, variables)


def infer(scope: Scope, node: ast.expr) -> Expr:
    """The typed tree of an expression; a ``Hole`` if it is refused."""
    return located(scope.attempt(node, lambda: _read(scope, node)), node)


def condition(scope: Scope, node: ast.expr, wanted: Type = PROPOSITION) -> Expr:
    """An expression in the place of a truth value."""
    return scope.attempt(node, lambda: operators.truth(infer(scope, node), wanted))


def located(e: Expr, node: ast.expr) -> Expr:
    """e, with its place in the source if it is a call or an operation."""
    if e.span.line or not isinstance(e, ir.Call | ir.Operation):
        return e
    return replace(e, span=ir.Span(node.lineno, node.col_offset, ast.unparse(node)))


def plain_parameters(parameters: ast.arguments, count: int | None = None) -> list[str]:
    """The names of the parameters of a lambda or an inner function."""
    names = [parameter.arg for parameter in (*parameters.posonlyargs, *parameters.args)]
    if parameters.vararg or parameters.kwarg or parameters.kwonlyargs or parameters.defaults:
        raise UnsupportedError("a lambda or an inner function takes plain parameters only")
    if count not in (None, len(names)):
        raise UnsupportedError(f"this function must take {count} arguments, not {len(names)}")
    return names


def _read(scope: Scope, node: ast.expr) -> Expr:
    if (constant := scope.constant(node)) is not MISSING:
        return calls.constant(scope, constant)
    match node:
        case ast.Constant(value):
            return calls.constant(scope, value)
        case ast.Name():
            return _name(scope, node)
        case ast.Attribute(holder, name):
            if field := _own_field(scope, node):
                return field
            if rules.is_exact((owner := infer(scope, holder)).type) and rows_for(f"a.{name}"):
                return look_up(f"a.{name}", f".{name}", owner)
            return calls.attribute(scope, owner, name)
        case ast.BinOp(left, operator, right):
            operands = infer(scope, left), infer(scope, right)
            return operators.binary(scope, operator, *operands, node in scope.body.result_checked)
        case ast.UnaryOp(ast.Not(), operand):
            return co.negation(condition(scope, operand))
        case ast.UnaryOp(sign, operand):
            return operators.unary(scope, sign, infer(scope, operand))
        case ast.BoolOp(word, [*earlier, last]):
            conditions, is_and = [], isinstance(word, ast.And)
            for operand in earlier:
                conditions.append(condition(scope, operand))
                scope = scope.given(conditions[-1], is_and)
            return operators.logical(is_and, [*conditions, condition(scope, last, ty.STATEMENT)])
        case ast.Compare():
            return _chain(scope, node)
        case ast.IfExp(test, then, otherwise):
            holds = condition(scope, test)
            arms = infer(scope.given(holds), then), infer(scope.given(holds, False), otherwise)
            return co.choice(holds, *arms)
        case ast.Call(function) if generated := _generated(scope, node):
            return generated.collected(Listing.ITERABLE)
        case ast.Call(function):
            return _call(scope, function, _arguments(scope, node))
        case ast.Subscript(holder, ast.Slice(start, stop, step)):
            whole = infer(scope, holder)
            return operators.sliced(
                scope, whole, *(infer(scope, x) if x else None for x in (start, stop, step))
            )
        case ast.Subscript(holder, place):
            whole = infer(scope, holder)
            is_entry = isinstance(whole.type, ty.MatType)
            for part in place.elts if isinstance(place, ast.Tuple) and is_entry else [place]:
                whole = operators.subscript(scope, whole, infer(scope, part))
            return whole
        case ast.Tuple(parts):
            return _display(scope, parts)
        case ast.List(parts):
            return generated_from(scope, _display(scope, parts)).collected(Listing.LIST)
        case ast.ListComp():
            return Written(scope, node).items().collected(Listing.LIST)
    raise UnsupportedError(_REASONS.get(type(node), f"`{ast.unparse(node)}` is not in the subset"))


def _name(scope: Scope, node: ast.Name) -> Expr:
    if node.id == "_":
        raise UnsupportedError("_ marks a value as unused; give it a name")
    if (
        any(known.startswith(f"{node.id}.") for known in scope.values)
        and node.id not in scope.values
    ):
        raise UnsupportedError(f"in a subclass, {node.id} gives its fields and nothing more")
    variable = scope.body.variables.get(node)
    value = scope.body.locals.get(variable) if variable else scope.values.get(node.id)
    if value is None or (variable and variable.may_be_unbound):
        raise UnsupportedError(f"{node.id} may have no value at this place")
    scope.body.holes += value.type == REFUSED
    if rules.is_static(value.type):
        return ir.Static(value.type)
    narrowed = scope.narrowed.get(value) if isinstance(value, Local) else None
    return ir.Convert(narrowed, value) if narrowed else value


def _own_field(scope: Scope, node: ast.Attribute) -> Expr | None:
    """In a subclass, ``self.field`` is a parameter."""
    is_own = isinstance(node.value, ast.Name) and node.value.id not in scope.values
    return scope.values.get(ast.unparse(node)) if is_own else None


def _chain(scope: Scope, node: ast.Compare) -> Expr:
    operands = [node.left, *node.comparators]
    if isinstance(last := operands[-1], ast.Set) and isinstance(node.ops[-1], ast.In | ast.NotIn):
        operands[-1] = ast.copy_location(ast.Tuple(last.elts), last)
    pairs = itertools.pairwise([infer(scope, operand) for operand in operands])
    links = zip(node.ops, pairs, strict=True)
    return co.conjunction([operators.comparison(scope, link, *pair) for link, pair in links])


def _display(scope: Scope, nodes: Sequence[ast.expr]) -> Expr:
    """The tuple ``(a, b, *rest)``."""
    parts: list[Expr] = []
    for starred, run in itertools.groupby(nodes, lambda x: isinstance(x, ast.Starred)):
        values = [infer(scope, x.value if isinstance(x, ast.Starred) else x) for x in run]
        if any(value.type == REFUSED for value in values):
            raise UnsupportedError("an item has no type")
        if not starred:
            parts.append(co.tuple_of([co.as_data(value) for value in values]))
        for value in values * starred:
            is_fixed = isinstance(value.type, ty.TupleType)
            parts.append(
                value if is_fixed else generated_from(scope, value).collected(Listing.TUPLE)
            )
    return reduce(operators.concatenation, parts or [co.tuple_of([])])


def _arguments(scope: Scope, node: ast.Call) -> Arguments:
    if any(isinstance(x, ast.Starred) for x in node.args) or not all(k.arg for k in node.keywords):
        raise UnsupportedError("* and ** in a call are not in the subset")
    keywords: dict[str, Argument] = {str(k.arg): Written(scope, k.value) for k in node.keywords}
    return Arguments(ast.unparse(node.func), [Written(scope, x) for x in node.args], keywords, node)


def _call(scope: Scope, function: ast.expr, arguments: Arguments) -> Expr:
    target = scope.constant(function)
    if not isinstance(function, ast.Attribute) or _own_field(scope, function):
        if target is MISSING:
            return calls.call_value(scope, infer(scope, function), arguments)
    elif target is MISSING:
        return call_method(scope, infer(scope, function.value), function.attr, arguments)
    elif isinstance(cls := scope.constant(function.value), type) and arguments.positional:
        first, *rest = arguments.positional  # ``Class.method`` takes an instance first
        is_method = inspect.isfunction(inspect.getattr_static(cls, function.attr, None))
        if is_method and getattr(first.value().type, "cls", None) is cls:
            return call_method(
                scope, first.value(), function.attr, replace(arguments, positional=rest)
            )
    return call_global(scope, target, arguments)


def _applied(scope: Scope, function: ast.expr, values: Sequence[Expr], loop: bool = False) -> Expr:
    """What a lambda, or any other function, gives on some values."""
    if not isinstance(function, ast.Lambda):
        arguments = Arguments(ast.unparse(function), [Argument(scope, x) for x in values])
        return located(scope.attempt(function, lambda: _call(scope, function, arguments)), function)
    for name, value in zip(plain_parameters(function.args, len(values)), values, strict=True):
        scope = scope.bind(name, value, loop=loop)
    return infer(scope, function.body)


def _generated(scope: Scope, node: ast.expr) -> Generated | None:
    """A generator expression, a comprehension, ``map`` or ``filter``."""
    if isinstance(node, ast.Call) and (target := scope.constant(node.func)) in (map, filter):
        _arguments(scope, node).taking(2, 2)
        function, source = node.args
        own = plain_parameters(function.args, 1) if isinstance(function, ast.Lambda) else None
        name = own[0] if own else scope.fresh(REFUSED, "x").name
        scope, clause, item = _clause(scope, infer(scope, source), name)
        value = _applied(scope, function, [item], loop=True)
        if target is map:
            return Generated((clause,), value)
        return Generated((replace(clause, condition=operators.truth(value)),), item)
    if not isinstance(node, ast.GeneratorExp | ast.ListComp):
        return None
    clauses = []
    for generator in node.generators:
        named = generator.target.id if isinstance(generator.target, ast.Name) else None
        scope, clause, item = _clause(scope, infer(scope, generator.iter), named)
        signs, scope = scope.signs, _bind_pattern(scope, generator.target, item)
        scope, guards = replace(scope, signs=signs), list[Expr]()
        for guard in generator.ifs:
            guards.append(condition(scope, guard))
            scope = scope.given(guards[-1])
        clauses.append(replace(clause, condition=co.conjunction(guards) if guards else None))
    return Generated(tuple(clauses), infer(scope, node.elt))


def _clause(scope: Scope, source: Expr, name: str | None) -> tuple[Scope, ir.Clause, Expr]:
    """A clause over ``source`` and its item, with the scope that knows the item's bounds."""
    clause, item = clause_over(scope, source, name)
    signs = scope.signs.without(clause.variable)
    if not ir.mentions(clause.source, clause.variable):
        signs = signs.among(clause.variable, clause.source)
    return replace(scope, signs=signs), clause, item


def _bind_pattern(scope: Scope, target: ast.expr, value: Expr) -> Scope:
    """The scope in which a name, or a tuple of names, stands for ``value``."""
    if isinstance(target, ast.Name):
        return scope.bind(target.id, value, loop=True)
    if not isinstance(target, ast.Tuple | ast.List):
        raise UnsupportedError("a comprehension binds a name, or a tuple of names")
    for part, item in zip(target.elts, co.unpacked(value, len(target.elts)), strict=True):
        scope = _bind_pattern(scope, part, item)
    return scope
