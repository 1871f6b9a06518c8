"""Solutions and precision reports as text."""

from __future__ import annotations

from decimal import Context, Decimal
from typing import TYPE_CHECKING

from bowsim.numbers.formats import Float
from bowsim.numbers.reals import Real
from bowsim.solving.questions import ask

if TYPE_CHECKING:
    from bowsim.solving.report import Failure, PrecisionReport, Trial
    from bowsim.solving.solution import Solution

_STABLE_SOFTMAX = "every operation rounded; softmax subtracts each row's maximum"
_IN_THE_TABLE = 28  # Characters of an instance. A longer one goes below,
_BELOW = 1024  # and one of more entries than this is only in the JSON.


def yes_or_no(answer: bool) -> str:
    """An answer in words."""
    return "yes" if answer else "no"


def _short_output(output: Float | Real) -> str:
    """An output to four digits, or more if it would then look like 1."""
    short = f"{float(output):.4g}"
    return repr(float(output)) if short == "1" and output != 1 else short


def verdict_lines(found: Solution) -> list[str]:
    """The arithmetic, and the two answers."""
    output = found.output
    how, said = "certified reals; plain softmax", yes_or_no(bool(found.transformer))
    if isinstance(output, Float):
        how = f"{output.numbers.name}, {_STABLE_SOFTMAX}"
    if found.transformer is None:
        said = f"neither: its output is {_short_output(output)}"
    return [
        f"arithmetic   {how}",
        f"transformer  {said}{'' if found.agrees else ' (wrong)'}",
        f"exact        {yes_or_no(found.exact)}",
    ]


def precision_text(report: PrecisionReport) -> str:
    """What was tried, a table of the formats, and the least width."""
    kinds = f"{report.yes_instances:,} yes, {report.no_instances:,} no"
    tried = f"{report.tried:,} instances near the threshold ({kinds}), which is not all"
    if report.exhaustive:
        tried = f"all {report.tried:,} instances ({kinds})"
    weight = Context(3).divide(*map(Decimal, report.largest_weight.as_integer_ratio()))
    head = [
        str(ask(report.problem, report.threshold)),
        f"size            {report.rows:,} × {report.columns:,}, documents × keywords",
        f"tried           {tried}",
        f"arithmetic      {_STABLE_SOFTMAX}",
        f"largest weight  {weight:g}",
    ]
    cells = [["format", "mantissa", "wrong", "small instance", "exact", "output"]]
    cells += [_row(trial, report.tried) for trial in report.formats]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    table = [
        "  ".join(
            cell.rjust(width) if k in (1, 2) else cell.ljust(width)
            for k, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]
    below = [
        [f"{trial.format.name} is wrong on", *(f"  {row}" for row in _bits(failure))]
        for trial in report.formats
        if (failure := trial.small_failure) and _place(failure) == "below"
    ]
    return "\n\n".join(map("\n".join, [head, table, *below, [_least_width(report)]]))


def _row(trial: Trial, tried: int) -> list[str]:
    cells = [trial.format.name, str(trial.format.p), f"{trial.wrong:,} of {tried:,}"]
    failure = trial.small_failure
    if failure is None:
        return [*cells, "none: survived", "", ""]
    instance = f"{len(failure.rows)} × {len(failure.rows[0])}: {_place(failure)}"
    return [*cells, instance, yes_or_no(failure.exact), _short_output(failure.output)]


def _bits(failure: Failure) -> list[str]:
    return ["".join(map(str, row)) for row in failure.rows]


def _place(failure: Failure) -> str:
    """The instance itself if it is short, or where to find it."""
    rows = _bits(failure)
    if len(" ".join(rows)) <= _IN_THE_TABLE:
        return " ".join(rows)
    return "below" if len("".join(rows)) <= _BELOW else "see --json"


def _least_width(report: PrecisionReport) -> str:
    least, q = report.least_mantissa, report.widths[0].format.q
    start = f"least mantissa width that survived, with {q} exponent bits:"
    if least is None:
        cause = " (a weight overflows)" if report.widths[-1].weights_overflow else ""
        return f"{start} none up to 52{cause}"
    failed = [str(t.format.p) for t in report.widths if t.format.p > least and not t.survived]
    if failed:
        safe = f"; all survived from {report.survives_from} on" if report.survives_from else ""
        return f"{start} {least}, but {', '.join(failed)} did not{safe}"
    return f"{start} {least}{'' if least == 52 else ' (as did all from there to 52)'}"
