"""Answer a goal by the method that suits its data."""

from collections.abc import Callable
from fractions import Fraction
from typing import Literal

import numpy as np

from bowsim.fast.pairs.goal import Goal
from bowsim.fast.pairs.rows import Integers

MethodName = Literal["direct", "tiles", "prefixes"]

# The direct method takes about a quarter of a second at these sizes.
_FEW_PAIRS = 1_000_000
_FEW_ENTRIES = 200_000
_BLOCK_CELLS = 1 << 21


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
    goal.require_room_at_sight(worst)
    small = goal.pair_count <= _FEW_PAIRS and len(goal.rows.words) <= _FEW_ENTRIES
    if method == "direct" or (method is None and small):
        return _directly(goal, worst)

    from bowsim.fast.pairs import plan  # Loads Numba.
    from bowsim.fast.pairs.workers import Workers

    workers = Workers(threads, progress)
    pairs = None if method == "tiles" else plan.by_prefixes(goal, worst, workers, bool(method))
    return plan.by_tiles(goal, worst, workers) if pairs is None else pairs


def _directly(goal: Goal, worst: Fraction) -> Integers:
    """Every inner product at once in NumPy, which takes less time than loading a kernel."""
    products = _inner_products(goal)
    if goal.split is None:
        first, second = np.triu_indices(len(products), 1)
        inner = products[first, second]
    else:
        first, second = np.indices(products.shape).reshape(2, -1)
        second += goal.split
        inner = products.ravel()
    weights = goal.rows.weights
    scale = weights[first] * weights[second] if goal.cosine else np.ones_like(inner)
    pairs = np.stack([inner, scale, first, second], axis=1)
    if goal.threshold is not None:
        exact = np.dtype(np.int64 if goal.heaviest**4 < 2**63 else object)
        left = inner.astype(exact) ** 2 * worst.denominator
        right = scale.astype(exact) * worst.numerator
        pairs = pairs[left <= right if goal.least else left >= right]
    return goal.best(pairs)


def _inner_products(goal: Goal) -> Integers:
    """Products of blocks of the columns that two rows share. Single precision holds each sum."""
    rows = goal.rows
    firsts, seconds = slice(goal.split), slice(goal.split, None)
    shared = np.bincount(rows.words, minlength=rows.columns) > 1
    kept = shared[rows.words]
    owners = np.repeat(np.arange(len(rows)), rows.weights)[kept]
    columns = (np.cumsum(shared) - 1)[rows.words[kept]]
    products = np.zeros((len(rows.weights[firsts]), len(rows.weights[seconds])), np.int64)
    count, step = int(shared.sum()), max(1, _BLOCK_CELLS // len(rows))
    for start in range(0, count, step):
        block = np.zeros((len(rows), min(step, count - start)), np.float32)
        inside = (start <= columns) & (columns < start + step)
        block[owners[inside], columns[inside] - start] = 1
        products += (block[firsts] @ block[seconds].T).astype(np.int64)
    return products
