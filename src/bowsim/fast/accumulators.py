"""Each accumulator's matrix product, on arrays."""

from functools import cache
from typing import Any

import numpy as np

from bowsim.core.errors import BowsimError
from bowsim.fast.arithmetic import Arithmetic, Factor
from bowsim.fast.choice import has_kernels, has_wide_kernels, holds
from bowsim.fast.jit import cut
from bowsim.fast.kernels import product
from bowsim.fast.kernels.lanes import WIDTH
from bowsim.fast.kernels.tensor_cores import tensor_core_product
from bowsim.fast.weights import Array
from bowsim.network.accumulators import (
    Accumulator,
    Blocked,
    Fused,
    LeftToRight,
    OnTensorCore,
    Pairwise,
)
from bowsim.network.tensor_cores import TensorCore
from bowsim.numbers.formats import FloatFormat


class DeclinedError(BowsimError):
    """No kernel serves these formats, so the definition must."""


@cache
def arithmetic_of(numbers: object) -> Arithmetic:
    """The operations of a number system, if it has kernels."""
    if has_kernels(numbers) or has_wide_kernels(numbers):
        return Arithmetic(numbers)
    raise DeclinedError


def products_of(accumulator: Accumulator[Any, Any]) -> Arithmetic:
    """The operations of an accumulator's format, with products that are summed in its order."""
    sums = arithmetic_of(accumulator.sums).format
    operands = arithmetic_of(accumulator.operands).format
    if type(accumulator) is OnTensorCore:
        return _OnTensorCore(sums, accumulator.core)
    if not holds(sums, operands):
        raise DeclinedError
    if type(accumulator) is LeftToRight:
        return Arithmetic(sums, operands)
    if type(accumulator) is Pairwise:
        return _Pairwise(sums)
    if type(accumulator) is Blocked and accumulator.block > 0:
        return _Blocked(sums, operands, accumulator.block)
    # A fused step needs the product exactly, or the processor's own instruction.
    exact = operands.p <= 25 and operands.emin > -256 and operands.emax <= 256 and sums.p < 52
    if type(accumulator) is Fused and (exact or sums == FloatFormat(52, 11)):
        return _Fused(sums)
    raise DeclinedError


class _Fused(Arithmetic):
    def __init__(self, format: FloatFormat) -> None:
        super().__init__(format)
        self._fuse = 0.0
        if self._tiling and not self._tiling.native:
            self._tiling = None

    def _carefully(self, left: Array, right: Array, out: Array, mend: bool, tally: Array) -> None:
        product.fused_product(left, right, out, mend, self.rule, tally)


class _Pairwise(Arithmetic):
    def multiply(self, left: Factor, right: Array, out: Array, tally: Array) -> None:
        waiting = np.empty((64, WIDTH))
        product.pairwise_product(left.entries(), right, out, waiting, self.rule, tally)


class _Blocked(Arithmetic):
    def __init__(self, format: FloatFormat, operands: FloatFormat, block: int) -> None:
        super().__init__(format, operands)
        self._block = block

    def multiply(self, left: Factor, right: Array, out: Array, tally: Array) -> None:
        out[:], part = 0, np.empty(out.shape)
        for terms in cut(right.shape[1], self._block):
            super().multiply(left.columns(terms), right[:, terms], part, tally)
            for s, sums in enumerate(out):
                self.plus(sums, part[s], tally[:, s if len(tally) else 0], sums)


class _OnTensorCore(Arithmetic):
    def __init__(self, format: FloatFormat, core: TensorCore) -> None:
        super().__init__(format)
        self._core = core

    def multiply(self, left: Factor, right: Array, out: Array, tally: Array) -> None:
        entries = left.entries()
        out[:] = tensor_core_product(self._core, entries, right, threads=1)
        if len(tally) and not np.isfinite(out).all():
            rows = np.isfinite(entries).all(axis=2, keepdims=True)
            columns = np.isfinite(right).all(axis=1, keepdims=True)
            tally[0] += (~np.isfinite(out) & rows & columns).sum(axis=1)
