"""Lean's names for the variables of one declaration, and its types in those names."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bowsim.core.dims import One, Pow, Prod, Succ, Sum
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.statements import Domain
from bowsim.core.types import (
    BOOL,
    INT,
    RATIONAL,
    STATEMENT,
    TEXT,
    Con,
    Form,
    Kind,
    Type,
    Var,
    is_dimension,
    parameters_of,
    variables_in,
)
from bowsim.core.vectors import Vec
from bowsim.lean.names import LIBRARY, Names, unused
from bowsim.lean.text import identifier, lower_camel
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.translate.declarations import Declaration, Structure
from bowsim.translate.typerules import PROPOSITION, has_head, is_static, type_paths

# Lean's precedences. An OPEN term, such as ``fun``, runs as far to the right as it can.
ATOM, APPLY, POWER, TIMES, PLUS, RELATION = 1024, 1000, 75, 70, 65, 50
NOT, AND, OR, ARROW, IFF, OPEN = 40, 35, 30, 25, 20, 0

_SIMPLE: dict[Type, str] = {
    INT: "Int",
    BOOL: "Bool",
    RATIONAL: "Rat",
    TEXT: "String",
    PROPOSITION: "Prop",
    STATEMENT: "Prop",
}
_GREEK = {Kind.SCALAR: "α", Kind.FIELD: "α", Kind.ANY: "β", Kind.FORMAT: "F"}


class Term(NamedTuple):
    """Lean text, and the precedence of its outermost operator."""

    text: str
    level: int = ATOM

    def at(self, level: int) -> str:
        """The text, bracketed only if a place of this precedence needs that."""
        return self.text if self.level >= level else f"({self.text})"


def apply(function: str, *arguments: Term) -> Term:
    """An application. A last argument that is a ``fun`` needs no brackets."""
    if not arguments:
        return Term(function)
    *earlier, last = arguments
    trailing = last.text.startswith("fun ")
    parts = [function, *(x.at(ATOM) for x in earlier), last.text if trailing else last.at(ATOM)]
    return Term(" ".join(parts), OPEN if trailing else APPLY)


def infix(left: Term, symbol: str, right: Term, level: int) -> Term:
    """A binary operator, with Lean's associativity for its level."""
    to_left, to_right = level in (TIMES, PLUS), level in (POWER, AND, OR, ARROW)
    if to_right and level != POWER and right.level == OPEN:
        return Term(f"{left.at(level + 1)} {symbol} {right.text}", OPEN)
    return Term(
        f"{left.at(level + (not to_left))} {symbol} {right.at(level + (not to_right))}", level
    )


def structure_variables(structure: Structure) -> list[Var]:
    """The parameters of a Lean structure: types first, and none that a field holds."""
    held = type_paths(structure.fields)
    own = [v for v in parameters_of(structure.type.head) if v not in held]
    return sorted(own, key=is_dimension)


class Context:
    """Names for one declaration's parameters, locals and type variables, all distinct."""

    def __init__(
        self,
        names: Names,
        members: Mapping[str, Type],
        variables: Iterable[Var] = (),
        locals_: Iterable[str] = (),
        within: Declaration | None = None,
    ) -> None:
        self.names = names
        self._within = within
        self._taken = names.reserved()
        self._locals = {"_": "_"}
        self._variables: dict[Var, str] = {}
        for name, t in members.items():
            if is_static(t) and not has_head(t, type):
                self._name_after(name, t)
            elif isinstance(within, Structure):
                self._locals[name] = names.field(within, name)
                self._taken.add(self._locals[name])
            else:
                self.local(name)
        for name in locals_:
            self.local(name)
        for variable, (first, *rest) in type_paths(members).items():
            self._variables[variable] = self._path(self.local(first), members[first], rest)
        for variable in [*variables, *(v for t in members.values() for v in variables_in(t))]:
            if variable not in self._variables:
                wanted = _GREEK.get(variable.kind) or variable.name[0].lower() + variable.name[1:]
                self._variables[variable] = self._take(wanted)

    def local(self, name: str) -> str:
        """The name of a parameter or a bound variable."""
        if name not in self._locals:
            self._locals[name] = self._take(lower_camel(name))
        return self._locals[name]

    def declared(self, declaration: Declaration) -> str:
        """The name of a declaration, as it must be written here."""
        home = self.names.home(declaration)
        return self.names.reference(self.names.of(declaration), home, self._within)

    def prelude(self, name: str) -> str:
        """A name of the prelude, as it must be written here."""
        return self.names.reference(name, LIBRARY, self._within)

    def type(self, t: Type) -> Term:
        """A type; for a dimension or a format, its value; for a number system, its scalars."""
        if isinstance(t, Var):
            return Term(self._variables[t])
        if t in _SIMPLE or not isinstance(t, Con):
            return Term(_SIMPLE[t])
        if isinstance(t.head, FloatFormat):
            return Term(f"FloatFormat.mk {t.head.p} {t.head.q}", APPLY)
        if isinstance(t.head, int):
            return Term(str(t.head))
        if structure := self.names.structures.get(t.head):
            given = dict(zip(parameters_of(t.head), t.args, strict=True))
            arguments = (self.type(given[v]) for v in structure_variables(structure))
            return apply(self.declared(structure), *arguments)
        args = [self.type(arg) for arg in t.args]
        if t.head in (Vec, Mat, Float):
            name = "Fp" if t.head is Float else t.head.__name__
            return apply(self.prelude(name), args[-1], *args[:-1])
        return _constructed(t.head, args)

    def _name_after(self, name: str, t: Type) -> None:
        """A dimension or a format that is passed as a parameter keeps that parameter's name."""
        if has_head(t, Numbers) and has_head(t.args[0], Float):
            t = t.args[0].args[0]
        if isinstance(t, Var) and t not in self._variables:
            self._variables[t] = self._take(lower_camel(name) if name != "_" else "n")

    def _path(self, start: str, t: Type, fields: list[str]) -> str:
        for name in fields:
            structure = self.names.structures[getattr(t, "head", None)]
            start, t = f"{start}.{self.names.field(structure, name)}", structure.fields[name]
        return start

    def _take(self, wanted: str) -> str:
        name = unused(wanted, self._taken)
        self._taken.add(name)
        return identifier(name)


def _constructed(head: object, args: list[Term]) -> Term:
    if head in (Numbers, Domain, type):
        return args[0]
    if head in (One, Succ):
        return infix(args[0], "+", Term("1"), PLUS) if args else Term("1")
    if head in (Sum, Prod, Pow):
        symbol, level = (
            ("+", PLUS) if head is Sum else ("*", TIMES) if head is Prod else ("^", POWER)
        )
        return infix(args[0], symbol, args[1], level)
    if head is tuple and len(args) < 2:
        return args[0] if args else Term("Unit")
    if head in (tuple, Form.FUNCTION):
        symbol, level = ("×", AND) if head is tuple else ("→", ARROW)
        whole = args[-1]
        for part in reversed(args[:-1]):
            whole = infix(part, symbol, whole, level)
        return whole
    return apply("Fin" if head is Form.INDEX else "List", *args)
