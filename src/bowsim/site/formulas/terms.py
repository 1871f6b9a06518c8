"""Expressions as LaTeX."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bowsim.core.dims import Prod
from bowsim.core.matrices import Mat
from bowsim.core.types import Con, Form, Type, is_dimension
from bowsim.numbers.formats import Float
from bowsim.site.formulas import tex
from bowsim.site.formulas.calls import call, is_applied, is_call_of, shown_arguments
from bowsim.site.formulas.operations import choice, operation
from bowsim.site.formulas.scope import Scope
from bowsim.site.formulas.tex import BREAK, Level, Tex
from bowsim.translate import tree
from bowsim.translate.tree import Clause, Expr, Local, Op
from bowsim.translate.typerules import has_head, is_logical, vector_shape

_IN_EVERY_FORMAT = range(-3, 4)


@dataclass(frozen=True)
class Printer:
    """Prints in a scope. ``hoist`` takes a named value away, to be defined on a line of its own."""

    scope: Scope
    hoist: Callable[[Printer, tree.Let], Printer] | None = None

    def term(self, e: Expr) -> Tex:
        """Any expression."""
        match e:
            case tree.Literal():
                return self._literal(e)
            case Local():
                return self.scope.values[e.name]
            case tree.Static() | tree.Hole():
                return self.scope.set(e.type)
            case tree.Convert():
                return self._convert(e)
            case tree.Operation():
                return operation(self, e)
            case tree.Call():
                return call(self, e)
            case tree.Apply():
                return self._apply(e)
            case tree.Build():
                name = tex.word(e.structure.origin.name, "mathsf")
                return tex.applied(name, shown_arguments(self, e.values))
            case tree.Project():
                return self._project(e)
            case tree.Item():
                return tex.subscripted(self.term(e.value), tex.number(e.place))
            case tree.Lambda():
                inner, symbols = self.binding(e.parameters)
                bound = symbols[0].text if len(symbols) == 1 else f"({tex.listed(symbols)})"
                return Tex(rf"{bound} \mapsto {inner.term(e.body).at()}", Level.BINDER)
            case tree.If():
                return choice(self, e)
            case tree.Let():
                return self._let(e)
            case tree.Premise():
                return self.term(tree.Operation(e.type, Op.IMPLIES, (e.condition, e.body)))
            case tree.Quantifier():
                inner, ranges = self.ranging(e.clauses)
                sign = r"\forall" if e.universal else r"\exists"
                body = inner.term(e.body).at()
                return Tex(rf"{sign} {ranges} \colon{BREAK}{body}", Level.BINDER)
            case tree.Comprehension():
                return self.family(e.clauses, e.element)

    def giving(self, key: object, term: Tex) -> Printer:
        """A printer for which the variable ``key`` is ``term``."""
        return replace(self, scope=self.scope.giving(key, term))

    def binding(self, variables: Sequence[Local]) -> tuple[Printer, list[Tex]]:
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
        if isinstance(source, tree.Operation) and source.op is Op.RANGE:
            low, high = (self.term(x).flat for x in source.operands)
            return rf"{low} \le {bound} < {high}"
        among = self.term(source).flat
        return rf"{bound} \in [{among}]" if is_dimension(source.type) else rf"{bound} \in {among}"

    def _index(self, variable: Local, body: Expr | None) -> Printer:
        """Bind a variable. An index of a product that ``body`` takes apart is bound as a pair."""
        t = variable.type
        of_product = has_head(t, Form.INDEX) and has_head(t.args[0], Prod)
        parts = (e for e in tree.walk(body) if is_call_of(e, "firstIndex", "secondIndex"))
        if not (of_product and any(variable in tree.walk(e) for e in parts)):
            return self.binding([variable])[0]
        i = self.scope.fresh("_")
        j = self.scope.giving(i, i).fresh("_")
        pair = Tex(f"({i.text}, {j.text})")
        scope = self.scope.giving((pair.text, "firstIndex"), i).giving(
            (pair.text, "secondIndex"), j
        )
        return Printer(scope.giving(variable.name, pair))

    def _literal(self, e: tree.Literal) -> Tex:
        if isinstance(e.value, str):
            return tex.string(e.value)
        if is_logical(e.type):
            return tex.word(str(bool(e.value)).lower(), "mathsf")
        exact = e.value in _IN_EVERY_FORMAT or not self.scope.rounds(e.type)
        return tex.number(e.value) if exact else self._rounded(tex.number(e.value), e.type)

    def _convert(self, e: tree.Convert) -> Tex:
        value = self.term(e.value)
        if is_logical(e.value.type) and not is_logical(e.type):
            return Tex(r"\mathbf{1}" + tex.fenced("[", value.at(), "]"))
        return self._rounded(value, e.type) if self.scope.rounds(e.type) else value

    def _rounded(self, value: Tex, t: Type) -> Tex:
        rounded = Tex(tex.fenced(r"\lceil", value.at(), r"\rfloor "))
        if has_head(t, Float) and isinstance(t.args[0], Con):
            return tex.subscripted(rounded, self.scope.set(t.args[0]))
        return rounded

    def _apply(self, e: tree.Apply) -> Tex:
        function, arguments = e.function, [self.term(x) for x in e.arguments]
        if not vector_shape(function.type):
            return tex.applied(self.term(function), arguments)
        if has_head(function.type, Mat):
            return tex.subscripted(self.term(function), *arguments, Tex(":"))
        if isinstance(function, tree.Apply) and has_head(function.function.type, Mat):
            row = self.term(function.arguments[0])
            return tex.subscripted(self.term(function.function), row, *arguments)
        return tex.subscripted(self.term(function), *arguments)

    def _project(self, e: tree.Project) -> Tex:
        owner = self.term(e.value)
        if is_applied(e.structure, e.name):
            return owner
        return self.scope.values.get((owner.text, e.name)) or member(owner, e.name)

    def _let(self, e: tree.Let) -> Tex:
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


def _chain(e: Expr) -> list[tree.Let]:
    chain = []
    while isinstance(e, tree.Let):
        chain.append(e)
        e = e.body
    return chain
