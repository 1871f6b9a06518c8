"""Identities of the vector operations, in any ordered field."""

from bowsim.algebra.vectors import (
    complement,
    concatenate,
    inner,
    is_binary,
    kronecker,
    kronecker_power,
    norm,
)
from bowsim.core.claim import claim, premise
from bowsim.core.dims import Index, One, Prod, Succ
from bowsim.core.folds import product
from bowsim.core.variables import A, B, D, M, R
from bowsim.core.vectors import Vec


@claim(source="Blueprint: Definition 6")
def kronecker_entry(v: Vec[A, R], w: Vec[B, R], i: Index[A], j: Index[B]) -> bool:
    """The coordinate of v ⊗ w at the pair (i, j) is v[i] · w[j]."""
    return kronecker(v, w)[Prod(v.dim, w.dim).pair(i, j)] == v[i] * w[j]


@claim(source="Blueprint: Definition 7")
def first_power_is_identity(v: Vec[D, R], i: Index[D]) -> bool:
    """The first Kronecker power of v is v, coordinate by coordinate."""
    return kronecker_power(v, One())[i] == v[i]


@claim(source="Blueprint: Definition 7")
def next_power_is_product(v: Vec[D, R], m: M) -> bool:
    """The (m + 1)-th Kronecker power of v is v ⊗ the m-th, coordinate by coordinate."""
    power = kronecker_power(v, Succ(m))
    stepped = kronecker(v, kronecker_power(v, m))
    return all(power[k] == stepped[k] for k in power.dim)


@claim
def inner_of_kronecker(u: Vec[A, R], v: Vec[A, R], x: Vec[B, R], y: Vec[B, R]) -> bool:
    """⟨u ⊗ x, v ⊗ y⟩ = ⟨u, v⟩ · ⟨x, y⟩."""
    return inner(kronecker(u, x), kronecker(v, y)) == inner(u, v) * inner(x, y)


@claim
def inner_of_powers(v: Vec[D, R], w: Vec[D, R], m: M) -> bool:
    """The inner product of two m-th Kronecker powers is the m-th power of the inner product."""
    return inner(kronecker_power(v, m), kronecker_power(w, m)) == product(inner(v, w) for _ in m)


@claim
def inner_of_concatenations(u: Vec[A, R], v: Vec[A, R], x: Vec[B, R], y: Vec[B, R]) -> bool:
    """⟨u ∘ x, v ∘ y⟩ = ⟨u, v⟩ + ⟨x, y⟩."""
    return inner(concatenate(u, x), concatenate(v, y)) == inner(u, v) + inner(x, y)


@claim
def complement_is_binary_and_orthogonal(v: Vec[D, R]) -> bool:
    """The complement of a binary vector is binary, and shares no coordinate with it."""
    premise(is_binary(v))
    return is_binary(complement(v)) and inner(v, complement(v)) == 0


@claim
def norm_squares_to_inner(v: Vec[D, R]) -> bool:
    """‖v‖ is the non-negative number whose square is ⟨v, v⟩."""
    return norm(v) >= 0 and norm(v) * norm(v) == inner(v, v)
