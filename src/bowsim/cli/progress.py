"""Progress of a long step, on stderr. A short step shows nothing."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

_QUIET_SECONDS = 1.0
_LOG_SECONDS = 5.0


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """A function for any thread to call with the fraction done: a bar, or in a log a few lines."""
    due, lock, bar = time.monotonic() + _QUIET_SECONDS, Lock(), None

    def show(fraction: float) -> None:
        nonlocal due, bar
        if time.monotonic() < due:
            return
        with lock:
            if not sys.stderr.isatty():
                due = time.monotonic() + _LOG_SECONDS
                print(f"{label}: {int(100 * fraction):3}%", file=sys.stderr, flush=True)
                return
            from rich.console import Console
            from rich.markup import escape
            from rich.progress import Progress

            if bar is None:
                bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
                stack.enter_context(bar).add_task(escape(label), total=1)
            bar.update(bar.task_ids[0], completed=fraction)

    with ExitStack() as stack:
        yield show
