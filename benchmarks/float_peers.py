"""The rounded product and attention in other simulators, in every way that they offer.

A peer is a function from a format and float64 operands to a job. Only the job is timed, so the
operands are in the peer's own representation by then. Its result is read with ``numpy.asarray``.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import apytypes
import gfloat
import ml_dtypes
import numpy as np

from bowsim.numbers.formats import FloatFormat

apytypes.reset_thread_pool(1)


@dataclass
class Peer:
    """One way to use one library. ``round`` follows every operation on its arrays."""

    library: str
    method: str
    convert: Callable[[Any], Any]
    exp: Callable[[Any], Any]
    round: Callable[[Any], Any] = lambda x: x
    matmul: Callable[[Any, Any], Any] | None = None
    column_sums: Callable[[Any], Any] | None = None

    def product(self, A: Any, B: Any) -> Any:
        """A ⊗ B: the library's own product, or else one outer product after another."""
        if self.matmul:
            return self.matmul(A, B)
        total = self.round(A[:, :1] * B[:1])
        for k in range(1, A.shape[1]):
            total = self.round(total + self.round(A[:, k : k + 1] * B[k : k + 1]))
        return total

    def attention(self, K: Any, Q: Any, V: Any) -> Any:
        """V ⊗ σ(Kᵀ ⊗ Q)."""
        scores = self.product(K.T, Q)
        terms = self.exp(self.round(scores - scores.max(0)))
        if self.column_sums:
            total = self.column_sums(terms)
        else:
            total = terms[0]
            for row in terms[1:]:
                total = self.round(total + row)
        return self.product(V, self.round(terms / total))


def peers(F: FloatFormat) -> Iterator[Peer]:
    """Every peer, for one format. exp goes through float64, which rounds correctly here."""
    dtype = np.float16 if F.name == "float16" else getattr(ml_dtypes, F.name)

    def cast(x: Any) -> Any:
        return x.astype(dtype)

    def through(x: Any) -> Any:
        return x.astype(dtype).astype(np.float32)

    def exp(x: Any) -> Any:
        return np.exp(x.astype(np.float64))

    # ml_dtypes' own `@` sums in float32, which is another computation.
    yield Peer("ml_dtypes", "its arithmetic", cast, lambda x: cast(exp(x)))
    yield Peer("ml_dtypes", "float32 and casts", through, lambda x: through(exp(x)), through)

    apy = partial(apytypes.APyFloatArray.from_array, exp_bits=F.q, man_bits=F.p)
    for method, matmul in (("its product", lambda A, B: A @ B), ("outer products", None)):
        yield Peer(
            "APyTypes",
            method,
            apy,
            lambda x: apy(np.exp(x.to_numpy())),
            matmul=matmul,
            column_sums=lambda x: x.sum(0),
        )

    info = gfloat.FormatInfo(
        F.name,
        F.width,
        F.p + 1,
        bias=1 - F.emin,
        is_signed=True,
        domain=gfloat.Domain.Extended,
        has_nz=True,
        num_high_nans=2**F.p - 1,
        has_subnormals=True,
        is_twos_complement=False,
    )
    rounded = partial(gfloat.round_ndarray, info)
    yield Peer("gfloat", "round_ndarray", rounded, lambda x: rounded(exp(x)), rounded)
