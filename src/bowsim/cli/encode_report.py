"""What ``bowsim encode`` prints."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bowsim.cli.documents import warn
from bowsim.core import display
from bowsim.core.display import counted, printable, shortened, some
from bowsim.encoder import Comparison, FirstOverflow, Pretrained
from bowsim.files.documents import Documents
from bowsim.network import Precision

Overflows = Mapping[tuple[str, str], int]

_LISTED = 10


def finite(numbers: Iterable[float]) -> list[float | str]:
    """JSON has no ∞ or NaN, so they are spelled "inf" and "nan"."""
    return [x if math.isfinite(x) else str(x) for x in numbers]


def header(encoder: Pretrained, documents: Documents, cut: Sequence[int]) -> dict[str, Any]:
    """What is the same for every format."""
    sizes = {"documents": len(documents), "dimensions": encoder.architecture.width}
    return {"version": 1, "model": encoder.name, **sizes, "cut": list(cut)}


def run_data(
    precision: Precision, counts: Overflows, first: FirstOverflow | None
) -> dict[str, Any]:
    """A precision, and the overflows that were seen in it."""
    settings = {key: getattr(value, "name", value) for key, value in vars(precision).items()}
    overflows = [
        {"layer": layer, "operation": operation, "count": count}
        for (layer, operation), count in sorted(counts.items())
    ]
    return settings | {"overflows": overflows, "first_overflow": first and asdict(first)}


def as_json(encoder: Pretrained, documents: Documents, comparisons: list[Comparison]) -> str:
    """Each of the ``results``. The keys of the one with the least cosine also stand at the top."""

    def result(found: Comparison) -> dict[str, Any]:
        own, errors = found.embeddings, found.layer_errors
        return run_data(own.precision, own.overflows, own.first_overflow) | {
            "least_cosine": found.least_cosine,
            "mean_cosine": found.mean_cosine,
            "lost": found.lost,
            "changed_neighbours": list(map(asdict, found.changed)),
            "largest_shift": found.largest_shift,
            "layers": [
                {"layer": name, "relative_error": error}
                for name, error in zip(errors, finite(errors.values()), strict=True)
            ],
        }

    reference, results = comparisons[0].reference, list(map(result, comparisons))
    worst = min(results, key=lambda data: data["least_cosine"])
    top = header(encoder, documents, reference.cut) | {"compare": str(reference.precision)}
    return json.dumps(top | worst | {"results": results})


def as_text(encoder: Pretrained, documents: Documents, comparisons: list[Comparison]) -> str:
    """A row for each format; and for a single one, its neighbours and its error by layer."""
    reference = comparisons[0].reference
    warn_of_overflows(reference.overflows, reference.first_overflow, documents, "the reference: ")
    rows = [["format", "least cosine", "mean cosine", "changed", "margin", "overflows"]]
    notes = []
    for found in comparisons:
        own, margin = found.embeddings, f"{found.changed[0].margin:.1e}" if found.changed else "-"
        cosines = _cosine(found.least_cosine), _cosine(found.mean_cosine)
        changed = f"{len(found.changed):,}" + f", {len(found.lost):,} lost" * bool(found.lost)
        counts = changed, margin, f"{sum(own.overflows.values()):,}"
        rows.append([str(own.precision), *cosines, *counts])
        if first := own.first_overflow:
            notes.append(f"{own.precision}: first overflow in {_where(first, documents)}")
        if found.lost:
            notes.append(f"{own.precision}: {_lost(found.lost, documents)}")
    title = f"{encoder.name}, {counted(len(documents), 'document')}, against {reference.precision}"
    parts = [f"{title}\n{display.as_text(rows, '<>')}", "\n".join(notes)]
    if len(comparisons) == 1:
        parts += [_neighbours(comparisons[0], documents), _layers(comparisons[0])]
    return "\n\n".join(filter(None, parts))


def _cosine(x: float) -> str:
    """With two digits of its distance from 1."""
    return f"{x:.{min(16, max(4, 1 - math.floor(math.log10(1 - x))))}f}" if x < 1 else "1"


def _neighbours(found: Comparison, documents: Documents) -> str:
    def shown(label: str, number: int) -> str:
        text = shortened(printable(" ".join(documents.texts[number][:1000].split())), 60)
        return f"{label}{documents.place(number)}  {text}"

    count, shift = len(found.changed), f"{found.largest_shift:.1e}"
    lines = [f"{counted(count, 'nearest neighbour')} changed; cosines moved by up to {shift}"]
    for own in found.changed[:_LISTED]:
        lines += [shown(f"by {own.margin:.1e}: ", own.document)]
        lines += [shown("       was  ", own.before), shown("       now  ", own.after)]
    lines += [f"and {count - _LISTED:,} more, which --json lists"] * (count > _LISTED)
    return "\n".join(lines) if len(documents) - len(found.lost) > 1 else ""


def _layers(found: Comparison) -> str:
    rows = [["layer", "relative error", "overflows"]]
    for name, error in found.layer_errors.items():
        counts = found.embeddings.overflows.items()
        count = sum(n for (layer, _), n in counts if f"{layer}.".startswith(f"{name}."))
        rows.append([name, f"{error:.1e}", f"{count:,}"])
    return display.as_text(rows, "<>")


def _where(first: FirstOverflow, documents: Documents) -> str:
    return printable(f"{first} of {documents.place(first.document)}")


def _lost(numbers: Sequence[int], documents: Documents) -> str:
    places = some(map(documents.place, numbers), len(numbers), most=3)
    return f"zero or not finite, {counted(len(numbers), 'embedding')}: {places}"


def warn_of_overflows(
    counts: Overflows, first: FirstOverflow | None, documents: Documents, whose: str = ""
) -> None:
    """Say how many there were, and where the first was."""
    if first:
        total = counted(sum(counts.values()), "overflow")
        warn(f"{whose}{total}, the first in {_where(first, documents)}")


def noting_lost(windows: Iterable[NDArray[Any]], documents: Documents) -> Iterator[NDArray[Any]]:
    """The same rows, and at their end a warning of those that have no direction."""
    lost, start = [], 0
    for rows in windows:
        lost += (start + np.flatnonzero(~(np.isfinite(rows).all(1) & rows.any(1)))).tolist()
        start += len(rows)
        yield rows
    if lost:
        warn(_lost(lost, documents))


def written(path: Path, count: int, encoder: Pretrained, precision: Precision) -> str:
    """What went into a file."""
    return f"wrote {printable(path)}: {count:,} × {encoder.architecture.width} ({precision})"
