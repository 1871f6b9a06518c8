"""Rounded arithmetic on float64 arrays that hold a format's values: it drives the kernels."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

import numpy as np

from bowsim.fast import jit
from bowsim.fast.choice import flushes_subnormals
from bowsim.fast.jit import cut, share
from bowsim.fast.kernels import product, rounding, softmax, tiles
from bowsim.fast.kernels.lanes import WIDTH
from bowsim.fast.weights import Array, SparseRows, Weights, height
from bowsim.numbers.formats import FloatFormat, Overflow

Task = TypeVar("Task")

_NO_VECTOR, _NO_MATRIX = np.empty(0), np.empty((0, 0))
_EXACT_EXP = threading.Lock()  # The exact exp sets a precision that all threads share.
_LEAST_TILED_WORK = 1 << 12  # Multiplications that pay for packing the operands.
_LEAST_CONVERTED_WORK = 1 << 16  # And for converting them to float32.
_EXP_WORK = 24  # An entry of a softmax costs about this many multiplications.
_QUERIES = 128  # Attention holds the scores of this many queries at a time.
_SCORES = 1 << 15  # It takes short inputs together, up to this many scores.


@cache
def _rule(format: FloatFormat, carrier_p: int = 52) -> rounding.Rule:
    shift = 0.0 if format.p == carrier_p else 1.5 * 2.0 ** (carrier_p - format.p)
    return 2.0**format.emin, 2.0**format.emax, shift, float(format.largest), float(format.infinity)


class Arithmetic:
    """The operations of one format. Every array's rows must be contiguous, but for a left factor.

    Matrix products, and softmax's sum and division, are done in ``accumulate`` and then rounded to
    ``format``. With ``count``, ``tally`` gathers the numbers of overflows and underflows.
    """

    def __init__(
        self,
        format: FloatFormat,
        accumulate: FloatFormat | None = None,
        count: bool = False,
        threads: int | None = None,
    ) -> None:
        wide = accumulate or format
        self.format = format
        self.threads = threads
        self.tally = np.zeros(2 if count else 0, np.int64)
        self._rule, self._sums = _rule(format), _rule(wide)
        self._wide = wide
        self._narrows = wide != format
        # Tiles test for no overflow, and lean on the processor's subnormals.
        plain = count or flushes_subnormals()
        self._tiling = None if plain else tiles.tiling(wide.p, wide.emin, wide.emax)

    def round(self, values: Array) -> Array:
        """Round any float64 matrix to the format."""
        return self.finish(np.array(values, np.float64, order="C"))

    def finish(
        self,
        values: Array,
        bias: Array = _NO_VECTOR,
        relu: bool = False,
        residual: Array = _NO_MATRIX,
    ) -> Array:
        """In place, residual ⊕ relu(⌈values⌋ ⊕ bias), without the steps that are not asked for."""
        rounding.finish(values, bias, relu, residual, self._rule, self.tally)
        return values

    def product(self, left: Weights, right: Array) -> Array:
        """left ⊗ right."""
        return self._narrowed(self.wide_product(left, right))

    def wide_product(self, left: Weights, right: Array) -> Array:
        """left ⊗ right, still in the accumulating format: ``finish`` rounds it."""
        out = np.empty((height(left), right.shape[1]))
        if isinstance(left, SparseRows):
            self._sparse(left, right, out)
            return out
        threads = jit.threads_for(left.size * right.shape[1], self.threads)
        if threads == 1:
            self._dense(left[None], right[None], out[None])
        else:
            self._spread(
                lambda own, rows: own._dense(left[None, rows], right[None], out[None, rows]),
                share(len(out), threads, tiles.ROWS),
                threads,
            )
        return out

    def softmax(self, scores: Array) -> Array:
        """In place, Eq. 7 on each column."""
        threads = jit.threads_for(scores.size * _EXP_WORK, self.threads)
        parts = [scores[:, columns] for columns in share(scores.shape[1], threads, WIDTH)]
        self._spread(Arithmetic._softmax, parts, threads)
        return scores

    def attention(self, keys: Array, queries: Array, values: Array, n: int) -> Array:
        """V ⊗ σ(Kᵀ ⊗ Q), for inputs of n tokens that stand side by side. Memory is linear in n."""
        out = np.empty(values.shape)

        def by_input(array: Array, length: int = n) -> Array:
            return array.reshape(len(array), -1, length).transpose(1, 0, 2)

        K, Q, V, results = map(by_input, (keys, queries, values, out))

        def attend(own: Arithmetic, task: tuple[slice, slice]) -> None:
            inputs, tokens = task
            width = tokens.stop - tokens.start
            scores = np.empty((n, (inputs.stop - inputs.start) * width))
            S = by_input(scores, width)
            own._dense(K[inputs].transpose(0, 2, 1), Q[inputs, :, tokens], S)
            own._softmax(own._narrowed(scores))
            own._dense(V[inputs], S, results[inputs, :, tokens])

        together = max(1, _SCORES // n**2)
        tasks = [
            (inputs, tokens) for inputs in cut(len(K), together) for tokens in cut(n, _QUERIES)
        ]
        work = n * (keys.size + values.size + _EXP_WORK * keys.shape[1])
        self._spread(attend, tasks, jit.threads_for(work, self.threads))
        return self._narrowed(out)

    def zero_heads_do_nothing(self, n: int) -> bool:
        """Whether a head with all weights zero gives zero, and no count, on n finite tokens.

        Its softmax sums n ones, which in a format without infinities can overflow to NaN.
        """
        harmless = self._wide.overflow is not Overflow.NAN or n <= self._wide.largest
        return harmless and not len(self.tally)

    def _narrowed(self, values: Array) -> Array:
        return self.finish(values) if self._narrows else values

    def _dense(self, left: Array, right: Array, out: Array) -> None:
        work = left.size * right.shape[2]
        tiling = self._tiling if work >= _LEAST_TILED_WORK else None
        if tiling and tiles.tiled_product(left, right, out, tiling):
            return
        mend = tiling is not None
        if work >= _LEAST_CONVERTED_WORK and self._wide.p <= 10 and self._wide.q <= 7:
            singles = (factor.astype(np.float32, order="C") for factor in (left, right))
            product.dense_product_in_float32(*singles, out, mend, _rule(self._wide, 23), self.tally)
        else:
            product.dense_product(left, right, out, mend, self._sums, self.tally)

    def _sparse(self, left: SparseRows, right: Array, out: Array) -> None:
        finite, infinite_above = np.isfinite(right), _NO_MATRIX
        if not finite.all():
            infinite_above = np.zeros((len(right) + 1, right.shape[1]))
            np.cumsum(~finite, axis=0, out=infinite_above[1:])

        def multiply(own: Arithmetic, rows: slice) -> None:
            starts = left.starts[rows.start : rows.stop + 1]
            product.sparse_product(
                starts, *left[1:], right, infinite_above, out[rows], own._sums, own.tally
            )

        threads = jit.threads_for(len(left.values) * right.shape[1], self.threads)
        self._spread(multiply, share(len(out), threads), threads)

    def _softmax(self, scores: Array) -> None:
        if softmax.exponentiate(scores, self._rule, self.tally):
            self._settle_exponentials(scores)
        softmax.normalise(scores, self._sums, self._rule, self.tally)

    def _settle_exponentials(self, scores: Array) -> None:
        """Replace each negative entry, which a kernel left undecided, by its exact exp."""
        undecided = scores < 0
        arguments, places = np.unique(scores[undecided], return_inverse=True)
        with _EXACT_EXP:
            exact = np.array([float(self.format(x).exp()) for x in arguments.tolist()])[places]
        scores[undecided] = exact
        self.tally[rounding.UNDERFLOWS :] += np.count_nonzero(exact == 0)

    def _spread(
        self, job: Callable[[Arithmetic, Task], None], tasks: Sequence[Task], threads: int
    ) -> None:
        """Do the tasks, each with a tally of its own if they run at once."""
        if threads == 1:
            for task in tasks:
                job(self, task)
            return

        def alone(task: Task) -> rounding.Tally:
            own = copy.copy(self)
            own.tally = np.zeros_like(self.tally)
            job(own, task)
            return own.tally

        self.tally += sum(jit.spread(alone, tasks, threads))
