"""Every method of pair search, forced, against the definitions and against each other."""

import random
from fractions import Fraction
from functools import cache
from itertools import combinations, product, repeat
from threading import Barrier, Semaphore

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bowsim import RATIONALS, LimitError, cosine_squared, inner, vector
from bowsim.fast import jit
from bowsim.fast.pairs import goal as goals
from bowsim.fast.pairs import prefixes, tiles, workers
from bowsim.fast.pairs.goal import Goal, Measure, neighbours, ranked
from bowsim.fast.pairs.rows import Pattern, Rows, from_dense
from bowsim.fast.pairs.search import search
from bowsim.similarity.filters import in_prefix
from bowsim.similarity.overlap import jaccard_index

METHODS = ["direct", "tiles", "prefixes"]
OBJECTIVES = list(product(Measure, [True, False]))
COSINE, JACCARD, INNER = Measure
DEFINITIONS = {COSINE: cosine_squared, JACCARD: jaccard_index, INNER: inner}


@cache
def defined_value(first, second, measure):
    v, w = vector(first, RATIONALS), vector(second, RATIONALS)
    return DEFINITIONS[measure](v, w)


def by_definition(rows, split, measure, least, top, threshold):
    """(first, second, inner) of the answer, from the library's definitions alone."""
    count, sign = len(rows), 1 if least else -1
    places = (
        combinations(range(count), 2)
        if split is None
        else product(range(split), range(split, count))
    )
    scored = [(sign * defined_value(rows[i], rows[j], measure), i, j) for i, j in places]
    if threshold is not None:
        bound = threshold * abs(threshold) if measure == COSINE else threshold
        scored = [entry for entry in scored if entry[0] <= sign * bound]
    return [[i, j, defined_value(rows[i], rows[j], INNER)] for _, i, j in sorted(scored)[:top]]


def found(rows, *options, method, threads=1):
    rows = rows if isinstance(rows, Rows) else dense(np.array(rows))
    return search(Goal(rows, *options), threads, None, method)[:, [2, 3, 0]].tolist()


def dense(array):
    return Rows.stacked(from_dense(array))


def from_sets(sets):
    starts = np.cumsum([0, *map(len, sets)])
    words = np.concatenate([np.array(sorted(each), np.uint32) for each in sets])
    return Rows.stacked(Pattern(starts, words, int(words.max()) + 1))


@pytest.fixture
def eager_threads(monkeypatch):
    monkeypatch.setattr(jit, "WORK_FOR_A_THREAD", 1)


@pytest.mark.parametrize(("measure", "least"), OBJECTIVES)
@given(data=st.data())
def test_every_method_gives_the_answer_that_the_definitions_give(measure, least, data):
    width = data.draw(st.integers(1, 7))
    row = st.tuples(*[st.integers(0, 1)] * width)
    rows = data.draw(
        st.lists(row.filter(any) if measure != INNER else row, min_size=2, max_size=12)
    )
    split = data.draw(st.none() | st.integers(1, len(rows) - 1))
    top = data.draw(st.none() | st.integers(1, 70))
    greatest = 1 if measure != INNER else width
    threshold = data.draw(
        st.none() | st.fractions(Fraction(-1, 4), greatest + 1, max_denominator=6)
    )
    options = split, measure, least, top, threshold
    for method in METHODS:
        assert found(rows, *options, method=method) == by_definition(rows, *options), method


@pytest.mark.parametrize(("measure", "least"), OBJECTIVES)
def test_every_threshold_over_all_rows_of_four_columns(measure, least):
    rows = [row for row in product([0, 1], repeat=4) if any(row) or measure == INNER] * 2
    for twelfths in range(-1, 14):
        options = None, measure, least, None, Fraction(twelfths, 12 if measure != INNER else 3)
        expected = by_definition(rows, *options)
        assert [found(rows, *options, method=method) for method in METHODS] == [expected] * 3


@pytest.mark.parametrize(("measure", "least"), OBJECTIVES)
@given(data=st.data())
def test_each_row_has_the_neighbours_that_the_definitions_give(measure, least, data):
    row = st.tuples(*[st.integers(0, 1)] * data.draw(st.integers(1, 6)))
    rows = data.draw(st.lists(row if measure == INNER else row.filter(any), min_size=2, max_size=9))
    split, count = (
        data.draw(st.none() | st.integers(1, len(rows) - 1)),
        data.draw(st.integers(1, 9)),
    )
    threshold = data.draw(st.none() | st.fractions(0, 1, max_denominator=6))
    options = split, measure, least, None, threshold
    expected = each_rows_first(by_definition(rows, *options), split, count)
    assert found(rows, *options, count, method=None) == expected


def each_rows_first(pairs, split, count):
    """From all pairs, best first. Among equal scores that is the order of the partner too."""
    partners = {}
    for i, j, shared in pairs:
        for first, second in [(i, j)] if split else [(i, j), (j, i)]:
            partners.setdefault(first, []).append([first, second, shared])
    return [pair for first in sorted(partners) for pair in partners[first][:count]]


@pytest.mark.parametrize("seed", range(10))
def test_neighbours_agree_with_all_pairs_on_larger_rows(seed, eager_threads):
    rows, split, measure, least, _, threshold = random_goal(seed)
    options = split, measure, least, None, threshold
    expected = each_rows_first(found(rows, *options, method="direct"), split, 1 + seed)
    assert found(rows, *options, 1 + seed, method=None, threads=1 + seed % 3) == expected


@pytest.mark.parametrize("measure", [COSINE, JACCARD])
def test_the_index_holds_the_prefixes_that_the_filters_ask_for(measure):
    for weight, twelfths in product(range(1, 13), range(1, 13)):
        t, ones = Fraction(twelfths, 12), vector([1] * weight, RATIONALS)
        goal = Goal(dense(np.ones((2, weight))), None, measure, False, None, t)
        least = t * weight * (t if measure == COSINE else 1)
        length = sum(in_prefix(ones, least, r) for r in ones.dim)
        assert prefixes.prefix_lengths(goal, goal.score(t))[weight] == length


def random_goal(seed):
    """Around the size of a tile, with ties, duplicates and rows of very different weights."""
    choose, numbers = random.Random(seed), np.random.default_rng(seed)
    count, width = (
        choose.choice([40, 511, 513, 700, 1100]),
        choose.choice([2, 8, 20, 70, 300, 1100]),
    )
    skewed = 1 / np.arange(1, width + 1)
    density = choose.choice([0.01, 0.1, 0.5, 0.95, skewed, numbers.random((count, 1))])
    rows = numbers.random((count, width)) < density
    if choose.random() < 0.5:
        rows = rows[numbers.integers(0, count, count)]
        rows ^= numbers.random(rows.shape) < choose.choice([0, 0.01])
    measure, least = choose.choice(list(Measure)), choose.random() < 0.3
    if measure != INNER:
        rows[~rows.any(axis=1), 0] = True
    value = (
        Fraction(choose.randint(0, 10), 10)
        if measure != INNER
        else Fraction(choose.randint(0, width), 2)
    )
    top, threshold = choose.choice([1, 1, 2, 7, 100, 5000]), choose.choice([None, value])
    split = choose.choice([None, choose.randint(1, count - 1)])
    return dense(rows), split, measure, least, top, threshold


@pytest.mark.parametrize(
    "seeds", [range(80), pytest.param(range(80, 3000), marks=pytest.mark.sweep)]
)
def test_compiled_methods_agree_with_the_direct_one_on_larger_rows(seeds, eager_threads):
    for seed in seeds:
        goal = random_goal(seed)
        expected = found(*goal, method="direct")
        for method in "tiles", "prefixes", None:
            assert found(*goal, method=method, threads=1 + seed % 3) == expected, (seed, method)


@pytest.mark.parametrize(
    ("top", "threshold"), [(1, None), (500, None), (None, Fraction(4, 5)), (20, Fraction(1, 2))]
)
@pytest.mark.parametrize("split", [None, 9000])
def test_threads_and_methods_agree_on_text_of_many_units(top, threshold, split, eager_threads):
    numbers = np.random.default_rng(1)
    rows = from_sets(
        [set(numbers.zipf(1.1, size) % 9000) for size in numbers.integers(4, 12, 13000)]
    )
    goal = rows, split, COSINE, False, top, threshold
    expected = found(*goal, method="tiles")
    assert expected
    for method in "tiles", "prefixes", None:
        assert found(*goal, method=method, threads=3) == expected


@pytest.mark.parametrize("method", METHODS)
def test_a_tie_that_floats_would_break_goes_to_the_least_pair(method):
    rows = [[1, 1, 1] + [0] * 6, [1] * 9, [1] + [0] * 8]
    assert found(rows, 1, COSINE, False, 1, None, method=method) == [[0, 1, 3]]
    assert found(rows, 1, COSINE, True, 1, None, method=method) == [[0, 1, 3]]


@pytest.mark.parametrize("method", METHODS)
def test_a_threshold_is_exact_to_any_number_of_digits(method):
    rows, hair = [[1, 1, 0], [1, 0, 1]], Fraction(1, 10**60)
    for least, offset in product([True, False], [-hair, 0, hair]):
        answer = found(rows, None, COSINE, least, None, Fraction(1, 2) + offset, method=method)
        assert bool(answer) == (offset >= 0 if least else offset <= 0)


@pytest.mark.parametrize("method", METHODS)
def test_heavy_rows_are_ordered_where_doubles_and_64_bits_fail(method):
    # (n − 1)² / ((n − 1)·n) and n² / (n·(n + 1)) are close, and their cross products pass 2⁶⁴.
    n = 300_000
    rows = from_sets([range(n - 1), range(n), range(n + 1)])
    assert found(rows, None, COSINE, False, 2, None, method=method) == [[1, 2, n], [0, 1, n - 1]]
    between = 1 - Fraction(3, 4 * n)  # The cosines are about 1 − 1/(2n), twice, and 1 − 1/n.
    assert len(found(rows, None, COSINE, False, None, between, method=method)) == 2


def test_scores_that_round_to_one_double_are_still_ordered():
    n = 2**30
    pairs = np.array([[n - 1, (n - 1) * n, 0, 1], [n, n * (n + 1), 0, 2]])
    assert (n - 1) / n == n / (n + 1)
    assert ranked(pairs.copy(), False, 1).tolist() == pairs[1:].tolist()


@pytest.mark.parametrize(("measure", "least"), OBJECTIVES)
@pytest.mark.parametrize("shared", [[0, 1, 2], []])
def test_a_corpus_in_which_all_pairs_tie_gives_the_first(measure, least, shared):
    rows = from_sets([[*shared, 3 + number] for number in range(30_000)])
    expected = [[0, second, len(shared)] for second in (1, 2, 3)]
    assert found(rows, None, measure, least, 3, None, method=None) == expected


@given(st.fractions(0, 1), st.integers(1, 25))
def test_neighbours_are_the_nearest_fractions_on_each_side(value, limit):
    grid = [Fraction(a, b) for b in range(1, limit + 1) for a in range(b + 1)]
    nearest = max(x for x in grid if x <= value), min(x for x in grid if x >= value)
    assert neighbours(value, limit) == nearest


def test_the_method_follows_the_data(monkeypatch):
    used = []
    original = workers.Workers.search

    def spy(self, goal, worst, method, *budget):
        used.append(type(method))
        return original(self, goal, worst, method, *budget)

    monkeypatch.setattr(workers.Workers, "search", spy)
    numbers = np.random.default_rng(2)
    sets = [set(numbers.integers(0, 50_000, 12)) for _ in range(40_000)]
    assert found(from_sets([*sets, sets[7]]), None, COSINE, False, 1, None, method=None)[0][:2] == [
        7,
        40_000,
    ]
    found(numbers.random((3000, 64)) < 0.5, None, COSINE, False, 1, None, method=None)
    assert used == [prefixes.Prefixes, tiles.Tiles]


@pytest.mark.parametrize("threads", [1, 3])
def test_an_interrupt_ends_the_search_on_every_thread(threads, eager_threads, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    ended = Semaphore(0)

    def endless(self, units, heap):
        started.wait()
        try:
            yield from repeat(None)
        finally:
            ended.release()

    started = Barrier(threads)
    monkeypatch.setattr(tiles.Tiles, "run", endless)
    rows = dense(np.random.default_rng(3).random((3000, 64)) < 0.5)
    with pytest.raises(KeyboardInterrupt):
        search(Goal(rows, None, COSINE, False, 1, None), threads, interrupt)
    assert all(ended.acquire(timeout=30) for _ in range(threads))


def test_progress_rises_within_zero_and_one():
    seen = []
    rows = dense(np.random.default_rng(4).random((3000, 64)) < 0.5)
    search(Goal(rows, None, COSINE, False, 1, None), 1, seen.append)
    assert seen == sorted(seen)
    assert 0 <= seen[0] < seen[-1] <= 1


@pytest.mark.parametrize("method", ["tiles", "prefixes"])
def test_an_answer_past_the_limit_is_refused(method, monkeypatch):
    monkeypatch.setattr(goals, "MOST_PAIRS", 1000)
    monkeypatch.setattr(workers, "MOST_PAIRS", 1000)
    rows = np.ones((100, 2))
    with pytest.raises(LimitError, match="more than 1,000 pairs"):
        found(rows, None, COSINE, False, None, Fraction(1, 2), method=method)
    assert len(found(rows, None, COSINE, False, 1000, Fraction(1, 2), method=method)) == 1000
