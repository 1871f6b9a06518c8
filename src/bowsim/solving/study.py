"""``precision``: does a solver's theorem survive rounding?"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from numbers import Integral
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bowsim.core.errors import ArgumentError, InputError, LimitError
from bowsim.fast.choice import has_kernels, has_wide_kernels
from bowsim.fast.sparse.evaluator import Evaluator
from bowsim.fast.sparse.pool import Pool
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.numbers.formats.format import NAMED_FORMATS
from bowsim.numbers.rationals import RATIONALS
from bowsim.solving.questions import (
    OV,
    Problem,
    Question,
    Threshold,
    as_answer,
    as_format,
    ask,
    largest_weight,
    problem_named,
)
from bowsim.solving.report import Failure, PrecisionReport, Trial

_WIDTHS = range(1, 53)
_MOST_COLUMNS = 256
_MOST_INSTANCES = 100_000
_EXHAUSTED = 4096  # So many instances are all tried, by default.
_FEWEST, _USUAL = 8, 1000
# Work is counted by ``_work``, for all instances together.
_USUAL_WORK, _MOST_WORK = 2**31, 2**36
_MOST_WORK_OF_ONE = 2**30
_SMALL_SEARCH = 64

_BATCH_ENTRIES = 1 << 20

Bits: TypeAlias = NDArray[np.uint8]

_CANDIDATES = 8  # Of each kind, for one row.
_ATTEMPTS = 4


def precision(
    problem: str,
    rows: int,
    columns: int,
    threshold: Threshold | None = None,
    *,
    formats: Iterable[FloatFormat | str] | None = None,
    exponent_bits: int = 8,
    instances: int | None = None,
    seed: int = 0,
    progress: Callable[[float], object] | None = None,
) -> PrecisionReport:
    """Look for instances that a solver gets wrong in float formats, and at each mantissa width.

    Args:
        problem: "ov", "max-ip", "min-ip", "msd" or "lsd".
        rows: The number of documents, at least 2.
        columns: The number of keywords.
        threshold: By default 7/10 for a cosine, and ⌈columns / 4⌉ for Max-IP and Min-IP.
        formats: Formats or their names. By default, all that have a name.
        exponent_bits: The exponent width of the sweep over mantissa widths, from 2 to 10.
        instances: The most to try. By default all if there are up to 4,096, and otherwise 1,000,
            or fewer of a large size.
        seed: Chooses the instances.
        progress: Called after each format with the fraction done.

    Raises:
        LimitError: If the size or the number of instances is too large.
    """
    rows, columns = _whole("rows", rows, 2), _whole("columns", columns, 1)
    seed, exponent_bits = _whole("seed", seed, 0), _whole("exponent bits", exponent_bits, 2)
    if threshold is None and (asked := problem_named(problem)) is not OV:
        threshold = Fraction(7, 10) if asked.cosine else Fraction(-(-columns // 4))
    question = ask(problem, threshold)
    chosen = _formats(formats)
    if exponent_bits > 10:
        raise LimitError(f"the sweep takes at most 10 exponent bits, not {exponent_bits}")
    sweep = [FloatFormat(p, exponent_bits) for p in _WIDTHS]
    count = _count(question, rows, columns, instances)
    bench = Bench(question, rows, columns, count, seed)
    needed = list(dict.fromkeys([*chosen, *sweep]))
    trials: dict[FloatFormat, Trial] = {}
    for format in needed:
        trials[format] = bench.trial(format)
        if progress:
            progress(len(trials) / len(needed))
    shrunk = _with_small_failures(question, rows, columns, [trials[f] for f in chosen], seed)
    return PrecisionReport(
        problem=question.problem.name,
        rows=rows,
        columns=columns,
        threshold=question.threshold,
        largest_weight=bench.largest_weight,
        yes_instances=bench.exact.count(True),
        no_instances=bench.exact.count(False),
        exhaustive=bench.exhaustive,
        formats=tuple(shrunk),
        widths=tuple(trials[format] for format in sweep),
    )


def _with_small_failures(
    question: Question, rows: int, columns: int, trials: list[Trial], seed: int
) -> list[Trial]:
    """Try each format that failed on smaller sizes, the smallest first, until it fails again."""
    small = {trial.format: trial.failure for trial in trials}
    waiting = [trial.format for trial in trials if trial.failure]
    for n, l in _smaller_sizes(rows, columns):
        if not waiting:
            break
        count = min(_SMALL_SEARCH, _count(question, n, l, None))
        bench = Bench(question, n, l, count, seed)
        found = {format: bench.trial(format).failure for format in waiting}
        small |= {format: failure for format, failure in found.items() if failure}
        waiting = [format for format, failure in found.items() if not failure]
    return [replace(trial, small_failure=small[trial.format]) for trial in trials]


def _smaller_sizes(rows: int, columns: int) -> Iterator[tuple[int, int]]:
    steps = sorted({base << k for base in (1, 3) for k in range(12)})
    lengths = [*(l for l in steps if l < columns), columns]
    heights = [*(n for n in steps if 2 <= n < rows and n.bit_count() == 1), rows]
    sizes = {(n, l) for n in heights[:2] for l in lengths} | {(n, columns) for n in heights}
    return iter(sorted(sizes - {(rows, columns)}, key=lambda size: (size[0] * size[1], size)))


def _work(problem: Problem, rows: int, columns: int) -> int:
    """What one instance costs: its features, its scores and their softmax."""
    return (rows + 1) * (rows + 200) * (problem.terms(columns) + 30)


def _count(question: Question, rows: int, columns: int, asked: int | None) -> int:
    """How many instances to try."""
    if columns > _MOST_COLUMNS:
        raise LimitError(f"precision takes at most {_MOST_COLUMNS} columns, not {columns:,}")
    problem = question.problem
    work = _work(problem, rows, columns)
    if work > _MOST_WORK_OF_ONE:
        most = next(n for n in range(rows) if _work(problem, n + 1, columns) > _MOST_WORK_OF_ONE)
        raise LimitError(
            f"precision takes at most {most:,} rows of {columns} columns for {problem.name}, not "
            f"{rows:,}; use fewer of either, or try one instance with `bowsim solve --format`"
        )
    valid = valid_count(question, rows, columns)
    if asked is None:
        return valid if valid <= _EXHAUSTED else max(_FEWEST, min(_USUAL, _USUAL_WORK // work))
    count, most = (
        min(_whole("instances", asked, 1), valid),
        min(_MOST_INSTANCES, _MOST_WORK // work),
    )
    if count > most:
        raise LimitError(
            f"precision tries at most {most:,} instances of this size, not {asked:,}; "
            "another seed gives others"
        )
    return count


def _formats(formats: Iterable[FloatFormat | str] | None) -> list[FloatFormat]:
    if formats is None:
        return list(NAMED_FORMATS.values())
    if isinstance(formats, str) or not isinstance(formats, Iterable):
        raise ArgumentError(f'formats is a list, such as ["bfloat16"], not {formats!r:.60}')
    chosen = list(dict.fromkeys(map(as_format, formats)))
    for format in chosen:
        if not (has_kernels(format) or has_wide_kernels(format)):
            raise LimitError(
                f"precision takes float64 and the formats with p ≤ 52 and 2 ≤ q ≤ 10, not "
                f"{format.name}; try one instance in it with `bowsim solve --format`"
            )
    return chosen


def _whole(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise ArgumentError(f"{name} must be a whole number, not {value!r:.60}")
    if int(value) < least:
        raise InputError(f"{name} must be at least {least}, not {value}")
    return int(value)


class Bench:
    """Every instance of a size if there are at most ``count``, or so many near the threshold."""

    def __init__(self, question: Question, rows: int, columns: int, count: int, seed: int) -> None:
        self.exhaustive = valid_count(question, rows, columns) <= count
        if self.exhaustive:
            found = every_instance(question, rows, columns)
        else:
            found = near_threshold(question, rows, columns, count, seed)
        self.instances: Bits = found[np.argsort(found.sum(axis=(1, 2)), kind="stable")]
        self.exact = [question.search(instance)[0] for instance in self.instances]
        # A solver in a format has these exact weights, each rounded once.
        solver = question.solver(rows, columns, RATIONALS)
        self.largest_weight: Fraction = largest_weight(solver)
        self._sentinel = solver.sentinel
        self._evaluator = Evaluator(solver.transformer)
        self._batch = max(1, _BATCH_ENTRIES // ((rows + 1) * question.problem.terms(columns)))

    def trial(self, format: FloatFormat) -> Trial:
        """Run the solver on every instance."""
        outputs = self._outputs(format)
        answers = {output: as_answer(output) for output in set(outputs)}
        said = list(map(answers.__getitem__, outputs))
        wrong = [i for i, exact in enumerate(self.exact) if said[i] != exact]
        failure = None
        if wrong:
            rows = tuple(map(tuple, self.instances[wrong[0]].tolist()))
            failure = Failure(rows, self.exact[wrong[0]], outputs[wrong[0]])
        yes, no, neither = map([said[i] for i in wrong].count, (True, False, None))
        overflow = self.largest_weight >= format.overflow_threshold
        return Trial(format, yes, no, neither, overflow, failure)

    def _outputs(self, format: FloatFormat) -> list[Float]:
        pool = Pool(format)
        sentinel = pool.encode(map(format, self._sentinel))
        outputs = []
        for start in range(0, len(self.instances), self._batch):
            batch = self.instances[start : start + self._batch]
            inputs = np.concatenate([batch, np.tile(sentinel, (len(batch), 1, 1))], axis=1)
            outputs += self._evaluator.outputs(pool, inputs, "kernel")
        return outputs


def valid_count(question: Question, rows: int, columns: int) -> int:
    """How many matrices are instances. Rounding depends on the order of rows, so order counts."""
    return int((2**columns - question.problem.cosine) ** rows)


def every_instance(question: Question, rows: int, columns: int) -> Bits:
    """All the valid matrices."""
    valid = list(product((0, 1), repeat=columns))[question.problem.cosine :]
    return np.array(list(product(valid, repeat=rows)), np.uint8)


def near_threshold(question: Question, rows: int, columns: int, count: int, seed: int) -> Bits:
    """Up to ``count`` distinct instances, yes and no by turns while both can be found.

    Each has one pair that only just meets the threshold, or only just misses it. The other rows
    are chosen so that no other pair meets it, as a second witness would hide an error.
    """
    sampler = _Sampler(question, columns, np.random.default_rng(seed))
    distinct: dict[bytes, Bits] = {}
    for instance in islice(sampler.instances(rows), 3 * count):
        distinct[instance.tobytes()] = instance
        if len(distinct) == count:
            break
    return np.stack(list(distinct.values()))


class _Sampler:
    def __init__(self, question: Question, columns: int, random: np.random.Generator) -> None:
        self.question, self.columns, self.random = question, columns, random
        self.lightest = int(question.problem.cosine)
        self.sign = -1 if question.problem.least else 1
        self.bound = max(Fraction(-1), min(question.threshold, Fraction(columns + 1)))
        weights = range(columns + 1)
        self.edges = np.array([[self._edge(a, b) for b in weights] for a in weights])

    def instances(self, rows: int) -> Iterator[Bits]:
        sides = [pairs for yes in (False, True) if len(pairs := self._nearest_pairs(yes))]
        while True:
            for pairs in sides:
                # Every scale of rank is as likely as another, so the nearest few come up often.
                rank = int((len(pairs) + 1) ** self.random.random()) - 1
                a, b, k = pairs[rank].tolist()
                yield self._around(a, b, k, rows)

    def _edge(self, a: int, b: int) -> int:
        """The overlap at which rows of a and b ones begin to be a witness."""
        t, least = self.bound, self.question.problem.least
        if not self.question.problem.cosine or t < 0:
            return math.floor(t) if least else math.ceil(t)
        square = t * t * (a * b)
        root = math.isqrt(math.floor(square))
        return root if least or root**2 == square else root + 1

    def _nearest_pairs(self, yes: bool) -> NDArray[np.intp]:
        """For each two weights a and b, (a, b, the nearest overlap on one side); nearest first."""
        a, b = (side + self.lightest for side in np.tril_indices(self.columns + 1 - self.lightest))
        edge = self.edges[a, b]
        k = np.clip(edge if yes else edge - self.sign, np.maximum(a + b - self.columns, 0), b)
        order = np.lexsort((-a - b, np.abs(self._past(k, a, b))))
        on_this_side = (self.sign * (k - edge) >= 0) == yes
        return np.asarray(np.stack([a, b, k], axis=1)[order[on_this_side[order]]], np.intp)

    def _past(
        self, k: NDArray[np.intp], a: NDArray[np.intp], b: NDArray[np.intp]
    ) -> NDArray[np.float64]:
        """Roughly how far a pair is past the threshold. It only ranks."""
        value = k / np.sqrt(a * b) if self.question.problem.cosine else k
        return np.asarray(self.sign * (value - float(self.bound)))

    def _around(self, a: int, b: int, k: int, rows: int) -> Bits:
        held = np.zeros((rows, self.columns), np.float32)
        held[0, :a] = held[1, a - k : a - k + b] = 1
        crowded = self.random.random() < 0.5
        for i in range(2, rows):
            held[i] = self._next_row(held[:i], crowded)
        shuffled = held[self.random.permutation(rows)][:, self.random.permutation(self.columns)]
        return shuffled.astype(np.uint8)

    def _next_row(self, held: NDArray[np.float32], crowded: bool) -> NDArray[np.float32]:
        """A row that is no witness with any held one; if ``crowded``, one that nearly is."""
        b = held.sum(axis=1).astype(np.intp)
        for _ in range(_ATTEMPTS):
            rows = self._candidates(held)
            a, k = rows.sum(axis=1, keepdims=True).astype(np.intp), (rows @ held.T).astype(np.intp)
            witnesses = (self.sign * (k - self.edges[a, b]) >= 0).sum(axis=1)
            if not witnesses.all():
                break
        merit = self._past(k, a, b).max(axis=1) if crowded else self.random.random(len(rows))
        chosen: NDArray[np.float32] = rows[np.lexsort((-merit, witnesses))[0]]
        return chosen

    def _candidates(self, held: NDArray[np.float32]) -> NDArray[np.float32]:
        """Held rows as they are, changed a little, and shuffled; light, heavy and random rows."""
        random, shape = self.random, (_CANDIDATES, self.columns)
        copies = held[random.integers(len(held), size=_CANDIDATES)]
        few = random.random(shape) < float(self.columns) ** -random.random((_CANDIDATES, 1))
        single = np.arange(self.columns) == random.integers(self.columns, size=(_CANDIDATES, 1))
        kinds = [copies, copies != few, random.permuted(copies, axis=1), single, few, ~few]
        rows = np.vstack(kinds).astype(np.float32)
        return rows.compress(rows.sum(axis=1) >= self.lightest, axis=0)
