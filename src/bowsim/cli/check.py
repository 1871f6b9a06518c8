"""``bowsim check``: try to refute claims and contracts, in a supervised worker."""

import inspect
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bowsim.cli.documents import warn
from bowsim.cli.progress import progress
from bowsim.cli.supervisor import Limits, Worker, WorkerLostError, worker
from bowsim.core.claim import ClaimMark
from bowsim.core.display import counted, printable
from bowsim.core.errors import BowsimError, InputError
from bowsim.core.marks import mark_of
from bowsim.numbers.formats import FloatFormat

if TYPE_CHECKING:
    from bowsim.testing import Report


@dataclass(frozen=True)
class _Job:
    """What to check, and the options of ``check``."""

    paths: list[Path]
    patterns: list[str]
    seed: int
    tries: int | None
    numbers: FloatFormat | None
    max_size: int | None
    budget: float | None


@dataclass(frozen=True)
class _Goal:
    """A claim or a function, as the supervising process knows it."""

    name: str
    module: str
    place: str
    is_claim: bool


@dataclass(frozen=True)
class _Checked:
    """A goal's report, whose counterexample is spelled out. ``fault`` is why it cannot be run."""

    report: "Report"
    refusals: tuple[str, ...] = ()
    fault: str | None = None


def check_command(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE.py…]", help="Files to check; without one, the library."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed tries the same cases.")] = 0,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME…", help="Check these claims or modules only; * is a wildcard."),
    ] = None,
    tries: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="How many cases must meet the premises.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(metavar="F", help="Fix the float format: p2q4, bfloat16, …")
    ] = None,
    max_size: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The largest dimension to try.")
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option("--time", metavar="SECONDS", help="The time for each search; usually 30."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the reports as JSON.")] = False,
) -> None:
    """Try to refute claims and contracts, and print each counterexample as Python."""
    from bowsim.files.exact_json import json_text

    if seconds is not None and not seconds > 0:
        raise InputError(f"the time must be more than 0 seconds, not {seconds}")
    numbers = None if format is None else FloatFormat.named(format)
    names = [word for word in files or () if only and _is_name(word)]
    paths = [Path(word) for word in files or () if word not in names]
    patterns = [name for word in (only or []) + names for name in word.split(",")]

    results, status = [], 0
    for goal, found in _supervised(_Job(paths, patterns, seed, tries, numbers, max_size, seconds)):
        results.append((goal, found))
        status = max(status, 2 if found.fault else not found.report.passed)
        if found.fault:
            print("error:", printable(f"{goal.place}: {found.fault}"), file=sys.stderr)
        if not as_json:
            is_brief = found.report.passed and not (only or files)  # read for its surprises
            text = found.report.summary if is_brief else str(found.report)
            print(*map(printable, text.split("\n")), sep="\n", flush=True)
        if found.refusals:
            heading = f"{goal.name} will not export to Lean; mend this, or mark it export=False:"
            warn("\n  ".join([heading, *map(printable, found.refusals)]))

    if as_json:
        entries = [_entry(*pair) for pair in results]
        print(json_text({"version": 1, "seed": seed, "claims": entries}), end="")
    else:
        print(f"\n{_totals(results)}; seed {seed}")
    raise typer.Exit(int(status))


def _supervised(job: _Job) -> Iterator[tuple[_Goal, _Checked]]:
    """Each goal's result. When a worker is lost, another goes on with the next goal."""
    done = 0
    while True:
        with worker(_work, job, done) as working:
            try:
                goals = working.receive()
            except WorkerLostError as lost:
                files = ", ".join(map(str, job.paths)) or "the library"
                raise InputError(f"loading {files} {lost}") from None
            if isinstance(goals, InputError):
                raise goals
            for goal in goals[done:]:
                done += 1
                with progress(f"Checking {goal.name} ({done} of {len(goals)})") as show:
                    found, is_lost = _await(working, goal, job, show)
                yield goal, found
                if is_lost:
                    break
            if done >= len(goals):
                return


def _await(
    working: Worker, goal: _Goal, job: _Job, show: Callable[[float], None]
) -> tuple[_Checked, bool]:
    """A goal's result, and whether the worker was lost on the way."""
    from bowsim.testing import Outcome, Report
    from bowsim.testing.checker import BUDGET
    from bowsim.testing.limits import PATIENCE, memory_allowance

    def limits(seconds: float) -> Limits:
        return Limits(seconds, PATIENCE * seconds, 2 * memory_allowance())

    in_a_case, between_cases = limits(_case_seconds(job)), limits(max(BUDGET, job.budget or 0))
    so_far = Report(name=goal.name, outcome=Outcome.GAVE_UP, seed=job.seed)
    while True:
        try:
            message = working.receive(in_a_case if so_far.code else between_cases)
        except WorkerLostError as lost:
            note = f"It {lost} " + ("on this case:" if so_far.code else "while a case was drawn.")
            report = replace(so_far, outcome=Outcome.GAVE_UP, notes=(note,), failure=str(lost))
            return _Checked(replace(report, tried=so_far.tried + bool(so_far.code))), True
        if isinstance(message, _Checked):
            return message, False
        if isinstance(message, Report):
            so_far = message
        else:
            so_far = replace(so_far, code=None)
            show(message)


def _case_seconds(job: _Job) -> float:
    from bowsim.testing.limits import CASE_SECONDS

    return min(CASE_SECONDS, job.budget or CASE_SECONDS)


def _work(send: Callable[[object], None], job: _Job, start: int) -> None:
    """Send the goals. Then for each, send every case before it runs, progress, and the result."""
    from bowsim.testing import Outcome, Report, check
    from bowsim.testing.spelling import Speller

    try:
        goals = _goals(job.paths)
        goals = _selected(goals, job.patterns) if job.patterns else goals
    except (BowsimError, OSError) as error:
        send(InputError(str(error)))
        return
    send([_Goal(g.__name__, g.__module__, _place(g), _is_claim(g)) for g in goals])
    for goal in goals[start:]:
        try:
            report = check(
                goal,
                seed=job.seed,
                tries=job.tries,
                numbers=job.numbers,
                max_size=job.max_size,
                seconds=_case_seconds(job),
                budget=job.budget,
                progress=send,
                before_case=send if job.paths else None,
            )
        except (Exception, KeyboardInterrupt, GeneratorExit) as error:  # as from `examples`
            fault = str(error) if isinstance(error, BowsimError) else f"{error!r:.200}"
            notes = (f"It cannot be run: {fault}.",)
            report = Report(name=goal.__name__, outcome=Outcome.GAVE_UP, seed=job.seed, notes=notes)
            send(_Checked(report, fault=fault))
            continue
        send(1.0)
        case = report.counterexample
        spelled = case and {name: Speller().spell(value) for name, value in case.items()}
        refusals = _refusals(goal) if job.paths else ()
        send(_Checked(replace(report, counterexample=spelled, witnesses=()), refusals))


def _is_claim(goal: object) -> bool:
    return isinstance(mark_of(goal), ClaimMark)


def _refusals(goal: Callable[..., Any]) -> tuple[str, ...]:
    """Why a claim that is meant for Lean will not get there."""
    from bowsim.ir.refusals import TranslationError
    from bowsim.translate.program import translate

    try:
        if getattr(mark_of(goal), "export", False):
            translate([goal])
    except TranslationError as error:
        return tuple(str(replace(x, file=str(_shown(x.file)))) for x in error.refusals)
    return ()


def _is_name(word: str) -> bool:
    """``--only a b`` leaves b among the files."""
    return not word.endswith(".py") and not Path(word).exists()


def _goals(paths: list[Path]) -> list[Callable[..., Any]]:
    from bowsim.files.python import load_modules
    from bowsim.library import library_modules
    from bowsim.testing import goals_in

    modules = load_modules(paths) if paths else library_modules()
    goals = goals_in(*modules)
    if not goals:
        raise InputError(
            f"no claim in {', '.join(map(printable, paths))}; mark one with @bowsim.claim, or give "
            "a function a contract with bowsim.requires and bowsim.ensures"
        )
    for module in modules if paths else ():
        if not goals_in(module):
            warn(f"no claim in {printable(_shown(module.__file__ or ''))}")
    return goals


def _selected(claims: list[Callable[..., Any]], patterns: list[str]) -> list[Callable[..., Any]]:
    def matches(claim: Callable[..., Any], pattern: str) -> bool:
        return fnmatchcase(f".{claim.__module__}.{claim.__qualname__}.", f"*.{pattern}.*")

    for pattern in patterns:
        if not any(matches(claim, pattern) for claim in claims):
            near = get_close_matches(pattern, [claim.__name__ for claim in claims], 1)
            hint = "".join(f"; did you mean {name}?" for name in near)
            raise InputError(f"no claim or module is called {pattern!r}{hint}")
    return [claim for claim in claims if any(matches(claim, pattern) for pattern in patterns)]


def _shown(file: str) -> Path:
    path = Path(file)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _place(claim: Any) -> str:
    code = inspect.unwrap(claim).__code__
    return f"{_shown(code.co_filename)}:{code.co_firstlineno}"


def _entry(goal: _Goal, found: _Checked) -> dict[str, object]:
    report = found.report
    return {
        "name": report.name,
        "module": goal.module,
        "outcome": str(report.outcome),
        "expected_false": report.expected_false,
        "passed": report.passed,
        "tried": report.tried,
        "met": report.met,
        "undecided": report.undecided,
        "enumerated": report.enumerated,
        "counterexample": report.counterexample,
        "code": report.code,
        "error": report.error,
        "failure": report.failure,
        "line": report.line,
        "notes": list(report.notes),
        "refusals": list(found.refusals),
    }


def _totals(results: list[tuple[_Goal, _Checked]]) -> str:
    def kind(report: "Report") -> str:
        if report.expected_false:
            return "refuted as expected" if report.passed else "marked false but not refuted"
        return report.outcome.replace("-", " ")

    outcomes = Counter(kind(found.report) for _, found in results)
    goals = Counter("claim" if goal.is_claim else "function" for goal, _ in results)
    subjects = " and ".join(counted(count, noun) for noun, count in sorted(goals.items()))
    return f"{subjects}: {', '.join(f'{count} {name}' for name, count in outcomes.items())}"
