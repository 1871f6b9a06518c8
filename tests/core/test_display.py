import math
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import bowsim as bs
from bowsim import DOUBLES, RATIONALS, REALS, Dim, FloatFormat, Vec, matrix, vector

MARKUP = "<b>x</b> & \x1b[2J\n$y$"


def cells(value):
    table = ElementTree.fromstring(value._repr_html_())
    return [[cell.text or "" for cell in row] for row in table.findall("tr")]


@pytest.mark.parametrize("numbers", [RATIONALS, DOUBLES, REALS, FloatFormat(2, 4)], ids=repr)
def test_a_repr_is_the_code_that_builds_the_value(numbers):
    W = matrix([["1/3", -2], [0, "0.1"]], numbers)
    for value in (W, W[0], bs.Attention(W, W, W), bs.Affine(W, W[1]), Vec(Dim(1), ["it's"])):
        assert eval(repr(value), vars(bs).copy()) == value


def test_a_terminal_gets_aligned_columns():
    assert str(matrix([["1/2", 3], [10, -100]])) == "1/2     3\n 10  -100"
    assert str(matrix([[0.1, -math.inf, 2]], DOUBLES)) == "0.1  -inf  2"
    assert str(vector(["1/2", 3])) == "(1/2, 3)"


def test_an_instance_is_a_table_of_documents_by_keywords():
    instance = bs.embed(["a fox", "jay"], ["fox", "blue jay"])
    table = [["", "'fox'", "'blue jay'"], ["'a fox'", "1", "0"], ["'jay'", "0", "0"]]
    assert cells(instance) == table
    assert str(instance).splitlines() == [
        "         'fox'  'blue jay'",
        "'a fox'      1           0",
        "  'jay'      0           0",
    ]


def test_a_notebook_gets_tables_and_a_structure_nests_them():
    W = matrix([["1/2", 3]])
    assert (cells(W), cells(W[0])) == ([["1/2", "3"]], [["1/2", "3"]])
    table = ElementTree.fromstring(bs.Affine(W, W[0])._repr_html_())
    captions = [caption.text for caption in table.iter("caption")]
    assert captions == ["Affine", "1 × 2 matrix of rationals", "vector of 2 rationals"]
    assert [name.text for name in table.iter("th")] == ["W", "bias"]


def test_users_text_stays_text_in_a_terminal_and_a_notebook():
    instance = bs.embed([MARKUP], [MARKUP])
    for value in (instance, instance.D, instance.K):
        assert cells(value)[0][-1] == repr(MARKUP)
        assert "\x1b" not in str(value) + repr(value)
    assert cells(instance.doc)[0] == ["Document", "<class 'str'>"]


def test_a_large_matrix_is_shown_from_its_corners_alone():
    # A row of this matrix is past the limit, so showing it cannot have built one.
    E = bs.sparse(Dim(10**4), Dim(10**12), RATIONALS, {(0, 0): 5, (10**4 - 1, 10**12 - 1): 7})
    table = cells(E)
    assert (len(table), len(table[0])) == (17, 17)
    assert (table[0][0], table[0][8], table[8][0], table[-1][-1]) == ("5", "…", "⋮", "7")
    assert [line.split() for line in str(E).splitlines()] == table
    assert repr(E) == "<10000 × 1000000000000 matrix of rationals>"


def test_long_lists_and_long_texts_are_abridged():
    instance = bs.embed([f"w{i}" for i in range(1000)] + ["long " * 10_000])
    for value in (instance, instance.D, vector(range(1000)), Vec(Dim(1), ["x" * 10**6])):
        assert max(map(len, (repr(value), str(value), value._repr_html_()))) < 6000
    assert repr(vector(range(1000))).startswith("<vector of 1,000 rationals: (0, 1, 2,")


@pytest.mark.parametrize(
    ("x", "shown"),
    [
        (Fraction(2) ** 4_000_000, "≈9.60851e+1204119"),
        (Fraction(-1, 3 * 10**5000), "≈-3.33333e-5001"),
        (Fraction(10**5000 - 1), "≈1.00000e+5000"),
    ],
    ids=["huge", "tiny", "nines"],
)
def test_an_enormous_fraction_is_shown_by_its_leading_digits(x, shown):
    assert str(matrix([[x]])) == shown
    assert shown in repr(vector([x]))
