"""Dataclasses, enums and unions as Lean's structures and inductive types."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from bowsim.core import types as ty
from bowsim.core.types import Type
from bowsim.ir.tree import Structure, Variant
from bowsim.ir.typerules import has_value_equality, is_predicate, is_static
from bowsim.lean.print.context import (
    ATOM,
    Context,
    decidable,
    structure_variables,
    variable_binders,
)
from bowsim.lean.print.names import Names
from bowsim.lean.print.text import command, indented, words

Datatype: TypeAlias = Structure | Variant
_Cases: TypeAlias = list[tuple[str, list[Type]]]
"""The constructors of a type, each with the types of its arguments."""


def datatypes_text(group: Sequence[Datatype], names: Names) -> str:
    """The commands for one type, or for several that hold each other."""
    parts = [
        _structure(d, names) if isinstance(d, Structure) else _variant(d, names) for d in group
    ]
    parts = ["mutual", *parts, "end"] if group[1:] else parts
    if group[0].cycle:  # Lean derives neither instance for a type that holds a list of itself.
        parts += (_inhabited(d, names) for d in group)
        parts += _equality(group, names) if has_value_equality(group[0].type) else ()
    parts += (x for d in group if isinstance(d, Variant) for x in _accessors(d, names))
    return "\n\n".join(parts)


def _context(datatype: Datatype, names: Names) -> Context:
    if isinstance(datatype, Variant):
        return Context(names, {}, within=datatype)
    return Context(names, datatype.fields, structure_variables(datatype), within=datatype)


def _structure(structure: Structure, names: Names) -> str:
    context, name = _context(structure, names), names.of(structure)
    fields, decisions = [], []
    for field, t in structure.fields.items():
        if isinstance(t, ty.TypeType):
            fields.append(f"{context.local(field)} : Type")
        elif not is_static(t):
            fields.append(f"{context.local(field)} : {context.type(t).text}")
        if is_predicate(t):
            decision = names.decision(structure, field)
            fields.append(f"{decision} : {decidable(context.local(field), t)}")
            decisions.append(f"{name}.{decision}")
    header = words(
        "structure", name, variable_binders(structure_variables(structure), context), "where"
    )
    lines = [header, *indented([*fields, *_deriving(structure, structure.has_default)])]
    return command(
        structure.origin,
        lines + ["", f"attribute [instance] {' '.join(decisions)}"] * bool(decisions),
    )


def _variant(variant: Variant, names: Names) -> str:
    context = _context(variant, names)
    cases = [
        words("|", names.case(variant, case), f"(value : {context.type(t).text})" if t else "")
        for case, t in variant.cases.items()
    ]
    lines = [f"inductive {names.of(variant)} where", *indented([*cases, *_deriving(variant, True)])]
    return command(variant.origin, lines)


def _deriving(datatype: Datatype, has_default: bool) -> list[str]:
    classes = ["DecidableEq"] * has_value_equality(datatype.type) + ["Inhabited"] * has_default
    return [f"deriving {', '.join(classes)}"] * bool(classes and not datatype.cycle)


def _accessors(variant: Variant, names: Names) -> Iterator[str]:
    """``isinstance`` for each member of a union, and the value as that member."""
    context, whole = _context(variant, names), names.of(variant)
    union = context.type(variant.type).text
    for case, t in ((case, t) for case, t in variant.cases.items() if t):
        for word, result, held, given, other in [
            ("is", "Bool", "_", "true", "false"),
            ("as", context.type(t).text, "value", "value", "default"),
        ]:
            name = f"{whole}.{names.accessor(variant, case, word)}"
            arms = [f"| .{names.case(variant, case)} {held} => {given}", f"| _ => {other}"]
            yield "\n".join([f"@[simp, grind] def {name} : {union} → {result}", *indented(arms)])


def _cases(t: Type, names: Names) -> _Cases:
    match t:
        case ty.StructureType(cls):
            fields = names.structures[cls].fields.values()
            return [
                (".mk", [ty.substitute(x, ty.bindings_of(t)) for x in fields if not is_static(x)])
            ]
        case ty.UnionType():
            own = names.variants[t]
            return [
                (f".{names.case(own, case)}", [x] if x else []) for case, x in own.cases.items()
            ]
        case ty.OptionType(value):
            return [(".none", []), (".some", [value])]
        case ty.ListType(item):
            return [(".nil", []), (".cons", [item, t])]
        case ty.TupleType((first, second, *rest)):
            return [(".mk", [first, ty.TupleType((second, *rest)) if rest else second])]
        case ty.DictType(key, value):
            return [(".mk", [ty.ListType(ty.TupleType((key, value)), ty.Listing.LIST)])]
    return []


def _is_recursive(t: Type, group: Sequence[object]) -> bool:
    own = [getattr(getattr(d, "type", None), "cls", getattr(d, "type", None)) for d in group]
    return any(getattr(part, "cls", part) in own for part in ty.within(t))


def _instances(datatype: Datatype, context: Context, lean_class: str) -> str:
    variables = structure_variables(datatype) if isinstance(datatype, Structure) else []
    named = (context.type(v).text for v in variables)
    return " ".join(f"{{{v} : Type}} [{lean_class} {v}]" for v in named)


def _inhabited(datatype: Datatype, names: Names) -> str:
    def least(t: Type, around: tuple[Type, ...]) -> str | None:
        if not _is_recursive(t, datatype.cycle) or isinstance(t, ty.DictType):
            return "default"
        for constructor, parts in () if t in around else _cases(t, names):
            values = [least(part, (*around, t)) for part in parts]
            if all(values):
                return f"({words(constructor, *map(str, values))})"
        return None

    context, value = _context(datatype, names), least(datatype.type, ())
    head = words("instance", _instances(datatype, context, "Inhabited"))
    return f"{head} : Inhabited {context.type(datatype.type).at(ATOM)} := ⟨{value}⟩" * bool(value)


def _equality(group: Sequence[Datatype], names: Names) -> Iterator[str]:
    """Equality, decided constructor by constructor, for each type on the way round."""
    types: list[Type] = [d.type for d in group]
    for t in types:
        inner = (x for _, parts in _cases(t, names) for x in parts if _is_recursive(x, group))
        types += [x for x in dict.fromkeys(inner) if x not in types]
    context = _context(group[0], names)
    binders, decides = _instances(group[0], context, "DecidableEq"), f"{names.of(group[0])}.decEq"
    yield "mutual"
    for k, t in enumerate(types):
        cases, lines = _cases(t, names), []
        for constructor, parts in cases:
            a, b = ([f"{side}{j}" for j in range(len(parts))] for side in "ab")
            known = [
                f"have := {decides}{types.index(x)} {a[j]} {b[j]}"
                for j, x in enumerate(parts)
                if x in types
            ]
            same = " ∧ ".join(map("{} = {}".format, a, b)) or "True"
            lines.append(f"| {words(constructor, *a)}, {words(constructor, *b)} =>")
            lines += indented([*known, f"decidable_of_iff ({same}) (by simp)"])
            lines += (
                f"| {constructor} .., {other} .. => isFalse nofun"
                for other, _ in cases
                if other != constructor
            )
        head = words(
            "def", f"{decides}{k}", binders, f": (a b : {context.type(t).text}) → Decidable (a = b)"
        )
        yield "\n".join([head, *indented(lines), "termination_by structural a => a"])
    yield "end"
    for k, datatype in enumerate(group):
        shown = context.type(datatype.type).at(ATOM)
        yield f"{words('instance', binders)} : DecidableEq {shown} := {decides}{k}"
