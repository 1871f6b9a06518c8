"""What every transformer keeps of its input's structure: Theorems 2, 4 and 5, and Lemma 8.

The paper takes finite weights and inputs. The true statements here allow ±∞ and NaN as well.
"""

from typing import TypeVar

from bowsim.core.claim import claim, premise
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Field
from bowsim.core.variables import D, DIn, DOut, M, N
from bowsim.floats.cases import sequences, similar_sequences
from bowsim.floats.network import FloatTransformer
from bowsim.floats.symmetry import (
    Permutation,
    equivariant_at,
    last_of_three,
    preserves_equality_at,
    similar,
    swap_first_two,
)
from bowsim.floats.variables import H, R
from bowsim.numbers.formats import Float, FloatFormat

K = TypeVar("K", bound=Field)


@claim(source="Floating-point paper: Theorem 4", cases=sequences, tries=100)
def swap_equivariant(
    F: FloatFormat, f: FloatTransformer[DIn, D, H, M, R, DOut, Float], X: Mat[DIn, N, Float]
) -> bool:
    """Swapping the first two tokens swaps the first two outputs, and changes nothing else."""
    premise(F.condition_one)
    premise(X.columns.size >= 2)
    return equivariant_at(lambda Z: f.apply(Z), swap_first_two(X.columns), X)


@claim(source="Floating-point paper: Theorem 5", cases=sequences, tries=100)
def preserves_equality(
    F: FloatFormat, f: FloatTransformer[DIn, D, H, M, R, DOut, Float], X: Mat[DIn, N, Float]
) -> bool:
    """Equal tokens have equal outputs, wherever they stand."""
    premise(F.condition_one)
    return preserves_equality_at(lambda Z: f.apply(Z), X)


@claim(source="Floating-point paper: Section 1", tries=60)
def real_permutation_equivariant(
    f: FloatTransformer[DIn, D, H, M, R, DOut, K], pi: Permutation[N], X: Mat[DIn, N, K]
) -> bool:
    """In exact arithmetic, permuting the tokens permutes the outputs."""
    return equivariant_at(lambda Z: f.apply(Z), pi, X)


@claim(source="Floating-point paper: Section 3.1", false=True, cases=sequences, tries=100)
def float_permutation_equivariant(
    F: FloatFormat,
    f: FloatTransformer[DIn, D, H, M, R, DOut, Float],
    pi: Permutation[N],
    X: Mat[DIn, N, Float],
) -> bool:
    """In a float format, permuting the tokens permutes the outputs. This is false."""
    premise(F.condition_one)
    return equivariant_at(lambda Z: f.apply(Z), pi, X)


@claim(source="Floating-point paper: Lemma 8")
def triples_fix_order_up_to_swap(pi: Permutation[N], sigma: Permutation[N]) -> bool:
    """π and σ put the same member of every triple last exactly when σ is π or π₍₁,₂₎ ∘ π."""
    n = pi.images.dim
    premise(n.size >= 2)
    swap = swap_first_two(n)
    agree = all(
        not i < j < k or last_of_three(pi, i, j, k) == last_of_three(sigma, i, j, k)
        for i in n
        for j in n
        for k in n
    )
    return agree == (
        all(sigma.images[i] == pi.images[i] for i in n)
        or all(sigma.images[i] == swap.images[pi.images[i]] for i in n)
    )


@claim(source="Floating-point paper: Theorem 2", cases=similar_sequences(), tries=25)
def preserves_similarity(
    F: FloatFormat,
    f: FloatTransformer[DIn, D, H, M, R, DOut, Float],
    alpha: int,
    beta: int,
    X: Mat[DIn, N, Float],
    Y: Mat[DIn, N, Float],
) -> bool:
    """For α ≥ 3·2^p and β − α ≥ 6·2^p, (α,β)-similar inputs have (α,β)-similar outputs."""
    premise(F.condition_one)
    premise(alpha >= 3 * 2**F.p and beta - alpha >= 6 * 2**F.p)
    premise(similar(alpha, beta, X, Y))
    return similar(alpha, beta, f.apply(X), f.apply(Y))


@claim(
    source="Floating-point paper: Theorem 2, sharpened", cases=similar_sequences(closer=1), tries=25
)
def preserves_similarity_sharply(
    F: FloatFormat,
    f: FloatTransformer[DIn, D, H, M, R, DOut, Float],
    alpha: int,
    beta: int,
    X: Mat[DIn, N, Float],
    Y: Mat[DIn, N, Float],
) -> bool:
    """β − α ≥ 6·2^p − 1 is enough for Theorem 2."""
    premise(F.condition_one)
    premise(alpha >= 3 * 2**F.p and beta - alpha >= 6 * 2**F.p - 1)
    premise(similar(alpha, beta, X, Y))
    return similar(alpha, beta, f.apply(X), f.apply(Y))


@claim(
    source="Floating-point paper: Theorem 2, with α one smaller",
    false=True,
    cases=similar_sequences(sooner=1),
    tries=40,
)
def preserves_similarity_sooner(
    F: FloatFormat,
    f: FloatTransformer[DIn, D, H, M, R, DOut, Float],
    alpha: int,
    beta: int,
    X: Mat[DIn, N, Float],
    Y: Mat[DIn, N, Float],
) -> bool:
    """α ≥ 3·2^p − 1 is enough for Theorem 2. This is false."""
    premise(F.condition_one)
    premise(alpha >= 3 * 2**F.p - 1 and beta - alpha >= 6 * 2**F.p)
    premise(similar(alpha, beta, X, Y))
    return similar(alpha, beta, f.apply(X), f.apply(Y))
