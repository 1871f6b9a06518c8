"""The integer square root, by bisection."""

from bowsim import ensures, invariant, requires


def root(n: int) -> int:
    """The greatest integer whose square is at most n."""
    requires(n >= 0)
    ensures(lambda result: result * result <= n < (result + 1) * (result + 1))
    lo, hi = 0, n + 1
    while lo + 1 < hi:
        invariant(lo * lo <= n < hi * hi)
        mid = (lo + hi) // 2
        if mid * mid <= n:
            lo = mid
        else:
            hi = mid
    return lo
