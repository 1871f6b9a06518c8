"""Rounded arithmetic on float64 arrays that hold a format's values: it drives the kernels.

An operation takes a ``tally`` with a column for each of its result's. The first row counts
overflows and the second underflows, as far as the tally has them. Overflows cost little to count.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bowsim.core.errors import ShapeError
from bowsim.core.exact import flushes_subnormals
from bowsim.fast import jit
from bowsim.fast.choice import DIRECTIONS, has_kernels, holds
from bowsim.fast.kernels import (
    binades,
    elementwise,
    in_range,
    product,
    shared_terms,
    softmax,
    tiles,
)
from bowsim.fast.kernels.functions import UNDECIDED_ERF
from bowsim.fast.kernels.lanes import WIDTH
from bowsim.fast.kernels.rounding import UNDERFLOWS, Rule
from bowsim.fast.kernels.tiles import OnOverflow
from bowsim.fast.watch import NO_TALLY
from bowsim.fast.weights import Array, SparseRows
from bowsim.network.encoder import gelu
from bowsim.numbers.formats import Float, FloatFormat, Rounding

EXP_WORK = 24
"""An entry of a softmax costs about this many multiplications."""

_LEAST_TILED_WORK = 1 << 12  # Multiplications that pay for packing the operands.
_LEAST_CONVERTED_WORK = 1 << 16  # And for converting them to float32.
_LEAST_LOOKED_UP = 1 << 12  # Entries that pay for a table, over a few calls.
_DOUBLE = np.dtype(np.float64)


class Factor:
    """A stack of left factors, which keeps its packed form from one product to the next.

    A ``bias``, with a column for each factor, is the last term of each sum from left to right.
    """

    def __init__(self, stack: Array, bias: Array | None = None) -> None:
        self.shape, self._stack, self._bias = stack.shape, stack, bias
        self._packed: dict[tuple[type, bool], tiles.Packed] = {}
        self._binned: dict[FloatFormat, binades.Binned] = {}
        self._parts: dict[tuple[int, int], Factor] = {}
        if bias is not None and stack.size < _LEAST_CONVERTED_WORK:
            self._stack, self._bias = self.entries(), None

    def entries(self) -> Array:
        """In float64, with the bias as a last column."""
        if self._bias is None:
            return np.asarray(self._stack, np.float64)
        return np.concatenate([self._stack, self._bias], axis=2, dtype=np.float64)

    def columns(self, part: slice) -> Factor:
        """Some of the columns."""
        if (ends := (part.start, part.stop)) not in self._parts:
            self._parts[ends] = Factor(self._stack[:, :, part])
        return self._parts[ends]

    def packed(self, tiling: tiles.Tiling) -> tiles.Packed:
        """The entries as tiles take them."""
        if (layout := (tiling.carrier, tiling.native)) not in self._packed:
            self._packed[layout] = tiles.pack(self.entries(), tiling)
        return self._packed[layout]

    def binned(self, format: FloatFormat, tiling: tiles.Tiling) -> binades.Binned:
        """The first factor, with the binades of its columns."""
        if format not in self._binned:
            self._binned[format] = binades.bin_factor(self.entries()[0], format, tiling.steps)
        return self._binned[format]


Left: TypeAlias = Array | Factor | SparseRows


@cache
def rule_of(format: FloatFormat, carrier_p: int = 52) -> Rule:
    """A format's rule, for lanes with so many fraction bits."""
    shift = 0.0 if format.p == carrier_p else 1.5 * 2.0 ** (carrier_p - format.p)
    beyond = (float(format.overflowed(sign)) for sign in (1, -1))
    sizes = 2.0**format.emin, 2.0**format.emax, 2.0**-format.p, shift, float(format.largest)
    direction = DIRECTIONS[format.rounding]
    flags = not has_kernels(format), *direction, format.rounding is Rounding.NEAREST_AWAY
    return Rule(*sizes, float(format.infinity), *beyond, *map(float, flags))


@cache
def _tiling(format: FloatFormat) -> tiles.Tiling | None:
    return tiles.tiling(format) if has_kernels(format) else None


class Arithmetic:
    """The operations of one format, on arrays of any layout. Sums run from left to right.

    Products are quicker if their ``operands`` are known to be values of a short format.
    """

    def __init__(self, format: FloatFormat, operands: FloatFormat | None = None) -> None:
        self.format, self.rule, self._tiling = format, rule_of(format), _tiling(format)
        # A product that is exact may as well be fused with its addition.
        exact = 2 * (operands or format).p < format.p
        self._fuse = 2.0**format.emin if exact else math.inf

    def round(self, a: Array, tally: Array = NO_TALLY, out: Array | None = None) -> Array:
        """Any numbers, rounded to the format."""
        return self._each(elementwise.round_each, a, a, tally, out)

    def plus(self, a: Array, b: Array, tally: Array = NO_TALLY, out: Array | None = None) -> Array:
        """a ⊕ b. Here and below, b may be a single row or column, and ``out`` may be a."""
        return self._each(elementwise.add, a, b, tally, out)

    def times(self, a: Array, b: Array, tally: Array = NO_TALLY, out: Array | None = None) -> Array:
        """a ⊗ b, entry by entry."""
        return self._each(elementwise.multiply, a, b, tally, out)

    def over(self, a: Array, b: Array, tally: Array = NO_TALLY, out: Array | None = None) -> Array:
        """a ⊘ b."""
        return self._each(elementwise.divide, a, b, tally, out)

    def root(self, a: Array) -> Array:
        """√a."""
        return self._each(elementwise.square_root, a, a, NO_TALLY, None)

    def erf(self, a: Array) -> Array:
        """erf a."""
        out = np.empty(a.shape)
        if elementwise.erf(_rows(a), out, self.rule):
            undecided = out == UNDECIDED_ERF
            out[undecided] = self._exactly(Float.erf, a[undecided])
        return out

    def gelu_in_range(self, a: Array, half: float, root: float) -> Array | None:
        """``gelu`` in one pass, or None if it must go an operation at a time."""
        if self.rule.needs_error:
            return None
        may = a.size >= _LEAST_LOOKED_UP and not flushes_subnormals()
        if not may or (table := _gelu_table(self.format, half, root)) is None:
            return self.gelu_by_series(a, half, root)
        out = np.empty(a.shape)
        return out if in_range.look_up(_rows(a), table, self.format.p, out) else None

    def gelu_by_series(self, a: Array, half: float, root: float) -> Array | None:
        """``gelu_in_range`` with no table."""
        out = np.empty(a.shape)
        left = in_range.gelu(_rows(a), half, root, out, self.rule)
        if left > 0:
            undecided = out.view(np.int64) == np.iinfo(np.int64).min  # −0
            out[undecided] = self._exactly(gelu, a[undecided])
        return None if left < 0 else out

    def layer_norm_in_range(
        self, a: Array, gain: Array, bias: Array, epsilon: float
    ) -> Array | None:
        """``LayerNorm`` in one pass, or None if it must go an operation at a time."""
        if self.rule.needs_error:
            return None
        out = np.empty(a.shape)
        return out if in_range.layer_norm(_rows(a), gain, bias, epsilon, out, self.rule) else None

    def total(self, a: Array, tally: Array = NO_TALLY) -> Array:
        """One row: the sum of the rows."""
        out = np.empty((1, a.shape[1]))
        elementwise.total(_rows(a), out, self.rule, tally)
        return out

    def softmax(
        self,
        scores: Array,
        tally: Array = NO_TALLY,
        sums: Arithmetic | None = None,
        result: Arithmetic | None = None,
        threads: int | None = 1,
    ) -> Array:
        """Eq. 7 on each column, in place if it can be. It sums and divides under ``sums``."""
        scores = _rows(scores)
        if threads != 1 and (count := jit.threads_for(scores.size * EXP_WORK, threads)) > 1:
            parts = [np.s_[:, columns] for columns in jit.share(scores.shape[1], count, WIDTH)]
            jit.spread(lambda at: self.softmax(scores[at], tally[at], sums, result), parts, count)
            return scores
        self.exponentiate(scores, tally)
        softmax.normalise(scores, (sums or self).rule, (result or self).rule, tally)
        return scores

    def exponentiate(self, scores: Array, tally: Array = NO_TALLY) -> Array:
        """In place, exp(x ⊖ the column's maximum)."""
        if softmax.exponentiate(scores, self.rule, tally):
            undecided = scores < 0
            scores[undecided] = self._exactly(Float.exp, scores[undecided])
            if len(tally) > UNDERFLOWS:
                tally[UNDERFLOWS] += (undecided & (scores == 0)).sum(axis=0)
        return scores

    def product(
        self, left: Left, right: Array, tally: Array = NO_TALLY, threads: int | None = 1
    ) -> Array:
        """left ⊗ right."""
        if isinstance(left, np.ndarray):
            left = Factor(left[None])
        (height, depth), (rows, width), right = left.shape[-2:], right.shape, _rows(right)
        if depth != rows:
            detail = f"in a product: {height} × {depth} times {rows} × {width}"
            raise ShapeError("MatchingShapes", detail)
        out = np.empty((height, width))
        if threads != 1:
            weights = len(left.values) if isinstance(left, SparseRows) else height * depth
            threads = jit.threads_for(weights * width, threads)
        if threads == 1:
            self._product(left, right, out, tally)
            return out
        if isinstance(left, Factor) and (tiling := self._tiling):  # Once, not by each thread.
            if binades.serves(self.format, tiling, height):
                left.binned(self.format, tiling)
            else:
                left.packed(tiling)
        parts = [np.s_[:, columns] for columns in jit.share(right.shape[1], threads, WIDTH)]
        jit.spread(lambda at: self._product(left, right[at], out[at], tally[at]), parts, threads)
        return out

    def multiply(self, left: Factor, right: Array, out: Array, tally: Array) -> None:
        """out[s] = left[s] ⊗ right[s], counted in tally[:, s]."""
        work = out.size * right.shape[1]
        # Tiles see no underflow, and lean on the processor's subnormals.
        plain = work < _LEAST_TILED_WORK or len(tally) > UNDERFLOWS or flushes_subnormals()
        if plain or not (tiling := self._tiling):
            self._carefully(left.entries(), right, out, False, tally)
            return
        if len(out) == 1 and binades.serves(self.format, tiling, left.shape[1]):
            binned = left.binned(self.format, tiling)
            done = binades.binned_product(binned, right[0], out[0], tiling.steps)
            if done == out.shape[2]:
                return
            right, out, tally = (array[..., done:] for array in (right, out, tally))
        packed, way = left.packed(tiling), OnOverflow.GUARD
        if len(tally):
            way = OnOverflow.LEAVE
        elif shared_terms.serves(self.format, tiling, left.shape[1]):
            finite = packed.greatest < math.inf and np.isfinite(right).all()
            way = OnOverflow.STOP if finite else way
        if tiles.tiled_product(packed, right, out, tiling, self._fuse, way):
            return
        if way is OnOverflow.STOP:
            for operands in zip(left.entries(), right, out, strict=True):
                shared_terms.shared_product(*operands, self.format, tiling.steps)
        else:
            self._carefully(left.entries(), right, out, True, tally)

    def _carefully(self, left: Array, right: Array, out: Array, mend: bool, tally: Array) -> None:
        F, large = self.format, out.size * right.shape[1] >= _LEAST_CONVERTED_WORK
        if large and F.p <= 10 and -63 <= F.emin < F.emax <= 64 and not self.rule.needs_error:
            singles = (factor.astype(np.float32, order="C") for factor in (left, right))
            product.dense_product_in_float32(*singles, out, mend, rule_of(F, 23), tally)
        else:
            product.dense_product(left, right, out, mend, self.rule, tally)

    def _product(self, left: Factor | SparseRows, right: Array, out: Array, tally: Array) -> None:
        if isinstance(left, Factor):
            self.multiply(left, right[None], out[None], tally[:, None])
            return
        finite, infinite_above = np.isfinite(right), NO_TALLY
        if not finite.all():
            infinite_above = np.zeros((len(right) + 1, right.shape[1]))
            np.cumsum(~finite, axis=0, out=infinite_above[1:])
        product.sparse_product(*left[:3], right, infinite_above, out, self.rule, tally)

    def _each(
        self, operation: Callable[..., None], a: Array, b: Array, tally: Array, out: Array | None
    ) -> Array:
        height, width = shape = a.shape
        if b.shape != shape and (len(b) not in (1, height) or b.shape[1] not in (1, width)):
            raise ShapeError("MatchingShapes", f"entry by entry: {a.shape} against {b.shape}")
        out = np.empty(shape) if out is None else out
        operation(_rows(a), _rows(b), out, self.rule, tally)
        return out

    def _exactly(self, function: Callable[[Float], Float], arguments: Array) -> Array:
        """What a kernel left undecided."""
        distinct, places = np.unique(arguments, return_inverse=True)
        return np.array([float(function(self.format(x))) for x in distinct.tolist()])[places]


@cache
def _gelu_table(format: FloatFormat, half: float, root: float) -> NDArray[np.float32] | None:
    """For ``look_up``, in a short format. It has NaN for all that is not a finite value."""
    if format.p > 10 or not holds(FloatFormat(23, 8), format):
        return None
    every = (np.arange(512 << format.p, dtype=np.uint32) << 23 - format.p).view(np.float32)
    own, places = Arithmetic(format), np.flatnonzero(np.isfinite(every))
    x = every[None, places].astype(np.float64)
    held = (own.round(x) == x)[0]
    if (values := own.gelu_by_series(x[:, held], half, root)) is None:
        return None
    table = np.full(len(every), np.nan, np.float32)
    table[places[held]] = values[0]
    return table


def _rows(a: Array) -> Array:
    """The array itself if its rows are contiguous float64s, and otherwise a copy that is so."""
    return a if a.strides[-1] == 8 and a.dtype is _DOUBLE else np.ascontiguousarray(a, np.float64)
