"""Removing repeats keeps every item, once."""

from bowsim import ensures, invariant


def unique(xs: list[int]) -> list[int]:
    """The first occurrence of each item."""
    ensures(lambda result: set(result) == set(xs))
    ensures(lambda result: len(set(result)) == len(result))
    seen: set[int] = set()
    out: list[int] = []
    for x in xs:
        invariant(seen == set(out))
        if x not in seen:
            seen.add(x)
            out.append(x)
    return out
