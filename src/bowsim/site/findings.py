"""What is known of the claims: Lean's verdicts, the proofs, and the counterexamples."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from bowsim.core.errors import InputError
from bowsim.lean.package.export import (
    Progress,
    export,
    library_status,
    package_status,
    trusted_modules,
)
from bowsim.lean.package.proofs import ProofFile
from bowsim.lean.package.selection import select
from bowsim.lean.package.status import Status, Verdict
from bowsim.lean.print.names import LIBRARY
from bowsim.lean.sources import Module, hand_written, module_path
from bowsim.translate.program import translate

if TYPE_CHECKING:
    from bowsim.testing import Report


@dataclass(frozen=True)
class Findings:
    """Verdicts and counterexamples go by Python name, and Lean's modules by their own."""

    modules: Mapping[str, Module]
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    counterexamples: Mapping[str, Report] = field(default_factory=dict)


def proved_package(own: Sequence[object], namespace: str) -> tuple[Path | None, list[str]]:
    """The package that ``prove`` keeps of these sources; or a warning, if it is of older ones."""
    from bowsim.proving.prover import cached_package  # Hypothesis is slow to load

    files = dict.fromkeys(goal.origin.file for goal in translate(own).goals)
    kept = [folder for folder in map(cached_package, files) if folder.is_dir()]
    for folder in kept:
        with suppress(InputError):
            unchecked(own, namespace, folder)
            return folder, []
    stale = "what `bowsim prove` found is not of these files as they are now: run it on them again"
    return None, [stale] * bool(kept)


def unchecked(own: Sequence[object], namespace: str, package: Path | None) -> Findings:
    """The proofs as they are written. A package must still be of the Python as it is now."""
    if package is None:
        return Findings(hand_written())
    expected = {**hand_written(), **select(own, namespace).printed.modules}
    trusted_modules(package, expected, namespace if own else None)
    return Findings(_modules(package, namespace if own else LIBRARY))


def checked(
    own: Sequence[object],
    namespace: str,
    package: Path | None,
    announce: Callable[[str], object],
    progress: Progress,
) -> Findings:
    """Ask Lean about ``own``, or with none about the library."""
    if package is not None:
        announce(f"building {package} with Lean")
        verdicts = package_status(own, namespace, package, progress)
        found = Findings(_modules(package, namespace if own else LIBRARY), verdicts)
    elif own:
        announce("asking Lean; `bowsim prove` finds proofs, and --package DIR reads yours")
        with tempfile.TemporaryDirectory() as folder:
            verdicts = export(*own, out=folder, namespace=namespace).build(progress=progress).claims
            found = Findings(_modules(Path(folder), namespace), verdicts)
    else:
        announce("building the library's proofs: minutes, the first time; --no-lean skips it")
        found = Findings(hand_written(), library_status(progress))
    return replace(found, counterexamples=_counterexamples(own, found.verdicts)) if own else found


def _modules(package: Path, home: str) -> dict[str, Module]:
    """The library's hand-written modules, and those of a package that may hold theorems."""
    folder = package / module_path(home).with_suffix("")
    modules = hand_written()
    for file in sorted(folder.rglob("*.lean")):
        is_generated = file.relative_to(folder).parts[0] in ("Spec", "Spec.lean")
        if file.is_file() and not is_generated and not file.name.startswith("."):
            text = file.read_text("utf-8-sig", "replace")
            proof = ProofFile(PurePosixPath(file.relative_to(package).as_posix()), text)
            modules[proof.module] = Module(proof.imports, text, text)
    return modules


def _counterexamples(own: Sequence[object], verdicts: Mapping[str, Verdict]) -> dict[str, Report]:
    """The search that refuted a goal is seeded, so it finds the same input again."""
    from bowsim.testing import check  # Hypothesis is slow to load

    refuted = {name for name, verdict in verdicts.items() if verdict.status is Status.REFUTED}
    goals = translate(own).goals if refuted else []
    reports = {o.qualified: check(o.target) for g in goals if (o := g.origin).qualified in refuted}
    return {name: report for name, report in reports.items() if report.counterexample is not None}
