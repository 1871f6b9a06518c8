"""The built-in operations as LaTeX. No bracket that fixes an order of rounding is dropped."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bowsim.site.formulas import tex
from bowsim.site.formulas.notation import Notation
from bowsim.site.formulas.tex import BREAK, Level, Tex
from bowsim.translate.tree import Clause, Comprehension, Expr, If, Literal, Local, Op, Operation
from bowsim.translate.typerules import arguments_of, is_logical

if TYPE_CHECKING:
    from bowsim.site.formulas.terms import Printer

_ARITHMETIC = {
    Op.ADD: ("+", r"\oplus", Level.PLUS),
    Op.SUBTRACT: ("-", r"\ominus", Level.PLUS),
    Op.MULTIPLY: (r"\cdot", r"\otimes", Level.TIMES),
    Op.DIVIDE: ("", r"\oslash", Level.TIMES),
}
_RELATIONS = {
    Op.EQUAL: "=",
    Op.UNEQUAL: r"\ne",
    Op.LESS: "<",
    Op.AT_MOST: r"\le",
    Op.GREATER: ">",
    Op.AT_LEAST: r"\ge",
    Op.MEMBER: r"\in",
}
_CHAINS = ({Op.LESS, Op.AT_MOST}, {Op.GREATER, Op.AT_LEAST})
_ARROWS = {Op.IMPLIES: r"\implies", Op.IFF: r"\iff"}
_BIG = {Op.SUM: r"\sum", Op.PRODUCT: r"\prod", Op.LEAST: r"\min", Op.GREATEST: r"\max"}
_NOTATION = {
    Op.NEGATE: Notation("-#0", Level.PLUS, (Level.POWER,)),
    Op.NOT: Notation(r"\neg #0", Level.RELATION, (Level.POWER,)),
    Op.FLOOR_DIVIDE: Notation(r"\left\lfloor \frac{#0}{#1} \right\rfloor "),
    Op.MODULO: Notation(r"#0 \bmod #1", Level.PLUS, (Level.POWER, Level.POWER)),
    Op.ABS: Notation("#0", brackets=("|", "|")),
    Op.LENGTH: Notation("#0", brackets=("|", "|")),
    Op.FLOOR: Notation("#0", brackets=(r"\lfloor", r"\rfloor ")),
    Op.CEIL: Notation("#0", brackets=(r"\lceil", r"\rceil ")),
    Op.ISQRT: Notation(r"\left\lfloor \sqrt{#0} \right\rfloor "),
    Op.APPEND: Notation(rf"#0{BREAK}\circ #1", Level.PLUS, (Level.PLUS, Level.TIMES)),
    Op.INDICES: Notation("[#0]"),
    Op.ENTRIES: Notation("#0"),
    Op.RANGE: Notation("[#0, #1)"),
}


def operation(printer: Printer, e: Operation) -> Tex:
    """An operation on its operands."""
    op = e.op
    if op is Op.AND:
        return Tex(rf"{BREAK}\land ".join(joined(conjuncts(printer, e))), Level.AND)
    if op in _BIG:
        whole = over_list(printer, _BIG[op], e.operands[0])
        if len(e.operands) == 1:
            return whole
        default = printer.term(e.operands[1]).at(Level.PLUS)
        return Tex(rf"{whole.text}{BREAK}\text{{, or }} {default} \text{{ if none}}", Level.BINDER)
    parts = [printer.term(x) for x in e.operands]
    if op in _NOTATION:
        return _NOTATION[op].of(parts)
    if op in _ARITHMETIC:
        return _arithmetic(op, printer.scope.rounds(e.type), *parts)
    if op in _RELATIONS:
        left, right = (part.at(Level.PLUS) for part in parts)
        return tex.infix(left, _RELATIONS[op], right, Level.RELATION)
    if op in _ARROWS:
        left, right = (part.at(Level.OR) for part in parts)
        return tex.infix(left, _ARROWS[op], right, Level.IMPLIES)
    if op is Op.OR:
        left, right = (x.at(Level.OR if x.level is Level.OR else Level.RELATION) for x in parts)
        return tex.infix(left, r"\lor", right, Level.OR)
    if op is Op.POWER:
        return tex.raised(*parts)
    if op in (Op.TUPLE, Op.LIST):
        return Tex(tex.fenced("(", tex.listed(parts) + "," * (len(parts) == 1), ")"))
    return tex.applied(tex.word(op.name.lower()), parts)


def conjuncts(printer: Printer, e: Expr) -> list[Tex]:
    """The parts of a conjunction, with a < b and b < c as the one part a < b < c."""
    parts: list[Tex] = []
    end: tuple[Op, str] | None = None
    for part in _flattened(e):
        if not (isinstance(part, Operation) and any(part.op in chain for chain in _CHAINS)):
            parts.append(printer.term(part))
            end = None
            continue
        left, right = (printer.term(x).at(Level.PLUS) for x in part.operands)
        if end and end[1] == left and any({end[0], part.op} <= chain for chain in _CHAINS):
            left = parts.pop().at()
        parts.append(tex.infix(left, _RELATIONS[part.op], right, Level.RELATION))
        end = part.op, right
    return parts


def joined(parts: list[Tex]) -> list[str]:
    """Parts as they stand between ∧ signs."""
    return [part.at(Level.RELATION) for part in parts]


def branches(printer: Printer, e: Expr) -> list[tuple[Tex, Tex | None]]:
    """The values of a chain of choices, each with its condition."""
    rows: list[tuple[Tex, Tex | None]] = []
    while isinstance(e, If):
        rows.append((printer.term(e.then), printer.term(e.condition)))
        e = e.otherwise
    return [*rows, (printer.term(e), None)]


def choice(printer: Printer, e: If) -> Tex:
    """A definition by cases."""
    return tex.cases(branches(printer, e))


def without_guard(e: Expr) -> Expr:
    """ "False unless p, and otherwise q" as "p and q"."""
    match e:
        case If(t, Operation(op=Op.NOT, operands=(test,)), Literal(value=False), rest):
            return Operation(t, Op.AND, (test, rest)) if is_logical(t) else e
    return e


def big(printer: Printer, sign: str, clauses: tuple[Clause, ...], element: Expr) -> Tex:
    """A sum, product or extreme over clauses."""
    inner, ranges = printer.ranging(clauses, element)
    term = inner.term(element)
    return Tex(f"{sign}_{{{ranges}}} {term.at(Level.BIG)}", Level.BIG)


def over_list(printer: Printer, sign: str, items: Expr) -> Tex:
    """A sum, product or extreme of a list."""
    if isinstance(items, Comprehension):
        return big(printer, sign, items.clauses, items.element)
    item = Local(arguments_of(items.type)[0], "__")
    return big(printer, sign, (Clause(item, items),), item)


def _flattened(e: Expr) -> list[Expr]:
    if isinstance(e, Operation) and e.op is Op.AND:
        return [part for operand in e.operands for part in _flattened(operand)]
    return [e]


def _arithmetic(op: Op, rounded: bool, left: Tex, right: Tex) -> Tex:
    plain, circled, level = _ARITHMETIC[op]
    if op is Op.DIVIDE and not rounded:
        return Tex(rf"\frac{{{left.flat}}}{{{right.flat}}}", Level.POWER)
    # The paper reads z ⊕ ⨁ xᵢ from the left, so a sum that is taken first needs brackets.
    tighter = max(level + 1, Level.TIMES) if rounded else level + 1
    first = left.at(Level.TIMES if left.level is Level.BIG else level)
    return tex.infix(first, circled if rounded else plain, right.at(tighter), level)
