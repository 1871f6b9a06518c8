"""Matrices: immutable, typed by their shape and number system, and silent about their storage."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, Generic, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from bowsim.core import display
from bowsim.core.dims import Dim, Index, require_room, size_of
from bowsim.core.errors import ArgumentError, InputError, NumberSystemError, ShapeError
from bowsim.core.marks import primitive
from bowsim.core.scalars import Numbers, Scalar, find_numbers, identity, require_numbers
from bowsim.core.storage import ArrayStorage, DenseStorage, SparseStorage, Storage, compress
from bowsim.core.subclasses import check_subclasses
from bowsim.core.variables import D, N, S
from bowsim.core.vectors import Vec, require_copy, vec

_Other = TypeVar("_Other", bound=Scalar)
_CACHED_ENTRIES = 1 << 22
_REPR_ENTRIES = 2_000


@dataclass(frozen=True, eq=False, repr=False)
class Mat(Generic[N, D, S]):
    """An n × d matrix. ``E[i]`` is a row, and ``E[i][j]`` or ``E[i, j]`` an entry.

    Build one from data with ``matrix``, and inside a definition with ``mat`` or ``stack``.
    """

    rows: N
    columns: D
    numbers: Numbers[S]
    _storage: Storage[S]
    _rows: dict[int, Vec[D, S]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if not (isinstance(self.rows, Dim) and isinstance(self.columns, Dim)):
            raise ArgumentError("a matrix's rows and columns are dimensions, such as Dim(3)")
        if not isinstance(self._storage, Storage):
            raise ArgumentError("build a matrix with matrix(…), mat(…), stack(…) or sparse(…)")
        if not self._storage.fits(*self.shape):
            detail = f"for a matrix of {self.rows!r} × {self.columns!r}: its entries do not fit"
            raise ShapeError("MatchingShapes", detail, {"expected": self.shape})
        if not self._storage.holds(self.numbers):
            raise NumberSystemError(
                f"the entries are not held in {self.numbers.name}; convert them with .to(numbers)"
            )

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return self.rows.size, self.columns.size

    @overload
    def __getitem__(self, place: int) -> Vec[D, S]: ...
    @overload
    def __getitem__(self, place: tuple[int, int]) -> S: ...
    def __getitem__(self, place: int | tuple[int, int]) -> Vec[D, S] | S:
        if type(place) is not int:
            if isinstance(place, tuple) and len(place) == 2:
                return self._storage.entry(self.rows.index(place[0]), self.columns.index(place[1]))
            place = self.rows.index(place)
        row = self._rows.get(place)
        if row is None:
            if len(self._rows) * self.columns.size > _CACHED_ENTRIES:
                self._rows.clear()
            require_room(self.columns.size)
            entries = self._storage.row(self.rows.index(place), self.columns.size)
            row = self._rows[place] = Vec(self.columns, entries)
        return row

    def __iter__(self) -> Iterator[Vec[D, S]]:
        return (self[i] for i in self.rows)

    def __len__(self) -> int:
        return self.rows.size

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Mat)
            and (self.shape, self.numbers) == (other.shape, other.numbers)
            and all(a == b for a, b in zip_longest(self._keys(), other._keys()))
        )

    def __hash__(self) -> int:
        return hash((self.shape, *map(hash, self._keys())))

    def __reduce__(self) -> tuple[Any, ...]:
        return Mat, (self.rows, self.columns, self.numbers, self._storage)

    def __repr__(self) -> str:
        if self.rows.size * self.columns.size > _REPR_ENTRIES:
            return f"<{self._caption()}>"
        rows = [[display.literal(x, self.numbers) for x in row] for row in self]
        return f"matrix({rows!r}, {self.numbers!r})"

    def __str__(self) -> str:
        return display.as_text(self._cells())

    def _repr_html_(self) -> str:
        return display.as_html(self._cells(), self._caption())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        require_copy(copy)
        return np.asarray(self.to_numpy(), dtype=dtype)

    def nonzeros(self) -> Iterator[tuple[int, int, S]]:
        """(row, column, entry) for every entry not known to be 0, row by row."""
        return self._storage.nonzeros()

    def to(self, numbers: Numbers[_Other]) -> Mat[N, D, _Other]:
        """The matrix in another number system, each entry rounded once."""
        return Mat(self.rows, self.columns, numbers, self._storage.to(require_numbers(numbers)))

    def to_list(self) -> list[list[S]]:
        """The rows, with the entries as they are."""
        require_room(self.rows.size * self.columns.size)
        return [row.to_list() for row in self]

    def to_numpy(self) -> NDArray[np.float64]:
        """A new array of the nearest float64s."""
        return self._storage.to_numpy(self.columns.size)

    def to_scipy(self) -> Any:
        """A new ``scipy.sparse.csr_array`` of the nearest float64s."""
        from scipy.sparse import csr_array

        held = self._storage
        if not isinstance(held, SparseStorage):
            return csr_array(self.to_numpy())
        return csr_array((held.floats(), held.indices, held.indptr), self.shape, copy=True)

    def _keys(self) -> Iterator[object]:
        return ((i, j, identity(x)) for i, j, x in self.nonzeros())

    def _cells(self) -> list[list[str]]:
        return display.grid(*self.shape, lambda i, j: display.number(self[i, j], self.numbers))

    def _caption(self) -> str:
        return f"{self.rows.size} × {self.columns.size} matrix of {self.numbers.name}"


check_subclasses(Mat, Mat.__post_init__)


@primitive("vec")
def stack(rows: N, row: Callable[[Index[N]], Vec[D, S]]) -> Mat[N, D, S]:
    """The matrix whose row i is ``row(i)``."""
    height = size_of(rows)
    held: list[Vec[D, S]] = []
    for i in rows:
        held.append(row(i))
        _require_row(held[i], i, held[0])
        require_room(height * len(held[0]))
    columns, numbers = held[0].dim, held[0].numbers
    result = Mat(rows, columns, numbers, DenseStorage(numbers, tuple(v.entries for v in held)))
    result._rows.update(enumerate(held))
    return result


@primitive("mat", source="Blueprint: matrix")
def mat(rows: N, columns: D, entry: Callable[[Index[N], Index[D]], S]) -> Mat[N, D, S]:
    """The matrix whose entry (i, j) is ``entry(i, j)``."""
    require_room(size_of(rows) * size_of(columns))
    return stack(rows, lambda i: Vec(columns, [entry(i, j) for j in columns]))


@primitive("selector")
def selector(
    rows: N, columns: D, source: Callable[[Index[D]], Index[N]], weight: Callable[[Index[D]], S]
) -> Mat[N, D, S]:
    """The matrix whose column j holds ``weight(j)`` in row ``source(j)``, and 0 elsewhere.

    A row vector times it has ``x[source(j)] · weight(j)`` at j. It is stored sparsely.
    """
    weights = vec(columns, weight)
    return sparse(rows, columns, weights.numbers, {(source(j), j): weights[j] for j in columns})


def sparse(
    rows: N, columns: D, numbers: Numbers[S], entries: Mapping[tuple[int, int], object]
) -> Mat[N, D, S]:
    """The matrix with the given entries, keyed by row and column, and 0 elsewhere."""
    require_room(size_of(rows))
    size_of(columns)
    require_numbers(numbers)
    if not isinstance(entries, Mapping):
        raise ArgumentError(f"expected entries such as {{(0, 1): 5}}, not {entries!r:.60}")
    held: dict[tuple[int, int], Any] = {}
    for place, x in entries.items():
        if not (isinstance(place, tuple) and len(place) == 2):
            raise ArgumentError(f"an entry's key is its (row, column), not {place!r:.60}")
        i, j = rows.index(place[0]), columns.index(place[1])
        try:
            held[i, j] = x if find_numbers(x) is numbers else numbers(x)
        except (InputError, ArgumentError) as error:
            raise type(error)(f"row {i}, column {j}: {error}") from error
    return Mat(rows, columns, numbers, compress(numbers, rows.size, held))


def from_array(rows: N, columns: D, numbers: Numbers[S], array: NDArray[Any]) -> Mat[N, D, S]:
    """A matrix over a copy of ``array``, whose entries the caller knows to be in ``numbers``."""
    return Mat(rows, columns, numbers, ArrayStorage(numbers, array))


def from_pattern(
    rows: N, columns: D, numbers: Numbers[S], indptr: NDArray[Any], indices: NDArray[Any]
) -> Mat[N, D, S]:
    """The binary matrix with ones at these compressed rows, each row's columns ascending."""
    return Mat(rows, columns, numbers, SparseStorage(numbers, indptr, indices))


def storage_of(matrix: Mat[N, D, S]) -> Storage[S]:
    """How ``matrix`` holds its entries, for a kernel to read."""
    return matrix._storage


def _require_row(row: object, i: int, first: Vec[Any, Any]) -> None:
    if not isinstance(row, Vec):
        raise ArgumentError(f"row {i} of a matrix must be a vector, not {row!r:.60}")
    if len(row) != len(first):
        detail = f"at row {i}: it has {len(row)} entries, and row 0 has {len(first)}"
        raise ShapeError("MatchingShapes", detail, {"row": i})
    if row.numbers is not first.numbers and row.numbers != first.numbers:
        names = f"{first.numbers.name} and row {i} is {row.numbers.name}"
        raise NumberSystemError(f"a matrix has one number system, but row 0 is {names}")
