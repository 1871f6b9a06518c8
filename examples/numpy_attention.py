"""Two NumPy attention maps against the definition. One sums its softmax along the wrong axis."""

import numpy as np
from numpy.typing import NDArray

from bowsim.testing import attention_suite

Array = NDArray[np.float64]


def attention(X: Array, Q: Array, K: Array, V: Array) -> Array:
    scores = X @ Q @ (X @ K).T
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True) @ X @ V)


def faulty(X: Array, Q: Array, K: Array, V: Array) -> Array:
    scores = X @ Q @ (X @ K).T
    weights = np.exp(scores - scores.max(axis=0, keepdims=True))
    return np.asarray(weights / weights.sum(axis=0, keepdims=True) @ X @ V)


if __name__ == "__main__":
    print(attention_suite(attention).check())
    print(attention_suite(faulty).check().failures[0])
