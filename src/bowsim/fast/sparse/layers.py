"""MLPs and sparse matrices as steps on coded arrays, one input a row.

A step rounds each weight once into the number system of the pool that it is given.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np

from bowsim.attention.gates import Constant, Identity, Normalize, Ramp, Scale, SquaredNorm
from bowsim.attention.layers import Affine, Concatenate, Kronecker, Maximum, ReLU, Select
from bowsim.attention.mlp import MLP, Compose
from bowsim.core.matrices import Mat
from bowsim.core.scalars import maximum, relu, sqrt
from bowsim.core.vectors import Vec
from bowsim.fast.sparse.pool import ZERO, Codes, Pool

Step: TypeAlias = Callable[[Pool[Any], Codes], Codes]


def mlp_step(layer: MLP[Any, Any, Any]) -> Step:
    """``layer.apply`` on each row. A layer that is not the library's own runs as it is written."""
    if type(layer) in _STEPS:
        return _STEPS[type(layer)](layer)
    return lambda pool, X: np.stack(
        [pool.encode(layer.apply(Vec(layer.inputs, pool.decode(row)))) for row in X]
    )


def product_step(W: Mat[Any, Any, Any]) -> Step:
    """X ↦ X W, in time that grows with the nonzero weights. Each entry is summed from the left."""
    entries = sorted(W.nonzeros(), key=operator.itemgetter(1))
    sources, targets = (np.array([entry[k] for entry in entries], np.intp) for k in (0, 1))
    weights = _constants(W.numbers, (entry[2] for entry in entries))
    # Round r adds the r-th term of every column that has so many.
    rank = np.arange(len(targets)) - np.searchsorted(targets, targets)
    rounds = np.split(np.argsort(rank, kind="stable"), np.cumsum(np.bincount(rank))[:-1])

    def step(pool: Pool[Any], X: Codes) -> Codes:
        held = weights(pool)
        out = np.full((len(X), W.columns.size), ZERO, np.int32)
        for r, chosen in enumerate(rounds):
            terms = pool.multiply(X.take(sources[chosen], axis=1), held[chosen])
            if len(chosen) == W.columns.size:
                out = pool.add(out, terms) if r else terms
            else:
                out[:, targets[chosen]] = pool.add(out[:, targets[chosen]], terms)
        if pool.not_finite and (wild := np.isin(X, pool.not_finite)).any():
            # 0 · ∞ is NaN, so a column is NaN unless it has a weight for each such entry.
            unmet = np.repeat(wild.sum(axis=1, keepdims=True), W.columns.size, axis=1)
            for chosen in rounds:
                unmet[:, targets[chosen]] -= wild[:, sources[chosen]]
            out[unmet > 0] = pool.encode([pool.numbers("nan")])[0]
        return out

    return step


def _constants(numbers: Any, scalars: Iterable[Any]) -> Callable[[Pool[Any]], Codes]:
    own = Pool(numbers)
    places = own.encode(scalars)
    return lambda pool: pool.encode(map(pool.numbers, own.values)).take(places)


def _affine(layer: Affine[Any, Any, Any]) -> Step:
    product, bias = product_step(layer.W), _constants(layer.W.numbers, layer.bias)
    return lambda pool, X: pool.add(product(pool, X), bias(pool))


def _constant(layer: Constant[Any, Any, Any]) -> Step:
    value = _constants(layer.value.numbers, layer.value)
    return lambda pool, X: np.tile(value(pool), (len(X), 1))


def _select(layer: Select[Any, Any, Any]) -> Step:
    sources = np.array(layer.sources.to_list())
    return lambda pool, X: X.take(sources, axis=1)


def _ramp(layer: Ramp[Any, Any]) -> Step:
    def step(pool: Pool[Any], X: Codes) -> Codes:
        start, slope = pool.numbers(layer.start), pool.numbers(layer.slope)
        return pool.map(lambda x: 1 - relu(1 - relu((x - start) * slope)), X)

    return step


def _squared_norm(pool: Pool[Any], X: Codes) -> Codes:
    return pool.fold(operator.add, pool.map(lambda x: x * x, X))


def _normalize(pool: Pool[Any], X: Codes) -> Codes:
    lengths = pool.map(lambda x: sqrt(maximum(x, pool.numbers(1))), _squared_norm(pool, X))
    return pool.combine(operator.truediv, X, lengths)


def _compose(layer: Compose[Any, Any, Any, Any]) -> Step:
    first, second = mlp_step(layer.first), mlp_step(layer.second)
    return lambda pool, X: second(pool, first(pool, X))


def _concatenate(layer: Concatenate[Any, Any, Any, Any]) -> Step:
    left, right = mlp_step(layer.left), mlp_step(layer.right)
    return lambda pool, X: np.hstack([left(pool, X), right(pool, X)])


def _kronecker(layer: Kronecker[Any, Any, Any, Any]) -> Step:
    left, right = mlp_step(layer.left), mlp_step(layer.right)

    def step(pool: Pool[Any], X: Codes) -> Codes:
        products = pool.multiply(left(pool, X)[:, :, None], right(pool, X)[:, None, :])
        return products.reshape(len(X), -1)

    return step


def _scale(layer: Scale[Any, Any, Any]) -> Step:
    factor, scaled = mlp_step(layer.factor), mlp_step(layer.scaled)
    return lambda pool, X: pool.multiply(factor(pool, X), scaled(pool, X))


_STEPS: dict[type, Callable[[Any], Step]] = {
    Affine: _affine,
    Compose: _compose,
    Concatenate: _concatenate,
    Constant: _constant,
    Identity: lambda _: lambda pool, X: X,
    Kronecker: _kronecker,
    Maximum: lambda _: lambda pool, X: pool.fold(maximum, X),
    Normalize: lambda _: _normalize,
    Ramp: _ramp,
    ReLU: lambda _: lambda pool, X: pool.map(relu, X),
    Scale: _scale,
    Select: _select,
    SquaredNorm: lambda _: _squared_norm,
}
