"""A user's program and the whole library as Lean text, at the cost of the user's program alone.

The library is printed once for each version of bowsim's source, and kept in the user's cache. It is
translated again only for a program that would change its text, or that needs more of its tree.
"""

import gc
import hashlib
import inspect
import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from bowsim.files.atomic import write_atomically
from bowsim.ir.tree import Program, Structure
from bowsim.lean.package.layout import definition_modules, opaque
from bowsim.lean.package.status import LeanGoal
from bowsim.lean.print.declarations import declaration_text
from bowsim.lean.print.names import DEFAULT_NAMESPACE, Names
from bowsim.lean.sources import Module
from bowsim.lean.toolchain import cache_prefix, is_writable
from bowsim.library import library_modules
from bowsim.translate.program import translate

_ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Printed:
    """Declarations as a package holds them. Definitions and goals go by their Python names."""

    modules: Mapping[str, Module]
    definitions: Mapping[str, str]
    goals: Mapping[str, LeanGoal]
    trusted: Sequence[str]

    @staticmethod
    def of(program: Program, names: Names) -> "Printed":
        """Print a program."""
        goals, claims = program.goals, set(program.claims)
        named = (d for d in program.declarations if d.owner is None and d not in claims)
        return Printed(
            definition_modules(program, names),
            {d.origin.qualified: f"{names.home(d)}.{names.public(d)}" for d in named},
            {goal.origin.qualified: LeanGoal.of(goal, names, goals) for goal in goals},
            [d.origin.qualified for d in opaque(program.declarations)],
        )


@dataclass(frozen=True)
class Translation:
    """``program`` holds the targets and all that they use. ``printed`` may hold more."""

    program: Program
    names: Names
    printed: Printed

    @staticmethod
    def of(targets: Sequence[Any], namespace: str) -> "Translation":
        """The targets and what they use, with the user's declarations in ``namespace``."""
        program = translate(targets)
        names = Names(program, namespace)
        return Translation(program, names, Printed.of(program, names))


def with_library(targets: Sequence[Any], namespace: str) -> Translation:
    """The targets and the whole library, word for word as if they were translated together."""
    program = translate(targets)
    if library := _kept_library():
        names = Names(program, namespace, library.names)
        if library.serves(program, names):
            return Translation(program, names, library.beside(Printed.of(program, names)))
    return Translation.of([*library_modules(), *targets], namespace)


@dataclass(frozen=True)
class _Library:
    """The library alone, with the global names that it takes."""

    printed: Printed
    names: Sequence[str]

    def serves(self, program: Program, names: Names) -> bool:
        """Whether this text, and the part of the library that a program reaches, will do for it."""
        reached = [d for d in program.declarations if d.origin.in_library]
        # A counterexample or a doctest may hold any subclass of an abstract structure.
        if any(isinstance(d, Structure) and inspect.isabstract(d.type.cls) for d in reached):
            return False
        # A program may ask for more, such as a structure's default value or its checker.
        modules = self.printed.modules
        return all(
            names.module(d) in modules
            and declaration_text(d, names) in modules[names.module(d)].body
            for d in reached
        )

    def beside(self, own: Printed) -> Printed:
        """A program, with the whole library in the place of the part that it reaches."""
        whole = self.printed
        return Printed(
            dict(sorted({**own.modules, **whole.modules}.items())),
            {**whole.definitions, **own.definitions},
            {**whole.goals, **own.goals},
            list(dict.fromkeys([*whole.trusted, *own.trusted])),
        )

    @staticmethod
    def from_json(text: bytes) -> "_Library":
        """The library that has these fields."""
        fields = json.loads(text)
        printed = fields.pop("printed")
        for kind, cls in ("modules", Module), ("goals", LeanGoal):
            printed[kind] = {name: cls(**_tupled(own)) for name, own in printed[kind].items()}
        return _Library(Printed(**printed), **fields)


def _tupled(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(x) if isinstance(x, list) else x for key, x in fields.items()}


@cache
def _kept_library() -> _Library | None:
    """The library from the cache, where it is put first if need be. None if it cannot be kept."""
    installation = hashlib.sha256(os.fsencode(f"{_ROOT} {sys.version}")).hexdigest()[:16]
    path, source = cache_prefix().with_name("printed") / installation, _source_digest()
    with suppress(OSError):
        if library := _unsealed(path.read_bytes(), source):
            return library
    if is_writable(path.parent):
        with suppress(OSError):
            sealed = _printed_afresh()
            if library := _unsealed(sealed, source):
                write_atomically(path, sealed)
                return library
    return None


def _source_digest() -> bytes:
    """A fingerprint of all that the library's text depends on. ``-OO`` drops its docstrings."""
    whole = hashlib.sha256(f"{sys.version} {sys.flags.optimize}".encode())
    for path in sorted(p for p in _ROOT.rglob("*") if p.suffix in (".py", ".lean") and p.is_file()):
        whole.update(bytes(path) + hashlib.sha256(path.read_bytes()).digest())
    return whole.digest()


def _seal(text: bytes, source: bytes) -> bytes:
    return hashlib.sha256(source + text).hexdigest().encode()


def _sealed(library: _Library) -> bytes:
    text = json.dumps(asdict(library)).encode()
    return _seal(text, _source_digest()) + b"\n" + text


def _unsealed(sealed: bytes, source: bytes) -> _Library | None:
    """None for a text that is damaged, or was printed from other source."""
    seal, _, text = sealed.partition(b"\n")
    return _Library.from_json(text) if seal == _seal(text, source) else None


def _printed_afresh() -> bytes:
    """A new process prints it, as this one may run older code than is on disk, or patched code."""
    search = os.pathsep.join(filter(None, [str(_ROOT.parent), os.environ.get("PYTHONPATH")]))
    settings = {"PYTHONPATH": search, "PYTHONOPTIMIZE": str(sys.flags.optimize or "")}
    return subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        env={**os.environ, **settings},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    ).stdout


def _print_library() -> None:
    gc.set_threshold(50_000)  # as the command does
    whole = Translation.of(library_modules(), DEFAULT_NAMESPACE)
    library = _Library(whole.printed, sorted(whole.names.reserved()))
    sys.stdout.buffer.write(_sealed(library))


if __name__ == "__main__":
    _print_library()
