"""Expressions as Lean terms.

Lean reads a bare numeral as a natural number. So ``term`` is for a place whose type Lean knows,
and ``typed`` for any other: it adds the type to a term that does not show its own.
"""

import re
from fractions import Fraction
from itertools import groupby
from typing import assert_never

from bowsim.core import types as ty
from bowsim.core.exact import format_exact
from bowsim.core.types import BOOL, INT, PROPOSITION, RATIONAL, Type, Var
from bowsim.ir import tree as ir
from bowsim.ir.builtins import op
from bowsim.ir.builtins.row import X
from bowsim.ir.tree import Clause, Expr
from bowsim.ir.typerules import is_logical, is_predicate, is_scalar, is_static
from bowsim.lean.print.context import (
    AND,
    APPLY,
    ARROW,
    ATOM,
    IFF,
    NOT,
    OPEN,
    OR,
    PLUS,
    POWER,
    RELATION,
    TIMES,
    Context,
    Term,
    apply,
    infix,
    slots,
)
from bowsim.lean.print.text import string_literal
from bowsim.passes.effects import MODELLED

_DOTTED = ("Fp.", "FloatFormat.")
_LEVELS = {
    **dict.fromkeys(("+", "-", "++", "∪", "::"), PLUS),
    **dict.fromkeys("*/%∩\\", TIMES),
    **dict.fromkeys("=≠<≤>≥∈⊆", RELATION),
    "∧": AND,
    "∨": OR,
    "→": ARROW,
    "↔": IFF,
}
# Under a binder, Lean may leave the type of a numeral in these undecided for too long.
_SLOW_TO_TYPE = (
    op.FLOOR_DIVIDE,
    op.MODULO,
    op.ISQRT,
    op.BIT_LENGTH,
    op.INDICES,
    op.ENTRIES,
    op.LEAST,
    op.GREATEST,
    op.MIN,
    op.MAX,
)


class TermPrinter:
    """Prints the expressions of one declaration."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.names = context.names

    def term(self, e: Expr) -> Term:
        """e, in a place where Lean knows its type."""
        match e:
            case ir.Literal():
                return self._literal(e)
            case ir.Local():
                return Term(self.context.local(e.name))
            case ir.Operation():
                return self._operation(e)
            case ir.Display(t, items):
                text = ", ".join(self.term(x).text for x in items)
                return Term(f"({text})" if isinstance(t, ty.TupleType) else f"[{text}]")
            case ir.Convert():
                return self._conversion(e.value, e.type)
            case ir.Call():
                return self._call(e)
            case ir.Apply():
                level = APPLY if isinstance(e.function, ir.Apply) else ATOM
                return apply(self.term(e.function).at(level), *map(self.term, e.arguments))
            case ir.Build():
                values = ", ".join(value.text for _, value in self.fields(e))
                return Term(f"(⟨{values}⟩ : {self.context.type(e.type).text})")
            case ir.Project():
                return Term(
                    f"{self.typed(e.value).at(ATOM)}.{self.names.field(e.structure, e.name)}"
                )
            case ir.Item():
                is_last = e.place == len(ty.parts(e.value.type)) - 1
                return Term(self.typed(e.value).at(ATOM) + ".2" * e.place + ".1" * (not is_last))
            case ir.Lambda():
                return self.function(e, annotated=False, known=True)
            case ir.Choice():
                test, then, other = (self.term(x) for x in (e.condition, e.then, e.otherwise))
                return Term(f"if {test.text} then {then.at(OPEN + 1)} else {other.text}", OPEN)
            case ir.Let():
                # Without brackets, Lean ends the value where its line is broken.
                name, value = self.term(e.variable).text, self.typed(e.value).at(ATOM)
                return Term(f"let {name} := {value}; {self.term(e.body).text}", OPEN)
            case ir.Premise():
                return infix(self.term(e.condition), "→", self.term(e.body), ARROW)
            case ir.Quantifier():
                return self._quantifier(e)
            case ir.Comprehension():
                return self._comprehension(e.clauses, e.element)
            case ir.Static():
                return self.context.type(e.type)
            case ir.IsMember(_, value, member):
                return infix(self._member(value, member, "is"), "=", Term("true"), RELATION)
            case ir.Bind():
                return Term(f"(← {self.action(e).at(OPEN + 1)})")
            case ir.DoBlock():
                return self._inline(e.statements)
            case ir.Obligation(_, condition) if self.names.located:
                place = Term(str(e.span.line)), Term(string_literal(e.span.text))
                return apply("Py.Obligation", Term('"postcondition"'), *place, self.term(condition))
            case ir.Obligation(_, condition):
                return self.term(condition)
            case ir.Hole() | ir.Walrus():
                raise AssertionError("a pass before this one leaves none")
        assert_never(e)

    def typed(self, e: Expr) -> Term:
        """e, in a place where Lean does not know its type."""
        if isinstance(e, ir.Lambda):
            return self.function(e, annotated=True, known=False)
        return self.term(e) if shows_type(e) else self.ascribed(self.term(e), e.type)

    def action(self, e: ir.Bind) -> Term:
        """The action whose result e is."""
        is_open = isinstance(e.action, ir.Choice | ir.DoBlock)  # Its own text does not say `Py`.
        action = self.typed(e.action) if is_open else self.term(e.action)
        return action if is_open else self.located(action, e.span)

    def located(self, action: Term, span: ir.Span) -> Term:
        """An action with its place in the Python, if that is asked for."""
        if not (self.names.located and span.line):
            return action
        return apply("Py.located", Term(str(span.line)), Term(string_literal(span.text)), action)

    def condition(self, e: Expr) -> Term:
        """The test of an ``if`` or a ``while`` statement, where Lean takes a ``Bool`` too."""
        return self.term(e.value if isinstance(e, ir.Convert) and e.value.type == BOOL else e)

    def ascribed(self, term: Term, t: Type) -> Term:
        """``(term : t)``."""
        return Term(f"({term.text} : {self.context.type(t).text})")

    def function(self, e: ir.Lambda, *, annotated: bool, known: bool) -> Term:
        """A ``fun``. Its parameters may be annotated, and its result's type may be known."""
        body = self.term(e.body) if known else self.typed(e.body)
        if not e.parameters:
            return body
        return Term(f"{self.opening(e, annotated=annotated)} {body.text}", OPEN)

    def opening(self, e: ir.Lambda, *, annotated: bool) -> str:
        """``fun x y =>``."""
        names = (self.term(x) for x in e.parameters)
        if annotated:
            names = (self.ascribed(self.term(x), x.type) for x in e.parameters)
        return f"fun {' '.join(name.text for name in names)} =>"

    def binding(self, e: ir.Let) -> str:
        """``let x := value``."""
        name = self.term(e.variable).text
        if shows_type(e.value):
            return f"let {name} := {self.term(e.value).text}"
        return f"let {name} : {self.context.type(e.value.type).text} := {self.term(e.value).text}"

    def fields(self, e: ir.Build) -> list[tuple[str, Term]]:
        """The Lean fields of a structure, each with its value."""
        fields = []
        for (name, t), value in zip(e.structure.fields.items(), e.values, strict=True):
            if not is_static(t) or isinstance(t, ty.TypeType):
                fields.append((self.names.field(e.structure, name), self.term(value)))
            if is_predicate(t):
                fields.append((self.names.decision(e.structure, name), Term("inferInstance")))
        return fields

    def natural(self, e: Expr) -> Term | None:
        """An integer as a ``Nat``, if it is an index, a size or a numeral."""
        if isinstance(e, ir.Literal) and e.type == INT and int(e.value) >= 0:
            return self.term(e)
        if isinstance(e, ir.Convert) and e.type == INT and ty.is_dimension(e.value.type):
            return self.context.type(e.value.type)
        if isinstance(e, ir.Convert) and e.type == INT and isinstance(e.value.type, ty.IndexType):
            return Term(f"{self.typed(e.value).at(ATOM)}.val")
        return None

    def _literal(self, e: ir.Literal) -> Term:
        if isinstance(e.type, ty.EnumType):
            return Term(self._constructor(e.type, e.value))
        if e.value is None:
            return Term("none")
        if isinstance(e.value, str):
            return Term(string_literal(e.value))
        if isinstance(e.value, bool) and is_logical(e.type):
            return Term(str(e.value).lower() if e.type == BOOL else str(e.value))
        text = format_exact(Fraction(e.value))
        return Term(
            text.replace("/", " / "), TIMES if "/" in text else POWER if e.value < 0 else ATOM
        )

    def _constructor(self, t: ty.EnumType | ty.UnionType, case: str) -> str:
        return f"{self.context.type(t).text}.{self.names.case(self.names.variants[t], case)}"

    def _member(self, value: Expr, member: Type, word: str) -> Term:
        assert isinstance(value.type, ty.UnionType)
        variant = self.names.variants[value.type]
        accessor = self.names.accessor(variant, variant.case_of(member), word)
        return Term(f"{self.typed(value).at(ATOM)}.{accessor}")

    def _inline(self, statements: ir.Statements) -> Term:
        """A block of some names and a result. In it, ``return`` would leave the block around it."""
        *names, last = statements
        assert isinstance(last, ir.Return)
        result = (
            self.action(last.value)
            if isinstance(last.value, ir.Bind)
            else apply("pure", self.term(last.value))
        )
        steps = []
        for step in names:
            assert isinstance(step, ir.Declare | ir.Evaluate)
            name = self.term(step.target).text if isinstance(step, ir.Declare) else "_"
            given = (
                f"← {self.action(step.value).at(OPEN + 1)}"
                if isinstance(step.value, ir.Bind)
                else f":= {self.typed(step.value).at(OPEN + 1)}"
            )
            steps.append(f"let {name} {given}; ")
        if steps or (isinstance(last.value, ir.Bind) and "←" in result.text):
            return Term(f"do {{ {''.join(steps)}{result.text} }}", OPEN)
        return Term(f"do {result.text}", OPEN) if "←" in result.text else result

    def _filled(self, template: str, e: ir.Operation) -> Term:
        """A row's Lean, with each operand in its place."""
        operands, known = list[Term](), set[Var]()
        for t, x in zip(e.builtin.parameters, e.operands, strict=True):
            is_known = (
                known.issuperset(ty.variables_in(t)) and not isinstance(x, ir.Lambda) and t != X
            )
            operands.append(
                self.term(x)
                if is_known and not (template[0] == "." and not operands)
                else self.typed(x)
            )
            known.update(ty.variables_in(t))
        if "#" not in template:
            method = template[0] == "."
            return apply(operands.pop(0).at(ATOM) + template if method else template, *operands)
        if found := re.fullmatch(r"#(\d) (\S+) #(\d)", template):
            left, right = operands[int(found[1])], operands[int(found[3])]
            return infix(
                Term(left.at(ATOM)) if found[2] == "::" else left,
                found[2],
                right,
                _LEVELS[found[2]],
            )

        def operand(place: re.Match[str]) -> str:
            is_item = template[place.start() - 1 : place.end() + 1] == f"[{place[0]}]"
            return operands[int(place[1])].at(OPEN if is_item else ATOM)

        outer = re.sub(r'"[^"]*"', "_", template)
        while (simpler := re.sub(r"\([^()]*\)|\[[^][]*\]", "_", outer)) != outer:
            outer = simpler
        levels = [
            _LEVELS.get(word, OPEN if word in ("fun", "<$>") else APPLY) for word in outer.split()
        ]
        return Term(re.sub(r"#(\d)", operand, template), min(levels) if levels[1:] else ATOM)

    def _operation(self, e: ir.Operation) -> Term:
        row = e.builtin
        if isinstance(e.type, ty.ActionType):
            takes_run = any(
                isinstance(x, ir.Lambda) and isinstance(x.body.type, ty.ActionType)
                for x in e.operands
            )
            return self._filled((takes_run and row.monadic) or row.run or "", e)
        name = row.lean or ""
        is_runtime = row.updates or name.startswith(("Py.", ".getD"))
        if "#" in name or not e.operands or is_runtime:
            return self._filled(name, e)
        (first, *rest), level = e.operands, _LEVELS.get(name)
        if row is op.NOT:
            return Term(f"¬{self.term(first).at(RELATION + 1)}", NOT)
        if row is op.NEGATE:
            return Term(f"-{self.term(first).at(POWER + 1)}", POWER)
        if row is op.POWER:
            exponent = self.typed(rest[0])
            exponent = exponent if e.type == RATIONAL else Term(f"{exponent.at(ATOM)}.toNat")
            return infix(self.term(first), name, self.natural(rest[0]) or exponent, POWER)
        if level == RELATION and row is not op.MEMBER:
            if (a := self.natural(first)) and (b := self.natural(rest[0])):
                return infix(a, name, b, level)
            left = self.term(first) if shows_type(rest[0]) else self.typed(first)
            return infix(left, name, self.term(rest[0]), level)
        # Lean knows an operand's type if it is fixed, or is the result's.
        operands = [
            self.term(x) if t == X or not any(ty.variables_in(t)) else self.typed(x)
            for t, x in zip(row.parameters, e.operands, strict=True)
        ]
        if level:
            return infix(operands[0], name, operands[1], level)
        if name[0] not in "↑.":
            return apply(self.context.prelude(name), *operands)
        others = map(self.typed, rest) if name[0] == "↑" else operands[1:]
        method = apply(self.typed(first).at(ATOM) + name.lstrip("↑"), *others)
        return self.ascribed(method, INT) if name[0] == "↑" else method

    def _conversion(self, value: Expr, t: Type) -> Term:
        found = value.type
        if isinstance(t, ty.OptionType) and t.value == found:
            return apply("some", self.term(value))
        if isinstance(found, ty.OptionType):
            return apply(f"{self.typed(value).at(ATOM)}.getD", Term("default"))
        if isinstance(t, ty.UnionType):
            return apply(
                self._constructor(t, self.names.variants[t].case_of(found)), self.term(value)
            )
        if isinstance(found, ty.UnionType):
            return self._member(value, t, "as")
        if t == BOOL:
            return apply("decide", self.term(value))
        if found == BOOL:
            return infix(self.term(value), "=", Term("true"), RELATION)
        if is_logical(t) or isinstance(t, ty.ListType):
            return self.typed(value)
        if found == PROPOSITION:
            return Term(f"(if {self.term(value).text} then 1 else 0 : Int)")
        if isinstance(t, ty.IndexType):
            return apply(
                self.context.prelude("index"), self.context.type(t.dimension), self.term(value)
            )
        if is_scalar(t):
            exact = self.term(value) if found == RATIONAL else self._conversion(value, RATIONAL)
            if isinstance(t, ty.FloatType):
                return apply(f"{self.context.type(t.format).at(ATOM)}.round", exact)
            return apply(self.context.prelude("ofRat"), self.context.type(t), exact)
        # Lean pushes a cast into a compound term, so that term first gets its own type.
        natural = self.natural(ir.Convert(INT, value) if t == INT else value)
        inner = natural or self.term(value)
        if inner.level < ATOM or not (natural or shows_type(value)):
            inner = Term(f"({inner.text} : {'Nat' if natural else 'Int'})")
        return self.ascribed(inner, t)

    def _call(self, e: ir.Call) -> Term:
        callee = e.callee
        given = dict(zip(callee.parameters, e.arguments, strict=True))
        explicit = slots(callee.parameters)
        arguments = [
            self._argument(given[slot], callee.parameters[slot], explicit)
            if isinstance(slot, str)
            else self.context.type(e.bindings[slot])
            for slot in explicit
        ]
        if isinstance(callee, ir.Primitive):
            if callee.lean.startswith(_DOTTED):
                receiver = (
                    self.typed(e.arguments[0]) if isinstance(explicit[0], str) else arguments[0]
                )
                return apply(f"{receiver.at(ATOM)}.{callee.lean.partition('.')[2]}", *arguments[1:])
            return apply(self.context.prelude(callee.lean), *arguments)
        if isinstance(e.type, ty.ActionType):
            return apply(
                self.context.declared(callee) + ".run" * (callee.body is not None), *arguments
            )
        if callee.owner is None:
            return apply(self.context.declared(callee), *arguments)
        receiver = arguments.pop(explicit.index(next(iter(callee.parameters))))
        return apply(f"{receiver.at(ATOM)}.{self.names.member(callee)}", *arguments)

    def _argument(self, e: Expr, declared: Type, explicit: list[Var | str]) -> Term:
        def known(t: Type) -> bool:
            return all(variable in explicit for variable in ty.variables_in(t))

        if isinstance(e, ir.Lambda):
            *inputs, output = ty.parts(declared)
            return self.function(e, annotated=not all(map(known, inputs)), known=known(output))
        return self.term(e) if known(declared) else self.typed(e)

    def _quantifier(self, e: ir.Quantifier) -> Term:
        symbol, joint, level = ("∀", "→", ARROW) if e.universal else ("∃", "∧", AND)
        groups: list[list[Clause]] = []
        for _, run in groupby(e.clauses, lambda clause: clause.source):
            for place, clause in enumerate(run):
                if place and isinstance(clause.source, ir.Static) and not groups[-1][-1].condition:
                    groups[-1].append(clause)
                else:
                    groups.append([clause])
        body = self.term(e.body)
        for group in reversed(groups):
            last = group[-1]
            if last.condition:
                body = infix(self.term(last.condition), joint, body, level)
            if isinstance(last.source, ir.Static):
                bound = f": {self.context.type(last.variable.type).text}"
            elif _can_stand_under_binder(last):
                bound = f"∈ {self.typed(last.source).at(RELATION + 1)}"
            else:
                quantifier = self.context.prelude("ForallIn" if e.universal else "ExistsIn")
                body = apply(quantifier, self.typed(last.source), self._over(last, body))
                continue
            variables = " ".join(self.term(clause.variable).text for clause in group)
            body = Term(f"{symbol} {variables} {bound}, {body.text}", OPEN)
        return body

    def _over(self, clause: Clause, body: Term) -> Term:
        """A function of a clause's variable. With no type, a cast in the body would give it one."""
        name, t = self.term(clause.variable), self.context.type(clause.variable.type)
        return Term(f"fun {name.text} : {t.text} => {body.text}", OPEN)

    def _comprehension(self, clauses: tuple[Clause, ...], element: Expr) -> Term:
        first, rest = clauses[0], clauses[1:]
        source = self.typed(first.source)
        if isinstance(first.source, ir.Static):
            source = apply("List.finRange", source)

        def step(method: str, body: Term) -> Term:
            return apply(f"{source.at(ATOM)}.{method}", self._over(first, body))

        if first.condition:
            source = step("filter", apply("decide", self.term(first.condition)))
        if rest:
            return step("flatMap", self._comprehension(rest, element))
        return source if element == first.variable else step("map", self.typed(element))


def _can_stand_under_binder(clause: Clause) -> bool:
    """``∀ x ∈ xs`` puts xs where x is bound. There Lean would take any x in it for the new one, and
    could not decide the statement while it had a numeral's type still to work out.
    """

    def is_plain(e: ir.Node) -> bool:
        match e:
            case ir.Literal(t, value):
                return t == INT and int(value) >= 0
            case ir.Operation(_, row) if row.lean and row.lean[0].isalpha():
                return row not in _SLOW_TO_TYPE
            case ir.Operation(_, row):
                return row in (op.LENGTH, op.ADD, op.SUBTRACT)
        return isinstance(e, ir.Local | ir.Static | ir.Project | ir.Call | ir.Convert)

    is_captured = ir.mentions(clause.source, clause.variable)
    return not is_captured and all(map(is_plain, ir.walk(clause.source)))


def shows_type(e: Expr) -> bool:
    """Whether Lean can tell the type of e from its text alone."""
    match e:
        case ir.Literal():
            return isinstance(e.value, bool | str)
        case ir.Lambda() | ir.DoBlock() | ir.Operation(operands=()):
            return False
        case ir.Bind(_, ir.Operation() as action) if not action.operands:
            return False
        case ir.Convert(ty.OptionType(held), value) if held == value.type:
            return shows_type(value)
        case ir.Choice(ty.ActionType()):
            return False
        case ir.Choice():
            return shows_type(e.then) or shows_type(e.otherwise)
        case ir.Let():
            return shows_type(e.body)
        case ir.Display(t, items):
            return (all if isinstance(t, ty.TupleType) else any)(map(shows_type, items))
        case ir.Operation(_, row, operands) if (
            row.parameters[:1] == (X,)
            and row not in (op.ABS, op.REMAINDER)
            and not isinstance(e.type, ty.ActionType)
        ):
            return any(
                shows_type(x) for t, x in zip(row.parameters, operands, strict=True) if t == X
            )
    return True


def error_term(error: type[BaseException]) -> Term:
    """A class of exceptions as a ``PyError``."""
    name = error.__name__
    if error in (*MODELLED, ir.Unmodelled):
        return Term(f".{name[0].lower()}{name[1:]}")
    return apply(".other", Term(string_literal(name)))
