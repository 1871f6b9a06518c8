"""Which definition a fast function refines, and when it is worth running a kernel instead."""

from collections.abc import Callable
from functools import cache
from typing import Any, Literal, TypeAlias, TypeGuard, TypeVar, cast, get_args

import numpy as np

from bowsim.core.errors import ArgumentError, InputError, NumberSystemError
from bowsim.core.exact import flushes_subnormals
from bowsim.numbers.formats import FloatFormat, Overflow, Rounding, as_format

Function = TypeVar("Function", bound=Callable[..., Any])
Method: TypeAlias = Literal["auto", "kernel", "definition"]
Format: TypeAlias = FloatFormat | str | type[np.generic] | np.dtype[Any]

COVERED = "float64 and the formats with p ≤ 52 and 2 ≤ q ≤ 10 (in a direction, p ≤ 50 and q ≤ 9)"

SOFTMAX_WORK = 10
"""An entry of a softmax takes the definition about as long as this many multiplications."""

REFINEMENTS: dict[Callable[..., Any], Callable[..., Any]] = {}
"""Each fast function, with the definition whose result it must give. The tests walk this."""

# Multiplications that the definitions get through in the time that Numba takes to load.
_PATIENCE = 100_000
_work_so_far = 0
_FLOAT64 = FloatFormat(52, 11)

DIRECTIONS = {
    Rounding.NEAREST_EVEN: (0, 0),
    Rounding.NEAREST_AWAY: (0, 0),
    Rounding.TOWARD_ZERO: (-1, 1),
    Rounding.UP: (1, 1),
    Rounding.DOWN: (-1, -1),
}
"""The rules that kernels know, with the way that each moves a positive and a negative number."""


def refines(definition: Callable[..., Any]) -> Callable[[Function], Function]:
    """Declare that a function gives the very bits of ``definition``."""

    def declare(function: Function) -> Function:
        REFINEMENTS[function] = definition
        return function

    return declare


def has_kernels(numbers: object) -> TypeGuard[FloatFormat]:
    """Whether float64 arithmetic imitates a number system exactly, by rounding once more."""
    if numbers == _FLOAT64:
        return not flushes_subnormals()
    return _fits(numbers, 25, 512) and numbers.rounding is Rounding.NEAREST_EVEN


def has_wide_kernels(numbers: object) -> TypeGuard[FloatFormat]:
    """Whether a format has only the slower kernels, which mend double rounding."""
    if has_kernels(numbers) or not _fits(numbers, 52, 512):
        return False
    if numbers.rounding is Rounding.NEAREST_EVEN:
        return True
    return numbers.rounding in DIRECTIONS and _fits(numbers, 50, 256)


def _fits(numbers: object, p: int, exponent: int) -> TypeGuard[FloatFormat]:
    return (
        isinstance(numbers, FloatFormat)
        and numbers.p <= p
        and -exponent < numbers.emin <= min(numbers.emax, 0)
        and numbers.emax <= exponent
    )


def use_kernel(
    numbers: object, accumulate: FloatFormat | None, work: int, method: Method, threads: int | None
) -> bool:
    """Check a fast function's options, and choose for a job of ``work`` multiplications.

    Small jobs go to the definition until, together, they have cost as much as loading Numba.
    """
    global _work_so_far
    if method not in get_args(Method):
        raise InputError(f"method is 'auto', 'kernel' or 'definition', not {method!r:.60}")
    check_threads(threads)
    systems = (numbers, accumulate or numbers)
    lacking = [F for F in systems if not (has_kernels(F) or has_wide_kernels(F))]
    if lacking and method == "kernel":
        raise InputError(f"{getattr(lacking[0], 'name', '')} has no kernels; they cover {COVERED}")
    if lacking or method != "auto":
        return method == "kernel"
    _work_so_far += work
    return _work_so_far > _PATIENCE


def check_threads(threads: object) -> None:
    """Refuse what is neither None nor a number of threads."""
    if threads is not None and (type(threads) is not int or threads < 1):
        raise InputError(f"threads is a whole number, at least 1, not {threads!r:.60}")


def require_format(numbers: Any, purpose: str) -> FloatFormat:
    """``numbers``, which must be a float format."""
    if not isinstance(numbers, FloatFormat):
        raise NumberSystemError(f"{purpose} needs a float format, not {numbers.name}")
    return numbers


def holds(wide: FloatFormat, format: FloatFormat) -> bool:
    """Whether every value of ``format`` is one of ``wide``."""
    return _lack(wide, format) is None


def wider(numbers: object, accumulate: Format | None) -> FloatFormat | None:
    """The format to accumulate in, if there is one. It must hold every value of ``numbers``."""
    if accumulate is None:
        return None
    format = require_format(numbers, "accumulating")
    if not isinstance(cast(object, accumulate), FloatFormat | str | type | np.dtype):
        raise ArgumentError(f"accumulate is a FloatFormat or its name, not {accumulate!r:.60}")
    wide = as_format(accumulate)
    if lack := _lack(wide, format):
        raise InputError(
            f"cannot accumulate {format.name} in {wide.name}, which has {lack}; "
            f"choose a format that holds every value of {format.name}"
        )
    return wide


@cache
def _lack(wide: FloatFormat, format: FloatFormat) -> str | None:
    if wide.p < format.p:
        return "fewer mantissa bits"
    if wide.emin - wide.p > format.emin - format.p or wide.emax < format.emax:
        return "a smaller range"
    if format.overflow is Overflow.INFINITY and wide.overflow is not Overflow.INFINITY:
        return "no infinities"
    return None if wide(format.largest) == format.largest else "a smaller range"
