"""Seeing that an integer is never negative, so that a power by it is an int in Python too.

Facts are integers that are known not to be negative. They come from the conditions, premises and
ranges that lead to a place, and are combined linearly.
"""

from collections.abc import Container
from dataclasses import dataclass
from itertools import combinations

from bowsim.core.types import EXACT, INT, IndexType
from bowsim.ir import tree as ir
from bowsim.ir.builtins import op
from bowsim.ir.tree import Expr, Literal, Operation

_NEVER_NEGATIVE = frozenset(
    """abs len math.gcd math.lcm math.isqrt math.factorial math.comb a.bit_length a.denominator
    FloatFormat.mantissaBits FloatFormat.exponentBits FloatFormat.maxExponent""".split()
)
_OPPOSITE = {
    op.LESS: op.AT_LEAST,
    op.AT_MOST: op.GREATER,
    op.GREATER: op.AT_MOST,
    op.AT_LEAST: op.LESS,
    op.UNEQUAL: op.EQUAL,
}
_KEPT = 16
_ONE = Literal(INT, 1)


@dataclass(frozen=True)
class Signs:
    """The facts on each of the paths to a place."""

    paths: tuple[tuple[Expr, ...], ...] = ((),)

    def given(self, condition: Expr, truth: bool = True) -> "Signs":
        """What is known once a comparison has this truth value."""
        if not isinstance(condition, Operation):
            return self
        row, operands = condition.builtin, condition.operands
        if row is op.NOT:
            return self.given(operands[0], not truth)
        if row is (op.AND if truth else op.OR) or (row is op.IMPLIES and not truth):
            return self.given(operands[0], truth or row is op.IMPLIES).given(operands[1], truth)
        relation = row if truth else _OPPOSITE.get(row)
        if relation not in (*_OPPOSITE.values(),) or operands[0].type != INT:
            return self
        low, high = operands if relation in (op.LESS, op.AT_MOST) else operands[::-1]
        if relation in (op.LESS, op.GREATER):
            return self.below(low, high)
        return (self.at_most(high, low) if relation is op.EQUAL else self).at_most(low, high)

    def at_most(self, low: Expr, high: Expr) -> "Signs":
        """These facts, and that low ≤ high."""
        fact = Operation(INT, op.SUBTRACT, (high, low))
        if not all(map(_is_steady, ir.walk(fact))):
            return self
        return Signs(tuple((*facts, fact)[-_KEPT:] for facts in self.paths))

    def below(self, low: Expr, high: Expr) -> "Signs":
        """These facts, and that low < high."""
        return self.at_most(Operation(INT, op.ADD, (low, _ONE)), high)

    def among(self, item: Expr, source: Expr) -> "Signs":
        """These facts, and the bounds of an item of ``source``."""
        match source:
            case ir.Static():
                return self.below(ir.Convert(INT, item), ir.Convert(INT, source))
            case Operation(_, op.RANGE_BY, (start, stop, Literal(_, int(step)))) if step < 0:
                return self.at_most(item, start).below(stop, item)
            case Operation(_, op.RANGE | op.RANGE_BY, (start, stop, *steps)):
                is_rising = all(isinstance(step, Literal) for step in steps)
                return self.at_most(start, item).below(item, stop) if is_rising else self
            case Operation(_, op.REVERSE, (inner,)):
                return self.among(item, inner)
            case Operation(_, op.ENUMERATE, (listed, start)):
                place = ir.Item(INT, item, 0)
                stop = Operation(INT, op.ADD, (start, Operation(INT, op.LENGTH, (listed,))))
                return self.at_most(start, place).below(place, stop)
            case Operation(_, op.ZIP | op.STRICT_ZIP, (left, right)):
                return self.among(ir.Item(INT, item, 0), left).among(ir.Item(INT, item, 1), right)
        return self

    def without(self, names: Container[str]) -> "Signs":
        """What stays known when the variables of these names change."""

        def stays(fact: Expr) -> bool:
            return not any(isinstance(x, ir.Local) and x.name in names for x in ir.walk(fact))

        return Signs(tuple(tuple(filter(stays, facts)) for facts in self.paths))

    def joined(self, other: "Signs") -> "Signs":
        """What is known where two ways meet."""
        first, *rest = self.paths + tuple(p for p in other.paths if p not in self.paths)
        if len(rest) < 4:
            return Signs((first, *rest))
        return Signs((tuple(x for x in first if all(x in facts for facts in rest)),))

    def is_natural(self, value: Expr) -> bool:
        """Whether an integer is, on each path, a sum of facts and of plainly natural terms."""
        return all(self._follows(value, facts) for facts in self.paths)

    def is_quickly_natural(self, value: Expr) -> bool:
        """The same, from the few facts that share a variable with it."""
        names = {x.name for x in ir.walk(value) if isinstance(x, ir.Local)}

        def near(facts: tuple[Expr, ...]) -> tuple[Expr, ...]:
            return tuple(
                x
                for x in facts
                if any(isinstance(y, ir.Local) and y.name in names for y in ir.walk(x))
            )[-6:]

        return all(self._follows(value, near(facts)) for facts in self.paths)

    def _follows(self, value: Expr, known: tuple[Expr, ...]) -> bool:
        for facts in (chosen for count in range(4) for chosen in combinations(known, count)):
            terms = _linear([(1, value), *((-1, fact) for fact in facts)])
            # A product or a quotient is looked into only if it is a part of the value itself.
            inner = Signs() if facts else Signs((known,))
            if all(weight > 0 and inner._is_plainly_natural(term) for weight, term in terms):
                return True
        return False

    def _is_plainly_natural(self, value: Expr) -> bool:
        match value:
            case ir.Convert(_, inner) if inner.type != INT:  # an index, a size or a truth value
                return inner.type != EXACT
            case ir.Call(_, ir.Primitive(lean=name)) if name in _NEVER_NEGATIVE:
                return True
            case ir.Choice(_, test, then, otherwise):
                arms = ((True, then), (False, otherwise))
                return all(self.given(test, truth).is_natural(arm) for truth, arm in arms)
            case Operation(
                _, op.POWER | op.CHECKED_POWER | op.SHIFT_LEFT | op.SHIFT_RIGHT, (sign, _)
            ) | Operation(_, op.MODULO, (_, sign)):
                return self.is_natural(sign)
            case Operation(_, op.MAX | op.MIN | op.MULTIPLY | op.FLOOR_DIVIDE as row, operands):
                return (any if row is op.MAX else all)(map(self.is_natural, operands))
            case Operation(_, row):
                return row.name in _NEVER_NEGATIVE
        return value == _ONE or isinstance(value.type, IndexType)


def _is_steady(node: ir.Node) -> bool:
    """Whether a part of a fact has one value, as long as no variable in it is changed."""
    updates = isinstance(node, Operation) and node.builtin.updates
    return not updates and not isinstance(node, ir.Walrus)


def _linear(pending: list[tuple[int, Expr]]) -> list[tuple[int, Expr]]:
    """A weighted sum as one with distinct terms, none of them a sum, and no weight of 0."""
    terms: list[Expr] = []
    weights: list[int] = []
    while pending:
        weight, term = pending.pop()
        match term:
            case Operation(_, op.ADD | op.SUBTRACT as row, (a, b)):
                pending += [(weight, a), (weight if row is op.ADD else -weight, b)]
            case Operation(_, op.NEGATE, (a,)):
                pending.append((-weight, a))
            case Operation(_, op.MULTIPLY, (Literal(_, int(k)), a) | (a, Literal(_, int(k)))):
                pending.append((weight * k, a))
            case Literal(_, int(k)) if k != 1:
                pending.append((weight * k, _ONE))
            case _ if term in terms:
                weights[terms.index(term)] += weight
            case _:
                terms.append(term)
                weights.append(weight)
    return [(weight, term) for weight, term in zip(weights, terms, strict=True) if weight]
