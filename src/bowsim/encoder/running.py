"""Documents through an encoder: in batches, on threads, and with every overflow seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from bowsim.core.display import counted, some
from bowsim.core.errors import ArgumentError, InputError, LimitError
from bowsim.core.vectors import ordered
from bowsim.encoder.pretrained import Pretrained, load_encoder
from bowsim.fast import jit
from bowsim.fast.accumulators import DeclinedError, products_of
from bowsim.fast.choice import COVERED, check_threads, has_kernels, has_wide_kernels, wider
from bowsim.fast.layers import embedded, step_of
from bowsim.fast.passes import Progress, named_layers, streams
from bowsim.fast.watch import Watch
from bowsim.fast.weights import Array, narrowest
from bowsim.files.documents import Documents
from bowsim.files.text import warn_of
from bowsim.network.precision import Precision, System
from bowsim.numbers.formats import FloatFormat

Result = TypeVar("Result")

_BATCH_TOKENS = 256  # Few enough for a layer's tokens to stay in the cache.
_WINDOW_TOKENS = 1 << 15  # So many are sorted by length at a time.


@dataclass(frozen=True, order=True)
class FirstOverflow:
    """The first overflow of the first document that has one. Both are counted from 0.

    An operation that comes after pooling has no ``position`` or ``token``.
    """

    document: int
    layer: str
    operation: str
    position: int | None
    token: str | None

    def __str__(self) -> str:
        token = "" if self.token is None else f", at token {self.position} ({self.token!r})"
        return f"{self.layer}, in the {self.operation}{token}"


@dataclass(frozen=True, eq=False)
class Embeddings:
    """A row for each document, in float32 if that holds the format and otherwise in float64.

    ``overflows`` counts them by layer and operation, also where the rows stay finite. ``cut`` has
    the documents that were longer than the model takes.
    """

    precision: Precision
    vectors: NDArray[Any] = field(repr=False)
    overflows: dict[tuple[str, str], int]
    first_overflow: FirstOverflow | None
    cut: tuple[int, ...]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.vectors, dtype, copy=copy)


def encode(
    model: Path | str | Pretrained,
    documents: Iterable[str],
    format: Precision | System = "float32",
    *,
    accumulate: System | None = None,
    operands: str | None = None,
    prefix: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Embeddings:
    """The documents' embeddings, with every operation rounded. ``model`` is a folder or hub name.

    ``format`` is a whole ``Precision``, or makes one with ``accumulate`` and ``operands``.
    ``prefix`` goes before each text. A document's bits depend on no other document, and not on
    ``threads``. ``progress`` is told what fraction is done.
    """
    if not isinstance(format, Precision):
        format = Precision(format, accumulate=accumulate, operands=operands)
    elif accumulate or operands:
        raise ArgumentError("give accumulate and operands to the Precision, not beside it")
    batches = Batches(load_encoder(model), documents, prefix, threads, progress)
    runner = BatchRunner(batches.encoder, format)
    return runner.embeddings(np.concatenate(list(runner.windows(batches))), batches)


class Batch(NamedTuple):
    """Documents that go through together: their numbers, and their tokens."""

    numbers: list[int]
    ids: list[list[int]]


class Batches:
    """Documents in batches. Tokens are held for one window of consecutive documents at a time."""

    def __init__(
        self,
        encoder: Pretrained,
        documents: Iterable[str],
        prefix: str | None,
        threads: int | None,
        progress: Progress | None,
    ) -> None:
        check_threads(threads)
        self.texts: Sequence[str] = tuple(ordered(documents, "documents"))
        for number, text in enumerate(self.texts):
            if not isinstance(text, str):
                raise ArgumentError(f"document {number} is not a text, but {text!r:.60}")
        if not self.texts:
            raise InputError("there are no documents")
        self.encoder, self.prefix, self.progress = encoder, prefix, progress
        self.threads = jit.threads_for(1 << 60, threads)
        self.place = documents.place if isinstance(documents, Documents) else "document {}".format
        self.cut: list[int] = []
        self._done = 0

    def map(self, job: Callable[[Batch, int], Result]) -> Iterator[list[tuple[Batch, Result]]]:
        """For each window, the results of a job that is given a batch and a number of threads."""
        for window in self._windows():
            own = self.threads if len(window) == 1 else 1
            results = jit.spread(partial(self._do, job, own), window, self.threads)
            yield list(zip(window, results, strict=True))
        if self.cut:
            count, most = len(self.cut), self.encoder.recipe.most_tokens
            warn_of(
                f"cut {counted(count, 'document')} to the {most} tokens that the model takes: "
                f"{some(map(self.place, self.cut), count)}"
            )

    def _do(self, job: Callable[[Batch, int], Result], threads: int, batch: Batch) -> Result:
        with np.errstate(all="ignore"):
            result = job(batch, threads)
        self._done += len(batch.numbers)
        if self.progress:
            self.progress(min(self._done / len(self.texts), 1.0))
        return result

    def _windows(self) -> Iterator[list[Batch]]:
        waiting, tokens = {}, 0
        for number, text in enumerate(self.texts):
            waiting[number], cut = self.encoder.token_ids(text, self.prefix)
            self.cut += [number] * cut
            tokens += len(waiting[number])
            if tokens >= _WINDOW_TOKENS or number == len(self.texts) - 1:
                yield _packed(waiting)
                waiting, tokens = {}, 0


def _packed(documents: dict[int, list[int]]) -> list[Batch]:
    """Longest first, since attention takes documents of one length together."""
    batches: list[Batch] = []
    room = 0
    for number, ids in sorted(documents.items(), key=lambda item: -len(item[1])):
        if len(ids) > room:
            batches.append(Batch([], []))
            room = _BATCH_TOKENS
        batches[-1].numbers.append(number)
        batches[-1].ids.append(ids)
        room -= len(ids)
    return batches


class BatchResult(NamedTuple):
    """What one batch gave: a row for each document, and its overflows."""

    vectors: Array
    overflows: Counter[tuple[str, str]]
    first_overflow: FirstOverflow | None


class BatchRunner:
    """An encoder in one precision. It gathers the overflows of the batches that it has run."""

    def __init__(self, encoder: Pretrained, precision: Precision) -> None:
        _require_kernels(precision)
        self.encoder, self.precision = encoder, precision
        definition = encoder.definition(precision)
        self.embedding, self.layers = definition.embedding, named_layers(definition.layers)
        self.overflows: Counter[tuple[str, str]] = Counter()
        self.first_overflow: FirstOverflow | None = None
        for _, layer in self.layers:
            step_of(layer)  # Once, before the threads would each make it.

    def run(self, batch: Batch, threads: int, see: Callable[[Array], object] = len) -> BatchResult:
        """One batch. ``see`` is shown the stream after each layer."""
        watch = Watch(tuple(map(len, batch.ids)), 1, threads)
        X = embedded(self.embedding, batch.ids, watch.within("embedding"))
        for *_, stream in streams(self.layers, X, watch):
            see(stream)
        counts: Counter[tuple[str, str]] = Counter()
        firsts: dict[int, FirstOverflow] = {}
        starts = list(accumulate(watch.lengths, initial=0))
        for layer, operation, (tally,) in watch.log:
            if not np.count_nonzero(tally):
                continue
            counts[layer, operation] += int(tally.sum())
            pooled = len(tally) != starts[-1]
            for k, number in enumerate(batch.numbers):
                own = tally[k : k + 1] if pooled else tally[starts[k] : starts[k + 1]]
                if number not in firsts and own.any():
                    at = None if pooled else int(np.flatnonzero(own)[0])
                    token = None if at is None else self.encoder.token(batch.ids[k][at])
                    firsts[number] = FirstOverflow(number, layer, operation, at, token)
        return BatchResult(stream.T, counts, min(firsts.values(), default=None))

    def gather(self, window: list[tuple[Batch, BatchResult]]) -> NDArray[Any]:
        """A window's rows in the documents' order, with one NaN. Its overflows are added up."""
        for _, outcome in window:
            self.overflows += outcome.overflows
            firsts = filter(None, (self.first_overflow, outcome.first_overflow))
            self.first_overflow = min(firsts, default=None)
        order = np.argsort([number for batch, _ in window for number in batch.numbers])
        rows = np.concatenate([outcome.vectors for _, outcome in window])[order]
        return narrowest(np.where(np.isnan(rows), np.nan, rows), self.precision.format)

    def windows(self, batches: Batches) -> Iterator[NDArray[Any]]:
        """The documents' rows, some at a time."""
        return map(self.gather, batches.map(self.run))

    def embeddings(self, vectors: NDArray[Any], batches: Batches) -> Embeddings:
        """All the rows, with what was seen on the way."""
        overflows = dict(sorted(self.overflows.items()))
        return Embeddings(self.precision, vectors, overflows, self.first_overflow, (*batches.cut,))


def _require_kernels(precision: Precision) -> None:
    """The definitions would take a minute for each token."""
    for kind in ("format", "accumulate", "softmax", "norm", "activation"):
        system = getattr(precision, kind)
        if not (has_kernels(system) or has_wide_kernels(system)):
            flushed = "; some library has set the processor to flush subnormals to zero"
            cause = flushed * (system == FloatFormat(52, 11))
            raise LimitError(f"{kind}: {system.name} has no kernels, which cover {COVERED}{cause}")
    wider(precision.format, precision.accumulate.name)
    try:
        products_of(precision.accumulator(precision.format))
    except DeclinedError:
        raise LimitError(f"fused sums have no kernels in {precision.accumulate.name}") from None
