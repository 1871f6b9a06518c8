"""Expressions as Lean terms.

Lean reads a bare numeral as a natural number. So ``term`` is for a place whose type Lean knows,
and ``typed`` for any other: it adds the type to a term that does not show its own.
"""

from fractions import Fraction
from itertools import groupby

from bowsim.core.exact import format_exact
from bowsim.core.types import BOOL, INT, RATIONAL, Form, Type, Var, is_dimension, variables_in
from bowsim.lean.binders import slots
from bowsim.lean.context import (
    AND,
    APPLY,
    ARROW,
    ATOM,
    OPEN,
    POWER,
    RELATION,
    TIMES,
    Context,
    Term,
    apply,
    infix,
)
from bowsim.lean.operations import operation, shows_type
from bowsim.lean.text import string_literal
from bowsim.numbers.formats import Float
from bowsim.translate.declarations import Primitive
from bowsim.translate.tree import (
    Apply,
    Build,
    Call,
    Clause,
    Comprehension,
    Convert,
    Expr,
    If,
    Item,
    Lambda,
    Let,
    Literal,
    Local,
    Op,
    Operation,
    Premise,
    Project,
    Quantifier,
    Static,
    mentions,
    walk,
)
from bowsim.translate.typerules import (
    PROPOSITION,
    arguments_of,
    has_head,
    is_logical,
    is_predicate,
    is_scalar,
    is_static,
)

_DOTTED = ("Fp.", "FloatFormat.")


class Printer:
    """Prints the expressions of one declaration."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.names = context.names

    def term(self, e: Expr) -> Term:
        """e, in a place where Lean knows its type."""
        match e:
            case Literal():
                return _literal(e)
            case Local():
                return Term(self.context.local(e.name))
            case Operation():
                return operation(self, e)
            case Convert():
                return self._conversion(e.value, e.type)
            case Call():
                return self._call(e)
            case Apply():
                level = APPLY if isinstance(e.function, Apply) else ATOM
                return apply(self.term(e.function).at(level), *map(self.term, e.arguments))
            case Build():
                values = ", ".join(value.text for _, value in self.fields(e))
                return Term(f"(⟨{values}⟩ : {self.context.type(e.type).text})")
            case Project():
                return Term(
                    f"{self.typed(e.value).at(ATOM)}.{self.names.field(e.structure, e.name)}"
                )
            case Item():
                is_last = e.place == len(arguments_of(e.value.type)) - 1
                return Term(self.typed(e.value).at(ATOM) + ".2" * e.place + ".1" * (not is_last))
            case Lambda():
                return self.function(e, annotated=False, known=True)
            case If():
                test, then, other = (self.term(x) for x in (e.condition, e.then, e.otherwise))
                return Term(f"if {test.text} then {then.at(OPEN + 1)} else {other.text}", OPEN)
            case Let():
                # Without brackets, Lean ends the value where its line is broken.
                name, value = self.term(e.variable).text, self.typed(e.value).at(ATOM)
                return Term(f"let {name} := {value}; {self.term(e.body).text}", OPEN)
            case Premise():
                return infix(self.term(e.condition), "→", self.term(e.body), ARROW)
            case Quantifier():
                return self._quantifier(e)
            case Comprehension():
                return self._comprehension(e.clauses, e.element)
        return self.context.type(e.type)

    def typed(self, e: Expr) -> Term:
        """e, in a place where Lean does not know its type."""
        if isinstance(e, Lambda):
            return self.function(e, annotated=True, known=False)
        return self.term(e) if shows_type(e) else self.ascribed(self.term(e), e.type)

    def ascribed(self, term: Term, t: Type) -> Term:
        """``(term : t)``."""
        return Term(f"({term.text} : {self.context.type(t).text})")

    def function(self, e: Lambda, *, annotated: bool, known: bool) -> Term:
        """A ``fun``. Its parameters may be annotated, and its result's type may be known."""
        body = self.term(e.body) if known else self.typed(e.body)
        if not e.parameters:
            return body
        return Term(f"{self.opening(e, annotated=annotated)} {body.text}", OPEN)

    def opening(self, e: Lambda, *, annotated: bool) -> str:
        """``fun x y =>``."""
        names = (self.term(x) for x in e.parameters)
        if annotated:
            names = (self.ascribed(self.term(x), x.type) for x in e.parameters)
        return f"fun {' '.join(name.text for name in names)} =>"

    def binding(self, e: Let) -> str:
        """``let x := value``."""
        name = self.term(e.variable).text
        if shows_type(e.value):
            return f"let {name} := {self.term(e.value).text}"
        return f"let {name} : {self.context.type(e.value.type).text} := {self.term(e.value).text}"

    def fields(self, e: Build) -> list[tuple[str, Term]]:
        """The Lean fields of a structure, each with its value."""
        fields = []
        for (name, t), value in zip(e.structure.fields.items(), e.values, strict=True):
            if not is_static(t) or has_head(t, type):
                fields.append((self.names.field(e.structure, name), self.term(value)))
            if is_predicate(t):
                fields.append((self.names.decision(e.structure, name), Term("inferInstance")))
        return fields

    def natural(self, e: Expr) -> Term | None:
        """An integer as a ``Nat``, if it is an index, a size or a numeral."""
        if isinstance(e, Literal) and e.type == INT and int(e.value) >= 0:
            return self.term(e)
        if isinstance(e, Convert) and e.type == INT and is_dimension(e.value.type):
            return self.context.type(e.value.type)
        if isinstance(e, Convert) and e.type == INT and has_head(e.value.type, Form.INDEX):
            return Term(f"{self.typed(e.value).at(ATOM)}.val")
        return None

    def _conversion(self, value: Expr, t: Type) -> Term:
        found = value.type
        if t == BOOL:
            return apply("decide", self.term(value))
        if found == BOOL:
            return infix(self.term(value), "=", Term("true"), RELATION)
        if is_logical(t) or has_head(t, Form.SEQUENCE, Form.ITERABLE):
            return self.typed(value)
        if found == PROPOSITION:
            return Term(f"(if {self.term(value).text} then 1 else 0 : Int)")
        if has_head(t, Form.INDEX):
            return apply(
                self.context.prelude("index"), self.context.type(t.args[0]), self.term(value)
            )
        if is_scalar(t):
            exact = self.term(value) if found == RATIONAL else self._conversion(value, RATIONAL)
            if has_head(t, Float):
                return apply(f"{self.context.type(t.args[0]).at(ATOM)}.round", exact)
            return apply(self.context.prelude("ofRat"), self.context.type(t), exact)
        # Lean pushes a cast into a compound term, so that term first gets its own type.
        natural = self.natural(Convert(INT, value) if t == INT else value)
        inner = natural or self.term(value)
        if inner.level < ATOM or not (natural or shows_type(value)):
            inner = Term(f"({inner.text} : {'Nat' if natural else 'Int'})")
        return self.ascribed(inner, t)

    def _call(self, e: Call) -> Term:
        callee = e.callee
        given = dict(zip(callee.parameters, e.arguments, strict=True))
        explicit = slots(callee.parameters)
        arguments = [
            self._argument(given[slot], callee.parameters[slot], explicit)
            if isinstance(slot, str)
            else self.context.type(e.bindings[slot])
            for slot in explicit
        ]
        if isinstance(callee, Primitive):
            if callee.lean.startswith(_DOTTED):
                receiver = (
                    self.typed(e.arguments[0]) if isinstance(explicit[0], str) else arguments[0]
                )
                return apply(f"{receiver.at(ATOM)}.{callee.lean.partition('.')[2]}", *arguments[1:])
            return apply(self.context.prelude(callee.lean), *arguments)
        if callee.owner is None:
            return apply(self.context.declared(callee), *arguments)
        receiver = arguments.pop(explicit.index(next(iter(callee.parameters))))
        return apply(f"{receiver.at(ATOM)}.{self.names.member(callee)}", *arguments)

    def _argument(self, e: Expr, declared: Type, explicit: list[Var | str]) -> Term:
        def known(t: Type) -> bool:
            return all(variable in explicit for variable in variables_in(t))

        if isinstance(e, Lambda):
            *inputs, output = arguments_of(declared)
            return self.function(e, annotated=not all(map(known, inputs)), known=known(output))
        return self.term(e) if known(declared) else self.typed(e)

    def _quantifier(self, e: Quantifier) -> Term:
        symbol, joint, level = ("∀", "→", ARROW) if e.universal else ("∃", "∧", AND)
        groups: list[list[Clause]] = []
        for _, run in groupby(e.clauses, lambda clause: clause.source):
            for place, clause in enumerate(run):
                if place and isinstance(clause.source, Static) and not groups[-1][-1].condition:
                    groups[-1].append(clause)
                else:
                    groups.append([clause])
        body = self.term(e.body)
        for group in reversed(groups):
            last = group[-1]
            if last.condition:
                body = infix(self.term(last.condition), joint, body, level)
            if isinstance(last.source, Static):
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
        if isinstance(first.source, Static):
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
    return not mentions(clause.source, clause.variable) and all(
        isinstance(e, Local | Static | Project | Call | Convert)
        or (isinstance(e, Literal) and e.type == INT and int(e.value) >= 0)
        or (isinstance(e, Operation) and e.op in (Op.RANGE, Op.LENGTH, Op.ADD, Op.SUBTRACT))
        for e in walk(clause.source)
    )


def _literal(e: Literal) -> Term:
    if isinstance(e.value, str):
        return Term(string_literal(e.value))
    if isinstance(e.value, bool):
        return Term(str(e.value).lower() if e.type == BOOL else str(e.value))
    text = format_exact(Fraction(e.value))
    return Term(text.replace("/", " / "), TIMES if "/" in text else POWER if e.value < 0 else ATOM)
