"""Cosine similarity, and its bounds on binary vectors."""

from bowsim.algebra.ranges import is_within_range, scaled_products
from bowsim.algebra.vectors import inner, is_binary, is_nonzero, norm
from bowsim.core.claim import claim, premise
from bowsim.core.definition import definition
from bowsim.core.dims import Index
from bowsim.core.errors import ContractError
from bowsim.core.matrices import Mat
from bowsim.core.scalars import maximum, sqrt
from bowsim.core.variables import D, N, R, S
from bowsim.core.vectors import Vec
from bowsim.numbers.functions import divide, if_rounded


@definition
def squares_are_within_range(v: Vec[D, S], w: Vec[D, S]) -> bool:
    """⟨v, v⟩, ⟨w, w⟩ and their product neither overflow nor underflow."""
    vv, ww = inner(v, v), inner(w, w)
    return is_within_range(vv) and is_within_range(ww) and is_within_range(vv * ww)


@definition
def rescaled_cosine(v: Vec[D, S], w: Vec[D, S], plain: S) -> S:
    """The ``plain`` cosine, unless a step of it left the format's range: then one that does not."""
    if squares_are_within_range(v, w):
        return plain
    vw, vv, ww, _ = scaled_products(v, w)
    greater, lesser = maximum(vv, ww), -maximum(-vv, -ww)
    return vw / greater / (sqrt(lesser) / sqrt(greater))


@definition
def rescaled_cosine_squared(v: Vec[D, S], w: Vec[D, S], plain: S) -> S:
    """The same for the squared cosine."""
    top = inner(v, w)
    if squares_are_within_range(v, w) and (top == 0 or is_within_range(top * top)):
        return plain
    vw, vv, ww, _ = scaled_products(v, w)
    return vw / vv * (vw / ww)


@definition(source="Blueprint: cosine similarity")
def cosine(v: Vec[D, S], w: Vec[D, S]) -> S:
    """⟨v, w⟩ / (‖v‖ · ‖w‖), for nonzero v and w.

    It takes one square root, so that a vector's cosine with itself is exactly 1.
    """
    if not (is_nonzero(v) and is_nonzero(w)):
        raise _zero_vector(v)
    return if_rounded(
        divide(inner(v, w), sqrt(inner(v, v) * inner(w, w))),
        lambda plain: rescaled_cosine(v, w, plain),
    )


@definition
def cosine_squared(v: Vec[D, S], w: Vec[D, S]) -> S:
    """The square of the cosine. It needs no root, so fractions hold it exactly."""
    if not (is_nonzero(v) and is_nonzero(w)):
        raise _zero_vector(v)
    return if_rounded(
        divide(inner(v, w) * inner(v, w), inner(v, v) * inner(w, w)),
        lambda plain: rescaled_cosine_squared(v, w, plain),
    )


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
