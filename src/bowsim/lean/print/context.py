"""One declaration's variables in Lean: their names, types and binders."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import NamedTuple, assert_never

from bowsim.core import types as ty
from bowsim.core.dims import One, Pow, Prod, Succ, Sum
from bowsim.core.types import Kind, Type, Var, variables_in
from bowsim.ir.tree import Declaration, Function, Need, Role, Structure
from bowsim.ir.typerules import format_of, is_predicate, is_static, type_paths
from bowsim.lean.print.names import LIBRARY, Names, unused
from bowsim.lean.print.text import identifier, lower_camel

# Lean's precedences. An OPEN term, such as ``fun``, runs as far to the right as it can.
ATOM, APPLY, POWER, TIMES, PLUS, RELATION = 1024, 1000, 75, 70, 65, 50
NOT, AND, OR, ARROW, IFF, OPEN = 40, 35, 30, 25, 20, 0

_BASIC = {
    ty.INT: "Int",
    ty.BOOL: "Bool",
    ty.TEXT: "String",
    ty.NEVER: "Unit",
    **dict.fromkeys((ty.RATIONAL, ty.EXACT), "Rat"),
    **dict.fromkeys((ty.PROPOSITION, ty.STATEMENT), "Prop"),
}
_GENERIC: dict[type, str] = {
    ty.SetType: "Py.Set",
    ty.DictType: "Py.Dict",
    ty.OptionType: "Option",
    ty.ActionType: "Py",
}
_DIMENSIONS = {Succ: ("+", PLUS), Sum: ("+", PLUS), Prod: ("*", TIMES), Pow: ("^", POWER)}
_SORTS = {Kind.DIMENSION: "Nat", Kind.FORMAT: "FloatFormat"}
_CLASSES = {Kind.SCALAR: "Arith", Kind.FIELD: "OrderedField"}
_LAWS = {"HasExp": "ExpLaws", "HasSqrt": "SqrtLaws"}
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
    to_left = level in (TIMES, PLUS) and symbol != "\\"
    to_right = level in (POWER, AND, OR, ARROW)
    if to_right and level != POWER and right.level == OPEN:
        return Term(f"{left.at(level + 1)} {symbol} {right.text}", OPEN)
    return Term(
        f"{left.at(level + (not to_left))} {symbol} {right.at(level + (not to_right))}", level
    )


def structure_variables(structure: Structure) -> list[Var]:
    """The parameters of a Lean structure: types first, and none that a field holds."""
    held = type_paths(structure.fields)
    own = [v for v in ty.parameters_of(structure.type.cls) if v not in held]
    return sorted(own, key=ty.is_dimension)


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
        self._taken = names.reserved(within)
        self._locals = {"_": "_"}
        self._variables: dict[Var, str] = {}
        for name, t in members.items():
            if is_static(t) and not isinstance(t, ty.TypeType):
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
        """The name of a parameter or a bound variable, or in <brackets> of the printer's own."""
        if name not in self._locals:
            self._locals[name] = self._take(lower_camel(name.strip("<>")))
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
        parts = [self.type(part) for part in ty.parts(t) if not isinstance(t, ty.StructureType)]
        match t:
            case ty.Basic():
                return Term(_BASIC[t])
            case Var():
                return Term(self._variables[t])
            case ty.FixedSize(size):
                return Term(str(size))
            case ty.FixedFormat(p, q):
                return Term(f"FloatFormat.mk {p} {q}", APPLY)
            case ty.DimType(cls):
                first, second, *_ = *parts, Term("1"), Term("1")
                return (
                    first
                    if cls is One
                    else infix(first, _DIMENSIONS[cls][0], second, _DIMENSIONS[cls][1])
                )
            case ty.NumbersType() | ty.DomainType() | ty.TypeType():
                return parts[0]
            case ty.FloatType() | ty.VecType() | ty.MatType():
                name = "Fp" if isinstance(t, ty.FloatType) else "Vec" if len(parts) == 2 else "Mat"
                return apply(self.prelude(name), parts[-1], *parts[:-1])
            case ty.IndexType():
                return apply("Fin", *parts)
            case ty.ListType():
                return apply("List", *parts)
            case ty.TupleType() | ty.FunctionType():
                symbol, level = ("×", AND) if isinstance(t, ty.TupleType) else ("→", ARROW)
                whole = parts.pop() if parts else Term("Unit")
                for part in reversed(parts):
                    whole = infix(part, symbol, whole, level)
                return whole
            case ty.StructureType(cls):
                structure, given = self.names.structures[cls], ty.bindings_of(t)
                arguments = (self.type(given[v]) for v in structure_variables(structure))
                return apply(self.declared(structure), *arguments)
            case ty.SetType() | ty.DictType() | ty.OptionType() | ty.ActionType():
                return apply(_GENERIC[type(t)], *parts)
            case ty.EnumType() | ty.UnionType():
                return Term(self.declared(self.names.variants[t]))
            case ty.Foreign():
                raise AssertionError(f"the front end refuses {ty.describe(t)}")
        assert_never(t)

    def _name_after(self, name: str, t: Type) -> None:
        """A dimension or a format that is passed as a parameter keeps that parameter's name."""
        t = format_of(t) or t
        if isinstance(t, Var) and t not in self._variables:
            self._variables[t] = self._take(lower_camel(name) if name != "_" else "n")

    def _path(self, start: str, t: Type, fields: list[str]) -> str:
        for name in fields:
            assert isinstance(t, ty.StructureType)
            structure = self.names.structures[t.cls]
            start, t = f"{start}.{self.names.field(structure, name)}", structure.fields[name]
        return start

    def _take(self, wanted: str) -> str:
        name = unused(wanted, self._taken)
        self._taken.add(name)
        return identifier(name)


def slots(parameters: Mapping[str, Type]) -> list[Var | str]:
    """What Lean takes explicitly, in order: type variables, and parameters by name.

    A dimension or a number system is passed as its variables. A type goes first, and so does any
    variable that an earlier parameter's type mentions.
    """
    first: list[Var | str] = []
    rest: list[Var | str] = []
    seen: set[Var] = set()
    for name, t in parameters.items():
        if not is_static(t):
            rest.append(name)
        for variable in variables_in(t) if is_static(t) else ():
            if variable not in first + rest:
                early = variable in seen or variable.kind not in _SORTS
                (first if early else rest).append(variable)
        seen.update(variables_in(t))
    return [*sorted(first, key=lambda v: isinstance(v, Var) and v.kind in _SORTS), *rest]


def binder_order(function: Function) -> list[Var | str]:
    """Everything that a function binds, implicitly too, in order."""
    explicit, held = slots(function.parameters), type_paths(function.parameters)
    implicit = [v for v in function.variables if v not in explicit and v not in held]
    types = [v for v in [*explicit, *implicit] if isinstance(v, Var) and v.kind not in _SORTS]
    return [*types, *(x for x in [*implicit, *explicit] if x not in types)]


def binders(
    function: Function,
    context: Context,
    *,
    variables_only: bool = False,
    of_run: bool = False,
    is_claim: bool = False,
) -> str:
    """The binders of a function or its run. Type variables are explicit in a claim, and alone."""
    needs = function.run_needs if of_run else function.needs
    explicit, order = slots(function.parameters), binder_order(function)
    held = {v for v in type_paths(function.parameters) if v not in explicit}
    if variables_only:
        order = [slot for slot in order if isinstance(slot, Var)]
    is_claim |= function.role is Role.CLAIM
    parts = []

    def shape(slot: Var | str) -> tuple[bool, str]:
        if isinstance(slot, str):
            return True, context.type(function.parameters[slot]).text
        return is_claim or variables_only or slot in explicit, _SORTS.get(slot.kind, "Type")

    for (is_explicit, sort), run in groupby(order, shape):
        group = list(run)
        text = f"{' '.join(slot_name(slot, context) for slot in group)} : {sort}"
        parts.append(f"({text})" if is_explicit else f"{{{text}}}")
        for slot in group:
            if isinstance(slot, Var):
                parts += _instances(slot, needs, context, laws=is_claim)
            elif is_predicate(t := function.parameters[slot]):
                parts.append(f"[{decidable(context.local(slot), t)}]")
    for variable in filter(held.__contains__, function.variables):
        parts += _instances(variable, needs, context, laws=False)
    return " ".join(parts)


def variable_binders(variables: Iterable[Var], context: Context) -> str:
    """Explicit binders for the parameters of a structure."""
    runs = groupby(variables, lambda v: _SORTS.get(v.kind, "Type"))
    return " ".join(
        f"({' '.join(context.type(v).text for v in run)} : {sort})" for sort, run in runs
    )


def slot_name(slot: Var | str, context: Context) -> str:
    """The name that a binder gives to a slot."""
    return context.local(slot) if isinstance(slot, str) else context.type(slot).text


def decidable(predicate: str, t: Type) -> str:
    """The type of a decision of ``predicate``."""
    count = len(ty.parts(t)) - 1
    if not count:
        return f"Decidable {predicate}"
    # A subscript cannot end a Python name, so these hide nothing.
    points = " ".join(f"x{''.join(chr(0x2080 + int(d)) for d in str(k + 1))}" for k in range(count))
    return f"∀ {points}, Decidable ({predicate} {points})"


def _instances(variable: Var, needs: list[Need], context: Context, *, laws: bool) -> list[str]:
    classes = [_CLASSES[variable.kind]] if variable.kind in _CLASSES else []
    for lean_class in sorted(name for name, needed in needs if needed == variable):
        classes.append(lean_class)
        if laws and variable.kind is Kind.FIELD and lean_class in _LAWS:
            classes.append(_LAWS[lean_class])
    return [f"[{lean_class} {context.type(variable).text}]" for lean_class in classes]
