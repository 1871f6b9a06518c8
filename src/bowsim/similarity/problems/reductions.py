"""The reductions between the problems, each a function with the claims that make it one."""

from fractions import Fraction

from bowsim.algebra.matrices import binary_rows
from bowsim.algebra.vectors import complement, concatenate, inner, ones, zeros
from bowsim.core.claim import claim, premise
from bowsim.core.definition import definition
from bowsim.core.dims import Index, One, Sum
from bowsim.core.matrices import Mat, stack
from bowsim.core.variables import D, L, M, N, R, S
from bowsim.similarity.cosine import cosine_squared
from bowsim.similarity.decision import DecisionProblem
from bowsim.similarity.problems.bichromatic import (
    bichromatic_max_ip,
    bichromatic_min_ip,
    bichromatic_msd,
    bichromatic_ov,
    join_rows,
)
from bowsim.similarity.problems.bichromatic_search import (
    is_approximate_bichromatic_max_ip_pair,
    is_approximate_bichromatic_msd_pair,
    is_bichromatic_max_ip_pair,
    is_bichromatic_min_ip_pair,
)
from bowsim.similarity.problems.cases import instances
from bowsim.similarity.problems.decision import min_ip, ov
from bowsim.similarity.problems.relations import nonzero_binary_rows, orthogonal
from bowsim.similarity.problems.search import is_approximate_lsd_pair


@definition
def keeps_answer(
    source: DecisionProblem[N, L, S],
    E: Mat[N, L, S],
    target: DecisionProblem[M, D, S],
    F: Mat[M, D, S],
) -> bool:
    """F is a valid instance of the target, and has the answer that E has in the source."""
    return target.Valid(F) and target.Yes(F) == source.Yes(E)


@definition(lean="bichromaticOVToOV")
def bichromatic_ov_to_ov(
    A: Mat[N, L, S], B: Mat[M, L, S]
) -> Mat[Sum[N, M], Sum[L, Sum[One, One]], S]:
    """a ↦ a ∘ (1, 0) and b ↦ b ∘ (0, 1), so that no two rows of one family are orthogonal."""
    one = ones(One(), A.numbers)
    zero = zeros(One(), A.numbers)
    return join_rows(
        stack(A.rows, lambda i: concatenate(A[i], concatenate(one, zero))),
        stack(B.rows, lambda j: concatenate(B[j], concatenate(zero, one))),
    )


@claim(cases=instances("A", "B"))
def bichromatic_ov_reduces_to_ov(A: Mat[N, L, R], B: Mat[M, L, R]) -> bool:
    """Bichromatic OV reduces to OV with two more columns. A zero row is no special case."""
    premise(binary_rows(A) and binary_rows(B))
    F = bichromatic_ov_to_ov(A, B)
    source = bichromatic_ov(A.rows, B.rows, A.columns, A.numbers)
    return keeps_answer(source, join_rows(A, B), ov(F.rows, F.columns, A.numbers), F)


@definition(lean="ovToBichromaticOV")
def ov_to_bichromatic_ov(E: Mat[N, L, S]) -> Mat[Sum[N, N], L, S]:
    """Both families are E. A row is orthogonal to its own copy only if it is zero."""
    return join_rows(E, E)


@claim(cases=instances("E"))
def ov_reduces_to_bichromatic_ov(E: Mat[N, L, R]) -> bool:
    """OV on at least two rows reduces to bichromatic OV."""
    premise(E.rows.size >= 2)
    premise(binary_rows(E))
    target = bichromatic_ov(E.rows, E.rows, E.columns, E.numbers)
    return keeps_answer(ov(E.rows, E.columns, E.numbers), E, target, ov_to_bichromatic_ov(E))


@claim(cases=instances("E"))
def ov_reduces_to_min_ip(E: Mat[N, L, R]) -> bool:
    """OV is Min-IP at the threshold 0, on the same rows."""
    premise(binary_rows(E))
    target = min_ip(E.rows, E.columns, Fraction(0), E.numbers)
    return keeps_answer(ov(E.rows, E.columns, E.numbers), E, target, E)


@definition(lean="OVFromLSDPair")
def ov_from_lsd_pair(E: Mat[N, L, S], i: Index[N], j: Index[N]) -> bool:
    """The answer to OV from a pair for LSD: yes if a row is zero, or the pair is orthogonal."""
    return not nonzero_binary_rows(E) or orthogonal(E[i], E[j])


@claim(cases=instances("E", "gamma", "i", "j"))
def ov_reduces_to_approximate_lsd(
    E: Mat[N, L, R], gamma: Fraction, i: Index[N], j: Index[N]
) -> bool:
    """Any γ-approximate answer to LSD decides OV. With a zero row, LSD is not asked."""
    premise(E.rows.size >= 2)
    premise(binary_rows(E))
    premise(not nonzero_binary_rows(E) or is_approximate_lsd_pair(E, gamma, i, j))
    return ov(E.rows, E.columns, E.numbers).Yes(E) == ov_from_lsd_pair(E, i, j)


@definition(lean="minIPToMaxIP")
def min_ip_to_max_ip(
    A: Mat[N, L, S], B: Mat[M, L, S]
) -> tuple[Mat[N, Sum[L, L], S], Mat[M, Sum[L, L], S]]:
    """a ↦ a ∘ ā and b ↦ b̄ ∘ 1, where the bar is the complement."""
    return (
        stack(A.rows, lambda i: concatenate(A[i], complement(A[i]))),
        stack(B.rows, lambda j: concatenate(complement(B[j]), ones(B.columns, B.numbers))),
    )


@claim(cases=instances("A", "B", "i", "j"))
def min_ip_to_max_ip_reverses_inner(
    A: Mat[N, L, R], B: Mat[M, L, R], i: Index[N], j: Index[M]
) -> bool:
    """⟨a ∘ ā, b̄ ∘ 1⟩ = l − ⟨a, b⟩."""
    premise(binary_rows(A) and binary_rows(B))
    F = min_ip_to_max_ip(A, B)
    return inner(F[0][i], F[1][j]) == A.numbers(A.columns.size) - inner(A[i], B[j])


@claim(cases=instances("A", "B", "t"))
def min_ip_reduces_to_max_ip(A: Mat[N, L, R], B: Mat[M, L, R], t: Fraction) -> bool:
    """Bichromatic Min-IP at t reduces to bichromatic Max-IP at l − t."""
    premise(binary_rows(A) and binary_rows(B))
    F = min_ip_to_max_ip(A, B)
    l = A.columns
    source = bichromatic_min_ip(A.rows, B.rows, l, t, A.numbers)
    target = bichromatic_max_ip(A.rows, B.rows, Sum(l, l), l.size - t, A.numbers)
    return keeps_answer(source, join_rows(A, B), target, join_rows(F[0], F[1]))


@claim(cases=instances("A", "B", "i", "j"))
def min_ip_search_reduces_to_max_ip(
    A: Mat[N, L, R], B: Mat[M, L, R], i: Index[N], j: Index[M]
) -> bool:
    """The pairs of greatest inner product after the reduction are those of least before."""
    premise(binary_rows(A) and binary_rows(B))
    F = min_ip_to_max_ip(A, B)
    return is_bichromatic_max_ip_pair(F[0], F[1], i, j) == is_bichromatic_min_ip_pair(A, B, i, j)


@definition(lean="maxIPToMSD")
def max_ip_to_msd(
    A: Mat[N, L, S], B: Mat[M, L, S]
) -> tuple[Mat[N, Sum[L, Sum[L, L]], S], Mat[M, Sum[L, Sum[L, L]], S]]:
    """a ↦ a ∘ ā ∘ 0 and b ↦ b ∘ 0 ∘ b̄, so that every row has exactly l ones."""
    zero = zeros(A.columns, A.numbers)
    return (
        stack(A.rows, lambda i: concatenate(A[i], concatenate(complement(A[i]), zero))),
        stack(B.rows, lambda j: concatenate(B[j], concatenate(zero, complement(B[j])))),
    )


@claim(cases=instances("A", "B", "i", "j"))
def max_ip_to_msd_scales_inner(A: Mat[N, L, R], B: Mat[M, L, R], i: Index[N], j: Index[M]) -> bool:
    """The cosine after the reduction is ⟨a, b⟩ / l, here squared."""
    premise(binary_rows(A) and binary_rows(B))
    F = max_ip_to_msd(A, B)
    scaled = inner(A[i], B[j]) / A.numbers(A.columns.size)
    return cosine_squared(F[0][i], F[1][j]) == scaled * scaled


@claim(cases=instances("A", "B", "t"))
def max_ip_reduces_to_msd(A: Mat[N, L, R], B: Mat[M, L, R], t: Fraction) -> bool:
    """Bichromatic Max-IP at t reduces to bichromatic MSD at t / l."""
    premise(binary_rows(A) and binary_rows(B))
    F = max_ip_to_msd(A, B)
    l = A.columns
    source = bichromatic_max_ip(A.rows, B.rows, l, t, A.numbers)
    target = bichromatic_msd(A.rows, B.rows, Sum(l, Sum(l, l)), t / l.size, A.numbers)
    return keeps_answer(source, join_rows(A, B), target, join_rows(F[0], F[1]))


@claim(cases=instances("A", "B", "gamma", "i", "j"))
def max_ip_search_reduces_to_msd(
    A: Mat[N, L, R], B: Mat[M, L, R], gamma: Fraction, i: Index[N], j: Index[M]
) -> bool:
    """The γ-approximate pairs for MSD after the reduction are those for Max-IP before."""
    premise(binary_rows(A) and binary_rows(B))
    premise(gamma >= 1)
    F = max_ip_to_msd(A, B)
    after = is_approximate_bichromatic_msd_pair(F[0], F[1], gamma, i, j)
    return after == is_approximate_bichromatic_max_ip_pair(A, B, gamma, i, j)
