"""The two spellings of a matrix in JSON: a list of rows, or a shape with its non-zero entries."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from typing import Annotated, Any, Self, TypeAlias

from pydantic import Field, PlainValidator, TypeAdapter, ValidationError, model_validator

from bowsim.core.dims import Dim
from bowsim.core.errors import InputError
from bowsim.core.exact import Exact
from bowsim.core.matrices import Mat, sparse
from bowsim.core.scalars import Numbers
from bowsim.core.storage import DenseStorage
from bowsim.core.variables import S
from bowsim.files.exact_json import ExactMatrix, ExactNumber, Natural, Positive, Schema

_LEAST_SPARSE_SIZE = 64


class SparseMatrix(Schema):
    """``{"shape": [rows, columns], "entries": [[row, column, value], …]}``, counted from 0."""

    shape: tuple[Positive, Positive]
    entries: Annotated[list[tuple[Natural, Natural, ExactNumber]], Field(fail_fast=True)]

    @model_validator(mode="after")
    def _check_places(self) -> Self:
        height, width = self.shape
        seen: set[tuple[int, int]] = set()
        for place, (i, j, _) in enumerate(self.entries):
            if i >= height or j >= width:
                raise InputError(f"entries[{place}] is at ({i}, {j}), outside {height} × {width}")
            if (i, j) in seen:
                raise InputError(f"entries[{place}] gives ({i}, {j}) a second time")
            seen.add((i, j))
        return self


Spelled: TypeAlias = list[list[Exact]] | SparseMatrix


@cache
def _dense() -> TypeAdapter[list[list[Exact]]]:
    return TypeAdapter(ExactMatrix)


def is_rectangle(data: Any) -> bool:
    """Whether JSON data is a list of lists of one length."""
    return type(data) is list and {*map(type, data)} == {list} and len({*map(len, data)}) == 1


def any_matrix(data: object) -> Spelled:
    """The matrix that JSON data spells, in either way."""
    # A union would put the names of its members into the path of an error.
    if isinstance(data, dict):
        return SparseMatrix.model_validate(data)
    rows: Any = data
    if is_rectangle(rows) and {*map(type, chain.from_iterable(rows))} <= {str, int}:
        with suppress(ValidationError):  # Weights repeat a few values, so check each once.
            distinct = list(set(chain.from_iterable(rows)))
            exact = dict(zip(distinct, _dense().validate_python([distinct])[0], strict=True))
            return [list(map(exact.__getitem__, row)) for row in rows]
    return _dense().validate_python(data)


AnyMatrix = Annotated[Spelled, PlainValidator(any_matrix)]


def shape_of(spelled: Spelled) -> tuple[int, int]:
    """The numbers of rows and of columns."""
    return spelled.shape if isinstance(spelled, SparseMatrix) else (len(spelled), len(spelled[0]))


def listed_entries(spelled: Spelled) -> Iterator[Exact]:
    """Every entry that the spelling lists."""
    if isinstance(spelled, SparseMatrix):
        return (x for _, _, x in spelled.entries)
    return chain.from_iterable(spelled)


def build_matrix(
    spelled: Spelled, numbers: Numbers[S], scalar: Callable[[Exact], S], path: str
) -> Mat[Any, Any, S]:
    """The matrix of ``scalar(entry)``. An entry that it refuses is named by its path."""
    rows, columns = map(Dim, shape_of(spelled))
    if isinstance(spelled, SparseMatrix):
        values = build_row(listed_entries(spelled), scalar, f"{path}.entries")
        places = ((i, j) for i, j, _ in spelled.entries)
        return sparse(rows, columns, numbers, dict(zip(places, values, strict=True)))
    held = tuple(build_row(row, scalar, f"{path}[{i}]") for i, row in enumerate(spelled))
    return Mat(rows, columns, numbers, DenseStorage(numbers, held))


def build_row(row: Iterable[Exact], scalar: Callable[[Exact], S], path: str) -> tuple[S, ...]:
    """``scalar`` of each entry. An entry that it refuses is named by its path."""
    held: list[S] = []
    try:
        for entry in row:
            held.append(scalar(entry))
    except InputError as error:
        raise type(error)(f"{path}[{len(held)}]: {error}") from None
    return tuple(held)


def spell_matrix(matrix: Mat[Any, Any, S]) -> object:
    """JSON data for a matrix: sparse if it is not tiny and under a fifth of it is non-zero."""
    size, exact = matrix.rows.size * matrix.columns.size, matrix.numbers.exact
    entries = list(islice(matrix.nonzeros(), size // 5))
    if size >= _LEAST_SPARSE_SIZE and len(entries) < size // 5:
        return {"shape": matrix.shape, "entries": [(i, j, exact(x)) for i, j, x in entries]}
    return [[exact(x) for x in row] for row in matrix]
