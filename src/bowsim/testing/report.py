"""What checking a claim found: from the counts of a run and its simplest failure to a report."""

import inspect
import textwrap
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from bowsim.core.claim import Case, ClaimMark
from bowsim.numbers.rationals import rational_exp
from bowsim.testing.cases import Cases
from bowsim.testing.sources import Choices
from bowsim.testing.spelling import Speller
from bowsim.testing.trial import Attempt, Result, Runner


class Outcome(StrEnum):
    """Held on every case tried, false on one, or neither shown."""

    HELD = "held"
    REFUTED = "refuted"
    GAVE_UP = "gave-up"


@dataclass(frozen=True, kw_only=True)
class Report:
    """The result of ``check``. Unless it is ``enumerated``, "held" is evidence and no proof."""

    name: str
    outcome: Outcome
    seed: int
    tried: int = 0
    """The cases that were drawn, up to the first counterexample."""
    met: int = 0
    """Those that met the premises and had a verdict."""
    undecided: int = 0
    """Those that had no verdict: balls overlapped, no witness was found, or a limit was passed."""
    enumerated: bool = False
    """Whether the cases were all that there are, or all that the claim's own ``cases`` give."""
    expected_false: bool = False
    counterexample: Mapping[str, Any] | None = None
    """The claim's arguments, by parameter name."""
    witnesses: tuple[Any, ...] = ()
    """The values at which each ``forall`` inside the claim fails, the outermost first."""
    code: str | None = None
    """Python that builds the counterexample and calls the claim on it."""
    error: str | None = None
    """What was raised or broken on the counterexample, if it did not return False."""
    notes: tuple[str, ...] = ()
    failure: str | None = None
    """What it did on the case in ``code``: "returned False", "raised", "did not end", …."""
    line: int | None = None
    """Where in its file it raised, or broke a condition."""

    @property
    def passed(self) -> bool:
        """The claim held, or was expected to be false and returned False."""
        if self.expected_false:
            return self.outcome is Outcome.REFUTED and self.error is None
        return self.outcome is Outcome.HELD

    @property
    def summary(self) -> str:
        """The outcome and the counts, in one line."""
        outcome = str(self.outcome)
        if self.expected_false and self.error:
            outcome = "raises, but it is marked false"
        elif self.expected_false:
            outcome += ", as expected" if self.passed else ", but it is marked false"
        cases = f"{self.tried:,} case{'s' * (self.tried != 1)}"
        complete = self.enumerated and self.outcome is not Outcome.REFUTED
        counts = f"{self.met:,} of {'all ' * complete}{cases} met the premises"
        counts += f", {self.undecided:,} undecided" if self.undecided else ""
        return f"{self.name}: {outcome} ({'enumerated: ' * self.enumerated}{counts})"

    def __str__(self) -> str:
        details = [*self.notes, *([self.code] if self.code else [])]
        return "\n".join([self.summary, *(textwrap.indent(text, "    ") for text in details)])

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Report {self}>"


FEWEST_MET = 10
"""A search in which fewer cases met the premises, and most did not, has shown too little."""

_UNDECIDED = (Result.UNDECIDED, Result.NO_WITNESS, Result.IRRATIONAL, Result.SLOW)
_STAND_IN = (
    "exp here is the rational stand-in, which has the four laws that Lean assumes of it; "
    "for the true exp alone, annotate with Real."
)


@dataclass(frozen=True)
class Finding:
    """The choices that led to a failure."""

    verdict: Result
    space: Cases
    source: Choices
    given: Case | None

    @property
    def rank(self) -> tuple[Any, ...]:
        """Lower for a simpler case, in the order in which Hypothesis shrinks."""
        tape = self.source.tape
        sizes = [(abs(x), x < 0) if type(x) is int else (len(repr(x)), False) for x in tape]
        return self.verdict is not Result.FALSE, len(tape), sizes


def counted(name: str, counts: Counter[Result], mark: ClaimMark, seed: int) -> Report:
    """The report of a run in which nothing has failed so far."""
    return Report(
        name=name,
        outcome=Outcome.HELD,
        seed=seed,
        tried=counts.total(),
        met=counts[Result.TRUE] + counts[Result.FALSE] + counts[Result.RAISED],
        undecided=sum(counts[verdict] for verdict in _UNDECIDED),
        expected_false=mark.false,
    )


def conclude(
    report: Report, runner: Runner, finding: Finding | None, firsts: Mapping[Result, Attempt]
) -> Report:
    """What ``counted`` comes to when the run ends, given a trial that had each verdict."""
    if finding is not None:
        return _refuted(replace(report, notes=()), runner, finding)
    enumerated, gave_up = report.enumerated, replace(report, outcome=Outcome.GAVE_UP)
    if trial := firsts.get(Result.SLOW):
        failure = runner.what_happened(trial)[0]
        note, result = {
            MemoryError: ("It ran out of memory on this case:", "runs out of memory"),
            RecursionError: ("Its recursion filled the stack on this case:", "does not end"),
        }.get(
            type(trial.error),  # type: ignore[arg-type]
            (f"This case was abandoned after {runner.seconds or 0:g} s:", "does not end"),
        )
        code = code_of(runner, trial, result)
        return replace(gave_up, enumerated=False, notes=(note,), code=code, failure=failure)
    if trial := firsts.get(Result.NO_WITNESS):
        note = "No witness of an `exists` was found in this case:"
        notes = note, code_of(runner, trial, "may be false")
        return replace(gave_up, enumerated=False, notes=notes)
    enough = FEWEST_MET if report.notes else min(FEWEST_MET, report.tried / 2)
    if report.met >= (1 if enumerated else enough) and report.met:
        return replace(report, enumerated=enumerated and not report.undecided)
    if report.undecided:
        undecided = firsts.get(Result.UNDECIDED)
        cause = undecided.error if undecided else "a root is irrational"
        note = f"Too few cases had a verdict: {cause}."
    elif report.met > report.tried / 2:
        note = "Too few cases were tried."
    elif enumerated:
        note = "No case meets the premises, so the claim says nothing."
    else:
        remedy = "give the claim `cases=`" if runner.is_claim else "give `check` your `cases=`"
        note = f"The premises are seldom or never met. If they can be, {remedy}."
    return replace(gave_up, notes=(note, *report.notes))


def _refuted(report: Report, runner: Runner, finding: Finding) -> Report:
    trial = runner.run(finding.space, finding.source.again(), finding.given)
    if trial.verdict is not finding.verdict:
        note = (
            "It failed on a case, and then did not: its result depends on more than its arguments."
        )
        return replace(report, outcome=Outcome.GAVE_UP, enumerated=False, notes=(note,))
    trial.stand_in = runner.needs_stand_in(finding.space, finding.source.again(), finding.given)
    failure, error, line = runner.what_happened(trial)
    notes = [_STAND_IN] if trial.stand_in else []
    if trial.reason:
        notes.append(trial.reason)
    result = "fails" if trial.probed else "False"
    if failure == "raised":
        premise = "a premise" if runner.is_claim else "`requires`"
        advice = f" If the case is not meant, exclude it with {premise}."
        notes.append(f"It raises {error}." + advice * (not _is_from_suite(runner)))
        result = f"raises {type(trial.error).__name__}"
    elif error:
        notes.append(f"It {failure}{f' at line {line}' * bool(line)}: {error}.")
        result = failure
    return replace(
        report,
        outcome=Outcome.REFUTED,
        counterexample=trial.case,
        witnesses=tuple(trial.witnesses),
        code=code_of(runner, trial, result),
        failure=failure,
        line=line,
        error=error,
        notes=tuple(notes),
    )


def _is_from_suite(runner: Runner) -> bool:
    """Such a claim is made for one function of the user's, and has no name that they can call."""
    return runner.claim.__module__.startswith("bowsim.testing.")


def code_of(runner: Runner, trial: Attempt, result: str) -> str:
    """Python that builds a case and calls the goal on it, with ``result`` as a comment."""
    speller = Speller()
    lines = [speller.assignment(name, value) for name, value in trial.case.items()]
    lines += [speller.assignment(f"witness_{k}", x) for k, x in enumerate(trial.witnesses, 1)]
    if _is_from_suite(runner):
        return "\n".join([*speller.imports(), *lines])
    parameters = inspect.signature(runner.claim).parameters.values()
    arguments = (f"{p.name}={p.name}" if p.kind is p.KEYWORD_ONLY else p.name for p in parameters)
    result += " at the witness" + "es" * (len(trial.witnesses) > 1) if trial.witnesses else ""
    call = f"{speller.name(runner.claim)}({', '.join(arguments)})" + f"  # {result}" * bool(result)
    lines += [f"with {speller.name(rational_exp)}():", f"    {call}"] if trial.stand_in else [call]
    return "\n".join([*speller.imports(), *lines])
