"""Statements as the lines of a ``do`` block."""

from typing import assert_never

from bowsim.core import types as ty
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir.tree import Expr, Statements
from bowsim.lean.print.context import APPLY, Term, apply
from bowsim.lean.print.terms import TermPrinter, error_term, shows_type
from bowsim.lean.print.text import indented

_UNIT = co.tuple_of([])


def do_lines(statements: Statements, printer: TermPrinter) -> list[str]:
    """The lines of a whole ``do`` block, which falls off its end where Python returns None."""
    *earlier, last = statements
    is_implied = last == ir.Return(_UNIT) and earlier and not isinstance(earlier[-1], ir.Declare)
    return _lines(tuple(earlier) if is_implied else statements, printer, is_last=True)


def _lines(statements: Statements, printer: TermPrinter, is_last: bool = False) -> list[str]:
    lines = [
        line
        for statement in statements
        for line in _statement(statement, printer, is_last and statement is statements[-1])
    ]
    is_open = not statements or isinstance(statements[-1], ir.Declare)
    return [*lines, *["pure ()"] * is_open]


def _statement(node: ir.Statement, printer: TermPrinter, is_last: bool) -> list[str]:
    """``is_last`` says that the value of this statement is that of the whole block."""

    def block(statements: Statements, is_last: bool = False) -> list[str]:
        return indented(_lines(statements, printer, is_last))

    def located(action: Term) -> list[str]:
        return [printer.located(action, node.span).text]

    marker = located(Term("pure ()", APPLY)) * printer.names.located
    match node:
        case ir.Declare(target, value, mutable):
            return _declaration(target, value, mutable, printer)
        case ir.Assign(ir.Local(name="_"), value) | ir.Evaluate(value):
            if not isinstance(value, ir.Bind):
                return [f"let _ := {printer.typed(value).text}"]
            is_unit = value.type == _UNIT.type
            return [printer.action(value).text if is_unit else f"let _ {_given(value, printer)}"]
        case ir.Assign(target, value):
            return [f"{printer.term(target).text} {_given(value, printer)}"]
        case ir.If(condition, then, otherwise):
            lines = [f"if {printer.condition(condition).text} then", *block(then, is_last)]
            if len(otherwise) == 1 and isinstance(otherwise[0], ir.If):
                first, *rest = _statement(otherwise[0], printer, is_last)
                return [*lines, f"else {first}", *rest]
            return [*lines, "else", *block(otherwise, is_last)] if otherwise else lines
        case ir.For(target, source, body):
            head = f"for {printer.term(target).text} in {printer.typed(source).at(1)} do"
            return [*marker, head, *block(body)]
        case ir.While(condition, body):
            test = "true" if condition == co.TRUE else printer.condition(condition).at(1)
            return [*marker, f"while {test} do", *block(body)]
        case ir.Jump(leaves):
            return ["break" if leaves else "continue"]
        case ir.Try(body, handlers):
            error = printer.context.local("<error>")
            lines = ["try", *block(body), f"catch {error} =>", f"  match {error} with"]
            for handler in handlers:
                cases = " | ".join(error_term(x).text for x in handler.errors)
                lines += indented([f"| {cases} =>", *block(handler.body)])
            return [*lines, f"  | _ => throw {error}"]
        case ir.Return(ir.Bind() as value) if is_last:
            return [printer.action(value).text]
        case ir.Return(value):
            return [f"return {printer.term(value).text}"]
        case ir.Raise(cls):
            thrown = error_term(cls) if cls else Term(printer.context.local("<error>"))
            return located(apply("throw", thrown))
        case ir.Assert(condition):
            return located(apply("Py.check", printer.term(condition)))
        case ir.Contract(promise, value):
            return located(apply(f"Py.{promise.value}", printer.term(value)))
        case ir.Assume():
            raise AssertionError("a pass before this one leaves none")
    assert_never(node)


def _declaration(target: Expr, value: Expr, mutable: bool, printer: TermPrinter) -> list[str]:
    head = f"let{' mut' * mutable} {printer.term(target).text}"
    if not isinstance(target, ir.Local):
        is_run = isinstance(value, ir.Bind)
        return [f"{head} {_given(value, printer) if is_run else ':= ' + printer.typed(value).text}"]
    if isinstance(value, ir.Convert) and isinstance(value.value.type, ty.ListType):
        value = value.value if isinstance(value.type, ty.ListType) else value
    if mutable or not shows_type(value):
        head += f" : {printer.context.type(target.type).text}"
    if isinstance(value, ir.Lambda) and isinstance(value.body, ir.DoBlock):
        opening = f" {printer.opening(value, annotated=False)}" * bool(value.parameters)
        return [f"{head} :={opening} do", *indented(do_lines(value.body.statements, printer))]
    return [f"{head} {_given(value, printer)}"]


def _given(value: Expr, printer: TermPrinter) -> str:
    if isinstance(value, ir.Bind):  # After an arrow, Lean would read `if` or `do` as a statement.
        return f"← {printer.action(value).at(1)}"
    return f":= {printer.term(value).text}"
