"""Declarations as Lean commands."""

from collections.abc import Sequence

from bowsim.core import types as ty
from bowsim.core.types import BOOL, PROPOSITION, TEXT, Type
from bowsim.ir import tree as ir
from bowsim.ir.builtins import op
from bowsim.ir.tree import Declaration, Expr, Function, Role, Structure
from bowsim.ir.typerules import vector_shape
from bowsim.lean.print.blocks import do_lines
from bowsim.lean.print.context import ARROW, IFF, Context, binders, slot_name, slots
from bowsim.lean.print.datatypes import datatypes_text
from bowsim.lean.print.names import Names
from bowsim.lean.print.terms import TermPrinter
from bowsim.lean.print.text import WIDTH, command, comment, indented, words, wrap

_INDENT = "  "


def declaration_text(declaration: Declaration, names: Names) -> str:
    """The Lean commands for one declaration, and for any that are defined together with it."""
    group: Sequence[Declaration] = declaration.cycle or [declaration]
    if not isinstance(declaration, Function):
        return datatypes_text([d for d in group if not isinstance(d, Function)], names)
    functions, commands = [d for d in group if isinstance(d, Function)], list[str]()
    if declaration.body or not declaration.run:
        printer = _printer(declaration, declaration.body, names)
        commands.append(_function(declaration, printer))
        if declaration.result == PROPOSITION:
            commands.append(_decision(declaration, printer.context))
        if declaration.role is Role.CONTRACTS and declaration.owner:
            commands.append(_bundle(declaration, declaration.owner, printer.context))
    runs = [_run(f, f.run, names) for f in functions if f.run]
    commands += ["mutual", *runs, "end"] if runs[1:] else runs
    commands += (_specification(f, f.specification, names) for f in functions if f.specification)
    return "\n\n".join(commands)


def _printer(function: Function, tree: Expr | None, names: Names) -> TermPrinter:
    bound = (e.name for e in ir.walk(tree) if isinstance(e, ir.Local))
    return TermPrinter(Context(names, function.parameters, locals_=bound, within=function))


def _run(function: Function, run: ir.DoBlock, names: Names) -> str:
    printer = _printer(function, run, names)
    header, result = binders(function, printer.context, of_run=True), printer.context.type(run.type)
    lines = [words("def", names.run(function), header, f": {result.text} := do")]
    lines += [
        *indented(do_lines(run.statements, printer)),
        *["partial_fixpoint"] * function.is_recursive,
    ]
    if function.body:
        return command(
            function.origin, lines, f"`{names.of(function)}` as Python runs it, which may raise."
        )
    if function.role is Role.CHECKER:
        return command(function.origin, lines, "Raises as building this instance does.")
    changed = " and ".join(f"`{printer.context.local(name)}`" for name in function.outputs)
    note = f"It gives {'its result, and then ' * function.gives_result}the new value of {changed}."
    return command(
        function.origin, lines, f"{function.origin.doc}\n\n{note * bool(changed)}".strip()
    )


def _specification(goal: Function, statement: Expr, names: Names) -> str:
    printer = _printer(goal, statement, names)
    header = binders(goal, printer.context, of_run=True, is_claim=True)
    lines = [
        f"def {names.returns(goal) or names.statement(goal)} : Prop :=",
        *[f"{_INDENT}∀ {header},"] * bool(header),
    ]
    text = (
        "As Python runs it, the claim returns True."
        if goal.role is Role.CLAIM
        else (f"Under its preconditions `{names.of(goal)}` returns, and meets its postconditions.")
    )
    return command(goal.origin, lines + indented(_block(statement, printer), len(lines)), text)


def _bundle(contracts: Function, structure: Structure, context: Context) -> str:
    """The data and its contracts as one type, which nothing that breaks a contract inhabits."""
    names = context.names
    header = binders(contracts, context, variables_only=True)
    data = context.type(structure.type).text
    lines = [
        words("structure", names.bundle(structure), header, f"extends toData : {data} where"),
        f"{_INDENT}contracts : toData.{names.member(contracts)}",
    ]
    text = f"`{names.of(structure)}`, together with a proof of its contracts."
    return command(structure.origin, lines, text)


def _function(function: Function, printer: TermPrinter) -> str:
    context = printer.context
    name, header = context.names.of(function), binders(function, context)
    result = context.type(function.result).text
    if function.body is None:
        value = _placeholder(function.result, context)
        return command(function.origin, [words("opaque", name, header, f": {result} := {value}")])
    if isinstance(function.result, ty.TypeType):
        return command(function.origin, [words("abbrev", name, header, f": Type := {result}")])
    if function.role is Role.CLAIM:
        lines = [f"def {name} : Prop :=", *[f"{_INDENT}∀ {header},"] * bool(header)]
        return command(
            function.origin, lines + indented(_block(function.body, printer), len(lines))
        )
    lines = [
        words("def", name, header, f": {result} :="),
        *indented(_block(function.body, printer)),
    ]
    if function.role is Role.CONTRACTS:
        doc = comment(f"The contracts of `{function.origin.name}`, and of its parts.")
        return "\n".join([doc, *map(wrap, lines)])
    return command(function.origin, lines)


def _decision(function: Function, context: Context) -> str:
    name = context.names.of(function)
    call = words(name, *(slot_name(slot, context) for slot in slots(function.parameters)))
    goal = f"Decidable ({call})" if call != name else f"Decidable {name}"
    header = words("instance", f"{name}.decidable", binders(function, context), f": {goal} := by")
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


def _is_long(e: Expr, printer: TermPrinter) -> bool:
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


def _block(e: Expr, printer: TermPrinter) -> list[str]:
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
        lines += [f"if {printer.term(e.condition).text} then", *indented(then)]
        if isinstance(e.otherwise, ir.Choice):
            return [*lines, f"else {otherwise[0]}", *otherwise[1:]]
        return [*lines, "else", *indented(otherwise)]
    if isinstance(e, ir.Build) and printer.fields(e):
        return lines + _instance(e, printer)
    match e:
        case ir.Operation(_, op.HOLDS, (ir.DoBlock(_, body),)) if body[1:] or not isinstance(
            body[0], ir.Return
        ):
            return [*lines, "Py.Holds do", *indented(do_lines(body, printer))]
        case ir.Operation(_, op.ENSURES, (ir.DoBlock(_, body), post)) if body[1:] or not isinstance(
            body[0], ir.Return
        ):
            return [
                *lines,
                f"Py.Ensures (α := Prop) (post := {printer.term(post).text}) do",
                *indented(do_lines(body, printer)),
            ]
    last = printer.term(e)
    # Lean reads `p → a ↔ b` as `(p → a) ↔ b`.
    add(last.at(ARROW) if after_arrow and last.level == IFF else last.text)
    return lines


def _named(name: str, function: ir.Lambda, printer: TermPrinter) -> list[str]:
    opening = printer.opening(function, annotated=False)
    return [f"{name} := {opening}", *indented(_block(function.body, printer))]


def _instance(e: ir.Build, printer: TermPrinter) -> list[str]:
    long = {
        printer.names.field(e.structure, name): value
        for name, value in zip(e.structure.fields, e.values, strict=True)
        if isinstance(value, ir.Lambda) and _is_long(value, printer)
    }
    lines = []
    for name, value in printer.fields(e):
        lines += _named(name, long[name], printer) if name in long else [f"{name} := {value.text}"]
    lines = [f"{{ {lines[0]}", *indented(lines[1:])]
    return [*lines[:-1], f"{lines[-1]} }}"]
