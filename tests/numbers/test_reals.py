import pickle
from fractions import Fraction

import pytest

import bowsim as bs
from bowsim import REALS

ROOT_2 = bs.sqrt(REALS(2))


def test_a_real_stays_exact_while_it_is_rational():
    x = bs.sqrt(REALS("9/4")) / 3 + bs.exp(REALS(0)) + 0 * ROOT_2
    assert x.is_exact and x == Fraction(3, 2)


def test_a_ball_holds_the_true_value():
    low, high = ROOT_2.bounds()
    assert low * low < 2 < high * high


@pytest.mark.parametrize("relation", ["__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"])
def test_an_undecided_comparison_is_never_guessed(relation):
    with pytest.raises(bs.UndecidedError):
        bs.certify(lambda: getattr(bs.sqrt(REALS(2)) * bs.sqrt(REALS(2)), relation)(2))


def test_certify_raises_the_precision_until_a_comparison_is_decided():
    def compare():
        return bs.exp(REALS(Fraction(1, 10**200))) > 1 + Fraction(1, 10**200)

    with pytest.raises(bs.UndecidedError):
        compare()
    assert bs.certify(compare)


def test_maximum_and_relu_need_no_comparison():
    nothing = ROOT_2 * ROOT_2 - 2
    low, high = bs.relu(nothing).bounds()
    assert low <= 0 <= high < 1e-10
    with pytest.raises(bs.UndecidedError, match="may be 0"):
        1 / nothing


def test_a_ball_equals_its_copy():
    assert pickle.loads(pickle.dumps(ROOT_2)) == ROOT_2


def test_a_host_float_does_not_enter_unasked():
    with pytest.raises(bs.NumberSystemError, match="convert with REALS"):
        ROOT_2 + 0.1


def test_fractions_refuse_what_is_irrational_unless_the_stand_in_is_asked_for():
    for function in (bs.sqrt, bs.exp):
        with pytest.raises(bs.NumberSystemError):
            function(Fraction(2))
    with bs.rational_exp():
        assert [bs.exp(Fraction(k, 2)) for k in (-2, 0, 3)] == [Fraction(1, 2), 1, 3]
