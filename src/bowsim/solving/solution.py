"""``solve``: a transformer's answer about documents, with the exact answer beside it."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import isqrt
from typing import Any, Literal, NamedTuple

import numpy as np

from bowsim.core.dims import Dim
from bowsim.core.display import preformatted
from bowsim.core.errors import ArgumentError, InputError, LimitError
from bowsim.core.matrices import from_pattern
from bowsim.core.scalars import Numbers
from bowsim.fast.choice import has_kernels, has_wide_kernels
from bowsim.fast.pairs.api import optional_count
from bowsim.fast.pairs.inputs import read_patterns
from bowsim.fast.pairs.results import Pair
from bowsim.fast.sparse.evaluator import answer
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.numbers.reals import REALS, Real, certify
from bowsim.solving.questions import (
    STABLE_SOFTMAX,
    Problem,
    Threshold,
    as_answer,
    as_format,
    ask,
    short_output,
    yes_or_no,
)


class _Capacity(NamedTuple):
    """The most n, n·m and n²·m, for n documents and m terms in a score."""

    documents: int
    entries: int
    products: int


_KERNELS = _Capacity(10_000, 2**24, 2**34)
_WIDE_KERNELS = _Capacity(10_000, 2**24, 2**33)
_BALLS = _Capacity(500, 2**22, 2**29)
_SCALARS = _Capacity(500, 2**22, 2**23)
_MOST_SCALAR_BITS = 1024
_FLOAT64 = FloatFormat.named("float64")


@dataclass(frozen=True)
class Solution:
    """What the transformer and exact search say.

    ``transformer`` is None if its ``output`` is neither 0 nor 1. ``pair`` is the best pair by
    exact search: a witness if ``exact`` is true, and otherwise the one that comes nearest.
    """

    problem: str
    threshold: Fraction
    transformer: bool | None
    exact: bool
    output: Real | Float
    pair: Pair

    def __str__(self) -> str:
        pair = f"documents {self.pair.first} and {self.pair.second}"
        last = f"{'witness' if self.exact else 'nearest'}      {pair}"
        return "\n".join([str(ask(self.problem, self.threshold)), *verdict_lines(self), last])

    _repr_html_ = preformatted

    @property
    def agrees(self) -> bool:
        """Whether the transformer is right."""
        return self.transformer == self.exact

    @property
    def softmax(self) -> Literal["plain", "stable"]:
        """The formula that attention used: a rounded run subtracts each row's maximum first."""
        return "stable" if self.output.numbers.rounds else "plain"


def solve(
    documents: object,
    problem: str,
    threshold: Threshold | None = None,
    *,
    numbers: Numbers[Any] | str = REALS,
    keywords: Iterable[str] | None = None,
    vocabulary: int | None = None,
    threads: int | None = None,
) -> Solution:
    """Decide a similarity problem with its transformer, and by exact search.

    Args:
        documents: Texts, or a matrix of zeros and ones, in any form that ``find_pairs`` takes.
        problem: "ov", "max-ip", "min-ip", "msd" or "lsd".
        threshold: An inner product or a cosine; none for OV. The float 5 / 6 is read as 5/6.
        numbers: ``REALS``, in which the output is certain, or a float format or its name.
        keywords: For texts, the words or phrases to look for. By default, all the texts' words.
        vocabulary: For texts, use only this many of the most frequent words.
        threads: The most threads to use in a float format.

    Raises:
        ContractError: NonzeroRows, for MSD or LSD on a document with no keyword;
            BinaryRows, if an entry of a matrix is neither 0 nor 1.
        LimitError: If there are too many documents or keywords for the number system.
    """
    question, system = ask(problem, threshold), number_system(numbers)
    threads = optional_count("threads", threads)
    (pattern,), _ = read_patterns([documents], keywords, optional_count("vocabulary", vocabulary))
    n, l = pattern.height, pattern.columns
    if l == 0:
        raise InputError("the solvers need at least one keyword, and there is none")
    require_size(question.problem, n, l, system)
    owners = np.repeat(np.arange(n), np.diff(pattern.starts))
    ones = pattern.words[np.lexsort((pattern.words, owners))]
    E = from_pattern(Dim(n), Dim(l), system, pattern.starts, ones)
    exact, pair = question.search(E)
    solver = question.solver(n, l, system)

    def run() -> Solution:
        output = answer(solver, E, threads=threads)
        name = question.problem.name
        return Solution(name, question.threshold, as_answer(output), exact, output, pair)

    return certify(run)


def verdict_lines(found: Solution) -> list[str]:
    """The arithmetic, and the two answers."""
    output = found.output
    how, said = "certified reals; plain softmax", yes_or_no(bool(found.transformer))
    if isinstance(output, Float):
        how = f"{output.numbers.name}, {STABLE_SOFTMAX}"
    if found.transformer is None:
        said = f"neither: its output is {short_output(output)}"
    return [
        f"arithmetic   {how}",
        f"transformer  {said}{'' if found.agrees else ' (wrong)'}",
        f"exact        {yes_or_no(found.exact)}",
    ]


def number_system(numbers: Numbers[Any] | str) -> Numbers[Any]:
    """Certified reals or a float format, given as itself or by its name."""
    if numbers is REALS or (isinstance(numbers, str) and numbers.strip().lower() == REALS.name):
        return REALS
    if isinstance(numbers, Numbers) and not isinstance(numbers, FloatFormat):
        raise ArgumentError(f'numbers is REALS or a format such as "float64", not {numbers!r}')
    format = as_format(numbers)
    require_narrow(format)
    return format


def most_keywords(problem: Problem) -> int:
    """Building a solver takes ℓ³ steps for cosines, ℓ² for Max-IP, and otherwise ℓ."""
    return 256 if problem.cosine else 100_000 if problem.least else 512


def most_documents(problem: Problem, keywords: int, numbers: Numbers[Any]) -> int:
    """How many documents over this many keywords; 0 if the keywords are too many."""
    if keywords > most_keywords(problem):
        return 0
    if has_kernels(numbers) or has_wide_kernels(numbers):
        most = _KERNELS if has_kernels(numbers) else _WIDE_KERNELS
    else:
        most = _BALLS if numbers is REALS else _SCALARS
    m = problem.terms(keywords)
    return min(most.documents, most.entries // m, isqrt(most.products // m))


def require_narrow(format: FloatFormat) -> None:
    """Refuse a format in which a single operation is slow."""
    if format.p > _MOST_SCALAR_BITS or format.q > 32:
        raise LimitError(
            f"the solvers run in formats with p up to {_MOST_SCALAR_BITS:,} and q up to 32, "
            f"and {format.name} is wider; certified reals have no rounding at all"
        )


def require_size(problem: Problem, documents: int, keywords: int, numbers: Numbers[Any]) -> None:
    """Refuse an instance past the limit, and name each way round that would do."""
    most = most_documents(problem, keywords, numbers)
    if documents <= most:
        return
    if most == 0:
        limit = f"{most_keywords(problem):,} keywords, and there are {keywords:,}"
    else:
        system = "on certified reals" if numbers is REALS else f"in {numbers.name}"
        limit = f"{most:,} documents over {keywords:,} keywords {system}"
        limit += f", and there are {documents:,}"

    def vocabulary(system: Numbers[Any]) -> int:
        sizes = range(1, keywords + 1)
        return bisect_right(
            sizes, False, key=lambda l: most_documents(problem, l, system) < documents
        )

    here, rounded = vocabulary(numbers), vocabulary(_FLOAT64)
    ways = [f"--vocabulary {here}"] if here else []
    if rounded > here:
        ways += ["--format float64" + (f" --vocabulary {rounded}" if rounded < keywords else "")]
    raise LimitError(
        f"{problem.name} takes at most {limit}; use {', or '.join(ways) or 'fewer documents'}, "
        "or `bowsim pairs` for the exact answer alone"
    )
