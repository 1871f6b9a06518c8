"""Declarations as Lean commands."""

from bowsim.core import types as ty
from bowsim.core.types import BOOL, PROPOSITION, TEXT, Type
from bowsim.ir import tree as ir
from bowsim.ir.tree import Declaration, Expr, Function, Origin, Role, Structure
from bowsim.ir.typerules import has_value_equality, is_predicate, is_static, vector_shape
from bowsim.lean.print.context import (
    ARROW,
    IFF,
    Context,
    binders,
    decidable,
    slot_name,
    slots,
    structure_variables,
    variable_binders,
)
from bowsim.lean.print.names import Names
from bowsim.lean.print.terms import Printer
from bowsim.lean.print.text import WIDTH, comment, wrap

_INDENT = "  "


def declaration_text(declaration: Declaration, names: Names) -> str:
    """The Lean commands for one declaration, with their doc comments."""
    if isinstance(declaration, Structure):
        return _structure(declaration, names)
    bound = (e.name for e in ir.walk(declaration.body) if isinstance(e, ir.Local))
    context = Context(names, declaration.parameters, locals_=bound, within=declaration)
    commands = [_function(declaration, Printer(context))]
    if declaration.result == PROPOSITION:
        commands.append(_decision(declaration, context))
    if declaration.role is Role.CONTRACTS and declaration.owner:
        commands.append(_bundle(declaration, declaration.owner, context))
    return "\n\n".join(commands)


def _doc(origin: Origin, text: str | None = None) -> str:
    python = f"Python: `{origin.module}.{origin.name}`."
    source = f"{origin.source}. " if origin.source else ""
    return comment(f"{text or origin.doc}\n\n{source}{python}".strip())


def _command(doc: str, lines: list[str]) -> str:
    return "\n".join([doc, *map(wrap, lines)])


def _words(*words: str) -> str:
    return " ".join(filter(None, words))


def _structure(structure: Structure, names: Names) -> str:
    variables = structure_variables(structure)
    context = Context(names, structure.fields, variables, within=structure)
    name = names.of(structure)
    lines = [_words("structure", name, variable_binders(variables, context), "where")]
    decisions = []
    for field, t in structure.fields.items():
        if isinstance(t, ty.TypeType):
            lines.append(f"{_INDENT}{context.local(field)} : Type")
        elif not is_static(t):
            lines.append(f"{_INDENT}{context.local(field)} : {context.type(t).text}")
        if is_predicate(t):
            decision = names.decision(structure, field)
            lines.append(f"{_INDENT}{decision} : {decidable(context.local(field), t)}")
            decisions.append(f"{name}.{decision}")
    has_equality = has_value_equality(structure.type)
    if classes := ["DecidableEq"] * has_equality + ["Inhabited"] * structure.has_default:
        lines.append(f"{_INDENT}deriving {', '.join(classes)}")
    if decisions:
        lines += ["", f"attribute [instance] {' '.join(decisions)}"]
    return _command(_doc(structure.origin), lines)


def _bundle(contracts: Function, structure: Structure, context: Context) -> str:
    """The data and its contracts as one type, which nothing that breaks a contract inhabits."""
    names = context.names
    header = binders(contracts, context, variables_only=True)
    data = context.type(structure.type).text
    lines = [
        _words("structure", names.bundle(structure), header, f"extends toData : {data} where"),
        f"{_INDENT}contracts : toData.{names.member(contracts)}",
    ]
    text = f"`{names.of(structure)}`, together with a proof of its contracts."
    return _command(_doc(structure.origin, text), lines)


def _function(function: Function, printer: Printer) -> str:
    context = printer.context
    name, header = context.names.of(function), binders(function, context)
    result = context.type(function.result).text
    doc = _doc(function.origin)
    if function.body is None:
        value = _placeholder(function.result, context)
        return _command(doc, [_words("opaque", name, header, f": {result} := {value}")])
    if isinstance(function.result, ty.TypeType):
        return _command(doc, [_words("abbrev", name, header, f": Type := {result}")])
    if function.role is Role.CLAIM:
        lines = [f"def {name} : Prop :=", *[f"{_INDENT}∀ {header},"] * bool(header)]
        return _command(doc, lines + _indented(_block(function.body, printer), len(lines)))
    if function.role is Role.CONTRACTS:
        doc = comment(f"The contracts of `{function.origin.name}`, and of its parts.")
    lines = [_words("def", name, header, f": {result} :=")]
    return _command(doc, lines + _indented(_block(function.body, printer)))


def _decision(function: Function, context: Context) -> str:
    name = context.names.of(function)
    call = _words(name, *(slot_name(slot, context) for slot in slots(function.parameters)))
    goal = f"Decidable ({call})" if call != name else f"Decidable {name}"
    header = _words("instance", f"{name}.decidable", binders(function, context), f": {goal} := by")
    return f"{wrap(header)}\n{_INDENT}unfold {name}; infer_instance"


def _placeholder(t: Type, context: Context) -> str:
    """Some value of t. ``opaque`` needs one to be sound, and then hides it from every proof."""
    if shape := vector_shape(t):
        return f"Bowsim.vec _ fun _ => {_placeholder(shape[1], context)}"
    if isinstance(t, ty.TupleType):
        return f"({', '.join(_placeholder(part, context) for part in t.items)})"
    if isinstance(t, ty.ListType):
        return "[]"
    return "false" if t == BOOL else '""' if t == TEXT else "0"


def _indented(lines: list[str], depth: int = 1) -> list[str]:
    return [_INDENT * depth + line for line in lines]


def _is_long(e: Expr, printer: Printer) -> bool:
    """Whether e reads better on lines of its own."""
    if isinstance(e, ir.Lambda):
        return (
            bool(e.parameters)
            and isinstance(e.body, ir.Let | ir.Choice)
            and _is_long(e.body, printer)
        )
    if isinstance(e, ir.Choice):
        return len(printer.term(e).text) > WIDTH - 20 or isinstance(e.otherwise, ir.Let | ir.Choice)
    return isinstance(e, ir.Let | ir.Premise | ir.Build)


def _block(e: Expr, printer: Printer) -> list[str]:
    """An expression as lines: one for each name, premise, branch or field."""
    lines: list[str] = []
    after_arrow = False

    def add(line: str) -> None:
        if lines and not after_arrow and line.startswith("-"):
            lines[-1] += ";"  # or Lean would subtract this line from the value above it
        lines.append(line)

    while isinstance(e, ir.Let | ir.Premise):
        if isinstance(e, ir.Premise):
            add(f"{printer.term(e.condition).at(ARROW + 1)} →")
        elif isinstance(e.value, ir.Lambda) and _is_long(e.value, printer):
            kind = printer.context.type(e.value.type).text
            lines += _named(f"let {printer.term(e.variable).text} : {kind}", e.value, printer)
        else:
            lines.append(printer.binding(e))
        after_arrow, e = isinstance(e, ir.Premise), e.body
    if isinstance(e, ir.Choice) and _is_long(e, printer):
        then, otherwise = _block(e.then, printer), _block(e.otherwise, printer)
        lines += [f"if {printer.term(e.condition).text} then", *_indented(then)]
        if isinstance(e.otherwise, ir.Choice):
            return [*lines, f"else {otherwise[0]}", *otherwise[1:]]
        return [*lines, "else", *_indented(otherwise)]
    if isinstance(e, ir.Build) and printer.fields(e):
        return lines + _instance(e, printer)
    last = printer.term(e)
    # Lean reads `p → a ↔ b` as `(p → a) ↔ b`.
    add(last.at(ARROW) if after_arrow and last.level == IFF else last.text)
    return lines


def _named(name: str, function: ir.Lambda, printer: Printer) -> list[str]:
    opening = printer.opening(function, annotated=False)
    return [f"{name} := {opening}", *_indented(_block(function.body, printer))]


def _instance(e: ir.Build, printer: Printer) -> list[str]:
    long = {
        printer.names.field(e.structure, name): value
        for name, value in zip(e.structure.fields, e.values, strict=True)
        if isinstance(value, ir.Lambda) and _is_long(value, printer)
    }
    lines = []
    for name, value in printer.fields(e):
        lines += _named(name, long[name], printer) if name in long else [f"{name} := {value.text}"]
    lines = [f"{{ {lines[0]}", *_indented(lines[1:])]
    return [*lines[:-1], f"{lines[-1]} }}"]
