"""Run a method's units of work on several threads, with progress, until done or interrupted."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from threading import Event, Lock, get_ident
from typing import Protocol

import numpy as np

from bowsim.fast.jit import spread, threads_for
from bowsim.fast.pairs.goal import MOST_PAIRS, Goal, ranked, require_room
from bowsim.fast.pairs.heap import SIZE, WORK, Heap
from bowsim.fast.tokens import Integers

Progress = Callable[[float], object]


class Method(Protocol):
    """A search cut into units that threads can take in any order."""

    costs: Sequence[float]
    """The expected work of each unit."""

    def run(self, units: Iterator[int], heap: Heap) -> Iterator[None]:
        """Offer the pairs of each unit to the heap, and yield after every call of a kernel."""


@dataclass(frozen=True)
class Workers:
    """How many threads to use, and whom to tell what fraction is done."""

    threads: int | None
    progress: Progress | None

    def search(
        self, goal: Goal, worst: Fraction, method: Method, budget: float = np.inf
    ) -> Integers | None:
        """The best pairs that reach ``worst``, or None if the work outgrows the budget."""
        pairs = self.collect(goal, worst, method, budget)
        return None if pairs is None else ranked(pairs, goal.least, goal.wanted)

    def collect(
        self,
        goal: Goal,
        worst: Fraction,
        method: Method,
        budget: float = np.inf,
        room: float = np.inf,
    ) -> Integers | None:
        """The same and perhaps more, in no order; or None also if they outgrow their ``room``."""
        total = sum(method.costs)
        threads = min(threads_for(int(total), self.threads), len(method.costs))
        if goal.wanted <= min(MOST_PAIRS, goal.pair_count - 1):  # Each heap may fill.
            threads = min(threads, MOST_PAIRS // goal.wanted)
        heaps = [Heap(goal, worst) for _ in range(threads)]
        bar: list[int] = heaps[0].state[:SIZE].tolist()
        waiting, lock, caller = deque(range(len(method.costs))), Lock(), get_ident()
        done, spent = 0.0, 0.0

        def units() -> Iterator[int]:
            nonlocal done
            with suppress(IndexError):
                while True:
                    yield (unit := waiting.popleft())
                    with lock:
                        done += method.costs[unit]

        def work(heap: Heap) -> None:
            nonlocal spent
            try:
                for _ in method.run(units(), heap):
                    with lock:
                        heap.share(bar)
                        spent += int(heap.state[WORK])
                    heap.state[WORK] = 0
                    held = sum(map(len, heaps))
                    if goal.wanted > MOST_PAIRS and room == np.inf:
                        require_room(held)
                    if spent > budget or held > room:
                        stopped.set()
                    if stopped.is_set():
                        return
                    if self.progress is not None and get_ident() == caller:
                        self.progress(min(done / max(total, 1), 1.0))
            except BaseException:
                stopped.set()
                raise

        stopped = Event()
        spread(work, heaps, threads)
        if stopped.is_set():
            return None
        found = [heap.pairs[: len(heap)] for heap in heaps]
        return found[0] if threads == 1 else np.concatenate(found)
