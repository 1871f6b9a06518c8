"""Thirty true goals: claims, contracts, loops with their invariants, and recursions."""

from dataclasses import dataclass
from fractions import Fraction

from bowsim import claim, decreases, definition, ensures, invariant, premise, requires


def sign(x: int) -> int:
    ensures(lambda result: result * x == abs(x))
    return 0 if x == 0 else 1 if x > 0 else -1


def median(a: int, b: int, c: int) -> int:
    ensures(lambda result: result == a + b + c - min(a, b, c) - max(a, b, c))
    if a > b:
        a, b = b, a
    if b > c:
        b = c
    return max(a, b)


def to_clock(seconds: int) -> tuple[int, int, int]:
    return seconds // 3600, seconds % 3600 // 60, seconds % 60


@claim
def clock_round_trip(seconds: int) -> bool:
    h, m, s = to_clock(seconds)
    return 3600 * h + 60 * m + s == seconds and 0 <= m < 60


def pages(items: int, size: int) -> int:
    requires(items >= 0 and size > 0)
    ensures(lambda result: (result - 1) * size < items <= result * size)
    return (items + size - 1) // size


def wrap_index(i: int, xs: list[str]) -> str:
    requires(len(xs) > 0)
    ensures(lambda result: result in xs)
    return xs[i % len(xs)]


@definition
@dataclass(frozen=True)
class Account:
    balance: int
    limit: int


def withdraw(account: Account, amount: int) -> Account:
    if amount > account.balance + account.limit:
        raise ValueError("over the limit")
    return Account(account.balance - amount, account.limit)


@claim
def stays_within_limit(account: Account, amount: int) -> bool:
    premise(amount <= account.balance + account.limit)
    return withdraw(account, amount).balance >= -account.limit


@claim
def mean_is_between(a: Fraction, b: Fraction) -> bool:
    premise(a <= b)
    return a <= (a + b) / 2 <= b


@claim
def reversing_twice(xs: list[int]) -> bool:
    return xs[::-1][::-1] == xs


@claim
def evens_and_odds(xs: list[int]) -> bool:
    return len([x for x in xs if x % 2 == 0]) + len([x for x in xs if x % 2 == 1]) == len(xs)


@claim
def doubling_doubles_the_sum(xs: list[int]) -> bool:
    return sum(2 * x for x in xs) == 2 * sum(xs)


@claim
def least_is_at_most_greatest(xs: list[int]) -> bool:
    premise(len(xs) > 0)
    return min(xs) <= max(xs)


@claim
def intersection_is_smaller(a: set[int], b: set[int]) -> bool:
    return a & b <= a and len(a & b) <= len(a)


@claim
def prefix_is_found(head: str, tail: str) -> bool:
    return (head + tail).startswith(head)


def with_entry(table: dict[str, int], key: str, value: int) -> dict[str, int]:
    copy = dict(table)
    copy[key] = value
    return copy


@claim
def other_entries_stay(table: dict[str, int], key: str, other: str, value: int) -> bool:
    premise(key != other)
    return with_entry(table, key, value).get(other) == table.get(other)


def count_above(xs: list[int], bar: int) -> int:
    ensures(lambda result: result == sum(1 for x in xs if x > bar))
    count = 0
    for i in range(len(xs)):
        invariant(count == sum(1 for x in xs[:i] if x > bar))
        if xs[i] > bar:
            count += 1
    return count


def first_negative(xs: list[int]) -> int:
    ensures(lambda result: all(x >= 0 for x in xs) if result == -1 else xs[result] < 0)
    for i, x in enumerate(xs):
        invariant(all(y >= 0 for y in xs[:i]))
        if x < 0:
            return i
    return -1


def multiply(a: int, times: int) -> int:
    requires(0 <= times <= 1000)
    ensures(lambda result: result == a * times)
    product, left = 0, times
    while left > 0:
        invariant(product + a * left == a * times)
        product += a
        left -= 1
    return product


def divide(a: int, b: int) -> tuple[int, int]:
    requires(0 <= a <= 10_000 and b > 0)
    ensures(lambda result: result[0] * b + result[1] == a and 0 <= result[1] < b)
    q, r = 0, a
    while r >= b:
        invariant(q * b + r == a and r >= 0)
        decreases(r)
        q, r = q + 1, r - b
    return q, r


def odd_sum(n: int) -> int:
    requires(0 <= n <= 1000)
    ensures(lambda result: result == n * n)
    total = 0
    for k in range(n):
        invariant(total == k * k)
        total += 2 * k + 1
    return total


def running_totals(xs: list[int]) -> list[int]:
    ensures(lambda result: len(result) == len(xs))
    ensures(lambda result: all(result[k] == sum(xs[: k + 1]) for k in range(len(xs))))
    out: list[int] = []
    total = 0
    for i, x in enumerate(xs):
        invariant(total == sum(xs[:i]) and len(out) == i)
        invariant(all(out[k] == sum(xs[: k + 1]) for k in range(i)))
        total += x
        out.append(total)
    return out


def clip_all(xs: list[int], top: int) -> list[int]:
    ensures(lambda result: len(result) == len(xs) and all(x <= top for x in result))
    out = list(xs)
    for i in range(len(out)):
        invariant(len(out) == len(xs) and all(out[k] <= top for k in range(i)))
        out[i] = min(out[i], top)
    return out


def is_palindrome(xs: list[int]) -> bool:
    ensures(lambda result: result == all(xs[k] == xs[len(xs) - 1 - k] for k in range(len(xs))))
    i, j = 0, len(xs) - 1
    while i < j:
        invariant(i + j == len(xs) - 1)
        invariant(all(xs[k] == xs[len(xs) - 1 - k] for k in range(i)))
        if xs[i] != xs[j]:
            return False
        i, j = i + 1, j - 1
    return True


def split_by_sign(xs: list[int]) -> tuple[list[int], list[int]]:
    ensures(lambda result: len(result[0]) + len(result[1]) == len(xs))
    ensures(lambda result: all(x < 0 for x in result[0]))
    below: list[int] = []
    rest: list[int] = []
    for i, x in enumerate(xs):
        invariant(len(below) + len(rest) == i and all(y < 0 for y in below))
        if x < 0:
            below.append(x)
        else:
            rest.append(x)
    return below, rest


def has_repeat(xs: list[int]) -> bool:
    ensures(lambda result: result == any(xs[k] in xs[:k] for k in range(len(xs))))
    seen: set[int] = set()
    for i, x in enumerate(xs):
        invariant(seen == set(xs[:i]))
        invariant(not any(xs[k] in xs[:k] for k in range(i)))
        if x in seen:
            return True
        seen.add(x)
    return False


def without_spaces(text: str) -> str:
    ensures(lambda result: len(result) <= len(text))
    out = ""
    for i, c in enumerate(text):
        invariant(len(out) <= i)
        if c != " ":
            out += c
    return out


def last_places(words: list[str]) -> dict[str, int]:
    ensures(lambda result: all(words[result[word]] == word for word in words))
    places: dict[str, int] = {}
    for i, word in enumerate(words):
        invariant(all(w in places for w in words[:i]))
        invariant(all(0 <= places[w] < i and words[places[w]] == w for w in places))
        places[word] = i
    return places


def power_of_two(n: int) -> int:
    requires(0 <= n <= 100)
    ensures(lambda result: result == 2**n)
    return 1 if n == 0 else 2 * power_of_two(n - 1)


def digit_sum(n: int) -> int:
    requires(n >= 0)
    ensures(lambda result: result >= 0 and result % 9 == n % 9)
    return n if n < 10 else n % 10 + digit_sum(n // 10)


def length(xs: list[int]) -> int:
    return 0 if not xs else 1 + length(xs[1:])


@claim
def length_is_len(xs: list[int]) -> bool:
    return length(xs) == len(xs)


def grid_cells(rows: int, columns: int) -> int:
    requires(0 <= rows <= 30 and 0 <= columns <= 30)
    ensures(lambda result: result == rows * columns)
    cells = 0
    for i in range(rows):
        invariant(cells == i * columns)
        for j in range(columns):
            invariant(cells == i * columns + j)
            cells += 1
    return cells
