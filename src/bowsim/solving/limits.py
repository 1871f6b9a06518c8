"""How large an instance ``solve`` takes. The limits depend on sizes alone, not on the entries."""

from bisect import bisect_right
from math import isqrt
from typing import Any, NamedTuple

from bowsim.core.errors import LimitError
from bowsim.core.scalars import Numbers
from bowsim.fast.choice import has_kernels, has_wide_kernels
from bowsim.numbers.formats import FloatFormat
from bowsim.numbers.reals import REALS
from bowsim.solving.questions import Problem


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
