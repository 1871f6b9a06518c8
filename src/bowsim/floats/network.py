"""The transformer of "On the Expressive Power of Floating-Point Transformers", §2.3.

Tokens are columns. No law of arithmetic is assumed, and every sum runs from left to right. In a
float format this is the paper's floating-point transformer; on reals it is its real transformer.
"""

from dataclasses import dataclass
from typing import Generic

from bowsim.algebra.matrices import column, matadd, matmul, transpose
from bowsim.attention.softmax import stable_softmax
from bowsim.core.definition import definition
from bowsim.core.folds import fold, total
from bowsim.core.matrices import Mat, mat, stack
from bowsim.core.scalars import relu
from bowsim.core.variables import D, DIn, DOut, M, N, S
from bowsim.core.vectors import Vec, vec
from bowsim.floats.variables import H, R


@definition(source="Floating-point paper: Definition 3")
def affine(W: Mat[M, D, S], b: Vec[M, S], X: Mat[D, N, S]) -> Mat[M, N, S]:
    """W ⊗ X ⊕ b1ᵀ. The bias is added last."""
    WX = matmul(W, X)
    return mat(W.rows, X.columns, lambda i, t: WX[i][t] + b[i])


@definition(source="Floating-point paper: Equation 1; Equation 7")
def column_softmax(Z: Mat[M, N, S]) -> Mat[M, N, S]:
    """σ(Z): the softmax of each column, computed after its maximum is subtracted."""
    return transpose(stack(Z.columns, lambda t: stable_softmax(column(Z, t))))


@definition(source="Floating-point paper: Equation 8")
@dataclass(frozen=True)
class Head(Generic[D, M, S]):
    """One attention head. It has no bias and no mask, and does not scale its scores."""

    WK: Mat[M, D, S]
    WQ: Mat[M, D, S]
    WV: Mat[M, D, S]
    WO: Mat[D, M, S]

    def apply(self, X: Mat[D, N, S]) -> Mat[D, N, S]:
        """Wᴼ ⊗ (V ⊗ σ(Kᵀ ⊗ Q))."""
        K = matmul(self.WK, X)
        Q = matmul(self.WQ, X)
        V = matmul(self.WV, X)
        return matmul(self.WO, matmul(V, column_softmax(matmul(transpose(K), Q))))


@definition(source="Floating-point paper: Equation 8")
@dataclass(frozen=True)
class SelfAttention(Generic[D, H, M, S]):
    """The multi-head attention layer AT, with its residual connection."""

    heads: Vec[H, Head[D, M, S]]

    def apply(self, X: Mat[D, N, S]) -> Mat[D, N, S]:
        """X ⊕ (⊕ₖ headₖ(X)). The heads are summed before X is added."""
        h = self.heads.dim
        Y = vec(h, lambda k: self.heads[k].apply(X))
        return mat(X.rows, X.columns, lambda i, t: X[i][t] + total(Y[k][i][t] for k in h))


@definition(source="Floating-point paper: Section 2.3")
@dataclass(frozen=True)
class FeedForward(Generic[D, R, S]):
    """The feed-forward layer FF, with its residual connection."""

    W1: Mat[R, D, S]
    b1: Vec[R, S]
    W2: Mat[D, R, S]
    b2: Vec[D, S]

    def apply(self, X: Mat[D, N, S]) -> Mat[D, N, S]:
        """X ⊕ (W₂ ⊗ ρ(W₁ ⊗ X ⊕ b₁1ᵀ) ⊕ b₂1ᵀ)."""
        Z = affine(self.W1, self.b1, X)
        Y = affine(self.W2, self.b2, mat(Z.rows, Z.columns, lambda j, t: relu(Z[j][t])))
        return matadd(X, Y)


@definition(source="Floating-point paper: Section 2.3")
@dataclass(frozen=True)
class Block(Generic[D, H, M, R, S]):
    """A transformer block."""

    attention: SelfAttention[D, H, M, S]
    feed_forward: FeedForward[D, R, S]

    def apply(self, X: Mat[D, N, S]) -> Mat[D, N, S]:
        """FF(AT(X))."""
        return self.feed_forward.apply(self.attention.apply(X))


@definition(source="Floating-point paper: Equation 9")
@dataclass(frozen=True)
class FloatTransformer(Generic[DIn, D, H, M, R, DOut, S]):
    """An embedding, any number of blocks, and a read-out. It takes sequences of any length."""

    W_in: Mat[D, DIn, S]
    b_in: Vec[D, S]
    blocks: tuple[Block[D, H, M, R, S], ...]
    W_out: Mat[DOut, D, S]
    b_out: Vec[DOut, S]

    def apply(self, X: Mat[DIn, N, S]) -> Mat[DOut, N, S]:
        """W_out ⊗ g(W_in ⊗ X ⊕ b_in1ᵀ) ⊕ b_out1ᵀ, where g applies the blocks in order."""
        embedded = affine(self.W_in, self.b_in, X)
        stream = fold(lambda Z, block: block.apply(Z), embedded, self.blocks)
        return affine(self.W_out, self.b_out, stream)
