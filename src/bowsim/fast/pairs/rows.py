"""Binary rows as the search reads them, checked once: compiled code trusts every index."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bowsim.core.errors import ContractError, InputError, LimitError
from bowsim.fast.jit import cut
from bowsim.fast.tokens import Integers, gather

Words = NDArray[np.uint32]

MOST_ROWS = 2**31 - 1
_BLOCK_ENTRIES = 1 << 16
_BLOCK_PAIRS = 1 << 10


class Pattern(NamedTuple):
    """Where a matrix has its ones, in compressed rows."""

    starts: NDArray[Any]
    words: NDArray[Any]
    columns: int

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(self.starts) - 1


@dataclass(frozen=True, eq=False)
class Rows:
    """Row i has its ones in the columns ``words[starts[i]:starts[i + 1]]``, each named once."""

    starts: Integers
    words: Words
    columns: int

    @classmethod
    def stacked(cls, first: Pattern, second: Pattern | None = None) -> "Rows":
        """The rows of one matrix, or of two with the same columns."""
        starts, words, columns = first.starts.astype(np.int64), first.words, first.columns
        if second is not None:
            starts = np.concatenate([starts, second.starts[1:] + starts[-1]])
            words = np.concatenate([words, second.words])
        if columns > 4 * len(words) + 1024:  # Methods keep tables by column: drop the unused.
            used, words = np.unique(words, return_inverse=True)
            columns = len(used)
        if max(len(starts) - 1, columns) > MOST_ROWS:
            raise LimitError(f"pair search takes at most {MOST_ROWS:,} rows and columns")
        words = words.view(np.uint32) if words.itemsize == 4 else words.astype(np.uint32)
        return cls(starts, np.ascontiguousarray(words), columns)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def weights(self) -> Integers:
        """The number of ones in each row."""
        return np.diff(self.starts)

    def taken(self, rows: Integers) -> "Rows":
        """These rows, which rise."""
        if len(rows) == len(self):
            return self
        kept = np.zeros(len(self), bool)
        kept[rows] = True
        words = self.words[np.repeat(kept, self.weights)]
        return Rows(np.append(0, np.cumsum(self.weights[rows])), words, self.columns)

    def overlaps(self, first: Integers, second: Integers) -> Integers:
        """For each pair of rows, how many ones they share, and how many each has."""
        found = np.column_stack([first, self.weights[first], self.weights[second]])
        for part in cut(len(first), _BLOCK_PAIRS):
            sides = (gather(self.starts, rows[part]) for rows in (first, second))
            count = part.stop - part.start
            cells = [np.repeat(np.arange(count) << 32, n) | self.words[at] for at, n in sides]
            both = np.sort(np.concatenate(cells))
            found[part, 0] = np.bincount(both[1:][np.diff(both) == 0] >> 32, minlength=count)
        return found

    def as_bytes(self, row: int) -> bytes:
        """One row, the same for two rows only if they are equal."""
        return self.words[self.starts[row] : self.starts[row + 1]].tobytes()

    def often_repeated(self, pairs: int) -> Integers:
        """The rows that may equal another, if there may be more than so many equal pairs."""
        squares = np.zeros(len(self.words) + 1, np.uint32)
        np.cumsum(np.square(self.words, out=squares[1:]), out=squares[1:])
        sums = np.diff(squares[self.starts]) + (self.weights << 32)
        distinct, counts = np.unique(sums, return_counts=True)
        enough = counts @ (counts - 1) // 2 > pairs
        return np.flatnonzero(np.isin(sums, distinct[(counts > 1) & enough]))


def from_dense(matrix: NDArray[Any]) -> Pattern:
    """The rows of a two-dimensional array of zeros and ones."""
    _require_matrix(matrix)
    count, columns = matrix.shape
    step = max(1, _BLOCK_ENTRIES // max(columns, 1))
    weights, words = [np.zeros(1, np.int64)], [np.zeros(0, np.uint32)]
    column_of = np.tile(np.arange(columns, dtype=np.uint32), min(step, count))
    for start in range(0, count, step):
        block = matrix[start : start + step]
        if block.dtype.kind not in "biuO" and block.itemsize < 4:  # Some narrow types lack 0.
            block = block.astype(np.float32)
        ones = block == 1
        places = np.flatnonzero(ones)
        if np.count_nonzero(block == 0) + len(places) != block.size:
            row, column = np.argwhere(~ones & (block != 0))[0]
            raise _not_binary(start + row, column, block[row, column])
        offsets = np.arange(len(block) + 1) * columns
        weights.append(np.diff(np.searchsorted(places, offsets)))
        words.append(column_of.take(places))
    return Pattern(np.cumsum(np.concatenate(weights)), np.concatenate(words), columns)


def from_sparse(matrix: Any) -> Pattern:
    """The rows of a SciPy sparse matrix of zeros and ones, which is left as it was."""
    _require_matrix(matrix)
    matrix = matrix.tocsr()
    starts, words = matrix.indptr, matrix.indices
    unsigned = words.view(f"u{words.itemsize}")
    if (
        len(starts) != matrix.shape[0] + 1
        or starts[0] != 0
        or starts[-1] > min(len(words), len(matrix.data))
        or (starts[1:] < starts[:-1]).any()
        or (starts[-1] > 0 and int(unsigned[: starts[-1]].max()) >= matrix.shape[1])
    ):
        raise InputError("the sparse matrix is damaged: its indices do not fit its shape")
    if not (_rises_in_each_row(starts, words) and (matrix.data == 1).all()):
        matrix = matrix.copy()
        matrix.has_canonical_format = matrix.has_sorted_indices = False
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        for place in np.flatnonzero(matrix.data != 1)[:1]:
            row = np.searchsorted(matrix.indptr, place, side="right") - 1
            raise _not_binary(row, matrix.indices[place], matrix.data[place])
    return Pattern(matrix.indptr, matrix.indices[: matrix.indptr[-1]], int(matrix.shape[1]))


def _rises_in_each_row(starts: NDArray[Any], words: NDArray[Any]) -> bool:
    rises = np.ones(len(words) + 1, bool)
    np.greater(words[1:], words[:-1], out=rises[1:-1])
    rises[starts] = True
    return bool(rises.all())


def _require_matrix(matrix: Any) -> None:
    if matrix.ndim != 2:
        raise InputError(f"a matrix has 2 dimensions, one row a document; this has {matrix.ndim}")
    if matrix.dtype.kind != "O" and not np.can_cast(matrix.dtype, np.longdouble):
        raise InputError(f"a matrix holds the numbers 0 and 1; this holds {matrix.dtype}")


def _not_binary(row: Any, column: Any, value: object) -> ContractError:
    return ContractError(
        "BinaryRows",
        f"at row {row}, column {column}: {value} is neither 0 nor 1 (for counts, pass matrix > 0)",
        {"row": int(row), "column": int(column)},
    )
