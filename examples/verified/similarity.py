"""Claims about code with no loop need no annotation."""

from fractions import Fraction

from bowsim import claim, premise


def jaccard(a: set[str], b: set[str]) -> Fraction:
    """The share of all the words that both sets have."""
    if not a and not b:
        return Fraction(1)
    return Fraction(len(a & b), len(a | b))


def causal_mask(n: int) -> list[list[bool]]:
    """Which tokens each token may attend to."""
    return [[j <= i for j in range(n)] for i in range(n)]


def top_k(scores: list[int], k: int) -> list[int]:
    """The places of the k best scores."""
    return sorted(range(len(scores)), key=lambda i: -scores[i])[:k]


@claim
def jaccard_is_symmetric(a: set[str], b: set[str]) -> bool:
    """It never divides by zero, either."""
    return jaccard(a, b) == jaccard(b, a)


@claim
def no_token_sees_the_future(n: int, i: int, j: int) -> bool:
    """Nor is either index out of range."""
    premise(0 <= i < j < n)
    return not causal_mask(n)[i][j]


@claim
def top_k_has_k(scores: list[int], k: int) -> bool:
    """Or all the scores, if there are fewer."""
    premise(k >= 0)
    return len(top_k(scores, k)) == min(k, len(scores))
