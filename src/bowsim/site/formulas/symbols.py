"""The symbols of one formula: no two things in scope share one. Types are printed as sets."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import assert_never

from bowsim.core import types as ty
from bowsim.core.dims import One, Pow, Prod, Sum
from bowsim.core.types import INT, RATIONAL, TEXT, Kind, Type, Var
from bowsim.ir.notation import Level
from bowsim.ir.typerules import format_of, is_logical
from bowsim.lean.print.names import Names
from bowsim.site.formulas import tex
from bowsim.site.formulas.tex import Tex

_SYSTEMS = {Kind.SCALAR: r"\mathbb{S}", Kind.FIELD: r"\mathbb{K}", Kind.FORMAT: r"\mathbb{F}"}
_SETS: dict[Type, str] = {INT: r"\mathbb{Z}", RATIONAL: r"\mathbb{Q}", TEXT: r"\mathsf{String}"}
_SPARE_LETTERS = "ijktsuv"


@dataclass(frozen=True)
class Symbols:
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

    def giving(self, key: object, term: Tex) -> Symbols:
        """This scope, with ``key`` printed as ``term``."""
        return replace(self, values={**self.values, key: term})

    def bind(self, name: str) -> Symbols:
        """This scope with one more variable."""
        return self.giving(name, self.fresh(name))

    def declare(self, variable: Var) -> Symbols:
        """This scope with one more type variable."""
        if variable in self.values:
            return self
        if variable.kind is Kind.FORMAT:
            self.taken.update("pq")
        return self.giving(variable, self._first_free([_type_symbol(variable)]))

    def rounds(self, t: Type) -> bool:
        """Whether the arithmetic of t, or of its entries, is written with circles."""
        if isinstance(t, ty.VecType | ty.MatType):
            return self.rounds(t.entry)
        generic = isinstance(t, Var) and t.kind is Kind.SCALAR
        return isinstance(t, ty.FloatType) or (generic and self.rounded)

    def set(self, t: Type) -> Tex:
        """A type as a set, a dimension as a number, and a number system as its values."""
        parts = [self.set(part) for part in ty.parts(t)]
        match t:
            case Var():
                return self.values.get(t) or _type_symbol(t)
            case ty.Basic() if is_logical(t):
                return Tex(r"\{\mathsf{true}, \mathsf{false}\}")
            case ty.Basic() | ty.Foreign() | ty.EnumType() | ty.UnionType() | ty.ActionType():
                return Tex(_SETS[t]) if t in _SETS else tex.word(ty.describe(t), "mathsf")
            case ty.FixedSize(size):
                return tex.number(size)
            case ty.FixedFormat(p, q):
                return tex.subscripted(Tex(r"\mathbb{F}"), tex.number(p), tex.number(q))
            case ty.DimType(cls):
                return _dimension(cls, parts)
            case ty.NumbersType() | ty.DomainType() | ty.TypeType():
                return self.set(format_of(t) or ty.parts(t)[0])
            case ty.FloatType():
                return tex.subscripted(parts[0], tex.word("ext"))
            case ty.VecType():
                return tex.raised(parts[1], parts[0])
            case ty.MatType():
                return tex.raised(parts[2], _product(parts[:2]))
            case ty.IndexType():
                return Tex(f"[{parts[0].flat}]")
            case ty.ListType():
                return tex.raised(parts[0], Tex(r"\ast"))
            case ty.SetType():
                return Tex(tex.applied(tex.word("Set", "mathsf"), parts).flat)
            case ty.DictType():
                return Tex(tex.applied(tex.word("Dict", "mathsf"), parts).flat)
            case ty.OptionType():
                return Tex(rf"{parts[0].at(Level.TIMES)} \cup \{{\mathsf{{None}}\}}", Level.PLUS)
            case ty.FunctionType():
                arrow = rf"{_product(parts[:-1]).flat} \to {parts[-1].at(Level.PLUS)}"
                return Tex(arrow, Level.IMPLIES)
            case ty.TupleType():
                return _product(parts)
            case ty.StructureType(cls):
                name = tex.word(cls.__name__, "mathsf")
                return Tex(tex.applied(name, parts).flat) if parts else name
        assert_never(t)

    def _first_free(self, wanted: list[Tex]) -> Tex:
        used = self.taken | {term.text for term in self.values.values()}
        while not (free := [term for term in wanted if term.text not in used]):
            wanted = [tex.primed(term) for term in wanted]
        return free[0]


def _dimension(cls: type, parts: list[Tex]) -> Tex:
    if cls is Prod:
        return Tex(r" \cdot ".join(part.at(Level.POWER) for part in parts), Level.TIMES)
    if cls in (One, Pow):
        return tex.raised(*parts) if parts else tex.number(1)
    return Tex(f"{parts[0].flat} + {parts[1].at(Level.BIG) if cls is Sum else 1}", Level.PLUS)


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
