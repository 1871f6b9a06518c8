"""Attention on arrays, in memory that is linear in the number of tokens."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from bowsim.fast import jit
from bowsim.fast.arithmetic import EXP_WORK, Arithmetic, Factor
from bowsim.fast.choice import holds
from bowsim.fast.weights import Array
from bowsim.numbers.formats import FloatFormat

_QUERIES = 128  # The scores of this many queries are held at a time,
_SCORES = 1 << 15  # or those of several short inputs, up to this many.
_NO_TALLIES: Array = np.empty((3, 0, 0))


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
        advance: Callable[[int], object] | None = None,
    ) -> None:
        """Fill ``out`` with sums that are yet to be rounded. Each array is inputs × rows × tokens.

        The three tallies are those of the scores, the softmax and the weighted sums, and have a
        column for each query of each input. ``advance`` is told how many scores are done.
        """
        keys, queries = K.shape[2], Q.shape[2]
        together = max(1, _SCORES // (keys * queries)) if queries <= _QUERIES else 1
        groups = [
            (inputs, Factor(K[inputs].transpose(0, 2, 1)), Factor(V[inputs]))
            for inputs in jit.cut(len(K), together)
        ]
        narrows = not holds(self.exponentials.format, self.products.format)

        def attend(task: tuple[tuple[slice, Factor, Factor], slice]) -> None:
            (inputs, own_keys, own_values), tokens = task
            count, width = inputs.stop - inputs.start, tokens.stop - tokens.start
            own = tallies[:, :, inputs.start * queries + tokens.start :][:, :, : count * width]
            by_input = own.reshape(3, own.shape[1], count, width)
            scores = np.empty((keys, count * width))
            S = scores.reshape(keys, count, width).transpose(1, 0, 2)
            self.products.multiply(own_keys, Q[inputs, :, tokens], S, by_input[0])
            if self.scale != 1:
                self.products.times(scores, np.full((1, 1), self.scale), own[0], scores)
            if narrows:
                self.exponentials.round(scores, own[0], scores)
            self.exponentials.softmax(scores, own[1], self.quotients, self.tokens)
            self.products.multiply(own_values, S, out[inputs, :, tokens], by_input[2])
            if advance:
                advance(scores.size)

        if threads != 1:
            work = len(K) * keys * queries * (K.shape[1] + V.shape[1] + EXP_WORK)
            threads = jit.threads_for(work, threads)
        jit.spread(attend, list(product(groups, jit.cut(queries, _QUERIES))), threads)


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
