"""softmax(Q Kᵀ) V from coded queries, keys and values: by kernels, or on scalars.

Q, K and V have a row for each distinct token, and row b of ``inputs`` lists the tokens of input b.
"""

import operator
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from flint import arb_mat, fmpq_mat
from numpy.typing import NDArray

from bowsim.algebra.matrices import matmul
from bowsim.attention.softmax import row_softmax
from bowsim.core.dims import Dim
from bowsim.core.folds import total
from bowsim.core.matrices import Mat, stack
from bowsim.core.vectors import Vec
from bowsim.fast.sparse.pool import ZERO, Codes, Pool
from bowsim.numbers.reals import REALS, Real, flint_value


def without_idle_terms(pool: Pool[Any], Q: Codes, K: Codes) -> tuple[Codes, Codes]:
    """Leave out the columns that add exactly 0 to every score. One column always stays."""
    kept = np.asarray(Q.any(axis=0) & K.any(axis=0))
    if pool.not_finite:
        kept |= np.isin(Q, pool.not_finite).any(axis=0) | np.isin(K, pool.not_finite).any(axis=0)
    kept[0] = True
    return (Q, K) if kept.all() else (Q.compress(kept, axis=1), K.compress(kept, axis=1))


def by_kernels(
    pool: Pool[Any], Q: Codes, K: Codes, V: Codes, inputs: NDArray[np.intp], threads: int | None
) -> Codes:
    """Each input's result, flattened to a row."""
    from bowsim.fast.attention import attention  # This loads Numba.

    floats = pool.floats()
    queries, keys, values = (floats[X.T.take(inputs.ravel(), axis=1)] for X in (Q, K, V))
    out = attention(cast(Any, pool.numbers), keys, queries, values, inputs.shape[1], threads)
    return pool.from_floats(out.T).reshape(len(inputs), -1)


def by_scalars(pool: Pool[Any], Q: Codes, K: Codes, V: Codes, inputs: NDArray[np.intp]) -> Codes:
    """Each input's result, flattened to a row. All but the scores is the definition itself."""
    multiply = _real_scores if pool.numbers is REALS else _scores
    results = []
    for tokens in inputs:
        distinct, places = np.unique(tokens, return_inverse=True)
        scores = multiply(pool, Q[distinct], K[distinct])
        weights = row_softmax(_matrix([[row[j] for j in places.tolist()] for row in scores]))
        out = matmul(weights, _matrix(list(map(pool.decode, V[tokens]))))
        results.append(np.stack(list(map(pool.encode, out)))[places].ravel())
    return np.stack(results)


def _matrix(rows: list[list[Any]]) -> Mat[Dim, Dim, Any]:
    columns = Dim(len(rows[0]))
    return stack(Dim(len(rows)), lambda i: Vec(columns, rows[i]))


def _scores(pool: Pool[Any], Q: Codes, K: Codes) -> Iterator[list[Any]]:
    """Q Kᵀ, summed from the left. A term is skipped if it is 0 times a finite value."""
    wild_keys = np.isin(K, pool.not_finite)

    def score(query: Codes, key: Codes) -> Any:
        terms = map(operator.mul, pool.decode(query), pool.decode(key))
        return total(terms) if len(query) else pool.values[ZERO]

    for query in Q:
        needed = ((query != ZERO) & (K != ZERO)) | np.isin(query, pool.not_finite) | wild_keys
        yield [score(query[terms], key[terms]) for key, terms in zip(K, needed, strict=True)]


def _real_scores(pool: Pool[Real], Q: Codes, K: Codes) -> Iterator[list[Real]]:
    """Q Kᵀ: exact if every entry is, and otherwise in balls that hold the true scores."""
    exact = np.array([x.is_exact for x in pool.values])
    kind: Any = fmpq_mat if exact[Q].all() and exact[K].all() else arb_mat
    values = np.fromiter(map(flint_value, pool.values), object, len(pool.values))
    left, right = (kind(*X.shape, values[X.ravel()].tolist()) for X in (Q, K.T))
    return (list(map(Real, row)) for row in (left * right).tolist())
