"""Vectors and matrices from lists, NumPy arrays and SciPy sparse arrays."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, overload

import numpy as np

from bowsim.core.dims import Dim, size_of
from bowsim.core.errors import InputError, ShapeError
from bowsim.core.exact import as_array, as_doubles
from bowsim.core.matrices import Mat, from_pattern, sparse
from bowsim.core.scalars import Numbers, require_numbers
from bowsim.core.storage import converted, store_array, store_rows
from bowsim.core.variables import D, N, S
from bowsim.core.vectors import Vec, ordered
from bowsim.numbers.doubles import DOUBLES
from bowsim.numbers.formats import FloatFormat
from bowsim.numbers.rationals import RATIONALS
from bowsim.numbers.reals import REALS


def numbers_named(name: str) -> Numbers[Any]:
    """The number system called rationals, reals or doubles, or the float format of that name."""
    systems: dict[str, Numbers[Any]] = {s.name: s for s in (RATIONALS, REALS, DOUBLES)}
    return systems.get(name.strip().lower()) or FloatFormat.named(name)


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
    if len(shape := getattr(entries, "shape", ())) > 1:
        raise ShapeError("MatchingShapes", f"for an array of shape {shape}: a vector has one axis")
    entries = entries.toarray() if hasattr(entries, "toarray") else entries
    entries = as_array(entries) if hasattr(entries, "detach") else entries
    held = converted(require_numbers(numbers), ordered(entries, "numbers"), "entry")
    return Vec(Dim(len(held)) if dim is None else dim, held)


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

    ``data`` is a list of rows, an array, a tensor, or a SciPy sparse array, which stays sparse. An
    entry is any number, or text such as "3/4". ``rows`` and ``columns`` tag the dimensions.
    """
    require_numbers(numbers)
    if isinstance(data, np.ndarray) and np.ma.is_masked(data):
        raise InputError("the array has masked entries; give them values with .filled(…)")
    if isinstance(data, Mat):
        return Mat(*_dims(data.shape, rows, columns), numbers, data._storage.to(numbers))
    if hasattr(data, "tocsr"):
        return _from_scipy(data, numbers, *_dims(data.shape, rows, columns))
    if hasattr(data, "__array__") and not isinstance(data, Vec):
        data = as_array(data)
        dims = _dims(data.shape, rows, columns)
        if (doubles := as_doubles(data)) is not None:
            return Mat(*dims, numbers, store_array(numbers, doubles))
    storage = store_rows(numbers, (ordered(row, "numbers") for row in ordered(data, "rows")))
    held = storage.rows
    dims = _dims((len(held), len(held[0]) if held else 0), rows, columns)
    for i, row in enumerate(held):
        if len(row) != len(held[0]):
            detail = f"at row {i}: it has {len(row)} entries, and row 0 has {len(held[0])}"
            raise ShapeError("MatchingShapes", detail, {"row": i})
    return Mat(*dims, numbers, storage)


def _dims(shape: tuple[int, ...], rows: Dim | None, columns: Dim | None) -> tuple[Dim, Dim]:
    if len(shape) != 2:
        raise ShapeError("MatchingShapes", f"for an array of shape {shape}: a matrix has two axes")
    dims = Dim(shape[0]) if rows is None else rows, Dim(shape[1]) if columns is None else columns
    if tuple(map(size_of, dims)) != tuple(shape):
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
