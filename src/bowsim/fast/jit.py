"""How every kernel is compiled, kept on disk and spread over threads. Numba loads late."""

import hashlib
import os
import re
import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, cached_property, partial, wraps
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from bowsim.core.errors import ArgumentError, InputError
from bowsim.core.exact import flushes_subnormals

Function = TypeVar("Function", bound=Callable[..., Any])
Task = TypeVar("Task")
Result = TypeVar("Result")

WORK_FOR_A_THREAD = 1 << 21
"""Multiplications that pay for waking one thread."""

# Kernels allocate nothing, so they need no reference counts; division by zero is IEEE's.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_MOST_THREADS = 256
_LINKING = Lock()


class _Strided(NamedTuple):
    type: Any


def reads(dimensions: int, element: Any = None) -> Any:
    """The type of an array that a kernel only reads. Its last axis must be contiguous."""
    return writes(dimensions, element).copy(readonly=True)


def writes(dimensions: int, element: Any = None) -> Any:
    """The type of an array that a kernel writes. Its last axis must be contiguous."""
    return _numba().types.Array(element or _numba().float64, dimensions, "A")


def strided(dimensions: int, element: Any = None) -> Any:
    """The type of an array, with any strides, that a kernel reads one entry at a time."""
    return _Strided(reads(dimensions, element))


class Deferred:
    """A step of kernels that becomes Numba's object only when one of them is compiled."""

    def __init__(self, function: Callable[..., Any], make: Callable[[Any], object]) -> None:
        """``make`` is given the module ``numba``."""
        self._function, self._make = function, make

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)

    @cached_property
    def _numba_type_(self) -> Any:
        self._made = self._make(_numba())  # Numba's type refers to it weakly.
        context = _numba().core.registry.cpu_target.typing_context
        context.refresh()
        return context.resolve_value_type(self._made)


def inlined(function: Function) -> Function:
    """Mark a step of kernels. Called from Python, it runs as Python."""
    options = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, Deferred(function, lambda numba: numba.njit(**options)(function)))


def kernel(*signature: Any) -> Callable[[Function], Function]:
    """Compile a function at its first call, and keep the code on disk.

    With a signature it is compiled once, and the layout of its arrays is checked at each call.
    With none it is compiled for each list of types that it meets.
    """
    return partial(_through_numba, signature)


def _through_numba(signature: tuple[Any, ...], function: Function) -> Function:
    array = _numba().types.Array
    contiguous = [place for place, kind in enumerate(signature) if isinstance(kind, array)]
    kinds = tuple(kind.type if isinstance(kind, _Strided) else kind for kind in signature)

    @cache
    def compiled() -> Any:
        function.__qualname__ = _name(function, kinds)
        dispatcher = _dispatcher(function)
        with suppress(OSError, RuntimeError):  # Nowhere to keep the code.
            dispatcher._cache = _cache_class()(function)
        if kinds:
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


def standalone(function: Function) -> Function:
    """A kernel that, once compiled, runs with no Numba loaded (``linking``).

    That saves a second at the start and costs some 50 µs a call, which suits a few long calls. It
    takes contiguous arrays of any type, integers and floats, and returns an integer or nothing.
    """
    linked: dict[object, Callable[..., int]] = {}

    def compile(arguments: tuple[Any, ...]) -> Any:
        numba, dispatcher = _numba(), _dispatcher(function, no_cpython_wrapper=True)
        _announce_compiling()
        dispatcher.compile(
            kinds := tuple(
                numba.types.Array(numba.from_dtype(each.dtype), each.ndim, "C")
                if isinstance(each, np.ndarray)
                else (numba.float64 if isinstance(each, float) else numba.int64)
                for each in arguments
            )
        )
        return dispatcher.overloads[kinds]

    @wraps(function)
    def call(*arguments: Any) -> int:
        from bowsim.fast.linking import Linked, kind_of  # Loads LLVM.

        if (kinds := tuple(map(kind_of, arguments))) not in linked:
            with _LINKING:
                if kinds not in linked:
                    linked[kinds] = Linked(_name(function), kinds, partial(compile, arguments))
        return linked[kinds](*arguments)

    return cast(Function, call)


@cache
def _numba() -> Any:
    import numba

    return numba


def _dispatcher(function: Callable[..., Any], **options: bool) -> Any:
    if _numba().config.DISABLE_JIT:
        raise InputError(
            "this job needs compiled kernels, which NUMBA_DISABLE_JIT forbids; unset it"
        )
    return _numba().njit(**_OPTIONS, **options)(function)


def _name(function: Callable[..., Any], kinds: tuple[Any, ...] = ()) -> str:
    """Numba watches only the function's own file, but steps come from the files that it imports."""
    digest = hashlib.sha256(_digest(function.__module__) + repr(kinds).encode()).hexdigest()
    return f"{function.__name__}_{digest[:12]}"


@cache
def _digest(module: str) -> bytes:
    """Of a module's source, and of those that it imports from this package."""
    path = Path(sys.modules[module].__file__ or "")
    if path.name == "__init__.py":
        return b"".join(file.read_bytes() for file in sorted(path.parent.glob("*.py")))
    source = path.read_bytes()
    imported = re.findall(rb"^from (bowsim\.fast\.[\w.]+) import", source, re.MULTILINE)
    return hashlib.sha256(source + b"".join(_digest(name.decode()) for name in imported)).digest()


@cache
def _cache_class() -> Any:
    """Numba's cache, in which a damaged entry is a missing one and a full disk is no error."""
    from numba.core.caching import FunctionCache

    class Cache(FunctionCache):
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

    return Cache


@cache
def _announce_compiling() -> None:
    print("compiling kernels for this processor; later runs will reuse them", file=sys.stderr)


def threads_for(work: int, threads: int | None) -> int:
    """How many threads this many multiplications deserve. None allows ``NUMBA_NUM_THREADS``."""
    return max(1, min(threads or _default_threads(), work // WORK_FOR_A_THREAD))


@cache
def _default_threads() -> int:
    if (chosen := os.environ.get("NUMBA_NUM_THREADS", "")).isdecimal():
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
