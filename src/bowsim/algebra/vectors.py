"""The blueprint's operations on vectors."""

from bowsim.algebra.ranges import is_within_range, largest_size, scaled_products
from bowsim.core.definition import definition
from bowsim.core.dims import Pow, Prod, Sum
from bowsim.core.display import brief
from bowsim.core.errors import ContractError
from bowsim.core.folds import product, total
from bowsim.core.scalars import Numbers, sqrt
from bowsim.core.variables import A, B, D, M, S, T
from bowsim.core.vectors import Vec, vec
from bowsim.numbers.functions import if_rounded


@definition(lean="dot", source="Blueprint: inner product")
def inner(v: Vec[D, S], w: Vec[D, S]) -> S:
    """The inner product ⟨v, w⟩, summed from the left."""
    return total(v[i] * w[i] for i in v.dim)


@definition(lean="euclideanNorm", source="Blueprint: norm")
def norm(v: Vec[D, S]) -> S:
    """The Euclidean norm ‖v‖."""
    return if_rounded(sqrt(inner(v, v)), lambda plain: rescaled_norm(v, plain))


@definition
def rescaled_norm(v: Vec[D, S], plain: S) -> S:
    """The ``plain`` norm, unless its square left the format's range: then v is scaled first."""
    size = largest_size(v)
    if is_within_range(inner(v, v)) or size == 0 or size - size != 0:
        return plain
    _, square, _, k = scaled_products(v, v)
    return size * (sqrt(square) / sqrt(k))


@definition(source="Blueprint: binary vector")
def is_binary(v: Vec[D, S]) -> bool:
    """Every coordinate is 0 or 1."""
    return all(v[i] == 0 or v[i] == 1 for i in v.dim)


@definition
def is_nonzero(v: Vec[D, S]) -> bool:
    """Some coordinate is not 0."""
    return any(v[i] != 0 for i in v.dim)


@definition(source="Blueprint: all-one vector")
def ones(d: D, numbers: Numbers[S]) -> Vec[D, S]:
    """The all-one vector."""
    return vec(d, lambda _: numbers(1))


@definition
def zeros(d: D, numbers: Numbers[S]) -> Vec[D, S]:
    """The zero vector."""
    return vec(d, lambda _: numbers(0))


@definition(source="Blueprint: complement")
def complement(v: Vec[D, S]) -> Vec[D, S]:
    """The binary vector with a 1 exactly where the binary vector v has a 0."""
    if not is_binary(v):
        raise _not_binary(v)
    return vec(v.dim, lambda i: 1 - v[i])


@definition(source="Blueprint: Definition 6")
def kronecker(v: Vec[A, S], w: Vec[B, S]) -> Vec[Prod[A, B], S]:
    """The Kronecker product v ⊗ w. Its coordinates are indexed by pairs."""
    pairs = Prod(v.dim, w.dim)
    return vec(pairs, lambda k: v[pairs.first(k)] * w[pairs.second(k)])


@definition(source="Blueprint: Definition 7")
def kronecker_power(v: Vec[D, S], m: M) -> Vec[Pow[D, M], S]:
    """The m-fold Kronecker power of v. Its coordinates are indexed by functions from m to d."""
    functions = Pow(v.dim, m)
    return vec(functions, lambda k: product(v[functions.digit(k, t)] for t in m))


@definition(source="Blueprint: concatenation")
def concatenate(v: Vec[A, T], w: Vec[B, T]) -> Vec[Sum[A, B], T]:
    """The concatenation v ∘ w: the coordinates of v, and then those of w."""
    both = Sum(v.dim, w.dim)
    return vec(both, lambda k: both.cases(k, lambda i: v[i], lambda j: w[j]))


def _not_binary(v: Vec[D, S]) -> ContractError:
    column = next(i for i in v.dim if v[i] != 0 and v[i] != 1)
    detail = f"at column {column}: {brief(v[column])} is neither 0 nor 1"
    return ContractError("BinaryRows", detail, {"column": column})
