"""Answer a goal by the method that suits its data."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Literal

import numpy as np

from bowsim.fast.pairs import prefixes, tiles
from bowsim.fast.pairs.goal import Goal, ranked, scale_of
from bowsim.fast.pairs.rows import MOST_ROWS
from bowsim.fast.pairs.workers import Workers
from bowsim.fast.tokens import Integers

MethodName = Literal["direct", "tiles", "prefixes"]

# The direct method takes about a quarter of a second at these sizes.
_FEW_PAIRS = 1_000_000
_FEW_ENTRIES = 200_000
_BLOCK_CELLS = 1 << 21

_GUESSES = [Fraction(percent, 100) for percent in (95, 85, 70, 55, 40, 25)]
_SHARE = 0.75
_DENSE = 0.25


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
    if goal.nearest is not None:
        return tiles.Tiles(goal).neighbours(goal, worst, threads, progress)
    goal.require_room_at_sight(worst)
    small = goal.pair_count <= _FEW_PAIRS and len(goal.rows.words) <= _FEW_ENTRIES
    if method == "direct" or (method is None and small):
        return _directly(goal, worst)
    workers = Workers(threads, progress)
    pairs = None if method == "tiles" else _by_prefixes(goal, worst, workers, bool(method))
    if pairs is None:  # Tiles always apply.
        pairs = workers.search(goal, worst, tiles.Tiles(goal))
    assert pairs is not None
    return pairs


def _by_prefixes(goal: Goal, worst: Fraction, workers: Workers, forced: bool) -> Integers | None:
    """The answer, or None if tiles would be quicker or it has pairs that share no word.

    The index needs a bar before it starts. For the top pairs, guess a high one and lower it until
    enough pairs pass. All guesses together may cost a share of what tiles would.
    """
    if goal.least or len(goal.rows.words) > MOST_ROWS:  # The index counts in 32 bits.
        return None
    if not forced and len(goal.rows.words) > _DENSE * len(goal.rows) * goal.rows.columns:
        return None  # No word is rare.
    keys, spent = None, 0.0
    for bar in _bars(goal, worst):
        lengths = prefixes.prefix_lengths(goal, bar)
        spent += prefixes.setup_work(goal, lengths)
        budget = math.inf if forced else tiles.expected_work(goal, bar) * _SHARE - spent
        if prefixes.least_probe_work(goal, lengths) > budget:
            return None
        keys = prefixes.word_keys(goal.rows) if keys is None else keys
        index = prefixes.Prefixes(goal, keys, lengths)
        if sum(index.costs) > budget:
            return None
        pairs = workers.search(goal, bar, index, budget)
        if pairs is None or len(pairs) == goal.wanted or bar == worst:
            return pairs
        spent += sum(index.costs)
    return None


def _bars(goal: Goal, worst: Fraction) -> Iterator[Fraction]:
    """Falling positive scores. The last is the threshold, or that of any shared word."""
    last = worst or Fraction(1, goal.greatest_scale)
    if goal.wanted < goal.pair_count:
        guesses = {
            goal.score(Fraction(math.ceil(guess * goal.heaviest)) if goal.counts else guess)
            for guess in _GUESSES
        }
        yield from sorted((guess for guess in guesses if guess > last), reverse=True)
    yield last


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
    scale = np.broadcast_to(
        scale_of(goal.measure.code, weights[first], weights[second]), inner.shape
    )
    pairs = np.stack([inner, scale, first, second], axis=1)
    if goal.threshold is not None:
        exact = np.dtype(np.int64 if (2 * goal.heaviest) ** 4 < 2**63 else object)
        left = inner.astype(exact) ** 2 * worst.denominator
        right = scale.astype(exact) * worst.numerator
        pairs = pairs[left <= right if goal.least else left >= right]
    return ranked(pairs, goal.least, goal.wanted)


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
