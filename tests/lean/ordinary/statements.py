"""Loops, assignments, recursion, helpers and exceptions."""

import heapq
import itertools
from collections import deque

import bowsim as bs

ROMAN = {"I": 1, "V": 5, "X": 10}
STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]


class EmptyError(ValueError):
    pass


@bs.definition
def primes_below(n: int) -> list[int]:
    """
    >>> primes_below(20)
    """
    primes = []
    for k in range(2, n):
        for p in primes:
            if k % p == 0:
                break
        else:
            primes.append(k)
    return primes


@bs.definition
def collatz(n: int, most: int = 10) -> int | None:
    """
    >>> collatz(6), collatz(27), collatz(27, most=200)
    """
    steps = 0
    while n != 1:
        if (steps := steps + 1) > most:
            break
        if n % 2:
            n = 3 * n + 1
            continue
        n //= 2
    else:
        return steps
    return None


@bs.definition
def common_length(a: str, b: str) -> int:
    """
    >>> common_length("banana", "ananas")
    """
    table = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]
    for i, x in enumerate(a, 1):
        for j, y in enumerate(b, start=1):
            table[i][j] = max(table[i - 1][j], table[i][j - 1])
            table[i][j] += x == y and table[i - 1][j - 1] == table[i][j]
    return table[-1][-1]


@bs.definition
def spliced(xs: list[int]) -> list[int]:
    """
    >>> spliced([1, 2, 3, 4, 5, 6])
    >>> spliced([1])
    """
    xs[1:3] = [0]
    xs[::2] = xs[::-2]
    del xs[-2]
    first, *rest = xs
    rest += [first]
    return rest


def _swap(xs: list[int], i: int, j: int) -> None:
    xs[i], xs[j] = xs[j], xs[i]


def _partition(xs: list[int], low: int, high: int) -> int:
    place = low
    for k in range(low, high):
        if xs[k] < xs[high]:
            _swap(xs, k, place)
            place += 1
    _swap(xs, place, high)
    return place


@bs.definition
def quicksort(xs: list[int], low: int = 0, high: int | None = None) -> list[int]:
    """
    >>> quicksort([3, 1, 4, 1, 5, 9, 2, 6])
    """
    if high is None:
        high = len(xs) - 1
    if low < high:
        middle = _partition(xs, low, high)
        quicksort(xs, low, middle - 1)
        quicksort(xs, middle + 1, high)
    return xs


def _is_odd(n: int) -> bool:
    return n != 0 and is_even(n - 1)


@bs.definition
def is_even(n: int) -> bool:
    """
    >>> is_even(10), is_even(7)
    """
    return n == 0 or _is_odd(n - 1)


@bs.definition
def subsets(xs: list[int]) -> tuple[list[list[int]], int]:
    """
    >>> subsets([1, 2, 3])
    """
    found, chosen, calls = [], [], 0

    def extend(k):
        nonlocal calls
        calls += 1
        if k == len(xs):
            found.append(chosen[:])
            return
        extend(k + 1)
        chosen.append(xs[k])
        extend(k + 1)
        chosen.pop()

    extend(0)
    return found, calls


@bs.definition
def distance(grid: list[str]) -> int:
    """
    >>> distance(["..#", "#..", "#.."]), distance([".#", "#."])
    """
    queue, seen = deque([(0, 0, 0)]), {(0, 0)}
    while queue:
        row, column, steps = queue.popleft()
        if (row, column) == (len(grid) - 1, len(grid[0]) - 1):
            return steps
        for down, right in STEPS:
            r, c = row + down, column + right
            is_open = 0 <= r < len(grid) and 0 <= c < len(grid[r]) and grid[r][c] != "#"
            if is_open and (r, c) not in seen:
                seen.add((r, c))
                queue.append((r, c, steps + 1))
    return -1


@bs.definition
def shortest(graph: dict[str, list[tuple[str, int]]], start: str) -> dict[str, int]:
    """
    >>> shortest({"a": [("b", 4), ("c", 1)], "c": [("b", 1)]}, "a")
    """
    heap, best = [(0, start)], {}
    while heap:
        cost, node = heapq.heappop(heap)
        if node not in best:
            best[node] = cost
            for other, weight in graph.get(node, []):
                heapq.heappush(heap, (cost + weight, other))
    return best


@bs.definition
def roman(text: str) -> int:
    """
    >>> roman("XIV")
    >>> roman("")
    >>> roman("XL")
    """
    if not text:
        raise EmptyError("no digits")
    values = [ROMAN[c] for c in text]
    return sum(-a if a < b else a for a, b in itertools.pairwise([*values, 0]))


@bs.definition
def parsed(texts: list[str]) -> list[str]:
    """
    >>> parsed(["12", " -0_7 ", "X", "", "٣"])
    >>> parsed(["?"])
    """
    out = []
    for text in texts:
        try:
            number = int(text)
        except ValueError:
            try:
                number = roman(text)
            except ValueError:
                continue
        else:
            number += 1
        out.append(f"{number:03d}={bin(number)} {chr(ord('a') + number % 26)!r}")
    return out


@bs.definition
def anagrams(words: list[str]) -> dict[str, list[str]]:
    """
    >>> anagrams(["tea", "bat", "eat"])
    """
    groups = {}
    for word in sorted(words, key=lambda w: (w[0], -len(w))):
        groups.setdefault("".join(sorted(word)), []).append(word)
    return {key: group for key, group in groups.items() if len(group) > 1}


@bs.definition
def first_square_above(n: int) -> tuple[int, list[tuple[int, ...]], list[int]]:
    """
    >>> first_square_above(5)
    """
    for k in itertools.count(1):
        if k * k > n:
            pairs = list(itertools.combinations(range(k), 2))
            return k * k, pairs, list(itertools.accumulate(range(k)))
    raise AssertionError


@bs.definition
def padded(rows: list[list[int]], groups: dict[str, list[int]]) -> list[list[int]]:
    """
    >>> padded([[1], [2, 3]], {"a": [2, 1]})
    >>> padded([], {})
    """
    for group in groups.values():
        group.sort()
    for k, row in enumerate(rows):
        row.append(len(rows[k - 1]))
    last = rows[-1]
    last[0] += len(last)
    return rows


@bs.definition
def commonest(words: set[str], counts: dict[str, int]) -> tuple[str, int, int]:
    """
    >>> commonest({"a", "bb", "ccc"}, {"a": 1, "bb": 3, "c": 3})
    """
    from math import isqrt

    total = longest = 0
    for word in words:
        size = len(word)
        if word in counts:
            total += size
        longest = max(longest, size)
    return max(counts, key=counts.get), total, isqrt(longest)
