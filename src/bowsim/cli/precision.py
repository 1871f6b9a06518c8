"""``bowsim precision``: which float formats get a solver wrong, and on what."""

import json
from pathlib import Path
from typing import Annotated

import typer

from bowsim.cli.documents import warn
from bowsim.cli.progress import progress
from bowsim.cli.solve import ProblemOption, warn_of_range
from bowsim.core.exact import format_exact
from bowsim.files.pictures import check_plot
from bowsim.solving import study
from bowsim.solving.questions import ask, yes_or_no
from bowsim.solving.report import Failure, PrecisionReport, Trial, plot_precision


def precision(
    problem: ProblemOption,
    rows: Annotated[int, typer.Option(metavar="N", help="The number of documents.")],
    columns: Annotated[int, typer.Option(metavar="L", help="The number of keywords.")],
    threshold: Annotated[
        str | None,
        typer.Option(
            metavar="T",
            help="A cosine for msd and lsd (without it: 7/10), or an inner product (⌈L/4⌉).",
        ),
    ] = None,
    formats: Annotated[
        list[str] | None,
        typer.Option(
            "--format", metavar="F", help="A format to try; repeat it. Without it: all named ones."
        ),
    ] = None,
    exponent_bits: Annotated[
        int, typer.Option(metavar="Q", help="The exponent width of the sweep over mantissa widths.")
    ] = 8,
    instances: Annotated[
        int | None,
        typer.Option(metavar="K", help="Try at most K instances. Without it: chosen by the size."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Chooses the instances.")] = 0,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the result: .png, .svg or .pdf.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Find the float formats in which a solver is wrong, and the least mantissa that survives."""
    if plot is not None:
        check_plot(plot)
    with progress("trying formats") as show:
        report = study.precision(
            problem,
            rows,
            columns,
            threshold,
            formats=[name for each in formats for name in each.split(",")] if formats else None,
            exponent_bits=exponent_bits,
            instances=instances,
            seed=seed,
            progress=show,
        )
    warn_of_range(ask(problem, report.threshold))
    if not (report.yes_instances and report.no_instances):
        warn(
            f"the answer is {yes_or_no(report.yes_instances > 0)} on every instance tried, so "
            "surviving says little; try fewer rows, more columns or another threshold"
        )
    print(_json(report) if as_json else report, flush=True)
    if plot is not None:
        plot_precision(report, plot)


def _json(report: PrecisionReport) -> str:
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
