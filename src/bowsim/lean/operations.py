"""The built-in operations as Lean terms."""

from typing import Protocol

from bowsim.core.types import INT, RATIONAL, Type
from bowsim.lean.context import (
    AND,
    ARROW,
    ATOM,
    IFF,
    NOT,
    OR,
    PLUS,
    POWER,
    RELATION,
    TIMES,
    Context,
    Term,
    apply,
    infix,
)
from bowsim.translate.tree import Expr, If, Lambda, Let, Literal, Op, Operation

_ARITHMETIC = {
    Op.ADD: ("+", PLUS),
    Op.SUBTRACT: ("-", PLUS),
    Op.MULTIPLY: ("*", TIMES),
    Op.DIVIDE: ("/", TIMES),
}
_CONNECTIVES = {Op.AND: ("∧", AND), Op.OR: ("∨", OR), Op.IMPLIES: ("→", ARROW), Op.IFF: ("↔", IFF)}
_RELATIONS = {
    Op.EQUAL: "=",
    Op.UNEQUAL: "≠",
    Op.LESS: "<",
    Op.AT_MOST: "≤",
    Op.GREATER: ">",
    Op.AT_LEAST: "≥",
}
# Functions of fixed types. Python's // and % round down, which Lean's / and % do not.
_FUNCTIONS = {
    Op.FLOOR_DIVIDE: "Int.fdiv",
    Op.MODULO: "Int.fmod",
    Op.ISQRT: "intSqrt",
    Op.BIT_LENGTH: "bitLength",
    Op.RANGE: "intRange",
    Op.INDICES: "List.finRange",
    Op.ENTRIES: "entries",
}
_METHODS = {
    Op.FLOOR: "floor",
    Op.CEIL: "ceil",
    Op.NUMERATOR: "num",
    Op.ABS: "abs",
    Op.REVERSE: "reverse",
    Op.ZIP: "zip",
    Op.SUM: "sum",
    Op.PRODUCT: "prod",
}
_NATURAL_METHODS = {Op.ABS: "natAbs", Op.DENOMINATOR: "den", Op.GCD: "gcd", Op.LENGTH: "length"}


class Terms(Protocol):
    """What prints the operands."""

    context: Context

    def term(self, e: Expr) -> Term: ...
    def typed(self, e: Expr) -> Term: ...
    def natural(self, e: Expr) -> Term | None: ...
    def ascribed(self, term: Term, t: Type) -> Term: ...


def operation(printer: Terms, e: Operation) -> Term:
    """An operation, in a place where Lean knows its type."""
    op, term, typed = e.op, printer.term, printer.typed
    if op in _ARITHMETIC or op in _CONNECTIVES:
        symbol, level = _ARITHMETIC.get(op) or _CONNECTIVES[op]
        return infix(term(e.operands[0]), symbol, term(e.operands[1]), level)
    if op in _RELATIONS:
        return _relation(printer, _RELATIONS[op], *e.operands)
    if op in _FUNCTIONS:
        return apply(printer.context.prelude(_FUNCTIONS[op]), *map(term, e.operands))
    if op in _NATURAL_METHODS and e.type == INT:
        return printer.ascribed(_method(printer, _NATURAL_METHODS[op], *e.operands), INT)
    if op in _METHODS:
        return _method(printer, _METHODS[op], *e.operands)
    if op is Op.LIST:
        return Term(f"[{', '.join(term(x).text for x in e.operands)}]")
    if op is Op.TUPLE:
        return Term(f"({', '.join(term(x).text for x in e.operands)})")
    first, *rest = e.operands
    match op:
        case Op.NOT:
            return Term(f"¬{term(first).at(RELATION + 1)}", NOT)
        case Op.NEGATE:
            return Term(f"-{term(first).at(POWER + 1)}", POWER)
        case Op.POWER:
            return infix(term(first), "^", _exponent(printer, e.type, rest[0]), POWER)
        case Op.MEMBER:
            return infix(typed(first), "∈", typed(rest[0]), RELATION)
        case Op.APPEND:
            return infix(typed(first), "++", typed(rest[0]), PLUS)
    word = "max" if op in (Op.MAX, Op.GREATEST) else "min"
    if op in (Op.MAX, Op.MIN):
        return apply(word, term(first), term(rest[0]))
    if rest:
        return apply(f"{typed(first).at(ATOM)}.{word}?.getD", term(rest[0]))
    return apply(printer.context.prelude(f"{word}Of"), typed(first))


def shows_type(e: Expr) -> bool:
    """Whether Lean can tell the type of e from its text alone."""
    match e:
        case Literal():
            return isinstance(e.value, bool | str)
        case Lambda():
            return False
        case If():
            return shows_type(e.then) or shows_type(e.otherwise)
        case Let():
            return shows_type(e.body)
        case Operation(op=Op.TUPLE):
            return all(map(shows_type, e.operands))
        case Operation(op=Op.POWER | Op.NEGATE):
            return shows_type(e.operands[0])
        case Operation(op=op) if op in _ARITHMETIC or op in (Op.LIST, Op.MIN, Op.MAX):
            return any(map(shows_type, e.operands))
    return True


def _relation(printer: Terms, symbol: str, left: Expr, right: Expr) -> Term:
    if (a := printer.natural(left)) and (b := printer.natural(right)):
        return infix(a, symbol, b, RELATION)
    first = printer.term(left) if shows_type(right) else printer.typed(left)
    return infix(first, symbol, printer.term(right), RELATION)


def _method(printer: Terms, name: str, first: Expr, *rest: Expr) -> Term:
    return apply(f"{printer.typed(first).at(ATOM)}.{name}", *map(printer.typed, rest))


def _exponent(printer: Terms, base: Type, e: Expr) -> Term:
    if natural := printer.natural(e):
        return natural
    return printer.typed(e) if base == RATIONAL else _method(printer, "toNat", e)
