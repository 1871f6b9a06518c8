"""The paper's claims on every case of a small format, and the false ones on known witnesses."""

import itertools
import json
import random
from fractions import Fraction
from pathlib import Path

import pytest

from bowsim import REALS, Dim, FloatFormat, PremiseError, Vec, matrix
from bowsim.files import read_model
from bowsim.files.model import parse_model
from bowsim.floats import Permutation, convert_model, near_one, positions, rounding, sums, theorems

ROOT = Path(__file__).parents[2]
F = FloatFormat(2, 4)
FIVE = [F, FloatFormat(3, 4), FloatFormat(2, 5), FloatFormat(4, 4), FloatFormat(5, 4)]
VALUES = list(F.values())
AVERAGE = read_model(ROOT / "examples" / "average.json")


def verdicts(claim, *domains):
    """What the claim says of the cases that meet its premises."""
    found = set()
    for case in itertools.product(*domains):
        try:
            found.add(claim(*case))
        except PremiseError:
            continue
    return found


def permutations(n):
    return [Permutation(Vec(Dim(n), images)) for images in itertools.permutations(range(n))]


def runs(alpha, beta, z1="5/4", z2=0, tail=()):
    return [matrix([[z1] * k + [z2] * (beta - k) + [*tail]], F) for k in (alpha, alpha - 1)]


@pytest.fixture(scope="module")
def two_blocks():
    records = json.loads((ROOT / "tests" / "reference" / "floats.json").read_text())["forward"]
    return parse_model({"version": 1, "format": "p2q4", **records[1]["model"]})


def test_rounding_is_nearest_even_and_monotone_at_and_beside_every_midpoint():
    finite = [x.fraction for x in F.finite_values()]
    middles = [(a + b) / 2 for a, b in itertools.pairwise(finite)] + [F.overflow_threshold]
    points = [x + nudge for x in middles for nudge in (Fraction(-1, 999), 0, Fraction(1, 999))]
    for x in points:
        near = [F(x).next_down(), F(x).next_up()]
        assert False not in verdicts(rounding.rounding_is_nearest, [F], [x], near)
    assert verdicts(rounding.rounding_ties_to_even, [F], middles[50:], VALUES[50:]) == {True}
    assert verdicts(rounding.rounding_overflows, [F], points) == {True}
    assert all(rounding.rounding_is_monotone(F, x, y) for x, y in itertools.pairwise(points))


def test_addition_and_multiplication_commute_but_addition_does_not_associate():
    assert verdicts(rounding.addition_commutes, [F], VALUES, VALUES) == {True}
    assert verdicts(rounding.multiplication_commutes, [F], VALUES, VALUES) == {True}
    assert not rounding.addition_associates(F, F(8), F(1), F(1))


def test_adding_any_non_zero_value_loses_information():
    assert verdicts(positions.adding_is_not_injective, [F], VALUES) == {True}


def test_repeated_sums_saturate_from_every_start():
    assert verdicts(sums.counting_sums_are_distinct, FIVE[:3], range(24), range(24)) == {True}
    assert verdicts(sums.counting_sum_saturates, FIVE, range(3)) == {True}
    assert verdicts(sums.sum_from_zero_saturates, [F], VALUES, [0], [1]) == {True}
    assert verdicts(sums.sum_from_resting_point_saturates, [F], VALUES, VALUES, [0], [1]) == {True}
    assert verdicts(sums.sum_from_anywhere_saturates, [F], VALUES, VALUES[61:], [1]) == {True}
    assert verdicts(sums.nonnegative_sum_saturates, [F], VALUES, VALUES, [0], [1]) == {True}


@pytest.mark.parametrize(
    "claim",
    [
        near_one.some_product_is_one_up,
        near_one.some_product_is_two_up,
        near_one.some_product_is_one_at_two_bits,
    ],
)
def test_products_reach_the_floats_next_to_one(claim):
    assert set().union(*(verdicts(claim, [G], G.values()) for G in FIVE)) == {True}


def test_a_sum_of_three_tells_which_term_came_last():
    formats = [*FIVE, FloatFormat.named("float64")]
    assert verdicts(near_one.sum_tells_last_term, formats) == {True}
    assert verdicts(near_one.sum_tells_last_term_at_two_bits, formats) == {True}


def test_triples_fix_a_permutation_up_to_the_first_swap():
    for n in (2, 3, 4):
        assert verdicts(theorems.triples_fix_order_up_to_swap, *[permutations(n)] * 2) == {True}


def test_the_first_swap_and_equal_tokens_are_kept(two_blocks):
    rng = random.Random(0)
    tokens = [
        [rng.choices([-0.75, 0.25, 0.625], k=4) for _ in two_blocks.W_in.columns] for _ in range(8)
    ]
    inputs = [matrix(X, F) for X in tokens]
    assert all(x.is_finite for X in inputs for x in two_blocks.apply(X)[0])
    assert verdicts(theorems.swap_equivariant, [F], [two_blocks], inputs) == {True}
    assert verdicts(theorems.preserves_equality, [F], [two_blocks], inputs) == {True}


def test_only_exact_arithmetic_is_permutation_equivariant():
    X = matrix([[3, 1, 3]], F)
    rounded = [theorems.float_permutation_equivariant(F, AVERAGE, pi, X) for pi in permutations(3)]
    assert rounded[0] and rounded[2] and not rounded[1]
    real = convert_model(AVERAGE, REALS)
    exact = verdicts(theorems.real_permutation_equivariant, [real], permutations(3), [X.to(REALS)])
    assert exact == {True}


def test_similar_inputs_stay_similar_from_the_stated_lengths_and_no_sooner():
    assert theorems.preserves_similarity(F, AVERAGE, 12, 36, *runs(12, 36, tail=[1, -2]))
    assert theorems.preserves_similarity_sharply(F, AVERAGE, 12, 35, *runs(12, 35))
    assert not theorems.preserves_similarity_sooner(F, AVERAGE, 11, 35, *runs(11, 35))
    for alpha, beta in [(11, 35), (12, 34)]:
        with pytest.raises(PremiseError):
            theorems.preserves_similarity_sharply(F, AVERAGE, alpha, beta, *runs(alpha, beta))
