"""The symbols of one formula: no two things in scope share one. Types are printed as sets."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from bowsim.core.dims import One, Pow, Prod, Succ, Sum
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.statements import Domain
from bowsim.core.types import INT, RATIONAL, TEXT, Con, Form, Kind, Type, Var, describe
from bowsim.core.vectors import Vec
from bowsim.lean.names import Names
from bowsim.numbers.formats import Float
from bowsim.site.formulas import tex
from bowsim.site.formulas.tex import Level, Tex
from bowsim.translate.typerules import has_head, is_logical

_SYSTEMS = {Kind.SCALAR: r"\mathbb{S}", Kind.FIELD: r"\mathbb{K}", Kind.FORMAT: r"\mathbb{F}"}
_SETS: dict[Type, str] = {INT: r"\mathbb{Z}", RATIONAL: r"\mathbb{Q}", TEXT: r"\mathsf{String}"}
_SPARE_LETTERS = "ijktsuv"


@dataclass(frozen=True)
class Scope:
    """What each variable is printed as.

    Where ``rounded`` is set, the arithmetic of any number system is written ⊕ and ⊗. ``taken``
    holds the symbols that are in use throughout the formula.
    """

    names: Names
    rounded: bool = False
    values: Mapping[object, Tex] = field(default_factory=dict)
    taken: set[str] = field(default_factory=set)

    def fresh(self, name: str) -> Tex:
        """A symbol for ``name`` that means nothing else here."""
        unnamed = not name.strip("_")
        wanted = [tex.symbol(letter) for letter in (_SPARE_LETTERS if unnamed else [name])]
        return self._first_free(wanted)

    def giving(self, key: object, term: Tex) -> Scope:
        """This scope, with ``key`` printed as ``term``."""
        return replace(self, values={**self.values, key: term})

    def bind(self, name: str) -> Scope:
        """This scope with one more variable."""
        return self.giving(name, self.fresh(name))

    def declare(self, variable: Var) -> Scope:
        """This scope with one more type variable."""
        if variable in self.values:
            return self
        if variable.kind is Kind.FORMAT:
            self.taken.update("pq")
        return self.giving(variable, self._first_free([_type_symbol(variable)]))

    def rounds(self, t: Type) -> bool:
        """Whether the arithmetic of t, or of its entries, is written with circles."""
        if has_head(t, Vec, Mat):
            return self.rounds(t.args[-1])
        generic = isinstance(t, Var) and t.kind is Kind.SCALAR
        return has_head(t, Float) or (generic and self.rounded)

    def set(self, t: Type) -> Tex:
        """A type as a set, a dimension as a number, and a number system as its values."""
        if isinstance(t, Var):
            return self.values.get(t) or _type_symbol(t)
        if is_logical(t):
            return Tex(r"\{\mathsf{true}, \mathsf{false}\}")
        if t in _SETS or not isinstance(t, Con):
            return Tex(_SETS[t]) if t in _SETS else tex.word(describe(t), "mathsf")
        if has_head(t, Numbers) and has_head(t.args[0], Float):
            return self.set(t.args[0].args[0])
        return self._constructed(t.head, [self.set(argument) for argument in t.args])

    def _constructed(self, head: object, parts: list[Tex]) -> Tex:
        if head is One or isinstance(head, int):
            return tex.number(head if isinstance(head, int) else 1)
        if head in (Numbers, Domain, type):
            return parts[0]
        if head in (Succ, Sum):
            second = parts[1].at(Level.BIG) if head is Sum else "1"
            return Tex(f"{parts[0].flat} + {second}", Level.PLUS)
        if head is Prod:
            return Tex(r" \cdot ".join(part.at(Level.POWER) for part in parts), Level.TIMES)
        if head in (Pow, Vec):
            return tex.raised(*(parts if head is Pow else parts[::-1]))
        if head is Mat:
            return tex.raised(parts[2], _product(parts[:2]))
        if head is Float:
            return Tex(
                parts[0].text.replace(r"\mathbb{F}", r"\overline{\mathbb{F}}"), parts[0].level
            )
        if head is Form.INDEX:
            return Tex(f"[{parts[0].flat}]")
        if head in (Form.SEQUENCE, Form.ITERABLE):
            return tex.raised(parts[0], Tex(r"\ast"))
        if head is Form.FUNCTION:
            arrow = rf"{_product(parts[:-1]).flat} \to {parts[-1].at(Level.PLUS)}"
            return Tex(arrow, Level.IMPLIES)
        if head is tuple:
            return _product(parts)
        if isinstance(head, type):
            name = tex.word(head.__name__, "mathsf")
            return Tex(tex.applied(name, parts).flat) if parts else name
        bits = (tex.number(getattr(head, name)) for name in "pq")  # a fixed format
        return tex.subscripted(Tex(r"\mathbb{F}"), *bits)

    def _first_free(self, wanted: list[Tex]) -> Tex:
        used = self.taken | {term.text for term in self.values.values()}
        while not (free := [term for term in wanted if term.text not in used]):
            wanted = [tex.primed(term) for term in wanted]
        return free[0]


def _product(parts: list[Tex]) -> Tex:
    if len(parts) == 1:
        return Tex(parts[0].at(Level.PLUS), max(parts[0].level, Level.PLUS))
    factors = r" \times ".join(part.at(Level.POWER) for part in parts)
    return Tex(factors or r"\{()\}", Level.TIMES)


def _type_symbol(variable: Var) -> Tex:
    if variable.kind in _SYSTEMS:
        return Tex(_SYSTEMS[variable.kind])
    if variable.kind is not Kind.DIMENSION:
        return tex.word(variable.name, "mathsf")
    if found := re.fullmatch(r"([A-Z])([A-Z][a-z]+|[0-9]*)", variable.name):  # N, DIn, D1
        return tex.symbol("_".join(filter(None, found.groups())).lower())
    return tex.word(variable.name, "mathit")
