"""An export's modules, as the files of a Lake package or as one file."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from bowsim.core.errors import InputError
from bowsim.files.atomic import write_atomically
from bowsim.files.folder import digest, keep_copy
from bowsim.ir.tree import Declaration, Function, Program, Role
from bowsim.lean.modules import spec_modules
from bowsim.lean.print.names import LIBRARY, Names
from bowsim.lean.print.text import comment
from bowsim.lean.sources import (
    CERTIFICATE,
    GENERATED,
    INSTANCE,
    PRELUDE,
    PROOFS,
    PY,
    REAL,
    SPEC,
    VERIFY,
    Module,
    hand_written,
    module_path,
    reached,
)
from bowsim.lean.toolchain import ELAN_TOOLCHAIN, LEAN_VERSION

_MATHLIB = f'[[require]]\nname = "mathlib"\nscope = "leanprover-community"\nrev = "v{LEAN_VERSION}"'


@dataclass(frozen=True)
class Target:
    """A Lean library: a root module and all below it. ``lake build`` builds the default ones."""

    name: str
    root: str
    default: bool = False
    source: str | None = None


def lake_files(targets: Iterable[Target], *, mathlib: bool = False) -> dict[PurePosixPath, str]:
    """The lakefile, and the file that names the version of Lean."""
    targets = list(targets)
    defaults = _toml([target.name for target in targets if target.default])
    tables = [
        f'# {GENERATED}\nname = "bowsim"\ndefaultTargets = {defaults}',
        "[leanOptions]\nautoImplicit = false",
        *[_MATHLIB] * mathlib,
        *map(_library, targets),
    ]
    return {
        PurePosixPath("lakefile.toml"): "\n\n".join(tables) + "\n",
        PurePosixPath("lean-toolchain"): f"{ELAN_TOOLCHAIN}\n",
    }


def _library(target: Target) -> str:
    keys = {"name": target.name, "srcDir": target.source, "roots": [target.root]}
    lines = (f"{key} = {_toml(value)}" for key, value in keys.items() if value)
    return "\n".join(["[[lean_lib]]", *lines])


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class Package:
    """Generated modules by name, and the root of the user's own if there are any."""

    modules: dict[str, Module]
    own: str | None = None
    mathlib: bool = False
    whole_library: bool = True
    tabulated: bool = False
    imports: tuple[str, ...] = ()
    """What the user's own Lean files import."""

    @property
    def roots(self) -> list[str]:
        """What ``lake build`` builds. The user waits only for what their own definitions use."""
        roots = [self.own or SPEC, *[INSTANCE] * (INSTANCE in self.modules)]
        return roots + [REAL] * self.mathlib

    def carried(self) -> dict[str, Module]:
        """The generated modules, with the hand-written ones that go with them."""
        modules = {**hand_written(tabulated=self.tabulated), **self.modules}
        wanted = [PRELUDE, self.proofs, *self.roots, *self.modules, *self.imports]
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
        tops = {name.split(".")[1] for name in modules if name.startswith(f"{LIBRARY}.")}
        if source is not None:
            tops |= {top.split(".")[1] for top in reached([PY, VERIFY], hand_written())}
        named |= {top: f"{LIBRARY}.{top}" for top in sorted(tops - named.keys())}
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


_FLOATS = f"{PRELUDE}.Float"
_SIGNED = re.compile(rb"-- bowsim file 1, sha256 (\w+)\r?\n(.*)", re.DOTALL)


def flattened(roots: list[str], modules: Mapping[str, Module]) -> Module:
    """The roots and all that they import, each in a section. Unused floats are left out."""
    parts = reached(roots, modules)
    bodies = (module.body for name, module in parts.items() if not name.startswith(PRELUDE))
    if not any(re.search(r"\b(Fp|FloatFormat)\b", body) for body in bodies):
        parts = {name: module for name, module in parts.items() if not name.startswith(_FLOATS)}
    outside = (name for module in parts.values() for name in module.imports if name not in modules)
    sections = (f"section\n\n{module.body}\n\nend" for module in parts.values() if module.body)
    return Module.of(outside, *sections)


def write_single_file(path: Path, module: Module) -> list[Path]:
    """Write the file under its digest, and return the copy that is kept of an edited one."""
    text, copies = module.text(GENERATED), []
    if path.is_dir():
        raise InputError(f"{path} is a folder, where a file must be written")
    if path.exists():
        old = path.read_bytes()
        if signed := _SIGNED.search(old):
            edited = signed.start() > 0 or signed[1].decode() != digest(signed[2])
            copies = [keep_copy(path)] if edited else []
        else:
            raise InputError(f"bowsim did not write {path}, and leaves it as it is")
    write_atomically(path, f"-- bowsim file 1, sha256 {digest(text.encode())}\n{text}")
    return copies
