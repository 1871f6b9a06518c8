"""The premises that a claim has by its types alone."""

from bowsim.core.scalars import Numbers
from bowsim.core.types import INT, STATEMENT, Con, Kind
from bowsim.numbers.formats import Float
from bowsim.translate.contracts import contracts_hold
from bowsim.translate.declarations import Primitive
from bowsim.translate.members import attribute
from bowsim.translate.scope import Scope
from bowsim.translate.tree import (
    Call,
    Expr,
    Let,
    Literal,
    Op,
    Operation,
    Premise,
    Static,
)
from bowsim.translate.typerules import FORMAT, PROPOSITION


def under_contracts(scope: Scope, conclusion: Expr) -> Expr:
    """A claim says nothing of what Python cannot build.

    That is an empty dimension, a format of no bits, and a structure that breaks a contract.
    """
    variables = scope.body.declaration.variables
    for variable in variables:
        if variable.kind is Kind.DIMENSION:
            scope.need("NeZero", variable)
    premises = [contracts_hold(scope, value) for value in scope.values.values()]
    if FORMAT in variables and not _assumes_condition_one(conclusion):
        format = Static(Con(Numbers, (Con(Float, (FORMAT,)),)))
        widths = (attribute(scope, format, name) for name in "pq")
        bounds = tuple(Operation(PROPOSITION, Op.LESS, (Literal(INT, 0), x)) for x in widths)
        premises.insert(0, Operation(PROPOSITION, Op.AND, bounds))
    for holds in filter(None, reversed(premises)):
        conclusion = Premise(STATEMENT, holds, conclusion)
    return conclusion


def _assumes_condition_one(e: Expr) -> bool:
    """Whether it is a premise, of the claim's own format. It implies that the format has bits."""
    while isinstance(e, Let | Premise):
        match e:
            case Premise(condition=Call(callee=Primitive(lean="FloatFormat.Condition1")) as call):
                if call.bindings.get(FORMAT) == FORMAT:
                    return True
        e = e.body
    return False
