"""What a search looks for, and the exact order of pairs.

A pair's *score* is inner² / scale, so one comparison of integers serves every objective. For rows
of weights a and b the scale is a·b for cosine, 1 for the inner product, and (a + b)² for the
Jaccard index J, since inner / (a + b) = J / (1 + J) rises with J.
A pair is a row (inner, scale, first, second) of an integer array.
"""

import math
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bowsim.core.errors import LimitError
from bowsim.fast.jit import inlined
from bowsim.fast.pairs.rows import Rows
from bowsim.fast.tokens import Integers

MOST_PAIRS = 50_000_000

# Two different scores with scales below this never round to one double.
_SCALE_EXACT_IN_DOUBLES = 2**26


class Measure(StrEnum):
    """How two documents are compared."""

    COSINE = "cosine"
    JACCARD = "jaccard"
    INNER = "inner"

    @property
    def code(self) -> int:
        """What kernels call it."""
        return list(Measure).index(self)


@inlined
def scale_of(measure: int, a: Any, b: Any) -> Any:
    """The scale of rows of these weights, by a measure's code."""
    return a * b if measure == 0 else (a + b) * (a + b) if measure == 1 else 1


@dataclass(frozen=True, eq=False)
class Goal:
    """The ``top`` best pairs among those that reach ``threshold``; None is no restriction.

    With ``split``, a pair has its first row before that index and its second from there on.
    With ``nearest``, each first row has so many of its best pairs, whichever row is the earlier.
    Only for the inner product may a row be zero.
    """

    rows: Rows
    split: int | None
    measure: Measure
    least: bool
    top: int | None
    threshold: Fraction | None
    nearest: int | None = None

    @cached_property
    def pair_count(self) -> int:
        """How many pairs there are to choose from."""
        count = len(self.rows)
        return count * (count - 1) // 2 if self.split is None else self.split * (count - self.split)

    @property
    def counts(self) -> bool:
        """Whether the measure is the inner product, which no weight scales."""
        return self.measure == Measure.INNER

    @cached_property
    def wanted(self) -> int:
        """The most pairs that the answer can have."""
        return min(self.top or self.pair_count, self.pair_count)

    @cached_property
    def census(self) -> Integers:
        """How many rows have each weight."""
        return np.bincount(self.rows.weights)

    @property
    def heaviest(self) -> int:
        """The greatest weight of a row."""
        return len(self.census) - 1

    @property
    def greatest_scale(self) -> int:
        """No pair has a greater scale."""
        return max(int(scale_of(self.measure.code, self.heaviest, self.heaviest)), 1)

    @property
    def dtype(self) -> type[np.signedinteger[Any]]:
        """The narrowest type that holds a pair, since the answer may be most of the memory."""
        return np.int32 if (2 * self.heaviest) ** 2 < 2**31 else np.int64

    @cached_property
    def unrestricted_score(self) -> Fraction:
        """A score that every pair reaches."""
        return self.score(Fraction(self.heaviest if self.counts else 1) * self.least)

    def score(self, value: Fraction) -> Fraction:
        """The score of a pair whose measure has this value."""
        return (value / (1 + value) if self.measure == Measure.JACCARD else value) ** 2

    @cached_property
    def worst_score(self) -> Fraction | None:
        """The threshold as a score that fits machine integers, or None if no pair can reach it."""
        greatest = self.heaviest if self.counts else 1
        threshold = self.threshold
        if threshold is None:
            return self.unrestricted_score
        if threshold < 0 if self.least else threshold > greatest:
            return None
        threshold = min(max(threshold, Fraction(0)), Fraction(greatest))
        if self.counts:
            return Fraction(math.floor(threshold) if self.least else math.ceil(threshold)) ** 2
        below, above = neighbours(self.score(threshold), self.greatest_scale)
        return below if self.least else above

    def require_room_at_sight(self, worst: Fraction) -> None:
        """Refuse with no search, if every pair is asked for or equal rows alone give too many."""
        if worst == self.unrestricted_score:
            require_room(self.wanted)
        elif self.wanted > MOST_PAIRS and not self.least:
            rows, split = self.rows, self.split
            ids = rows.often_repeated(MOST_PAIRS)
            ids = ids[rows.weights[ids] ** 2 >= (math.ceil(worst) if self.counts else 0)]
            first, second = (
                Counter(map(rows.as_bytes, side.tolist()))
                for side in (ids[ids < (split or 0)], ids[ids >= (split or 0)])
            )
            require_room(
                sum(n * first[row] if split else math.comb(n, 2) for row, n in second.items())
            )


def require_room(count: int) -> None:
    """Refuse an answer of ``count`` pairs or more, if that is past the limit."""
    if count > MOST_PAIRS:
        raise LimitError(
            f"the answer has more than {MOST_PAIRS:,} pairs, which is the limit; "
            "ask for fewer with top or a stricter threshold, or use dedup"
        )


def ranked(pairs: Integers, least: bool, wanted: int) -> Integers:
    """The wanted number of these pairs, best first, ties by (first, second).

    It may reorder ``pairs``, and needs as much memory again at most.
    """
    keys = _keys(pairs)
    keys *= 1 if least else -1
    if wanted < len(pairs):
        kept = keys <= np.partition(keys, wanted - 1)[wanted - 1]
        if 2 * np.count_nonzero(kept) < len(pairs):
            pairs, keys = pairs[kept], keys[kept]
    scores, count = np.unique(keys), int(pairs[:, 2:4].max(initial=0)) + 1
    ranks = np.searchsorted(scores, keys)
    del keys
    if len(scores) * count**2 < 2**63:  # One key sorts several times faster than three.
        for column in 2, 3:
            ranks *= count
            ranks += pairs[:, column]
        order = np.argsort(ranks)
    else:
        order = np.lexsort((pairs[:, 3], pairs[:, 2], ranks))
    del ranks
    if 2 * wanted < len(pairs):
        return pairs[order[:wanted]]
    for column in range(pairs.shape[1]):
        pairs[:, column] = pairs[:, column][order]
    return pairs[:wanted]


def ranked_by_row(pairs: Integers, least: bool, wanted: int) -> Integers:
    """For each first row in turn, the wanted number of its pairs, best first, ties by second."""
    pairs = ranked(pairs, least, len(pairs))
    pairs = pairs[np.argsort(pairs[:, 2], kind="stable")]
    kept = np.ones(len(pairs), bool)
    kept[wanted:] = pairs[wanted:, 2] != pairs[: max(len(pairs) - wanted, 0), 2]
    return pairs if kept.all() else pairs[kept]


def neighbours(value: Fraction, denominator: int) -> tuple[Fraction, Fraction]:
    """The nearest fractions ≤ and ≥ ``value`` whose denominators are at most ``denominator``."""
    near = value.limit_denominator(denominator)
    if near == value:
        return near, near
    # Neighbours a/b and c/d in a Farey sequence have |bc − ad| = 1, with d as large as it can be.
    side = 1 if near < value else -1
    a, b = near.as_integer_ratio()
    d = denominator - (denominator + side * pow(a, -1, b)) % b
    other = Fraction((a * d + side) // b, d)
    return min(near, other), max(near, other)


def _keys(pairs: Integers) -> NDArray[np.float64]:
    """Numbers in exactly the order of the scores, equal only where those are."""
    if pairs[:, :2].max(initial=0) < _SCALE_EXACT_IN_DOUBLES:
        keys = np.square(pairs[:, 0], dtype=np.float64)
        return np.divide(keys, pairs[:, 1], out=keys)
    distinct, places = np.unique(pairs[:, :2], axis=0, return_inverse=True)
    scores = [Fraction(inner**2, scale) for inner, scale in distinct.tolist()]
    ranks = {score: rank for rank, score in enumerate(sorted(set(scores)))}
    return np.array([ranks[score] for score in scores], np.float64)[places.ravel()]
