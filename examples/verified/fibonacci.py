"""A loop computes the Fibonacci numbers of the recursive definition."""

from functools import cache

from bowsim import claim, ensures, invariant, premise, requires


@cache
def fib(n: int) -> int:
    """The definition."""
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def fast_fib(n: int) -> int:
    """In one pass."""
    requires(0 <= n <= 200)
    ensures(lambda result: result == fib(n))
    a, b = 0, 1
    for i in range(n):
        invariant(a == fib(i) and b == fib(i + 1))
        a, b = b, a + b
    return a


@claim
def never_negative(n: int) -> bool:
    """By induction along the recursion."""
    premise(0 <= n <= 200)
    return fib(n) >= 0
