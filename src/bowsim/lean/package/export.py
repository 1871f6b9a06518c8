"""Exporting to Lean, building what was exported, and reading the status of its claims."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from filelock import FileLock

from bowsim.core.errors import ArgumentError, InputError
from bowsim.files.folder import replaced, write_folder
from bowsim.lean.counterexamples import refutations_module
from bowsim.lean.names import DEFAULT_NAMESPACE, LIBRARY, Names
from bowsim.lean.package.instance import AnyEmbedding, instance_module
from bowsim.lean.package.layout import (
    Package,
    Target,
    definition_modules,
    flattened,
    lake_files,
    opaque,
    write_single_file,
)
from bowsim.lean.package.proofs import Settlement, proof_files, settle
from bowsim.lean.package.selection import require_namespace, select
from bowsim.lean.package.status import Audit, Status, Verdict, audit
from bowsim.lean.sources import INSTANCE, PROOFS, SPEC, Module, hand_written, module_path
from bowsim.lean.toolchain import Toolchain, cache_prefix, require_toolchain
from bowsim.similarity.embedding import BowEmbedding
from bowsim.translate.declarations import Function
from bowsim.translate.program import Program

_MANIFEST = ".bowsim-export.json"


@dataclass(frozen=True, kw_only=True)
class Export:
    """What ``export`` wrote. Definitions and claims go by their full Python names."""

    path: Path
    """The package's folder, or the single file."""
    definitions: Mapping[str, str]
    """The Lean name of each definition."""
    claims: Mapping[str, str]
    """The Lean name of each claim."""
    trusted: tuple[str, ...]
    """The opaque definitions."""
    refuted: tuple[str, ...]
    """The claims whose counterexamples were written as theorems."""
    stubs: tuple[Path, ...]
    """The proof stubs that were written this time."""
    warnings: tuple[str, ...]
    _package: Package = field(repr=False)

    def build(self, *, proofs: bool = False) -> Audit:
        """Compile with Lean, and read each claim's status from it.

        The library's claims are not checked unless ``proofs`` asks for its proofs too. Raises
        ``LeanBuildError`` with Lean's errors, or ``LeanUnavailableError``.
        """
        if proofs and (self.path.is_file() or not self._package.whole_library):
            raise InputError("the library's proofs go only with a package of the whole library")
        unchecked = [name for name in self.claims if name.startswith("bowsim.") and not proofs]
        asked = {name: lean for name, lean in self.claims.items() if name not in unchecked}
        if self.path.is_file():
            found = self._build_alone(asked)
        else:
            found = _build(self.path, self._package.roots + [PROOFS] * proofs, asked)
        verdicts = dict.fromkeys(unchecked, Verdict(Status.NOT_CHECKED)) | dict(found.claims)
        return Audit(verdicts, found.axioms)

    def _build_alone(self, claims: Mapping[str, str]) -> Audit:
        files = lake_files([Target("Export", "Export")], mathlib=self._package.mathlib)
        files[module_path("Export")] = self.path.read_text("utf-8")
        with tempfile.TemporaryDirectory() as folder:
            write_folder(Path(folder), files, _MANIFEST)
            return _build(Path(folder), ["Export"], claims)


def export(
    *sources: object,
    out: Path | str,
    instance: AnyEmbedding | None = None,
    only: Sequence[object] = (),
    namespace: str | None = None,
    single_file: bool = False,
    mathlib: bool = False,
    tabulated: bool = False,
    search: bool = True,
    seed: int = 0,
    progress: Callable[[float], object] | None = None,
) -> Export:
    """Write a Lake package of the library, ``sources`` and ``instance`` to ``out``. Needs no Lean.

    A source is a Python file, a module, a definition or a claim. ``only`` keeps just these
    definitions and claims, given as objects or by name, and what they use. ``namespace`` holds the
    sources, or the library if there are none. With ``search``, each claim of the sources is checked
    first under ``seed``, and a counterexample becomes a theorem. ``tabulated`` makes vectors
    arrays, which ``#eval`` computes once; such an export has no proofs.
    """
    if instance is not None and not isinstance(instance, BowEmbedding):
        raise ArgumentError(f"instance must be a BowEmbedding, as from embed: {instance!r:.60}")
    if tabulated and (mathlib or instance is not None):
        raise InputError("a tabulated export has no proofs, so it takes no instance and no Mathlib")
    certificate = {} if instance is None else {INSTANCE: instance_module(instance)}
    only = [only] if isinstance(only, str) else list(only)
    program = select(sources, only, instance=bool(certificate), mathlib=mathlib)
    has_own = not all(d.origin.in_library for d in program.declarations)
    if namespace is not None:
        require_namespace(namespace, has_own=has_own)
    own = (namespace or DEFAULT_NAMESPACE) if has_own else None
    home = (namespace or LIBRARY) if own is None else f"{own}." * single_file + LIBRARY
    names, out = Names(program, own or DEFAULT_NAMESPACE), Path(out)

    files = proof_files(out, own) if own and not single_file else []
    warnings: list[str] = []
    refute = (
        partial(_counterexample, program, seed, progress, warnings) if search else lambda _: None
    )
    settled = Settlement() if tabulated else settle(program, names, files, refute)
    if single_file:
        settled.stubs, settled.proofs = {}, []
    modules = definition_modules(program, names) | certificate | _own_modules(own, settled)
    package = Package(modules, own, mathlib, not (only or tabulated), tabulated)
    unmoved = package.carried(hand_written(tabulated=tabulated))
    carried = {name: module.moved(home) for name, module in unmoved.items()}
    if single_file:
        out = out if out.suffix == ".lean" else out / f"{(own or home).rpartition('.')[2]}.lean"
        roots = [f"{LIBRARY}.Spec", *package.roots]
        copies = write_single_file(out, flattened(roots, carried))
    else:
        before = _users_modules(out)
        copies = write_folder(out, package.files(carried), _MANIFEST, settled.stubs)
        gone = (path for path in before if not path.exists())
        warnings += (f"{path} was removed, as its source was not given this time" for path in gone)

    lean = {
        d: f"{home if names.home(d) == LIBRARY else own}.{names.public(d)}"
        for d in program.declarations
        if getattr(d, "owner", None) is None
    }
    claims = program.claims
    return Export(
        path=out,
        definitions={d.origin.qualified: name for d, name in lean.items() if d not in claims},
        claims={claim.origin.qualified: lean[claim] for claim in claims},
        trusted=tuple(d.origin.qualified for d in opaque(program.declarations)),
        refuted=tuple(settled.refutations),
        stubs=tuple(out / path for path in settled.stubs),
        warnings=(*warnings, *settled.warnings, *map(replaced, copies)),
        _package=package,
    )


def _users_modules(package: Path) -> list[Path]:
    """The files in a package that were generated from a user's Python or documents."""
    found = [*package.glob("[!.]*/**/Spec/**/*.lean"), *package.glob(str(module_path(INSTANCE)))]
    return sorted(path for path in found if not path.is_relative_to(package / LIBRARY / "Spec"))


def _own_modules(own: str | None, settled: Settlement) -> dict[str, Module]:
    if own is None:
        return {}
    modules = {}
    if settled.refutations:
        modules[f"{own}.Counterexamples"] = refutations_module(settled.refutations.values(), own)
    return {**modules, own: Module.of([f"{own}.Spec", *modules, *settled.proofs])}


def _counterexample(
    program: Program,
    seed: int,
    progress: Callable[[float], object] | None,
    warnings: list[str],
    claim: Function,
) -> Mapping[str, Any] | None:
    from bowsim.testing import check  # Hypothesis is slow to load

    claims = [each for each in program.claims if not each.origin.in_library]
    if progress:
        progress(claims.index(claim) / len(claims))
    report = check(claim.origin.target, seed=seed)
    if report.error:  # Lean gives a value where Python raises, so the case may refute nothing
        warnings.append(f"{report.name} raises {report.error} on a case that `bowsim check` shows")
    return None if report.error else report.counterexample


def _build(package: Path, modules: list[str], claims: Mapping[str, str]) -> Audit:
    toolchain = require_toolchain()
    toolchain.lake(package, "build", *(f"+{module}" for module in modules))
    return audit(toolchain, package, modules, claims)


def library_status() -> Mapping[str, Verdict]:
    """The status of the library's claims. Its proofs are built once, in the user's cache."""
    folder = cache_prefix().with_name("library")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        return export(out=folder).build(proofs=True).claims


def fresh_status(modules: Sequence[ModuleType], namespace: str) -> Mapping[str, Verdict]:
    """The status of claims that have no proofs yet: refuted by a counterexample, or open."""
    with tempfile.TemporaryDirectory() as folder:
        return export(*modules, out=folder, namespace=namespace).build().claims


def package_status(
    toolchain: Toolchain, modules: Sequence[ModuleType], namespace: str, package: Path
) -> Mapping[str, Verdict]:
    """The status of the modules' claims, or with none the library's, in an exported package.

    The package is built but not changed, so it must say what the Python says now.
    """
    program = select(modules, (), instance=False, mathlib=False)
    names, home = Names(program, namespace), namespace if modules else LIBRARY
    for name, module in definition_modules(program, names).items():
        file = package / module_path(name)
        if not file.is_file() or file.read_text("utf-8", "replace") != module.text():
            raise InputError(
                f"{file} is {'out of date' if file.is_file() else 'missing'}: export these files "
                f"to {package} again, with the same --namespace and without --only"
            )
    roots = [namespace] if modules else [SPEC, PROOFS]
    toolchain.lake(package, "build", *(f"+{root}" for root in roots))
    claims = {c.origin.qualified: names.full(c) for c in program.claims if names.home(c) == home}
    return audit(toolchain, package, roots, claims).claims
