"""A transformer's weights as data: listing them by name, and moving them between number systems."""

from collections.abc import Iterator
from typing import Any, TypeAlias, TypeVar

import numpy as np

from bowsim.core.matrices import Mat, storage_of
from bowsim.core.scalars import Numbers, Scalar
from bowsim.core.storage import ArrayStorage
from bowsim.core.variables import D, DIn, DOut, M, N, S
from bowsim.core.vectors import Vec
from bowsim.floats.network import Block, FeedForward, FloatTransformer, Head, SelfAttention
from bowsim.floats.variables import H, R
from bowsim.numbers.formats import Float

_Other = TypeVar("_Other", bound=Scalar)

Model: TypeAlias = FloatTransformer[Any, Any, Any, Any, Any, Any, S]
"""A transformer whose sizes are known only at run time."""


def named_weights(model: Model[S]) -> Iterator[tuple[str, Mat[Any, Any, S] | Vec[Any, S]]]:
    """Every matrix and bias in the order of use, with its path in a model file."""
    yield from (("W_in", model.W_in), ("b_in", model.b_in))
    for b, block in enumerate(model.blocks):
        for k, head in enumerate(block.attention.heads):
            for name in ("WK", "WQ", "WV", "WO"):
                yield f"blocks[{b}].heads[{k}].{name}", getattr(head, name)
        for name in ("W1", "b1", "W2", "b2"):
            yield f"blocks[{b}].{name}", getattr(block.feed_forward, name)
    yield from (("W_out", model.W_out), ("b_out", model.b_out))


def extreme_weights(weights: Mat[Any, Any, Float] | Vec[Any, Float]) -> list[Float]:
    """Some of the weights, among them the greatest in size (or NaN) and the least that is not 0."""
    if isinstance(weights, Vec):
        return weights.to_list()
    held = storage_of(weights)
    if not isinstance(held, ArrayStorage):
        return [x for _, _, x in weights.nonzeros()]
    values = held.array[held.array != 0]
    places = (np.abs(values).argmax(), np.abs(values).argmin()) if values.size else ()
    return [weights.numbers(values[place]) for place in places]


def convert_model(
    model: FloatTransformer[DIn, D, H, M, R, DOut, S], numbers: Numbers[_Other]
) -> FloatTransformer[DIn, D, H, M, R, DOut, _Other]:
    """The same transformer in another number system, each weight rounded once."""

    def bias(b: Vec[N, S]) -> Vec[N, _Other]:
        return Vec(b.dim, map(numbers, b))

    def head(old: Head[D, M, S]) -> Head[D, M, _Other]:
        return Head(old.WK.to(numbers), old.WQ.to(numbers), old.WV.to(numbers), old.WO.to(numbers))

    def block(old: Block[D, H, M, R, S]) -> Block[D, H, M, R, _Other]:
        heads, layer = old.attention.heads, old.feed_forward
        return Block(
            SelfAttention(Vec(heads.dim, map(head, heads))),
            FeedForward(layer.W1.to(numbers), bias(layer.b1), layer.W2.to(numbers), bias(layer.b2)),
        )

    return FloatTransformer(
        model.W_in.to(numbers),
        bias(model.b_in),
        tuple(map(block, model.blocks)),
        model.W_out.to(numbers),
        bias(model.b_out),
    )
