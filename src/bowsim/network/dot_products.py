"""The orders in which hardware and libraries sum. Rounded, each has its own result."""

from bowsim.core.definition import definition
from bowsim.core.errors import InputError
from bowsim.core.folds import fold, total
from bowsim.core.scalars import Numbers
from bowsim.core.variables import S
from bowsim.numbers.functions import W, convert, fma


@definition
def pairwise_total(terms: tuple[S, ...]) -> S:
    """Add neighbours, (x₀ + x₁), (x₂ + x₃), …, and again until one is left. An odd one waits."""

    def halved(xs: tuple[S, ...], _: int) -> tuple[S, ...]:
        return tuple(total(xs[k : k + 2]) for k in range(0, len(xs), 2))

    return total(fold(halved, terms, range(len(terms).bit_length())))


@definition
def blocked_total(terms: tuple[S, ...], block: int) -> S:
    """Sum each run of ``block`` terms from the left, and then those sums from the left."""
    if block < 1:
        raise InputError(f"a block has at least one term, not {block}")
    return total(total(terms[k : k + block]) for k in range(0, len(terms), block))


@definition
def wide_factors(a: tuple[S, ...], b: tuple[S, ...], wide: Numbers[W]) -> tuple[tuple[W, W], ...]:
    """The pairs of factors of a · b, converted to ``wide``."""
    if len(a) != len(b):
        raise InputError(f"a dot product needs equal lengths, not {len(a)} and {len(b)}")
    return tuple((convert(x, wide), convert(y, wide)) for x, y in zip(a, b, strict=False))


@definition
def wide_dot(a: tuple[S, ...], b: tuple[S, ...], wide: Numbers[W]) -> W:
    """a · b from the left, with each product and each sum rounded in ``wide``."""
    return total(x * y for x, y in wide_factors(a, b, wide))


@definition
def fused_dot(a: tuple[S, ...], b: tuple[S, ...], wide: Numbers[W]) -> W:
    """a · b from the left and from 0, with one fused multiply-add in ``wide`` for each term."""

    def step(so_far: W, factors: tuple[W, W]) -> W:
        return fma(factors[0], factors[1], so_far)

    return fold(step, wide(0), wide_factors(a, b, wide))


@definition
def pairwise_dot(a: tuple[S, ...], b: tuple[S, ...], wide: Numbers[W]) -> W:
    """a · b, with the products rounded in ``wide`` and summed pairwise."""
    return pairwise_total(tuple(x * y for x, y in wide_factors(a, b, wide)))


@definition
def blocked_dot(a: tuple[S, ...], b: tuple[S, ...], wide: Numbers[W], block: int) -> W:
    """a · b, with the products rounded in ``wide`` and summed in blocks."""
    return blocked_total(tuple(x * y for x, y in wide_factors(a, b, wide)), block)
