"""Expressions as LaTeX."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeGuard, assert_never

from bowsim.core import types as ty
from bowsim.core.dims import Prod
from bowsim.core.types import FORMAT, Type
from bowsim.ir import tree as ir
from bowsim.ir.builtins import op
from bowsim.ir.builtins.row import Builtin
from bowsim.ir.notation import BREAK, Level, Notation
from bowsim.ir.tree import Clause, Expr, Function, Role, Structure
from bowsim.ir.typerules import is_logical, vector_shape
from bowsim.site.formulas import tex
from bowsim.site.formulas.notation import notation_for
from bowsim.site.formulas.symbols import Symbols
from bowsim.site.formulas.tex import Tex

_IN_EVERY_FORMAT = range(-3, 4)
_ARITHMETIC = {
    op.ADD: ("+", r"\oplus", Level.PLUS),
    op.SUBTRACT: ("-", r"\ominus", Level.PLUS),
    op.MULTIPLY: (r"\cdot", r"\otimes", Level.TIMES),
    op.DIVIDE: ("", r"\oslash", Level.TIMES),
}
_CHAINS = ({op.LESS: "<", op.AT_MOST: r"\le"}, {op.GREATER: ">", op.AT_LEAST: r"\ge"})
_FOLDS = {
    "total": (r"\sum", r"\bigoplus"),
    "product": (r"\prod", r"\bigotimes"),
    "largest": (r"\max", r"\max"),
}


@dataclass(frozen=True)
class Printer:
    """Prints in a scope. ``hoist`` takes a named value away, to be defined on a line of its own."""

    scope: Symbols
    hoist: Callable[[Printer, ir.Let], Printer] | None = None

    def term(self, e: Expr) -> Tex:
        """Any expression."""
        match e:
            case ir.Literal():
                return self._literal(e)
            case ir.Local():
                return self.scope.values[e.name]
            case ir.Static() | ir.Hole():
                return self.scope.set(e.type)
            case ir.Convert():
                return self._convert(e)
            case ir.Operation():
                return operation(self, e)
            case ir.Call():
                return call(self, e)
            case ir.Apply():
                return self._apply(e)
            case ir.Build():
                name = tex.word(e.structure.origin.name, "mathsf")
                return tex.applied(name, shown_arguments(self, e.values))
            case ir.Project():
                return self._project(e)
            case ir.Item():
                return tex.subscripted(self.term(e.value), tex.number(e.place))
            case ir.Lambda():
                inner, symbols = self.binding(e.parameters)
                bound = symbols[0].text if len(symbols) == 1 else f"({tex.listed(symbols)})"
                return Tex(rf"{bound} \mapsto {inner.term(e.body).at()}", Level.BINDER)
            case ir.Choice():
                return tex.cases(branches(self, e))
            case ir.Let():
                return self._let(e)
            case ir.Premise():
                return self.term(ir.Operation(e.type, op.IMPLIES, (e.condition, e.body)))
            case ir.Quantifier():
                inner, ranges = self.ranging(e.clauses)
                sign = r"\forall" if e.universal else r"\exists"
                body = inner.term(e.body).at()
                return Tex(rf"{sign} {ranges} \colon{BREAK}{body}", Level.BINDER)
            case ir.Comprehension():
                return self.family(e.clauses, e.element)
            case ir.Display(_, items):
                listed = tex.listed(map(self.term, items)) + "," * (len(items) == 1)
                return Tex(tex.fenced("(", listed, ")"))
            case ir.IsMember(_, value, member):
                sides = self.term(value).at(Level.PLUS), self.scope.set(member).at(Level.PLUS)
                return Tex(r" \in ".join(sides), Level.RELATION)
            case ir.Obligation(_, condition):
                return self.term(condition)
            case ir.DoBlock() | ir.Walrus() | ir.Bind():
                raise AssertionError("statements are shown as code")
        assert_never(e)

    def giving(self, key: object, term: Tex) -> Printer:
        """A printer for which the variable ``key`` is ``term``."""
        return replace(self, scope=self.scope.giving(key, term))

    def binding(self, variables: Sequence[ir.Local]) -> tuple[Printer, list[Tex]]:
        """The printer under a binder, and the symbols of its variables."""
        scope = self.scope
        for variable in variables:
            scope = scope.bind(variable.name)
        return Printer(scope), [scope.values[variable.name] for variable in variables]

    def ranging(self, clauses: Sequence[Clause], body: Expr | None = None) -> tuple[Printer, str]:
        """The printer under some clauses, and what they range over: "i, j ∈ [n], i < j"."""
        printer, parts, together = Printer(self.scope), [], []
        for clause, following in zip(clauses, [*clauses[1:], None], strict=False):
            outer, source = printer, clause.source
            printer = outer._index(clause.variable, body)
            together.append(printer.term(clause.variable).text)
            if following and following.source == source and not clause.condition:
                continue
            parts.append(outer._among(", ".join(together), source))
            together = []
            if clause.condition:
                parts.append(printer.term(clause.condition).flat)
        return printer, r",\, ".join(parts)

    def family(self, clauses: Sequence[Clause], element: Expr) -> Tex:
        """(xᵢ) for i in a range: a vector, a matrix or a list."""
        inner, ranges = self.ranging(clauses, element)
        return tex.subscripted(Tex(tex.fenced("(", inner.term(element).at(), ")")), Tex(ranges))

    def _among(self, bound: str, source: Expr) -> str:
        if isinstance(source, ir.Operation) and source.builtin is op.RANGE:
            low, high = (self.term(x).flat for x in source.operands)
            return rf"{low} \le {bound} < {high}"
        among = self.term(source).flat
        return (
            rf"{bound} \in [{among}]" if ty.is_dimension(source.type) else rf"{bound} \in {among}"
        )

    def _index(self, variable: ir.Local, body: Expr | None) -> Printer:
        """Bind a variable. An index of a product that ``body`` takes apart is bound as a pair."""
        t = variable.type
        of_product = isinstance(t, ty.IndexType) and getattr(t.dimension, "cls", None) is Prod
        parts = (e for e in ir.walk(body) if is_call_of(e, "firstIndex", "secondIndex"))
        if not (of_product and any(variable in ir.walk(e) for e in parts)):
            return self.binding([variable])[0]
        i = self.scope.fresh("_")
        j = self.scope.giving(i, i).fresh("_")
        pair = Tex(f"({i.text}, {j.text})")
        scope = self.scope.giving((pair.text, "firstIndex"), i).giving(
            (pair.text, "secondIndex"), j
        )
        return Printer(scope.giving(variable.name, pair))

    def _literal(self, e: ir.Literal) -> Tex:
        if e.value is None or isinstance(e.type, ty.EnumType):
            return tex.word(str(e.value), "mathsf")
        if isinstance(e.value, str):
            return tex.string(e.value)
        if is_logical(e.type):
            return tex.word(str(bool(e.value)).lower(), "mathsf")
        exact = e.value in _IN_EVERY_FORMAT or not self.scope.rounds(e.type)
        return tex.number(e.value) if exact else self._rounded(tex.number(e.value), e.type)

    def _convert(self, e: ir.Convert) -> Tex:
        value = self.term(e.value)
        if is_logical(e.value.type) and not is_logical(e.type):
            return Tex(r"\mathbf{1}" + tex.fenced("[", value.at(), "]"))
        return self._rounded(value, e.type) if self.scope.rounds(e.type) else value

    def _rounded(self, value: Tex, t: Type) -> Tex:
        rounded = Tex(tex.fenced(r"\lceil", value.at(), r"\rfloor "))
        if isinstance(t, ty.FloatType) and isinstance(t.format, ty.FixedFormat):
            return tex.subscripted(rounded, self.scope.set(t.format))
        return rounded

    def _apply(self, e: ir.Apply) -> Tex:
        function, arguments = e.function, [self.term(x) for x in e.arguments]
        if not vector_shape(function.type):
            return tex.applied(self.term(function), arguments)
        if isinstance(function.type, ty.MatType):
            return tex.subscripted(self.term(function), *arguments, Tex(":"))
        if isinstance(function, ir.Apply) and isinstance(function.function.type, ty.MatType):
            row = self.term(function.arguments[0])
            return tex.subscripted(self.term(function.function), row, *arguments)
        return tex.subscripted(self.term(function), *arguments)

    def _project(self, e: ir.Project) -> Tex:
        owner = self.term(e.value)
        if is_applied(e.structure, e.name):
            return owner
        return self.scope.values.get((owner.text, e.name)) or member(owner, e.name)

    def _let(self, e: ir.Let) -> Tex:
        if self.hoist:
            printer, body = self, e.body
            for named in _chain(e):
                printer, body = self.hoist(printer, named), named.body
            return printer.term(body)
        inner, (name,) = self.binding([e.variable])
        value, rest = self.term(e.value).at(Level.IMPLIES), inner.term(e.body).at()
        return Tex(rf"\text{{let }} {name.text} = {value}{BREAK}\text{{ in }} {rest}", Level.BINDER)


def member(owner: Tex, name: str) -> Tex:
    """A field of a structure."""
    field = tex.symbol(name)
    return Tex(f"{owner.at(Level.SUBSCRIPTED)}.{field.text}", field.level)


def _chain(e: Expr) -> list[ir.Let]:
    chain = []
    while isinstance(e, ir.Let):
        chain.append(e)
        e = e.body
    return chain


def operation(printer: Printer, e: ir.Operation) -> Tex:
    """A builtin on its operands. No bracket that fixes an order of rounding is dropped."""
    row = e.builtin
    if row is op.AND:
        return Tex(rf"{BREAK}\land ".join(joined(conjuncts(printer, e))), Level.AND)
    if isinstance(row.tex, str) and row.tex.startswith("\\"):  # a sum or its like
        whole = over_list(printer, row.tex, e.operands[0])
        if len(e.operands) == 1:
            return whole
        default = printer.term(e.operands[1]).at(Level.PLUS)
        return Tex(rf"{whole.text},\;{BREAK}\text{{or }} {default} \text{{ if none}}", Level.BINDER)
    denied = e.operands[0] if row is op.NOT else None
    if isinstance(denied, ir.Operation) and denied.builtin is op.UNEQUAL:  # "not xs"
        return operation(printer, replace(denied, builtin=op.EQUAL))
    parts = [printer.term(x) for x in e.operands]
    if row.tex == "item":
        return Tex(f"{parts[0].at(Level.SUBSCRIPTED)}[{parts[1].flat}]")
    if isinstance(row.tex, Notation):
        return tex.notated(row.tex, parts)
    if row in _ARITHMETIC:
        return _arithmetic(row, printer.scope.rounds(e.type), *parts)
    if row is op.OR:
        left, right = (x.at(Level.OR if x.level is Level.OR else Level.RELATION) for x in parts)
        return tex.infix(left, r"\lor", right, Level.OR)
    if row is op.POWER:
        return tex.raised(*parts)
    return tex.applied(tex.word(row.tex or row.name.rpartition(".")[2]), parts)


def conjuncts(printer: Printer, e: Expr) -> list[Tex]:
    """The parts of a conjunction, with a < b and b < c as the one part a < b < c."""
    parts: list[Tex] = []
    end: tuple[Builtin, str] | None = None
    for part in _flattened(e):
        if not (isinstance(part, ir.Operation) and any(part.builtin in chain for chain in _CHAINS)):
            parts.append(printer.term(part))
            end = None
            continue
        left, right = (printer.term(x).at(Level.PLUS) for x in part.operands)
        if (
            end
            and end[1] == left
            and any({end[0], part.builtin} <= chain.keys() for chain in _CHAINS)
        ):
            left = parts.pop().at()
        parts.append(
            tex.infix(left, (_CHAINS[0] | _CHAINS[1])[part.builtin], right, Level.RELATION)
        )
        end = part.builtin, right
    return parts


def joined(parts: list[Tex]) -> list[str]:
    """Parts as they stand between ∧ signs."""
    return [part.at(Level.RELATION) for part in parts]


def branches(printer: Printer, e: Expr) -> list[tuple[Tex, Tex | None]]:
    """The values of a chain of choices, each with its condition."""
    rows: list[tuple[Tex, Tex | None]] = []
    while isinstance(e, ir.Choice):
        rows.append((printer.term(e.then), printer.term(e.condition)))
        e = e.otherwise
    return [*rows, (printer.term(e), None)]


def without_guard(e: Expr) -> Expr:
    """ "False unless p, and otherwise q" as "p and q"."""
    match e:
        case ir.Choice(
            t, ir.Operation(builtin=op.NOT, operands=(test,)), ir.Literal(value=False), rest
        ):
            return ir.Operation(t, op.AND, (test, rest)) if is_logical(t) else e
    return e


def big(printer: Printer, sign: str, clauses: tuple[Clause, ...], element: Expr) -> Tex:
    """A sum, product or extreme over clauses."""
    inner, ranges = printer.ranging(clauses, element)
    term = inner.term(element)
    return Tex(f"{sign}_{{{ranges}}} {term.at(Level.BIG)}", Level.BIG)


def over_list(printer: Printer, sign: str, items: Expr) -> Tex:
    """A sum, product or extreme of a list."""
    if isinstance(items, ir.Comprehension):
        return big(printer, sign, items.clauses, items.element)
    item = ir.Local(ty.parts(items.type)[0], "__")
    return big(printer, sign, (Clause(item, items),), item)


def _flattened(e: Expr) -> list[Expr]:
    if isinstance(e, ir.Operation) and e.builtin is op.AND:
        return [part for operand in e.operands for part in _flattened(operand)]
    return [e]


def _arithmetic(row: Builtin, rounded: bool, left: Tex, right: Tex) -> Tex:
    plain, circled, level = _ARITHMETIC[row]
    if row is op.DIVIDE and not rounded:
        return Tex(rf"\frac{{{left.flat}}}{{{right.flat}}}", Level.POWER)
    # The paper reads z ⊕ ⨁ xᵢ from the left, so a sum that is taken first needs brackets.
    tighter = max(level + 1, Level.TIMES) if rounded else level + 1
    first = left.at(Level.TIMES if left.level is Level.BIG else level)
    return tex.infix(first, circled if rounded else plain, right.at(tighter), level)


def is_call_of(e: ir.Node, *primitives: str) -> TypeGuard[ir.Call]:
    """Whether e calls one of the primitives with these Lean names."""
    return (
        isinstance(e, ir.Call)
        and isinstance(e.callee, ir.Primitive)
        and e.callee.lean in primitives
    )


def is_applied(structure: Structure, member: str) -> bool:
    """Whether ``f.member(x)`` is written f(x)."""
    return member == ("__call__" if "__call__" in dir(structure.type.cls) else "apply")


def tabulated(e: Expr) -> tuple[tuple[Clause, ...], Expr] | None:
    """The indices and the entry of a vector or matrix that is built from a lambda."""
    if is_call_of(e, "vec", "mat") and isinstance(entry := e.arguments[-1], ir.Lambda):
        return tuple(map(Clause, entry.parameters, e.arguments)), entry.body
    return None


def shown_arguments(printer: Printer, arguments: Sequence[Expr]) -> list[Tex]:
    """The arguments, less any number system that is the signature's own."""
    return [
        printer.term(x)
        for x in arguments
        if not (isinstance(x.type, ty.NumbersType) and any(ty.variables_in(x.type)))
    ]


def call(printer: Printer, e: ir.Call) -> Tex:
    """A call, in the papers' notation where they have one."""
    if special := _binder(printer, e) or _on_indices(printer, e):
        return special
    rounded = printer.scope.rounds(e.type)
    fixed = isinstance(e.bindings.get(FORMAT), ty.FixedFormat)
    if notation := notation_for(e.callee, rounded=rounded, fixed_format=fixed):
        return tex.notated(notation, [printer.term(x) for x in e.arguments])
    arguments = shown_arguments(printer, e.arguments)
    if isinstance(e.callee, ir.Primitive):
        name = tex.word(e.callee.name.strip("_"))
    elif e.callee.role is Role.METHOD:
        name = _method(printer, e.callee, arguments.pop(0))
    elif e.callee.role is Role.SUBCLASS:
        name = tex.word(e.callee.origin.name, "mathsf")
    else:
        name = _name(printer, e.callee)
    return tex.applied(name, arguments) if arguments else name


def cases_of(printer: Printer, e: ir.Call) -> list[tuple[Tex, Tex | None]]:
    """The two cases of an index of n + 1, or of a + b."""
    whole, index, first, second = e.arguments
    k, size = printer.term(index), printer.scope.set(ty.parts(whole.type)[0])
    later = printer.term(second) if is_call_of(e, "succCases") else None
    shifted = Tex(f"{k.at(Level.PLUS)} - {size.at(Level.TIMES)}", Level.PLUS)
    test = Tex(f"{k.at(Level.PLUS)} < {size.flat}", Level.RELATION)
    return [(_at(printer, first, k), test), (later or _at(printer, second, shifted), None)]


def _name(printer: Printer, function: Function) -> Tex:
    return tex.word(printer.scope.names.member(function).strip("«»"))


def _method(printer: Printer, method: Function, owner: Tex) -> Tex:
    if method.owner and is_applied(method.owner, method.origin.name.rpartition(".")[2]):
        return owner
    return Tex(f"{owner.at(Level.SUBSCRIPTED)}.{_name(printer, method).text}")


def _binder(printer: Printer, e: ir.Call) -> Tex | None:
    if table := tabulated(e):
        return printer.family(*table)
    if not isinstance(e.callee, ir.Primitive) or e.callee.lean.removesuffix("Of") not in _FOLDS:
        return None
    sign = _FOLDS[e.callee.lean.removesuffix("Of")][printer.scope.rounds(e.type)]
    if isinstance(term := e.arguments[-1], ir.Lambda):
        return big(printer, sign, (Clause(term.parameters[0], e.arguments[0]),), term.body)
    return over_list(printer, sign, term)


def _on_indices(printer: Printer, e: ir.Call) -> Tex | None:
    if is_call_of(e, "succCases", "sumCases"):
        return tex.cases(cases_of(printer, e))
    if is_call_of(e, "Fin.last"):
        return _first_part(printer, e.arguments[0].type)
    if is_call_of(e, "rightIndex"):
        offset, j = _first_part(printer, e.arguments[0].type), printer.term(e.arguments[1])
        return Tex(f"{offset.flat} + {j.at(Level.BIG)}", Level.PLUS)
    if is_call_of(e, "firstIndex", "secondIndex") and isinstance(e.callee, ir.Primitive):
        return printer.scope.values.get((printer.term(e.arguments[1]).text, e.callee.lean))
    return None


def _first_part(printer: Printer, dimension: Type) -> Tex:
    return printer.term(ir.Static(ty.parts(dimension)[0]))


def _at(printer: Printer, function: Expr, argument: Tex) -> Tex:
    if isinstance(function, ir.Lambda):
        return printer.giving(function.parameters[0].name, argument).term(function.body)
    return tex.applied(printer.term(function), [argument])
