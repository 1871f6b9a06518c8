"""What a precision does to an encoder's embeddings, and to each document's nearest neighbour."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bowsim.core.errors import InputError
from bowsim.core.memory import check_memory
from bowsim.encoder.pretrained import Pretrained, load_encoder
from bowsim.encoder.running import Batch, Batches, BatchResult, BatchRunner, Embeddings
from bowsim.fast.jit import cut
from bowsim.fast.passes import Progress
from bowsim.fast.weights import Array
from bowsim.network.precision import Precision, System

_COSINES = 1 << 21  # So many are held at a time.
_TIE = 1e-12  # Cosines this close are equal, but for the order in which they were summed.


@dataclass(frozen=True)
class ChangedNeighbour:
    """A document whose nearest neighbour was ``before`` in the reference, and is now ``after``.

    ``margin`` is how much nearer ``before`` is than ``after``, by the reference's cosines.
    """

    document: int
    before: int
    after: int
    margin: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """One precision against the reference.

    ``cosines`` has each document's cosine between its two embeddings. A ``lost`` document has an
    embedding that is zero or not finite: its cosine counts as 0, and it has no neighbour.
    ``changed`` has the widest margins first. ``largest_shift`` is the most that the cosine of any
    two documents moved. A layer's error is ‖stream − reference‖ / ‖reference‖, over all tokens.
    """

    embeddings: Embeddings
    reference: Embeddings
    cosines: Array
    lost: tuple[int, ...]
    changed: tuple[ChangedNeighbour, ...]
    largest_shift: float
    layer_errors: dict[str, float]

    @property
    def least_cosine(self) -> float:
        """That of the document which moved most."""
        return float(self.cosines.min())

    @property
    def mean_cosine(self) -> float:
        """The mean over the documents."""
        return float(self.cosines.mean())


def compare(
    model: Path | str | Pretrained,
    documents: Iterable[str],
    *formats: Precision | System,
    reference: Precision | System = "float64",
    prefix: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Comparison]:
    """Encode the documents in each format or ``Precision``, and compare each with the reference."""
    if not formats:
        raise InputError("name at least one format to compare")
    precisions = [F if isinstance(F, Precision) else Precision(F) for F in (reference, *formats)]
    batches = Batches(load_encoder(model), documents, prefix, threads, None)
    found, n = batches.encoder.architecture, len(batches.texts)
    weights = found.blocks * found.width * (4 * found.width + 2 * found.hidden)
    needed = 12 * weights * len(precisions) + 8 * n * found.width * (len(precisions) + 3)
    check_memory(needed, f"comparing {len(formats)} formats on {n:,} documents")
    # Against a document's pass, a pair's two cosines take about this long.
    searching = n / (n + 100 * weights / found.width)
    batches.progress = progress and (lambda done: progress(done * (1 - searching)))
    runners = [BatchRunner(batches.encoder, precision) for precision in precisions]
    rows: list[list[NDArray[Any]]] = [[] for _ in runners]
    squares = np.zeros((len(runners), len(runners[0].layers)))
    for window in batches.map(partial(_side_by_side, runners)):
        squares += sum(sums for _, (_, sums) in window)
        for k, runner in enumerate(runners):
            rows[k].append(runner.gather([(batch, own[k]) for batch, (own, _) in window]))
    exact, *others = (own.embeddings(np.concatenate(rows.pop(0)), batches) for own in runners)
    with np.errstate(all="ignore"):
        errors = np.where(squares[1:] == 0, 0, np.sqrt(squares[1:] / squares[0]))
    names, comparisons = [name for name, _ in runners[0].layers], []
    for k, (embeddings, own) in enumerate(zip(others, errors, strict=True)):

        def report(done: float, k: int = k) -> None:
            if progress:
                progress(1 - searching + searching * (k + done) / len(others))

        by_layer = dict(zip(names, np.where(np.isnan(own), np.inf, own).tolist(), strict=True))
        comparisons.append(_compared(embeddings, exact, by_layer, report))
    return comparisons


def _side_by_side(
    runners: list[BatchRunner], batch: Batch, threads: int
) -> tuple[list[BatchResult], Array]:
    """Each runner's outcome, and by layer the squared norms of the reference and of each error."""
    exact: list[Array] = []
    outcomes = [runners[0].run(batch, threads, exact.append)]
    squares = [[float(np.square(stream).sum()) for stream in exact]]

    def see(stream: Array) -> None:
        squares[-1].append(float(np.square(stream - exact[len(squares[-1])]).sum()))

    for runner in runners[1:]:
        squares.append([])
        outcomes.append(runner.run(batch, threads, see))
    return outcomes, np.array(squares)


def _compared(
    embeddings: Embeddings, reference: Embeddings, errors: dict[str, float], progress: Progress
) -> Comparison:
    X, Y = _directions(embeddings.vectors), _directions(reference.vectors)
    sound = np.isfinite(X.sum(axis=1) + Y.sum(axis=1))
    numbers, X, Y = np.flatnonzero(sound).tolist(), X[sound], Y[sound]
    cosines, changed, shift = np.zeros(len(sound)), [], 0.0
    cosines[sound] = 1 - np.square(X - Y).sum(axis=1) / 2  # This form is accurate near 1.
    for rows in cut(len(X), max(1, _COSINES // len(sound))) if len(X) > 1 else ():
        now, then, k = X[rows] @ X.T, Y[rows] @ Y.T, np.arange(rows.stop - rows.start)
        shift = max(shift, float(np.abs(now - then).max()))
        now[k, k + rows.start] = then[k, k + rows.start] = -np.inf
        before, after = then.argmax(axis=1), now.argmax(axis=1)
        margins = then[k, before] - then[k, after]
        for i in np.flatnonzero(margins > _TIE):
            documents = numbers[rows.start + i], numbers[before[i]], numbers[after[i]]
            changed.append(ChangedNeighbour(*documents, float(margins[i])))
        progress(rows.stop / len(X))
    changed.sort(key=lambda neighbour: -neighbour.margin)
    lost = tuple(np.flatnonzero(~sound).tolist())
    return Comparison(embeddings, reference, cosines, lost, tuple(changed), shift, errors)


def _directions(vectors: NDArray[Any]) -> Array:
    """Each row at length 1, or not finite if it has no direction."""
    with np.errstate(all="ignore"):
        X = vectors.astype(np.float64) / np.abs(vectors).max(axis=1, keepdims=True)
        return np.asarray(X / np.linalg.norm(X, axis=1, keepdims=True))
