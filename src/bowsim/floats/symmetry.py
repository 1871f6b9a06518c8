"""Permutations of tokens, and the relations between sequences that a transformer keeps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

from bowsim.algebra.matrices import column
from bowsim.core.definition import definition
from bowsim.core.dims import Index
from bowsim.core.errors import ContractError
from bowsim.core.marks import contract
from bowsim.core.matrices import Mat, mat
from bowsim.core.variables import D, DIn, DOut, N, S
from bowsim.core.vectors import Vec, vec


def _repeated_image(pi: "Permutation[N]") -> ContractError:
    images = pi.images.to_list()
    i, j = next((images.index(k), j) for j, k in enumerate(images) if images.index(k) < j)
    return ContractError("Injective", f"at {i} and {j}: both go to {images[i]}", {"i": i, "j": j})


@definition(source="Floating-point paper: Section 2.1")
@dataclass(frozen=True)
class Permutation(Generic[N]):
    """A member π of Sₙ, given by its images π(0), π(1), …."""

    images: Vec[N, Index[N]]

    @contract("Injective", explain=_repeated_image)
    def injective(self) -> bool:
        """No two positions have the same image."""
        n = self.images.dim
        return all(i == j or self.images[i] != self.images[j] for i in n for j in n)


@definition(source="Floating-point paper: Section 3.1")
def swap_first_two(n: N) -> Permutation[N]:
    """π₍₁,₂₎, which exchanges the first two positions. With one position it is the identity."""
    return Permutation(vec(n, lambda i: n.index(1 - i) if i < 2 <= n.size else i))


@definition(source="Floating-point paper: Equation 2")
def permute(pi: Permutation[N], X: Mat[D, N, S]) -> Mat[D, N, S]:
    """πX, whose token t is token π(t) of X."""
    return mat(X.rows, X.columns, lambda i, t: X[i][pi.images[t]])


@definition(source="Floating-point paper: Section 2.1")
def equivariant_at(
    f: Callable[[Mat[DIn, N, S]], Mat[DOut, N, S]], pi: Permutation[N], X: Mat[DIn, N, S]
) -> bool:
    """f(πX) = πf(X). The function is π-equivariant if this holds at every X."""
    return f(permute(pi, X)) == permute(pi, f(X))


@definition(source="Floating-point paper: Definition 2")
def preserves_equality_at(
    f: Callable[[Mat[DIn, N, S]], Mat[DOut, N, S]], X: Mat[DIn, N, S]
) -> bool:
    """Equal tokens of X have equal outputs. f preserves equality if this holds at every X."""
    Y = f(X)
    return all(
        column(X, s) != column(X, t) or column(Y, s) == column(Y, t)
        for s in X.columns
        for t in X.columns
    )


@definition
def starts_with_runs(X: Mat[D, N, S], z1: Vec[D, S], alpha: int, z2: Vec[D, S], beta: int) -> bool:
    """The first α tokens of X are z₁, and the rest of its first β tokens are z₂."""
    return all(t >= beta or column(X, t) == (z1 if t < alpha else z2) for t in X.columns)


@definition(source="Floating-point paper: Definition 1")
def similar(alpha: int, beta: int, X: Mat[D, N, S], Y: Mat[D, N, S]) -> bool:
    """X and Y are (α,β)-similar: two runs, of which Y's first ends one token sooner, and one tail.

    The paper asks for some z₁ and z₂. They can only be the first token of X and its β-th.
    """
    n = X.columns
    if not 1 <= alpha < beta <= n.size:
        return False
    z1 = column(X, n.index(0))
    z2 = column(X, n.index(beta - 1))
    return (
        starts_with_runs(X, z1, alpha, z2, beta)
        and starts_with_runs(Y, z1, alpha - 1, z2, beta)
        and all(t < beta or column(X, t) == column(Y, t) for t in n)
    )


@definition
def last_of_three(pi: Permutation[N], i: Index[N], j: Index[N], k: Index[N]) -> Index[N]:
    """Whichever of i, j and k has the greatest image under π."""
    later = j if pi.images[i] < pi.images[j] else i
    return k if pi.images[later] < pi.images[k] else later
