"""``prove``: search for a counterexample, let Lean try its tactics, and have the kernel check."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout, suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from bowsim.core.errors import ArgumentError, BowsimError, InputError
from bowsim.core.marks import mark_of
from bowsim.files.folder import digest, locked
from bowsim.files.python import load_modules
from bowsim.ir.refusals import TranslationError
from bowsim.ir.tree import Origin, Program
from bowsim.lean.package.export import judged, require_no_other_lakefile
from bowsim.lean.package.layout import definition_modules
from bowsim.lean.package.selection import require_namespace
from bowsim.lean.package.status import Status, Verdict
from bowsim.lean.print.names import DEFAULT_NAMESPACE, Names
from bowsim.lean.toolchain import LEAN_VERSION, cache_prefix, find_toolchain
from bowsim.proving.answers import Answer, Answers, recalled, remember
from bowsim.proving.workspace import Workspace
from bowsim.testing import Outcome, Report, check, goals_in
from bowsim.testing.checker import is_goal
from bowsim.translate.program import exportable, translate
from bowsim.translate.source import origin_of, without_cache

Stage = Callable[[str], AbstractContextManager[Callable[[float], object]]]

_FIRST_TRIES = 50
_CASE_SECONDS = 1.0
_FIRST_SECONDS, _SEARCH_SECONDS = 2.0, 10.0
_NO_LEAN = f"nothing was proved, as Lean {LEAN_VERSION} was not found; run `bowsim lean install`"


def prove(
    *sources: object,
    out: Path | str | None = None,
    only: Sequence[str] = (),
    namespace: str = DEFAULT_NAMESPACE,
    seconds: float | None = None,
    seed: int = 0,
    stage: Stage = lambda _: nullcontext(lambda _: None),
) -> Answers:
    """Refute or prove each claim, and each function that has a contract.

    A source is a Python file, a module, a claim or a function. The Lean package goes to ``out``,
    or else to the user's cache. ``only`` names the goals to answer. ``seconds`` caps the wait, but
    for the one build of the prelude. ``stage`` is entered with the name of each slow step, and
    gives a function that is told how much of it is done.
    """
    if seconds is not None and not seconds > 0:
        raise InputError(f"the time must be more than 0 seconds, not {seconds}")
    deadline = None if seconds is None else time.monotonic() + seconds
    require_namespace(namespace, has_own=True)
    offered, origins, asked = _goals(sources, only)
    accepted, program, refusals = _translated(offered)
    package = cached_package(origins[0].file) if out is None else Path(out)
    require_no_other_lakefile(package)
    record = _cached("answers", package).with_suffix(".json")

    def key() -> str:
        return _key(program, origins, package, [[o.qualified for o in asked], namespace, seed])

    if package.is_dir() and (kept := recalled(record, key())):
        return Answers(goals=kept, package=package)

    reports = _searched(asked, seed, _FIRST_TRIES, deadline, stage)
    toolchain = find_toolchain(for_mathlib=Workspace.uses_mathlib(package))
    answers: dict[str, Answer] = {}
    warnings, is_final = [_NO_LEAN], False
    if toolchain is not None:
        with locked(package):
            workspace = Workspace(toolchain, package, accepted, namespace, stage, deadline)
            workspace.attempt([origin.qualified for origin in asked], reports)
            left = [o for o in asked if o.qualified not in workspace.settled(reports)]
            reports |= _searched(left, seed, None, workspace.deadline, stage)
            answers = workspace.conclude(reports)
            warnings, is_final = workspace.warnings, not workspace.is_late
    else:
        left = [origin for origin in asked if not reports[origin.qualified].code]
        reports |= _searched(left, seed, None, deadline, stage)
    found = tuple(
        _answer(o, answers.get(o.qualified), reports[o.qualified], refusals.get(o.qualified, ()))
        for o in asked
    )
    if is_final and not refusals:  # the key does not cover what a refused goal calls
        with suppress(OSError):  # a cache that cannot be written only makes the next run slower
            remember(record, key(), found)
    return Answers(goals=found, package=package if toolchain else None, warnings=tuple(warnings))


def proof_tests(*sources: object, **options: Any) -> Any:
    """One pytest test for each goal: ``test_proofs = proof_tests(my_module)``.

    The sources and options are those of ``prove``, which runs once. A test fails with the goal's
    answer, unless it is proved, or refuted as expected.
    """
    import pytest

    names = [origin.qualified for origin in _goals(sources, options.get("only", ()))[2]]
    answers = cache(lambda: prove(*sources, **options))

    def test(goal: int) -> None:
        if not (answer := answers().goals[goal]).passed:
            pytest.fail("\n".join([str(answer), *answers().warnings]), pytrace=False)

    return pytest.mark.parametrize("goal", range(len(names)), ids=names)(test)


def _goals(
    sources: Sequence[object], only: Sequence[str]
) -> tuple[list[Any], list[Origin], list[Origin]]:
    """All that the sources offer, the goals among that, and those that are asked for."""
    offered = list(dict.fromkeys(target for source in sources for target in _offered(source)))
    origins = [origin_of(target) for target in offered if is_goal(target)]
    if not origins:
        raise InputError(
            "there is nothing to prove: mark a function with @bowsim.claim, or give it a contract "
            "with bowsim.requires and bowsim.ensures"
        )
    return offered, origins, _selected(origins, [only] if isinstance(only, str) else only)


def _offered(source: Any) -> list[Any]:
    """A source's goals, and all else of it that goes to Lean."""
    if isinstance(source, str | Path):
        source = load_modules([source])[0]
    if isinstance(source, ModuleType):
        goals = map(without_cache, goals_in(source))
        return sorted({*goals, *exportable(source)}, key=lambda target: origin_of(target).line)
    if not is_goal(source):
        raise ArgumentError(f"{source!r:.60} is no file, module, claim or function with a contract")
    return [without_cache(source)]


def _selected(origins: list[Origin], only: Sequence[str]) -> list[Origin]:
    def matches(origin: Origin, name: str) -> bool:
        return f".{origin.qualified}".endswith(f".{name}")

    for name in only:
        if not any(matches(origin, name) for origin in origins):
            near = get_close_matches(name, [origin.name for origin in origins], 1)
            hint = "".join(f"; did you mean {other}?" for other in near)
            raise InputError(f"no claim or function with a contract is called {name!r}{hint}")
    return [o for o in origins if not only or any(matches(o, name) for name in only)]


def _translated(targets: list[Any]) -> tuple[list[Any], Program, dict[str, tuple[str, ...]]]:
    """The targets that go to Lean, their program, and the reasons why each other does not."""
    refusals: dict[Any, tuple[str, ...]] = {
        target: ("it is marked export=False, so it is only tested",)
        for target in targets
        if not getattr(mark_of(target), "export", True)
    }
    try:
        program = translate(target for target in targets if target not in refusals)
    except TranslationError:
        for target in [target for target in targets if target not in refusals]:
            try:
                translate([target])
            except TranslationError as error:
                refusals[target] = tuple(str(error).splitlines())
        program = translate(target for target in targets if target not in refusals)
    accepted = [target for target in targets if target not in refusals]
    return accepted, program, {origin_of(t).qualified: why for t, why in refusals.items()}


def cached_package(file: Path | str) -> Path:
    """Where the package is kept, with no ``out``, whose first goal is in this file."""
    return _cached("packages", file)


def _cached(kind: str, subject: Path | str) -> Path:
    path = Path(subject).resolve()
    return cache_prefix().with_name(kind) / digest(bytes(path))[:16]


def _key(program: Program, goals: list[Origin], package: Path, options: object) -> str:
    """A fingerprint of all that the answers depend on: Python, Lean, the package and bowsim."""
    lean = [module.text() for module in definition_modules(program, Names(program)).values()]
    python = {Path(o.file) for o in [*goals, *(d.origin for d in program.declarations)]}
    in_package = {
        *package.glob("*.lean"),
        *package.glob("[!.]*/**/*.lean"),
        *package.glob("*.toml"),
    }
    texts = {str(p): digest(p.read_bytes()) for p in python | in_package if p.is_file()}
    ours = (p for p in Path(__file__).parents[1].rglob("*") if p.suffix in (".py", ".lean"))
    stamps = {str(path): path.stat().st_mtime_ns for path in ours}
    return digest(json.dumps([lean, texts, stamps, options], sort_keys=True).encode())


def _searched(
    goals: list[Origin], seed: int, tries: int | None, deadline: float | None, stage: Stage
) -> dict[str, Report]:
    """A short search comes before Lean, and a full one only for what Lean does not prove."""
    reports = {}
    with stage("Looking for counterexamples") as show, redirect_stdout(sys.stderr):
        for done, goal in enumerate(goals):
            show(done / len(goals))
            budget = _FIRST_SECONDS if tries else _SEARCH_SECONDS
            if deadline is not None:  # Lean is left the greater part
                share = (deadline - time.monotonic()) / (3 * (len(goals) - done))
                budget = min(budget, max(share, 0.1))
            seconds = min(_CASE_SECONDS, budget)
            try:
                report = check(goal.target, seed=seed, tries=tries, seconds=seconds, budget=budget)
            except BowsimError as error:
                failure = f"cannot be searched: {error}"
                report = Report(name=goal.name, outcome=Outcome.GAVE_UP, seed=seed, failure=failure)
            reports[goal.qualified] = report
    return reports


def _answer(origin: Origin, lean: Answer | None, report: Report, refused: Sequence[str]) -> Answer:
    """What Lean said of a goal, if it was asked, together with what the search saw."""
    place: Mapping[str, Any] = {"name": origin.name, "file": origin.file, "line": origin.line}
    answer = lean or Answer(**place, verdict=Verdict(Status.OPEN), reasons=tuple(refused))
    answer = replace(answer, expected_false=report.expected_false)
    verdict = judged(answer.verdict, report)
    at = f"line {report.line}: " if report.line else ""
    did = f"{at}it {report.failure}" + f": {report.error}" * bool(report.error)
    if report.counterexample is not None:
        refuted = Verdict(Status.REFUTED)
        return replace(
            answer, verdict=refuted, reasons=(did,), counterexample=report.code, stub=None
        )
    if report.failure and verdict.status is Status.OPEN:  # a clock refutes nothing
        did += f" on this input, in at most {_CASE_SECONDS:g} s" * bool(report.code)
        return replace(answer, reasons=(*answer.reasons, did), counterexample=report.code)
    return replace(answer, verdict=verdict)
