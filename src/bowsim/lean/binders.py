"""The binders of a Lean declaration, and so the arguments of each call of it."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from bowsim.core.types import Kind, Type, Var, variables_in
from bowsim.lean.context import Context
from bowsim.translate.declarations import Function, Need, Role
from bowsim.translate.typerules import arguments_of, is_predicate, is_static, type_paths

_SORTS = {Kind.DIMENSION: "Nat", Kind.FORMAT: "FloatFormat"}
_CLASSES = {Kind.SCALAR: "Arith", Kind.FIELD: "OrderedField"}
_LAWS = {"HasExp": "ExpLaws", "HasSqrt": "SqrtLaws"}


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


def binders(function: Function, context: Context, *, variables_only: bool = False) -> str:
    """The binders of a function. Type variables are explicit in a claim, and when alone."""
    explicit, order = slots(function.parameters), binder_order(function)
    held = {v for v in type_paths(function.parameters) if v not in explicit}
    if variables_only:
        order = [slot for slot in order if isinstance(slot, Var)]
    is_claim = function.role is Role.CLAIM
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
                parts += _instances(slot, function.needs, context, laws=is_claim)
            elif is_predicate(t := function.parameters[slot]):
                parts.append(f"[{decidable(context.local(slot), t)}]")
    for variable in filter(held.__contains__, function.variables):
        parts += _instances(variable, function.needs, context, laws=False)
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
    count = len(arguments_of(t)) - 1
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
