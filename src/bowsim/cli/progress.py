"""Progress of a long step, on stderr. A short step shows nothing."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 1.0
_TERMINAL_SECONDS = 0.1
_LOG_SECONDS = 5.0


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """A function to call with the fraction done. A terminal gets one line, and a log a few."""
    terminal = sys.stderr.isatty()
    due = time.monotonic() + _QUIET_SECONDS
    width = 0

    def show(fraction: float) -> None:
        nonlocal due, width
        if time.monotonic() < due:
            return
        due = time.monotonic() + (_TERMINAL_SECONDS if terminal else _LOG_SECONDS)
        line = f"{label}: {int(100 * fraction):3}%"
        width = len(line)
        print(line, end="\r" if terminal else "\n", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if terminal and width:
            print(" " * width, end="\r", file=sys.stderr, flush=True)
