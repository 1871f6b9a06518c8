"""What vectors and matrices are built from, and what is refused."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse import csr_array

from bowsim import (
    DOUBLES,
    RATIONALS,
    ArgumentError,
    Dim,
    FloatFormat,
    InputError,
    Mat,
    NumberSystemError,
    OutOfRangeError,
    ShapeError,
    Vec,
    fold,
    largest,
    mat,
    matmul,
    matrix,
    product,
    selector,
    sparse,
    stack,
    total,
    vec,
    vector,
)

TWO = Dim(2)
SQUARE = matrix([[1, 2], [3, 4]])


def test_every_kind_of_number_is_read_exactly():
    given = [True, np.int8(-3), "3/4", "0.1", Decimal("0.1"), 0.1, np.float32(0.1)]
    tenth = Fraction(1, 10)
    binary = [Fraction(3602879701896397, 2**55), Fraction(13421773, 2**27)]
    assert vector(given).to_list() == [1, -3, Fraction(3, 4), tenth, tenth, *binary]


@pytest.mark.parametrize("make", [list, np.array, csr_array])
@pytest.mark.parametrize("whole", [2**53, 2**53 + 1, -(2**63), 2**63 - 1])
def test_a_wide_integer_does_not_pass_through_a_float(make, whole):
    assert matrix(make([[whole, 1]]))[0, 0] == whole


def test_each_entry_is_rounded_once_from_its_exact_value():
    above_a_tie = Fraction(9, 8) + Fraction(1, 2**80)
    assert matrix([[above_a_tie]]).to(FloatFormat(2, 4)).to_numpy().tolist() == [[1.25]]


def test_the_builders_of_definitions_place_each_entry():
    assert mat(TWO, TWO, lambda i, j: RATIONALS(2 * i + j + 1)) == SQUARE
    assert stack(TWO, lambda i: vec(TWO, lambda j: RATIONALS(2 * i + j + 1))) == SQUARE
    swap = selector(TWO, TWO, lambda j: 1 - j, lambda j: RATIONALS(10**j))
    assert matmul(SQUARE, swap) == matrix([[2, 10], [4, 30]])


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda: matrix([(1, "x")]), InputError, "row 0, column 1: 'x' is not a number"),
        (lambda: vector((1, "x")), InputError, "entry 1: 'x' is not a number"),
        (lambda: Vec(TWO, (1, "x")), NumberSystemError, "entry 1 is 'x'"),
        (lambda: Vec(TWO, (Fraction(1), 1.0)), NumberSystemError, "entry 1 is 1.0"),
        (lambda: Vec(TWO, [FloatFormat(p, 4)(1) for p in (2, 3)]), NumberSystemError, "entry 1"),
        (lambda: matrix([[1], [None]]), ArgumentError, "row 1, column 0: None"),
        (lambda: matrix(np.array([[1j]])), ArgumentError, "not a real number"),
        (lambda: matrix(np.array([[1, math.nan]])), InputError, "row 0, column 1: nan"),
        (lambda: matrix(csr_array([[0, math.inf]])), InputError, "row 0, column 1: inf"),
        (lambda: matrix(np.ma.masked_equal([[1, 2]], 2)), InputError, "masked"),
        (lambda: matrix([[1, 2], [3]]), ShapeError, "at row 1: it has 1 entries"),
        (lambda: matrix([]), ShapeError, "PositiveDimension"),
        (lambda: matrix(np.zeros((2, 0))), ShapeError, "PositiveDimension"),
        (lambda: vector([]), ShapeError, "PositiveDimension"),
        (lambda: matrix(np.zeros(2)), ShapeError, "a matrix has two axes"),
        (lambda: vector(np.zeros((1, 2))), ShapeError, "a vector has one axis"),
        (lambda: matrix([[1]], rows=TWO, columns=TWO), ShapeError, "the data is 1 × 1"),
        (lambda: vector([1], dim=TWO), ShapeError, "given 1 entries"),
        (lambda: stack(TWO, lambda i: vector([1] * (i + 1))), ShapeError, "at row 1"),
        (lambda: matrix([1, 2]), ArgumentError, "list of numbers, not 1"),
        (lambda: matrix(["12"]), ArgumentError, "list of numbers, not '12'"),
        (lambda: vector({1, 2}), ArgumentError, "list of numbers"),
        (lambda: Vec(TWO, {"a", "b"}), ArgumentError, "list of entries"),
        (lambda: Vec(TWO, "ab"), ArgumentError, "list of entries"),
        (lambda: matrix([[1]], rows=1, columns=1), ArgumentError, "expected a dimension"),
        (lambda: vec(2, RATIONALS), ArgumentError, "expected a dimension"),
        (lambda: mat(2, 2, max), ArgumentError, "expected a dimension"),
        (lambda: sparse(TWO, 2, RATIONALS, {}), ArgumentError, "expected a dimension"),
        (lambda: mat(TWO, TWO, max), ArgumentError, "belongs to no number system"),
        (lambda: stack(TWO, lambda i: [1]), ArgumentError, "row 0 of a matrix must be a vector"),
        (
            lambda: stack(TWO, lambda i: vector([1], [RATIONALS, DOUBLES][i])),
            NumberSystemError,
            "row 1 is doubles",
        ),
        (lambda: matrix([[1]], float), ArgumentError, "expected a number system"),
        (lambda: SQUARE.to(float), ArgumentError, "expected a number system"),
        (lambda: SQUARE[0].to("doubles"), ArgumentError, "expected a number system"),
        (lambda: sparse(TWO, TWO, RATIONALS, {(0.5, 0): 1}), ArgumentError, "whole number"),
        (lambda: sparse(TWO, TWO, RATIONALS, {0: 1}), ArgumentError, r"\(row, column\)"),
        (lambda: sparse(TWO, TWO, RATIONALS, {(0, 2): 1}), OutOfRangeError, "index 2"),
        (lambda: Mat(TWO, TWO, RATIONALS, [[1, 2], [3, 4]]), ArgumentError, r"matrix\(…\)"),
    ],
)
def test_bad_data_is_refused_with_its_place_and_cause(build, error, message):
    with pytest.raises(error, match=message):
        build()


def test_indices_are_plain_or_numpy_integers():
    assert SQUARE[1][0] == SQUARE[1, 0] == SQUARE[np.int64(1)][np.int8(0)] == 3


@pytest.mark.parametrize(
    ("index", "error"),
    [(-1, OutOfRangeError), (2, OutOfRangeError)]
    + [(index, ArgumentError) for index in (1.0, "1", slice(1), None, (0, 0, 0))],
)
def test_any_other_index_is_refused(index, error):
    row = SQUARE[1]
    for read in (
        SQUARE.__getitem__,
        row.__getitem__,
        lambda i: SQUARE[i, 0],
        lambda j: SQUARE[0, j],
    ):
        with pytest.raises(error, match="index"):
            read(index)


def test_folds_go_from_the_left_and_compensate_nothing():
    assert total([1e16, 1.0, 1.0, -1e16]) == 0
    assert total([1.0, 1.0, 1e16, -1e16]) == 2
    assert product([1e200, 1e200, 1e-200]) == math.inf
    assert math.isnan(largest([1.0, math.nan, 2.0]))
    assert fold(lambda text, x: f"({text}{x})", "s", [1, 2]) == "((s1)2)"
    with pytest.raises(InputError, match="has none"):
        total([])
