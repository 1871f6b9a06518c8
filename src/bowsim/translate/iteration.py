"""Comprehensions, and what they can range over."""

import ast
from dataclasses import dataclass

from bowsim.core.types import INT, Con, Form, Type, describe, is_dimension
from bowsim.translate.coercions import as_data, coerce, condition, items, shared_type
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.tree import (
    Apply,
    Call,
    Clause,
    Comprehension,
    Convert,
    Expr,
    Hole,
    If,
    Literal,
    Local,
    Op,
    Operation,
    Static,
)
from bowsim.translate.typerules import (
    PROPOSITION,
    UNKNOWN,
    arguments_of,
    has_head,
    is_static,
    vector_shape,
)

_NEVER_NEGATIVE = (Op.ABS, Op.LENGTH, Op.GCD, Op.ISQRT, Op.BIT_LENGTH, Op.DENOMINATOR)
_KEEP_SIGN = (Op.ADD, Op.MULTIPLY, Op.FLOOR_DIVIDE, Op.MODULO, Op.POWER, Op.MIN)
_FORMAT_SIZES = ("FloatFormat.mantissaBits", "FloatFormat.exponentBits", "FloatFormat.maxExponent")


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


def generated(scope: Scope, node: ast.expr) -> Generated:
    """A generator expression, a list comprehension, or anything else that can be iterated."""
    if not isinstance(node, ast.GeneratorExp | ast.ListComp):
        clause, element = _clause(scope, scope.infer(node), None)
        return Generated((clause,), element)
    clauses = []
    for generator in node.generators:
        source = scope.infer(generator.iter)
        name = generator.target.id if isinstance(generator.target, ast.Name) else None
        clause, element = _clause(scope, source, name)
        natural = _starts_natural(scope, source)
        scope = bind_pattern(scope, generator.target, element, natural=natural, loop=True)
        test: Expr | None = None
        for guard in reversed([condition(scope, guard) for guard in generator.ifs]):
            test = guard if test is None else Operation(PROPOSITION, Op.AND, (guard, test))
        clauses.append(Clause(clause.variable, clause.source, test))
    return Generated(tuple(clauses), scope.infer(node.elt))


def as_list(scope: Scope, source: Expr) -> Expr:
    """What iterating over ``source`` gives, as a list."""
    t = source.type
    if is_dimension(t):
        return Operation(Con(Form.ITERABLE, (Con(Form.INDEX, (t,)),)), Op.INDICES, (source,))
    if shape := vector_shape(t):
        return Operation(Con(Form.ITERABLE, (shape[1],)), Op.ENTRIES, (source,))
    if has_head(t, tuple):
        return coerce(source, Con(Form.SEQUENCE, (shared_type(list(t.args)),)))
    if has_head(t, Form.SEQUENCE, Form.ITERABLE):
        return source
    raise UnsupportedError(f"{describe(t)} cannot be iterated over in Lean")


def bind_pattern(
    scope: Scope, target: ast.expr, value: Expr, *, natural: bool = False, loop: bool = False
) -> Scope:
    """The scope in which a name, or a tuple of names, stands for ``value``."""
    if isinstance(target, ast.Name):
        return scope.bind(target.id, value, natural=natural, loop=loop)
    if not isinstance(target, ast.Tuple | ast.List):
        raise UnsupportedError("this changes a value; values in a definition never change", target)
    if value.type == UNKNOWN:
        parts = (value,) * len(target.elts)
    elif has_head(value.type, tuple) and len(value.type.args) == len(target.elts):
        parts = items(value)
    else:
        reason = f"{describe(value.type)} is no tuple of exactly {len(target.elts)} items"
        raise UnsupportedError(reason, target)
    for part, item in zip(target.elts, parts, strict=True):
        scope = bind_pattern(scope, part, item, loop=loop)
    return scope


def is_natural(scope: Scope, value: Expr) -> bool:
    """Whether an integer is plainly never negative."""
    match value:
        case _ if has_head(value.type, Form.INDEX):
            return True
        case Literal(value=int(number)):
            return number >= 0
        case Local(name=name):
            return name in scope.natural
        case Convert(value=inner):
            return is_static(inner.type) or inner.type != INT
        case Call(callee=callee):
            return getattr(callee, "lean", None) in _FORMAT_SIZES
        case If(then=then, otherwise=otherwise):
            return is_natural(scope, then) and is_natural(scope, otherwise)
        case Operation(op=op, operands=operands) if op is Op.MAX or op in _KEEP_SIGN:
            return (any if op is Op.MAX else all)(is_natural(scope, x) for x in operands)
    return isinstance(value, Operation) and value.op in _NEVER_NEGATIVE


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


def _starts_natural(scope: Scope, source: Expr) -> bool:
    if isinstance(source, Operation) and source.op is Op.RANGE:
        return is_natural(scope, source.operands[0])
    return False
