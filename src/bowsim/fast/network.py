"""The floating-point transformer on arrays. Inputs of one length go through it side by side."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from bowsim.fast.weights import Array, Weights, as_weights, height, is_zero
from bowsim.floats.network import Block, Head
from bowsim.floats.weights import Model

if TYPE_CHECKING:
    from bowsim.fast.arithmetic import Arithmetic

Part = TypeVar("Part")
Converted = TypeVar("Converted")

_ENTRIES = 1 << 20  # Inputs are taken together until the widest layer has this many entries.


class _Head(NamedTuple):
    WK: Weights
    WQ: Weights
    WV: Weights
    WO: Weights


class _Block(NamedTuple):
    heads: list[_Head]
    busy_heads: list[_Head]  # Those with a weight that is not zero.
    W1: Weights
    b1: Array
    W2: Weights
    b2: Array


class Network:
    """A model's weights, converted for the kernels. A part that recurs is converted once."""

    def __init__(self, model: Model[Any]) -> None:
        done: dict[int, Any] = {}

        def once(convert: Callable[[Part], Converted]) -> Callable[[Part], Converted]:
            def remembered(part: Part) -> Any:
                if id(part) not in done:
                    done[id(part)] = convert(part)
                return done[id(part)]

            return remembered

        weights, bias = once(as_weights), once(lambda b: np.asarray(b, np.float64))

        @once
        def head(part: Head[Any, Any, Any]) -> tuple[_Head, bool]:
            converted = _Head(*map(weights, (part.WK, part.WQ, part.WV, part.WO)))
            return converted, not all(map(is_zero, converted))

        @once
        def block(part: Block[Any, Any, Any, Any, Any]) -> _Block:
            heads, layer = list(map(head, part.attention.heads)), part.feed_forward
            return _Block(
                [converted for converted, _ in heads],
                [converted for converted, busy in heads if busy],
                *(weights(layer.W1), bias(layer.b1), weights(layer.W2), bias(layer.b2)),
            )

        self._first = weights(model.W_in), bias(model.b_in)
        self._blocks = list(map(block, model.blocks))
        self._last = weights(model.W_out), bias(model.b_out)
        inner = [height(W) for b in self._blocks[:1] for W in (b.W1, b.heads[0].WK)]
        self._widest = max(*model.W_in.shape, *model.W_out.shape, *inner)

    def inputs_at_once(self, n: int) -> int:
        """How many inputs of n tokens to put side by side."""
        return max(1, _ENTRIES // (self._widest * n))

    def streams(self, arithmetic: Arithmetic, X: Array, n: int) -> Iterator[Array]:
        """The stream after the embedding, after each layer, and the output."""
        product, finish = arithmetic.wide_product, arithmetic.finish
        may_skip = arithmetic.zero_heads_do_nothing(n)
        yield (X := finish(product(self._first[0], X), self._first[1]))
        for block in self._blocks:
            heads = block.heads
            if may_skip and len(block.busy_heads) < len(heads) and np.isfinite(X).all():
                heads = block.busy_heads
            yield (X := _attend(arithmetic, heads, X, n))
            hidden = finish(product(block.W1, X), block.b1, relu=True)
            yield (X := finish(product(block.W2, hidden), block.b2, residual=X))
        yield finish(product(self._last[0], X), self._last[1])


def _attend(arithmetic: Arithmetic, heads: list[_Head], X: Array, n: int) -> Array:
    total = None
    for head in heads:
        K, Q, V = (arithmetic.product(W, X) for W in head[:3])
        Y = arithmetic.product(head.WO, arithmetic.attention(K, Q, V, n))
        total = Y if total is None else arithmetic.finish(Y, residual=total)
    return X if total is None else arithmetic.finish(total, residual=X)


_NETWORKS: dict[int, Network] = {}


def network_of(model: Model[Any]) -> Network:
    """The model's network, kept for as long as the model lives."""
    if id(model) not in _NETWORKS:
        _NETWORKS[id(model)] = Network(model)
        weakref.finalize(model, _NETWORKS.pop, id(model), None)
    return _NETWORKS[id(model)]
