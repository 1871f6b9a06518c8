"""A transformer as the constructions write it down, and the ordinary weights that it stands for.

A channel is one coordinate of the residual stream, and only the weights that matter are listed.
"""

from dataclasses import dataclass
from typing import Generic

from bowsim.constructions.lookup import weight_at
from bowsim.core.definition import definition
from bowsim.core.dims import One
from bowsim.core.folds import fold
from bowsim.core.matrices import Mat, mat
from bowsim.core.variables import A, B, D, DIn, DOut, M, N, S
from bowsim.core.vectors import vec
from bowsim.floats.network import Block, FeedForward, FloatTransformer, Head, SelfAttention
from bowsim.floats.variables import H, R
from bowsim.numbers.formats import Float, FloatFormat


@definition
@dataclass(frozen=True)
class Neuron(Generic[S]):
    """A hidden unit: relu(⊕ weight ⊗ channel ⊕ bias), added to channels with weights."""

    reads: tuple[tuple[int, S], ...]
    bias: S
    writes: tuple[tuple[int, S], ...]


@definition
@dataclass(frozen=True)
class SparseBlock(Generic[S]):
    """Uniform attention, and then a feed-forward layer.

    For each (target, source) of ``sums``, the target gains the source's weighted sum over the
    tokens. Then each channel gains what the neurons write, in their order, and its constant.
    """

    sums: tuple[tuple[int, int], ...]
    neurons: tuple[Neuron[S], ...]
    constants: tuple[tuple[int, S], ...]


@definition
@dataclass(frozen=True)
class SparseTransformer(Generic[S]):
    """Blocks on ``width`` channels: the input's, then the output's, and then spare ones."""

    d_in: int
    d_out: int
    width: int
    blocks: tuple[SparseBlock[S], ...]


@definition
def blocks_fit(blocks: tuple[SparseBlock[S], ...], m: M, r: R) -> bool:
    """A head of size m and r hidden units are enough for each block."""
    return all(len(block.sums) <= m.size and len(block.neurons) <= r.size for block in blocks)


@definition
def has_room(model: SparseTransformer[S], d: D, m: M, r: R) -> bool:
    """The dimensions d, m and r are enough for the transformer."""
    return model.width <= d.size and blocks_fit(model.blocks, m, r)


@definition
def summing_head(
    F: FloatFormat, d: D, m: M, sums: tuple[tuple[int, int], ...]
) -> Head[D, M, Float]:
    """A head with no scores, whose coordinate k carries the k-th of ``sums``."""
    zeros = mat(m, d, lambda k, i: F(0))
    WV = mat(m, d, lambda k, i: F(1) if k < len(sums) and sums[k][1] == i else F(0))
    WO = mat(d, m, lambda i, k: F(1) if k < len(sums) and sums[k][0] == i else F(0))
    return Head(zeros, zeros, WV, WO)


@definition
def dense_layer(F: FloatFormat, d: D, r: R, block: SparseBlock[Float]) -> FeedForward[D, R, Float]:
    """A block's feed-forward layer. Hidden units past its neurons are 0."""
    neurons = block.neurons
    units = vec(r, lambda j: neurons[j] if j < len(neurons) else Neuron((), F(0), ()))
    return FeedForward(
        mat(r, d, lambda j, i: weight_at(F, units[j].reads, i)),
        vec(r, lambda j: units[j].bias),
        mat(d, r, lambda i, j: weight_at(F, units[j].writes, i)),
        vec(d, lambda i: weight_at(F, block.constants, i)),
    )


@definition
def dense_block(
    F: FloatFormat, d: D, h: H, m: M, r: R, block: SparseBlock[Float]
) -> Block[D, H, M, R, Float]:
    """A block's ordinary weights. Every head but the first is 0."""
    heads = vec(h, lambda k: summing_head(F, d, m, block.sums if k == 0 else ()))
    return Block(SelfAttention(heads), dense_layer(F, d, r, block))


@definition(source="Floating-point paper: Equation 10; Equation 11")
def dense_transformer(
    F: FloatFormat, model: SparseTransformer[Float], d_in: DIn, d: D, m: M, r: R, d_out: DOut
) -> FloatTransformer[DIn, D, One, M, R, DOut, Float]:
    """Ordinary weights with one head: W_in pads the input with zeros, and W_out picks channels."""
    return FloatTransformer(
        mat(d, d_in, lambda i, k: F(1) if i == k else F(0)),
        vec(d, lambda i: F(0)),
        tuple(dense_block(F, d, One(), m, r, block) for block in model.blocks),
        mat(d_out, d, lambda k, i: F(1) if i == d_in.size + k else F(0)),
        vec(d_out, lambda k: F(0)),
    )


@definition
def run_blocks(
    F: FloatFormat, blocks: tuple[SparseBlock[Float], ...], h: H, m: M, r: R, Z: Mat[D, N, Float]
) -> Mat[D, N, Float]:
    """The stream Z after the blocks, each run with its ordinary weights."""
    return fold(lambda Y, block: dense_block(F, Z.rows, h, m, r, block).apply(Y), Z, blocks)


@definition
def padded_rows(F: FloatFormat, d: D, X: Mat[A, N, Float]) -> Mat[D, N, Float]:
    """X in the first channels of a stream, and 0 in the others."""
    return mat(d, X.columns, lambda i, t: X[X.rows.index(i)][t] if i < X.rows.size else F(0))


@definition(source="Floating-point paper: Section 2.2")
def finite_entries(X: Mat[A, B, Float]) -> bool:
    """No entry is an infinity or NaN: X is a matrix over the paper's 𝔽."""
    return all(X[i][j].is_finite for i in X.rows for j in X.columns)


@definition(source="Floating-point paper: Section 2.3")
def finite_block(block: Block[D, H, M, R, Float]) -> bool:
    """Every weight and bias of a block is finite."""
    heads, layer = block.attention.heads, block.feed_forward
    return (
        all(
            finite_entries(heads[k].WK)
            and finite_entries(heads[k].WQ)
            and finite_entries(heads[k].WV)
            and finite_entries(heads[k].WO)
            for k in heads.dim
        )
        and finite_entries(layer.W1)
        and finite_entries(layer.W2)
        and all(layer.b1[j].is_finite for j in layer.b1.dim)
        and all(layer.b2[i].is_finite for i in layer.b2.dim)
    )


@definition(source="Floating-point paper: Equation 9")
def finite_weights(f: FloatTransformer[DIn, D, H, M, R, DOut, Float]) -> bool:
    """Every weight and bias is finite, as in the paper's floating-point transformers."""
    return (
        finite_entries(f.W_in)
        and finite_entries(f.W_out)
        and all(f.b_in[i].is_finite for i in f.b_in.dim)
        and all(f.b_out[k].is_finite for k in f.b_out.dim)
        and all(finite_block(block) for block in f.blocks)
    )
