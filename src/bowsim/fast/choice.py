"""Which definition a fast function refines, and when it is worth running a kernel instead."""

import sys
from collections.abc import Callable
from typing import Any, Literal, TypeAlias, TypeGuard, TypeVar, get_args

from bowsim.core.errors import ArgumentError, InputError, NumberSystemError
from bowsim.numbers.formats import FloatFormat, Overflow

Function = TypeVar("Function", bound=Callable[..., Any])
Method: TypeAlias = Literal["auto", "kernel", "definition"]

REFINEMENTS: dict[Callable[..., Any], Callable[..., Any]] = {}
"""Each fast function, with the definition whose result it must give. The tests walk this."""

# Multiplications that the definitions get through in the time that Numba takes to load.
_PATIENCE = 100_000
_work_so_far = 0
_FLOAT64 = FloatFormat(52, 11)


def refines(definition: Callable[..., Any]) -> Callable[[Function], Function]:
    """Declare that a function gives the very bits of ``definition``."""

    def declare(function: Function) -> Function:
        REFINEMENTS[function] = definition
        return function

    return declare


def flushes_subnormals() -> bool:
    """Whether some library has set this thread's processor to treat subnormal numbers as zero."""
    return sys.float_info.min / 2 == 0


def has_kernels(numbers: object) -> TypeGuard[FloatFormat]:
    """Whether float64 arithmetic can imitate a number system exactly."""
    return isinstance(numbers, FloatFormat) and (
        (numbers.p <= 25 and 2 <= numbers.q <= 10)
        or (numbers == _FLOAT64 and not flushes_subnormals())
    )


def has_wide_kernels(numbers: object) -> TypeGuard[FloatFormat]:
    """Whether a format has only the slower kernels of attention, which mend double rounding."""
    return isinstance(numbers, FloatFormat) and 25 < numbers.p <= 52 and 2 <= numbers.q <= 10


def use_kernel(
    numbers: object, accumulate: FloatFormat | None, work: int, method: Method, threads: int | None
) -> bool:
    """Check a fast function's options, and choose for a job of ``work`` multiplications.

    Small jobs go to the definition until, together, they have cost as much as loading Numba.
    """
    global _work_so_far
    if method not in get_args(Method):
        raise InputError(f"method is 'auto', 'kernel' or 'definition', not {method!r:.60}")
    if threads is not None and (type(threads) is not int or threads < 1):
        raise InputError(f"threads is a whole number, at least 1, not {threads!r:.60}")
    if accumulate is not None:
        _require_wider(require_format(numbers, "accumulating"), accumulate)
    lacking = [system for system in (numbers, accumulate or numbers) if not has_kernels(system)]
    if lacking and method == "kernel":
        raise InputError(
            f"{getattr(lacking[0], 'name', '')} has no kernels; "
            "they cover float64 and the float formats with p ≤ 25 and 2 ≤ q ≤ 10"
        )
    if lacking or method != "auto":
        return method == "kernel"
    _work_so_far += work
    return _work_so_far > _PATIENCE


def require_format(numbers: Any, purpose: str) -> FloatFormat:
    """``numbers``, which must be a float format."""
    if not isinstance(numbers, FloatFormat):
        raise NumberSystemError(f"{purpose} needs a float format, not {numbers.name}")
    return numbers


def _require_wider(format: FloatFormat, wide: object) -> None:
    if not isinstance(wide, FloatFormat):
        raise ArgumentError(f"accumulate is a FloatFormat, not {wide!r:.60}")
    if wide.p < format.p:
        lack = "fewer mantissa bits"
    elif wide.q < format.q or wide.emax < format.emax:
        lack = "a smaller range"
    elif format.overflow is Overflow.INFINITY and wide.overflow is not Overflow.INFINITY:
        lack = "no infinities"
    else:
        return
    raise InputError(
        f"cannot accumulate {format.name} in {wide.name}, which has {lack}; "
        f"choose a format that holds every value of {format.name}"
    )
