"""Operations on matrices, by a kernel or by the definition: the bits are the same.

Each takes matrices, or NumPy arrays and then gives one. An array's format is ``format``, or that of
a matrix beside it, or that of its own type.
"""

from typing import TYPE_CHECKING, Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from bowsim.algebra import matrices
from bowsim.core.errors import ArgumentError, InputError
from bowsim.core.matrices import Mat, mat, stack
from bowsim.core.variables import A, B, M, N, S
from bowsim.core.vectors import Vec
from bowsim.fast.choice import SOFTMAX_WORK, Format, Method, refines, use_kernel, wider
from bowsim.fast.weights import as_array, as_matrix, as_weights
from bowsim.floats.network import column_softmax
from bowsim.network.attention import wide_softmax
from bowsim.network.dot_products import wide_dot
from bowsim.numbers.convert import matrix
from bowsim.numbers.formats import as_format

if TYPE_CHECKING:
    from bowsim.fast.arithmetic import Arithmetic

_Array: TypeAlias = NDArray[Any]


def load_kernels(format: Any, operands: Any = None) -> "Arithmetic":
    """The kernels of a format. Numba is first imported here."""
    from bowsim.fast.arithmetic import Arithmetic

    return Arithmetic(format, operands)


def operand(X: Any, numbers: Any) -> Any:
    """An array as a matrix, each entry rounded once. Anything else stays as it is."""
    return matrix(X, numbers) if isinstance(X, np.ndarray) else X


def like(result: Mat[Any, Any, Any], *given: Any) -> Any:
    """An array if all that was given is: of the same type if that is the format's, else float64."""
    if not all(isinstance(X, np.ndarray) for X in given):
        return result
    own = given[0].dtype.name == result.numbers.name
    return result.to_numpy().astype(given[0].dtype if own else np.float64)


def _operands(given: tuple[Any, ...], format: Format | None) -> list[Any]:
    if format is not None:
        F = as_format(format)
        return [X.to(F) if isinstance(X, Mat) else operand(X, F) for X in given]
    numbers = next((X.numbers for X in given if isinstance(X, Mat)), None)
    try:
        return [
            operand(X, numbers or as_format(X.dtype)) if hasattr(X, "dtype") else X for X in given
        ]
    except InputError:
        if all(not hasattr(X, "dtype") or X.dtype.kind not in "biuOSU" for X in given):
            raise
        raise ArgumentError(
            'this array has no float format; say which, as format="float32"'
        ) from None


def _fit(X: object, Y: object) -> bool:
    return isinstance(X, Mat) and isinstance(Y, Mat) and X.numbers == Y.numbers


@overload
def matmul(
    X: Mat[N, A, S],
    Y: Mat[A, B, S],
    *,
    accumulate: Format | None = None,
    method: Method = "auto",
    threads: int | None = None,
) -> Mat[N, B, S]: ...
@overload
def matmul(
    X: _Array,
    Y: _Array,
    *,
    format: Format | None = None,
    accumulate: Format | None = None,
    method: Method = "auto",
    threads: int | None = None,
) -> _Array: ...
@refines(matrices.matmul)
def matmul(
    X: Any,
    Y: Any,
    *,
    format: Format | None = None,
    accumulate: Format | None = None,
    method: Method = "auto",
    threads: int | None = None,
) -> Any:
    """X ⊗ Y, each term rounded and each entry summed from the left.

    With ``accumulate``, terms and sums are rounded to that format, and each entry once to X's.
    """
    left, right = _operands((X, Y), format)
    if not (_fit(left, right) and left.columns == right.rows):
        return matrices.matmul(left, right)  # The definition says what is wrong.
    F, rows, columns = left.numbers, left.rows, right.columns
    wide = wider(F, accumulate)
    if use_kernel(F, wide, rows.size * left.columns.size * columns.size, method, threads):
        sums = load_kernels(wide or F, F).product(
            as_weights(left), as_array(right), threads=threads
        )
        product = as_matrix(rows, columns, F, load_kernels(F).round(sums) if wide else sums)
    elif wide is None:
        product = matrices.matmul(left, right)
    else:
        by_column = matrices.transpose(right)
        product = mat(
            rows, columns, lambda i, j: F(wide_dot(left[i].entries, by_column[j].entries, wide))
        )
    return like(product, X, Y)


@overload
def matadd(X: Mat[M, N, S], Y: Mat[M, N, S], *, method: Method = "auto") -> Mat[M, N, S]: ...
@overload
def matadd(
    X: _Array, Y: _Array, *, format: Format | None = None, method: Method = "auto"
) -> _Array: ...
@refines(matrices.matadd)
def matadd(X: Any, Y: Any, *, format: Format | None = None, method: Method = "auto") -> Any:
    """X ⊕ Y, entry by entry."""
    left, right = _operands((X, Y), format)
    fits = _fit(left, right) and left.shape == right.shape
    if fits and use_kernel(left.numbers, None, len(left) * left.columns.size, method, None):
        sums = load_kernels(left.numbers).plus(as_array(left), as_array(right))
        return like(as_matrix(left.rows, left.columns, left.numbers, sums), X, Y)
    return like(matrices.matadd(left, right), X, Y)


@overload
def softmax(
    Z: Mat[M, N, S],
    *,
    accumulate: Format | None = None,
    method: Method = "auto",
    threads: int | None = None,
) -> Mat[M, N, S]: ...
@overload
def softmax(
    Z: _Array,
    *,
    format: Format | None = None,
    accumulate: Format | None = None,
    method: Method = "auto",
    threads: int | None = None,
) -> _Array: ...
@refines(column_softmax)
def softmax(
    Z: Any,
    *,
    format: Format | None = None,
    accumulate: Format | None = None,
    method: Method = "auto",
    threads: int | None = None,
) -> Any:
    """σ(Z): the softmax of each column, after its maximum is subtracted.

    With ``accumulate``, the sum and the division are done in that format.
    """
    (scores,) = _operands((Z,), format)
    if not isinstance(scores, Mat):
        return column_softmax(scores)  # The definition says what is wrong.
    F, rows, columns = scores.numbers, scores.rows, scores.columns
    wide = wider(F, accumulate)
    if use_kernel(F, wide, SOFTMAX_WORK * rows.size * columns.size, method, threads):
        own, sums = load_kernels(F), load_kernels(wide or F)
        weights = own.softmax(scores.to_numpy(), sums=sums, threads=threads)
        return like(as_matrix(rows, columns, F, weights), Z)
    if wide is None:
        return like(column_softmax(scores), Z)
    given = matrices.transpose(scores)
    found = stack(columns, lambda t: Vec(rows, map(F, wide_softmax(given[t].entries, wide))))
    return like(matrices.transpose(found), Z)
