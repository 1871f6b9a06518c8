"""How every kernel is compiled, kept on disk and spread over threads. This loads Numba."""

import hashlib
import os
import re
import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numba
from numba import types
from numba.core.caching import FunctionCache

from bowsim.core.errors import ArgumentError, InputError
from bowsim.core.exact import flushes_subnormals

Function = TypeVar("Function", bound=Callable[..., Any])
Task = TypeVar("Task")
Result = TypeVar("Result")

WORK_FOR_A_THREAD = 1 << 21
"""Multiplications that pay for waking one thread."""

_njit: Callable[..., Any] = numba.njit
_CONFIG = vars(numba.config)
# Kernels allocate nothing, so they need no reference counts; division by zero is IEEE's.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_MOST_THREADS = 256


class _Strided(NamedTuple):
    type: Any


def reads(dimensions: int, element: Any = types.float64) -> Any:
    """The type of an array that a kernel only reads. Its last axis must be contiguous."""
    return types.Array(element, dimensions, "A", readonly=True)


def writes(dimensions: int, element: Any = types.float64) -> Any:
    """The type of an array that a kernel writes. Its last axis must be contiguous."""
    return types.Array(element, dimensions, "A")


def strided(dimensions: int, element: Any = types.float64) -> Any:
    """The type of an array, with any strides, that a kernel reads one entry at a time."""
    return _Strided(reads(dimensions, element))


def inlined(function: Function) -> Function:
    """Mark a step of kernels. It cannot be called from Python."""
    jit = _njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    return cast(Function, jit(function))


def kernel(*signature: Any) -> Callable[[Function], Function]:
    """Compile a function at its first call, and keep the code on disk.

    With a signature it is compiled once, and the layout of its arrays is checked at each call.
    With none it is compiled for each list of types that it meets, and other kernels can call it.
    """
    contiguous = [place for place, kind in enumerate(signature) if isinstance(kind, types.Array)]
    kinds = tuple(kind.type if isinstance(kind, _Strided) else kind for kind in signature)

    def decorate(function: Function) -> Function:
        if _CONFIG["DISABLE_JIT"]:
            return cast(Function, _refuse)
        if not signature:
            return cast(Function, _dispatcher(function, kinds))

        @cache
        def compiled() -> Any:
            dispatcher = _dispatcher(function, kinds)
            dispatcher.compile(kinds)
            dispatcher.disable_compile()
            return dispatcher

        @wraps(function)
        def call(*arguments: Any) -> Any:
            for place in contiguous:
                array = arguments[place]
                if array.strides[-1] != array.itemsize and array.size and array.shape[-1] > 1:
                    name = function.__code__.co_varnames[place]
                    raise ArgumentError(f"{function.__name__}: {name} needs contiguous rows")
            return compiled()(*arguments)

        return cast(Function, call)

    return decorate


def _refuse(*_: object) -> None:
    raise InputError("this job needs compiled kernels, which NUMBA_DISABLE_JIT forbids; unset it")


def _dispatcher(function: Callable[..., Any], kinds: tuple[Any, ...]) -> Any:
    # Numba watches only the function's own file, but steps come from the files that it imports.
    digest = hashlib.sha256(_digest(function.__module__) + repr(kinds).encode()).hexdigest()
    function.__qualname__ = f"{function.__name__}_{digest[:8]}"
    dispatcher = _njit(**_OPTIONS)(function)
    with suppress(OSError, RuntimeError):  # Nowhere to keep the code.
        dispatcher._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return dispatcher


@cache
def _digest(module: str) -> bytes:
    """Of a module's source, and of those that it imports from this package."""
    path = Path(sys.modules[module].__file__ or "")
    if path.name == "__init__.py":
        return b"".join(file.read_bytes() for file in sorted(path.parent.glob("*.py")))
    source = path.read_bytes()
    imported = re.findall(rb"^from (bowsim\.fast\.[\w.]+) import", source, re.MULTILINE)
    return hashlib.sha256(source + b"".join(_digest(name.decode()) for name in imported)).digest()


class _Cache(FunctionCache):
    """Numba's cache, in which a damaged entry is a missing one and a full disk is no error."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        code = None
        try:
            code = super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()  # type: ignore[no-untyped-call]
        if code is None:
            _announce_compiling()
        return code

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


@cache
def _announce_compiling() -> None:
    print("compiling kernels for this processor; later runs will reuse them", file=sys.stderr)


def threads_for(work: int, threads: int | None) -> int:
    """How many threads this many multiplications deserve. None allows ``NUMBA_NUM_THREADS``."""
    return max(1, min(threads or _CONFIG["NUMBA_NUM_THREADS"], work // WORK_FOR_A_THREAD))


def cut(length: int, step: int) -> list[slice]:
    """Consecutive slices of at most ``step`` that cover ``range(length)``."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def share(length: int, parts: int, multiple: int = 1) -> list[slice]:
    """At most ``parts`` slices of nearly equal size, which start at multiples of ``multiple``."""
    return cut(length, max(1, -(-length // (parts * multiple))) * multiple)


def spread(job: Callable[[Task], Result], tasks: Sequence[Task], threads: int) -> list[Result]:
    """Do independent tasks on several threads, and give their results in the tasks' order.

    No sum is ever split between tasks, so no bit can change. The caller works too, and does not
    wait for a helper that has yet to start. After an error or an interrupt no other task begins.
    """
    if threads == 1 or len(tasks) == 1:
        return [job(task) for task in tasks]
    waiting, results = deque(enumerate(tasks)), cast(list[Result], [None] * len(tasks))
    flushing = flushes_subnormals()

    def work() -> None:
        if flushes_subnormals() and not flushing:
            return  # This thread started while some library had set the processor so.
        try:
            while True:
                try:
                    place, task = waiting.popleft()
                except IndexError:
                    return
                results[place] = job(task)
        finally:
            waiting.clear()

    helpers = [thread_pool().submit(work) for _ in range(min(threads, len(tasks)) - 1)]
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return results


def thread_pool() -> ThreadPoolExecutor:
    """The one pool. Threads start as they are needed; never shut it down."""
    return _pool_of(os.getpid())


@cache
def _pool_of(process: int) -> ThreadPoolExecutor:
    """A forked process inherits no threads, so each has its own."""
    return ThreadPoolExecutor(_MOST_THREADS, "bowsim")
