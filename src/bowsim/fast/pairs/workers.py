"""Run a method's units of work on several threads, with progress, until done or interrupted."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

import numpy as np

from bowsim.fast.pairs.goal import MOST_PAIRS, Goal
from bowsim.fast.pairs.heap import SIZE, WORK, Heap
from bowsim.fast.pairs.rows import Integers

Progress = Callable[[float], object]

_WORK_FOR_A_THREAD = 2_000_000
_SECONDS_BETWEEN_REPORTS = 0.1


class Method(Protocol):
    """A search cut into units that threads can take in any order."""

    costs: Sequence[float]
    """The expected work of each unit."""

    def run(self, units: Iterator[int], heap: Heap) -> Iterator[None]:
        """Offer the pairs of each unit to the heap, and yield after every call of a kernel."""


@dataclass(frozen=True)
class Workers:
    """How many threads to use, and whom to tell what fraction is done."""

    threads: int
    progress: Progress | None

    def search(
        self, goal: Goal, worst: Fraction, method: Method, budget: float = np.inf
    ) -> Integers | None:
        """The best pairs that reach ``worst``, or None if the work outgrows the budget."""
        total = sum(method.costs)
        threads = max(1, min(self.threads, len(method.costs), int(total // _WORK_FOR_A_THREAD)))
        run = _Run(goal, method, [Heap(goal, worst) for _ in range(threads)], budget)

        def report() -> None:
            if self.progress is not None:
                self.progress(min(run.done / max(total, 1), 1.0))

        if threads == 1:
            run.work(run.heaps[0], report)
        else:
            with ThreadPoolExecutor(threads) as pool:
                try:
                    pending = {pool.submit(run.work, heap, lambda: None) for heap in run.heaps}
                    while pending:
                        ended, pending = wait(pending, _SECONDS_BETWEEN_REPORTS, FIRST_EXCEPTION)
                        for future in ended:
                            future.result()
                        report()
                finally:
                    run.stopped = True
        if run.spent > budget:
            return None
        found = [heap.pairs[: len(heap)] for heap in run.heaps]
        pairs = found[0] if threads == 1 else np.concatenate(found)
        del found, run.heaps
        return goal.best(pairs)


class _Run:
    """What the threads of one search share."""

    def __init__(self, goal: Goal, method: Method, heaps: list[Heap], budget: float) -> None:
        self.goal, self.method, self.heaps, self.budget = goal, method, heaps, budget
        self.bar: list[int] = heaps[0].state[:SIZE].tolist()
        self.waiting = iter(range(len(method.costs)))
        self.lock = threading.Lock()
        self.done = 0.0
        self.spent = 0
        self.stopped = False

    def work(self, heap: Heap, report: Callable[[], None]) -> None:
        for _ in self.method.run(self._units(), heap):
            with self.lock:
                heap.share(self.bar)
                self.spent += int(heap.state[WORK])
            heap.state[WORK] = 0
            if self.goal.wanted > MOST_PAIRS:
                self.goal.require_room(sum(map(len, self.heaps)))
            if self.stopped or self.spent > self.budget:
                return
            report()

    def _units(self) -> Iterator[int]:
        while True:
            with self.lock:
                unit = next(self.waiting, None)
            if unit is None:
                return
            yield unit
            with self.lock:
                self.done += self.method.costs[unit]
