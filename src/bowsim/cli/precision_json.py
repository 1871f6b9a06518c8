"""What ``bowsim precision --json`` prints."""

import json

from bowsim.core.exact import format_exact
from bowsim.solving.report import Failure, PrecisionReport, Trial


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
