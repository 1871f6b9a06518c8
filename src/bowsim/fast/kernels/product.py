"""Matrix products that handle every value and count, across ``WIDTH`` columns at a time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from bowsim.fast.jit import kernel, reads, strided, writes
from bowsim.fast.kernels.lanes import WIDTH, count, load, repeated, store, where
from bowsim.fast.kernels.rounding import RULE, TALLY, Array, Rule, plus, times, times_plus

_INDICES = strided(1, types.int64)


def _dense_for(element: Any, fuse: bool) -> Callable[..., None]:
    @kernel(strided(3, element), reads(3, element), writes(3), types.boolean, RULE, writes(3))
    def dense_product(
        left: Array, right: Array, out: Array, mend: bool, rule: Rule, tally: Array
    ) -> None:
        """out[s] = left[s] ⊗ right[s]. To ``mend`` is to redo only what is not finite there.

        A column that ``left`` has to spare is added last.
        """
        depth = right.shape[1]
        for s in range(out.shape[0]):
            for j in range(0, out.shape[2], WIDTH):
                own = tally[:, s, j:]
                for i in range(out.shape[1]):
                    if mend and count(abs(load(out, (s, i, j))) < math.inf) == WIDTH:
                        continue
                    total = repeated(left.dtype.type(0))
                    for k in range(depth):
                        a, b = repeated(left[s, i, k]), load(right, (s, k, j))
                        if fuse:
                            total = times_plus(a, b, total, rule, own)
                        else:
                            total = plus(total, times(a, b, rule, own), rule, own)
                        if k % 16 == 15 and not len(own) and count(total != total) == WIDTH:
                            break  # NaN stays.
                    if left.shape[2] > depth:
                        total = plus(total, repeated(left[s, i, depth]), rule, own)
                    store(out, (s, i, j), total)

    return dense_product


dense_product = _dense_for(types.float64, fuse=False)
dense_product_in_float32 = _dense_for(types.float32, fuse=False)
fused_product = _dense_for(types.float64, fuse=True)


@kernel(strided(3), reads(3), writes(3), writes(2), RULE, writes(3))
def pairwise_product(
    left: Array, right: Array, out: Array, waiting: Array, rule: Rule, tally: Array
) -> None:
    """out[s] = left[s] ⊗ right[s], summed pairwise. ``waiting`` holds a sum of 2^h terms at h."""
    depth = left.shape[2]
    for s in range(out.shape[0]):
        for j in range(0, out.shape[2], WIDTH):
            own = tally[:, s, j:]
            for i in range(out.shape[1]):
                for k in range(depth):
                    h, term = 0, times(repeated(left[s, i, k]), load(right, (s, k, j)), rule, own)
                    while k >> h & 1:
                        h, term = h + 1, plus(load(waiting, (h, 0)), term, rule, own)
                    store(waiting, (h, 0), term)
                h, total = 0, repeated(0.0)
                while depth >> h:
                    if depth >> h & 1:
                        total = plus(load(waiting, (h, 0)), total, rule, own)
                    h += 1
                store(out, (s, i, j), total)


@kernel(_INDICES, _INDICES, strided(1), reads(2), reads(2), writes(2), RULE, TALLY)
def sparse_product(
    starts: NDArray[np.int64],
    columns: NDArray[np.int64],
    weights: Array,
    right: Array,
    infinite_above: Array,
    out: Array,
    rule: Rule,
    tally: Array,
) -> None:
    """out = W ⊗ right, for W in compressed rows.

    0 ⊗ ∞ is NaN, so a zero weight may be skipped only against a finite value.
    ``infinite_above[k, j]`` counts the infinities and NaNs in ``right[:k, j]``, and is empty
    if there are none: the sum turns NaN wherever that count rises between two stored weights.
    """
    for j in range(0, out.shape[1], WIDTH):
        own = tally[:, j:]
        for i in range(out.shape[0]):
            total = met = repeated(0.0)
            for entry in range(starts[i], starts[i + 1]):
                k = columns[entry]
                if len(infinite_above):
                    total = where(load(infinite_above, (k, j)) > met, math.nan, total)
                    met = load(infinite_above, (k + 1, j))
                term = times(repeated(weights[entry]), load(right, (k, j)), rule, own)
                total = plus(total, term, rule, own)
            if len(infinite_above):
                total = where(load(infinite_above, (len(right), j)) > met, math.nan, total)
            store(out, (i, j), total)
