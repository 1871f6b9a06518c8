"""``bowsim check``: try to refute claims."""

import sys
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bowsim.cli.documents import warn
from bowsim.cli.progress import progress
from bowsim.core.errors import BowsimError, InputError
from bowsim.numbers.formats import FloatFormat

if TYPE_CHECKING:
    from bowsim.testing import Report


def check_command(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE.py…]", help="Files with claims; without one, the library."),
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
    as_json: Annotated[bool, typer.Option("--json", help="Print the reports as JSON.")] = False,
) -> None:
    """Try to refute claims, and print each counterexample as Python."""
    from bowsim.files.exact_json import json_text
    from bowsim.testing import Outcome, Report, check

    numbers = None if format is None else FloatFormat.named(format)
    names = [word for word in files or () if only and _is_name(word)]
    claims = _claims([Path(word) for word in files or () if word not in names])
    if only:
        claims = _selected(claims, [name for word in only + names for name in word.split(",")])

    reports, status = [], 0
    for place, claim in enumerate(claims, 1):
        try:
            label = f"Checking {claim.__name__} ({place} of {len(claims)})"
            with progress(label) as show, redirect_stdout(sys.stderr):
                report = check(
                    claim, seed=seed, tries=tries, numbers=numbers, max_size=max_size, progress=show
                )
            status = max(status, not report.passed)
        except BowsimError as error:
            print(f"error: {_place(claim)}: {error}", file=sys.stderr)
            notes, status = (f"It cannot be run: {error}.",), 2
            report = Report(name=claim.__name__, outcome=Outcome.GAVE_UP, seed=seed, notes=notes)
        reports.append(report)
        if not as_json:
            # A run of many claims is read for its surprises.
            print(report.summary if report.passed and not (only or files) else report, flush=True)

    if as_json:
        entries = [_entry(*pair) for pair in zip(claims, reports, strict=True)]
        print(json_text({"version": 1, "seed": seed, "claims": entries}), end="")
    else:
        print(f"\n{_totals(reports)}; seed {seed}")
    raise typer.Exit(int(status))


def _is_name(word: str) -> bool:
    """``--only a b`` leaves b among the files."""
    return not word.endswith(".py") and not Path(word).exists()


def _claims(paths: list[Path]) -> list[Callable[..., Any]]:
    from bowsim.files.python import load_modules
    from bowsim.library import library_modules
    from bowsim.testing import claims_in

    modules = load_modules(paths) if paths else library_modules()
    claims = claims_in(*modules)
    if not claims:
        raise InputError(f"no claim in {', '.join(map(str, paths))}; mark one with @bowsim.claim")
    for module in modules if paths else ():
        if not claims_in(module):
            warn(f"no claim in {_shown(module.__file__ or '')}")
    return claims


def _selected(claims: list[Callable[..., Any]], patterns: list[str]) -> list[Callable[..., Any]]:
    def matches(claim: Callable[..., Any], pattern: str) -> bool:
        return fnmatchcase(f".{claim.__module__}.{claim.__name__}.", f"*.{pattern}.*")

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
    code = claim.__wrapped__.__code__
    return f"{_shown(code.co_filename)}:{code.co_firstlineno}"


def _entry(claim: Callable[..., Any], report: "Report") -> dict[str, object]:
    from bowsim.testing.spelling import Speller

    case = report.counterexample
    return {
        "name": report.name,
        "module": claim.__module__,
        "outcome": str(report.outcome),
        "expected_false": report.expected_false,
        "passed": report.passed,
        "tried": report.tried,
        "met": report.met,
        "undecided": report.undecided,
        "enumerated": report.enumerated,
        "counterexample": case and {name: Speller().spell(value) for name, value in case.items()},
        "code": report.code,
        "error": report.error,
        "notes": list(report.notes),
    }


def _totals(reports: list["Report"]) -> str:
    def kind(report: "Report") -> str:
        if report.expected_false:
            return "refuted as expected" if report.passed else "marked false but not refuted"
        return report.outcome.replace("-", " ")

    counts = ", ".join(f"{count} {name}" for name, count in Counter(map(kind, reports)).items())
    return f"{len(reports)} claim{'s' * (len(reports) != 1)}: {counts}"
