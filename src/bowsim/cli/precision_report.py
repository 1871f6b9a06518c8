"""What ``bowsim precision`` prints."""

import json
from decimal import Context, Decimal

from bowsim.cli.solve import STABLE_SOFTMAX, short_output, yes_or_no
from bowsim.core.exact import format_exact
from bowsim.solving.questions import ask
from bowsim.solving.report import Failure, PrecisionReport, Trial

_IN_THE_TABLE = 28  # Characters of an instance. A longer one goes below,
_BELOW = 1024  # and one of more entries than this is only in the JSON.


def as_text(report: PrecisionReport) -> str:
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
        f"arithmetic      {STABLE_SOFTMAX}",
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


def as_json(report: PrecisionReport) -> str:
    """Everything in the report. The sweep has counts but no instances."""
    formats = [
        _counts(trial)
        | {"instance": _failure(trial.failure), "small_instance": _failure(trial.small_failure)}
        for trial in report.formats
    ]
    fields = {
        "version": 1,
        "problem": report.problem,
        "rows": report.rows,
        "columns": report.columns,
        "threshold": format_exact(report.threshold),
        "softmax": "stable",
        "largest_weight": format_exact(report.largest_weight),
        "tried": report.tried,
        "yes_instances": report.yes_instances,
        "no_instances": report.no_instances,
        "exhaustive": report.exhaustive,
        "least_mantissa": report.least_mantissa,
        "survives_from": report.survives_from,
        "formats": formats,
        "widths": [_counts(trial) for trial in report.widths],
    }
    return json.dumps(fields)


def _row(trial: Trial, tried: int) -> list[str]:
    cells = [trial.format.name, str(trial.format.p), f"{trial.wrong:,} of {tried:,}"]
    failure = trial.small_failure
    if failure is None:
        return [*cells, "none: survived", "", ""]
    instance = f"{len(failure.rows)} × {len(failure.rows[0])}: {_place(failure)}"
    return [*cells, instance, yes_or_no(failure.exact), short_output(failure.output)]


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
        return f"{start} {least} (but {', '.join(failed)} did not)"
    return f"{start} {least}{'' if least == 52 else ' (as did all from there to 52)'}"


def _counts(trial: Trial) -> dict[str, object]:
    return {
        "format": trial.format.name,
        "mantissa": trial.format.p,
        "survived": trial.survived,
        "wrong": trial.wrong,
        "false_yes": trial.false_yes,
        "false_no": trial.false_no,
        "undecided": trial.undecided,
        "weights_overflow": trial.weights_overflow,
    }


def _failure(failure: Failure | None) -> dict[str, object] | None:
    if failure is None:
        return None
    return {"rows": failure.rows, "exact": failure.exact, "output": str(failure.output)}
