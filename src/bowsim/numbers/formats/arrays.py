"""Whole arrays of a format, held in float64 or in NumPy's and ml_dtypes' own types."""

from typing import Any, Protocol, SupportsFloat

import numpy as np
from numpy.typing import NDArray

from bowsim.core.errors import InputError
from bowsim.core.exact import flushes_subnormals
from bowsim.numbers.formats.grid import Grid
from bowsim.numbers.formats.rounding import RULES, Rounding

_CHUNK = 1 << 14  # Entries whose temporaries stay in the cache.
_MAGNITUDE = (1 << 63) - 1


class Format(Protocol):
    """What an array needs to know of a ``FloatFormat``."""

    @property
    def name(self) -> str: ...
    @property
    def grid(self) -> Grid: ...
    @property
    def rounding(self) -> Rounding: ...
    @property
    def emax(self) -> int: ...
    def overflowed(self, direction: int) -> SupportsFloat: ...
    def beyond(self, direction: int) -> SupportsFloat: ...


def fits_float64(format: Format) -> bool:
    """Whether every value of the format is a float64."""
    return format.grid.p <= 52 and format.emax <= 1023 and format.grid.least_exponent >= -1074


def round_array(format: Format, array: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each entry rounded once to a format that fits in float64.

    It works on the bits, so it is right even where a library has set flush-to-zero.
    """
    flat = np.ascontiguousarray(array, np.float64).reshape(-1)
    rounded = np.empty(flat.size)
    for start in range(0, flat.size, _CHUNK):
        rounded[start : start + _CHUNK] = _round_flat(format, flat[start : start + _CHUNK])
    return rounded.reshape(np.shape(array))


def _round_flat(format: Format, values: NDArray[np.float64]) -> NDArray[np.float64]:
    bits = values.view(np.int64)
    magnitude, sign = bits & _MAGNITUDE, (bits >> 63) | 1
    binades = np.maximum((magnitude >> 52) - 1, 0)
    significand = magnitude - (binades << 52)
    length = np.frexp(significand.astype(np.float64))[1]
    dropped = np.maximum(length - 1 - format.grid.p, format.grid.least_exponent + 1074 - binades)
    cut = np.clip(dropped, 0, 55)
    kept = np.abs(RULES[format.rounding](4 * sign * significand, cut + 2))
    magnitude = np.where(dropped > 52, _bits(*format.grid.at(1)), (binades << 52) + (kept << cut))
    magnitude *= kept != 0
    rounded = (magnitude | (sign * magnitude & ~_MAGNITUDE)).view(np.float64)
    past = magnitude > _bits(*format.grid.largest)
    if past.any():
        for direction in (1, -1):
            rounded[past & (sign == direction)] = float(format.overflowed(direction))
            rounded[values == direction * np.inf] = float(format.beyond(direction))
        rounded[np.isnan(values)] = np.nan
    return rounded


def _bits(significand: int, exponent: int) -> int:
    """The float64 pattern of a positive value."""
    shift = min(53 - significand.bit_length(), exponent + 1074)
    return (significand << shift) + ((exponent - shift + 1074) << 52)


def narrowed(format: Format, wide: NDArray[np.float64], name: str) -> NDArray[Any]:
    """Values of the format in the dtype that ``name`` has, or in float64 if it has none."""
    dtype = np.dtype(_dtype(name))
    if dtype == np.float64:
        return wide
    if format.grid.nan_bits is None and np.isnan(wide).any():
        raise InputError(f"{format.name} has no bit pattern for NaN")
    narrow = wide.astype(dtype)
    if format.grid.q == 8 and flushes_subnormals():
        tiny = np.abs(wide) < 2.0**-126
        steps = (np.abs(wide[tiny]) * 2.0 ** (117 + 8 * dtype.itemsize)).astype(np.int64)
        narrow.view(f"u{dtype.itemsize}")[tiny] = steps | (wide[tiny] < 0) << 8 * dtype.itemsize - 1
    return narrow


def _dtype(name: str) -> Any:
    if not name.startswith(("bfloat16", "float8_", "float6_", "float4_")):
        return {"float16": np.float16, "float32": np.float32, "tf32": np.float32}.get(name, float)
    try:
        import ml_dtypes
    except ImportError:
        raise InputError(f"arrays of {name} need ml_dtypes: pip install ml-dtypes") from None
    return getattr(ml_dtypes, name)
