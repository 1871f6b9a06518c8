"""A decision problem at a threshold: its solver, and its exact answer."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from bowsim.attention.sentinel import SentinelTransformer
from bowsim.attention.solvers import weights
from bowsim.core.dims import Dim, One
from bowsim.core.errors import ArgumentError, InputError, LimitError
from bowsim.core.exact import format_exact
from bowsim.core.scalars import Numbers, Scalar
from bowsim.core.variables import S
from bowsim.fast.pairs.api import exact_threshold, find_pairs
from bowsim.fast.pairs.results import Pair
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.numbers.reals import Real

Threshold: TypeAlias = Fraction | Decimal | float | str
Solver: TypeAlias = SentinelTransformer[Dim, Dim, Any, Any, One, S]

STABLE_SOFTMAX = "every operation rounded; softmax subtracts each row's maximum"

_THRESHOLD_DIGITS = 50


@dataclass(frozen=True)
class Problem:
    """One of the five. With ``least`` it asks for a pair at or below the threshold."""

    name: str
    title: str
    by: Literal["cosine", "inner"]
    least: bool
    solver: Callable[..., Any]

    @property
    def cosine(self) -> bool:
        """Whether rows are compared by cosine, and so may not be zero."""
        return self.by == "cosine"

    def terms(self, columns: int) -> int:
        """m, the number of terms in each score of the solver."""
        return columns + 1 + (0 if self.least else columns**2)


OV = Problem("ov", "OV", "inner", True, lambda n, l, _, numbers: weights.ov_solver(n, l, numbers))
PROBLEMS = {
    problem.name: problem
    for problem in (
        OV,
        Problem("max-ip", "Max-IP", "inner", False, weights.max_ip_solver),
        Problem("min-ip", "Min-IP", "inner", True, weights.min_ip_solver),
        Problem("msd", "MSD", "cosine", False, weights.msd_solver),
        Problem("lsd", "LSD", "cosine", True, weights.lsd_solver),
    )
}


@dataclass(frozen=True)
class Question:
    """A problem and its threshold, which is 0 for OV."""

    problem: Problem
    threshold: Fraction

    def __str__(self) -> str:
        if self.problem is OV:
            return "OV: do two documents share no keyword?"
        bound = f"at {'most' if self.problem.least else 'least'} {format_exact(self.threshold)}"
        measure = "a cosine" if self.problem.cosine else "an inner product"
        return f"{self.problem.title}: do two documents have {measure} of {bound}?"

    def solver(self, rows: int, columns: int, numbers: Numbers[S]) -> Solver[S]:
        """The transformer that answers it for matrices of this size."""
        built: Solver[S] = self.problem.solver(Dim(rows), Dim(columns), self.threshold, numbers)
        return built

    def search(self, rows: object) -> tuple[bool, Pair]:
        """The exact answer, and the best pair, which decides it."""
        (pair,) = find_pairs(rows, by=self.problem.by, least=self.problem.least)
        value, bound = Fraction(pair.inner), self.threshold
        if self.problem.cosine and pair.cosine_squared is not None:
            value, bound = pair.cosine_squared, bound * abs(bound)
        return (value <= bound if self.problem.least else value >= bound), pair


def problem_named(name: object) -> Problem:
    """The problem of this name, in either case, with a hyphen or an underscore."""
    if not isinstance(name, str):
        raise ArgumentError(f'problem is a name, such as "msd", not {name!r:.60}')
    key = name.strip().lower().replace("_", "-")
    if key not in PROBLEMS:
        raise InputError(f"unknown problem {name[:40]!r}; choose one of {', '.join(PROBLEMS)}")
    return PROBLEMS[key]


def ask(name: object, threshold: Threshold | None) -> Question:
    """The question that a user's arguments spell."""
    problem = problem_named(name)
    if threshold is None and problem is not OV:
        example = "a cosine, such as 0.7" if problem.cosine else "a number of shared keywords"
        raise InputError(f"{problem.name} needs a threshold: {example}")
    exact = Fraction(0) if threshold is None else exact_threshold(threshold)
    if problem is OV and exact != 0:
        raise InputError("ov takes no threshold; min-ip asks for a pair with at most so many")
    if problem.cosine and abs(exact) < 1 and exact.denominator > 10**_THRESHOLD_DIGITS:
        raise LimitError(
            f"a cosine threshold has at most {_THRESHOLD_DIGITS} decimal places, or a denominator "
            f"of 10^{_THRESHOLD_DIGITS}, as the solver's weights grow with it; round it"
        )
    return Question(problem, exact)


def as_answer(output: Scalar) -> bool | None:
    """Yes for an output of 1, no for 0, and None for anything else."""
    return True if output == 1 else False if output == 0 else None


def yes_or_no(answer: bool) -> str:
    """An answer in words."""
    return "yes" if answer else "no"


def short_output(output: Float | Real) -> str:
    """An output to four digits, or more if it would then look like 1."""
    short = f"{float(output):.4g}"
    return repr(float(output)) if short == "1" and output != 1 else short


def as_format(format: FloatFormat | str) -> FloatFormat:
    """A float format, given as itself or by its name."""
    return format if isinstance(format, FloatFormat) else FloatFormat.named(format)


def largest_weight(solver: Solver[Fraction]) -> Fraction:
    """The greatest size of an entry of Q. The solvers' other weights are small."""
    return max(abs(x) for _, _, x in solver.transformer.attention.Q.nonzeros())
