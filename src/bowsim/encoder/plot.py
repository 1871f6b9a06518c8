"""A picture from which to choose a format."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bowsim.encoder.comparison import Comparison
from bowsim.files.pictures import check_plot, write_picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555"]
_LINES = ["-", "--", ":"]
_DOTS = 300  # More documents than this are shown by as many quantiles.
_NONE = 1e-17  # Where a distance of 0 stands on a logarithmic axis.


def plot_comparisons(comparisons: Sequence[Comparison], path: Path | str | None = None) -> "Figure":
    """How far documents move, how many change their neighbour, and how the error grows by layer.

    Gives a Matplotlib figure, and with ``path`` also writes it as PNG, SVG or PDF.
    """
    if path is not None:
        check_plot(Path(path))
    from matplotlib.figure import Figure

    reference, height = comparisons[0].reference, 0.9 + 0.42 * len(comparisons)
    figure = Figure(figsize=(10, height + 3.9), dpi=130, layout="constrained")
    figure.suptitle(f"{len(reference.vectors):,} documents, against {reference.precision}")
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=[height, 3.5]).flat
    moved, neighbours = top.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    _distances(moved, comparisons)
    _neighbours(neighbours, comparisons)
    _errors(layers := bottom.subplots(), comparisons)
    for axes in (moved, neighbours, layers):
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
    if path is not None:
        write_picture(figure, Path(path))
    return figure


def _colour(k: int) -> str:
    return _COLOURS[k % len(_COLOURS)]


def _distances(axes: "Axes", comparisons: Sequence[Comparison]) -> None:
    for k, found in enumerate(comparisons):
        shares = np.linspace(0, 1, min(_DOTS, len(found.cosines)))
        distances = np.maximum(np.quantile(1 - found.cosines, shares, method="nearest"), _NONE)
        jitter = (np.arange(len(shares)) * 0.618 % 1 - 0.5) / 2
        axes.plot(distances, k + jitter, ".", color=_colour(k), markersize=4, alpha=0.7)
    names = [str(found.embeddings.precision) for found in comparisons]
    axes.set_yticks(range(len(names)), names)
    axes.set(xscale="log", ylim=(len(names) - 0.5, -0.5), xlabel="1 − cosine with the reference")
    axes.set_title("How far each document moves", loc="left")
    axes.grid(axis="x", color="0.9")


def _neighbours(axes: "Axes", comparisons: Sequence[Comparison]) -> None:
    counts = [len(found.changed) + len(found.lost) for found in comparisons]
    shares = [100 * count / len(comparisons[0].cosines) for count in counts]
    bars = axes.barh(range(len(counts)), shares, 0.6, color=[*map(_colour, range(len(counts)))])
    axes.bar_label(bars, [*map(_remark, comparisons)], padding=4, fontsize=8.5)
    axes.set(xlim=(0, 2 * max(*shares, 1)), xlabel="% of documents")
    axes.set_xticks([tick for tick in axes.get_xticks() if tick <= min(100, axes.get_xlim()[1])])
    axes.set_title("Nearest neighbours that change", loc="left")
    axes.tick_params(axis="y", length=0)


def _remark(found: Comparison) -> str:
    parts = [f"{len(found.changed):,}, by up to {x.margin:.1e}" for x in found.changed[:1]]
    parts += [f"{len(found.lost):,} lost"] * bool(found.lost)
    return "; ".join([*(parts or ["none"]), *["overflows"] * bool(found.embeddings.overflows)])


def _errors(axes: "Axes", comparisons: Sequence[Comparison]) -> None:
    for k, found in enumerate(comparisons):
        errors = np.array(list(found.layer_errors.values()))
        errors[(errors == 0) | np.isinf(errors)] = np.nan
        style, label = _LINES[k // len(_COLOURS) % len(_LINES)], str(found.embeddings.precision)
        axes.plot(errors, style, marker="o", markersize=3, color=_colour(k), label=label)
    names = [name.replace("blocks", "").replace("].", "] ") for name in comparisons[0].layer_errors]
    axes.set_xticks(range(len(names)), names, rotation=40, ha="right", fontsize=8)
    axes.set(xlim=(-0.5, len(names) - 0.5), ylabel="relative error")
    if any(0 < error < np.inf for found in comparisons for error in found.layer_errors.values()):
        axes.set_yscale("log")
    axes.set_title("The error after each layer (a line ends at ∞ or NaN)", loc="left")
    axes.grid(axis="y", color="0.9")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8.5)
