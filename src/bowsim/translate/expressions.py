"""One expression of Python, as a typed tree."""

import ast
import inspect
import itertools
import operator
from collections.abc import Sequence
from dataclasses import replace
from enum import EnumType
from functools import reduce
from types import ModuleType

from bowsim.core import types as ty
from bowsim.core.scalars import Numbers
from bowsim.core.source import spelled
from bowsim.core.types import PROPOSITION, REFUSED, Listing, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import rows_for
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Local
from bowsim.translate import calls, operators, strings
from bowsim.translate.builtins import call_global, call_method
from bowsim.translate.conditions import classes_in, is_instance, logical, negated, settled, truth
from bowsim.translate.inner import call_inner
from bowsim.translate.iteration import (
    Argument,
    Arguments,
    Generated,
    as_list,
    clause_over,
    generated_from,
    item_type,
)
from bowsim.translate.scope import MISSING, Scope
from bowsim.translate.table import operate

_REASONS: dict[type, str] = {
    ast.Lambda: "a lambda is typed by the call it is passed to; elsewhere, use a typed def",
    ast.Starred: "* stands in a call, a list, a tuple or a set",
}


class Written(Argument):
    """An argument as it stands in the source."""

    syntax: ast.expr

    def __init__(self, scope: Scope, node: ast.expr) -> None:
        super().__init__(scope, None)
        self.is_starred = isinstance(node, ast.Starred)
        self.syntax = node = node.value if isinstance(node, ast.Starred) else node
        self.is_function = _is_function(scope, node)
        self._items: Generated | None = None

    def value(self) -> Expr:
        if self._value is None and _is_generator(self.scope, self.syntax):
            listing = Listing.LIST if isinstance(self.syntax, ast.ListComp) else Listing.ITERABLE
            self._value = self.scope.attempt(self.syntax, lambda: self.items().collected(listing))
        self._value = self._value or infer(self.scope, self.syntax)
        return self._value

    def items(self) -> Generated:
        if self._items is None:
            is_generator = _is_generator(self.scope, self.syntax)
            self._items = _generated(self.scope, self.syntax) if is_generator else super().items()
        return self._items

    def function(self, inputs: Sequence[Type]) -> tuple[tuple[Local, ...], Expr] | None:
        scope, node = self.scope, self.syntax
        if isinstance(node, ast.Lambda):
            names = plain_parameters(node.args, len(inputs))
            variables = tuple(map(scope.variable, inputs, names))
        elif self.is_function:
            variables = tuple(scope.fresh(t, "x") for t in inputs)
        else:
            return None
        return variables, _applied(scope, node, variables)


def infer(scope: Scope, node: ast.expr) -> Expr:
    """The typed tree of an expression; a ``Hole`` if it is refused."""
    value = scope.attempt(node, lambda: _read(scope, node))
    if value.type == ty.NEVER:
        return scope.wait(node)
    scope.body.holes += value.type == REFUSED
    return located(value, node)


def condition(scope: Scope, node: ast.expr, wanted: Type = PROPOSITION) -> Expr:
    """An expression in the place of a truth value."""
    if isinstance(node, ast.BoolOp):
        return scope.attempt(node, lambda: _logical(scope, node, wanted))
    return scope.attempt(node, lambda: truth(scope, infer(scope, node), wanted))


def located(e: Expr, node: ast.expr | ast.stmt) -> Expr:
    """e, with its place in the source if it is a call or an operation."""
    if e.span.line or not isinstance(e, ir.Call | ir.Operation | ir.Walrus | ir.Build | ir.Apply):
        return e
    return replace(e, span=ir.Span(node.lineno, node.col_offset, spelled(node)))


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
        if isinstance(constant, EnumType):
            return calls.constant(scope, list(constant))
        return calls.named_constant(scope, constant, ast.unparse(node).rpartition(".")[2])
    match node:
        case ast.Constant(value):
            return calls.constant(scope, value)
        case ast.Name():
            return _name(scope, node)
        case ast.Attribute(holder, name):
            if field := _own_field(scope, node):
                return field
            if rules.is_exact((owner := infer(scope, holder)).type) and rows_for(f"a.{name}"):
                return operate(scope, f"a.{name}", owner)
            return calls.attribute(scope, owner, name)
        case ast.BinOp(left, symbol, right):
            operands = infer(scope, left), infer(scope, right)
            return operators.binary(scope, symbol, *operands, node in scope.body.result_checked)
        case ast.UnaryOp(ast.Not(), operand):
            return negated(condition(scope, operand))
        case ast.UnaryOp(sign, operand):
            return operators.unary(scope, sign, infer(scope, operand))
        case ast.BoolOp():
            return _either(scope, node)
        case ast.Compare():
            return _chain(scope, node)
        case ast.IfExp(test, then, otherwise):
            if (always := settled(holds := condition(scope, test))) is not None:
                return infer(scope, then if always else otherwise)
            arms = infer(scope.given(holds), then), infer(scope.given(holds, False), otherwise)
            if [arm.type for arm in arms].count(
                REFUSED
            ) == 1:  # The other may tell a recursion's type.
                return ir.Choice(next(x.type for x in arms if x.type != REFUSED), holds, *arms)
            return co.choice(holds, *arms)
        case ast.Call() | ast.GeneratorExp() | ast.ListComp() if _is_generator(scope, node):
            return Written(scope, node).value()
        case ast.Call(function, [ast.BoolOp() as test], []) if scope.constant(function) is bool:
            return condition(scope, test)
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
        case ast.Set(parts):
            return operate(scope, set, _display(scope, parts))
        case ast.SetComp() | ast.DictComp():
            collect = set if isinstance(node, ast.SetComp) else dict
            return operate(scope, collect, _generated(scope, node).as_list())
        case ast.Dict(keys, values):
            return _dict(scope, keys, values)
        case ast.JoinedStr(pieces):
            return strings.joined([infer(scope, piece) for piece in pieces])
        case ast.FormattedValue(shown, conversion, spec):
            given = [infer(scope, x) for x in (shown, spec) if x]
            return strings.field(
                scope, given[0], chr(conversion) if conversion > 0 else "", *given[1:]
            )
        case ast.NamedExpr(target, assigned):
            new = co.as_data(infer(scope, assigned))
            scope.body.widen(variable := scope.body.variables[target], new.type)
            local = scope.local(variable)
            walrus = located(ir.Walrus(local.type, local, new), node)
            return ir.Convert(variable.type, walrus) if variable.may_be_unbound else walrus
    raise UnsupportedError(_REASONS.get(type(node), f"`{ast.unparse(node)}` is not in the subset"))


def _name(scope: Scope, node: ast.Name) -> Expr:
    if node.id == "_":
        raise UnsupportedError("_ marks a value as unused; give it a name")
    if (
        any(known.startswith(f"{node.id}.") for known in scope.values)
        and node.id not in scope.values
    ):
        raise UnsupportedError(f"in a subclass, {node.id} gives its fields and nothing more")
    if not (variable := scope.body.variables.get(node)):
        if node.id not in scope.values:
            raise UnsupportedError(f"{node.id} has no value at this place")
        return scope.view(scope.values[node.id])
    if variable in scope.items:
        return replace(scope.items[variable], span=ir.Span())
    if rules.is_static(variable.type):
        return ir.Static(variable.type)
    value: Expr = scope.local(variable)
    if node in scope.body.unbound:
        value = co.present(value, "unboundLocalError")
    elif variable.may_be_unbound:
        value = ir.Convert(variable.type, value)
    return scope.view(value)


def _logical(scope: Scope, node: ast.BoolOp, wanted: Type) -> Expr:
    """``and`` or ``or``, where only its truth matters."""
    conditions, is_and = list[Expr](), isinstance(node.op, ast.And)
    for operand in node.values:
        conditions.append(
            condition(scope, operand, wanted if operand is node.values[-1] else PROPOSITION)
        )
        if settled(conditions[-1]) == (not is_and):
            break
        scope = scope.given(conditions[-1], is_and)
    return logical(is_and, conditions)


def _either(scope: Scope, node: ast.BoolOp) -> Expr:
    """``and`` or ``or`` as a value, which is one of its operands."""
    is_and, pairs = isinstance(node.op, ast.And), list[tuple[Expr, Expr]]()
    for operand in node.values:
        value = infer(scope, operand)
        holds = (
            truth(scope, value, ty.STATEMENT if operand is node.values[-1] else PROPOSITION)
            if operand is not node.values[-1] or rules.is_logical(value.type)
            else value
        )
        pairs.append((value, holds))
        if settled(holds) == (not is_and):
            break
        scope = scope.given(holds, is_and)
    if all(rules.is_logical(value.type) or value.type == REFUSED for value, _ in pairs):
        return logical(is_and, [holds for _, holds in pairs])
    whole = pairs.pop()[0]
    for value, holds in reversed(pairs):
        if isinstance(value.type, ty.OptionType) and not is_and and value.type != ty.NONE:
            value = ir.Convert(value.type.value, value)
        try:
            t = co.common_type(value.type, whole.type)
        except UnsupportedError:
            if not (union := ty.union_of(co.as_data(x).type for x in (value, whole))):
                raise
            t = union
        arms = co.coerce(value, t), co.coerce(whole, t)
        whole = ir.Choice(t, holds, *(arms[::-1] if is_and else arms))
    return whole


def _dict(scope: Scope, keys: Sequence[ast.expr | None], values: Sequence[ast.expr]) -> Expr:
    """``{key: value, **others}``."""
    parts, empty = list[Expr](), ty.DictType(ty.NEVER, ty.NEVER, ty.DictKind.DICT)
    for is_spread, run in itertools.groupby(zip(keys, values, strict=True), lambda x: not x[0]):
        if is_spread:
            parts += (operate(scope, dict, infer(scope, other)) for _, other in run)
        else:
            parts.append(
                calls.display(empty, [_display(scope, [x for x in pair if x]) for pair in run])
            )
    return reduce(lambda a, b: operate(scope, "a | b", a, b), parts or [calls.display(empty, [])])


def _is_function(scope: Scope, node: ast.expr) -> bool:
    """Whether this is a lambda, a global function, or a method of a built-in container."""
    if isinstance(node, ast.Attribute) and scope.constant(node) is MISSING:
        variable = scope.body.variables.get(node.value)
        holder = variable.type if variable else None
        is_container = (
            isinstance(holder, ty.ListType | ty.SetType | ty.DictType) or holder == ty.TEXT
        )
        return (
            is_container
            or isinstance(node.value, ast.Constant)
            or callable(getattr(scope.constant(node.value), node.attr, None))
        )
    target = scope.constant(node)
    return isinstance(node, ast.Lambda) or (
        callable(target) and not isinstance(target, Numbers | EnumType)
    )


def _is_generator(scope: Scope, node: ast.expr) -> bool:
    is_map = isinstance(node, ast.Call) and scope.constant(node.func) in (map, filter)
    return is_map or isinstance(node, ast.GeneratorExp | ast.ListComp)


def _own_field(scope: Scope, node: ast.Attribute) -> Expr | None:
    """In a subclass, ``self.field`` is a parameter."""
    is_own = isinstance(node.value, ast.Name) and node.value.id not in scope.values
    return scope.values.get(ast.unparse(node)) if is_own else None


def _chain(scope: Scope, node: ast.Compare) -> Expr:
    match node:
        case ast.Compare(ast.Call(name, [value]), [relation], [classes]) if (
            scope.constant(name) is type
        ):
            test = is_instance(scope, infer(scope, value), classes_in(scope, classes), exactly=True)
            return (
                negated(test) if isinstance(relation, ast.NotEq | ast.IsNot | ast.NotIn) else test
            )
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
            is_fixed = isinstance(co.ordered(value).type, ty.TupleType)
            co.ordered(value if is_fixed else as_list(value))
            parts.append(
                value if is_fixed else generated_from(scope, value).collected(Listing.TUPLE)
            )
    return reduce(operators.concatenation, parts or [co.tuple_of([])])


def _arguments(scope: Scope, node: ast.Call) -> Arguments:
    if not all(word.arg for word in node.keywords):
        raise UnsupportedError("** in a call is not in the subset; name each argument")
    keywords: dict[str, Argument] = {str(k.arg): Written(scope, k.value) for k in node.keywords}
    positional: list[Argument] = []
    for argument in (Written(scope, x) for x in node.args):
        if argument.is_starred and isinstance(argument.value().type, ty.TupleType):
            positional += (Argument(scope, item) for item in co.items(argument.value()))
        else:
            positional.append(argument)
    return Arguments(ast.unparse(node.func), positional, keywords, node)


def _call(scope: Scope, function: ast.expr, arguments: Arguments) -> Expr:
    if hasattr(function, "lifted"):
        return call_inner(scope, vars(function)["lifted"], arguments, lambda x: Written(scope, x))
    target = scope.constant(function)
    if not isinstance(function, ast.Attribute) or _own_field(scope, function):
        if target is MISSING:
            return calls.call_value(scope, infer(scope, function), arguments)
    elif target is MISSING:
        return call_method(scope, infer(scope, function.value), function.attr, arguments)
    elif isinstance(cls := scope.constant(function.value), type) and arguments.positional:
        first, *rest = arguments.positional  # ``Class.method`` takes an instance first
        is_method = inspect.isfunction(inspect.getattr_static(cls, function.attr, None))
        is_builtin = inspect.ismethoddescriptor(target) and not rows_for(target)
        if is_builtin or (is_method and getattr(first.value().type, "cls", None) is cls):
            return call_method(
                scope, first.value(), function.attr, replace(arguments, positional=rest)
            )
    holder, name = getattr(target, "__self__", None), getattr(target, "__name__", "")
    if inspect.isbuiltin(target) and not isinstance(holder, ModuleType | type | None):
        return call_method(scope, calls.constant(scope, holder), name, arguments)
    if getattr(operator, name, None) is target and (form := operators.form_of(name)):
        left, right = arguments.values(2, 2)
        return operators.binary(scope, form, left, right, checked=False)
    return call_global(scope, target, _spread(scope, target, arguments))


def _spread(scope: Scope, target: object, arguments: Arguments) -> Arguments:
    """Tuples of any length fill the parameters of a function, if they share them out evenly."""
    starred = [x for x in arguments.positional if x.is_starred]
    if not starred or not inspect.isfunction(target):
        return arguments
    parameters = inspect.signature(target).parameters.values()
    left = len(parameters) - len(arguments.keywords) - len(arguments.positional) + len(starred)
    if left % len(starred) or any(x.default is not x.empty for x in parameters):
        return arguments
    positional: list[Argument] = []
    for argument in arguments.positional:
        if argument.is_starred:
            t = ty.ListType(item_type(listed := argument.listed()), Listing.TUPLE)
            fixed = co.coerce(
                ir.Convert(t, listed), ty.TupleType((t.item,) * (left // len(starred)))
            )
            positional += (Argument(scope, item) for item in co.items(fixed))
        else:
            positional.append(argument)
    return replace(arguments, positional=positional)


def _applied(scope: Scope, function: ast.expr, values: Sequence[Expr], loop: bool = False) -> Expr:
    """What a lambda, or any other function, gives on some values."""
    if not isinstance(function, ast.Lambda):
        if any(value.type == ty.NEVER for value in values):
            return scope.wait(function)
        arguments = Arguments(ast.unparse(function), [Argument(scope, x) for x in values])
        return located(scope.attempt(function, lambda: _call(scope, function, arguments)), function)
    for name, value in zip(plain_parameters(function.args, len(values)), values, strict=True):
        scope = scope.bind(name, value, loop=loop)
    return infer(scope, function.body)


def _generated(scope: Scope, node: ast.expr) -> Generated:
    """A generator expression, a comprehension, ``map`` or ``filter``."""
    if isinstance(node, ast.Call):
        return _mapped(scope, node)
    assert isinstance(node, ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp)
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
    if isinstance(node, ast.DictComp):
        return Generated(tuple(clauses), _display(scope, [node.key, node.value]), eager=True)
    return Generated(tuple(clauses), infer(scope, node.elt), not isinstance(node, ast.GeneratorExp))


def _mapped(scope: Scope, node: ast.Call) -> Generated:
    _arguments(scope, node).taking(2, len(node.args))
    function, *sources = node.args
    own = plain_parameters(function.args, len(sources)) if isinstance(function, ast.Lambda) else []
    name = own[0] if len(own) == 1 else scope.fresh(REFUSED, "x").name
    if sources[1:]:
        zipped = call_global(scope, zip, Arguments("map", [Written(scope, x) for x in sources]))
        scope, clause, item = _clause(scope, zipped, name)
        return Generated((clause,), _applied(scope, function, co.items(item), loop=True))
    scope, clause, item = _clause(scope, infer(scope, sources[0]), name)
    if scope.constant(node.func) is map:
        return Generated((clause,), _applied(scope, function, [item], loop=True))
    is_plain = isinstance(function, ast.Constant) and function.value is None
    holds = truth(scope, item if is_plain else _applied(scope, function, [item], loop=True))
    return Generated((replace(clause, condition=holds),), scope.given(holds).view(item))


def _clause(scope: Scope, source: Expr, name: str | None) -> tuple[Scope, ir.Clause, Expr]:
    """A clause over ``source`` and its item, with the scope that knows the item's bounds."""
    clause, item = clause_over(scope, source, name)
    signs = scope.signs.without([clause.variable.name])
    if not ir.mentions(clause.source, clause.variable):
        signs = signs.among(clause.variable, clause.source)
    return replace(scope, signs=signs), clause, item


def unpacking(target: ast.Tuple | ast.List, value: Expr) -> list[tuple[ast.expr, Expr]]:
    """Each part of a target, with what it takes from ``value``."""
    star = next((k for k, x in enumerate(target.elts) if isinstance(x, ast.Starred)), None)
    value = co.present(value)
    if not isinstance(value.type, ty.TupleType) and value.type != REFUSED:
        value = co.ordered(as_list(value))
    parts = (x.value if isinstance(x, ast.Starred) else x for x in target.elts)
    return list(zip(parts, co.unpacked(value, len(target.elts), star), strict=True))


def _bind_pattern(scope: Scope, target: ast.expr, value: Expr) -> Scope:
    """The scope in which a name, or a tuple of names, stands for ``value``."""
    if isinstance(target, ast.Name):
        return scope.bind(target.id, value, loop=True)
    if not isinstance(target, ast.Tuple | ast.List):
        raise UnsupportedError("a comprehension binds a name, or a tuple of names")
    for part, item in unpacking(target, value):
        scope = _bind_pattern(scope, part, item)
    return scope
