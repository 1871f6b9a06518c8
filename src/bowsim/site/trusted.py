"""What is taken on trust, read from the code: the primitives, and the laws that proofs assume."""

import importlib
import pkgutil
import re
from collections.abc import Iterator
from typing import Any

from bowsim.core.marks import PrimitiveMark, mark_of
from bowsim.lean.print.text import SOURCE
from bowsim.library import library_modules
from bowsim.site.entries import Entry, Standing
from bowsim.translate.source import origin_of

_HOMES = ("bowsim.core", "bowsim.numbers")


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
        Entry(origin, "primitive", Standing.TRUSTED, origin.lean, page="trust", anchor="primitives")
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
