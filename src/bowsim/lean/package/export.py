"""Exporting to Lean, building what was exported, and reading the status of its claims."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from bowsim.core.errors import ArgumentError, BowsimError, InputError
from bowsim.files.folder import holds, locked, recorded_files, replaced, write_folder
from bowsim.ir.tree import Function
from bowsim.lean.package.doctests import doctest_checks, doctests_module, skip_warnings
from bowsim.lean.package.instance import AnyEmbedding, instance_module
from bowsim.lean.package.layout import (
    Package,
    Target,
    flattened,
    lake_files,
    write_single_file,
)
from bowsim.lean.package.proofs import (
    ProofFile,
    Search,
    Settlement,
    found_scripts,
    kept_proofs,
    own_modules,
    proof_files,
    settle,
)
from bowsim.lean.package.selection import require_namespace, select
from bowsim.lean.package.status import Audit, LeanGoal, Status, Verdict, audit
from bowsim.lean.print.names import DEFAULT_NAMESPACE, LIBRARY
from bowsim.lean.sources import (
    INSTANCE,
    PROOFS,
    REAL,
    SPEC,
    Module,
    hand_written,
    module_path,
    reached,
)
from bowsim.lean.toolchain import LeanBuildError, Toolchain, cache_prefix, require_toolchain
from bowsim.similarity.embedding import BowEmbedding

if TYPE_CHECKING:
    from bowsim.testing import Report

Progress = Callable[[float], object] | None

_MANIFEST = ".bowsim-export.json"


class DisagreementError(BowsimError):
    """Python's run of a claim and Lean's account of it contradict each other."""

    exit_status = 1

    def __init__(self, report: Report, lean: str) -> None:
        super().__init__(
            f"the search and Lean disagree on {report.name}: Python finds it false, and Lean "
            f"{lean}. Either it depends on more than its arguments, or bowsim has mistranslated "
            f"it. --no-search leaves the counterexample out:\n{report.code}"
        )


@dataclass(frozen=True, kw_only=True)
class Export:
    """What ``export`` wrote. Definitions and claims go by their full Python names."""

    path: Path
    """The package's folder, or the single file."""
    definitions: Mapping[str, str]
    """The Lean name of each definition."""
    claims: Mapping[str, str]
    """The Lean name of each claim, and of the contract of each function that has one."""
    trusted: tuple[str, ...]
    """The opaque definitions."""
    refuted: tuple[str, ...]
    """The claims whose counterexamples were written as theorems."""
    stubs: tuple[Path, ...]
    """The proof stubs that were written this time."""
    warnings: tuple[str, ...]
    _package: Package = field(repr=False)
    _modules: Mapping[str, Module] = field(default_factory=dict, repr=False)
    _statements: Mapping[str, LeanGoal] = field(default_factory=dict, repr=False)
    _reports: Mapping[str, Report] = field(default_factory=dict, repr=False)
    _refutations: Mapping[str, str] = field(default_factory=dict, repr=False)

    def build(self, *, proofs: bool = False, progress: Progress = None) -> Audit:
        """Compile with Lean, and read each claim's status from it.

        The library's claims are not checked unless ``proofs`` asks for its proofs too. Raises
        ``LeanBuildError`` with Lean's errors, or ``LeanUnavailableError``.
        """
        if proofs and (self.path.is_file() or not self._package.whole_library):
            raise InputError("the library's proofs go only with a package of the whole library")
        unchecked = [name for name in self.claims if name.startswith("bowsim.") and not proofs]
        asked = {name: self._statements[name] for name in self.claims if name not in unchecked}
        toolchain = require_toolchain(for_mathlib=self._package.mathlib)
        if self.path.is_file():
            files = lake_files([Target("Export", "Export")], mathlib=self._package.mathlib)
            files[module_path("Export")] = self.path.read_text("utf-8")
            with tempfile.TemporaryDirectory() as folder:
                write_folder(Path(folder), files, _MANIFEST)
                self._compile(toolchain, Path(folder), ["Export"], progress)
                found = audit(toolchain, Path(folder), ["Export"], asked, ())
        else:
            roots = self._package.roots + [PROOFS] * proofs
            with locked(self.path):
                self._compile(toolchain, self.path, roots, progress)
                trusted = trusted_modules(self.path, self._modules, self._package.own)
                found = audit(toolchain, self.path, roots, asked, trusted)
        verdicts = {name: judged(v, self._reports.get(name)) for name, v in found.claims.items()}
        return Audit(dict.fromkeys(unchecked, Verdict(Status.NOT_CHECKED)) | verdicts, found.axioms)

    def _compile(
        self, toolchain: Toolchain, package: Path, roots: list[str], progress: Progress
    ) -> None:
        try:
            toolchain.build(package, roots, progress=progress)
        except LeanBuildError as error:
            for file, line in error.places:
                text = (package / file).read_text("utf-8", "replace")
                for name, theorem in self._refutations.items():
                    before, found, _ = text.partition(theorem)
                    if found and 0 <= line - 1 - before.count("\n") <= theorem.count("\n"):
                        cause = "does not confirm the counterexample"
                        raise DisagreementError(self._reports[name], cause) from error
            raise


def judged(verdict: Verdict, report: Report | None) -> Verdict:
    """Lean's verdict, with what the search saw: a claim that raises is refuted."""
    if report is None or verdict.status is Status.REFUTED:
        return verdict
    if report.error:
        did = "raises" if report.failure == "raised" else f"{report.failure}:"
        return Verdict(Status.REFUTED, warning=f"it {did} {report.error}")
    is_proved = verdict.status in (Status.PROVED, Status.PROVED_WHERE_IT_RETURNS)
    if is_proved and report.counterexample is not None:
        raise DisagreementError(report, f"accepts the theorem {verdict.theorems[0]}")
    if report.tried and not (report.met or report.undecided or verdict.warning):
        return replace(verdict, warning="no case that was tried meets its premises")
    return verdict


def trusted_modules(package: Path, modules: Mapping[str, Module], own: str | None) -> list[str]:
    """The definitions and the library's proofs, as far as the package has them word for word.

    Raises ``InputError`` if one that the claims rest on is missing or says something else.
    """
    same = [name for name, m in modules.items() if holds(package / module_path(name), m.text())]
    for name in reversed(reached([f"{own}.Spec" if own else SPEC], modules)):
        if name not in same:
            file = package / module_path(name)
            raise InputError(
                f"{file} is {'out of date' if file.is_file() else 'missing'}: export these files "
                f"to {package} again, with the same --namespace and without --only"
            )
    return [name for name in same if f"{name}.".startswith((f"{LIBRARY}.", f"{own}.Spec."))]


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
    doctests: bool = True,
    progress: Progress = None,
) -> Export:
    """Write a Lake package of the library, ``sources`` and ``instance`` to ``out``. Needs no Lean.

    A source is a Python file, a module, a definition or a claim. ``only`` keeps just these
    definitions and claims, given as objects or by name, and what they use; it may name any typed
    function of a source. ``namespace`` holds the sources, or the library if there are none.
    With ``search``, each claim and contract of the sources is checked first under ``seed``, and a
    claim's counterexample becomes a theorem. ``tabulated`` makes vectors arrays, which ``#eval``
    computes once; such an export has no proofs.

    With ``doctests``, the examples in the sources' docstrings are run, and the package checks that
    Lean does on each call what Python did.
    """
    if instance is not None and not isinstance(instance, BowEmbedding):
        raise ArgumentError(f"instance must be a BowEmbedding, as from embed: {instance!r:.60}")
    if tabulated and (mathlib or instance is not None):
        raise InputError("a tabulated export has no proofs, so it takes no instance and no Mathlib")
    certificate = {} if instance is None else {INSTANCE: instance_module(instance)}
    only = [only] if isinstance(only, str) else list(only)
    wanted, out = namespace or DEFAULT_NAMESPACE, Path(out)
    selected = select(sources, wanted, only, instance=bool(certificate), mathlib=mathlib)
    program, names, printed = selected.program, selected.names, selected.printed
    if namespace is not None:
        require_namespace(namespace, has_own=program.has_own)
    own = wanted if program.has_own else None
    home = (namespace or LIBRARY) if own is None else f"{own}." * single_file + LIBRARY

    if not single_file:
        require_no_other_lakefile(out)

    reports = _searched(program.goals, seed, progress) if search and not tabulated else {}
    warnings = [
        f"{report.name} raises {report.error} on a case that `bowsim check` shows"
        for report in reports.values()
        if report.error
    ]
    warnings += (
        f"{x.file}:{x.line}: Lean lacks this check, so {function.origin.name} agrees only "
        f"where Python returns: {x.reason}"
        for function in program.functions
        for x in dict.fromkeys(function.unread * (not function.origin.in_library))
    )
    modules = dict(printed.modules)
    files, settled = list[ProofFile](), Settlement()
    if own and not tabulated and single_file:
        settled = settle(program, names, [], counterexamples(reports), done=program.goals)
    elif own and not tabulated:
        found, is_stale = kept_proofs(out, modules, own)
        if is_stale:
            warnings.append("the definitions have changed, so run `bowsim prove` again")
            for file in filter(lambda file: file.is_sealed, proof_files(out, own)):
                (out / file.path).unlink()
        files, scripts = proof_files(out, own), {} if is_stale else found_scripts(out, own)
        done = [g for g in program.goals if (names.returns(g) or names.statement(g)) in scripts]
        settled = settle(program, names, files, counterexamples(reports), done)
        settled.found = found
    modules |= certificate | (own_modules(own, settled) if own else {})
    imports = tuple(name for file in files for name in file.imports)
    if own and doctests and (checks := doctest_checks(program, names)):
        modules[f"{own}.Doctests"] = doctests_module(checks, names)
        modules[own] = Module.of([*modules[own].imports, f"{own}.Doctests"])
        warnings += skip_warnings(checks)
    package = Package(modules, own, mathlib, not (only or tabulated), tabulated, imports)
    carried = {name: module.moved(home) for name, module in package.carried().items()}
    if single_file:
        out = out if out.suffix == ".lean" else out / f"{(own or home).rpartition('.')[2]}.lean"
        roots = [f"{LIBRARY}.Spec", *package.roots]
        warnings += map(replaced, write_single_file(out, flattened(roots, carried)))
    else:
        warnings += write_package(out, package.files(carried), settled.stubs)

    def moved(python: str, lean: str) -> str:
        """The library may be in another namespace."""
        return home + lean.removeprefix(LIBRARY) if python.startswith("bowsim.") else lean

    statements = {name: replace(g, lean=moved(name, g.lean)) for name, g in printed.goals.items()}
    return Export(
        path=out,
        definitions={name: moved(name, lean) for name, lean in printed.definitions.items()},
        claims={name: statement.lean for name, statement in statements.items()},
        trusted=tuple(printed.trusted),
        refuted=tuple(settled.refutations),
        stubs=tuple(out / path for path in settled.stubs),
        warnings=(*warnings, *settled.warnings),
        _package=package,
        _modules=carried,
        _statements=statements,
        _reports=reports,
        _refutations={name: found.text for name, found in settled.refutations.items()},
    )


def require_no_other_lakefile(out: Path) -> None:
    """Lake would read that one, and pass over ours."""
    if (out / "lakefile.lean").exists():
        raise InputError(
            f"{out} has a lakefile.lean of its own, and nothing was changed: choose another "
            "folder, or export --single-file into that project"
        )


def write_package(
    out: Path, files: Mapping[PurePosixPath, str], stubs: Mapping[PurePosixPath, str]
) -> list[str]:
    """Replace the last export in a folder, and warn of what the user might miss."""
    before = [
        path
        for path in recorded_files(out, _MANIFEST)
        if path == out / module_path(INSTANCE)
        or (not path.is_relative_to(out / LIBRARY) and "Spec" in path.relative_to(out).parts)
    ]
    copies = write_folder(out, files, _MANIFEST, stubs)
    gone = (path for path in before if not path.exists())
    removed = (f"{path} was removed, as its source was not given this time" for path in gone)
    return [*removed, *map(replaced, copies)]


def counterexamples(reports: Mapping[str, Report]) -> Search:
    """The arguments on which a claim returned False. Lean's pure statement has no raising."""

    def search(goal: Function) -> Mapping[str, Any] | None:
        report = reports.get(goal.origin.qualified)
        return None if report is None or report.error else report.counterexample

    return search


def _searched(claims: Sequence[Function], seed: int, progress: Progress) -> dict[str, Report]:
    """What the search finds for each of the user's claims."""
    own = [claim for claim in claims if not claim.origin.in_library]
    reports = {}
    for done, claim in enumerate(own):
        from bowsim.testing import check  # Hypothesis is slow to load

        if progress:
            progress(done / len(own))
        reports[claim.origin.qualified] = check(claim.origin.target, seed=seed)
    return reports


def library_status(progress: Progress) -> Mapping[str, Verdict]:
    """The status of the library's claims. Its proofs are built once, in the user's cache."""
    folder = cache_prefix().with_name("library")
    with locked(folder):
        return export(out=folder).build(proofs=True, progress=progress).claims


def package_status(
    modules: Sequence[object], namespace: str, package: Path, progress: Progress
) -> Mapping[str, Verdict]:
    """The status of the modules' claims, or with none the library's, in an exported package.

    The package is built but not changed, so it must say what the Python says now.
    """
    selected, own = select(modules, namespace), namespace if modules else None
    expected = {**hand_written(), **selected.printed.modules}
    claims = [goal for goal in selected.program.goals if not goal.origin.in_library]
    goals = selected.printed.goals
    statements = {c.origin.qualified: goals[c.origin.qualified] for c in claims} if own else goals
    roots = [own] if own else [SPEC, PROOFS]
    toolchain = require_toolchain(for_mathlib=(package / module_path(REAL)).exists())
    with locked(package) if package.is_dir() else nullcontext():
        trusted = trusted_modules(package, expected, own)
        toolchain.build(package, roots, progress=progress)
        verdicts = audit(toolchain, package, roots, statements, trusted).claims
    reports = _searched(claims, 0, None)
    return {name: judged(verdict, reports.get(name)) for name, verdict in verdicts.items()}
