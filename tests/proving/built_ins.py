"""True claims about Python's built-ins, for which the lemmas were written."""

import math
from collections import Counter, deque
from fractions import Fraction
from functools import reduce
from itertools import accumulate, pairwise

from bowsim import claim, premise


@claim
def join_split(s: str) -> bool:
    return ",".join(s.split(",")) == s


@claim
def split_count(s: str) -> bool:
    return len(s.split(",")) == s.count(",") + 1


@claim
def split_no_sep(s: str) -> bool:
    return all("," not in p for p in s.split(","))


@claim
def strip_twice(s: str) -> bool:
    return s.strip().strip() == s.strip()


@claim
def strip_within(s: str) -> bool:
    return s.strip() in s


@claim
def replace_same(s: str) -> bool:
    return s.replace("a", "a") == s


@claim
def replace_length(s: str) -> bool:
    return len(s.replace(" ", "_")) == len(s)


@claim
def replace_removes(s: str) -> bool:
    return " " not in s.replace(" ", "")


@claim
def find_in(s: str, t: str) -> bool:
    return (s.find(t) >= 0) == (t in s)


@claim
def find_bounds(s: str, t: str) -> bool:
    return -1 <= s.find(t) <= len(s)


@claim
def find_finds(s: str, t: str) -> bool:
    premise(t in s)
    i = s.find(t)
    return s[i : i + len(t)] == t


@claim
def upper_concat(s: str, t: str) -> bool:
    return (s + t).upper() == s.upper() + t.upper()


@claim
def prefix_removed(p: str, s: str) -> bool:
    return (p + s).removeprefix(p) == s


@claim
def slice_in(s: str, i: int, j: int) -> bool:
    return s[i:j] in s


@claim
def palindrome_made(s: str) -> bool:
    t = s + s[::-1]
    return t == t[::-1]


@claim
def words_no_space(s: str) -> bool:
    return all(" " not in w for w in s.split())


@claim
def partition_joins(s: str) -> bool:
    a, b, c = s.partition("=")
    return a + b + c == s


@claim
def zfill_length(s: str, n: int) -> bool:
    premise(0 <= n <= 50)
    return len(s.zfill(n)) == max(len(s), n)


@claim
def fstring_ends(name: str) -> bool:
    return f"Hello, {name}!".endswith("!")


@claim
def join_length(ws: list[str]) -> bool:
    premise(len(ws) > 0)
    return len(" ".join(ws)) == sum(len(w) for w in ws) + len(ws) - 1


@claim
def unzip(xs: list[int], ys: list[str]) -> bool:
    premise(len(xs) == len(ys))
    return [a for a, _ in zip(xs, ys, strict=False)] == xs


@claim
def enumerate_indices(xs: list[str]) -> bool:
    return [i for i, _ in enumerate(xs)] == list(range(len(xs)))


@claim
def sorted_desc_first(xs: list[int]) -> bool:
    premise(len(xs) > 0)
    return sorted(xs, reverse=True)[0] == max(xs)


@claim
def sorted_reverse(xs: list[int]) -> bool:
    return sorted(xs, reverse=True) == sorted(xs)[::-1]


@claim
def sorted_of_reversed(xs: list[int]) -> bool:
    backwards = xs[::-1]
    return sorted(backwards) == sorted(xs)


@claim
def sorted_set_strict(xs: list[int]) -> bool:
    ys = sorted(set(xs))
    return all(a < b for a, b in pairwise(ys))


@claim
def by_length(ws: list[str]) -> bool:
    out = sorted(ws, key=len)
    return all(len(out[i]) <= len(out[i + 1]) for i in range(len(out) - 1))


@claim
def negated_max(xs: list[int]) -> bool:
    premise(len(xs) > 0)
    return max(-x for x in xs) == -min(xs)


@claim
def abs_sum(xs: list[int]) -> bool:
    return abs(sum(xs)) <= sum(abs(x) for x in xs)


@claim
def gauss(n: int) -> bool:
    premise(n >= 0)
    return sum(range(n + 1)) == n * (n + 1) // 2


@claim
def odd_sum(n: int) -> bool:
    premise(n >= 0)
    return sum(2 * i + 1 for i in range(n)) == n * n


@claim
def accumulate_last(xs: list[int]) -> bool:
    premise(len(xs) > 0)
    return list(accumulate(xs))[-1] == sum(xs)


@claim
def reduce_sum(xs: list[int]) -> bool:
    return reduce(lambda a, b: a + b, xs, 0) == sum(xs)


@claim
def any_all(xs: list[int]) -> bool:
    return any(x < 0 for x in xs) == (not all(x >= 0 for x in xs))


@claim
def append_pop(xs: list[int], x: int) -> bool:
    ys = list(xs)
    ys.append(x)
    return ys.pop() == x and ys == xs


@claim
def remove_one(xs: list[int], x: int) -> bool:
    premise(x in xs)
    ys = list(xs)
    ys.remove(x)
    return len(ys) == len(xs) - 1 and sum(ys) == sum(xs) - x


@claim
def fromkeys_unique(xs: list[int]) -> bool:
    out = list(dict.fromkeys(xs))
    return len(out) == len(set(xs)) and set(out) == set(xs)


@claim
def counter_total(ws: list[str]) -> bool:
    return sum(Counter(ws).values()) == len(ws)


@claim
def counter_keys(ws: list[str]) -> bool:
    return set(Counter(ws)) == set(ws) and len(Counter(ws)) == len(set(ws))


@claim
def counter_positive(ws: list[str]) -> bool:
    return all(n > 0 for n in Counter(ws).values())


@claim
def most_common_short(ws: list[str], k: int) -> bool:
    premise(k >= 0)
    return len(Counter(ws).most_common(k)) <= k


@claim
def counter_intersection(a: list[str], b: list[str], w: str) -> bool:
    return (Counter(a) & Counter(b))[w] == min(a.count(w), b.count(w))


@claim
def dict_copy(d: dict[str, int]) -> bool:
    return {k: d[k] for k in d} == d


@claim
def dict_filter(d: dict[str, int]) -> bool:
    e = {k: v for k, v in d.items() if v > 0}
    return all(d[k] > 0 for k in e) and len(e) <= len(d)


@claim
def dict_map(d: dict[str, int]) -> bool:
    e = {k: 2 * v for k, v in d.items()}
    return e.keys() == d.keys() and sum(e.values()) == 2 * sum(d.values())


@claim
def dict_zip(ks: list[str], vs: list[int]) -> bool:
    premise(len(ks) == len(vs))
    return set(dict(zip(ks, vs, strict=False))) == set(ks)


@claim
def set_image(xs: set[int]) -> bool:
    return len({x % 7 for x in xs}) <= len(xs)


@claim
def gcd_divides(a: int, b: int) -> bool:
    premise(a > 0 and b > 0)
    return math.gcd(a, b) * math.lcm(a, b) == a * b


@claim
def shift_doubles(a: int) -> bool:
    return a << 1 == 2 * a and a >> 1 == a // 2


@claim
def low_bit(a: int) -> bool:
    return a & 1 == a % 2


@claim
def mod_add(a: int, b: int, m: int) -> bool:
    premise(m > 0)
    return (a % m + b % m) % m == (a + b) % m


@claim
def mod_mul(a: int, b: int, m: int) -> bool:
    premise(m > 0)
    return a % m * (b % m) % m == a * b % m


@claim
def ring_back(i: int, n: int) -> bool:
    premise(0 <= i < n)
    return ((i + 1) % n - 1) % n == i


@claim
def ceil_div(a: int, b: int) -> bool:
    premise(b > 0)
    return -(-a // b) == (a + b - 1) // b


@claim
def product_even(n: int) -> bool:
    return n * (n + 1) % 2 == 0


@claim
def div_div(a: int, b: int, c: int) -> bool:
    premise(b > 0 and c > 0)
    return a // b // c == a // (b * c)


@claim
def lerp_between(a: Fraction, b: Fraction, t: Fraction) -> bool:
    premise(a <= b and 0 <= t <= 1)
    return a <= a + (b - a) * t <= b


@claim
def f1_between(p: Fraction, r: Fraction) -> bool:
    premise(0 < p <= 1 and 0 < r <= 1)
    return 0 < 2 * p * r / (p + r) <= 1


@claim
def floor_ceil(x: Fraction) -> bool:
    return math.floor(x) <= x <= math.ceil(x)


@claim
def transpose_twice(rows: list[list[int]], w: int) -> bool:
    premise(w > 0 and len(rows) > 0 and all(len(r) == w for r in rows))
    t = [[r[j] for r in rows] for j in range(w)]
    return all(t[j][i] == rows[i][j] for i in range(len(rows)) for j in range(w))


@claim
def windows(xs: list[int], k: int) -> bool:
    premise(0 < k <= len(xs))
    return all(len(xs[i : i + k]) == k for i in range(len(xs) - k + 1))


@claim
def caesar(c: str, k: int) -> bool:
    premise(len(c) == 1 and "a" <= c <= "z")
    e = chr((ord(c) - 97 + k) % 26 + 97)
    return chr((ord(e) - 97 - k) % 26 + 97) == c


@claim
def queue_order(xs: list[int], x: int) -> bool:
    premise(len(xs) > 0)
    q = deque(xs)
    q.append(x)
    return q.popleft() == xs[0]
