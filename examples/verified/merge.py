"""Merging two sorted lists gives all their items, sorted."""

from bowsim import ensures, invariant, requires


def merge(a: list[int], b: list[int]) -> list[int]:
    """The items of both lists, in order."""
    requires(a == sorted(a) and b == sorted(b))
    ensures(lambda result: result == sorted(a + b))
    out: list[int] = []
    i = j = 0
    while i < len(a) and j < len(b):
        invariant(out == sorted(a[:i] + b[:j]))
        invariant(all(x <= y for x in out for y in a[i:] + b[j:]))
        if a[i] <= b[j]:
            out.append(a[i])
            i += 1
        else:
            out.append(b[j])
            j += 1
    return out + a[i:] + b[j:]
