"""The modules of an export, and the files of the Lake package that holds them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from bowsim.lean.lakefile import Target, lake_files
from bowsim.lean.modules import spec_modules
from bowsim.lean.names import LIBRARY, Names
from bowsim.lean.sources import (
    CERTIFICATE,
    INSTANCE,
    PRELUDE,
    PROOFS,
    REAL,
    SPEC,
    Module,
    module_path,
    reached,
)
from bowsim.lean.text import comment
from bowsim.translate.declarations import Declaration, Function, Role
from bowsim.translate.program import Program


@dataclass(frozen=True)
class Package:
    """Generated modules by name, and the root of the user's own if there are any."""

    modules: dict[str, Module]
    own: str | None = None
    mathlib: bool = False
    whole_library: bool = True
    tabulated: bool = False

    @property
    def roots(self) -> list[str]:
        """What ``lake build`` builds. The user waits only for what their own definitions use."""
        roots = [self.own or SPEC, *[INSTANCE] * (INSTANCE in self.modules)]
        return roots + [REAL] * self.mathlib

    def carried(self, hand_written: Mapping[str, Module]) -> dict[str, Module]:
        """The generated modules, with the hand-written ones that go with them."""
        modules = {**hand_written, **self.modules}
        wanted = [PRELUDE, self.proofs, *self.roots, *self.modules]
        return reached(wanted, modules)

    @property
    def proofs(self) -> str:
        """The root of the library's proofs. A part of the library has only the prelude's lemmas."""
        return PROOFS if self.whole_library else f"{PROOFS}.Basic"

    def files(
        self, modules: Mapping[str, Module], source: str | None = None
    ) -> dict[PurePosixPath, str]:
        """The files of ``modules``, in a package that finds hand-written ones at ``source``."""
        named = {"Prelude": PRELUDE, "Spec": SPEC, "Proofs": self.proofs}
        if self.tabulated:
            del named["Proofs"]
        if INSTANCE in self.modules:
            named |= {"Certificate": CERTIFICATE, "Instance": INSTANCE}
        if self.mathlib:
            named["Real"] = REAL
        if self.own:
            named["Own"] = self.own
        targets = [
            Target(name, root, root in self.roots, None if root in self.modules else source)
            for name, root in named.items()
        ]
        texts = {module_path(name): module.text() for name, module in modules.items()}
        return lake_files(targets, mathlib=self.mathlib) | texts


def definition_modules(program: Program, names: Names) -> dict[str, Module]:
    """The program's modules, and a root over the library's and another over the user's."""
    modules = spec_modules(program, names)
    for home in {LIBRARY, *map(names.home, program.declarations)}:
        declarations = [d for d in program.declarations if names.home(d) == home]
        imports = [PRELUDE, *map(names.module, declarations)]
        modules[f"{home}.Spec"] = Module.of(imports, _trusted(declarations, names))
    return dict(sorted(modules.items()))


def opaque(declarations: Iterable[Declaration]) -> list[Function]:
    """The definitions that Lean knows by their types alone."""
    return [d for d in declarations if isinstance(d, Function) and d.role is Role.OPAQUE]


def _trusted(declarations: list[Declaration], names: Names) -> str:
    lines = [f"* `{names.of(d)}`, from `{d.origin.qualified}`" for d in opaque(declarations)]
    about = "# Trusted\n\nThese are opaque: Lean has their types, and not their bodies.\n"
    return comment("\n".join([about, *lines]), "/-!") if lines else ""
