"""Attention on arrays, in memory that is linear in the number of tokens."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TypeAlias

import numpy as np

from bowsim.fast import jit
from bowsim.fast.arithmetic import EXP_WORK, Arithmetic, Factor
from bowsim.fast.choice import holds
from bowsim.fast.watch import NO_TALLY
from bowsim.fast.weights import Array
from bowsim.numbers.formats import FloatFormat

_Advance: TypeAlias = Callable[[int], object] | None

_QUERIES = 128  # The scores of this many queries are held at a time,
_SCORES = 1 << 15  # or those of several short inputs, up to this many.
_MANY_KEYS, _FEW_QUERIES = 512, 32  # With more keys, only so few columns stay in the cache.
_NO_TALLIES: Array = np.empty((3, 0, 0, 0))


@dataclass(frozen=True)
class AttentionArithmetic:
    """V ⊗ σ(Kᵀ ⊗ Q ⊗ scale), with the formats of ``MultiHeadAttention``."""

    tokens: Arithmetic
    products: Arithmetic
    exponentials: Arithmetic
    quotients: Arithmetic
    scale: float = 1.0

    def stacks(
        self,
        K: Array,
        Q: Array,
        V: Array,
        out: Array,
        tallies: Array = _NO_TALLIES,
        threads: int | None = 1,
        advance: _Advance = None,
    ) -> None:
        """Fill ``out`` with sums that are yet to be rounded. Each array is inputs × rows × tokens.

        The three tallies, kinds × inputs × queries, are those of the scores, the softmax and the
        weighted sums. ``advance`` is told how many scores are done.
        """
        (count, _, keys), queries = K.shape, Q.shape[2]
        if queries <= _QUERIES and count * keys * queries <= _SCORES:
            self._attend(Factor(K.swapaxes(1, 2)), Q, Factor(V), out, tallies, advance)
            return
        together = max(1, _SCORES // (keys * queries)) if queries <= _QUERIES else 1
        groups = [
            (inputs, Factor(K[inputs].swapaxes(1, 2)), Factor(V[inputs]))
            for inputs in jit.cut(count, together)
        ]

        def attend(task: tuple[tuple[slice, Factor, Factor], slice]) -> None:
            (inputs, own_keys, own_values), tokens = task
            at, own = np.s_[inputs, :, tokens], tallies[:, :, inputs, tokens]
            self._attend(own_keys, Q[at], own_values, out[at], own, advance)

        if threads != 1:
            work = count * keys * queries * (K.shape[1] + V.shape[1] + EXP_WORK)
            threads = jit.threads_for(work, threads)
        parts = jit.cut(queries, _FEW_QUERIES if keys > _MANY_KEYS else _QUERIES)
        jit.spread(attend, list(product(groups, parts)), threads)

    @cached_property
    def _narrows(self) -> bool:
        return not holds(self.exponentials.format, self.products.format)

    def _attend(
        self, keys: Factor, Q: Array, values: Factor, out: Array, tallies: Array, advance: _Advance
    ) -> None:
        """All the inputs' scores stand side by side, so that short ones fill the lanes."""
        (count, height, _), width, kinds = keys.shape, Q.shape[2], tallies.shape[1]
        scores = np.empty((height, count * width))
        S = scores.reshape(height, count, width).swapaxes(0, 1)
        scaling, weighing = np.zeros((2, kinds, count * width)) if kinds else (NO_TALLY, NO_TALLY)
        self.products.multiply(keys, Q, S, tallies[0])
        if self.scale != 1:
            self.products.times(scores, np.array([[self.scale]]), scaling, scores)
        if self._narrows:
            self.exponentials.round(scores, scaling, scores)
        self.exponentials.softmax(scores, weighing, self.quotients, self.tokens)
        self.products.multiply(values, S, out, tallies[2])
        if kinds:
            tallies[0] += scaling.reshape(kinds, count, width)
            tallies[1] += weighing.reshape(kinds, count, width)
        if advance:
            advance(scores.size)


def attention(
    format: FloatFormat, K: Array, Q: Array, V: Array, n: int, threads: int | None = 1
) -> Array:
    """V ⊗ σ(Kᵀ ⊗ Q) in one format, for inputs of n tokens that stand side by side."""
    own, out = Arithmetic(format), np.empty(V.shape)
    K, Q, V, sums = (
        np.ascontiguousarray(X).reshape(len(X), -1, n).transpose(1, 0, 2) for X in (K, Q, V, out)
    )
    AttentionArithmetic(own, own, own, own).stacks(K, Q, V, sums, threads=threads)
    return out
