"""``Quantiser.apply`` on whole arrays.

Each quotient is taken in float64 and rounded again, which is exact: a divisor has at most 28
significant bits and a tie 25, so their product is a float64, and no other dividend gives the tie.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bowsim.core.errors import ArgumentError
from bowsim.core.exact import as_doubles
from bowsim.network.quantise import Binades, Quantiser, binary_exponent

Array: TypeAlias = NDArray[np.float64]

EXPONENT_FIELD = 0x7FF << 52
_CHUNK = 1 << 14  # Entries whose temporaries stay in the cache.


def doubles_of(values: Any) -> Array:
    """A float array in float64, with contiguous rows."""
    doubles = values if getattr(values, "dtype", None) == np.float64 else as_doubles(values)
    if doubles is None:
        raise ArgumentError(f"expected an array of floats, not {values!r:.60}")
    return np.ascontiguousarray(doubles)


def binade(format: Binades, x: Array) -> Array:
    """2 to the power of ``format.exponent``."""
    return np.maximum((x.view(np.int64) & EXPONENT_FIELD).view(np.float64), 2.0**format.emin)


def _nearest(format: Binades, x: Array) -> Array:
    x = np.clip(x, -float(format.largest), float(format.largest))
    step = binade(format, x) * 2.0**-format.p
    return np.asarray(np.rint(x / step) * step)


def _scale(format: Binades, x: Array) -> Array:
    return np.maximum(_nearest(format, x), 2.0**format.emin)


def quantise_array(
    quantiser: Quantiser, rows: NDArray[Any], starts: ArrayLike | None = None
) -> tuple[Array, Array]:
    """The values and the rows' scales. ``starts`` has the first row of each packed matrix."""
    X = doubles_of(rows)
    n, d = X.shape
    peaks = np.max(np.abs(X), axis=1, where=np.isfinite(X), initial=0.0)
    if n and not quantiser.by_row:
        first = np.asarray([0] if starts is None else starts)
        peaks = np.repeat(np.maximum.reduceat(peaks, first), np.diff(first, append=n))
    inner, top = quantiser.inner, float(quantiser.element.largest)
    if quantiser.block > 0 and inner.p == 0:
        scales = np.ones(n)
    else:
        reach = top * (float(inner.largest) if quantiser.block > 0 else 1.0)
        scales = _scale(quantiser.outer, peaks / reach)
    values, step = np.empty((n, d)), max(1, _CHUNK // max(d, 1))
    with np.errstate(over="ignore", under="ignore"):
        for i in range(0, n if d else 0, step):
            values[i : i + step] = _rows(quantiser, X[i : i + step], scales[i : i + step, None])
    return values, scales


def _rows(quantiser: Quantiser, X: Array, scales: Array) -> Array:
    element, outer, inner = quantiser.element, quantiser.outer, quantiser.inner
    finite = np.isfinite(X)
    x, own = np.where(finite, X, 0.0), np.ones((1, 1))
    if quantiser.block > 0:
        peaks = np.maximum.reduceat(np.abs(x), range(0, X.shape[1], quantiser.block), axis=1)
        if inner.p == 0:
            wanted = binade(inner, peaks) * 2.0 ** -binary_exponent(element.largest)
        else:
            wanted = _nearest(outer, peaks / (float(element.largest) * scales))
        own = np.repeat(_scale(inner, wanted), quantiser.block, axis=1)[:, : X.shape[1]]
    return np.where(finite, _nearest(element, _nearest(outer, x / (own * scales))) * own + 0.0, X)
