"""Cosine similarity, and its bounds on binary vectors."""

from bowsim.algebra.vectors import inner, is_binary, is_nonzero, norm
from bowsim.core.claim import claim, premise
from bowsim.core.definition import definition
from bowsim.core.dims import Index
from bowsim.core.errors import ContractError
from bowsim.core.matrices import Mat
from bowsim.core.scalars import sqrt
from bowsim.core.variables import D, N, R, S
from bowsim.core.vectors import Vec


@definition(source="Blueprint: cosine similarity")
def cosine(v: Vec[D, S], w: Vec[D, S]) -> S:
    """⟨v, w⟩ / (‖v‖ · ‖w‖), for nonzero v and w.

    It takes one square root, so that a vector's cosine with itself is exactly 1.
    """
    if not (is_nonzero(v) and is_nonzero(w)):
        raise _zero_vector(v)
    return inner(v, w) / sqrt(inner(v, v) * inner(w, w))


@definition
def cosine_squared(v: Vec[D, S], w: Vec[D, S]) -> S:
    """The square of the cosine. It needs no root, so fractions hold it exactly."""
    if not (is_nonzero(v) and is_nonzero(w)):
        raise _zero_vector(v)
    return inner(v, w) * inner(v, w) / (inner(v, v) * inner(w, w))


@definition
def row_cosine(E: Mat[N, D, S], i: Index[N], j: Index[N]) -> S:
    """The cosine of two nonzero rows."""
    if not (is_nonzero(E[i]) and is_nonzero(E[j])):
        raise _zero_row(j if is_nonzero(E[i]) else i)
    return cosine(E[i], E[j])


@claim(source="Blueprint: cosine similarity")
def cosine_divides_by_norms(v: Vec[D, R], w: Vec[D, R]) -> bool:
    """The cosine is the blueprint's quotient of the inner product by the two norms."""
    premise(is_nonzero(v) and is_nonzero(w))
    return cosine(v, w) == inner(v, w) / (norm(v) * norm(w))


@claim
def cosine_squares(v: Vec[D, R], w: Vec[D, R]) -> bool:
    """The squared cosine is the cosine times itself."""
    premise(is_nonzero(v) and is_nonzero(w))
    return cosine(v, w) * cosine(v, w) == cosine_squared(v, w)


@claim
def cosine_is_in_unit_interval(v: Vec[D, R], w: Vec[D, R]) -> bool:
    """The cosine of two nonzero binary vectors lies between 0 and 1."""
    premise(is_binary(v) and is_binary(w))
    premise(is_nonzero(v) and is_nonzero(w))
    return 0 <= cosine(v, w) <= 1


def _zero_vector(v: Vec[D, S]) -> ContractError:
    which = "second" if is_nonzero(v) else "first"
    detail = f"at the {which} vector: it is zero, and so has no cosine"
    return ContractError("NonzeroRows", detail, {"argument": which})


def _zero_row(i: int) -> ContractError:
    return ContractError("NonzeroRows", f"at row {i}: it is zero, and so has no cosine", {"row": i})
