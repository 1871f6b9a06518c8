"""What the specification says of one definition or claim."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from bowsim.core.marks import mark_of
from bowsim.core.types import EnumType
from bowsim.ir.tree import Declaration, Function, Origin, Role, Structure, Variant
from bowsim.lean.package.status import Status, Verdict
from bowsim.lean.print.declarations import declaration_text
from bowsim.lean.print.names import Names
from bowsim.site.formulas.declarations import Line, formula
from bowsim.site.python_text import conditions, python_text
from bowsim.translate.source import origin_of

_DOC_COMMENT = re.compile(r"^/--.*?-/\n", re.MULTILINE | re.DOTALL)
_KINDS = {Role.CONSTANT: "constant", Role.METHOD: "method", Role.OPAQUE: "opaque definition"}


class Standing(Enum):
    """What an entry is coloured by. The value is its name in a legend."""

    PROVED = "proved"
    PARTLY = "partly proved"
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
    contract: list[tuple[str, str]] = field(default_factory=list)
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
    def is_goal(self) -> bool:
        """Whether there is something to prove: it is a claim, or a function with a contract."""
        return self.verdict is not None or self.kind.endswith("claim")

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
    parts: Sequence[Function],
    names: Names,
    verdicts: Mapping[str, Verdict],
) -> Entry:
    """The entry of a declaration. A structure's takes in the ``parts`` that check its contracts."""
    origin = declaration.origin
    contracts = next((part for part in parts if part.role is Role.CONTRACTS), None)
    texts = [declaration_text(d, names) for d in (declaration, *parts)]
    entry = Entry(
        origin,
        _kind(declaration),
        Standing.DEFINED,
        names.full(declaration),
        formula=formula(declaration, names, contracts),
        python_text=python_text(origin, fields_only=isinstance(declaration, Structure)),
        lean_text=_DOC_COMMENT.sub("", "\n\n".join(texts)),
    )
    if not isinstance(declaration, Function):
        if contracts and isinstance(declaration, Structure):
            entry.lean = f"{names.home(declaration)}.{names.bundle(declaration)}"
    elif declaration.role is Role.OPAQUE:
        entry.standing = Standing.TRUSTED
    elif declaration.role is Role.CLAIM or declaration.specification:
        entry.contract = conditions(origin)
        entry.verdict = verdicts.get(entry.python, Verdict(Status.NOT_CHECKED))
        entry.standing = _STANDINGS[entry.verdict.status]
        if entry.standing is Standing.OPEN and origin.in_library:  # whose tests check every claim
            entry.standing = Standing.TESTED
    return entry


def _kind(declaration: Declaration) -> str:
    if isinstance(declaration, Structure):
        return "structure"
    if isinstance(declaration, Variant):
        return "enum" if isinstance(declaration.type, EnumType) else "union"
    if declaration.role is Role.CLAIM:
        return _claim_kind(declaration.origin.target)
    kind = _KINDS.get(declaration.role, "definition")
    return f"{kind} with a contract" if declaration.specification else kind


def unexported_entry(claim: Any) -> Entry:
    """The entry of a claim with ``export=False``, which has no tree."""
    origin = origin_of(claim)
    standing = Standing.TESTED if origin.in_library else Standing.UNCHECKED
    return Entry(origin, _claim_kind(claim), standing, python_text=python_text(origin))


def _claim_kind(claim: Any) -> str:
    return "false claim" if getattr(mark_of(claim), "false", False) else "claim"
