"""Search decides: the best pair alone answers the decision problem, at every threshold."""

from fractions import Fraction

from bowsim.core.claim import claim, premise
from bowsim.core.dims import Index
from bowsim.core.matrices import Mat
from bowsim.core.variables import L, M, N, R
from bowsim.similarity.problems.bichromatic import (
    bichromatic_lsd,
    bichromatic_max_ip,
    bichromatic_min_ip,
    bichromatic_msd,
    bichromatic_ov,
    join_rows,
)
from bowsim.similarity.problems.bichromatic_search import (
    is_bichromatic_lsd_pair,
    is_bichromatic_max_ip_pair,
    is_bichromatic_min_ip_pair,
    is_bichromatic_msd_pair,
    is_bichromatic_ov_pair,
)
from bowsim.similarity.problems.cases import instances
from bowsim.similarity.problems.decision import lsd, max_ip, min_ip, msd, ov
from bowsim.similarity.problems.relations import (
    cosine_at_least,
    cosine_at_most,
    inner_at_least,
    inner_at_most,
    nonzero_binary_rows,
)
from bowsim.similarity.problems.search import (
    is_lsd_pair,
    is_max_ip_pair,
    is_min_ip_pair,
    is_msd_pair,
    is_ov_pair,
)


@claim(cases=instances("E"))
def ov_search_decides(E: Mat[N, L, R]) -> bool:
    """OV says yes exactly when its search problem has an answer."""
    found = any(is_ov_pair(E, i, j) for i in E.rows for j in E.rows)
    return ov(E.rows, E.columns, E.numbers).Yes(E) == found


@claim(cases=instances("E", "t", "i", "j"))
def max_ip_search_decides(E: Mat[N, L, R], t: Fraction, i: Index[N], j: Index[N]) -> bool:
    """Max-IP says yes exactly when its best pair meets the threshold."""
    premise(is_max_ip_pair(E, i, j))
    return max_ip(E.rows, E.columns, t, E.numbers).Yes(E) == inner_at_least(E[i], E[j], t)


@claim(cases=instances("E", "t", "i", "j"))
def min_ip_search_decides(E: Mat[N, L, R], t: Fraction, i: Index[N], j: Index[N]) -> bool:
    """Min-IP says yes exactly when its best pair meets the threshold."""
    premise(is_min_ip_pair(E, i, j))
    return min_ip(E.rows, E.columns, t, E.numbers).Yes(E) == inner_at_most(E[i], E[j], t)


@claim(cases=instances("E", "t", "i", "j", nonzero=True))
def msd_search_decides(E: Mat[N, L, R], t: Fraction, i: Index[N], j: Index[N]) -> bool:
    """MSD says yes exactly when its best pair meets the threshold."""
    premise(nonzero_binary_rows(E))
    premise(is_msd_pair(E, i, j))
    return msd(E.rows, E.columns, t, E.numbers).Yes(E) == cosine_at_least(E[i], E[j], t)


@claim(cases=instances("E", "t", "i", "j", nonzero=True))
def lsd_search_decides(E: Mat[N, L, R], t: Fraction, i: Index[N], j: Index[N]) -> bool:
    """LSD says yes exactly when its best pair meets the threshold."""
    premise(nonzero_binary_rows(E))
    premise(is_lsd_pair(E, i, j))
    return lsd(E.rows, E.columns, t, E.numbers).Yes(E) == cosine_at_most(E[i], E[j], t)


@claim(cases=instances("A", "B"))
def bichromatic_ov_search_decides(A: Mat[N, L, R], B: Mat[M, L, R]) -> bool:
    """Bichromatic OV says yes exactly when its search problem has an answer."""
    found = any(is_bichromatic_ov_pair(A, B, i, j) for i in A.rows for j in B.rows)
    return bichromatic_ov(A.rows, B.rows, A.columns, A.numbers).Yes(join_rows(A, B)) == found


@claim(cases=instances("A", "B", "t", "i", "j"))
def bichromatic_max_ip_search_decides(
    A: Mat[N, L, R], B: Mat[M, L, R], t: Fraction, i: Index[N], j: Index[M]
) -> bool:
    """Bichromatic Max-IP says yes exactly when its best pair meets the threshold."""
    premise(is_bichromatic_max_ip_pair(A, B, i, j))
    problem = bichromatic_max_ip(A.rows, B.rows, A.columns, t, A.numbers)
    return problem.Yes(join_rows(A, B)) == inner_at_least(A[i], B[j], t)


@claim(cases=instances("A", "B", "t", "i", "j"))
def bichromatic_min_ip_search_decides(
    A: Mat[N, L, R], B: Mat[M, L, R], t: Fraction, i: Index[N], j: Index[M]
) -> bool:
    """Bichromatic Min-IP says yes exactly when its best pair meets the threshold."""
    premise(is_bichromatic_min_ip_pair(A, B, i, j))
    problem = bichromatic_min_ip(A.rows, B.rows, A.columns, t, A.numbers)
    return problem.Yes(join_rows(A, B)) == inner_at_most(A[i], B[j], t)


@claim(cases=instances("A", "B", "t", "i", "j", nonzero=True))
def bichromatic_msd_search_decides(
    A: Mat[N, L, R], B: Mat[M, L, R], t: Fraction, i: Index[N], j: Index[M]
) -> bool:
    """Bichromatic MSD says yes exactly when its best pair meets the threshold."""
    premise(nonzero_binary_rows(A) and nonzero_binary_rows(B))
    premise(is_bichromatic_msd_pair(A, B, i, j))
    problem = bichromatic_msd(A.rows, B.rows, A.columns, t, A.numbers)
    return problem.Yes(join_rows(A, B)) == cosine_at_least(A[i], B[j], t)


@claim(cases=instances("A", "B", "t", "i", "j", nonzero=True))
def bichromatic_lsd_search_decides(
    A: Mat[N, L, R], B: Mat[M, L, R], t: Fraction, i: Index[N], j: Index[M]
) -> bool:
    """Bichromatic LSD says yes exactly when its best pair meets the threshold."""
    premise(nonzero_binary_rows(A) and nonzero_binary_rows(B))
    premise(is_bichromatic_lsd_pair(A, B, i, j))
    problem = bichromatic_lsd(A.rows, B.rows, A.columns, t, A.numbers)
    return problem.Yes(join_rows(A, B)) == cosine_at_most(A[i], B[j], t)
