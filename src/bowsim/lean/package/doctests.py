"""Doctests as checks in Lean, so that building a package tests its translation.

A check holds Lean to what Python did in an example, and not to the output written under it.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from bowsim.core import types as ty
from bowsim.core.matching import class_of
from bowsim.core.signatures import fields_of
from bowsim.core.types import PROPOSITION, Type
from bowsim.ir.tree import Call, Declaration, Function, Origin, Program, Role
from bowsim.ir.typerules import has_value_equality
from bowsim.ir.values import NoTermError, call_tree, value_tree
from bowsim.lean.modules import OPTIONS, namespace_lines
from bowsim.lean.package.recording import SECONDS, Observation, TooLong, examples_of, record
from bowsim.lean.print.context import APPLY, RELATION, Context
from bowsim.lean.print.names import Names
from bowsim.lean.print.terms import Printer
from bowsim.lean.print.text import comment, wrap
from bowsim.lean.sources import Module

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
    called = [
        d for d in own if isinstance(d, Function) and d.role in (Role.DEFINITION, Role.METHOD)
    ]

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
    return Module.of([f"{names.namespace}.Spec"], about, options, opening, body, closing)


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
    function = seen.function
    _require_fit(seen.before, function.parameters)
    if isinstance(seen.error, TooLong | RecursionError | MemoryError):
        raise NoTermError("the call is too long to run")
    if _reaches_opaque(function):
        raise NoTermError("Lean cannot run an opaque definition")
    call = call_tree(program, function, seen.before)
    _require_fit(
        seen.before, dict(zip(function.parameters, (x.type for x in call.arguments), strict=True))
    )
    printer = Printer(Context(names, {}))
    if seen.error:
        raise NoTermError("Lean does not say what this function raises")
    found = [_returns(program, printer, call, seen.result)]
    if max(map(len, found)) > LONGEST:
        raise NoTermError("the values are too long to write")
    return found


def _returns(program: Program, printer: Printer, call: Call, result: Any) -> str:
    _require_fit({"the result": result}, {"the result": call.type})
    term = printer.term(call)
    if call.type == PROPOSITION:
        return term.text if result else f"¬{term.at(APPLY)}"
    if not has_value_equality(call.type):
        raise NoTermError(f"Lean cannot compare values of the type {ty.describe(call.type)}")
    return f"{term.at(RELATION + 1)} = {printer.term(value_tree(program, result, call.type)).text}"


def _require_fit(values: Mapping[str, Any], types: Mapping[str, Type]) -> None:
    for name, t in types.items():
        if not _fits(values[name], t):
            raise NoTermError(f"{name} is not of the type {ty.describe(t)}")


def _fits(value: Any, t: Type) -> bool:
    """Whether a value of Lean's type t stands for this one. True is no int: its text differs."""
    match t:
        case ty.Var(kind=ty.Kind.ANY):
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
            cls, pair = dict if lookup is ty.Lookup.DICT else class_of(t), ty.TupleType((key, held))
            return type(value) is cls and all(_fits(x, pair) for x in value.items())
        case ty.StructureType(cls) if type(value) is cls:
            fields = {n: ty.substitute(x, ty.bindings_of(t)) for n, x in fields_of(cls).items()}
            return all(_fits(getattr(value, name), own) for name, own in fields.items())
    return isinstance(value, class_of(t))


def _reaches_opaque(function: Function) -> bool:
    used: list[Declaration] = [function]
    for declaration in used:
        used += [other for other in declaration.uses if other not in used]
    return any(isinstance(d, Function) and d.role is Role.OPAQUE for d in used)
