"""Binary search finds an item of a sorted list, if it is there."""

from bowsim import claim, ensures, invariant, premise, requires


def search(xs: list[int], target: int) -> int | None:
    """A place of the target."""
    requires(xs == sorted(xs))
    ensures(lambda result: target not in xs if result is None else xs[result] == target)
    lo, hi = 0, len(xs)
    while lo < hi:
        invariant(all(xs[k] < target for k in range(lo)))
        invariant(all(xs[k] > target for k in range(hi, len(xs))))
        mid = (lo + hi) // 2
        if xs[mid] == target:
            return mid
        if xs[mid] < target:
            lo = mid + 1
        else:
            hi = mid
    return None


@claim
def finds_what_is_there(xs: list[int], target: int) -> bool:
    """It finds the target exactly when `in` does."""
    premise(xs == sorted(xs))
    return (search(xs, target) is not None) == (target in xs)
