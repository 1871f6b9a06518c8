"""What a sentence encoder adds to attention: embeddings, LayerNorm, GELU and pooling.

Each of these layers converts its tokens to a system ``wide``, rounds every step there, and rounds
its result once to the tokens' own.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Generic

from bowsim.core.definition import definition
from bowsim.core.folds import largest, total
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers, maximum, numbers_of, sqrt
from bowsim.core.variables import A, B, L, N, S
from bowsim.core.vectors import Vec, vec
from bowsim.network.layers import Layer, Tokens
from bowsim.numbers.functions import W, convert, divide, erf


@definition
def converted_to(x: Vec[A, S], numbers: Numbers[W]) -> Vec[A, W]:
    """A vector in another number system, each entry rounded once."""
    return vec(x.dim, lambda i: convert(x[i], numbers))


@definition(lean="layerNormLayer")
@dataclass(frozen=True)
class LayerNorm(Layer[A, A, S], Generic[A, S, W]):
    """(x − mean) / √(variance + ε) ⊗ gain ⊕ bias, in two passes, each summed from the left."""

    gain: Vec[A, S]
    bias: Vec[A, S]
    epsilon: W

    def apply(self, tokens: Tokens[A, S]) -> Tokens[A, S]:
        d, wide = self.gain.dim, numbers_of(self.epsilon)
        gain, bias = converted_to(self.gain, wide), converted_to(self.bias, wide)

        def normalised(x: Vec[A, W]) -> Vec[A, W]:
            width = wide(d.size)
            mean = total(x[i] for i in d) / width
            c = vec(d, lambda i: x[i] - mean)
            deviation = sqrt(total(c[i] * c[i] for i in d) / width + self.epsilon)
            return vec(d, lambda i: divide(c[i], deviation) * gain[i] + bias[i])

        numbers = self.gain.numbers
        return tuple(converted_to(normalised(converted_to(x, wide)), numbers) for x in tokens)


@definition
def gelu(x: S) -> S:
    """(x ⊗ ½) ⊗ (1 ⊕ erf(x ⊗ √½))."""
    half = numbers_of(x)(Fraction(1, 2))
    return x * half * (1 + erf(x * sqrt(half)))


@definition(lean="geluLayer")
@dataclass(frozen=True)
class GELU(Layer[A, A, S], Generic[A, S, W]):
    """GELU of each entry."""

    dim: A
    numbers: Numbers[S]
    wide: Numbers[W]

    def apply(self, tokens: Tokens[A, S]) -> Tokens[A, S]:
        def activated(x: Vec[A, S]) -> Vec[A, S]:
            return vec(self.dim, lambda i: convert(gelu(convert(x[i], self.wide)), self.numbers))

        return tuple(activated(x) for x in tokens)


@definition(lean="meanPoolingLayer")
@dataclass(frozen=True)
class MeanPooling(Layer[A, A, S], Generic[A, S, W]):
    """One token: the sum of them all from the left, over their number."""

    dim: A
    numbers: Numbers[S]
    wide: Numbers[W]

    def apply(self, tokens: Tokens[A, S]) -> Tokens[A, S]:
        sums = vec(self.dim, lambda i: total(convert(x[i], self.wide) for x in tokens))
        n = self.wide(len(tokens))
        return (vec(self.dim, lambda i: convert(sums[i] / n, self.numbers)),)


@definition(lean="maxPoolingLayer")
@dataclass(frozen=True)
class MaxPooling(Layer[A, A, S], Generic[A, S]):
    """One token: the maximum of them all, entry by entry."""

    dim: A
    numbers: Numbers[S]

    def apply(self, tokens: Tokens[A, S]) -> Tokens[A, S]:
        return (vec(self.dim, lambda i: largest(x[i] for x in tokens)),)


@definition(lean="firstTokenLayer")
@dataclass(frozen=True)
class FirstToken(Layer[A, A, S], Generic[A, S]):
    """One token: the first, which BERT calls [CLS]."""

    dim: A
    numbers: Numbers[S]

    def apply(self, tokens: Tokens[A, S]) -> Tokens[A, S]:
        return tokens[:1]


@definition(lean="unitLengthLayer")
@dataclass(frozen=True)
class UnitLength(Layer[A, A, S], Generic[A, S, W]):
    """x / max(‖x‖, ε)."""

    dim: A
    numbers: Numbers[S]
    epsilon: W

    def apply(self, tokens: Tokens[A, S]) -> Tokens[A, S]:
        def scaled(x: Vec[A, W]) -> Vec[A, S]:
            length = maximum(sqrt(total(x[i] * x[i] for i in self.dim)), self.epsilon)
            return vec(self.dim, lambda i: convert(divide(x[i], length), self.numbers))

        return tuple(scaled(converted_to(x, numbers_of(self.epsilon))) for x in tokens)


@definition
@dataclass(frozen=True)
class TokenEmbedding(Generic[L, N, A, S, W]):
    """Vectors for words and for positions. They stay as stored, and a row is rounded at use."""

    words: Mat[L, A, W]
    positions: Mat[N, A, W]
    segment: Vec[A, S]

    def apply(self, ids: tuple[int, ...]) -> Tokens[A, S]:
        """(word ⊕ segment) ⊕ position, for each token."""
        numbers = self.segment.numbers

        def token(t: int) -> Vec[A, S]:
            word = converted_to(self.words[self.words.rows.index(ids[t])], numbers)
            position = converted_to(self.positions[self.positions.rows.index(t)], numbers)
            return vec(word.dim, lambda i: word[i] + self.segment[i] + position[i])

        return tuple(token(t) for t in range(len(ids)))


@definition
@dataclass(frozen=True)
class Encoder(Generic[L, N, A, B, S, W]):
    """Token embeddings, and layers that end by pooling them."""

    embedding: TokenEmbedding[L, N, A, S, W]
    layers: Layer[A, B, S]

    def apply(self, ids: tuple[int, ...]) -> Vec[B, S]:
        """The embedding of one document."""
        return self.layers.apply(self.embedding.apply(ids))[0]
