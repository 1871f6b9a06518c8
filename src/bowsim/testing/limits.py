"""Stopping a case that runs too long or takes too much memory, on any platform and thread."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil

from bowsim.core.variables import T

CASE_SECONDS = 10
"""The processor time after which a case is abandoned."""
PATIENCE = 3
"""A case that waits, and so uses no processor, has this many times as long by the clock."""

_TICK = 0.02
_UNWINDING = 0.5
_MOST_BYTES = 2 << 30


class Overtime(BaseException):
    """No ``except Exception`` in a claim can swallow this."""


def memory_allowance() -> int:
    """The bytes by which a search may grow."""
    return min(_MOST_BYTES, int(psutil.virtual_memory().total) // 4)


class Watchdog:
    """A thread that raises in the one that made it, when a case there passes a limit.

    Python delivers that between bytecodes. A timer signal, where there is one, also reaches into a
    long power or regular expression. Any other native call only a supervising process can stop.
    """

    def __init__(self) -> None:
        self._watched = threading.current_thread()
        self._deciding = False
        self._due: tuple[float, float] | None = None
        self._raised: type[BaseException] | None = None
        self._has_timer = False

    @contextmanager
    def on_duty(self) -> Iterator[None]:
        """The block within which ``run`` is limited."""
        ended = threading.Event()
        thread = threading.Thread(target=self._watch, args=(ended,), daemon=True)
        self._has_timer = self._watched is threading.main_thread() and all(
            hasattr(signal, name) for name in ("SIGVTALRM", "setitimer")
        )
        previous = signal.signal(signal.SIGVTALRM, self._on_timer) if self._has_timer else None
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()
            if self._has_timer:
                signal.signal(signal.SIGVTALRM, previous or signal.SIG_DFL)

    def run(self, case: Callable[[], T], seconds: float | None) -> T:
        """``case()``, or ``Overtime`` or ``MemoryError``, even if the case catches those."""
        limit, trace = seconds or float("inf"), sys.gettrace()
        try:
            try:
                self._due = time.process_time() + limit, time.monotonic() + PATIENCE * limit
                if self._has_timer and limit < 1e6:
                    signal.setitimer(signal.ITIMER_VIRTUAL, limit + _UNWINDING)
                return case()
            finally:
                self._stand_down()
        finally:
            if (
                raised := self._raised
            ):  # which may have landed in the line above, or in a trace function
                self._stand_down()
                sys.settrace(trace)
                self._raised = None
                raise raised from None

    def _stand_down(self) -> None:
        """It takes no lock, since an exception that lands just after that would leave it held."""
        self._due = None
        while self._deciding:
            time.sleep(0)
        if self._has_timer:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        _deliver()

    def _on_timer(self, *_: object) -> None:
        if self._due:
            self._raised = self._raised or Overtime
            raise Overtime

    def _watch(self, ended: threading.Event) -> None:
        process, raised_at = psutil.Process(), 0.0
        most = process.memory_info().rss + memory_allowance()
        while not ended.wait(_TICK):
            is_large = process.memory_info().rss > most
            self._deciding = True  # before the deadline is read, so that ``_stand_down`` waits
            due, now = self._due, time.monotonic()
            may_raise = not self._raised or now >= raised_at + _UNWINDING
            if due and may_raise and (is_large or time.process_time() > due[0] or now > due[1]):
                self._raised = self._raised or (MemoryError if is_large else Overtime)
                raised_at = now
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._watched.ident or 0), ctypes.py_object(Overtime)
                )
            self._deciding = False


def _deliver() -> None:
    """An exception that is on its way from another thread is raised on entering a function."""
