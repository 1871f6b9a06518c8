"""How kernels are compiled, cached and spread over threads."""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import types

Function = TypeVar("Function", bound=Callable[..., Any])
Task = TypeVar("Task")
Result = TypeVar("Result")

_njit: Callable[..., Any] = numba.njit
# Kernels allocate nothing, so they need no reference counts; division by zero is IEEE's.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

# Multiplications that pay for waking one thread.
WORK_FOR_A_THREAD = 1 << 21
_DEFAULT_THREADS: int = vars(numba.config)["NUMBA_NUM_THREADS"]
_MOST_THREADS = 256


def reads(dimensions: int, element: Any = types.float64) -> Any:
    """The type of an array, with any strides, that a kernel only reads."""
    return types.Array(element, dimensions, "A", readonly=True)


def writes(dimensions: int, element: Any = types.float64) -> Any:
    """The type of an array, with any strides, that a kernel writes."""
    return types.Array(element, dimensions, "A")


def inlined(function: Function) -> Function:
    """Mark a step of kernels. It cannot be called from Python."""
    jit = _njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    return cast(Function, jit(function))


def kernel(*signature: Any) -> Callable[[Function], Function]:
    """Compile a function for one signature at its first call, and keep the code on disk."""

    def decorate(function: Function) -> Function:
        @cache
        def compiled() -> Any:
            # Numba watches only the function's own file, but steps come from its neighbours.
            digest = hashlib.sha256(_sources() + repr(signature).encode()).hexdigest()
            function.__qualname__ = f"{function.__name__}_{digest[:8]}"
            try:
                return _njit([signature], cache=True, **_OPTIONS)(function)
            except (OSError, RuntimeError):  # Nowhere to keep the code.
                return _njit([signature], **_OPTIONS)(function)

        @wraps(function)
        def call(*arguments: Any) -> Any:
            return compiled()(*arguments)

        return cast(Function, call)

    return decorate


@cache
def _sources() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


def threads_for(work: int, threads: int | None) -> int:
    """How many threads this many multiplications deserve. None allows ``NUMBA_NUM_THREADS``."""
    return max(1, min(threads or _DEFAULT_THREADS, work // WORK_FOR_A_THREAD))


def cut(length: int, step: int) -> list[slice]:
    """Consecutive slices of at most ``step`` that cover ``range(length)``."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def share(length: int, parts: int, multiple: int = 1) -> list[slice]:
    """At most ``parts`` slices of nearly equal size, which start at multiples of ``multiple``."""
    return cut(length, max(1, -(-length // (parts * multiple))) * multiple)


def spread(job: Callable[[Task], Result], tasks: Sequence[Task], threads: int) -> list[Result]:
    """Do independent tasks on several threads, and give their results in no set order.

    No sum is ever split between tasks, so no bit can change. The caller works too, and does not
    wait for a helper that has yet to start.
    """
    waiting = deque(tasks)

    def work() -> list[Result]:
        results: list[Result] = []
        while True:
            try:
                task = waiting.popleft()
            except IndexError:
                return results
            results.append(job(task))

    pool = _helpers(os.getpid())
    try:
        helpers = [pool.submit(work) for _ in range(min(threads, len(tasks)) - 1)]
        own = work()
    finally:
        waiting.clear()
    return own + [result for helper in helpers if not helper.cancel() for result in helper.result()]


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """Threads start as they are needed. A forked process inherits none, so each has its own."""
    return ThreadPoolExecutor(_MOST_THREADS, "bowsim")
