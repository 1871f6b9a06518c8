"""Instances on which to try a solver: all of them, or some that lie near the threshold."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bowsim.solving.questions import Question

Bits: TypeAlias = NDArray[np.uint8]

_CANDIDATES = 8  # Of each kind, for one row.
_ATTEMPTS = 4


def valid_count(question: Question, rows: int, columns: int) -> int:
    """How many matrices are instances. Rounding depends on the order of rows, so order counts."""
    return int((2**columns - question.problem.cosine) ** rows)


def every_instance(question: Question, rows: int, columns: int) -> Bits:
    """All the valid matrices."""
    valid = list(product((0, 1), repeat=columns))[question.problem.cosine :]
    return np.array(list(product(valid, repeat=rows)), np.uint8)


def near_threshold(question: Question, rows: int, columns: int, count: int, seed: int) -> Bits:
    """Up to ``count`` distinct instances, yes and no by turns while both can be found.

    Each has one pair that only just meets the threshold, or only just misses it. The other rows
    are chosen so that no other pair meets it, as a second witness would hide an error.
    """
    sampler = _Sampler(question, columns, np.random.default_rng(seed))
    distinct: dict[bytes, Bits] = {}
    for instance in islice(sampler.instances(rows), 3 * count):
        distinct[instance.tobytes()] = instance
        if len(distinct) == count:
            break
    return np.stack(list(distinct.values()))


class _Sampler:
    def __init__(self, question: Question, columns: int, random: np.random.Generator) -> None:
        self.question, self.columns, self.random = question, columns, random
        self.lightest = int(question.problem.cosine)
        self.sign = -1 if question.problem.least else 1
        self.bound = max(Fraction(-1), min(question.threshold, Fraction(columns + 1)))
        weights = range(columns + 1)
        self.edges = np.array([[self._edge(a, b) for b in weights] for a in weights])

    def instances(self, rows: int) -> Iterator[Bits]:
        sides = [pairs for yes in (False, True) if len(pairs := self._nearest_pairs(yes))]
        while True:
            for pairs in sides:
                # Every scale of rank is as likely as another, so the nearest few come up often.
                rank = int((len(pairs) + 1) ** self.random.random()) - 1
                a, b, k = pairs[rank].tolist()
                yield self._around(a, b, k, rows)

    def _edge(self, a: int, b: int) -> int:
        """The overlap at which rows of a and b ones begin to be a witness."""
        t, least = self.bound, self.question.problem.least
        if not self.question.problem.cosine or t < 0:
            return math.floor(t) if least else math.ceil(t)
        square = t * t * (a * b)
        root = math.isqrt(math.floor(square))
        return root if least or root**2 == square else root + 1

    def _nearest_pairs(self, yes: bool) -> NDArray[np.intp]:
        """For each two weights a and b, (a, b, the nearest overlap on one side); nearest first."""
        a, b = (side + self.lightest for side in np.tril_indices(self.columns + 1 - self.lightest))
        edge = self.edges[a, b]
        k = np.clip(edge if yes else edge - self.sign, np.maximum(a + b - self.columns, 0), b)
        order = np.lexsort((-a - b, np.abs(self._past(k, a, b))))
        on_this_side = (self.sign * (k - edge) >= 0) == yes
        return np.asarray(np.stack([a, b, k], axis=1)[order[on_this_side[order]]], np.intp)

    def _past(
        self, k: NDArray[np.intp], a: NDArray[np.intp], b: NDArray[np.intp]
    ) -> NDArray[np.float64]:
        """Roughly how far a pair is past the threshold. It only ranks."""
        value = k / np.sqrt(a * b) if self.question.problem.cosine else k
        return np.asarray(self.sign * (value - float(self.bound)))

    def _around(self, a: int, b: int, k: int, rows: int) -> Bits:
        held = np.zeros((rows, self.columns), np.float32)
        held[0, :a] = held[1, a - k : a - k + b] = 1
        crowded = self.random.random() < 0.5
        for i in range(2, rows):
            held[i] = self._next_row(held[:i], crowded)
        shuffled = held[self.random.permutation(rows)][:, self.random.permutation(self.columns)]
        return shuffled.astype(np.uint8)

    def _next_row(self, held: NDArray[np.float32], crowded: bool) -> NDArray[np.float32]:
        """A row that is no witness with any held one; if ``crowded``, one that nearly is."""
        b = held.sum(axis=1).astype(np.intp)
        for _ in range(_ATTEMPTS):
            rows = self._candidates(held)
            a, k = rows.sum(axis=1, keepdims=True).astype(np.intp), (rows @ held.T).astype(np.intp)
            witnesses = (self.sign * (k - self.edges[a, b]) >= 0).sum(axis=1)
            if not witnesses.all():
                break
        merit = self._past(k, a, b).max(axis=1) if crowded else self.random.random(len(rows))
        chosen: NDArray[np.float32] = rows[np.lexsort((-merit, witnesses))[0]]
        return chosen

    def _candidates(self, held: NDArray[np.float32]) -> NDArray[np.float32]:
        """Held rows as they are, changed a little, and shuffled; light, heavy and random rows."""
        random, shape = self.random, (_CANDIDATES, self.columns)
        copies = held[random.integers(len(held), size=_CANDIDATES)]
        few = random.random(shape) < float(self.columns) ** -random.random((_CANDIDATES, 1))
        single = np.arange(self.columns) == random.integers(self.columns, size=(_CANDIDATES, 1))
        kinds = [copies, copies != few, random.permuted(copies, axis=1), single, few, ~few]
        rows = np.vstack(kinds).astype(np.float32)
        return rows.compress(rows.sum(axis=1) >= self.lightest, axis=0)
