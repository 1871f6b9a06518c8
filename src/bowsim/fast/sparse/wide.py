"""Attention in the formats between p = 25 and float64."""

import numpy as np

from bowsim.fast.arithmetic import Arithmetic
from bowsim.fast.kernels import wide
from bowsim.fast.weights import Array
from bowsim.numbers.formats import FloatFormat


class WideArithmetic(Arithmetic):
    """``attention`` for a format of ``has_wide_kernels``. Its other operations do not apply."""

    def __init__(self, format: FloatFormat, threads: int | None) -> None:
        super().__init__(format, threads=threads)
        least, greatest, _, largest, beyond = self._rule
        self._rule = least, greatest, 2.0**-format.p, largest, beyond

    def _dense(self, left: Array, right: Array, out: Array) -> None:
        wide.product(left, right, out, bool(np.isfinite(right).all()), self._rule)

    def _softmax(self, scores: Array) -> None:
        if wide.exponentiate(scores, self._rule):
            self._settle_exponentials(scores)
        wide.normalise(scores, self._rule)
