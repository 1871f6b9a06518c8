"""The two ways to tell a transformer where each token stands (§4.2), and what adding loses."""

from bowsim.algebra.matrices import matadd
from bowsim.core.claim import claim, premise
from bowsim.core.definition import definition
from bowsim.core.dims import Succ
from bowsim.core.matrices import Mat, stack
from bowsim.core.scalars import Numbers
from bowsim.core.variables import D, N, S
from bowsim.core.vectors import Vec, vec
from bowsim.numbers.formats import Float, FloatFormat


@definition(source="Floating-point paper: Section 4.2")
def add_positions(X: Mat[D, N, S], P: Mat[D, N, S]) -> Mat[D, N, S]:
    """X ⊕ P, the additive positional encoding."""
    return matadd(X, P)


@definition(source="Floating-point paper: Section 4.2")
def append_positions(X: Mat[D, N, S], p: Vec[N, S]) -> Mat[Succ[D], N, S]:
    """X with p as one more row. Its tokens are distinct if the entries of p are."""
    rows = Succ(X.rows)
    return stack(rows, lambda k: rows.cases(k, lambda i: X[i], p))


@definition(source="Floating-point paper: Section 4.2")
def counting_positions(n: N, numbers: Numbers[S]) -> Vec[N, S]:
    """(1, …, n). In F(p,q) these are distinct only up to n = 2^(p+1)."""
    return vec(n, lambda t: numbers(t + 1))


@claim(source="Floating-point paper: Lemma 6", tries=30)
def adding_is_not_injective(F: FloatFormat, z: Float) -> bool:
    """Adding anything but 0 sends two finite floats to one, so an added position loses input."""
    premise(F.condition_one)
    premise(z != 0)
    return any(x < y and x + z == y + z for x in F.finite_values() for y in F.finite_values())
