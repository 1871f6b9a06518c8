"""Calls of definitions and primitives as LaTeX."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeGuard

from bowsim.core.scalars import Numbers
from bowsim.core.types import Con, Type, variables_in
from bowsim.site.formulas import tex
from bowsim.site.formulas.notation import notation_for
from bowsim.site.formulas.operations import big, over_list
from bowsim.site.formulas.tex import Level, Tex
from bowsim.translate.declarations import Function, Primitive, Role, Structure
from bowsim.translate.tree import Call, Clause, Expr, Lambda, Static
from bowsim.translate.typerules import FORMAT, arguments_of, has_head

if TYPE_CHECKING:
    from bowsim.site.formulas.terms import Printer

_FOLDS = {
    "total": (r"\sum", r"\bigoplus"),
    "product": (r"\prod", r"\bigotimes"),
    "largest": (r"\max", r"\max"),
}


def is_call_of(e: Expr, *primitives: str) -> TypeGuard[Call]:
    """Whether e calls one of the primitives with these Lean names."""
    return isinstance(e, Call) and isinstance(e.callee, Primitive) and e.callee.lean in primitives


def is_applied(structure: Structure, member: str) -> bool:
    """Whether ``f.member(x)`` is written f(x)."""
    return member == ("__call__" if "__call__" in dir(structure.type.head) else "apply")


def tabulated(e: Expr) -> tuple[tuple[Clause, ...], Expr] | None:
    """The indices and the entry of a vector or matrix that is built from a lambda."""
    if is_call_of(e, "vec", "mat") and isinstance(entry := e.arguments[-1], Lambda):
        return tuple(map(Clause, entry.parameters, e.arguments)), entry.body
    return None


def shown_arguments(printer: Printer, arguments: Sequence[Expr]) -> list[Tex]:
    """The arguments, less any number system that is the signature's own."""
    return [
        printer.term(x)
        for x in arguments
        if not (has_head(x.type, Numbers) and any(variables_in(x.type)))
    ]


def call(printer: Printer, e: Call) -> Tex:
    """A call, in the papers' notation where they have one."""
    if special := _binder(printer, e) or _on_indices(printer, e):
        return special
    rounded = printer.scope.rounds(e.type)
    fixed = isinstance(e.bindings.get(FORMAT), Con)
    if notation := notation_for(e.callee, rounded=rounded, fixed_format=fixed):
        return notation.of([printer.term(x) for x in e.arguments])
    arguments = shown_arguments(printer, e.arguments)
    if isinstance(e.callee, Primitive):
        name = tex.word(e.callee.name.strip("_"))
    elif e.callee.role is Role.METHOD:
        name = _method(printer, e.callee, arguments.pop(0))
    elif e.callee.role is Role.SUBCLASS:
        name = tex.word(e.callee.origin.name, "mathsf")
    else:
        name = _name(printer, e.callee)
    return tex.applied(name, arguments) if arguments else name


def cases_of(printer: Printer, e: Call) -> list[tuple[Tex, Tex | None]]:
    """The two cases of an index of n + 1, or of a + b."""
    whole, index, first, second = e.arguments
    k, size = printer.term(index), printer.scope.set(arguments_of(whole.type)[0])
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


def _binder(printer: Printer, e: Call) -> Tex | None:
    if table := tabulated(e):
        return printer.family(*table)
    if not isinstance(e.callee, Primitive) or e.callee.lean.removesuffix("Of") not in _FOLDS:
        return None
    sign = _FOLDS[e.callee.lean.removesuffix("Of")][printer.scope.rounds(e.type)]
    if isinstance(term := e.arguments[-1], Lambda):
        return big(printer, sign, (Clause(term.parameters[0], e.arguments[0]),), term.body)
    return over_list(printer, sign, term)


def _on_indices(printer: Printer, e: Call) -> Tex | None:
    if is_call_of(e, "succCases", "sumCases"):
        return tex.cases(cases_of(printer, e))
    if is_call_of(e, "Fin.last"):
        return _first_part(printer, e.arguments[0].type)
    if is_call_of(e, "rightIndex"):
        offset, j = _first_part(printer, e.arguments[0].type), printer.term(e.arguments[1])
        return Tex(f"{offset.flat} + {j.at(Level.BIG)}", Level.PLUS)
    if is_call_of(e, "firstIndex", "secondIndex") and isinstance(e.callee, Primitive):
        return printer.scope.values.get((printer.term(e.arguments[1]).text, e.callee.lean))
    return None


def _first_part(printer: Printer, dimension: Type) -> Tex:
    return printer.term(Static(arguments_of(dimension)[0]))


def _at(printer: Printer, function: Expr, argument: Tex) -> Tex:
    if isinstance(function, Lambda):
        return printer.giving(function.parameters[0].name, argument).term(function.body)
    return tex.applied(printer.term(function), [argument])
