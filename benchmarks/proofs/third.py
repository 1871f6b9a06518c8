"""Thirty goals in ordinary Python, model-written without sight of the tactics."""

from dataclasses import dataclass
from fractions import Fraction

import bowsim as bs
from bowsim import decreases, ensures, invariant, requires

# ---- claims


@dataclass(frozen=True)
class Interval:
    lo: int
    hi: int

    def contains(self, x: int) -> bool:
        return self.lo <= x < self.hi


@dataclass(frozen=True)
class Task:
    title: str
    done: bool


def intersect(a: Interval, b: Interval) -> Interval | None:
    lo, hi = max(a.lo, b.lo), min(a.hi, b.hi)
    return Interval(lo, hi) if lo < hi else None


def pending(tasks: list[Task]) -> list[Task]:
    return [task for task in tasks if not task.done]


def push_recent(history: list[str], entry: str, limit: int) -> list[str]:
    return [*history, entry][-limit:]


def mask(secret: str) -> str:
    """Hide all but the last four characters."""
    return "*" * (len(secret) - 4) + secret[-4:]


def percent(part: int, whole: int) -> int:
    return 100 * part // whole


def ratio(a: int, b: int) -> Fraction | None:
    return None if b == 0 else Fraction(a, b)


def term_frequency(word: str, words: list[str]) -> Fraction:
    return Fraction(words.count(word), len(words))


def shared_count(a: list[str], b: list[str], vocabulary: list[str]) -> int:
    """The size of the intersection of two bags, over a vocabulary."""
    return sum(min(a.count(w), b.count(w)) for w in vocabulary)


@bs.claim
def history_keeps_newest(history: list[str], entry: str, limit: int) -> bool:
    bs.premise(limit > 0)
    kept = push_recent(history, entry, limit)
    return len(kept) <= limit and kept[-1] == entry


@bs.claim
def sum_is_within_budget(costs: list[int], cap: int) -> bool:
    bs.premise(all(c <= cap for c in costs))
    return sum(costs) <= cap * len(costs)


@bs.claim
def unzip_gives_keys(keys: list[str], values: list[int]) -> bool:
    bs.premise(len(keys) == len(values))
    return [k for k, _ in zip(keys, values, strict=True)] == keys


@bs.claim
def mask_keeps_length(secret: str) -> bool:
    return len(mask(secret)) == len(secret)


@bs.claim
def suffix_comes_off(stem: str, suffix: str) -> bool:
    return (stem + suffix).removesuffix(suffix) == stem


@bs.claim
def filtered_entries_are_kept(scores: dict[str, int], cutoff: int, name: str) -> bool:
    passed = {k: v for k, v in scores.items() if v >= cutoff}
    return (name in passed) == (name in scores and scores[name] >= cutoff)


@bs.claim
def adding_grows_only_when_new(tags: set[str], tag: str) -> bool:
    return len(tags | {tag}) == len(tags) + (0 if tag in tags else 1)


@bs.claim
def percent_is_in_range(part: int, whole: int) -> bool:
    bs.premise(0 <= part <= whole and whole > 0)
    return 0 <= percent(part, whole) <= 100


@bs.claim
def weekday_steps_back(day: int, steps: int) -> bool:
    bs.premise(0 <= day < 7)
    return ((day + steps) % 7 - steps) % 7 == day


@bs.claim
def midpoint_is_between(a: Fraction, b: Fraction) -> bool:
    bs.premise(a < b)
    return a < (a + b) / 2 < b


@bs.claim
def ratio_multiplies_back(a: int, b: int) -> bool:
    r = ratio(a, b)
    return b == 0 if r is None else r * b == a


@bs.claim
def intersection_has_common_points(a: Interval, b: Interval, x: int) -> bool:
    both = intersect(a, b)
    return (both is not None and both.contains(x)) == (a.contains(x) and b.contains(x))


@bs.claim
def nothing_pending_when_done(tasks: list[Task]) -> bool:
    return (len(pending(tasks)) == 0) == all(task.done for task in tasks)


@bs.claim
def present_word_has_weight(word: str, words: list[str]) -> bool:
    bs.premise(word in words)
    return 0 < term_frequency(word, words) <= 1


@bs.claim
def shared_count_is_symmetric(a: list[str], b: list[str], vocabulary: list[str]) -> bool:
    return shared_count(a, b, vocabulary) == shared_count(b, a, vocabulary)


# ---- loops


def skip_spaces(text: str, start: int) -> int:
    requires(0 <= start <= len(text))
    ensures(lambda result: start <= result <= len(text))
    ensures(lambda result: all(text[k] == " " for k in range(start, result)))
    ensures(lambda result: result == len(text) or text[result] != " ")
    i = start
    while i < len(text) and text[i] == " ":
        invariant(start <= i <= len(text))
        invariant(all(text[k] == " " for k in range(start, i)))
        decreases(len(text) - i)
        i += 1
    return i


def running_max(xs: list[int]) -> list[int]:
    ensures(lambda result: len(result) == len(xs))
    ensures(lambda result: all(result[k] >= xs[k] for k in range(len(xs))))
    ensures(lambda result: all(result[k] <= result[k + 1] for k in range(len(xs) - 1)))
    out: list[int] = []
    for i, x in enumerate(xs):
        invariant(len(out) == i)
        invariant(all(out[k] >= xs[k] for k in range(i)))
        invariant(all(out[k] <= out[k + 1] for k in range(i - 1)))
        out.append(max(out[-1], x) if out else x)
    return out


def positions(words: list[str], word: str) -> list[int]:
    ensures(lambda result: all(0 <= p < len(words) and words[p] == word for p in result))
    ensures(lambda result: len(result) == words.count(word))
    found: list[int] = []
    for i in range(len(words)):
        invariant(all(0 <= p < i and words[p] == word for p in found))
        invariant(len(found) == words[:i].count(word))
        if words[i] == word:
            found.append(i)
    return found


def fitting_prefix(sizes: list[int], capacity: int) -> int:
    """How many items are taken before the first that does not fit."""
    requires(capacity >= 0)
    ensures(lambda result: 0 <= result <= len(sizes) and sum(sizes[:result]) <= capacity)
    used, n = 0, 0
    while n < len(sizes):
        invariant(0 <= n <= len(sizes) and used == sum(sizes[:n]) and used <= capacity)
        decreases(len(sizes) - n)
        if used + sizes[n] > capacity:
            break
        used += sizes[n]
        n += 1
    return n


def odd_part(n: int) -> tuple[int, int]:
    """An odd number and an exponent of two whose product gives n."""
    requires(n > 0)
    ensures(
        lambda result: result[0] % 2 == 1 and result[1] >= 0 and result[0] * 2 ** result[1] == n
    )
    odd, twos = n, 0
    while odd % 2 == 0:
        invariant(odd > 0 and twos >= 0 and odd * 2**twos == n)
        decreases(odd)
        odd, twos = odd // 2, twos + 1
    return odd, twos


def assign_ids(words: list[str]) -> dict[str, int]:
    ensures(lambda result: all(w in result for w in words))
    ensures(lambda result: all(0 <= n < len(result) for n in result.values()))
    ids: dict[str, int] = {}
    for i, word in enumerate(words):
        invariant(all(w in ids for w in words[:i]))
        invariant(all(0 <= n < len(ids) for n in ids.values()))
        if word not in ids:
            ids[word] = len(ids)
    return ids


def forward_fill(readings: list[int | None], initial: int) -> list[int]:
    ensures(lambda result: len(result) == len(readings))
    ensures(
        lambda result: all(
            readings[k] is None or readings[k] == result[k] for k in range(len(readings))
        )
    )
    out: list[int] = []
    last = initial
    for i, reading in enumerate(readings):
        invariant(len(out) == i)
        invariant(all(readings[k] is None or readings[k] == out[k] for k in range(i)))
        if reading is not None:
            last = reading
        out.append(last)
    return out


def longest_streak(wins: list[bool]) -> int:
    ensures(lambda result: 0 <= result <= len(wins))
    best = current = 0
    for i in range(len(wins)):
        invariant(0 <= current <= best <= i)
        current = current + 1 if wins[i] else 0
        best = max(best, current)
    return best


def make_change(amount: int, coins: list[int]) -> tuple[list[int], int]:
    """The sum paid in each coin, and what is left over."""
    requires(amount >= 0 and all(c > 0 for c in coins))
    ensures(lambda result: sum(result[0]) + result[1] == amount and result[1] >= 0)
    paid: list[int] = []
    left = amount
    for coin in coins:
        invariant(sum(paid) + left == amount and left >= 0)
        paid.append(left // coin * coin)
        left %= coin
    return paid, left


def missing_keys(required: list[str], config: dict[str, str]) -> list[str]:
    ensures(lambda result: result == [key for key in required if key not in config])
    missing: list[str] = []
    for i in range(len(required)):
        invariant(missing == [key for key in required[:i] if key not in config])
        if required[i] in config:
            continue
        missing.append(required[i])
    return missing


# ---- recursions and callers


def to_bits(n: int) -> list[int]:
    requires(n >= 0)
    ensures(lambda result: len(result) > 0 and all(bit in (0, 1) for bit in result))
    decreases(n)
    return [n] if n < 2 else [*to_bits(n // 2), n % 2]


def smallest(xs: list[int]) -> int:
    requires(len(xs) > 0)
    ensures(lambda result: result in xs and all(result <= x for x in xs))
    decreases(len(xs))
    return xs[0] if len(xs) == 1 else min(xs[0], smallest(xs[1:]))


def hanoi_moves(disks: int) -> int:
    requires(0 <= disks <= 64)
    ensures(lambda result: result == 2**disks - 1)
    decreases(disks)
    return 0 if disks == 0 else 2 * hanoi_moves(disks - 1) + 1


def first_position(words: list[str], word: str) -> int | None:
    ensures(lambda result: word not in words if result is None else words[result] == word)
    found = positions(words, word)
    return found[0] if found else None


def drawdowns(prices: list[int]) -> list[int]:
    """How far each price is below the highest so far."""
    ensures(lambda result: len(result) == len(prices) and all(d >= 0 for d in result))
    highs = running_max(prices)
    return [highs[i] - prices[i] for i in range(len(prices))]
