"""What accumulating in a wider format means, and what counts as an overflow or an underflow.

This is the plain reference for both, one exact operation at a time. With no wider format, it
computes what the definitions in ``bowsim.floats`` do.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from operator import add, mul, sub, truediv
from typing import Any, TypeAlias

from bowsim.algebra.matrices import transpose
from bowsim.core.folds import largest
from bowsim.core.matrices import Mat, mat, stack
from bowsim.core.vectors import Vec
from bowsim.floats.network import Head
from bowsim.floats.weights import Model
from bowsim.numbers.formats import Float, FloatFormat, Overflow

Matrix: TypeAlias = Mat[Any, Any, Float]


class Audit:
    """Arithmetic in ``format``, with sums of products kept in ``wide``, that counts its losses.

    An operation on finite values *overflows* if its rounded result is beyond the largest value,
    and *underflows* if its exact result is not zero but its rounded result is.
    """

    def __init__(self, format: FloatFormat, wide: FloatFormat | None = None) -> None:
        self.format, self.wide = format, wide or format
        self.overflows = self.underflows = 0

    def matmul(self, X: Matrix, Y: Matrix) -> Matrix:
        """Multiply and sum in the wide format, and round each entry once to the narrow one."""
        rows, columns = X.to(self.wide), transpose(Y).to(self.wide)

        def entry(i: int, j: int) -> Float:
            terms = (self._do(mul, x, y) for x, y in zip(rows[i], columns[j], strict=True))
            return self._narrow(self._total(terms))

        return mat(X.rows, Y.columns, entry)

    def softmax(self, Z: Matrix) -> Matrix:
        """Eq. 7 on each column, with the sum and the division in the wide format."""

        def one(x: Vec[Any, Float]) -> Vec[Any, Float]:
            peak = largest(x)
            terms = [self.wide(self._exp(self._do(sub, value, peak))) for value in x]
            mass = self._total(terms)
            return Vec(x.dim, (self._narrow(self._do(truediv, term, mass)) for term in terms))

        columns = transpose(Z)
        return transpose(stack(Z.columns, lambda t: one(columns[t])))

    def streams(self, model: Model[Float], X: Matrix) -> Iterator[Matrix]:
        """Eq. 9, layer by layer. Biases, residuals and the sum over heads are added narrow."""
        yield (X := self._affine(model.W_in, model.b_in, X))
        for block in model.blocks:
            heads = [self._head(head, X) for head in block.attention.heads]
            yield (X := self._add(X, reduce(self._add, heads)))
            layer = block.feed_forward
            hidden = _relu(self._affine(layer.W1, layer.b1, X))
            yield (X := self._add(X, self._affine(layer.W2, layer.b2, hidden)))
        yield self._affine(model.W_out, model.b_out, X)

    def _head(self, head: Head[Any, Any, Float], X: Matrix) -> Matrix:
        K, Q, V = (self.matmul(W, X) for W in (head.WK, head.WQ, head.WV))
        return self.matmul(head.WO, self.matmul(V, self.softmax(self.matmul(transpose(K), Q))))

    def _affine(self, W: Matrix, b: Vec[Any, Float], X: Matrix) -> Matrix:
        return self._add(self.matmul(W, X), mat(W.rows, X.columns, lambda i, _: b[i]))

    def _add(self, X: Matrix, Y: Matrix) -> Matrix:
        return mat(X.rows, X.columns, lambda i, j: self._do(add, X[i][j], Y[i][j]))

    def _total(self, terms: Iterable[Float]) -> Float:
        return reduce(lambda x, y: self._do(add, x, y), terms)

    def _do(self, operation: Callable[[Float, Float], Float], x: Float, y: Float) -> Float:
        result = operation(x, y)
        if x.is_finite and y.is_finite:
            self.overflows += _overflowed(result, lambda roomy: operation(roomy(x), roomy(y)))
            self.underflows += operation in (mul, truediv) and bool(x and y and not result)
        return result

    def _narrow(self, x: Float) -> Float:
        result = self.format(x)
        if x.is_finite:
            self.overflows += _overflowed(result, lambda roomy: roomy(x))
            self.underflows += bool(x and not result)
        return result

    def _exp(self, x: Float) -> Float:
        result = x.exp()
        self.underflows += x.is_finite and not result
        return result


def _relu(Z: Matrix) -> Matrix:
    return mat(Z.rows, Z.columns, lambda i, j: Z[i][j].relu())


def _overflowed(result: Float, again: Callable[[FloatFormat], Float]) -> bool:
    """Saturation leaves no sign of an overflow, so such a result is computed again with room."""
    format = result.numbers
    if format.overflow is Overflow.SATURATE and abs(result) == format.largest:
        return again(FloatFormat(format.p, format.q + 1)) != result
    return not result.is_finite
