"""Multi-head attention, with biases and masks."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from bowsim.algebra.matrices import flatten
from bowsim.core.definition import definition
from bowsim.core.dims import Index, Prod
from bowsim.core.folds import largest, total
from bowsim.core.matrices import stack
from bowsim.core.scalars import Numbers, Scalar, exp
from bowsim.core.variables import A, M, S
from bowsim.core.vectors import Vec, vec
from bowsim.floats.variables import H
from bowsim.network.accumulators import Accumulator
from bowsim.network.layers import Layer, Tokens
from bowsim.numbers.functions import W, convert, divide

E = TypeVar("E", bound=Scalar)
"""The scalars of a softmax's scores and exponentials."""

P = TypeVar("P", bound=Scalar)
"""The scalars of a softmax's sum and quotients."""


@definition
def wide_softmax(scores: tuple[S, ...], wide: Numbers[W]) -> tuple[W, ...]:
    """Softmax after subtracting the maximum, with the sum and the divisions done in ``wide``."""
    peak = largest(scores)
    weights = tuple(convert(exp(x - peak), wide) for x in scores)
    mass = total(weights)
    return tuple(divide(weight, mass) for weight in weights)


@definition(lean="AttentionMask")
@dataclass(frozen=True)
class Mask:
    """Which tokens a query attends to. The others are left out, so no −∞ is needed.

    ``padding`` lists the positions that no query sees. Every query sees the first token.
    """

    causal: bool = False
    padding: tuple[int, ...] = ()

    def sees(self, query: int, key: int) -> bool:
        """Whether the token at one position attends to that at another."""
        return key == 0 or (key not in self.padding and (key <= query or not self.causal))


@definition(lean="attentionLayer")
@dataclass(frozen=True)
class MultiHeadAttention(Layer[A, Prod[H, M], S], Generic[A, H, M, S, W, E, P]):
    """For each head, softmax(q · k ⊗ scale) · v. The heads' outputs stand side by side.

    Scores are scaled in the accumulator's system, and rounded to ``exponentials``. The softmax sums
    and divides in ``quotients``, and its weights are rounded to the tokens' system.
    """

    heads: H
    width: M
    query: Layer[A, Prod[H, M], S]
    key: Layer[A, Prod[H, M], S]
    value: Layer[A, Prod[H, M], S]
    accumulator: Accumulator[S, W]
    scale: W
    exponentials: Numbers[E]
    quotients: Numbers[P]
    mask: Mask

    def apply(self, tokens: Tokens[A, S]) -> Tokens[Prod[H, M], S]:
        pairs, numbers = Prod(self.heads, self.width), self.accumulator.operands

        def parts(xs: Tokens[Prod[H, M], S], h: Index[H]) -> tuple[tuple[S, ...], ...]:
            return tuple(tuple(x[pairs.pair(h, i)] for i in self.width) for x in xs)

        def attend(
            q: tuple[S, ...], keys: tuple[tuple[S, ...], ...], values: tuple[tuple[S, ...], ...]
        ) -> Vec[M, S]:
            scaled = tuple(self.accumulator.dot(q, k) * self.scale for k in keys)
            scores = tuple(convert(score, self.exponentials) for score in scaled)
            p = tuple(convert(weight, numbers) for weight in wide_softmax(scores, self.quotients))
            sums = vec(self.width, lambda i: self.accumulator.dot(p, tuple(v[i] for v in values)))
            return vec(self.width, lambda i: convert(sums[i], numbers))

        def seen(xs: tuple[tuple[S, ...], ...], t: int) -> tuple[tuple[S, ...], ...]:
            return tuple(x for u, x in enumerate(xs) if self.mask.sees(t, u))

        Q = self.query.apply(tokens)
        K = self.key.apply(tokens)
        V = self.value.apply(tokens)

        def head(h: Index[H]) -> Tokens[M, S]:
            ks, vs = parts(K, h), parts(V, h)
            return tuple(attend(q, seen(ks, t), seen(vs, t)) for t, q in enumerate(parts(Q, h)))

        outputs = vec(self.heads, lambda h: head(h))

        def joined(t: int) -> Vec[Prod[H, M], S]:
            return flatten(stack(self.heads, lambda h: outputs[h][t]))

        return tuple(joined(t) for t in range(len(Q)))
