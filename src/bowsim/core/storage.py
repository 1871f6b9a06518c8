"""The ways in which a matrix holds its entries. None of them shows in equality or hashing."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Generic

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from bowsim.core.errors import ArgumentError, InputError
from bowsim.core.scalars import Numbers, nearest_float
from bowsim.core.variables import S


def frozen_array(values: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
    """A copy that cannot be made writable, since a ``bytes`` object owns its memory."""
    array = np.asarray(values, dtype=dtype)
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


@dataclass(frozen=True, eq=False)
class Storage(ABC, Generic[S]):
    """The entries of a matrix, all of one number system."""

    numbers: Numbers[S]

    def holds(self, numbers: Numbers[Any]) -> bool:
        """Whether the entries belong to ``numbers``."""
        return numbers is self.numbers or numbers == self.numbers

    @abstractmethod
    def fits(self, height: int, width: int) -> bool:
        """Whether the entries make a matrix of this shape."""

    @abstractmethod
    def row(self, i: int, width: int) -> Iterable[S]:
        """Every entry of row i."""

    @abstractmethod
    def entry(self, i: int, j: int) -> S:
        """One entry, without building its row."""

    @abstractmethod
    def nonzeros(self) -> Iterator[tuple[int, int, S]]:
        """(row, column, entry) for every entry not known to be 0, row by row."""

    @abstractmethod
    def to(self, numbers: Numbers[Any]) -> Storage[Any]:
        """The entries, each rounded once into ``numbers``."""

    @abstractmethod
    def to_numpy(self, width: int) -> NDArray[np.float64]:
        """A new array of the nearest float64s."""


@dataclass(frozen=True, eq=False)
class DenseStorage(Storage[S]):
    """Every entry, as a scalar."""

    rows: tuple[tuple[S, ...], ...]

    def fits(self, height: int, width: int) -> bool:
        return len(self.rows) == height and all(len(row) == width for row in self.rows)

    def row(self, i: int, width: int) -> Iterable[S]:
        return self.rows[i]

    def entry(self, i: int, j: int) -> S:
        return self.rows[i][j]

    def nonzeros(self) -> Iterator[tuple[int, int, S]]:
        for i, row in enumerate(self.rows):
            yield from ((i, j, x) for j, x in enumerate(row) if not self.numbers.is_zero(x))

    def to(self, numbers: Numbers[Any]) -> Storage[Any]:
        return store_rows(numbers, self.rows)

    def to_numpy(self, width: int) -> NDArray[np.float64]:
        return np.array([list(map(nearest_float, row)) for row in self.rows], np.float64)


@dataclass(frozen=True, eq=False)
class ArrayStorage(Storage[S]):
    """A float64 array whose every entry is exactly a value of the number system."""

    array: NDArray[np.float64]

    def __post_init__(self) -> None:
        object.__setattr__(self, "array", frozen_array(self.array, np.float64))

    def __reduce__(self) -> tuple[Any, ...]:
        return ArrayStorage, (self.numbers, self.array)

    def fits(self, height: int, width: int) -> bool:
        return self.array.shape == (height, width)

    def row(self, i: int, width: int) -> Iterable[S]:
        return map(self.numbers, self.array[i].tolist())

    def entry(self, i: int, j: int) -> S:
        return self.numbers(float(self.array[i, j]))

    def nonzeros(self) -> Iterator[tuple[int, int, S]]:
        for i, row in enumerate(self.array):
            yield from ((i, j, self.numbers(float(row[j]))) for j in np.flatnonzero(row).tolist())

    def to(self, numbers: Numbers[Any]) -> Storage[Any]:
        return store_array(numbers, self.array)

    def to_numpy(self, width: int) -> NDArray[np.float64]:
        return self.array.copy()


@dataclass(frozen=True, eq=False)
class SparseStorage(Storage[S]):
    """Compressed rows, columns ascending, no zero stored. With no ``values``, all are 1."""

    indptr: NDArray[np.int64]
    indices: NDArray[np.int64]
    values: tuple[S, ...] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "indptr", frozen_array(self.indptr, np.int64))
        object.__setattr__(self, "indices", frozen_array(self.indices, np.int64))

    def __reduce__(self) -> tuple[Any, ...]:
        return SparseStorage, (self.numbers, self.indptr, self.indices, self.values)

    def fits(self, height: int, width: int) -> bool:
        return len(self.indptr) == height + 1 and bool(self.indices.max(initial=0) < width)

    def row(self, i: int, width: int) -> Iterable[S]:
        row = [self.numbers(0)] * width
        for j, x in self._stored(int(self.indptr[i]), int(self.indptr[i + 1])):
            row[j] = x
        return row

    def entry(self, i: int, j: int) -> S:
        start, stop = self.indptr[i : i + 2].tolist()
        place = start + int(np.searchsorted(self.indices[start:stop], j))
        if place == stop or self.indices[place] != j:
            return self.numbers(0)
        return self.values[place] if self.values else self.numbers(1)

    def nonzeros(self) -> Iterator[tuple[int, int, S]]:
        for i, (start, stop) in enumerate(pairwise(self.indptr.tolist())):
            if start < stop:
                yield from ((i, j, x) for j, x in self._stored(start, stop))

    def to(self, numbers: Numbers[Any]) -> Storage[Any]:
        if self.values is None:
            return SparseStorage(numbers, self.indptr, self.indices)
        entries = {(i, j): numbers(x) for i, j, x in self.nonzeros()}
        return compress(numbers, len(self.indptr) - 1, entries)

    def to_numpy(self, width: int) -> NDArray[np.float64]:
        height = len(self.indptr) - 1
        array = np.zeros((height, width))
        array[np.repeat(np.arange(height), np.diff(self.indptr)), self.indices] = self.floats()
        return array

    def floats(self) -> NDArray[np.float64]:
        """The nearest float64 to each stored entry."""
        if self.values is None:
            return np.ones(len(self.indices))
        return np.fromiter(map(nearest_float, self.values), np.float64, len(self.values))

    def _stored(self, start: int, stop: int) -> Iterator[tuple[int, S]]:
        values = self.values[start:stop] if self.values else (self.numbers(1),) * (stop - start)
        return zip(self.indices[start:stop].tolist(), values, strict=True)


def compress(
    numbers: Numbers[S], height: int, entries: Mapping[tuple[int, int], S]
) -> SparseStorage[S]:
    """Sparse storage of ``entries``, which are keyed by row and column."""
    places = sorted(place for place, x in entries.items() if not numbers.is_zero(x))
    rows, columns = np.array(places, np.int64).reshape(-1, 2).T
    indptr = np.searchsorted(rows, np.arange(height + 1))
    return SparseStorage(numbers, indptr, columns, tuple(entries[place] for place in places))


def store_array(numbers: Numbers[S], array: NDArray[np.float64]) -> Storage[S]:
    """The entries of a float64 array, each rounded once into ``numbers``."""
    rounded = numbers.round_array(array)
    if rounded is not None:
        return ArrayStorage(numbers, rounded)
    return store_rows(numbers, array.tolist())


def store_rows(numbers: Numbers[S], rows: Iterable[Iterable[object]]) -> DenseStorage[S]:
    """Rows of any numbers, each rounded once into ``numbers``."""
    held = (converted(numbers, row, f"row {i}, column") for i, row in enumerate(rows))
    return DenseStorage(numbers, tuple(held))


def converted(numbers: Numbers[S], entries: Iterable[object], where: str) -> tuple[S, ...]:
    """``entries`` in ``numbers``. An error says which one cannot be converted."""
    held: list[S] = []
    try:
        held.extend(map(numbers, entries))
    except (InputError, ArgumentError) as error:
        raise type(error)(f"{where} {len(held)}: {error}") from error
    return tuple(held)
