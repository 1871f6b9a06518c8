"""What the proofs cover and assume, read from the code: their numbers, laws and primitives."""

import importlib
import pkgutil
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Any

from bowsim.core.marks import PrimitiveMark, mark_of
from bowsim.lean.print.text import SOURCE
from bowsim.library import library_modules
from bowsim.site.entries import Entry, Standing
from bowsim.translate.source import origin_of

_HOMES = ("bowsim.core", "bowsim.numbers")


class Reach(Enum):
    """The numbers that a claim is about."""

    FIELDS = "every ordered field"
    FORMATS = "every float format that meets its premises"
    SYSTEMS = "every number system"
    NAMED = "the types that it names"


_BINDERS = {
    Reach.FIELDS: r"\[OrderedField\s",
    Reach.FORMATS: r":\s+FloatFormat[)}]",
    Reach.SYSTEMS: r"\[Arith\s",
    Reach.NAMED: "",
}


def proved_over(claims: Iterable[Entry]) -> dict[Reach, int]:
    """How many of the proved claims have each reach, by what their Lean statements bind."""
    counts = Counter(
        next(reach for reach, binder in _BINDERS.items() if re.search(binder, claim.lean_text))
        for claim in claims
        if claim.standing is Standing.PROVED
    )
    return {reach: counts[reach] for reach in Reach if counts[reach]}


def primitives() -> list[Entry]:
    """Every function, method and class whose Lean counterpart is written by hand."""
    modules = [
        importlib.import_module(found.name)
        for home in _HOMES
        for found in pkgutil.walk_packages(importlib.import_module(home).__path__, f"{home}.")
    ]
    targets = dict.fromkeys(
        t for m in [*modules, *library_modules()] for t in _marked(m, m.__name__)
    )
    origins = sorted(map(origin_of, targets), key=lambda origin: (origin.module, origin.line))
    return [
        Entry(
            origin,
            "primitive",
            Standing.TRUSTED,
            origin.lean,
            page="primitives",
            anchor="primitives",
        )
        for origin in origins
    ]


def laws() -> str:
    """The prelude's classes of laws for exp and √, as Lean has them."""
    text = (SOURCE / "Bowsim" / "Prelude" / "Field.lean").read_text("utf-8")
    return "\n".join(re.findall(r"^class \w+Laws .*\n(?:  .*\n)+", text, re.MULTILINE)).rstrip()


def _marked(holder: object, module: str) -> Iterator[Any]:
    for member in vars(holder).values():
        value = member.fget if isinstance(member, property) else member
        if getattr(value, "__module__", None) == module:
            if isinstance(mark_of(value), PrimitiveMark):
                yield value
            if isinstance(value, type):
                yield from _marked(value, module)
