"""Search decides: the best pair alone answers the decision problem, at every threshold."""

from fractions import Fraction

from bowsim.core.claim import claim, premise
from bowsim.core.dims import Index
from bowsim.core.matrices import Mat
from bowsim.core.variables import L, N, R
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
