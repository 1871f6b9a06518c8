"""Small networks with random weights."""

import numpy as np

from bowsim import Dim, FloatFormat, Vec, matrix
from bowsim import network as nn
from bowsim.floats import Block, FeedForward, FloatTransformer, Head, SelfAttention


def random_matrix(rng, F, rows, columns, scale=1.0, density=1.0):
    kept = rng.random((rows, columns)) < density
    return matrix(rng.normal(size=(rows, columns)) * scale * kept, F)


def random_model(rng, F, d=4, m=3, r=5, heads=2, blocks=2, scale=0.5, density=1.0):
    def W(rows, columns):
        return random_matrix(rng, F, rows, columns, scale, density)

    def block():
        layer = [Head(W(m, d), W(m, d), W(m, d), W(d, m)) for _ in range(heads)]
        feed_forward = FeedForward(W(r, d), W(1, r)[0], W(d, r), W(1, d)[0])
        return Block(SelfAttention(Vec(Dim(heads), layer)), feed_forward)

    layers = tuple(block() for _ in range(blocks))
    return FloatTransformer(W(d, 2), W(1, d)[0], layers, W(3, d), W(1, 3)[0])


def tiny_encoder(precision, d=4, by_maximum=False):
    """BERT with one block and two heads, for 7 words and up to 8 tokens."""
    F, rng, stored = precision.format, np.random.default_rng(0), FloatFormat.named("bfloat16")

    def row(size=d):
        return random_matrix(rng, stored, 1, size)[0]

    def linear(rows=d, columns=d):
        return precision.linear(random_matrix(rng, stored, rows, columns, 0.5), row(rows))

    def normalised(*layers):
        return nn.stacked(
            nn.Residual(nn.stacked(*layers)), precision.layer_norm(row(), row(), 1e-5)
        )

    layers = nn.stacked(
        normalised(precision.attention(2, linear(), linear(), linear()), linear()),
        normalised(linear(d + 1, d), precision.gelu(Dim(d + 1)), linear(d, d + 1)),
        nn.MaxPooling(Dim(d), F) if by_maximum else nn.MeanPooling(Dim(d), F, precision.norm),
        nn.UnitLength(Dim(d), F, precision.norm(1e-12)),
    )
    tables = (random_matrix(rng, stored, rows, d) for rows in (7, 8))
    return nn.Encoder(nn.TokenEmbedding(*tables, row().to(F)), layers)
