"""One attention unit. Tokens are rows; there is no scaling and no mask."""

from dataclasses import dataclass
from typing import Generic

from bowsim.algebra.matrices import matmul, transpose
from bowsim.attention.softmax import row_softmax
from bowsim.core.definition import definition
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.variables import DIn, DOut, M, N, S


@definition(source="Blueprint: Definition 35")
@dataclass(frozen=True)
class Attention(Generic[DIn, M, DOut, S]):
    """The query, key and value matrices of an attention map."""

    Q: Mat[DIn, M, S]
    K: Mat[DIn, M, S]
    V: Mat[DIn, DOut, S]

    def scores(self, X: Mat[N, DIn, S]) -> Mat[N, N, S]:
        """X Q Kᵀ Xᵀ: entry (i, j) is the inner product of query i and key j."""
        return matmul(matmul(X, self.Q), transpose(matmul(X, self.K)))

    @definition(source="Blueprint: Definition 35")
    def __call__(self, X: Mat[N, DIn, S]) -> Mat[N, DOut, S]:
        """softmax(X Q Kᵀ Xᵀ) X V. The formula is the standard reading of the source's prose."""
        return matmul(row_softmax(self.scores(X)), matmul(X, self.V))


@definition(source="Blueprint: attention family")
def attention_family(
    d_in: DIn, m: M, d_out: DOut, numbers: Numbers[S]
) -> type[Attention[DIn, M, DOut, S]]:
    """The type of all attention maps of these dimensions."""
    return Attention
