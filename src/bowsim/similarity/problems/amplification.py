"""Gap amplification: a Kronecker power raises every cosine, and so every ratio, to that power."""

from fractions import Fraction

from bowsim.algebra.vectors import is_nonzero, kronecker_power
from bowsim.core.claim import claim, premise
from bowsim.core.definition import definition
from bowsim.core.dims import Index, Pow
from bowsim.core.folds import product
from bowsim.core.matrices import Mat, stack
from bowsim.core.variables import L, M, N, R, S
from bowsim.core.vectors import Vec
from bowsim.similarity.cosine import cosine, cosine_squared
from bowsim.similarity.problems.cases import instances
from bowsim.similarity.problems.relations import nonzero_binary_rows
from bowsim.similarity.problems.search import is_approximate_lsd_pair, is_approximate_msd_pair


@definition
def amplify(E: Mat[N, L, S], q: M) -> Mat[N, Pow[L, M], S]:
    """Each row's q-th Kronecker power."""
    return stack(E.rows, lambda i: kronecker_power(E[i], q))


@claim
def cosine_of_powers(v: Vec[L, R], w: Vec[L, R], q: M) -> bool:
    """The cosine of two q-th Kronecker powers is the q-th power of the cosine."""
    premise(is_nonzero(v) and is_nonzero(w))
    return cosine(kronecker_power(v, q), kronecker_power(w, q)) == product(cosine(v, w) for _ in q)


@claim
def squared_cosine_of_powers(v: Vec[L, R], w: Vec[L, R], q: M) -> bool:
    """The squared cosine of two q-th Kronecker powers is the q-th power of the squared cosine."""
    premise(is_nonzero(v) and is_nonzero(w))
    after = cosine_squared(kronecker_power(v, q), kronecker_power(w, q))
    return after == product(cosine_squared(v, w) for _ in q)


@claim(cases=instances("E", "q", nonzero=True))
def amplification_keeps_promise(E: Mat[N, L, R], q: M) -> bool:
    """Nonzero binary rows stay so."""
    premise(nonzero_binary_rows(E))
    return nonzero_binary_rows(amplify(E, q))


@claim(cases=instances("E", "q", "gamma", "i", "j", nonzero=True))
def amplification_sharpens_msd(
    E: Mat[N, L, R], q: M, gamma: Fraction, i: Index[N], j: Index[N]
) -> bool:
    """The γ^q-approximate pairs for MSD after amplification are the γ-approximate ones before."""
    premise(nonzero_binary_rows(E))
    after = is_approximate_msd_pair(amplify(E, q), gamma**q.size, i, j)
    return after == is_approximate_msd_pair(E, gamma, i, j)


@claim(cases=instances("E", "q", "gamma", "i", "j", nonzero=True))
def amplification_sharpens_lsd(
    E: Mat[N, L, R], q: M, gamma: Fraction, i: Index[N], j: Index[N]
) -> bool:
    """The γ^q-approximate pairs for LSD after amplification are the γ-approximate ones before."""
    premise(nonzero_binary_rows(E))
    after = is_approximate_lsd_pair(amplify(E, q), gamma**q.size, i, j)
    return after == is_approximate_lsd_pair(E, gamma, i, j)
