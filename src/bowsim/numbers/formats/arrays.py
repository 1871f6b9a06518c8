"""Whole arrays of a format, held in float64 or in NumPy's and ml_dtypes' own types."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bowsim.core.errors import InputError
from bowsim.core.matrices import Mat
from bowsim.core.vectors import Vec

if TYPE_CHECKING:
    from bowsim.numbers.formats.format import FloatFormat


def fits_float64(format: FloatFormat) -> bool:
    """Whether every value of the format is a float64."""
    return format.p <= 52 and format.emax <= 1023 and format.grid.least_exponent >= -1074


def round_array(format: FloatFormat, array: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each entry rounded once to a format that fits in float64. Scaling by 2^k is exact."""
    with np.errstate(all="ignore"):
        last_place = np.maximum(np.frexp(array)[1] - 1 - format.p, format.grid.least_exponent)
        rounded = np.ldexp(np.rint(np.ldexp(array, -last_place)), last_place) + 0.0
    beyond = np.copysign(float(format.infinity), rounded)
    return np.asarray(np.where(np.abs(rounded) > float(format.largest), beyond, rounded))


def to_numpy(format: FloatFormat, values: Any) -> NDArray[Any]:
    """``values`` rounded once, in the format's own dtype, or in float64 if it has none."""
    if not fits_float64(format):
        raise InputError(f"no NumPy type holds every value of {format.name}; use .to_list()")
    if isinstance(values, Mat):
        wide = values.to(format).to_numpy()
    elif isinstance(values, np.ndarray) and values.dtype == np.float64:
        wide = round_array(format, values)
    else:
        held = np.array(values.to_list() if isinstance(values, Vec) else values, dtype=object)
        wide = np.array([float(format(x)) for x in held.flat]).reshape(held.shape)
    return wide.astype(_dtype(format.name.removesuffix("_saturating")))


def _dtype(name: str) -> Any:
    if name != "bfloat16" and not name.startswith("float8"):
        return {"float16": np.float16, "float32": np.float32, "tf32": np.float32}.get(name, float)
    try:
        import ml_dtypes
    except ImportError:
        raise InputError(f"arrays of {name} need ml_dtypes: pip install ml-dtypes") from None
    return getattr(ml_dtypes, name)
