"""Vectors and matrices from lists, NumPy arrays and SciPy sparse arrays."""

from collections.abc import Iterable, Mapping, Set
from fractions import Fraction
from typing import Any, overload

import numpy as np

from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError, BowsimError, ContractError, ShapeError
from bowsim.core.matrices import Mat, from_pattern, sparse
from bowsim.core.scalars import Numbers
from bowsim.core.storage import DenseStorage, store_array
from bowsim.core.variables import D, N, S
from bowsim.core.vectors import Vec
from bowsim.numbers.rationals import RATIONALS


@overload
def vector(entries: Iterable[object]) -> Vec[Any, Fraction]: ...
@overload
def vector(entries: Iterable[object], numbers: Numbers[S]) -> Vec[Any, S]: ...
@overload
def vector(entries: Iterable[object], *, dim: N) -> Vec[N, Fraction]: ...
@overload
def vector(entries: Iterable[object], numbers: Numbers[S], *, dim: N) -> Vec[N, S]: ...
def vector(
    entries: Iterable[object], numbers: Numbers[Any] = RATIONALS, *, dim: Dim | None = None
) -> Vec[Any, Any]:
    """A vector of ``entries``, each rounded once into ``numbers``. ``dim`` gives it a tag."""
    held = _scalars(entries, _system(numbers), "entry")
    return Vec(dim or Dim(len(held)), held)


@overload
def matrix(data: object) -> Mat[Any, Any, Fraction]: ...
@overload
def matrix(data: object, numbers: Numbers[S]) -> Mat[Any, Any, S]: ...
@overload
def matrix(data: object, *, rows: N, columns: D) -> Mat[N, D, Fraction]: ...
@overload
def matrix(data: object, numbers: Numbers[S], *, rows: N, columns: D) -> Mat[N, D, S]: ...
def matrix(
    data: Any,
    numbers: Numbers[Any] = RATIONALS,
    *,
    rows: Dim | None = None,
    columns: Dim | None = None,
) -> Mat[Any, Any, Any]:
    """A matrix of a copy of ``data``, each entry rounded once into ``numbers``.

    ``data`` is a list of rows, a NumPy array or a SciPy sparse array, which stays sparse. An entry
    is any number, or text such as "3/4". ``rows`` and ``columns`` give the dimensions tags.
    """
    numbers = _system(numbers)
    if isinstance(data, Mat):
        return Mat(*_dims(data.shape, rows, columns), numbers, data._storage.to(numbers))
    if hasattr(data, "tocsr"):
        return _from_scipy(data, numbers, *_dims(data.shape, rows, columns))
    if hasattr(data, "__array__") and not isinstance(data, Vec):
        data = np.asarray(data)
        dims = _dims(data.shape, rows, columns)
        wide_integers = data.dtype.kind in "iu" and data.dtype.itemsize == 8
        if np.can_cast(data.dtype, np.float64) and not wide_integers:
            return Mat(*dims, numbers, store_array(numbers, data.astype(np.float64)))
    held = tuple(
        _scalars(row, numbers, f"row {i}, column") for i, row in enumerate(_listed(data, "rows"))
    )
    dims = _dims((len(held), len(held[0]) if held else 0), rows, columns)
    for i, row in enumerate(held):
        if len(row) != len(held[0]):
            detail = f"at row {i}: it has {len(row)} entries, and row 0 has {len(held[0])}"
            raise ShapeError("MatchingShapes", detail, {"row": i})
    return Mat(*dims, numbers, DenseStorage(numbers, held))


def _system(numbers: object) -> Numbers[Any]:
    if not isinstance(numbers, Numbers):
        raise ArgumentError(f"expected a number system, such as RATIONALS, not {numbers!r:.60}")
    return numbers


def _listed(items: object, what: str) -> Iterable[Any]:
    if isinstance(items, str | bytes | Set | Mapping) or not isinstance(items, Iterable):
        raise ArgumentError(f"expected a list of {what}, not {items!r:.60}")
    return items


def _scalars(entries: object, numbers: Numbers[S], where: str) -> tuple[S, ...]:
    held = []
    for place, entry in enumerate(_listed(entries, "numbers")):
        try:
            held.append(numbers(entry))
        except ContractError:
            raise
        except BowsimError as error:
            raise type(error)(f"{where} {place}: {error}") from error
    return tuple(held)


def _dims(shape: tuple[int, ...], rows: Dim | None, columns: Dim | None) -> tuple[Dim, Dim]:
    if len(shape) != 2:
        raise ShapeError("MatchingShapes", f"for an array of shape {shape}: a matrix has two axes")
    dims = rows or Dim(shape[0]), columns or Dim(shape[1])
    if dims != (Dim(shape[0]), Dim(shape[1])):
        detail = f"for a matrix of {dims[0]!r} × {dims[1]!r}: the data is {shape[0]} × {shape[1]}"
        raise ShapeError("MatchingShapes", detail, {"found": shape})
    return dims


def _from_scipy(data: Any, numbers: Numbers[S], rows: N, columns: D) -> Mat[N, D, S]:
    held = data.tocsr(copy=True)
    held.sum_duplicates()
    held.eliminate_zeros()
    if (held.data == 1).all():
        return from_pattern(rows, columns, numbers, held.indptr, held.indices)
    listed = held.tocoo()
    places = zip(listed.row.tolist(), listed.col.tolist(), strict=True)
    return sparse(rows, columns, numbers, dict(zip(places, listed.data, strict=True)))
