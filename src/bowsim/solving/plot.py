"""A precision report as a picture."""

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING

from bowsim.core.errors import ArgumentError, InputError
from bowsim.core.exact import format_exact
from bowsim.files.atomic import check_output, write_atomically
from bowsim.solving.questions import OV, PROBLEMS
from bowsim.solving.report import PrecisionReport, Trial

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# What each kind of file needs, so that the same report gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_SIGNATURES = {"png": rb"\x89PNG", "svg": rb"[^\w<]*<.*svg", "pdf": rb"%PDF-"}
_KINDS = {
    "false_yes": ("says yes, wrongly", "#d55e00"),
    "false_no": ("says no, wrongly", "#0072b2"),
    "undecided": ("neither 0 nor 1", "#999999"),
}
_SURVIVED = "#009e73"


def plot_precision(report: PrecisionReport, path: str | os.PathLike[str] | None = None) -> "Figure":
    """The share of instances that were wrong, by mantissa width and by format.

    Gives a Matplotlib figure, and with ``path`` also writes it as PNG, SVG or PDF.
    """
    if not isinstance(report, PrecisionReport):
        raise ArgumentError(f"expected the report that precision() gives, not {report!r:.60}")
    kind = None if path is None else _picture_kind(Path(path))
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 4.8), dpi=150, layout="constrained")
    figure.suptitle(_title(report))
    if report.formats:
        ratios = [5, 0.6 + len(report.formats) / 6]
        sweep, named = figure.subplots(1, 2, sharey=True, width_ratios=ratios)
        _bars(named, list(range(len(report.formats))), report.formats, report.tried)
        names = [trial.format.name for trial in report.formats]
        named.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
        named.set_xlim(-1, len(names))
    else:
        sweep = figure.subplots()
    _bars(sweep, [trial.format.p for trial in report.widths], report.widths, report.tried)
    sweep.set_xlabel(f"mantissa bits, with {report.widths[0].format.q} exponent bits")
    sweep.set(ylabel="instances wrong (%)", xlim=(0, 53), ylim=(-3, 103))
    if (least := report.least_mantissa) is not None:
        label = f"least width that survived: {least}"
        sweep.axvline(least, color=_SURVIVED, linestyle="--", linewidth=1, label=label)
    figure.legend(*sweep.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    if path is not None and kind is not None:
        picture = io.BytesIO()
        with rc_context({"svg.hashsalt": "bowsim"}):
            figure.savefig(picture, format=kind, metadata=_METADATA[kind])
        write_atomically(Path(path), picture.getvalue())
    return figure


def _picture_kind(path: Path) -> str:
    """The kind of picture that a path asks for."""
    kind = path.suffix.lower().removeprefix(".")
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file for the plot")
    if kind not in _METADATA:
        raise InputError(f"the name of a plot ends in .png, .svg or .pdf, and {path} does not")
    return kind


def check_plot(path: Path) -> None:
    """Before a long search, refuse a path that cannot be written, or that holds something else."""
    kind = _picture_kind(path)
    check_output(path, f"a picture in {kind.upper()}", _SIGNATURES[kind])


def _title(report: PrecisionReport) -> str:
    problem = PROBLEMS[report.problem]
    level = "" if problem is OV else f" at {format_exact(report.threshold):.30}"
    tried = f"all {report.tried:,} instances"
    if not report.exhaustive:
        tried = f"{report.tried:,} instances near the threshold"
    return f"The {problem.title} solver{level}, {report.rows} × {report.columns}: {tried}"


def _bars(axes: "Axes", places: list[int], trials: tuple[Trial, ...], tried: int) -> None:
    below = [0.0] * len(trials)
    for field, (label, colour) in _KINDS.items():
        shares = [100 * getattr(trial, field) / tried for trial in trials]
        axes.bar(places, shares, bottom=below, color=colour, label=label)
        below = [a + b for a, b in zip(below, shares, strict=True)]
    survived = [place for place, trial in zip(places, trials, strict=True) if trial.survived]
    axes.plot(survived, [0] * len(survived), "o", color=_SURVIVED, markersize=4, label="none wrong")
    axes.spines[["top", "right"]].set_visible(False)
