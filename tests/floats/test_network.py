import dataclasses
import math
from fractions import Fraction
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from bowsim import (
    DOUBLES,
    REALS,
    BowsimError,
    ContractError,
    Dim,
    FloatFormat,
    InputError,
    NumberSystemError,
    ShapeError,
    UndecidedError,
    Vec,
    certify,
    exp,
    matrix,
    stable_softmax,
    total,
    vector,
)
from bowsim.files import read_model
from bowsim.floats import (
    Permutation,
    add_positions,
    append_positions,
    convert_model,
    counting_positions,
    permute,
    preserves_equality_at,
    similar,
    swap_first_two,
)
from bowsim.floats.deviation import Deviation, deviation

F = FloatFormat(2, 4)
named = FloatFormat.named
MODEL = read_model(Path(__file__).parents[2] / "examples" / "model.json")
TOKENS = [[0.5, -1.25, 2], [1, 0.25, -0.5]]


def test_a_sum_stalls():
    assert total([named("float8_e4m3")(1)] * 20) == 16
    assert total([named("bfloat16")(1)] * 300) == 256


def test_softmax_at_infinities():
    assert stable_softmax(vector(["-inf", "-inf"], F)) == vector(["nan", "nan"], F)
    assert stable_softmax(vector([0, "-inf"], F)) == vector([1, 0], F)


def test_the_real_transformer_is_the_limit_of_wide_formats():
    def output(numbers):
        return convert_model(MODEL, numbers).apply(matrix(TOKENS, numbers))

    float64 = named("float64")
    assert certify(lambda: output(REALS).to(float64)) == output(named("p112q15")).to(float64)
    np.testing.assert_allclose(output(DOUBLES), output(float64), rtol=1e-13)


def test_a_real_is_rounded_only_if_its_bounds_decide_the_result():
    assert F(exp(REALS(1))) == F(1).exp() == 2.5
    with pytest.raises(UndecidedError):
        FloatFormat(100_000, 8)(exp(REALS(1)))


def test_a_wrong_shape_or_format_is_refused():
    with pytest.raises(ShapeError):
        MODEL.apply(matrix([[1, 2]], named("bfloat16")))
    with pytest.raises(ShapeError):
        dataclasses.replace(MODEL, b_in=MODEL.b_out)
    with pytest.raises(NumberSystemError):
        MODEL.apply(matrix(TOKENS, F))


def test_a_permutation_picks_tokens():
    X = matrix([[5, 6, 7]], F)
    assert permute(Permutation(Vec(Dim(3), [1, 2, 0])), X) == matrix([[6, 7, 5]], F)
    assert permute(swap_first_two(X.columns), X) == matrix([[6, 5, 7]], F)
    assert swap_first_two(Dim(1)).images.to_list() == [0]
    with pytest.raises(ContractError, match="at 0 and 2: both go to 1"):
        Permutation(Vec(Dim(3), [1, 0, 1]))
    with pytest.raises(BowsimError):
        Permutation(Vec(Dim(2), [0, 2]))


@pytest.mark.parametrize(
    ("alpha", "beta", "x", "y", "expected"),
    [
        (2, 4, "1 1 2 2 3", "1 2 2 2 3", True),
        (1, 2, "1 nan", "nan nan", True),
        (1, 2, "1 1", "1 1", True),
        (2, 4, "1 1 2 2 3", "1 2 2 2 4", False),
        (2, 4, "1 1 2 2 3", "1 1 2 2 3", False),
        (2, 4, "1 1 3 2 3", "1 2 3 2 3", False),
        (0, 2, "1 1", "1 1", False),
        (1, 3, "1 1", "1 1", False),
    ],
)
def test_similarity_moves_one_token_between_two_runs(alpha, beta, x, y, expected):
    assert similar(alpha, beta, matrix([x.split()], F), matrix([y.split()], F)) is expected


def test_positions_break_equality_until_they_stop_being_distinct():
    X = matrix([[1] * 9], F)
    p = counting_positions(X.columns, F)
    assert append_positions(X, p) == matrix([[1] * 9, [1, 2, 3, 4, 5, 6, 7, 8, 8]], F)
    assert not preserves_equality_at(lambda Z: add_positions(Z, matrix([p], F)), X)


@pytest.mark.parametrize(
    "name", ["p2q4", "p3q1", "bfloat16", "float8_e4m3fn", "float8_e4m3fn_saturating", "float64"]
)
def test_an_array_is_rounded_as_its_entries_are(name):
    G, rng = named(name), np.random.default_rng(0)
    short = np.ldexp(rng.integers(-600, 600, 2000), rng.integers(-150, 130, 2000) // 9)
    ends = [float(G.smallest) / 2, float(G.largest), 1.797e308, 5e-324, np.inf, np.nan, 0.0]
    array = np.concatenate([short, np.nextafter(short, 0), ends, np.negative(ends)])
    rounded = matrix(array[None], G).to_numpy()[0]
    np.testing.assert_array_equal(rounded, [float(G(x)) for x in array])
    assert not np.signbit(rounded[rounded == 0]).any()


@pytest.mark.parametrize("name", ["float16", "float32", "bfloat16", "float8_e5m2", "float8_e4m3fn"])
def test_arrays_go_to_and_from_their_own_dtype(name):
    G = named(name)
    X = matrix([[G.largest, -G.smallest, G.infinity], [G.nan, 0, "1/3"]], G)
    array = G.to_numpy(X)
    assert array.dtype == np.dtype(name) and matrix(array, G) == X
    assert vector(G.to_numpy(X[0]), G) == X[0]


def test_an_array_is_cast_with_one_rounding_or_refused():
    array = named("bfloat16").to_numpy([514 + Fraction(1, 2**80)])
    assert array.dtype == ml_dtypes.bfloat16 and array[0] == 516
    with pytest.raises(InputError, match="no NumPy type"):
        named("p112q15").to_numpy([1])


@pytest.mark.parametrize("wide", ["float64", "p112q15"])
def test_a_deviation_is_exact_and_sees_values_that_are_not_finite(wide):
    def between(found, reference):
        return deviation(matrix([found], F), matrix([reference], named(wide)))

    assert between([1, 8, "nan"], [1.25, 8, "nan"]) == Deviation(Fraction(1, 4), Fraction(1, 32))
    assert between([1, 1], [2**-90, 2**-91]).absolute == 1 - Fraction(1, 2**91)
    assert between([0], [0]) == Deviation(0, 0) and between([1], [0]) == Deviation(1, math.inf)
    assert between([1, "inf"], [2, 300]) == Deviation(math.inf, math.inf)
