"""Asks Lean whether an exported function gives, on the same arguments, what Python gave."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bowsim.core import types as ty
from bowsim.core.types import BOOL, PROPOSITION, STATEMENT
from bowsim.ir.builtins import op
from bowsim.ir.tree import Apply, Item, Literal, Local, Operation, Project
from bowsim.ir.typerules import holds_functions, is_static, vector_shape
from bowsim.ir.values import call_tree, value_tree
from bowsim.lean.modules import OPTIONS, namespaced
from bowsim.lean.print.context import Context
from bowsim.lean.print.names import Names, needs_runtime
from bowsim.lean.print.terms import TermPrinter
from bowsim.lean.sources import PY
from bowsim.lean.toolchain import LeanBuildError, run_lake
from bowsim.numbers.formats import FloatFormat
from bowsim.testing.hints import Hints
from bowsim.testing.scalars import Scalars
from bowsim.testing.sources import Seeded
from bowsim.testing.values import Ranges, Sampler

_POINTS = 2
_FLOAT_ROW = re.compile(r"vecOf \d+ \[\(FloatFormat[^][]*\]")


@dataclass
class Case:
    """A declaration, its arguments by name, and what Python returned."""

    function: object
    arguments: dict
    result: object

    def __repr__(self):
        return f"{self.function.origin.name}(**{self.arguments!r}) is {self.result!r} in Python"


def _format_in(t):
    fixed = (FloatFormat(x.p, x.q) for x in ty.within(t) if isinstance(x, ty.FixedFormat))
    return next(fixed, None)


def equations(program, tree, value):
    """Propositions that hold if the tree has this value. A function is compared at some points."""
    t = tree.type
    if is_static(t) or t == STATEMENT:
        return
    if t == PROPOSITION:
        yield tree if value else Operation(t, op.NOT, (tree,))
    elif not holds_functions(t):
        yield Operation(PROPOSITION, op.EQUAL, (tree, value_tree(program, value, t)))
    elif isinstance(t, ty.FunctionType):
        for seed in range(_POINTS):
            values = Sampler(Scalars(Seeded(seed), Hints()), Ranges(format=_format_in(t)))
            point = [values.of(BOOL if x == PROPOSITION else x) for x in t.inputs]
            trees = (value_tree(program, x, own) for x, own in zip(point, t.inputs, strict=True))
            yield from equations(program, Apply(t.output, tree, tuple(trees)), value(*point))
    elif isinstance(t, ty.TupleType):
        for place, own in enumerate(t.items):
            yield from equations(program, Item(own, tree, place), value[place])
    elif shape := vector_shape(t):
        for i, entry in enumerate(value):
            index = Literal(ty.IndexType(shape[0]), i)
            yield from equations(program, Apply(shape[1], tree, (index,)), entry)
    else:
        structure = program.find(t.cls)
        for name, own in structure.fields.items():
            part = Project(ty.substitute(own, ty.bindings_of(t)), tree, structure, name)
            yield from equations(program, part, getattr(value, name))


def proposition(program, names, case):
    """Lean for "the call has Python's result". Raises ``NoTermError`` if it cannot be written."""
    call = call_tree(program, case.function, case.arguments)
    printer = TermPrinter(Context(names, {}))
    if call.type == PROPOSITION or not holds_functions(call.type):
        return printer.term(next(equations(program, call, case.result))).text
    result = Local(call.type, "result")
    parts = [printer.term(e).at(36) for e in equations(program, result, case.result)]
    return f"let {printer.term(result).text} := {printer.term(call).text}; {' ∧ '.join(parts)}"


def _with_rows_named(commands):
    """Lean's time grows faster than a literal does, so each row of floats gets a definition."""
    rows = {}

    def name(row):
        return rows.setdefault(row[0], f"floats{len(rows)}")

    commands = [_FLOAT_ROW.sub(name, command) for command in commands]
    return [*(f"def {name} := {row}" for row, name in rows.items()), *commands]


def run_lean(package, program, commands):
    """Lean's output on the program's own declarations and then these commands, one a line."""
    own = [d for d in program.declarations if not d.origin.in_library]
    runtime = [f"import {PY}"] * any(map(needs_runtime, own))
    head = ["import Bowsim.Spec", *runtime, OPTIONS, namespaced(own, Names(program))]
    head += ["namespace User\nopen Bowsim\nset_option maxRecDepth 100000"]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "Cases.lean")
        file.write_text(text := "\n".join([*head, *_with_rows_named(commands), ""]), "utf-8")
        try:
            return run_lake(package, "env", "lean", "-DwarningAsError=true", str(file))
        except LeanBuildError as error:
            lines = text.split("\n")
            errors = re.findall(
                r"Cases.lean:(\d+):\d+: (error(?!: Abort).*(?:\n(?!/).*){,9})", error.output
            )
            shown = (f"{said}\nat {n}: {lines[int(n) - 1][:600]}" for n, said in errors[:10])
            raise AssertionError("\n\n".join(shown) or error.output[-2000:]) from None


def disagreements(package, program, cases):
    """The cases on which Lean's value is not Python's."""
    names = Names(program)
    commands = [f"#eval decide ({proposition(program, names, case)})" for case in cases]
    answers = run_lean(package, program, commands).split()
    assert len(answers) == len(cases) and set(answers) <= {"true", "false"}, answers
    return [case for case, answer in zip(cases, answers, strict=True) if answer == "false"]
