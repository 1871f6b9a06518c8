"""Which functions have a floating-point transformer, as the paper states it.

These are about whole functions on 𝔽^(d×n), so no run can refute one or find its witness. Their
proofs take the weights of ``bowsim.constructions.claims``, for the table of every input.
"""

from collections.abc import Callable
from dataclasses import dataclass

from bowsim.algebra.matrices import column
from bowsim.constructions import cases
from bowsim.constructions.neurons import erase_block
from bowsim.constructions.premises import distinct_tokens, same_counts, token_count
from bowsim.constructions.sparse import dense_block, finite_entries, finite_weights
from bowsim.core.claim import claim, premise
from bowsim.core.definition import definition
from bowsim.core.dims import One, Succ
from bowsim.core.marks import primitive
from bowsim.core.matrices import Mat, mat
from bowsim.core.statements import (
    Draw,
    InfiniteDomain,
    Prop,
    Statement,
    exists,
    forall,
    matrices,
    probe,
)
from bowsim.core.variables import D, DIn, DOut, M, N
from bowsim.core.vectors import Vec, vec
from bowsim.floats.network import FloatTransformer
from bowsim.floats.positions import append_positions
from bowsim.floats.symmetry import Permutation, equivariant_at, swap_first_two
from bowsim.floats.variables import H, R
from bowsim.numbers.formats import Float, FloatFormat


@dataclass(frozen=True)
class _Implication(Statement):
    assumption: Prop
    conclusion: Prop

    def probe(self, draw: Draw) -> bool | None:
        return probe(self.assumption, draw) is False or probe(self.conclusion, draw) or None


@primitive("(· → ·)")
def implies(assumption: Prop, conclusion: Prop) -> Statement:
    """An implication whose assumption no run can decide, and which so no run refutes."""
    return _Implication(assumption, conclusion)


@primitive("PermutationData")
def permutations(n: N) -> InfiniteDomain[Permutation[N]]:
    """Every map of the positions to themselves. A run samples the injective ones."""
    return InfiniteDomain(lambda draw: Permutation(Vec(n, cases.shuffled(draw, range(n.size)))))


@primitive("FloatTransformerData")
def narrow_transformers(
    F: FloatFormat, d_in: DIn, d: D, d_out: DOut
) -> InfiniteDomain[FloatTransformer[DIn, D, One, One, One, DOut, Float]]:
    """Every transformer with h = m = r = 1. A run samples only the one that copies its input."""
    W_in = mat(d, d_in, lambda i, k: F(int(i == k)))
    W_out = mat(d_out, d, lambda k, i: F(int(i == k)))
    b_in, b_out = vec(d, lambda _: F.zero), vec(d_out, lambda _: F.zero)
    idle = dense_block(F, d, One(), One(), One(), erase_block(F, 0, 0))
    return InfiniteDomain(lambda _: FloatTransformer(W_in, b_in, (idle,), W_out, b_out))


@definition(source="Floating-point paper: Equation 9")
def is_transformer(f: FloatTransformer[DIn, D, H, M, R, DOut, Float]) -> bool:
    """f is one of the paper's floating-point transformers: it has a block, and finite weights."""
    return len(f.blocks) >= 1 and finite_weights(f)


@claim(source="Floating-point paper: Theorem 1; Appendix D", cases=cases.copying(), tries=10)
def swap_equivariant_has_transformer(
    F: FloatFormat,
    d_in: DIn,
    d_out: DOut,
    n: N,
    d: D,
    target: Callable[[Mat[DIn, N, Float]], Mat[DOut, N, Float]],
) -> Statement:
    """For n ≥ 2, any function from Δₙ to 𝔽^(d_out×n) that respects the swap has a transformer.

    It has h = m = r = 1 and d = d_in + d_out + 5.
    """
    premise(F.condition_one and n.size >= 2 and d.size == d_in.size + d_out.size + 5)
    inputs, swap = matrices(d_in, n, F), swap_first_two(n)
    return implies(
        forall(
            inputs,
            lambda X: (
                not distinct_tokens(X)
                or (finite_entries(target(X)) and equivariant_at(target, swap, X))
            ),
        ),
        exists(
            narrow_transformers(F, d_in, d, d_out),
            lambda f: (
                is_transformer(f)
                & forall(inputs, lambda X: not distinct_tokens(X) or f.apply(X) == target(X))
            ),
        ),
    )


@claim(source="Floating-point paper: Theorem 3; Appendix D", cases=cases.copying(), tries=10)
def equivariant_has_transformer(
    F: FloatFormat,
    d_in: DIn,
    d_out: DOut,
    n: N,
    d: D,
    target: Callable[[Mat[DIn, N, Float]], Mat[DOut, N, Float]],
) -> Statement:
    """For n ≤ 6·2^p − 2, any permutation-equivariant function on 𝔽^(d_in×n) has a transformer.

    It has h = m = r = 1 and d = d_in + d_out + 5.
    """
    premise(F.condition_one and n.size <= 6 * 2**F.p - 2 and d.size == d_in.size + d_out.size + 5)
    inputs = matrices(d_in, n, F)
    return implies(
        forall(inputs, lambda X: not finite_entries(X) or finite_entries(target(X)))
        & permutation_equivariant(F, d_in, n, target),
        exists(
            narrow_transformers(F, d_in, d, d_out),
            lambda f: (
                is_transformer(f)
                & forall(inputs, lambda X: not finite_entries(X) or f.apply(X) == target(X))
            ),
        ),
    )


@definition(source="Floating-point paper: Section 2.1")
def permutation_equivariant(
    F: FloatFormat, d_in: DIn, n: N, f: Callable[[Mat[DIn, N, Float]], Mat[DOut, N, Float]]
) -> Statement:
    """f(πX) = πf(X), for every permutation π and every X in 𝔽^(d_in×n)."""
    return forall(
        permutations(n),
        lambda pi: forall(
            matrices(d_in, n, F),
            lambda X: not (pi.injective() and finite_entries(X)) or equivariant_at(f, pi, X),
        ),
    )


@claim(source="Floating-point paper: Section 4.2", cases=cases.copying(positioned=True), tries=10)
def any_function_has_transformer_with_positions(
    F: FloatFormat,
    d_in: DIn,
    d_out: DOut,
    p: Vec[N, Float],
    d: D,
    target: Callable[[Mat[DIn, N, Float]], Mat[DOut, N, Float]],
) -> Statement:
    """If distinct positions are appended to its input, a transformer computes any function."""
    premise(F.condition_one and d.size == d_in.size + 1 + d_out.size + 5)
    premise(all(p[s].is_finite and (s == t or p[s] != p[t]) for s in p.dim for t in p.dim))
    inputs = matrices(d_in, p.dim, F)
    return implies(
        forall(inputs, lambda X: not finite_entries(X) or finite_entries(target(X))),
        exists(
            narrow_transformers(F, Succ(d_in), d, d_out),
            lambda f: (
                is_transformer(f)
                & forall(
                    inputs,
                    lambda X: not finite_entries(X) or f.apply(append_positions(X, p)) == target(X),
                )
            ),
        ),
    )


@definition(source="Floating-point paper: Lemma 11")
def function_of_counts(
    F: FloatFormat, d_in: DIn, n: N, f: Callable[[Mat[DIn, N, Float]], Mat[DOut, N, Float]]
) -> Statement:
    """On 𝔽^(d_in×n), token t of f(X) is f̃(token t of X, the counts of X), for some f̃.

    That is, equal tokens of inputs with equal counts have equal outputs.
    """
    inputs = matrices(d_in, n, F)
    return forall(
        inputs,
        lambda X: forall(
            inputs,
            lambda Z: (
                not (finite_entries(X) and finite_entries(Z) and same_counts(X, Z))
                or all(
                    column(X, s) != column(Z, t) or column(f(X), s) == column(f(Z), t)
                    for s in n
                    for t in n
                )
            ),
        ),
    )


@definition(source="Floating-point paper: Section 3.2")
def counts_to_stall(F: FloatFormat, d_out: DOut, X: Mat[DIn, N, Float]) -> Mat[DOut, N, Float]:
    """1 at each token that occurs exactly 3·2^p times, and 0 at the others."""
    return mat(
        d_out, X.columns, lambda k, t: F(1) if token_count(X, column(X, t)) == 3 * 2**F.p else F(0)
    )


@claim(source="Floating-point paper: Section 3.2", cases=cases.long_inputs, tries=10)
def long_equivariant_has_no_transformer(
    F: FloatFormat,
    f: FloatTransformer[DIn, D, H, M, R, DOut, Float],
    pi: Permutation[N],
    Z: Mat[DIn, N, Float],
) -> bool:
    """``counts_to_stall`` is finite and equivariant, yet from n = 9·2^p on no transformer is it.

    Any is wrong on 3·2^p ones and then zeros, or on one fewer (Theorem 2).
    """
    premise(F.condition_one and Z.columns.size >= 9 * 2**F.p)
    d_out = f.W_out.rows
    X = mat(Z.rows, Z.columns, lambda k, t: F(1) if t < 3 * 2**F.p else F(0))
    Y = mat(Z.rows, Z.columns, lambda k, t: F(1) if t < 3 * 2**F.p - 1 else F(0))
    return (
        finite_entries(counts_to_stall(F, d_out, Z))
        and equivariant_at(lambda W: counts_to_stall(F, d_out, W), pi, Z)
        and finite_entries(X)
        and finite_entries(Y)
        and not (
            f.apply(X) == counts_to_stall(F, d_out, X)
            and f.apply(Y) == counts_to_stall(F, d_out, Y)
        )
    )
