"""The two shapes of solver: a linear score finds a low pair, and a quadratic one a high pair.

In both, u is a row's image under ``embed``, and c is the inner product of two such images.
"""

from fractions import Fraction

from bowsim.algebra.vectors import concatenate, ones
from bowsim.attention.attention import Attention
from bowsim.attention.gates import Constant, Identity, Scale, SquaredNorm
from bowsim.attention.layers import Affine, Concatenate, Kronecker, Maximum
from bowsim.attention.mlp import MLP
from bowsim.attention.sentinel import SentinelTransformer
from bowsim.attention.solvers.skeleton import mass_detector, penalty
from bowsim.core.definition import definition
from bowsim.core.dims import One, Prod, Sum
from bowsim.core.matrices import mat, selector
from bowsim.core.scalars import Numbers
from bowsim.core.variables import L, N, S
from bowsim.core.vectors import vec

Linear = Sum[L, One]
"""l + 1: the terms of degree 1 and 0."""

Quadratic = Sum[Prod[L, L], Linear[L]]
"""l² + l + 1: the terms of degree 2, 1 and 0."""

QuadraticFeatures = Sum[Prod[L, L], Sum[Linear[L], Linear[L]]]
"""The terms of degree 2, and then the lower terms twice: for the query, and for the key."""

LinearSolver = SentinelTransformer[N, L, Linear[L], Linear[L], One, S]
QuadraticSolver = SentinelTransformer[N, L, QuadraticFeatures[L], Quadratic[L], One, S]


@definition
def linear_features(l: L, numbers: Numbers[S]) -> MLP[L, Linear[L], S]:
    """u ↦ u ∘ 1."""
    return Concatenate(Identity(l, numbers), Constant(l, ones(One(), numbers)))


@definition
def linear_attention(
    l: L, beta: Fraction, t: Fraction, numbers: Numbers[S]
) -> Attention[Linear[L], Linear[L], One, S]:
    """On the linear features, the score −β (c − t) and the value 1."""
    terms = Sum(l, One())
    weights = concatenate(vec(l, lambda _: numbers(-beta)), vec(One(), lambda _: numbers(beta * t)))
    return Attention(
        selector(terms, terms, lambda k: k, lambda k: weights[k]),
        selector(terms, terms, lambda k: k, lambda _: numbers(1)),
        selector(terms, One(), lambda k: terms.right(k), lambda _: numbers(1)),
    )


@definition
def at_most_solver(
    n: N, l: L, embed: MLP[L, L, S], t: Fraction, gap: Fraction, numbers: Numbers[S]
) -> LinearSolver[N, L, S]:
    """Finds a pair with c ≤ t, if every other c is at least t + gap.

    Such a pair gives a mass of at least 1. With none, every mass is at most 1/16.
    """
    features = embed.then(linear_features(l, numbers))
    attention = linear_attention(l, penalty(n) / gap, t, numbers)
    return mass_detector(n, l, features, attention, Fraction(1, 8), Fraction(3, 8), numbers)


@definition
def peak_layer(l: L, t: Fraction, numbers: Numbers[S]) -> MLP[L, One, S]:
    """u ↦ max(⟨u, u⟩, t): the peak p, which no c of this row exceeds."""
    both = Concatenate(SquaredNorm(l, numbers), Constant(l, vec(One(), lambda _: numbers(t))))
    return both.then(Maximum(Sum(One(), One()), numbers))


@definition
def quadratic_features(l: L, t: Fraction, numbers: Numbers[S]) -> MLP[L, QuadraticFeatures[L], S]:
    """u ↦ (u ⊗ u) ∘ ((p + t) u ∘ p) ∘ (u ∘ 1), where p is the peak of u."""
    u = Identity(l, numbers)
    peak = peak_layer(l, t, numbers)
    add_t = Affine(mat(One(), One(), lambda i, j: numbers(1)), vec(One(), lambda _: numbers(t)))
    query = Concatenate(Scale(peak.then(add_t), u), peak)
    return Concatenate(Kronecker(u, u), Concatenate(query, linear_features(l, numbers)))


@definition
def quadratic_attention(
    l: L, beta: Fraction, t: Fraction, numbers: Numbers[S]
) -> Attention[QuadraticFeatures[L], Quadratic[L], One, S]:
    """On the quadratic features, the score −β (c − t) (c − p) and the value 1.

    It is a legal score because c² = ⟨u ⊗ u, v ⊗ v⟩.
    """
    squares = Prod(l, l)
    lower = Sum(l, One())
    sides = Sum(lower, lower)
    features = Sum(squares, sides)
    terms = Sum(squares, lower)
    shared = vec(squares, lambda k: features.left(k))
    query = concatenate(shared, vec(lower, lambda k: features.right(sides.left(k))))
    key = concatenate(shared, vec(lower, lambda k: features.right(sides.right(k))))
    weights = concatenate(
        vec(squares, lambda _: numbers(-beta)),
        concatenate(vec(l, lambda _: numbers(beta)), vec(One(), lambda _: numbers(-beta * t))),
    )
    unit = features.right(sides.right(lower.right(One().index(0))))
    return Attention(
        selector(features, terms, lambda k: query[k], lambda k: weights[k]),
        selector(features, terms, lambda k: key[k], lambda _: numbers(1)),
        selector(features, One(), lambda _: unit, lambda _: numbers(1)),
    )


@definition
def at_least_solver(
    n: N, l: L, embed: MLP[L, L, S], t: Fraction, margin: Fraction, numbers: Numbers[S]
) -> QuadraticSolver[N, L, S]:
    """Finds a pair with c ≥ t, if every other c has (t − c) (p − c) ≥ margin.

    A row is most similar to itself, and under a linear score that term would drown the rest. The
    quadratic holds it at 1 or less. A pair then gives a mass of at least 2, and with none every
    mass is at most 17/16.
    """
    features = embed.then(quadratic_features(l, t, numbers))
    attention = quadratic_attention(l, penalty(n) / margin, t, numbers)
    return mass_detector(n, l, features, attention, Fraction(11, 20), Fraction(31, 50), numbers)
