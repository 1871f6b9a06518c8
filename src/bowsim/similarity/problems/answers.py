"""Every instance of an optimisation problem has an answer, exact and for every γ ≥ 1.

Each claim gives one pair that is both, so the premise "this pair is an answer" can always be met.
"""

from fractions import Fraction

from bowsim.algebra.matrices import binary_rows
from bowsim.core.claim import claim, premise
from bowsim.core.matrices import Mat
from bowsim.core.variables import L, M, N, R
from bowsim.similarity.problems.bichromatic_search import (
    is_approximate_bichromatic_lsd_pair,
    is_approximate_bichromatic_max_ip_pair,
    is_approximate_bichromatic_min_ip_pair,
    is_approximate_bichromatic_msd_pair,
    is_bichromatic_lsd_pair,
    is_bichromatic_max_ip_pair,
    is_bichromatic_min_ip_pair,
    is_bichromatic_msd_pair,
)
from bowsim.similarity.problems.cases import instances
from bowsim.similarity.problems.relations import nonzero_binary_rows
from bowsim.similarity.problems.search import (
    is_approximate_lsd_pair,
    is_approximate_max_ip_pair,
    is_approximate_min_ip_pair,
    is_approximate_msd_pair,
    is_lsd_pair,
    is_max_ip_pair,
    is_min_ip_pair,
    is_msd_pair,
)


@claim(cases=instances("E", "gamma"))
def inner_searches_have_answers(E: Mat[N, L, R], gamma: Fraction) -> bool:
    """Max-IP and Min-IP each have a best pair that is also γ-approximate."""
    premise(E.rows.size >= 2)
    premise(binary_rows(E))
    premise(gamma >= 1)
    greatest = any(
        is_max_ip_pair(E, i, j) and is_approximate_max_ip_pair(E, gamma, i, j)
        for i in E.rows
        for j in E.rows
    )
    least = any(
        is_min_ip_pair(E, i, j) and is_approximate_min_ip_pair(E, gamma, i, j)
        for i in E.rows
        for j in E.rows
    )
    return greatest and least


@claim(cases=instances("E", "gamma", nonzero=True))
def cosine_searches_have_answers(E: Mat[N, L, R], gamma: Fraction) -> bool:
    """MSD and LSD each have a best pair that is also γ-approximate."""
    premise(E.rows.size >= 2)
    premise(nonzero_binary_rows(E))
    premise(gamma >= 1)
    greatest = any(
        is_msd_pair(E, i, j) and is_approximate_msd_pair(E, gamma, i, j)
        for i in E.rows
        for j in E.rows
    )
    least = any(
        is_lsd_pair(E, i, j) and is_approximate_lsd_pair(E, gamma, i, j)
        for i in E.rows
        for j in E.rows
    )
    return greatest and least


@claim(cases=instances("A", "B", "gamma"))
def bichromatic_inner_searches_have_answers(
    A: Mat[N, L, R], B: Mat[M, L, R], gamma: Fraction
) -> bool:
    """Bichromatic Max-IP and Min-IP each have a best pair that is also γ-approximate."""
    premise(binary_rows(A) and binary_rows(B))
    premise(gamma >= 1)
    greatest = any(
        is_bichromatic_max_ip_pair(A, B, i, j)
        and is_approximate_bichromatic_max_ip_pair(A, B, gamma, i, j)
        for i in A.rows
        for j in B.rows
    )
    least = any(
        is_bichromatic_min_ip_pair(A, B, i, j)
        and is_approximate_bichromatic_min_ip_pair(A, B, gamma, i, j)
        for i in A.rows
        for j in B.rows
    )
    return greatest and least


@claim(cases=instances("A", "B", "gamma", nonzero=True))
def bichromatic_cosine_searches_have_answers(
    A: Mat[N, L, R], B: Mat[M, L, R], gamma: Fraction
) -> bool:
    """Bichromatic MSD and LSD each have a best pair that is also γ-approximate."""
    premise(nonzero_binary_rows(A) and nonzero_binary_rows(B))
    premise(gamma >= 1)
    greatest = any(
        is_bichromatic_msd_pair(A, B, i, j)
        and is_approximate_bichromatic_msd_pair(A, B, gamma, i, j)
        for i in A.rows
        for j in B.rows
    )
    least = any(
        is_bichromatic_lsd_pair(A, B, i, j)
        and is_approximate_bichromatic_lsd_pair(A, B, gamma, i, j)
        for i in A.rows
        for j in B.rows
    )
    return greatest and least
