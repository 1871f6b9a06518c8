"""From the counts of a run and its simplest failure to a report."""

import inspect
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from bowsim.core.claim import Case, ClaimMark
from bowsim.numbers.rationals import rational_exp
from bowsim.testing.cases import Cases
from bowsim.testing.report import Outcome, Report
from bowsim.testing.sources import Source
from bowsim.testing.spelling import Speller
from bowsim.testing.trial import Runner, Trial, Verdict, describe_error

FEWEST_MET = 10
"""A search in which fewer cases met the premises, and most did not, has shown too little."""

_UNDECIDED = (Verdict.UNDECIDED, Verdict.NO_WITNESS, Verdict.IRRATIONAL, Verdict.SLOW)
_STAND_IN = (
    "exp here is the rational stand-in, which has the four laws that Lean assumes of it; "
    "for the true exp alone, annotate with Real."
)


@dataclass(frozen=True)
class Finding:
    """The choices that led to a failure."""

    verdict: Verdict
    space: Cases
    source: Source
    given: Case | None

    @property
    def rank(self) -> tuple[Any, ...]:
        """Lower for a simpler case, in the order in which Hypothesis shrinks."""
        tape = self.source.tape
        sizes = [(abs(x), x < 0) if type(x) is int else (len(repr(x)), False) for x in tape]
        return self.verdict is not Verdict.FALSE, len(tape), sizes


def conclude(
    runner: Runner,
    counts: Counter[Verdict],
    finding: Finding | None,
    mark: ClaimMark,
    seed: int,
    enumerated: bool,
    firsts: Mapping[Verdict, Trial],
) -> Report:
    """The report of a finished run, given the first trial that had each verdict."""
    report = Report(
        name=runner.claim.__name__,
        outcome=Outcome.HELD,
        seed=seed,
        tried=counts.total(),
        met=counts[Verdict.TRUE] + counts[Verdict.FALSE] + counts[Verdict.RAISED],
        undecided=sum(counts[verdict] for verdict in _UNDECIDED),
        enumerated=enumerated,
        expected_false=mark.false,
    )
    if finding is not None:
        return _refuted(report, runner, finding)
    for verdict, note, result in (
        (Verdict.SLOW, f"This case was abandoned after {runner.seconds} s:", "does not end"),
        (Verdict.NO_WITNESS, "No witness of an `exists` was found in this case:", "may be false"),
    ):
        if verdict in firsts:
            notes = note, _code(runner, firsts[verdict], result)
            return replace(report, outcome=Outcome.GAVE_UP, enumerated=False, notes=notes)
    if report.met >= (1 if enumerated else min(FEWEST_MET, report.tried / 2)) and report.met:
        return replace(report, enumerated=enumerated and not report.undecided)
    if report.undecided:
        undecided = firsts.get(Verdict.UNDECIDED)
        cause = undecided.error if undecided else "a root is irrational"
        note = f"Too few cases had a verdict: {cause}."
    elif enumerated:
        note = "No case meets the premises, so the claim says nothing."
    else:
        note = "The premises are seldom or never met. If they can be, give the claim `cases=`."
    return replace(report, outcome=Outcome.GAVE_UP, notes=(note,))


def _refuted(report: Report, runner: Runner, finding: Finding) -> Report:
    trial = runner.run(finding.space, finding.source.again(), finding.given)
    if trial.verdict is not finding.verdict:
        note = (
            "It failed on a case, and then did not: its result depends on more than its arguments."
        )
        return replace(report, outcome=Outcome.GAVE_UP, enumerated=False, notes=(note,))
    trial.stand_in = runner.needs_stand_in(finding.space, finding.source.again(), finding.given)
    error = describe_error(trial.error, runner.claim) if trial.error else None
    notes = [_STAND_IN] if trial.stand_in else []
    if trial.reason:
        notes.append(trial.reason)
    if error:
        advice = " If the case is not meant, exclude it with a premise."
        notes.append(f"It raises {error}." + advice * (not _is_from_suite(runner)))
    result = "fails" if trial.probed else "False"
    return replace(
        report,
        outcome=Outcome.REFUTED,
        counterexample=trial.case,
        witnesses=tuple(trial.witnesses),
        code=_code(runner, trial, f"raises {type(trial.error).__name__}" if error else result),
        error=error,
        notes=tuple(notes),
    )


def _is_from_suite(runner: Runner) -> bool:
    """Such a claim is made for one function of the user's, and has no name that they can call."""
    return runner.claim.__module__.startswith("bowsim.testing.")


def _code(runner: Runner, trial: Trial, result: str) -> str:
    speller = Speller()
    lines = [speller.assignment(name, value) for name, value in trial.case.items()]
    lines += [speller.assignment(f"witness_{k}", x) for k, x in enumerate(trial.witnesses, 1)]
    if _is_from_suite(runner):
        return "\n".join([*speller.imports(), *lines])
    parameters = inspect.signature(runner.claim).parameters.values()
    arguments = (f"{p.name}={p.name}" if p.kind is p.KEYWORD_ONLY else p.name for p in parameters)
    result += " at the witness" + "es" * (len(trial.witnesses) > 1) if trial.witnesses else ""
    call = f"{speller.name(runner.claim)}({', '.join(arguments)})  # {result}"
    lines += [f"with {speller.name(rational_exp)}():", f"    {call}"] if trial.stand_in else [call]
    return "\n".join([*speller.imports(), *lines])
