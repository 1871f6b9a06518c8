"""The paper's floating-point transformer as a stack of layers."""

from functools import cache
from typing import Any

from bowsim.algebra.vectors import zeros
from bowsim.core.dims import One, Prod
from bowsim.core.matrices import Mat, storage_of
from bowsim.core.scalars import Numbers
from bowsim.core.variables import DIn, DOut, S
from bowsim.core.vectors import Vec
from bowsim.floats.network import FeedForward, FloatTransformer, Head, SelfAttention
from bowsim.floats.weights import once
from bowsim.network.accumulators import LeftToRight
from bowsim.network.attention import Mask, MultiHeadAttention
from bowsim.network.layers import Layer, Linear, Named, Parallel, Rectifier, Residual, stacked


def as_stack(
    model: FloatTransformer[DIn, Any, Any, Any, Any, DOut, S],
    accumulate: Numbers[Any] | None = None,
) -> Layer[DIn, DOut, S]:
    """The layers that compute ``model.apply``, with its tokens as a list.

    With ``accumulate``, each dot product, and softmax's sum and division, is done in that system
    and then rounded once. Biases, residuals and the sum over heads stay in the model's.
    """
    numbers = model.W_in.numbers
    sums, no_bias = LeftToRight(numbers, accumulate or numbers), cache(zeros)

    def linear(W: Mat[Any, Any, S], b: Vec[Any, S] | None = None) -> Layer[Any, Any, S]:
        return Linear(W, no_bias(W.rows, numbers) if b is None else b, sums, late_bias=True)

    @once
    def head(part: Head[Any, Any, S]) -> Layer[Any, Any, S]:
        rows = Prod(One(), part.WQ.rows)
        Q, K, V = (
            linear(Mat(rows, W.columns, numbers, storage_of(W)))
            for W in (part.WQ, part.WK, part.WV)
        )
        options = sums, sums.sums(1), numbers, sums.sums, Mask()
        return stacked(MultiHeadAttention(rows.a, rows.b, Q, K, V, *options), linear(part.WO))

    @once
    def attention(part: SelfAttention[Any, Any, Any, S]) -> Layer[Any, Any, S]:
        return Residual(Parallel(Vec(part.heads.dim, map(head, part.heads))))

    @once
    def feed_forward(part: FeedForward[Any, Any, S]) -> Layer[Any, Any, S]:
        relu = Rectifier(part.W1.rows, numbers)
        return Residual(stacked(linear(part.W1, part.b1), relu, linear(part.W2, part.b2)))

    layers = [Named("embedding", linear(model.W_in, model.b_in))]
    for b, block in enumerate(model.blocks):
        layers.append(Named(f"blocks[{b}].attention", attention(block.attention)))
        layers.append(Named(f"blocks[{b}].feed_forward", feed_forward(block.feed_forward)))
    return stacked(*layers, Named("output", linear(model.W_out, model.b_out)))
