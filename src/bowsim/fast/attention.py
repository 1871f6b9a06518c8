"""Attention on arrays, in memory that is linear in the number of tokens."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import TypeAlias

import numpy as np

from bowsim.core.exact import flushes_subnormals
from bowsim.fast import jit
from bowsim.fast.arithmetic import EXP_WORK, Arithmetic, Factor, rule_of
from bowsim.fast.choice import has_kernels, holds
from bowsim.fast.kernels import attention as in_one_pass
from bowsim.fast.kernels import tiles
from bowsim.fast.kernels.rounding import UNDERFLOWS
from bowsim.fast.watch import NO_TALLY
from bowsim.fast.weights import Array
from bowsim.numbers.formats import FloatFormat

_Advance: TypeAlias = Callable[[int], object] | None

_QUERIES = 128  # The scores of this many queries are held at a time,
_SCORES = 1 << 15  # or those of several short inputs, up to this many.
_MANY_KEYS, _FEW_QUERIES = 512, 32  # With more keys, only so few columns stay in the cache.
_LEAST_QUERIES, _LEAST_SCORES = 8, 512  # These fill enough lanes for the one pass, and pay for it.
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
        jit.spread(attend, list(product(groups, jit.cut(queries, _QUERIES))), threads)

    @cached_property
    def _narrows(self) -> bool:
        return not holds(self.exponentials.format, self.products.format)

    @cached_property
    def _one_pass(self) -> in_one_pass.AttentionPlan | None:
        F, tokens = self.products.format, self.tokens.format
        alike = F == self.exponentials.format == self.quotients.format
        if not (alike and type(self.products) is Arithmetic and math.isfinite(self.scale)):
            return None
        return _plan(F, tokens) if float(F(self.scale)) == self.scale else None

    def side_by_side(
        self, K: Array, Q: Array, V: Array, out: Array, lengths: Sequence[int], kinds: int
    ) -> bool:
        """``stacks`` of short documents all at once, or False if they must go a length at a time.

        Each array is heads × rows × tokens. If it succeeds, there is nothing to count.
        """
        if max(lengths) > _MANY_KEYS:
            return False
        return self._in_one_pass(Factor(K.swapaxes(1, 2)), Q, Factor(V), out, lengths, kinds)

    def _in_one_pass(
        self, keys: Factor, Q: Array, values: Factor, out: Array, lengths: Sequence[int], kinds: int
    ) -> bool:
        count, _, queries = Q.shape
        pays = queries >= _LEAST_QUERIES * len(lengths)
        pays &= count * queries * max(lengths) >= _LEAST_SCORES
        # As tiles do, the one pass sees no underflow, and leans on the processor's subnormals.
        if not pays or kinds > UNDERFLOWS or flushes_subnormals() or not (plan := self._one_pass):
            return False
        K, V = keys.packed(plan.tiling), values.packed(plan.tiling)
        return in_one_pass.attend(K, Q, V, out, lengths, self.scale, plan)

    def _attend(
        self, keys: Factor, Q: Array, values: Factor, out: Array, tallies: Array, advance: _Advance
    ) -> None:
        if not self._in_one_pass(keys, Q, values, out, keys.shape[1:2], tallies.shape[1]):
            step = _FEW_QUERIES if keys.shape[1] > _MANY_KEYS else _QUERIES
            for part in jit.cut(Q.shape[2], step):
                self._by_operations(keys, Q[..., part], values, out[..., part], tallies[..., part])
        if advance:
            advance(Q.shape[0] * keys.shape[1] * Q.shape[2])

    def _by_operations(
        self, keys: Factor, Q: Array, values: Factor, out: Array, tallies: Array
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


@cache
def _plan(format: FloatFormat, tokens: FloatFormat) -> in_one_pass.AttentionPlan | None:
    """For float32 on tokens that it carries, and for a format that it carries on its own tokens."""
    tiling, narrow = (tiles.tiling(F) if has_kernels(F) else None for F in (format, tokens))
    if not (tiling and narrow and tiling.carrier is narrow.carrier is np.float32):
        return None
    if tiling.native:
        return in_one_pass.AttentionPlan(
            tiling, rule_of(format), rule_of(tokens, 23), np.empty(0, np.float32)
        )
    if format != tokens:
        return None
    own = Arithmetic(format)
    gaps = own.round(np.minimum(in_one_pass.gaps(format.p), float(format.largest))[None])
    table = own.exponentiate(np.vstack([-gaps, np.zeros(gaps.shape)]))[0].astype(np.float32)
    return in_one_pass.AttentionPlan(tiling, rule_of(format, 23), rule_of(format, 23), table)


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
