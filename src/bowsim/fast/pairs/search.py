"""Answer a goal by the method that suits its data."""

import os
from collections.abc import Callable
from typing import Literal

import numpy as np

from bowsim.fast.pairs import direct
from bowsim.fast.pairs.goal import Goal
from bowsim.fast.pairs.rows import Integers

MethodName = Literal["direct", "tiles", "prefixes"]


def search(
    goal: Goal,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
    method: MethodName | None = None,
) -> Integers:
    """The goal's pairs, best first. Every method gives the same; tests name one to force it."""
    worst = goal.worst_score
    if worst is None:
        return np.empty((0, 4), np.int64)
    if worst == goal.unrestricted_score:
        goal.require_room(goal.wanted)
    if method == "direct" or (method is None and direct.is_small(goal)):
        return direct.search(goal, worst)

    from bowsim.fast.pairs import plan  # Loads Numba.
    from bowsim.fast.pairs.workers import Workers

    workers = Workers(threads or _cores(), progress)
    pairs = None if method == "tiles" else plan.by_prefixes(goal, worst, workers, bool(method))
    return plan.by_tiles(goal, worst, workers) if pairs is None else pairs


def _cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
