"""The place of a list's first greatest item."""

from bowsim import ensures, invariant, requires


def argmax(xs: list[int]) -> int:
    """No item is greater, and every item before it is less."""
    requires(len(xs) > 0)
    ensures(lambda result: xs[result] == max(xs))
    ensures(lambda result: all(x < xs[result] for x in xs[:result]))
    best = 0
    for i in range(1, len(xs)):
        invariant(0 <= best < i)
        invariant(all(xs[k] <= xs[best] for k in range(i)))
        invariant(all(xs[k] < xs[best] for k in range(best)))
        if xs[i] > xs[best]:
            best = i
    return best
