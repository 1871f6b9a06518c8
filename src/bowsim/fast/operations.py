"""The matrix product and softmax, by a kernel or by the definition: the bits are the same."""

from typing import TYPE_CHECKING, Any, cast

from bowsim.algebra import matrices
from bowsim.core.matrices import Mat
from bowsim.core.variables import A, B, M, N, S
from bowsim.fast.audit import Audit
from bowsim.fast.choice import Method, refines, use_kernel
from bowsim.fast.weights import as_array, as_matrix, as_weights
from bowsim.floats.network import column_softmax
from bowsim.numbers.formats import FloatFormat

if TYPE_CHECKING:
    from bowsim.fast.arithmetic import Arithmetic

SOFTMAX_WORK = 10
"""An entry of a softmax takes the definition about as long as this many multiplications."""


def load_kernels(
    numbers: Any, accumulate: FloatFormat | None, threads: int | None, count: bool = False
) -> "Arithmetic":
    """The kernels of a format. Numba is first imported here."""
    from bowsim.fast.arithmetic import Arithmetic

    return Arithmetic(numbers, accumulate, count, threads)


def is_matrix(X: object, height: int | None = None, numbers: object = None) -> bool:
    """Whether X is a matrix, and has this height and number system if they are given."""
    return isinstance(X, Mat) and (height is None or (X.rows.size, X.numbers) == (height, numbers))


@refines(matrices.matmul)
def matmul(
    X: Mat[N, A, S],
    Y: Mat[A, B, S],
    *,
    accumulate: FloatFormat | None = None,
    method: Method = "auto",
    threads: int | None = None,
) -> Mat[N, B, S]:
    """X ⊗ Y, each term rounded and each entry summed from the left.

    With ``accumulate``, terms and sums are rounded to that format, and each entry once to X's.
    """
    if not (is_matrix(X) and is_matrix(Y, X.columns.size, X.numbers)):
        return matrices.matmul(X, Y)  # The definition says what is wrong.
    work = X.rows.size * X.columns.size * Y.columns.size
    if use_kernel(X.numbers, accumulate, work, method, threads):
        product = load_kernels(X.numbers, accumulate, threads).product(as_weights(X), as_array(Y))
        return as_matrix(X.rows, Y.columns, X.numbers, product)
    if accumulate is None:
        return matrices.matmul(X, Y)
    audit: Any = Audit(cast(FloatFormat, X.numbers), accumulate)
    return cast(Mat[N, B, S], audit.matmul(X, Y))


@refines(column_softmax)
def softmax(
    Z: Mat[M, N, S],
    *,
    accumulate: FloatFormat | None = None,
    method: Method = "auto",
    threads: int | None = None,
) -> Mat[M, N, S]:
    """σ(Z): the softmax of each column, after its maximum is subtracted.

    With ``accumulate``, the sum and the division are done in that format.
    """
    if not is_matrix(Z):
        return column_softmax(Z)  # The definition says what is wrong.
    work = SOFTMAX_WORK * Z.rows.size * Z.columns.size
    if use_kernel(Z.numbers, accumulate, work, method, threads):
        weights = load_kernels(Z.numbers, accumulate, threads).softmax(Z.to_numpy())
        return as_matrix(Z.rows, Z.columns, Z.numbers, weights)
    if accumulate is None:
        return column_softmax(Z)
    audit: Any = Audit(cast(FloatFormat, Z.numbers), accumulate)
    return cast(Mat[M, N, S], audit.softmax(Z))
