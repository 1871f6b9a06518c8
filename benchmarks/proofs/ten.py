"""Ten goals to time: five claims, three loops with their invariants, and two recursions."""

from fractions import Fraction

import bowsim as bs
from bowsim import decreases, ensures, invariant, requires


def page_count(items: int, size: int) -> int:
    return (items + size - 1) // size


def rotate(xs: list[int], k: int) -> list[int]:
    return xs[k:] + xs[:k]


def dice(a: set[str], b: set[str]) -> Fraction:
    if not a and (not b):
        return Fraction(1)
    return Fraction(2 * len(a & b), len(a) + len(b))


@bs.claim
def rotate_keeps_sum(xs: list[int], k: int) -> bool:
    bs.premise(0 <= k <= len(xs))
    return sum(rotate(xs, k)) == sum(xs)


@bs.claim
def sorted_starts_with_min(xs: list[int]) -> bool:
    bs.premise(len(xs) > 0)
    return sorted(xs)[0] == min(xs)


@bs.claim
def lengths_table(words: list[str]) -> bool:
    table = {w: len(w) for w in words}
    return all(table[w] == len(w) for w in words)


@bs.claim
def pages_are_just_enough(items: int, size: int) -> bool:
    bs.premise(items >= 0 and size > 0)
    pages = page_count(items, size)
    return (pages - 1) * size < items <= pages * size


@bs.claim
def dice_is_a_share(a: set[str], b: set[str]) -> bool:
    return 0 <= dice(a, b) <= 1


def argmax(xs: list[int]) -> int:
    requires(len(xs) > 0)
    ensures(lambda result: 0 <= result < len(xs) and all(x <= xs[result] for x in xs))
    best = 0
    for i in range(1, len(xs)):
        invariant(0 <= best < len(xs))
        invariant(all(xs[k] <= xs[best] for k in range(i)))
        if xs[i] > xs[best]:
            best = i
    return best


def prefix_sums(xs: list[int]) -> list[int]:
    ensures(lambda result: len(result) == len(xs) + 1)
    ensures(lambda result: all(result[k] == sum(xs[:k]) for k in range(len(xs) + 1)))
    out = [0]
    for i in range(len(xs)):
        invariant(len(out) == i + 1)
        invariant(all(out[k] == sum(xs[:k]) for k in range(i + 1)))
        out.append(out[-1] + xs[i])
    return out


def partition(xs: list[int], pivot: int) -> tuple[list[int], list[int]]:
    ensures(lambda result: all(x < pivot for x in result[0]) and all(x >= pivot for x in result[1]))
    ensures(lambda result: len(result[0]) + len(result[1]) == len(xs))
    low: list[int] = []
    high: list[int] = []
    for i, x in enumerate(xs):
        invariant(all(y < pivot for y in low) and all(y >= pivot for y in high))
        invariant(len(low) + len(high) == i)
        if x < pivot:
            low.append(x)
        else:
            high.append(x)
    return (low, high)


def digit_sum(n: int) -> int:
    requires(n >= 0)
    ensures(lambda result: 0 <= result <= n and result % 9 == n % 9)
    decreases(n)
    return n if n < 10 else n % 10 + digit_sum(n // 10)


def remove_all(words: list[str], word: str) -> list[str]:
    ensures(lambda result: word not in result and len(result) == len(words) - words.count(word))
    decreases(len(words))
    if not words:
        return []
    rest = remove_all(words[1:], word)
    return rest if words[0] == word else [words[0], *rest]
