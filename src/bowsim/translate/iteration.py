"""Comprehensions, and what they can range over."""

import ast
from dataclasses import dataclass

from bowsim.core.types import INT, Con, Form, Type, describe, is_dimension
from bowsim.translate.coercions import as_data, coerce, condition, items, shared_type
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.signs import assume, assume_at_most, assume_below
from bowsim.translate.standard import list_item
from bowsim.translate.tree import (
    Apply,
    Call,
    Clause,
    Comprehension,
    Convert,
    Expr,
    Hole,
    Item,
    Literal,
    Local,
    Op,
    Operation,
    Static,
    mentions,
)
from bowsim.translate.typerules import (
    PROPOSITION,
    UNKNOWN,
    arguments_of,
    has_head,
    is_listed,
    vector_shape,
)


@dataclass(frozen=True)
class Generated:
    """The clauses of a comprehension and its element, before it is known what consumes them."""

    clauses: tuple[Clause, ...]
    element: Expr

    @property
    def dimension(self) -> Type | None:
        """The dimension, if this has exactly one element for each of its indices."""
        first = self.clauses[0]
        plain = len(self.clauses) == 1 and first.condition is None
        return first.source.type if plain and is_dimension(first.source.type) else None

    def as_list(self) -> Expr:
        """The list of the elements."""
        element = as_data(self.element)
        t = Con(Form.ITERABLE, (element.type,))
        first = self.clauses[0]
        if self.clauses == (Clause(first.variable, first.source),) and element == first.variable:
            return Operation(t, Op.INDICES, (first.source,)) if self.dimension else first.source
        return Comprehension(t, self.clauses, element)

    def collected(self, head: object) -> Expr:
        """The elements in a tuple of any length, or in a list."""
        listed = self.as_list()
        t = Con(head, arguments_of(listed.type))
        return listed if listed.type == t else Convert(t, listed)


def generated(scope: Scope, node: ast.expr) -> Generated:
    """A generator expression, a list comprehension, or anything else that can be iterated."""
    if isinstance(node, ast.Call) and scope.constant(node.func) in (map, filter):
        node = _as_generator(scope, node)
    if not isinstance(node, ast.GeneratorExp | ast.ListComp):
        return generated_from(scope, scope.infer(node))
    clauses = []
    for generator in node.generators:
        source = scope.infer(generator.iter)
        name = generator.target.id if isinstance(generator.target, ast.Name) else None
        clause, element = _clause(scope, source, name)
        scope = bind_pattern(scope, generator.target, element, loop=True)
        if not mentions(clause.source, clause.variable):
            scope = _assume_bounds(scope, clause.variable, clause.source)
        guards = []
        for guard in generator.ifs:
            guards.append(condition(scope, guard))
            scope = assume(scope, guards[-1])
        test: Expr | None = None
        for holds in reversed(guards):
            test = holds if test is None else Operation(PROPOSITION, Op.AND, (holds, test))
        clauses.append(Clause(clause.variable, clause.source, test))
    return Generated(tuple(clauses), scope.infer(node.elt))


def generated_from(scope: Scope, source: Expr) -> Generated:
    """The items of ``source``."""
    clause, element = _clause(scope, source, None)
    return Generated((clause,), element)


def as_list(scope: Scope, source: Expr) -> Expr:
    """What iterating over ``source`` gives, as a list."""
    t = source.type
    if is_dimension(t):
        return Operation(Con(Form.ITERABLE, (Con(Form.INDEX, (t,)),)), Op.INDICES, (source,))
    if shape := vector_shape(t):
        return Operation(Con(Form.ITERABLE, (shape[1],)), Op.ENTRIES, (source,))
    if has_head(t, tuple):
        return coerce(source, Con(Form.SEQUENCE, (shared_type(list(t.args)),)))
    if is_listed(t):
        return source
    raise UnsupportedError(f"{describe(t)} cannot be iterated over in Lean")


def bind_pattern(scope: Scope, target: ast.expr, value: Expr, *, loop: bool = False) -> Scope:
    """The scope in which a name, or a tuple of names, stands for ``value``."""
    if isinstance(target, ast.Name):
        return scope.bind(target.id, value, loop=loop)
    if isinstance(target, ast.Starred):
        raise UnsupportedError("* is not in the subset; take the rest with a slice", target)
    if not isinstance(target, ast.Tuple | ast.List):
        raise UnsupportedError("this changes a value; values in a definition never change", target)
    count = len(target.elts)
    if value.type == UNKNOWN:
        parts = (value,) * count
    elif has_head(value.type, tuple) and len(value.type.args) == count:
        parts = items(value)
    elif is_listed(value.type):
        parts = tuple(list_item(scope, value, Literal(INT, k)) for k in range(count))
    else:
        raise UnsupportedError(f"{describe(value.type)} is no tuple of {count} items", target)
    for part, item in zip(target.elts, parts, strict=True):
        scope = bind_pattern(scope, part, item, loop=loop)
    return scope


def _clause(scope: Scope, source: Expr, name: str | None) -> tuple[Clause, Expr]:
    """A clause over ``source``, and its element. A vector is walked by its indices."""
    if source.type == UNKNOWN:
        return Clause(Local(UNKNOWN, "_"), source), Hole(UNKNOWN)
    if shape := vector_shape(source.type):
        index = scope.fresh(Con(Form.INDEX, (shape[0],)), "i")
        return Clause(index, Static(shape[0])), Apply(shape[1], source, (index,))
    listed = as_list(scope, source)
    t = arguments_of(listed.type)[0]
    variable = scope.variable(t, name) if name else scope.fresh(t, "x")
    return Clause(variable, source if is_dimension(source.type) else listed), variable


def _assume_bounds(scope: Scope, item: Expr, source: Expr) -> Scope:
    """The scope that knows which integers an item of ``source`` lies between."""
    match source:
        case Static():
            return assume_below(scope, Convert(INT, item), Convert(INT, source))
        case Operation(op=Op.RANGE, operands=(start, stop)):
            return assume_below(assume_at_most(scope, start, item), item, stop)
        case Call(arguments=(start, stop, Literal(value=int(step)))) if has_head(
            source.type, range
        ):
            if step < 0:
                return assume_below(assume_at_most(scope, item, start), stop, item)
            return assume_below(assume_at_most(scope, start, item), item, stop)
        case Operation(op=Op.REVERSE, operands=(inner,)):
            return _assume_bounds(scope, item, inner)
        case Operation(op=Op.ZIP, operands=operands):
            for place, (part, t) in enumerate(zip(operands, arguments_of(item.type), strict=True)):
                scope = _assume_bounds(scope, Item(t, item, place), part)
    return scope


def _as_generator(scope: Scope, node: ast.Call) -> ast.expr:
    """``map(f, xs)`` or ``filter(f, xs)``, as the generator expression that means the same."""
    if len(node.args) != 2 or node.keywords:
        raise UnsupportedError(
            f"{ast.unparse(node.func)} is exported on one function and one tuple"
        )
    function, source = node.args
    own = function.args if isinstance(function, ast.Lambda) else None
    if isinstance(function, ast.Lambda) and own and len(own.args) == 1 and not own.defaults:
        name, applied = own.args[0].arg, function.body
    else:
        name = scope.fresh(UNKNOWN, "x").name
        applied = ast.Call(function, [ast.Name(name)], [])
    maps = scope.constant(node.func) is map
    clause = ast.comprehension(ast.Name(name), source, [] if maps else [applied], 0)
    whole = ast.GeneratorExp(applied if maps else ast.Name(name), [clause])
    return ast.fix_missing_locations(ast.copy_location(whole, node))
