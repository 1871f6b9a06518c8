"""``Transformer`` and ``SentinelTransformer``, fast."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bowsim.attention.attention import Attention
from bowsim.attention.sentinel import SentinelTransformer
from bowsim.attention.transformer import Transformer
from bowsim.core.dims import Succ
from bowsim.core.errors import ArgumentError
from bowsim.core.matrices import Mat, storage_of
from bowsim.core.storage import SparseStorage
from bowsim.core.variables import D, DIn, DOut, M, N, S
from bowsim.fast.choice import SOFTMAX_WORK, Method, refines, use_kernel
from bowsim.fast.sparse import attention
from bowsim.fast.sparse.layers import mlp_step, product_step
from bowsim.fast.sparse.pool import ONE, ZERO, Codes, Pool

_BLOCK_ENTRIES = 1 << 17  # The features of a block of rows stay in the cache.


class Evaluator:
    """A transformer's weights, read once. It runs in the number system of the pool it is given."""

    def __init__(self, model: Transformer[Any, Any, Any, Any, Any, Any]) -> None:
        unit = model.attention
        self._features, self._terms = unit.Q.shape
        self._phi1, self._phi2 = mlp_step(model.phi1), mlp_step(model.phi2)
        self._projections = [product_step(W) for W in (unit.Q, unit.K, unit.V)]

    def outputs(
        self, pool: Pool[S], inputs: Codes, method: Method = "auto", threads: int | None = None
    ) -> list[S]:
        """The transformer's value on each of a stack of matrices."""
        attended = self.attend(pool, inputs, method, threads)
        return pool.decode(self._phi2(pool, attended)[:, 0])

    def attend(
        self, pool: Pool[S], inputs: Codes, method: Method = "auto", threads: int | None = None
    ) -> Codes:
        """What φ₂ is given: for each matrix, its attention output as one row."""
        count, n, d = inputs.shape
        work = count * n * n * (self._terms + SOFTMAX_WORK)
        by_kernels = use_kernel(pool.numbers, None, work, method, threads)
        rows, places = _distinct_rows(inputs.reshape(-1, d))
        Q, K, V = self._project(pool, rows)
        Q, K = attention.without_idle_terms(pool, Q, K)
        if not by_kernels:
            return attention.by_scalars(pool, Q, K, V, places.reshape(count, n))
        return attention.by_kernels(pool, Q, K, V, places.reshape(count, n), threads)

    def _project(self, pool: Pool[Any], rows: Codes) -> list[Codes]:
        step = max(1, _BLOCK_ENTRIES // self._features)
        features = (self._phi1(pool, rows[i : i + step]) for i in range(0, len(rows), step))
        blocks = [[project(pool, X) for project in self._projections] for X in features]
        return [np.vstack(parts) for parts in zip(*blocks, strict=True)]


@refines(Transformer.__call__)
def evaluate(
    model: Transformer[N, D, DIn, M, DOut, S],
    E: Mat[N, D, S],
    *,
    method: Method = "auto",
    threads: int | None = None,
) -> S:
    """``model(E)``: the same bits, or on certified reals a ball around the same number."""
    if not isinstance(model, Transformer):
        raise ArgumentError(f"expected a Transformer, not {model!r:.60}")
    if method == "definition" or not _fits(model, E, 0):
        return model(E)  # If something is wrong, the definition says what.
    pool = Pool(E.numbers)
    return Evaluator(model).outputs(pool, encode_matrix(pool, E)[None], method, threads)[0]


@refines(SentinelTransformer.answer)
def answer(
    model: SentinelTransformer[N, D, DIn, M, DOut, S],
    E: Mat[N, D, S],
    *,
    method: Method = "auto",
    threads: int | None = None,
) -> S:
    """``model.answer(E)``: the same bits, or on certified reals a ball around the same number."""
    if not isinstance(model, SentinelTransformer):
        raise ArgumentError(f"expected a SentinelTransformer, not {model!r:.60}")
    inner: Transformer[Succ[N], D, DIn, M, DOut, S] = model.transformer
    if method == "definition" or type(model) is not SentinelTransformer or not _fits(inner, E, 1):
        return model.answer(E)  # If something is wrong, the definition says what.
    pool = Pool(E.numbers)
    rows = np.vstack([encode_matrix(pool, E), pool.encode(model.sentinel)])
    return Evaluator(inner).outputs(pool, rows[None], method, threads)[0]


def encode_matrix(pool: Pool[S], E: Mat[Any, Any, S]) -> Codes:
    """The codes of a matrix's entries."""
    held = storage_of(E)
    if not isinstance(held, SparseStorage):
        return np.stack(list(map(pool.encode, E)))
    codes = np.full(E.shape, ZERO, np.int32)
    rows = np.repeat(np.arange(len(E)), np.diff(held.indptr))
    codes[rows, held.indices] = ONE if held.values is None else pool.encode(held.values)
    return codes


def _fits(model: Transformer[Any, Any, Any, Any, Any, Any], E: object, extra_rows: int) -> bool:
    """Whether E is an input, and no subclass has changed what the model means."""
    return (
        (type(model), type(model.attention)) == (Transformer, Attention)
        and isinstance(E, Mat)
        and E.shape == (model.rows.size - extra_rows, model.phi1.inputs.size)
        and E.numbers == model.attention.Q.numbers
    )


def _distinct_rows(rows: Codes) -> tuple[Codes, NDArray[np.intp]]:
    whole = np.ascontiguousarray(rows).view(np.dtype((np.void, rows.itemsize * rows.shape[1])))
    _, firsts, places = np.unique(whole.ravel(), return_index=True, return_inverse=True)
    return rows[firsts], places
