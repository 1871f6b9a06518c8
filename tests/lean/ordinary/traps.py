"""Python whose word-for-word translation would compile, and be wrong."""

from collections import Counter, defaultdict, deque
from fractions import Fraction
from functools import cache
from itertools import groupby, pairwise

import bowsim as bs


@bs.definition
def assigned_before_the_error(xs: list[int]) -> int:
    """
    >>> assigned_before_the_error([]), assigned_before_the_error([4])
    """
    found = 1
    try:
        found = xs[0]
    except IndexError:
        found += 10
    return found


@bs.definition
def short_circuits(xs: list[int], k: int) -> tuple[bool, bool, list[int], int]:
    """
    >>> short_circuits([], 0), short_circuits([0, 5], 1), short_circuits([3], 7)
    """
    first = k < len(xs) and xs[k] > 0
    second = k >= len(xs) or xs[k] == 0
    return first, second, [10 // x for x in xs if x and 10 // x], xs[k] if first else -1


@bs.definition
def lazy_branches(xs: list[int]) -> int:
    """
    >>> [lazy_branches(xs) for xs in ([], [0], [2], [1, 5])]
    >>> lazy_branches([1])
    """
    if not xs:
        return 0
    if xs[0] == 0:
        return 1
    if 4 // xs[0] == 2:
        return 2
    if xs[1]:
        return 3
    return 4


@bs.definition
def stops_at_the_first(xs: list[int]) -> tuple[bool, bool]:
    """
    >>> stops_at_the_first([1, 0]), stops_at_the_first([])
    >>> stops_at_the_first([20, 0])
    """
    return any(10 // x > 1 for x in xs), all(10 // x < 1 for x in xs)


@bs.definition
def a_list_is_built_whole(xs: list[int]) -> bool:
    """
    >>> a_list_is_built_whole([1, 2])
    >>> a_list_is_built_whole([1, 0])
    """
    return any([10 // x > 1 for x in xs])  # noqa: C419


@bs.definition
def sees_what_is_appended(n: int) -> list[int]:
    """
    >>> sees_what_is_appended(20)
    """
    queue = [1]
    for x in queue:
        if 2 * x < n:
            queue.append(2 * x)
    return queue


@bs.definition
def sees_what_is_stored(xs: list[int]) -> int:
    """
    >>> sees_what_is_stored([1, 2, 3])
    """
    total = 0
    for k, x in enumerate(xs):
        total += x
        xs[(k + 1) % len(xs)] += x
    return total


@bs.definition
def skips_after_a_removal(xs: list[int]) -> list[int]:
    """
    >>> skips_after_a_removal([2, 4, 6, 1, 8])
    """
    for x in xs:
        if x % 2 == 0:
            xs.remove(x)
    return xs


@bs.definition
def beyond_ascii(text: str) -> tuple[str, str, bool, int, list[str], str]:
    """
    >>> [beyond_ascii(text) for text in ("straße", "ΟΔΟΣ ΟΔΟΣ", "İ\\u00a0x", "a\\U0001f600b")]
    """
    return text.upper(), text.lower(), text.isalpha(), len(text), text.split(), text[::-1]


@bs.definition
def order_of_a_dict(first: dict[str, int], second: dict[str, int]) -> tuple[bool, bool, list[str]]:
    """
    >>> order_of_a_dict({"a": 1, "b": 2}, {"b": 2, "a": 1})
    """
    same, same_order = first == second, list(first) == list(second)
    first["a"] = 5
    del first["b"]
    first["c"], first["b"] = 0, 1
    return same, same_order, list(first)


@bs.definition
def a_set_in_any_order(words: list[str]) -> tuple[list[str], int, bool, int]:
    """
    >>> a_set_in_any_order(["b", "a", "b", "ccc"])
    """
    seen = set(words)
    return sorted(seen), sum(len(w) for w in seen), seen == {*words[::-1]}, max(map(len, seen))


@bs.definition
def rounds_down(a: int, b: int) -> tuple[int, int, int, int, int]:
    """
    >>> [rounds_down(a, b) for a in (7, -7) for b in (2, -2)]
    >>> rounds_down(1, 0)
    """
    return a // b, a % b, a // 2, a % 3, a >> 1


@bs.definition
def a_guard_that_assigns(n: int) -> int:
    """
    >>> a_guard_that_assigns(-3)
    >>> a_guard_that_assigns(-300)
    """
    if (n := abs(n)) > 100:
        raise ValueError("too large")
    return n


@bs.definition
def an_assertion_that_pops(stack: list[int]) -> int:
    """
    >>> an_assertion_that_pops([1, 0])
    >>> an_assertion_that_pops([0, 1])
    """
    assert stack.pop() == 0
    return len(stack)


@bs.definition
def targets_from_the_left(p: tuple[int, int], xs: list[int]) -> tuple[int, int, list[int]]:
    """
    >>> targets_from_the_left((1, 2), [1, 0, 0])
    """
    a, b = b, a = p
    k = 0
    k, xs[k] = 2, 7
    xs[0], xs[xs[0]] = xs[xs[0]], xs[0]
    return a, b, xs


@bs.definition
def the_first_error(xs: list[int], table: dict[int, int], k: int) -> list[int]:
    """
    >>> the_first_error([], {}, 0)
    >>> the_first_error([], {0: 0}, 0)
    >>> the_first_error([], {0: 1}, 0)
    >>> the_first_error([5], {0: 1}, 0)
    """
    xs[k] = 1 // table[k]
    return xs


@bs.definition
def operands_in_order(stack: list[int]) -> tuple[int, int, list[int]]:
    """
    >>> operands_in_order([1, 2, 3, 4, 9])
    """
    return len(stack) + stack.pop() - stack.pop() * len(stack), stack[-1], stack


@bs.definition
def the_target_outlives_its_loop(xs: list[int]) -> int:
    """
    >>> the_target_outlives_its_loop([1, 2])
    >>> the_target_outlives_its_loop([])
    """
    for x in xs:
        x += 1
    return x


@bs.definition
def the_range_is_read_once(n: int) -> list[int]:
    """
    >>> the_range_is_read_once(3)
    """
    out = []
    for k in range(n):
        n += 1
        k *= 2
        out.append(k + n)
    return out


@bs.definition
def reading_inserts(words: list[str]) -> tuple[list[str], list[str]]:
    """
    >>> reading_inserts(["a", "b", "a"])
    """
    counts, table = Counter(words), defaultdict(int)
    if counts["x"] == table["x"]:
        table["y"] += 1
    return list(counts), list(table)


@bs.definition
def a_closure_sees_the_latest(n: int) -> int:
    """
    >>> a_closure_sees_the_latest(1)
    """

    def shifted(k: int) -> int:
        return k + n

    first = shifted(0)
    n = 50
    return first + shifted(0)


@bs.definition
def sorting_is_stable(words: list[str]) -> tuple[list[str], list[str], str, str]:
    """
    >>> sorting_is_stable(["bb", "a", "aa", "c"])
    """
    longest, shortest = max(words, key=len), min(words, key=len)
    return sorted(words, key=len), sorted(words, key=len, reverse=True), longest, shortest


@cache
def _paths(a: int, b: int) -> int:
    return 1 if a == 0 or b == 0 else _paths(a - 1, b) + _paths(a, b - 1)


@bs.definition
def a_cache_changes_nothing(n: int) -> int:
    """
    >>> a_cache_changes_nothing(4)
    """
    return _paths(n, n)


@bs.definition
def a_subclass_is_caught(table: dict[str, list[int]], key: str) -> int:
    """
    >>> [a_subclass_is_caught({"a": [], "b": [0], "c": [2]}, key) for key in "abcd"]
    """
    try:
        return 10 // table[key][0]
    except LookupError:
        return -1
    except ArithmeticError:
        return -2


@bs.definition
def a_row_keeps_its_index(m: list[list[int]]) -> list[list[int]]:
    """
    >>> a_row_keeps_its_index([[1],[5]])
    """
    for i, row in enumerate(m):
        row.extend([row[0] for i in range(2)])
    return m


@bs.definition
def a_comprehension_hides_nothing(xs: list[int]) -> list[int]:
    """
    >>> a_comprehension_hides_nothing([1,2,3])
    """
    k = 10

    def g(y):
        return y + k

    return [g(k) for k in xs]


@bs.definition
def a_lambda_hides_nothing(xs: list[int], n: int) -> list[int]:
    """
    >>> a_lambda_hides_nothing([1,2,3], 2)
    """

    def dist(y):
        return abs(y - n)

    return sorted(xs, key=lambda n: dist(n))


@bs.definition
def values_before_targets(n: int) -> int:
    """
    >>> values_before_targets(1)
    """
    a = n

    def peek():
        return a

    a, b = 5, peek()
    return a + b


@bs.definition
def counted_once(xs: list[int], ys: list[int]) -> int:
    """
    >>> counted_once([1,1,2],[1,2,1,1])
    >>> counted_once([],[])
    """
    return xs.count(ys.pop())


@bs.definition
def sought_once(xs: list[int]) -> bool:
    """
    >>> sought_once([1,2])
    """
    return xs.pop() in [Fraction(1), Fraction(2)]


@bs.definition
def a_row_outlives_its_index(m: list[list[int]]) -> int:
    """
    >>> a_row_outlives_its_index([[1],[2]])
    """
    i = 0

    def step():
        nonlocal i
        i = 0

    for i, row in enumerate(m):  # noqa: B007
        step()
        row.append(3)
    return len(m[0])


@bs.definition
def a_bare_except(n: int) -> int:
    """
    >>> a_bare_except(3)
    """
    try:
        raise SystemExit
    except:  # noqa: E722
        return 1


@bs.definition
def types_from_later_lines(es: list[tuple[int, int]]) -> list[int]:
    """
    >>> types_from_later_lines([(0,1),(1,2)])
    """
    g = {}
    deg = Counter()
    for a, b in es:
        g.setdefault(a, []).append(b)
        g.setdefault(b, [])
        deg[b] += 1
    q = deque(v for v in g if not deg[v])
    out = []
    while q:
        out.append(u := q.popleft())
        for v in g[u]:
            deg[v] -= 1
            if deg[v] == 0:
                q.append(v)
    return out if len(out) == len(g) else []


@bs.definition
def nested_defaults(s: str) -> int:
    """
    >>> nested_defaults("ab")
    """
    t = defaultdict(lambda: defaultdict(int))
    for a, b in pairwise(s):
        t[a][b] += 1
    return len(t)


@bs.definition
def over_a_copy_of_a_set(xs: list[int]) -> bool:
    """
    >>> over_a_copy_of_a_set([1,2,3])
    """
    sums = {0}
    for x in xs:
        for s in list(sums):
            sums.add(s + x)
    return sum(xs) // 2 in sums


@bs.definition
def an_untyped_recursion(n: int) -> int:
    """
    >>> an_untyped_recursion(3)
    """

    def g(k):
        return 0 if k == 0 else g(k - 1) + n

    return sum(g(n) for n in range(n))


@bs.definition
def siblings_of_inner_functions(n: int) -> int:
    """
    >>> siblings_of_inner_functions(3)
    """

    def outer(a):
        def inner(b):
            return g(b) + n

        return inner(a)

    def g(c):
        return c * n

    def other(n):
        return g(n)

    return outer(1) + other(7)


@bs.definition
def nonlocal_two_deep(xs: list[int]) -> int:
    """
    >>> nonlocal_two_deep([1,2])
    """
    t = 0

    def a():
        def b():
            nonlocal t
            t += 1

        b()
        b()

    a()
    return t


@bs.definition
def counted_in_nothing(xs: list[int]) -> int:
    """
    >>> counted_in_nothing([])
    """
    return xs.count(1 // len(xs))


@bs.definition
def groups_read_once(s: str) -> tuple[list[int], str, list[int]]:
    """
    >>> groups_read_once("aab")
    """
    out = []
    for _, g in groupby(s):
        items = list(g)
        out.append(len(items) + len(items))
    return (
        out,
        "".join(f"{len(list(g))}{k}" for k, g in groupby(s)),
        [sum(1 for _ in g) for _, g in groupby(s)],
    )


@bs.definition
def a_second_operand_is_no_default(a: str, b: str) -> tuple[str, str, list[int]]:
    """
    >>> a_second_operand_is_no_default("za", "b")
    """
    return min(a, b), max(b, a, b), min([3, 1], [2])


def _add_keys(seen: set[int], d: dict[int, int]) -> int:
    seen |= d.keys()
    return len(seen)


@bs.definition
def only_a_set_changes_a_set_in_place(n: int) -> tuple[int, int]:
    """
    >>> only_a_set_changes_a_set_in_place(3)
    """
    seen: set[int] = set()
    return _add_keys(seen, {n: 0}), len(seen)


@bs.definition
def recursion_inside_a_comprehension(n: int) -> list[int]:
    """
    >>> recursion_inside_a_comprehension(3)
    """
    nested = [x for k in range(n) for x in recursion_inside_a_comprehension(k)]
    kept = [k + 1 for k in range(n) if len(recursion_inside_a_comprehension(k)) % 2]
    return [n, *nested, *kept]


@bs.definition
def a_lookup_does_not_make_an_empty_dict_hold_none(n: int) -> int:
    """
    >>> a_lookup_does_not_make_an_empty_dict_hold_none(1)
    """
    counts = {}
    counts["a"] = counts.get("a", 0) + n
    if counts.get("a") == 1:
        counts = {"b": 2}
    return sum(counts.values())


@bs.definition
def a_test_that_is_settled_still_assigns(n: int) -> int:
    """
    >>> a_test_that_is_settled_still_assigns(1)
    """
    if (m := n + 1) is None:
        return 0
    return m
