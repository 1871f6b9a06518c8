"""The host's float64, as Python's ``float``."""

import math
from typing import Final

import numpy as np
from numpy.typing import NDArray

from bowsim.core.exact import Exact, exact_value
from bowsim.core.scalars import Numbers, nearest_float, register_numbers


class _Doubles(Numbers[float]):
    name = "doubles"
    rounds = True

    def __call__(self, value: object, /) -> float:
        if isinstance(value, float):
            return float(value)
        if hasattr(value, "numbers") and hasattr(value, "__float__"):
            return nearest_float(value)
        return nearest_float(exact_value(value))

    def __repr__(self) -> str:
        return "DOUBLES"

    def __reduce__(self) -> str:
        return "DOUBLES"

    def exact(self, x: float, /) -> Exact:
        return exact_value(x)

    def exp(self, x: float, /) -> float:
        try:
            return math.exp(x)
        except OverflowError:
            return math.inf

    def sqrt(self, x: float, /) -> float:
        return math.sqrt(x) if x >= 0 else math.nan

    def maximum(self, x: float, y: float, /) -> float:
        return math.nan if math.isnan(x) or math.isnan(y) else max(x, y)

    def round_array(self, array: NDArray[np.float64], /) -> NDArray[np.float64]:
        return array

    def show(self, x: float, /) -> str:
        return repr(float(x) + 0.0).removesuffix(".0")


DOUBLES: Final[Numbers[float]] = _Doubles()
"""Python's ``float``, with the host's exp. The format ``float64`` rounds exp correctly."""

register_numbers(float, DOUBLES)
register_numbers(np.float64, DOUBLES)
