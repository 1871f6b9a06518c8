"""The five problems, against known values and against a search on sets of keywords."""

import itertools
from fractions import Fraction

import pytest

from bowsim import ContractError, ShapeError, matrix
from bowsim.similarity import problems

# Inner products: 01 → 1, 02 → 1, 03 → 0, 12 → 2, 13 → 1, 23 → 3.
# Squared cosines: 01 → 1/2, 02 → 1/4, 03 → 0, 12 → 1/2, 13 → 1/10, 23 → 9/20.
E = matrix([[1, 0, 0, 0, 0, 0], [1, 1, 0, 0, 0, 0], [1, 1, 1, 1, 0, 0], [0, 1, 1, 1, 1, 1]])
THRESHOLDS = [Fraction(t) for t in ("-1", "0", "1/2", "7/10", "5/7", "1", "3/2", "2", "3")]


def inner(a, b):
    return len(a & b)


def cosine_squared(a, b):
    return Fraction(len(a & b) ** 2, len(a) * len(b))


# Each problem's value, its best, and the value that stands for a threshold or a factor.
OBJECTIVES = {
    "max_ip": (inner, max, lambda t: t),
    "min_ip": (inner, min, lambda t: t),
    "msd": (cosine_squared, max, lambda t: t * abs(t)),
    "lsd": (cosine_squared, min, lambda t: t * abs(t)),
}


def as_matrix(rows):
    return matrix([[int(r in row) for r in range(3)] for row in rows])


def subsets(name):
    sizes = range(name in ("msd", "lsd"), 4)
    return [set(c) for size in sizes for c in itertools.combinations(range(3), size)]


def pairs(is_answer, *arguments):
    return [(i, j) for i in E.rows for j in E.rows if i < j and is_answer(E, *arguments, i, j)]


def within(factor, best, values):
    """The pairs whose value is within a factor of the best."""
    optimum = best(values.values())
    return {
        pair
        for pair, value in values.items()
        if (value * factor >= optimum if best is max else value <= factor * optimum)
    }


def test_each_search_has_its_known_answers():
    assert pairs(problems.is_ov_pair) == [(0, 3)]
    assert pairs(problems.is_max_ip_pair) == [(2, 3)]
    assert pairs(problems.is_min_ip_pair) == [(0, 3)]
    assert pairs(problems.is_msd_pair) == [(0, 1), (1, 2)]
    assert pairs(problems.is_lsd_pair) == [(0, 3)]


def test_an_approximation_includes_its_bound_and_nothing_past_it():
    assert pairs(problems.is_approximate_max_ip_pair, Fraction(3, 2)) == [(1, 2), (2, 3)]
    assert pairs(problems.is_approximate_max_ip_pair, Fraction(149, 100)) == [(2, 3)]
    assert (0, 2) in pairs(problems.is_approximate_msd_pair, Fraction(1415, 1000))
    assert (0, 2) not in pairs(problems.is_approximate_msd_pair, Fraction(1414, 1000))


def test_no_factor_excuses_missing_an_orthogonal_pair():
    assert pairs(problems.is_approximate_min_ip_pair, Fraction(10**9)) == [(0, 3)]
    assert pairs(problems.is_approximate_lsd_pair, Fraction(10**9)) == [(0, 3)]


def test_a_threshold_is_compared_exactly_with_an_irrational_cosine():
    below = Fraction("0.70710678118654752440084436210484")  # The best cosine is √½.
    assert problems.msd(E.rows, E.columns, below, E.numbers).classify(E)
    assert not problems.msd(E.rows, E.columns, below + Fraction(1, 10**32), E.numbers).classify(E)


def test_a_row_is_no_pair_with_itself_but_is_one_with_its_copy():
    one, two = matrix([[0, 0]]), matrix([[0, 0], [0, 0]])
    assert not problems.ov(one.rows, one.columns, one.numbers).classify(one)
    assert problems.ov(two.rows, two.columns, two.numbers).classify(two)
    assert not problems.is_ov_pair(two, 0, 0)


@pytest.mark.parametrize(
    ("name", "entry"), [("max_ip", 2), ("min_ip", "1/2"), ("msd", 0), ("lsd", 0), ("msd", -1)]
)
def test_a_matrix_that_breaks_the_promise_is_refused(name, entry):
    broken = matrix([[1, 1], [entry, 0]])
    problem = getattr(problems, name)(broken.rows, broken.columns, Fraction(1), broken.numbers)
    with pytest.raises(ContractError, match="no instance"):
        problem.classify(broken)


def test_families_of_different_widths_are_refused():
    with pytest.raises(ShapeError):
        problems.join_rows(matrix([[1, 0]]), matrix([[1, 0, 1]]))


@pytest.mark.parametrize("name", OBJECTIVES)
def test_every_form_on_three_rows_agrees_with_a_search_on_sets(name):
    value, best, scale = OBJECTIVES[name]
    for rows in itertools.combinations_with_replacement(subsets(name), 3):
        X = as_matrix(rows)
        values = {(i, j): value(rows[i], rows[j]) for i, j in itertools.permutations(range(3), 2)}
        optimum = best(values.values())
        for t in THRESHOLDS:
            problem = getattr(problems, name)(X.rows, X.columns, t, X.numbers)
            assert problem.classify(X) == (best(optimum, scale(t)) == optimum), (rows, t)
        exact = getattr(problems, f"is_{name}_pair")
        near = getattr(problems, f"is_approximate_{name}_pair")
        every = list(itertools.product(range(3), repeat=2))
        gamma = Fraction(3, 2)
        assert {p for p in every if exact(X, *p)} == within(1, best, values), rows
        assert {p for p in every if near(X, gamma, *p)} == within(scale(gamma), best, values), rows


@pytest.mark.parametrize("name", OBJECTIVES)
def test_every_bichromatic_form_agrees_with_a_search_on_sets(name):
    value, best, scale = OBJECTIVES[name]
    second = [{0}, {0, 1}, {0, 1, 2}]
    for first in itertools.combinations_with_replacement(subsets(name), 2):
        A, B = as_matrix(first), as_matrix(second)
        values = {(i, j): value(a, b) for i, a in enumerate(first) for j, b in enumerate(second)}
        optimum = best(values.values())
        for t in THRESHOLDS:
            problem = getattr(problems, f"bichromatic_{name}")(
                A.rows, B.rows, A.columns, t, A.numbers
            )
            answer = problem.classify(problems.join_rows(A, B))
            assert answer == (best(optimum, scale(t)) == optimum), (first, t)
        exact = getattr(problems, f"is_bichromatic_{name}_pair")
        near = getattr(problems, f"is_approximate_bichromatic_{name}_pair")
        gamma = Fraction(3, 2)
        assert {p for p in values if exact(A, B, *p)} == within(1, best, values), first
        assert {p for p in values if near(A, B, gamma, *p)} == within(scale(gamma), best, values)


def test_bichromatic_ov_ignores_pairs_within_a_family():
    A = matrix([[1, 0], [0, 1]])
    for B, expected in [(matrix([[1, 1]]), []), (matrix([[0, 1]]), [0])]:
        problem = problems.bichromatic_ov(A.rows, B.rows, A.columns, A.numbers)
        assert problem.classify(problems.join_rows(A, B)) == bool(expected)
        assert [i for i in A.rows if problems.is_bichromatic_ov_pair(A, B, i, 0)] == expected
