"""How far a matrix in one float format is from a reference in another."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from bowsim.core.errors import ShapeError
from bowsim.core.exact import Exact
from bowsim.core.matrices import Mat
from bowsim.core.variables import D, N
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.numbers.formats.arrays import fits_float64


@dataclass(frozen=True)
class Deviation:
    """The largest error of any entry, exactly; and that over the reference's largest finite entry.

    Both are ∞ if the matrices differ at an entry where either is ±∞ or NaN.
    """

    absolute: Exact
    relative: Exact


def deviation(found: Mat[D, N, Float], reference: Mat[D, N, Float]) -> Deviation:
    """The error of ``found`` against ``reference``."""
    if found.shape != reference.shape:
        raise ShapeError("MatchingShapes", f"in deviation: {found.shape} against {reference.shape}")
    pairs = _deciding_pairs(found, reference)
    if any(x != y and not (x.is_finite and y.is_finite) for x, y in pairs):
        return Deviation(math.inf, math.inf)
    finite = [(x.fraction, y.fraction) for x, y in pairs if y.is_finite]
    error = max((abs(x - y) for x, y in finite), default=Fraction(0))
    scale = max((abs(y) for _, y in finite), default=Fraction(0))
    return Deviation(error, error and (error / scale if scale else math.inf))


def _deciding_pairs(X: Mat[D, N, Float], Y: Mat[D, N, Float]) -> list[tuple[Float, Float]]:
    """Pairs of entries that include the worst one and Y's largest. Rounding keeps their rank."""
    if not all(isinstance(F, FloatFormat) and fits_float64(F) for F in (X.numbers, Y.numbers)):
        return [(X[i][t], Y[i][t]) for i in X.rows for t in X.columns]
    x, y = X.to_numpy(), Y.to_numpy()
    with np.errstate(all="ignore"):
        same = (x == y) | (np.isnan(x) & np.isnan(y))
        gaps = np.where(same, 0, np.nan_to_num(np.abs(x - y), nan=np.inf, posinf=np.inf))
    chosen = (gaps == gaps.max()) & ~same
    chosen.flat[np.where(np.isfinite(y), np.abs(y), 0).argmax()] = True
    distinct = np.unique(np.stack([x[chosen], y[chosen]], axis=1), axis=0)
    return [(X.numbers(a), Y.numbers(b)) for a, b in distinct.tolist()]
