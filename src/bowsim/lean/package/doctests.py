"""Doctests as checks in Lean, so that building a package tests its translation.

A check holds Lean to what Python did in an example, and not to the output written under it.
"""

import os
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from bowsim.core import types as ty
from bowsim.core.errors import BowsimError
from bowsim.core.matching import class_of
from bowsim.core.signatures import fields_of
from bowsim.core.types import PROPOSITION, Type
from bowsim.ir.builtins.row import Builtin
from bowsim.ir.coercions import negation
from bowsim.ir.tree import (
    Declaration,
    Function,
    Operation,
    Origin,
    Program,
    Raise,
    Role,
    Unmodelled,
    walk,
)
from bowsim.ir.typerules import has_value_equality, stored_within
from bowsim.ir.values import NoTermError, call_tree, value_tree
from bowsim.lean.modules import OPTIONS, namespace_lines
from bowsim.lean.package.recording import SECONDS, Observation, TooLong, examples_of, record
from bowsim.lean.print.context import RELATION, Context, Term, apply, infix
from bowsim.lean.print.names import Names
from bowsim.lean.print.terms import TermPrinter, error_term
from bowsim.lean.print.text import comment, wrap
from bowsim.lean.sources import PY, Module
from bowsim.passes.effects import may_change
from bowsim.passes.lowering.actions import run_type

MOST_CALLS = 200
"""Of one example."""
LONGEST = 20_000
"""The characters of one check."""


@dataclass(frozen=True)
class Check:
    """One call in an example: the propositions that say what Python did, or why there are none."""

    function: str
    example: str
    propositions: tuple[str, ...] = ()
    skipped: str = ""


def doctest_checks(program: Program, names: Names) -> list[Check]:
    """Run the examples in the docstrings of the user's declarations."""
    own = [d for d in program.declarations if not d.origin.in_library]
    own = [d for d in own if callable(d.origin.target)]  # doctest reads no inner function
    roles = Role.DEFINITION, Role.METHOD
    called = [d for d in own if isinstance(d, Function) and d.role in roles]

    def describe(seen: Observation) -> tuple[list[str], str]:
        try:
            return propositions(program, names, seen), ""
        except Exception as error:  # an example may pass anything at all
            return [], str(error)

    def checks(origin: Origin) -> Iterator[Check]:
        try:
            examples = examples_of(origin)
        except ValueError:
            yield Check(origin.qualified, "", skipped="doctest cannot read the docstring")
            return
        if not hasattr(os, "fork"):
            yield Check(origin.qualified, "", skipped="this system cannot fork a process")
            return
        for example, calls in zip(examples, record(origin, called, describe), strict=True):
            if calls is None:
                calls = [([], f"it, or an example before it, crashed or ran for {SECONDS} s")]
            if len(calls) > MOST_CALLS:
                calls[MOST_CALLS:] = [([], f"the calls after the first {MOST_CALLS}")]
            for found, reason in calls:
                yield Check(origin.qualified, example.source.strip(), tuple(found), reason)

    origins = {d.origin.qualified: d.origin for d in own if ">>>" in d.origin.doc}
    return list(dict.fromkeys(check for origin in origins.values() for check in checks(origin)))


def doctests_module(checks: list[Check], names: Names) -> Module:
    """The checks as one module, each under its example."""
    lines, last = [], Check("", "")
    for check in checks:
        if check.function != last.function:
            lines += ["", comment(f"## `{check.function}`", "/-!"), ""]
        if (check.function, check.example) != (last.function, last.example) and check.example:
            lines += _remark(f">>> {check.example}")
        lines += [wrap(f"#guard {proposition}") for proposition in check.propositions]
        lines += _remark(f"Skipped: {check.skipped}") if check.skipped else []
        last = check
    about = (
        "/-!\n# Doctests\n\nEach check says what Python did when the example above it was run.\n-/"
    )
    opening, closing = namespace_lines(names.namespace)
    options = f"{OPTIONS}\nset_option maxRecDepth {LONGEST}"
    body = "\n".join(lines).strip()
    return Module.of(
        [f"{names.namespace}.Spec", *[PY] * ("Py." in body)], about, options, opening, body, closing
    )


def skip_warnings(checks: list[Check]) -> list[str]:
    """A line for each docstring that has calls with no check."""
    reasons: dict[str, list[str]] = {}
    for check in filter(lambda check: check.skipped, checks):
        reasons.setdefault(check.function, []).append(check.skipped)
    return [
        f"{len(found)} of the doctest calls in {name} {'is' if len(found) == 1 else 'are'} not "
        f"checked in Lean: {'; '.join(dict.fromkeys(found))}"
        for name, found in reasons.items()
    ]


def _remark(text: str) -> list[str]:
    lines = ("".join(c if c.isprintable() else " " for c in line) for line in text.split("\n"))
    return [f"-- {line}".rstrip() for line in lines]


def propositions(program: Program, names: Names, seen: Observation) -> list[str]:
    """What Lean must find true to agree with a call. Raises ``NoTermError`` if it cannot say."""
    function, used = seen.function, _reached(seen.function)
    _require_fit(seen.before, function.parameters)
    if isinstance(seen.error, TooLong | RecursionError | MemoryError):
        raise NoTermError("the call is too long to run")
    if isinstance(seen.error, BowsimError) or (seen.error and function.unchecked):
        raise NoTermError(f"it raises {type(seen.error).__name__} in a check that Lean lacks")
    if any(f.role is Role.OPAQUE for f in used):
        raise NoTermError("Lean cannot run an opaque definition")
    if any(may_change(f.statements) for f in used) and _repeats(seen.before, set()):
        raise NoTermError("the arguments hold one object twice")
    call = call_tree(program, function, seen.before)
    _require_fit(
        seen.before, dict(zip(function.parameters, (x.type for x in call.arguments), strict=True))
    )
    printer, found = TermPrinter(Context(names, {})), []

    def value(python: Any, t: Type) -> Term:
        return printer.term(value_tree(program, python, t))

    if not seen.error:
        _require_fit({"the result": seen.result}, {"the result": call.type})
    if function.body is not None and not seen.error:
        if call.type == PROPOSITION:
            found.append(printer.term(call if seen.result else negation(call)).text)
        else:
            found.append(_equation(printer.term(call), value(seen.result, call.type), call.type))
    if function.run is not None:
        t = ty.substitute(run_type(function), call.bindings)
        run = printer.term(replace(call, type=ty.ActionType(t)))
        if seen.error:
            expected = apply("throw", error_term(type(seen.error)))
        else:
            parts = [*[seen.result] * function.gives_result, *map(seen.after.get, function.outputs)]
            _require_fit(
                {"the result": (whole := parts[0] if len(parts) == 1 else tuple(parts))},
                {"the result": t},
            )
            expected = apply("pure", value(whole, t))
        found.append(_equation(run, expected, t, is_open=any(map(_leaves_lean, used))))
    elif seen.error:  # Lean has it as a function that never raises.
        found.append(f"False  -- Python raises {type(seen.error).__name__}")
    if max(map(len, found)) > LONGEST:
        raise NoTermError("the values are too long to write")
    return found


def _equation(left: Term, right: Term, t: Type, *, is_open: bool = False) -> str:
    """Two sets are equal in any order. The order of a dict is checked too, where it can be."""
    sets = [
        sum(isinstance(x, ty.SetType) for x in parts(t)) for parts in (ty.within, stored_within)
    ]
    if not has_value_equality(t) or sets[0] != sets[1]:
        raise NoTermError(f"Lean cannot compare values of the type {ty.describe(t)}")
    if is_open or sets[0]:
        return apply("Py.Agrees" if is_open else "Py.Equal", left, right).text
    return infix(left, "=", right, RELATION).text


def _leaves_lean(function: Function) -> bool:
    """Whether a run may come to a value that Lean's types lack."""
    return any(
        x == Raise(Unmodelled) or (isinstance(x, Operation) and may_be_unmodelled(x.builtin))
        for x in walk(function.run)
    )


def may_be_unmodelled(row: Builtin) -> bool:
    """Whether the run of a builtin may end in ``PyError.unmodelled``."""
    return bool(
        re.search(r"\.(pow|chr|formatInt|formatBool|translate|lazily|unmodelled)\b", row.run or "")
    )


def _repeats(value: Any, seen: set[int]) -> bool:
    """Whether a value holds one list, dict or set twice."""
    if isinstance(value, list | deque | dict | set):
        if id(value) in seen:
            return True
        seen.add(id(value))
    parts = value.values() if isinstance(value, dict) else value
    return isinstance(value, list | deque | dict | tuple) and any(_repeats(x, seen) for x in parts)


def _require_fit(values: Mapping[str, Any], types: Mapping[str, Type]) -> None:
    for name, t in types.items():
        if not _fits(values[name], t):
            raise NoTermError(f"{name} is not of the type {ty.describe(t)}")


def _fits(value: Any, t: Type) -> bool:
    """Whether a value of Lean's type t stands for this one. True is no int: its text differs."""
    match t:
        case ty.Var():
            return True
        case ty.Basic():
            return type(value) is class_of(ty.BOOL if t == PROPOSITION else t) or (
                t == ty.EXACT and type(value) in (int, Fraction)
            )
        case ty.OptionType(inner):
            return value is None or _fits(value, inner)
        case ty.UnionType(members):
            return any(_fits(value, member) for member in members)
        case ty.ListType(item, ty.Listing.ITERABLE):
            return isinstance(value, Sequence) and all(_fits(x, item) for x in value)
        case ty.ListType(item) | ty.SetType(item):
            return isinstance(value, class_of(t)) and all(_fits(x, item) for x in value)
        case ty.TupleType(items):
            is_tuple = type(value) is tuple and len(value) == len(items)
            return is_tuple and all(map(_fits, value, items))
        case ty.DictType(key, held, lookup):
            cls, pair = (
                dict if lookup is ty.DictKind.DICT else class_of(t),
                ty.TupleType((key, held)),
            )
            return type(value) is cls and all(_fits(x, pair) for x in value.items())
        case ty.StructureType(cls) if type(value) is cls:
            fields = {n: ty.substitute(x, ty.bindings_of(t)) for n, x in fields_of(cls).items()}
            return all(_fits(getattr(value, name), own) for name, own in fields.items())
    return isinstance(value, class_of(t))


def _reached(function: Function) -> list[Function]:
    used: list[Declaration] = [function]
    for declaration in used:
        used += [other for other in declaration.uses if other not in used]
    return [d for d in used if isinstance(d, Function)]
