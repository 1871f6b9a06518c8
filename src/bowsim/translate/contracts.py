"""The proposition that a value, and every structure in it or from it, meets its contracts."""

from functools import reduce

from bowsim.core.statements import Domain
from bowsim.core.types import STATEMENT, Con, Form, Type, Var, is_structure
from bowsim.translate.coercions import items
from bowsim.translate.scope import Scope
from bowsim.translate.tree import (
    Apply,
    Call,
    Clause,
    Expr,
    Op,
    Operation,
    Quantifier,
    Static,
)
from bowsim.translate.typerules import has_head, unify, vector_shape


def contracts_hold(scope: Scope, value: Expr) -> Expr | None:
    """That ``value`` meets its contracts, or None if its type has none."""
    t = value.type
    if has_head(t, tuple):
        return conjunction([holds for x in items(value) if (holds := contracts_hold(scope, x))])
    if (shape := vector_shape(t)) and _holds_structures(t):
        index = scope.fresh(Con(Form.INDEX, (shape[0],)), "k")
        return _each(scope, Clause(index, Static(shape[0])), Apply(shape[1], value, (index,)))
    if has_head(t, Form.SEQUENCE) and _holds_structures(t):
        item = scope.fresh(t.args[0], "item")
        return _each(scope, Clause(item, value), item)
    if has_head(t, Form.FUNCTION) and _holds_structures(t.args[-1]):
        *inputs, output = t.args
        point = tuple(scope.fresh(each, "x") for each in inputs)
        holds = contracts_hold(scope, Apply(output, value, point))
        clauses = tuple(Clause(x, Static(Con(Domain, (x.type,)))) for x in point)
        return Quantifier(STATEMENT, True, clauses, holds) if holds and clauses else holds
    if not (isinstance(t, Con) and is_structure(t)):
        return None
    contracts = scope.body.declarations.contracts(t.head)
    if contracts is None:
        return None
    scope.use(contracts)
    bindings: dict[Var, Type] = {}
    unify(contracts.parameters["self"], t, bindings)
    for lean_class, variable in contracts.needs:
        scope.need(lean_class, bindings[variable])
    return Call(STATEMENT, contracts, bindings, (value,))


def conjunction(parts: list[Expr]) -> Expr | None:
    """All of ``parts``, or None if there are none."""
    if not parts:
        return None
    return reduce(lambda rest, part: Operation(STATEMENT, Op.AND, (part, rest)), reversed(parts))


def _each(scope: Scope, clause: Clause, element: Expr) -> Expr | None:
    holds = contracts_hold(scope, element)
    return holds and Quantifier(STATEMENT, True, (clause,), holds)


def _holds_structures(t: Type) -> bool:
    return is_structure(t) or (isinstance(t, Con) and any(map(_holds_structures, t.args)))
