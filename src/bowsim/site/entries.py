"""What the specification says of one definition or claim."""

from __future__ import annotations

import ast
import inspect
import linecache
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from bowsim.core.marks import mark_of
from bowsim.core.source import syntax_of
from bowsim.ir.tree import Declaration, Function, Origin, Role, Structure
from bowsim.lean.package.status import Status, Verdict
from bowsim.lean.print.declarations import declaration_text
from bowsim.lean.print.names import Names
from bowsim.site.formulas.declarations import Line, formula
from bowsim.translate.source import origin_of

_DOC_COMMENT = re.compile(r"^/--.*?-/\n", re.MULTILINE | re.DOTALL)
_KINDS = {Role.CLAIM: "claim", Role.METHOD: "method", Role.OPAQUE: "opaque definition"}


class Standing(Enum):
    """What an entry is coloured by. The value is its name in a legend."""

    PROVED = "proved"
    PARTLY = "proved for some formats only"
    REFUTED = "refuted"
    TESTED = "tested only"
    OPEN = "open"
    UNCHECKED = "not checked"
    TRUSTED = "trusted"
    DEFINED = "defined"


_STANDINGS = {
    Status.PROVED: Standing.PROVED,
    Status.PROVED_FOR_FORMATS: Standing.PARTLY,
    Status.PROVED_WHERE_IT_RETURNS: Standing.PARTLY,
    Status.OUT_OF_DATE: Standing.UNCHECKED,
    Status.REFUTED: Standing.REFUTED,
    Status.OPEN: Standing.OPEN,
    Status.NOT_CHECKED: Standing.UNCHECKED,
}


@dataclass(eq=False)
class Entry:
    """A definition, a claim or a primitive. One that Lean does not state has no ``lean`` name."""

    origin: Origin
    kind: str
    standing: Standing
    lean: str | None = None
    verdict: Verdict | None = None
    formula: list[Line] = field(default_factory=list)
    python_text: str = ""
    lean_text: str = ""
    uses: list[Entry] = field(default_factory=list, repr=False)
    used_by: list[Entry] = field(default_factory=list, repr=False)
    page: str = ""
    anchor: str = ""

    @property
    def name(self) -> str:
        """The Python name within its module."""
        return self.origin.name

    @property
    def python(self) -> str:
        """The Python name with its module."""
        return f"{self.origin.module}.{self.origin.name}"

    @property
    def is_claim(self) -> bool:
        """Whether it is a claim, true or false."""
        return self.kind.endswith("claim")

    @property
    def status(self) -> str:
        """The status in words."""
        return str(self.verdict) if self.standing is Standing.PARTLY else self.standing.value

    @property
    def theorems(self) -> tuple[str, ...]:
        """The Lean theorems that give it its status."""
        return self.verdict.theorems if self.verdict else ()

    @property
    def summary(self) -> str:
        """The first paragraph of the docstring."""
        return " ".join(self.origin.doc.partition("\n\n")[0].split())


def declared_entry(
    declaration: Declaration,
    contracts: Function | None,
    names: Names,
    verdicts: Mapping[str, Verdict],
) -> Entry:
    """The entry of a declaration. A structure's takes in its contracts."""
    origin = declaration.origin
    texts = [declaration_text(d, names) for d in (declaration, contracts) if d]
    entry = Entry(
        origin,
        "structure",
        Standing.DEFINED,
        names.full(declaration),
        formula=formula(declaration, names, contracts),
        python_text=_python_text(origin.target, fields_only=isinstance(declaration, Structure)),
        lean_text=_DOC_COMMENT.sub("", "\n\n".join(texts)),
    )
    if not isinstance(declaration, Function):
        if contracts and isinstance(declaration, Structure):
            entry.lean = f"{names.home(declaration)}.{names.bundle(declaration)}"
        return entry
    entry.kind = _KINDS.get(declaration.role, "definition")
    if declaration.role is Role.OPAQUE:
        entry.standing = Standing.TRUSTED
    elif declaration.role is Role.CLAIM:
        entry.kind = _claim_kind(origin.target)
        entry.verdict = verdicts.get(entry.python, Verdict(Status.NOT_CHECKED))
        entry.standing = _STANDINGS[entry.verdict.status]
        if entry.standing is Standing.OPEN and origin.in_library:  # whose tests check every claim
            entry.standing = Standing.TESTED
    return entry


def unexported_entry(claim: Any) -> Entry:
    """The entry of a claim with ``export=False``, which has no tree."""
    origin = origin_of(claim)
    standing = Standing.TESTED if origin.in_library else Standing.OPEN
    return Entry(origin, _claim_kind(claim), standing, python_text=_python_text(claim))


def _claim_kind(claim: Any) -> str:
    return "false claim" if getattr(mark_of(claim), "false", False) else "claim"


def _python_text(target: Any, *, fields_only: bool = False) -> str:
    """The source. A structure's leaves out the methods, which have entries of their own."""
    target = inspect.unwrap(target)
    node = syntax_of(target)
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):  # made by a call, or in a notebook
        return ""
    shown = dict.fromkeys(_line_numbers(node))
    if fields_only:
        abstract = getattr(target, "__abstractmethods__", ())
        for method in node.body:
            if isinstance(method, ast.FunctionDef) and method.name not in abstract:
                for number in _line_numbers(method):
                    del shown[number]
    file = inspect.getfile(target)
    text = textwrap.dedent("".join(linecache.getline(file, number) for number in shown))
    return re.sub(r"\n{3,}", "\n\n", text).rstrip()


def _line_numbers(node: ast.FunctionDef | ast.ClassDef) -> range:
    first = min(part.lineno for part in (node, *node.decorator_list))
    return range(first, (node.end_lineno or first) + 1)
