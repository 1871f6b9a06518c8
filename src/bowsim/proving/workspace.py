"""The Lean package of one run of ``prove``: what is tried in it, kept in it, and checked."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bowsim.ir.tree import Function, Role
from bowsim.lean.package.export import counterexamples, trusted_modules, write_package
from bowsim.lean.package.layout import Package
from bowsim.lean.package.printed import with_library
from bowsim.lean.package.proofs import (
    COROLLARIES,
    FOUND,
    ProofFile,
    Settlement,
    begun_stub,
    found_module,
    found_scripts,
    own_modules,
    proof_files,
    settle,
)
from bowsim.lean.package.status import LeanGoal, Status, Verdict, audit, rests_on
from bowsim.lean.sources import REAL, VERIFY, Module, module_path, reached
from bowsim.lean.toolchain import LeanBuildError, LeanTimeoutError, Toolchain
from bowsim.proving.answers import Answer
from bowsim.proving.attempts import (
    ProofAttempt,
    Script,
    Theorem,
    attempt_in,
    attempts_module,
    parsed,
    scripts_for,
    theorems_of,
)

if TYPE_CHECKING:
    from bowsim.testing import Report

_ATTEMPTS = ".lake/Attempts.lean"
_SHARE_OF_ATTEMPTS = 0.6  # of the time that is left; the proofs are then compiled once more
_LATE = "the time ran out"


class Workspace:
    """A package that the caller has locked. First ``attempt``, and then ``conclude``."""

    def __init__(
        self,
        toolchain: Toolchain,
        folder: Path,
        targets: Sequence[Any],
        namespace: str,
        stage: Callable[[str], AbstractContextManager[Callable[[float], object]]],
        deadline: float | None,
    ) -> None:
        self.toolchain, self.folder, self.stage, self.deadline = toolchain, folder, stage, deadline
        translation = with_library(targets, namespace)
        self.program, self.names = translation.program, translation.names
        self.warnings: list[str] = []
        self.is_late = False
        self._definitions = dict(translation.printed.modules)
        self._definitions.setdefault(f"{namespace}.Spec", Module.of([]))
        self._goals = [goal for goal in self.program.goals if not goal.origin.in_library]
        self._files = proof_files(folder, namespace)
        self._asked: list[Function] = []
        self._named: Collection[str] = ()
        self._attempts: dict[Theorem, ProofAttempt] = {}
        self._theirs = {
            name: (statement, file)
            for file in self._files
            for name, statement in file.finished.items()
            if statement in self._statements
        }

    @staticmethod
    def uses_mathlib(folder: Path) -> bool:
        """Whether the folder was exported with the bridge to Mathlib, which is then kept."""
        return (folder / module_path(REAL)).exists()

    @property
    def _statements(self) -> dict[str, Theorem]:
        theorems = (t for goal in self._goals for t in theorems_of(goal, self.names))
        return {theorem.statement: theorem for theorem in theorems}

    def attempt(self, asked: Collection[str], reports: Mapping[str, Report]) -> None:
        """Let Lean try its tactics on these goals, and on the contracts that they rest on."""
        chosen = {d for g in self._goals if g.origin.qualified in asked for d in rests_on(g)}
        self._asked = [goal for goal in self._goals if goal in chosen]
        self._named = asked
        plans = self._plans(reports)
        assumed = {name: statement for name, (statement, _) in self._theirs.items()}
        stated = [self._statements[statement].goal for statement in assumed.values()]
        goals = [*stated, *(theorem.goal for theorem in plans)]
        module = attempts_module(self.program, self.names, goals, assumed, plans)
        self._write(Settlement(found=self._found_modules({})), module.imports)
        if not plans:
            return
        started = time.monotonic()
        with self.stage("Building the prelude, once") as show:
            self.toolchain.build(self.folder, module.imports, progress=show)
        if self.deadline is not None:
            self.deadline += time.monotonic() - started
        (self.folder / _ATTEMPTS).write_text(module.text(), "utf-8")
        theorems = {theorem.statement: theorem for theorem in plans}
        with self.stage("Proving") as show:

            def watch(line: str) -> None:
                if found := attempt_in(line):
                    self._attempts[theorems[found[0]]] = found[1]
                    show(len(self._attempts) / len(plans))

            # Each answer comes at once on stderr, where stdout would hold it back to the end.
            command = "env", "lean", "-DautoImplicit=false", "-DstderrAsMessages=false", _ATTEMPTS
            seconds = self._left(_SHARE_OF_ATTEMPTS)
            try:
                self.toolchain.lake(self.folder, *command, watch=watch, seconds=seconds)
            except LeanTimeoutError:
                self.is_late = True

    def _plans(self, reports: Mapping[str, Report]) -> dict[Theorem, list[Script]]:
        """The scripts for each theorem. One that was found last time is tried first."""
        before = found_scripts(self.folder, self.names.namespace)
        by_user = {statement: name for name, (statement, _) in self._theirs.items()}
        plans: dict[Theorem, list[Script]] = {}
        lemmas: dict[Function, list[str]] = {}
        for goal in _callees_first(self._goals):
            report = reports.get(goal.origin.qualified)
            if report is not None and report.counterexample is not None:
                continue
            scripts = scripts_for(goal, self.names, lemmas, self._goals) * (goal in self._asked)
            lemmas[goal] = []
            for theorem in theorems_of(goal, self.names):
                if theorem.statement in by_user:
                    lemmas[goal].append(by_user[theorem.statement])
                    break
                lemmas[goal].append(theorem.name)
                again = [parsed(before[theorem.statement])] if theorem.statement in before else []
                if again or scripts:
                    plans[theorem] = again + scripts
        return plans

    def settled(self, reports: Mapping[str, Report]) -> set[str]:
        """The goals on which a longer search would be wasted."""
        found = (theorem for theorem, attempt in self._attempts.items() if attempt.succeeded)
        whole = (t.goal for t in found if t == theorems_of(t.goal, self.names)[0])
        failing = (name for name, report in reports.items() if report.code)
        return {*(goal.origin.qualified for goal in whole), *failing}

    def conclude(self, reports: Mapping[str, Report]) -> dict[str, Answer]:
        """Write the proofs and the stubs, and read from the kernel what is proved."""
        proofs = {t: attempt for t, attempt in self._attempts.items() if attempt.succeeded}
        while True:
            modules = self._keep(proofs, reports)
            built, errors = self._build(modules)
            # A script that ran on the copy with lines should run here too, but nothing rests on it.
            broken = {t for t in proofs if any(_is_within(t, *error) for error in errors)}
            if not broken:
                break
            proofs = {theorem: proofs[theorem] for theorem in proofs if theorem not in broken}
        statements = {
            g.origin.qualified: LeanGoal.of(g, self.names, self._goals) for g in self._asked
        }
        verdicts: Mapping[str, Verdict] = {}
        if built:
            trusted = trusted_modules(self.folder, modules, self.names.namespace)
            left = partial(self._left, 1)
            try:
                verdicts = audit(
                    self.toolchain, self.folder, built, statements, trusted, left
                ).claims
            except LeanTimeoutError:
                self.is_late = True
        return {
            goal.origin.qualified: self._answer(goal, verdicts, proofs, built)
            for goal in self._asked
        }

    def _keep(
        self, proofs: Mapping[Theorem, ProofAttempt], reports: Mapping[str, Report]
    ) -> dict[str, Module]:
        """Write the package. A stub that was never touched gives way to a proof or a newer stub."""
        bodies, done = {}, []
        for goal in self._goals:
            theorem = theorems_of(goal, self.names)[0]
            report = reports.get(goal.origin.qualified)
            attempt = self._attempts.get(theorem)
            if theorem in proofs or (report is not None and report.counterexample is not None):
                done.append(goal)
            elif (
                attempt
                and attempt.script
                and attempt.left
                and not self._uses_theirs(attempt, proofs)
            ):
                left = {obligation.case: str(obligation) for obligation in attempt.left}
                bodies[goal] = begun_stub(goal, self.names, attempt.script, left)
        for file in self._files:
            if any(file.is_untouched(goal, self.names) for goal in [*done, *self._asked]):
                (self.folder / file.path).unlink(missing_ok=True)
        namespace = self.names.namespace
        files = proof_files(self.folder, namespace)
        settled = settle(self.program, self.names, files, counterexamples(reports), done, bodies)
        settled.found = self._found_modules(proofs)
        modules = self._write(settled, [VERIFY])
        self._files = proof_files(self.folder, namespace)
        return modules

    def _uses_theirs(self, attempt: ProofAttempt, proofs: Mapping[Theorem, ProofAttempt]) -> bool:
        """Whether a script rests on a theorem that the user proved."""
        theirs = set(self._theirs)
        for theorem, earlier in proofs.items():
            if theirs & {*earlier.given}:
                theirs.add(theorem.name)
        return bool(theirs & {*attempt.given})

    def _found_modules(self, proofs: Mapping[Theorem, ProofAttempt]) -> dict[str, Module]:
        """The user's files may import the first module. The second imports the user's files."""
        namespace = self.names.namespace
        later = [theorem for theorem in proofs if self._uses_theirs(proofs[theorem], proofs)]

        def module(theorems: Sequence[Theorem], imports: Sequence[str]) -> Module:
            rows = [(t.name, t.statement, proofs[t].script or "") for t in theorems]
            return found_module(rows, imports, self._definitions, namespace)

        found = {f"{namespace}.{FOUND}": module([t for t in proofs if t not in later], [])}
        if later:
            given = {name for theorem in later for name in proofs[theorem].given}
            files = [file.module for name, (_, file) in self._theirs.items() if name in given]
            found[f"{namespace}.{COROLLARIES}"] = module(later, [*found, *files])
        return found

    def _write(self, settled: Settlement, imports: Sequence[str]) -> dict[str, Module]:
        own = self.names.namespace
        settled.proofs = settled.proofs or [file.module for file in self._files]
        imported = (*imports, *(name for file in self._files for name in file.imports))
        modules = self._definitions | own_modules(own, settled)
        package = Package(modules, own, self.uses_mathlib(self.folder), imports=imported)
        carried = package.carried()
        warnings = write_package(self.folder, package.files(carried), settled.stubs)
        self.warnings = list(dict.fromkeys([*self.warnings, *warnings, *settled.warnings]))
        return carried

    def _build(self, modules: Mapping[str, Module]) -> tuple[list[str], list[tuple[str, int]]]:
        """The modules with theorems that compile, and the text and line of each error in ours."""
        namespace = self.names.namespace
        ours = [name for part in (FOUND, COROLLARIES) if (name := f"{namespace}.{part}") in modules]
        edited = [
            f for f in self._files if not any(f.is_untouched(g, self.names) for g in self._goals)
        ]
        theirs = [
            f.module for f in edited if f.subject in (None, *map(self.names.statement, self._goals))
        ]
        roots = [name for name in ours if "\ntheorem " in modules[name].body] + theirs
        if not roots:
            return [], []
        try:
            with self.stage("Checking the proofs") as show:
                self.toolchain.build(self.folder, roots, progress=show, seconds=self._left(1))
        except LeanTimeoutError:
            self.is_late = True
            return [], []
        except LeanBuildError as error:
            failed = set(error.failed_modules)
            if not failed or not failed <= {*ours, *(file.module for file in self._files)}:
                raise
            self.warnings += [str(error).replace("\n", "\n  ")] * bool(failed - set(ours))
            imports = {**modules, **{file.module: Module(file.imports, "") for file in self._files}}
            texts = {str(module_path(name)): modules[name].text() for name in ours}
            errors = [(texts[file], line) for file, line in error.places if file in texts]
            return [r for r in roots if failed.isdisjoint(reached([r], imports))], errors
        return roots, []

    def _left(self, share: float) -> float | None:
        return None if self.deadline is None else max(0, share * (self.deadline - time.monotonic()))

    def _answer(
        self,
        goal: Function,
        verdicts: Mapping[str, Verdict],
        proofs: Mapping[Theorem, ProofAttempt],
        built: Collection[str],
    ) -> Answer:
        origin, theorems = goal.origin, theorems_of(goal, self.names)
        verdict = verdicts.get(origin.qualified, Verdict(Status.OPEN))
        attempt = self._attempts.get(theorems[0])
        file = self._file_of(goal, theorems)
        reasons: tuple[str, ...] = ()
        is_proved = verdict.status is Status.PROVED
        if not is_proved and verdict.status is not Status.REFUTED:
            if attempt and attempt.left:
                reasons = tuple(dict.fromkeys(map(str, attempt.left)))
            elif self.is_late:
                reasons = (_LATE,)
            elif file and not attempt:
                fault = "does not count" if file.module in built else "does not compile"
                reasons = (f"your proof {fault}",) * (not verdict.warning)
            elif theorems[0] not in proofs:
                reasons = ("Lean's tactics gave up before they had found the obligations",)
            # A contract that gets no answer of its own, such as a nested function's, is told here.
            unnamed = {g for g in rests_on(goal)[1:] if g.origin.qualified not in self._named}
            unmet = (x for t in self._attempts if t.goal in unnamed for x in self._attempts[t].left)
            reasons += tuple(dict.fromkeys(map(str, unmet)))
        return Answer(
            name=origin.name,
            file=origin.file,
            line=origin.line,
            verdict=verdict,
            reasons=reasons,
            script=next(
                (proofs[t].script for t in theorems if t in proofs and verdict.theorems), None
            ),
            stub=str(self.folder / file.path) if file and not is_proved else None,
        )

    def _file_of(self, goal: Function, theorems: Sequence[Theorem]) -> ProofFile | None:
        stated = {theorem.statement for theorem in theorems}
        files = (f for f in self._files if stated & {f.subject, *f.finished.values()})
        return next(files, None)


def _callees_first(goals: Sequence[Function]) -> list[Function]:
    """As the files have them, but each after the contracts of the functions that it calls."""
    files = list(dict.fromkeys(goal.origin.file for goal in goals))
    ordered: dict[Function, None] = {}
    for goal in sorted(goals, key=lambda goal: (files.index(goal.origin.file), goal.origin.line)):
        under = set(rests_on(goal)) - {goal}
        callees = (other for other in goals if other in under and other.role is not Role.CLAIM)
        ordered |= dict.fromkeys([*callees, goal])
    return list(ordered)


def _is_within(theorem: Theorem, text: str, line: int) -> bool:
    """Whether a line of a module is part of this theorem."""
    names = re.findall(r"^theorem (\S+)", "\n".join(text.split("\n")[:line]), re.MULTILINE)
    return names[-1:] == [theorem.name]
