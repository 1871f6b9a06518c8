"""A program as Lean modules: one for each Python module that it draws on."""

import inspect
import sys
from collections.abc import Iterable
from itertools import groupby

from bowsim.ir.tree import Declaration, Program
from bowsim.lean.print.declarations import declaration_text
from bowsim.lean.print.names import LIBRARY, Names, needs_runtime
from bowsim.lean.print.text import comment
from bowsim.lean.sources import PRELUDE, PY, Module

# A faithful translation keeps unused parameters, and deciding a long proposition takes room.
OPTIONS = "set_option linter.unusedVariables false\nset_option synthInstance.maxSize 4096"


def spec_modules(program: Program, names: Names) -> dict[str, Module]:
    """The module of each group of declarations, by its Lean name."""
    grouped: dict[str, list[Declaration]] = {}
    for declaration in program.declarations:
        grouped.setdefault(names.module(declaration), []).append(declaration)
    return {name: _module(name, group, names) for name, group in sorted(grouped.items())}


def namespaced(declarations: Iterable[Declaration], names: Names) -> str:
    """Declarations in order, each in its namespace."""
    parts = []
    for home, run in groupby(declarations, names.home):
        opening, closing = namespace_lines(home)
        parts += [
            opening,
            *(declaration_text(d, names) for d in run if d.cycle[:1] in ((), (d,))),
            closing,
        ]
    return "\n\n".join(parts)


def namespace_lines(home: str) -> tuple[str, str]:
    """What opens a namespace in which the library's names are known, and what closes it."""
    return f"namespace {home}" + f"\nopen {LIBRARY}" * (home != LIBRARY), f"end {home}"


def _module(name: str, declarations: list[Declaration], names: Names) -> Module:
    used = {names.module(other) for d in declarations for other in d.uses} - {name}
    python = declarations[0].origin.module
    about = inspect.cleandoc(getattr(sys.modules.get(python), "__doc__", None) or "")
    parts = [
        comment(f"# `{python}`\n\n{about}", "/-!"),
        OPTIONS,
        namespaced(_in_source_order(declarations), names),
    ]
    runtime = [PY] * any(map(needs_runtime, declarations))
    return Module.of([*(used or [PRELUDE]), *runtime], *parts)


def _in_source_order(declarations: list[Declaration]) -> list[Declaration]:
    """As the Python has them, but each after what it uses, whichever module asked for it first."""
    ordered: dict[Declaration, None] = {}

    def place(declaration: Declaration) -> None:
        if declaration in declarations and declaration not in ordered:
            group = declaration.cycle or (declaration,)
            for used in (used for own in group for used in own.uses if used not in group):
                place(used)
            ordered.update(dict.fromkeys(group))

    for declaration in sorted(declarations, key=lambda d: d.origin.line):
        place(declaration)
    return list(ordered)
