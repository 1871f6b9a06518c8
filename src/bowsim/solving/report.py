"""What a search for rounding failures found: as data, as text and as a picture."""

import os
from dataclasses import dataclass, field
from decimal import Context, Decimal
from fractions import Fraction
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from bowsim.core.display import as_text, preformatted
from bowsim.core.errors import ArgumentError
from bowsim.core.exact import format_exact
from bowsim.files.pictures import picture_kind, write_picture
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.solving.questions import OV, PROBLEMS, STABLE_SOFTMAX, ask, short_output, yes_or_no

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_IN_THE_TABLE = 28  # Characters of an instance. A longer one goes below,
_BELOW = 1024  # and one of more entries than this is only in the JSON.

_KINDS = {
    "false_yes": ("says yes, wrongly", "#d55e00"),
    "false_no": ("says no, wrongly", "#0072b2"),
    "undecided": ("neither 0 nor 1", "#999999"),
}
_SURVIVED = "#009e73"


@dataclass(frozen=True)
class Failure:
    """A binary matrix on which a solver's ``output`` is not the ``exact`` answer."""

    rows: tuple[tuple[int, ...], ...]
    exact: bool
    output: Float


@dataclass(frozen=True)
class Trial:
    """How the solver did in one format.

    Of the wrong outputs, ``false_yes`` were 1, ``false_no`` were 0, and ``undecided`` were neither.
    ``failure`` is the wrong instance with the fewest ones. ``small_failure`` is one for the solver
    of the least size at which one was found; the sweep over widths does not look for it.
    """

    format: FloatFormat
    false_yes: int
    false_no: int
    undecided: int
    weights_overflow: bool
    failure: Failure | None
    small_failure: Failure | None = None

    @property
    def wrong(self) -> int:
        """On how many instances the solver was wrong."""
        return self.false_yes + self.false_no + self.undecided

    @property
    def survived(self) -> bool:
        """Whether it was right on every instance tried."""
        return self.wrong == 0


@dataclass(frozen=True)
class PrecisionReport:
    """One solver in many formats, each tried on the same instances.

    ``formats`` are those asked for, and ``widths`` is the sweep over 1 to 52 mantissa bits. Unless
    the search was ``exhaustive``, surviving it is evidence and not proof.
    """

    problem: str
    rows: int
    columns: int
    threshold: Fraction
    largest_weight: Fraction
    yes_instances: int
    no_instances: int
    exhaustive: bool
    formats: tuple[Trial, ...] = field(repr=False)
    widths: tuple[Trial, ...] = field(repr=False)

    def __str__(self) -> str:
        return _text(self)

    _repr_html_ = preformatted

    @property
    def tried(self) -> int:
        """The number of instances."""
        return self.yes_instances + self.no_instances

    @property
    def least_mantissa(self) -> int | None:
        """The least mantissa width that survived, if any did."""
        return next((trial.format.p for trial in self.widths if trial.survived), None)

    @property
    def survives_from(self) -> int | None:
        """The least width that survived with every wider one: more bits are not always better."""
        run = takewhile(lambda trial: trial.survived, reversed(self.widths))
        return min((trial.format.p for trial in run), default=None)


def _text(report: PrecisionReport) -> str:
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
    table = [as_text(cells, "<>><")]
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
        safe = f"; all survived from {report.survives_from} on" if report.survives_from else ""
        return f"{start} {least}, but {', '.join(failed)} did not{safe}"
    return f"{start} {least}{'' if least == 52 else ' (as did all from there to 52)'}"


def plot_precision(report: PrecisionReport, path: str | os.PathLike[str] | None = None) -> "Figure":
    """The share of instances that were wrong, by mantissa width and by format.

    Gives a Matplotlib figure, and with ``path`` also writes it as PNG, SVG or PDF.
    """
    if not isinstance(report, PrecisionReport):
        raise ArgumentError(f"expected the report that precision() gives, not {report!r:.60}")
    if path is not None:
        picture_kind(Path(path))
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
    if path is not None:
        write_picture(figure, Path(path))
    return figure


def _title(report: PrecisionReport) -> str:
    problem = PROBLEMS[report.problem]
    level = "" if problem is OV else f" at {format_exact(report.threshold):.30}"
    tried = f"all {report.tried:,} instances"
    if not report.exhaustive:
        tried = f"{report.tried:,} instances near the threshold"
    return f"The {problem.title} solver{level}, {report.rows} × {report.columns}: {tried}"


def _bars(axes: "Axes", places: list[int], trials: tuple[Trial, ...], tried: int) -> None:
    below = [0.0] * len(trials)
    for kind, (label, colour) in _KINDS.items():
        shares = [100 * getattr(trial, kind) / tried for trial in trials]
        axes.bar(places, shares, bottom=below, color=colour, label=label)
        below = [a + b for a, b in zip(below, shares, strict=True)]
    survived = [place for place, trial in zip(places, trials, strict=True) if trial.survived]
    axes.plot(survived, [0] * len(survived), "o", color=_SURVIVED, markersize=4, label="none wrong")
    axes.spines[["top", "right"]].set_visible(False)
