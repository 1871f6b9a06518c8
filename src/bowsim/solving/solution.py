"""``solve``: a transformer's answer about documents, with the exact answer beside it."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from bowsim.core.dims import Dim
from bowsim.core.display import preformatted
from bowsim.core.errors import ArgumentError, InputError
from bowsim.core.matrices import from_pattern
from bowsim.core.scalars import Numbers
from bowsim.fast.pairs.api import optional_count
from bowsim.fast.pairs.inputs import read_patterns
from bowsim.fast.pairs.results import Pair
from bowsim.fast.sparse.evaluator import answer
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.numbers.reals import REALS, Real, certify
from bowsim.solving.limits import require_narrow, require_size
from bowsim.solving.questions import Threshold, as_answer, as_format, ask
from bowsim.solving.wording import verdict_lines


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
        threshold: An inner product or a cosine; none for OV. A float is read as it prints.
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


def number_system(numbers: Numbers[Any] | str) -> Numbers[Any]:
    """Certified reals or a float format, given as itself or by its name."""
    if numbers is REALS or (isinstance(numbers, str) and numbers.strip().lower() == REALS.name):
        return REALS
    if isinstance(numbers, Numbers) and not isinstance(numbers, FloatFormat):
        raise ArgumentError(f'numbers is REALS or a format such as "float64", not {numbers!r}')
    format = as_format(numbers)
    require_narrow(format)
    return format
