"""Whole definitions, structures and claims, as lines of mathematics."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from bowsim.core import types as ty
from bowsim.core.types import Kind, Type, Var
from bowsim.ir import tree as ir
from bowsim.ir.notation import BREAK, Level
from bowsim.ir.tree import Declaration, Expr, Function, Role, Structure
from bowsim.ir.typerules import is_logical, is_static
from bowsim.lean.print.names import Names
from bowsim.site.formulas import tex
from bowsim.site.formulas.symbols import Symbols
from bowsim.site.formulas.terms import (
    Printer,
    branches,
    cases_of,
    conjuncts,
    is_applied,
    is_call_of,
    joined,
    member,
    tabulated,
    without_guard,
)
from bowsim.site.formulas.tex import Tex

WIDTH = 72
_LONGEST = 8 * WIDTH
_ROUNDED_AREAS = ("bowsim.floats.", "bowsim.constructions.")


@dataclass(frozen=True)
class Line:
    """One line of a formula, and the word or sign in its margin."""

    margin: str
    text: str


def formula(
    declaration: Declaration, names: Names, contracts: Function | None = None
) -> list[Line]:
    """The formula of a declaration. A structure's takes in its ``contracts``.

    An enum, a union and an imperative definition have none, and are shown as code. So is a user's
    definition whose formula would be longer than a reader can take in.
    """
    lines = _formula(declaration, names, contracts)
    size = sum(tex.width(row) for line in lines for row in line.text.split(r"\\"))
    return lines if size <= _LONGEST or declaration.origin.in_library else []


def _formula(declaration: Declaration, names: Names, contracts: Function | None) -> list[Line]:
    scope = Symbols(names, declaration.origin.module.startswith(_ROUNDED_AREAS))
    if isinstance(declaration, Structure):
        return _structure(scope, declaration, contracts)
    if isinstance(declaration, ir.Variant) or _is_imperative(declaration):
        return []
    for variable in declaration.variables:
        scope = scope.declare(variable)
    scope, given = _parameters(scope, declaration)
    if declaration.role is Role.CLAIM and declaration.body:
        return _line(r"\forall", given) + _claim(scope, declaration.body)
    arguments = tuple(
        ir.Static(t) if is_static(t) else ir.Local(t, name)
        for name, t in declaration.parameters.items()
    )
    left = Printer(scope).term(ir.Call(declaration.result, declaration, {}, arguments))
    if declaration.body is None:
        lines = [Line("", _membership(left.flat, scope, declaration.result))]
    else:
        lines = _equation(scope, left, declaration.body)
    return _line(r"\text{for}", given) + lines


def _is_imperative(function: Function) -> bool:
    """Whether it loops, catches, or changes a collection in place."""
    if function.role is Role.OPAQUE:
        return False
    return not function.is_formula or any(
        isinstance(node, ir.For | ir.While | ir.Try)
        or (isinstance(node, ir.Operation) and node.builtin.updates)
        for node in ir.walk(function.statements)
    )


class _Where:
    """The named values that a line leaves to the lines under it."""

    def __init__(self) -> None:
        self._lines: list[Line] = []

    def __call__(self, printer: Printer, e: ir.Let) -> Printer:
        name = printer.scope.fresh(e.variable.name)
        printer.scope.taken.add(name.text)
        self._lines += _equation(printer.scope, name, e.value)
        return printer.giving(e.variable.name, name)

    @property
    def lines(self) -> list[Line]:
        return [replace(line, margin=r"\text{where}") for line in self._lines[:1]] + self._lines[1:]


def _line(margin: str, parts: list[str]) -> list[Line]:
    return [Line(margin, rf",\;{BREAK}".join(parts))] if parts else []


def _membership(name: str, scope: Symbols, t: Type) -> str:
    if isinstance(t, ty.TypeType):
        return rf"{name} \text{{ a type}}"
    sign = r"\colon" if isinstance(t, ty.FunctionType) else r"\in"
    return f"{name} {sign} {scope.set(t).flat}"


def _members(scope: Symbols, members: Mapping[str, Type]) -> tuple[Symbols, list[str]]:
    """Bind parameters or fields, and say what each run of them ranges over."""
    parts = []
    stored = [
        (name, t) for name, t in members.items() if not is_static(t) or isinstance(t, ty.TypeType)
    ]
    for t, run in groupby(stored, lambda pair: pair[1]):
        symbols = []
        for name, _ in run:
            held = (
                t.instance if isinstance(t, ty.TypeType) and isinstance(t.instance, Var) else None
            )
            scope = scope.bind(name)
            scope = scope.giving(held, scope.values[name]) if held else scope
            symbols.append(scope.values[name].text)
        parts.append(_membership(", ".join(symbols), scope, t))
    return scope, parts


def _instance(scope: Symbols, structure: Structure, name: str) -> tuple[Symbols, Tex]:
    """Bind a method's own instance, and its fields so that they can be named alone."""
    stored = [f for f, t in structure.fields.items() if not is_static(t)]
    fields = [f for f in stored if not is_applied(structure, f)]
    for field in fields:
        scope = scope.giving(("field", field), scope.fresh(field))
    initial = structure.origin.name.rpartition(".")[2].lstrip("_")[:1] or "x"
    own = scope.fresh(initial if fields == stored else "f")
    for field in fields:
        scope = scope.giving((own.text, field), scope.values["field", field])
    if not fields or fields != stored:
        return scope.giving(name, own), own
    parts = tex.listed(scope.values["field", field] for field in fields)
    return scope.giving(name, own), Tex(Tex(f"{own.text} = ({parts})").flat)


def _parameters(scope: Symbols, function: Function) -> tuple[Symbols, list[str]]:
    parameters = dict(function.parameters)
    given = [r"\mathbb{F} = \mathbb{F}_{p,q}" for v in function.variables if v.kind is Kind.FORMAT]
    stored = {v for t in parameters.values() if not is_static(t) for v in ty.variables_in(t)}
    sizes = [v for v in function.variables if v.kind is Kind.DIMENSION and v not in stored]
    if sizes:
        given.append(rf"{', '.join(scope.set(v).text for v in sizes)} \ge 1")
    if function.owner:
        name = next(iter(parameters))
        others, _ = _members(scope, {k: t for k, t in parameters.items() if k != name})
        reserved = replace(scope, taken={term.text for term in others.values.values()})
        inner, own = _instance(reserved, function.owner, name)
        scope = replace(inner, taken=scope.taken)
        given.append(_membership(own.text, scope, parameters.pop(name)))
    scope, rest = _members(scope, parameters)
    return scope, given + rest


def _structure(scope: Symbols, structure: Structure, contracts: Function | None) -> list[Line]:
    for variable in ty.variables_in(structure.type):
        scope = scope.declare(variable)
    inner, own = _instance(scope, structure, "self")
    lines = [Line("", _membership(own.text, scope, structure.type))]
    fields = _members(scope, structure.fields)[1]
    if any(is_applied(structure, name) for name in structure.fields):
        name = inner.values["self"].text
        fields = [text.replace(tex.symbol("apply").text, name, 1) for text in fields]
    lines += _line(r"\text{has}", fields)
    if contracts and contracts.body:
        lines += _conjunction(r"\text{with}", conjuncts(Printer(inner), contracts.body))
    return lines


def _conjunction(margin: str, parts: list[Tex]) -> list[Line]:
    """Parts on one line if they fit, and otherwise each on its own."""
    texts = joined(parts) if len(parts) > 1 else [parts[0].text]
    whole = rf"{BREAK}\land ".join(texts)
    if tex.width(whole) <= WIDTH:
        return [Line(margin, whole)]
    return [Line(r"\land" if k else margin, text) for k, text in enumerate(texts)]


def _claim(scope: Symbols, e: Expr) -> list[Line]:
    where = _Where()
    printer, premises = Printer(scope, where), []
    while isinstance(e, ir.Let | ir.Premise):
        if isinstance(e, ir.Let):
            printer = where(printer, e)
        elif not _says_parameter_meets_contracts(e.condition):
            premises += conjuncts(printer, e.condition)
        e = e.body
    conclusion = conjuncts(printer, e)
    if not premises:
        return _conjunction("", conclusion) + where.lines
    premises = [Tex(part.at(Level.RELATION)) for part in premises]
    return _conjunction("", premises) + _conjunction(r"\implies", conclusion) + where.lines


def _says_parameter_meets_contracts(e: Expr) -> bool:
    """That goes without saying: a structure's set holds nothing that breaks a contract."""
    of_contracts = isinstance(e, ir.Call) and getattr(e.callee, "role", None) is Role.CONTRACTS
    return of_contracts and isinstance(e, ir.Call) and isinstance(e.arguments[0], ir.Local)


def _equation(scope: Symbols, left: Tex, e: Expr) -> list[Line]:
    """``left ≔ e``, with the indices and parameters of e moved to the left."""
    where = _Where()
    printer, ranges = Printer(scope, where), list[str]()
    while True:
        if isinstance(e, ir.Let):
            printer, e = where(printer, e), e.body
        elif table := tabulated(e):
            printer, over = printer.ranging(*table)
            indices = [printer.term(clause.variable) for clause in table[0]]
            indices += [Tex(":")] * (isinstance(e.type, ty.MatType) and len(indices) == 1)
            left, e, ranges = tex.subscripted(left, *indices), table[1], [*ranges, over]
        elif isinstance(e, ir.Lambda):
            printer, symbols = printer.binding(e.parameters)
            left, e = tex.applied(left, symbols), e.body
        else:
            break
        printer = replace(printer, hoist=where)
    if isinstance(e, ir.Build) and (lines := _fields(printer.scope, left, e)):
        return [*lines, *_line(r"\text{for}", ranges), *where.lines]
    *lines, last = _sides(printer, left, without_guard(e))
    over = rf"{BREAK}\quad ({', '.join(ranges)})" if ranges else ""
    return [*lines, replace(last, text=last.text + over), *where.lines]


def _fields(scope: Symbols, left: Tex, e: ir.Build) -> list[Line]:
    """One equation for each field, unless the structure reads well as one term."""
    if tex.width(Printer(scope).term(e).text) < WIDTH / 2 and not any(
        isinstance(value, ir.Lambda) for value in e.values
    ):
        return []
    return [
        line
        for name, value in zip(e.structure.fields, e.values, strict=True)
        if not is_static(value.type)
        for line in _equation(
            scope, left if is_applied(e.structure, name) else member(left, name), value
        )
    ]


def _sides(printer: Printer, left: Tex, e: Expr) -> list[Line]:
    if isinstance(e, ir.Choice) or is_call_of(e, "succCases", "sumCases"):
        rows = branches(printer, e) if isinstance(e, ir.Choice) else cases_of(printer, e)
        if tex.width((right := tex.cases(rows)).text) > WIDTH:
            cases = [rf"{value.at()}{BREAK}\quad {tex.condition(test)}" for value, test in rows]
            return [Line("", rf"{left.flat} \coloneqq"), *(Line(r"\bullet", c) for c in cases)]
        parts = [right]
    else:
        parts = conjuncts(printer, e)
    sign = r"\iff" if is_logical(e.type) else r"\coloneqq"
    lines = _conjunction(sign, parts)
    right_text = (
        parts[0].at(Level.OR) if len(parts) == 1 and parts[0].level is Level.IMPLIES else None
    )
    first = right_text or lines[0].text
    if len(lines) == 1 and tex.width(left.text + first) <= WIDTH:
        return [Line("", f"{left.flat}{BREAK}{sign} {first}")]
    return [Line("", left.flat), *lines]
