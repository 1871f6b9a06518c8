"""Running users' code in a worker process, which is ended if it is stuck or takes all memory."""

import multiprocessing
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

import psutil

from bowsim.cli.documents import warn

_TICK = 0.1
_GRACE = 3.0
"""The worker stops most cases itself, and is given this many seconds more to do so."""


class WorkerLostError(Exception):
    """The worker is gone. The message says what it did: "ran out of memory", say."""


@dataclass(frozen=True)
class Limits:
    """What a worker may use between two messages."""

    processor_seconds: float
    clock_seconds: float
    bytes: int


@dataclass
class Worker:
    """A process that sends messages."""

    process: BaseProcess
    messages: Connection

    def receive(self, limits: Limits | None = None) -> Any:
        """The next message. Raises ``WorkerLostError`` if the worker dies or passes a limit."""
        start, first = time.monotonic(), None
        while not self.messages.poll(_TICK) and self.process.is_alive():
            with suppress(psutil.NoSuchProcess):
                seen = psutil.Process(self.process.pid)
                used, size = sum(seen.cpu_times()[:2]), seen.memory_info().rss
                first = used if first is None else first
                if limits and size > limits.bytes:
                    raise WorkerLostError("ran out of memory")
                if limits and (
                    used - first > limits.processor_seconds + _GRACE
                    or time.monotonic() - start > limits.clock_seconds + _GRACE
                ):
                    raise WorkerLostError("did not end")
        with suppress(EOFError, OSError):
            if self.messages.poll():
                return self.messages.recv()
        self.process.join(_GRACE)
        status = self.process.exitcode or 0
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        raise WorkerLostError(f"ended its process ({how})")


@contextmanager
def worker(job: Callable[..., None], *arguments: object) -> Iterator[Worker]:
    """Run ``job(send, *arguments)`` in a new process, which does not outlive the block."""
    context = multiprocessing.get_context("spawn")
    messages, sender = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(job, sender, arguments))
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # inherited: Ctrl-C is for us alone
    try:
        process.start()
        signal.signal(signal.SIGINT, handler)
        sender.close()
        yield Worker(process, messages)
    finally:
        signal.signal(signal.SIGINT, handler)
        if process.pid is not None:
            process.kill()
            process.join()
        messages.close()


def _work(job: Callable[..., None], sender: Connection, arguments: tuple[object, ...]) -> None:
    os.dup2(2, 1)  # Results alone go to stdout.
    sys.stdout = sys.stderr
    warnings.showwarning = lambda message, *_: warn(str(message))
    warnings.filterwarnings("default", category=UserWarning, module="bowsim")
    with suppress(BrokenPipeError):
        job(sender.send, *arguments)
