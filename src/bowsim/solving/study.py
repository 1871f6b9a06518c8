"""``precision``: does a solver's theorem survive rounding?"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from numbers import Integral

from bowsim.core.errors import ArgumentError, InputError, LimitError
from bowsim.fast.choice import has_kernels, has_wide_kernels
from bowsim.numbers.formats import FloatFormat
from bowsim.numbers.formats.format import NAMED_FORMATS
from bowsim.solving.bench import Bench
from bowsim.solving.instances import valid_count
from bowsim.solving.questions import OV, Problem, Question, Threshold, as_format, ask, problem_named
from bowsim.solving.report import PrecisionReport, Trial

_WIDTHS = range(1, 53)
_MOST_COLUMNS = 256
_MOST_INSTANCES = 100_000
_EXHAUSTED = 4096  # So many instances are all tried, by default.
_FEWEST, _USUAL = 8, 1000
# Work is counted by ``_work``, for all instances together.
_USUAL_WORK, _MOST_WORK = 2**31, 2**36
_MOST_WORK_OF_ONE = 2**30
_SMALL_SEARCH = 64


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
