"""Other libraries, each used as well as we know how to find the best value of a pair.

All work in single precision on one triangle of blocks, so that no pair is computed twice outside
the diagonal blocks. They return only the value, and are not charged for naming the pair.
Each loads its own library, so that a whole command pays for no other.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import safe_sparse_dot


class OutOfTime(Exception):
    """The peer passed its deadline, and at its pace would need ``remaining`` more seconds."""

    def __init__(self, remaining: float) -> None:
        self.remaining = remaining


@dataclass(frozen=True)
class Job:
    """A matrix, an objective, the side of a block, and when to give up, in CPU time."""

    matrix: Any
    cosine: bool
    least: bool
    block: int
    deadline: float

    def rows(self) -> Any:
        """The rows in single precision, of length one for cosine."""
        rows = self.matrix.astype(np.float32)
        return normalize(rows, copy=False) if self.cosine else rows

    def blocks(self, rows: Any, dense: bool) -> list[Any]:
        """The rows in blocks. A column that only one row has is left out of dense blocks."""
        if sparse.issparse(rows) and dense:
            rows = rows[:, np.flatnonzero(np.bincount(rows.indices) > 1)]
        elif not dense:
            rows = sparse.csr_matrix(rows)
        return [rows[start : start + self.block] for start in range(0, rows.shape[0], self.block)]

    def triangle(
        self, blocks: list[Any], left: Callable[[Any], Any], right: Callable[[Any], Any]
    ) -> Iterator[tuple[Any, Any, bool]]:
        """Each pair of blocks once, prepared, and whether they are the same block."""
        start, done, total = time.process_time(), 0, len(blocks) * (len(blocks) + 1) // 2
        for column, block in enumerate(blocks):
            prepared = right(block)
            for row in range(column + 1):
                if done and (now := time.process_time()) > self.deadline:
                    raise OutOfTime((now - start) * (total - done) / done)
                yield left(blocks[row]), prepared, row == column
                done += 1

    def best(self, values: Iterator[Any]) -> float:
        """The best of the blocks' values."""
        return float(min(values) if self.least else max(values))

    def extreme(self, products: Any, diagonal: bool) -> Any:
        """The best of a dense block of products."""
        if diagonal:
            np.fill_diagonal(products, np.inf if self.least else -np.inf)
        return products.min() if self.least else products.max()


def with_sparse_dot_topn(job: Job) -> float:
    """Top-n products, with the best so far as the threshold."""
    from sparse_dot_topn import sp_matmul_topn

    best = 0.0
    for left, right, diagonal in job.triangle(job.blocks(job.rows(), False), _same, _transposed):
        top = sp_matmul_topn(left, right, top_n=1 + diagonal, threshold=best)
        best = max(best, _greatest_entry(top, diagonal))
    return best


def with_scipy(job: Job) -> float:
    """Sparse products."""
    triangle = job.triangle(job.blocks(job.rows(), False), _same, _transposed)
    return max(_greatest_entry(left @ right, diagonal) for left, right, diagonal in triangle)


def with_scikit_learn(job: Job) -> float:
    """Its sparse product with dense output; on dense unit rows, its fused nearest neighbour."""
    dense = not sparse.issparse(job.matrix)

    def value(left: Any, right: Any, diagonal: bool) -> Any:
        if dense and job.cosine and not job.least and not diagonal:
            return 1 - pairwise_distances_argmin_min(left, right.T)[1].min() ** 2 / 2
        return job.extreme(safe_sparse_dot(left, right, dense_output=True), diagonal)

    triangle = job.triangle(job.blocks(job.rows(), dense), _same, _transposed)
    return job.best(value(*blocks) for blocks in triangle)


def with_gemm(job: Job) -> float:
    """BLAS products of dense blocks."""
    triangle = job.triangle(job.blocks(job.rows(), True), _dense, _dense)
    return job.best(job.extreme(left @ right.T, diagonal) for left, right, diagonal in triangle)


def with_faiss(job: Job) -> float:
    """Exact inner-product search, with negated queries for the least."""
    import faiss

    sign = -1 if job.least else 1

    def value(left: Any, right: Any, diagonal: bool) -> Any:
        found, rows = faiss.knn(sign * left, right, 1 + diagonal, faiss.METRIC_INNER_PRODUCT)
        return sign * found[_others(rows, diagonal)].max(initial=-np.inf)

    triangle = job.triangle(job.blocks(job.rows(), True), _dense, _dense)
    return job.best(value(*blocks) for blocks in triangle)


def with_faiss_binary(job: Job) -> float:
    """Exact Hamming search in each class of rows of one weight, where it orders inner products."""
    import faiss

    weights = job.matrix.sum(axis=1, dtype=np.int64)
    order = np.argsort(weights)
    weights, codes = weights[order], np.packbits(job.matrix, axis=1)[order]
    queries = ~codes if job.least else codes
    values = []
    for weight, start, count in zip(*np.unique(weights, True, False, True), strict=True):
        end = start + count
        for first, last, diagonal in ((0, start, False), (start, end, True)):
            if last > first and count > diagonal:
                found, rows = faiss.knn_hamming(queries[first:last], codes[start:end], 1 + diagonal)
                distances = 8 * codes.shape[1] - found if job.least else found
                inner = (weights[first:last, None] + weight - distances) / 2
                scores = (
                    inner / np.sqrt(weights[first:last, None] * weight) if job.cosine else inner
                )
                values.append(job.extreme(scores[_others(rows, diagonal)], False))
    return job.best(iter(values))


def _others(rows: Any, diagonal: bool) -> Any:
    """Which neighbours exist and are not the query itself."""
    return (rows >= 0) & (rows != (np.arange(len(rows))[:, None] if diagonal else -1))


def _greatest_entry(products: Any, diagonal: bool) -> float:
    values = products.data
    if diagonal:
        rows = np.repeat(np.arange(products.shape[0]), np.diff(products.indptr))
        values = values[rows != products.indices]
    return float(values.max(initial=0))


def _same(block: Any) -> Any:
    return block


def _transposed(block: Any) -> Any:
    return block.T.tocsr() if sparse.issparse(block) else block.T


def _dense(block: Any) -> Any:
    return block.toarray() if sparse.issparse(block) else block


Peer = Callable[[Job], float]

# Each peer with the sides of block to try.
ON_TEXT: dict[str, tuple[Peer, list[int]]] = {
    "sparse_dot_topn": (with_sparse_dot_topn, [1000, 2000, 4000]),
    "SciPy": (with_scipy, [1000]),
    "scikit-learn": (with_scikit_learn, [500, 1000, 2000]),
    "GEMM": (with_gemm, [1000]),
    "faiss": (with_faiss, [1000]),
}
ON_DENSE: dict[str, tuple[Peer, list[int]]] = {
    "faiss binary": (with_faiss_binary, [0]),
    "GEMM": (with_gemm, [500, 1000, 2000]),
    "faiss": (with_faiss, [2000]),
    "scikit-learn": (with_scikit_learn, [1000]),
    "sparse_dot_topn": (with_sparse_dot_topn, [500]),
    "SciPy": (with_scipy, [500]),
}
