"""Seeing that an integer is never negative, so that a power by it is an int in Python too.

A scope's facts are integers that are known not to be negative. They come from the conditions,
premises and ranges that lead to a place, and are combined linearly.
"""

from dataclasses import replace
from itertools import combinations

from bowsim.core.types import INT, Form
from bowsim.translate.scope import Scope
from bowsim.translate.tree import Call, Convert, Expr, If, Literal, Op, Operation
from bowsim.translate.typerules import has_head

_NEVER_NEGATIVE = (Op.ABS, Op.LENGTH, Op.GCD, Op.ISQRT, Op.BIT_LENGTH, Op.DENOMINATOR)
_KEEP_SIGN = (Op.MULTIPLY, Op.FLOOR_DIVIDE, Op.MIN)
_NATURAL_PRIMITIVES = (
    *("FloatFormat.mantissaBits", "FloatFormat.exponentBits", "FloatFormat.maxExponent"),
    *("intLcm", "intFactorial", "intChoose"),
)
_OPPOSITE = {
    Op.LESS: Op.AT_LEAST,
    Op.AT_MOST: Op.GREATER,
    Op.GREATER: Op.AT_MOST,
    Op.AT_LEAST: Op.LESS,
    Op.UNEQUAL: Op.EQUAL,
}
_FACTS_KEPT = 16
_ONE = Literal(INT, 1)


def assume(scope: Scope, condition: Expr, truth: bool = True) -> Scope:
    """The scope in which ``condition`` is known to have this truth value."""
    if not isinstance(condition, Operation):
        return scope
    op, operands = condition.op, condition.operands
    if op is Op.NOT:
        return assume(scope, operands[0], not truth)
    if op is (Op.AND if truth else Op.OR) or (op is Op.IMPLIES and not truth):
        return assume(assume(scope, operands[0], truth or op is Op.IMPLIES), operands[1], truth)
    relation = op if truth else _OPPOSITE.get(op)
    if len(operands) != 2 or operands[0].type != INT:
        return scope
    low, high = operands if relation in (Op.LESS, Op.AT_MOST) else operands[::-1]
    if relation in (Op.LESS, Op.GREATER):
        return assume_below(scope, low, high)
    if relation is Op.EQUAL:
        scope = assume_at_most(scope, high, low)
    return (
        assume_at_most(scope, low, high)
        if relation in (Op.AT_MOST, Op.AT_LEAST, Op.EQUAL)
        else scope
    )


def assume_at_most(scope: Scope, low: Expr, high: Expr) -> Scope:
    """The scope in which low ≤ high is known."""
    fact = Operation(INT, Op.SUBTRACT, (high, low))
    return replace(scope, facts=(*scope.facts, fact)[-_FACTS_KEPT:])


def assume_below(scope: Scope, low: Expr, high: Expr) -> Scope:
    """The scope in which low < high is known."""
    return assume_at_most(scope, Operation(INT, Op.ADD, (low, _ONE)), high)


def is_natural(scope: Scope, value: Expr) -> bool:
    """Whether an integer is never negative: it is a sum of facts and of plainly natural terms."""
    for count in range(4):
        for facts in combinations(scope.facts, count):
            terms = _linear([(1, value), *((-1, fact) for fact in facts)])
            # A product or a quotient is looked into only if it is a part of the value itself.
            inner = scope if count == 0 else replace(scope, facts=())
            if all(weight > 0 and _is_plainly_natural(inner, term) for weight, term in terms):
                return True
    return False


def _linear(pending: list[tuple[int, Expr]]) -> list[tuple[int, Expr]]:
    """A weighted sum as one with distinct terms, none of them a sum, and no weight of 0."""
    terms: list[Expr] = []
    weights: list[int] = []
    while pending:
        weight, term = pending.pop()
        match term:
            case Operation(op=Op.ADD | Op.SUBTRACT, operands=(a, b)):
                pending += [(weight, a), (weight if term.op is Op.ADD else -weight, b)]
            case Operation(op=Op.NEGATE, operands=(a,)):
                pending.append((-weight, a))
            case (
                Operation(op=Op.MULTIPLY, operands=(Literal(value=int(k)), a))
                | Operation(op=Op.MULTIPLY, operands=(a, Literal(value=int(k))))
            ):
                pending.append((weight * k, a))
            case Literal(value=int(k)) if k != 1:
                pending.append((weight * k, _ONE))
            case _ if term in terms:
                weights[terms.index(term)] += weight
            case _:
                terms.append(term)
                weights.append(weight)
    return [(weight, term) for weight, term in zip(weights, terms, strict=True) if weight]


def _is_plainly_natural(scope: Scope, value: Expr) -> bool:
    match value:
        case Convert(value=inner):  # an index, a size or a truth value
            return inner.type != INT or has_head(value.type, Form.INDEX)
        case Call(callee=callee) if getattr(callee, "lean", None) in _NATURAL_PRIMITIVES:
            return True
        case If(condition=test, then=then, otherwise=otherwise):
            return is_natural(assume(scope, test), then) and is_natural(
                assume(scope, test, False), otherwise
            )
        case (
            Operation(op=Op.POWER, operands=(sign, _)) | Operation(op=Op.MODULO, operands=(_, sign))
        ):
            return is_natural(scope, sign)
        case Operation(op=op, operands=operands) if op is Op.MAX or op in _KEEP_SIGN:
            return (any if op is Op.MAX else all)(is_natural(scope, x) for x in operands)
        case Operation(op=op):
            return op in _NEVER_NEGATIVE
    return value == _ONE or has_head(value.type, Form.INDEX)
