"""Left-to-right matrix products that handle every value, across ``WIDTH`` columns at a time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from bowsim.fast.jit import kernel, reads, strided, writes
from bowsim.fast.kernels.lanes import WIDTH, count, load, repeated, store, where
from bowsim.fast.kernels.rounding import RULE, TALLY, Array, Rule, Tally, plus, settled

_INDICES = strided(1, types.int64)


def _dense_for(element: Any) -> Callable[..., None]:
    @kernel(strided(3, element), reads(3, element), writes(3), types.boolean, RULE, TALLY)
    def dense_product(
        left: Array, right: Array, out: Array, mend: bool, rule: Rule, tally: Tally
    ) -> None:
        """out[s] = left[s] ⊗ right[s]. To ``mend`` is to redo only what is not finite there."""
        for s in range(out.shape[0]):
            for j in range(0, out.shape[2], WIDTH):
                for i in range(out.shape[1]):
                    if mend and count(abs(load(out, (s, i, j))) < math.inf) == WIDTH:
                        continue
                    total = repeated(left.dtype.type(0))
                    for k in range(left.shape[2]):
                        a, b = repeated(left[s, i, k]), load(right, (s, k, j))
                        total = plus(total, settled(a * b, a, b, rule, tally), rule, tally)
                        if mend and k % 16 == 15 and count(total != total) == WIDTH:
                            break  # NaN stays.
                    store(out, (s, i, j), total)

    return dense_product


dense_product = _dense_for(types.float64)
dense_product_in_float32 = _dense_for(types.float32)


@kernel(_INDICES, _INDICES, strided(1), reads(2), reads(2), writes(2), RULE, TALLY)
def sparse_product(
    starts: NDArray[np.int64],
    columns: NDArray[np.int64],
    weights: Array,
    right: Array,
    infinite_above: Array,
    out: Array,
    rule: Rule,
    tally: Tally,
) -> None:
    """out = W ⊗ right, for W in compressed rows.

    0 ⊗ ∞ is NaN, so a zero weight may be skipped only against a finite value.
    ``infinite_above[k, j]`` counts the infinities and NaNs in ``right[:k, j]``, and is empty
    if there are none: the sum turns NaN wherever that count rises between two stored weights.
    """
    for j in range(0, out.shape[1], WIDTH):
        for i in range(out.shape[0]):
            total = met = repeated(0.0)
            for entry in range(starts[i], starts[i + 1]):
                k = columns[entry]
                if len(infinite_above):
                    total = where(load(infinite_above, (k, j)) > met, math.nan, total)
                    met = load(infinite_above, (k + 1, j))
                a, b = repeated(weights[entry]), load(right, (k, j))
                total = plus(total, settled(a * b, a, b, rule, tally), rule, tally)
            if len(infinite_above):
                total = where(load(infinite_above, (len(right), j)) > met, math.nan, total)
            store(out, (i, j), total)
