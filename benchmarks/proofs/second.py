"""More true goals, with fewer invariants."""

import math
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction

from bowsim import claim, decreases, ensures, invariant, premise, requires


def maximum(xs: list[int]) -> int:
    requires(len(xs) > 0)
    ensures(lambda result: result in xs and all(x <= result for x in xs))
    best = xs[0]
    for i in range(1, len(xs)):
        invariant(best in xs)
        invariant(all(x <= best for x in xs[:i]))
        if xs[i] > best:
            best = xs[i]
    return best


def smallest(xs: list[int]) -> int:
    requires(xs != [])
    ensures(lambda result: result == min(xs))
    low = xs[0]
    for i, x in enumerate(xs):
        invariant(low in xs and all(low <= xs[k] for k in range(i)))
        low = min(low, x)
    return low


def reverse(xs: list[int]) -> list[int]:
    ensures(lambda result: result == xs[::-1])
    out: list[int] = []
    for i in range(len(xs)):
        invariant(out == xs[:i][::-1])
        out = [xs[i], *out]
    return out


def reverse_by_swaps(xs: list[int]) -> list[int]:
    ensures(lambda result: len(result) == len(xs))
    ensures(lambda result: all(result[k] == xs[len(xs) - 1 - k] for k in range(len(xs))))
    ys = xs[:]
    i, j = 0, len(xs) - 1
    while i < j:
        invariant(len(ys) == len(xs) and i + j == len(xs) - 1)
        invariant(all(ys[k] == xs[len(xs) - 1 - k] for k in range(i)))
        invariant(all(ys[k] == xs[len(xs) - 1 - k] for k in range(j + 1, len(xs))))
        invariant(all(ys[k] == xs[k] for k in range(i, j + 1)))
        ys[i], ys[j] = ys[j], ys[i]
        i += 1
        j -= 1
    return ys


def factorial(n: int) -> int:
    requires(n >= 0)
    ensures(lambda result: result == math.factorial(n))
    product = 1
    for i in range(1, n + 1):
        invariant(product == math.factorial(i - 1))
        product *= i
    return product


def triangular(n: int) -> int:
    requires(n >= 0)
    ensures(lambda result: result == n * (n + 1) // 2)
    total, i = 0, 0
    while i < n:
        invariant(2 * total == i * (i + 1))
        i += 1
        total += i
    return total


def fast_power(base: int, exponent: int) -> int:
    requires(exponent >= 0)
    ensures(lambda result: result == base**exponent)
    result, b, e = 1, base, exponent
    while e > 0:
        invariant(e >= 0 and result * b**e == base**exponent)
        decreases(e)
        if e % 2 == 1:
            result *= b
        b *= b
        e //= 2
    return result


def is_sorted(xs: list[int]) -> bool:
    ensures(lambda result: result == (xs == sorted(xs)))
    for i in range(1, len(xs)):
        invariant(all(xs[k - 1] <= xs[k] for k in range(1, i)))
        if xs[i - 1] > xs[i]:
            return False
    return True


def lower_bound(xs: list[int], target: int) -> int:
    requires(all(xs[i] <= xs[i + 1] for i in range(len(xs) - 1)))
    ensures(lambda result: 0 <= result <= len(xs))
    ensures(lambda result: all(x < target for x in xs[:result]))
    ensures(lambda result: all(x >= target for x in xs[result:]))
    lo, hi = 0, len(xs)
    while lo < hi:
        invariant(0 <= lo <= hi <= len(xs))
        invariant(all(x < target for x in xs[:lo]) and all(x >= target for x in xs[hi:]))
        mid = (lo + hi) // 2
        if xs[mid] < target:
            lo = mid + 1
        else:
            hi = mid
    return lo


def index_of(xs: list[str], wanted: str) -> int | None:
    ensures(lambda result: (result is None) == (wanted not in xs))
    ensures(lambda result: result is None or (xs[result] == wanted and wanted not in xs[:result]))
    for i, x in enumerate(xs):
        invariant(wanted not in xs[:i])
        if x == wanted:
            return i
    return None


def two_sum(xs: list[int], target: int) -> tuple[int, int] | None:
    ensures(lambda result: result is None or xs[result[0]] + xs[result[1]] == target)
    seen: dict[int, int] = {}
    for i, x in enumerate(xs):
        invariant(all(0 <= j < i and xs[j] == v for v, j in seen.items()))
        if target - x in seen:
            return seen[target - x], i
        seen[x] = i
    return None


def dot(xs: list[int], ys: list[int]) -> int:
    requires(len(xs) == len(ys))
    ensures(lambda result: result == sum(x * y for x, y in zip(xs, ys, strict=True)))
    total = 0
    for i in range(len(xs)):
        invariant(total == sum(xs[k] * ys[k] for k in range(i)))
        total += xs[i] * ys[i]
    return total


def evens(xs: list[int]) -> list[int]:
    ensures(lambda result: result == [x for x in xs if x % 2 == 0])
    out = []
    for x in xs:
        if x % 2 == 0:
            out.append(x)
    return out


def count_vowels(text: str) -> int:
    ensures(lambda result: 0 <= result <= len(text))
    count = 0
    for c in text:
        if c in "aeiou":
            count += 1
    return count


def occurrences(xs: list[int], x: int) -> int:
    ensures(lambda result: result == xs.count(x))
    n = 0
    for i, y in enumerate(xs):
        invariant(n == xs[:i].count(x))
        if y == x:
            n += 1
    return n


def flatten(rows: list[list[int]]) -> list[int]:
    ensures(lambda result: len(result) == sum(len(row) for row in rows))
    out: list[int] = []
    for i, row in enumerate(rows):
        invariant(len(out) == sum(len(r) for r in rows[:i]))
        out.extend(row)
    return out


def is_prime(n: int) -> bool:
    ensures(lambda result: result == (n >= 2 and all(n % d != 0 for d in range(2, n))))
    if n < 2:
        return False
    for d in range(2, n):
        invariant(all(n % k != 0 for k in range(2, d)))
        if n % d == 0:
            return False
    return True


def digits(n: int) -> list[int]:
    requires(n >= 0)
    ensures(lambda result: all(0 <= d <= 9 for d in result))
    out: list[int] = []
    while n > 0:
        invariant(all(0 <= d <= 9 for d in out))
        out.append(n % 10)
        n //= 10
    return out


def slow_root(n: int) -> int:
    requires(n >= 0)
    ensures(lambda result: result**2 <= n < (result + 1) ** 2)
    r = 0
    while (r + 1) * (r + 1) <= n:
        invariant(r >= 0 and r * r <= n)
        decreases(n - r)
        r += 1
    return r


def best_profit(prices: list[int]) -> int:
    requires(len(prices) > 0)
    ensures(
        lambda result: all(
            prices[j] - prices[i] <= result for j in range(len(prices)) for i in range(j + 1)
        )
    )
    low, best = prices[0], 0
    for k, price in enumerate(prices):
        invariant(all(low <= prices[i] for i in range(k)))
        invariant(all(prices[j] - prices[i] <= best for j in range(k) for i in range(j + 1)))
        low = min(low, price)
        best = max(best, price - low)
    return best


def selection_sort(xs: list[int]) -> list[int]:
    ensures(lambda result: result == sorted(xs))
    rest = list(xs)
    out: list[int] = []
    while rest:
        invariant(sorted(out + rest) == sorted(xs))
        invariant(out == sorted(out) and all(a <= b for a in out for b in rest))
        decreases(len(rest))
        least = min(rest)
        rest.remove(least)
        out.append(least)
    return out


def sort_in_place(xs: list[int]) -> list[int]:
    ensures(lambda result: all(result[k] <= result[k + 1] for k in range(len(result) - 1)))
    ensures(lambda result: Counter(result) == Counter(xs))
    a = list(xs)
    for i in range(len(a)):
        invariant(len(a) == len(xs) and Counter(a) == Counter(xs))
        invariant(all(a[p] <= a[q] for q in range(i) for p in range(q)))
        j = i
        while j > 0 and a[j - 1] > a[j]:
            invariant(0 <= j <= i and len(a) == len(xs) and Counter(a) == Counter(xs))
            invariant(all(a[p] <= a[q] for q in range(i + 1) for p in range(q) if q != j))
            a[j - 1], a[j] = a[j], a[j - 1]
            j -= 1
    return a


def insert(x: int, xs: list[int]) -> list[int]:
    requires(xs == sorted(xs))
    ensures(lambda result: result == sorted([x, *xs]))
    decreases(len(xs))
    if not xs or x <= xs[0]:
        return [x, *xs]
    return [xs[0], *insert(x, xs[1:])]


def quicksort(xs: list[int]) -> list[int]:
    ensures(lambda result: result == sorted(xs))
    decreases(len(xs))
    if len(xs) <= 1:
        return xs
    pivot, rest = xs[0], xs[1:]
    low = quicksort([x for x in rest if x < pivot])
    high = quicksort([x for x in rest if x >= pivot])
    return [*low, pivot, *high]


def total(xs: list[int]) -> int:
    return xs[0] + total(xs[1:]) if xs else 0


@claim
def total_of_both(xs: list[int], ys: list[int]) -> bool:
    return total(xs + ys) == total(xs) + total(ys)


def backwards(text: str) -> str:
    ensures(lambda result: result == text[::-1])
    return backwards(text[1:]) + text[0] if text else ""


def hanoi(n: int) -> int:
    return 0 if n <= 0 else 2 * hanoi(n - 1) + 1


@claim
def hanoi_in_closed_form(n: int) -> bool:
    premise(0 <= n <= 100)
    return hanoi(n) == 2**n - 1


@dataclass(frozen=True)
class Node:
    left: "Node | None"
    value: int
    right: "Node | None"


def size(tree: Node | None) -> int:
    return 0 if tree is None else size(tree.left) + 1 + size(tree.right)


def height(tree: Node | None) -> int:
    return 0 if tree is None else 1 + max(height(tree.left), height(tree.right))


@claim
def height_is_at_most_size(tree: Node | None) -> bool:
    return 0 <= height(tree) <= size(tree)


class Light(Enum):
    RED = 0
    GREEN = 1
    AMBER = 2


def following(light: Light) -> Light:
    match light:
        case Light.RED:
            return Light.GREEN
        case Light.GREEN:
            return Light.AMBER
        case _:
            return Light.RED


@claim
def lights_cycle(light: Light) -> bool:
    return following(following(following(light))) == light and following(light) != light


def transfer(accounts: dict[str, int], source: str, sink: str, amount: int) -> dict[str, int]:
    requires(source in accounts and sink in accounts and 0 <= amount <= accounts[source])
    ensures(lambda result: sum(result.values()) == sum(accounts.values()))
    after = dict(accounts)
    after[source] -= amount
    after[sink] += amount
    return after


def invert(table: dict[str, int]) -> dict[int, str]:
    ensures(lambda result: all(table[name] == number for number, name in result.items()))
    out: dict[int, str] = {}
    for name, number in table.items():
        invariant(all(k in table and table[k] == v for v, k in out.items()))
        out[number] = name
    return out


def histogram(xs: list[int], bins: int) -> list[int]:
    requires(0 < bins <= 100 and all(0 <= x < bins for x in xs))
    ensures(lambda result: len(result) == bins and sum(result) == len(xs))
    counts = [0] * bins
    for i, x in enumerate(xs):
        invariant(len(counts) == bins and sum(counts) == i)
        counts[x] += 1
    return counts


def common(xs: list[int], ys: list[int]) -> set[int]:
    ensures(lambda result: result == set(xs) & set(ys))
    out = set()
    for x in xs:
        if x in ys:
            out.add(x)
    return out


def run_lengths(text: str) -> list[tuple[str, int]]:
    ensures(lambda result: sum(n for _, n in result) == len(text))
    runs: list[tuple[str, int]] = []
    for i, c in enumerate(text):
        invariant(sum(n for _, n in runs) == i)
        if runs and runs[-1][0] == c:
            runs[-1] = (c, runs[-1][1] + 1)
        else:
            runs.append((c, 1))
    return runs


def is_balanced(text: str) -> bool:
    ensures(lambda result: not result or text.count("(") == text.count(")"))
    depth = 0
    for i, c in enumerate(text):
        invariant(depth == text[:i].count("(") - text[:i].count(")"))
        if c == "(":
            depth += 1
        elif c == ")":
            depth -= 1
            if depth < 0:
                return False
    return depth == 0


def chunks(xs: list[int], width: int) -> list[list[int]]:
    requires(width > 0)
    ensures(lambda result: all(0 < len(chunk) <= width for chunk in result))
    return [xs[i : i + width] for i in range(0, len(xs), width)]


def rotated(xs: list[int], k: int) -> list[int]:
    return xs[k:] + xs[:k]


@claim
def rotation_permutes(xs: list[int], k: int) -> bool:
    return sorted(rotated(xs, k)) == sorted(xs)


def transposed(rows: list[list[int]], width: int) -> list[list[int]]:
    requires(width >= 0 and all(len(row) == width for row in rows))
    ensures(lambda result: all(len(column) == len(rows) for column in result))
    return [[row[j] for row in rows] for j in range(width)]


def normalised(weights: list[Fraction]) -> list[Fraction]:
    requires(sum(weights) != 0)
    ensures(lambda result: sum(result) == 1)
    whole = sum(weights)
    return [w / whole for w in weights]


def padded(text: str, width: int) -> str:
    requires(width <= 100)
    ensures(lambda result: len(result) == max(width, len(text)) and result.endswith(text))
    return " " * (width - len(text)) + text


def hamming(a: str, b: str) -> int:
    return sum(1 for x, y in zip(a, b, strict=False) if x != y)


@claim
def hamming_is_symmetric(a: str, b: str) -> bool:
    return hamming(a, b) == hamming(b, a)


def divided(a: int, b: int) -> int | None:
    ensures(lambda result: (result is None) == (b == 0))
    try:
        return a // b
    except ZeroDivisionError:
        return None


@claim
def floor_division(a: int, b: int) -> bool:
    premise(b != 0)
    return a // b * b + a % b == a and abs(a % b) < abs(b)


def differences(xs: list[int]) -> list[int]:
    return [xs[i + 1] - xs[i] for i in range(len(xs) - 1)]


@claim
def sorted_never_falls(xs: list[int]) -> bool:
    return all(d >= 0 for d in differences(sorted(xs)))


def product(xs: list[int]) -> int:
    out = 1
    for x in xs:
        out *= x
    return out


@claim
def product_of_positives(xs: list[int]) -> bool:
    premise(all(x > 0 for x in xs))
    return product(xs) > 0
