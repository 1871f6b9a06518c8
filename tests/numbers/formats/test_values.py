import copy
import math
import operator
import pickle
from decimal import Decimal
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from bowsim.core.errors import ArgumentError, InputError, LimitError, NumberSystemError
from bowsim.numbers.formats import FloatFormat, Overflow

F = FloatFormat(p=2, q=4)
named = FloatFormat.named


def test_a_cast_rounds_once():
    assert named("bfloat16")(514 + 2**-20) == 516
    assert named("float8_e4m3fn")(1.0625 + 2**-30) == 1.125
    assert named("float8_e4m3fn")(Fraction(23, 8192)) == Fraction(1, 512)


def test_overflow_without_infinities_gives_nan_or_saturates():
    inputs = [460, 470, -500, math.inf]
    assert [str(named("float8_e4m3fn")(x)) for x in inputs] == ["448", "nan", "nan", "nan"]
    assert [FloatFormat(3, 4, Overflow.SATURATE)(x) for x in inputs] == [448, 448, -448, 448]


@pytest.mark.parametrize(
    "value",
    [
        1.25,
        Fraction(5, 4),
        Decimal("1.3"),
        "5/4",
        " 1.2 ",
        "13e-1",
        "0x1.4p0",
        "0x5p-2",
        np.float32(1.3),
        np.longdouble(1.2),
        ml_dtypes.bfloat16(1.3),
        named("float64")(1.3),
    ],
)
def test_every_kind_of_number_is_rounded(value):
    assert F(value) == Fraction(5, 4)


def test_text_is_read_without_passing_through_a_host_float():
    assert F("1.125") == 1
    assert F("1.12500000000000000000000000001") == 1.25
    assert F(np.int64(2**62)) == F("1e400") == math.inf


@pytest.mark.parametrize("value", ["", "1/0", "one", "1/2/3", None, 1j, [1], "1e99999999999"])
def test_what_is_no_number_is_refused(value):
    with pytest.raises((InputError, ArgumentError)):
        F(value)


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
@pytest.mark.parametrize("other", [FloatFormat(3, 4)(1), 1.0, np.float32(1)])
def test_two_formats_do_not_mix(operation, other):
    for pair in [(F(1), other), (other, F(1))]:
        with pytest.raises(NumberSystemError, match="meet in one operation"):
            operation(*pair)


def test_order_across_formats_is_refused_and_equal_formats_are_one():
    with pytest.raises(NumberSystemError, match="p2q4 and float8_e4m3"):
        operator.lt(F(1), FloatFormat(3, 4)(1))
    assert F(1) + FloatFormat(2, 4)(1) == 2


def test_an_exact_operand_is_rounded_first_but_compared_exactly():
    assert F(8) - 9 == 0 == 9 - F(8)
    assert F(9) < 9 and F(9) != 9 and F(9) == 8
    assert F.largest < 10**400 < F.infinity and -math.inf < F(0) < math.inf


def test_nan_equals_itself_is_unordered_and_wins_a_maximum():
    assert F.nan == F.infinity - F.infinity == F(0) * F.infinity == F(0) / F(0) == F(-1).sqrt()
    assert F.nan == math.nan != F(0)
    for x in F.values():
        assert not (x < F.nan or x <= F.nan or x > F.nan or x >= F.nan)
        assert x.maximum(F.nan) == F.nan.maximum(x) == F.nan.relu() == F.nan


def test_there_is_one_zero():
    for zero in (F(-0.0), -F(0), F(-1) * 0, F("-1e-9"), F.from_bits(1 << 6), F(-3).relu()):
        assert (zero.bits, math.copysign(1, float(zero)), 1 / zero) == (0, 1, math.inf)


@pytest.mark.parametrize("name", ["p2q4", "p1q1", "p3q1", "p1q2", "p2q2fn_saturating"])
def test_values_are_listed_in_order_and_are_each_others_neighbours(name):
    G = named(name)
    *ordered, last = G.values()
    assert last.is_nan and len(list(G.finite_values())) == G.finite_count
    assert ordered == sorted(set(ordered))
    assert [x.next_up() for x in ordered] == [*ordered[1:], ordered[-1]]
    assert [x.next_down() for x in ordered] == [ordered[0], *ordered[:-1]]


def test_values_survive_printing_copying_and_pickling():
    wide = FloatFormat(112, 15)
    for x in [*F.values(), wide.largest, -wide.smallest, named("float8_e4m3fn")(448)]:
        for twin in (eval(repr(x)), pickle.loads(pickle.dumps(x)), copy.deepcopy(x)):
            assert (twin, twin.numbers, hash(twin)) == (x, x.numbers, hash(x))
        assert not x.is_finite or hash(x) == hash(x.fraction)
    assert f"{F(1.25)} {F(1.25):>5} {F(1.25):.1e}" == "5/4   5/4 1.2e+00"


def test_whole_parts_do_not_pass_through_a_host_float():
    x = FloatFormat(112, 15)(2**60 + Fraction(3, 2))
    assert (math.floor(x), math.ceil(x), int(-x)) == (2**60 + 1, 2**60 + 2, -(2**60) - 1)


def test_huge_formats_cost_no_more_than_their_digits():
    G = FloatFormat(100, 1000)
    assert G.largest + G.smallest == G.largest and G.largest * 2 == math.inf
    assert G.smallest * G.smallest == 0 < G.smallest < Fraction(1, 10**99)
    assert (G.largest.exp(), (-G.largest).exp(), G.smallest.exp()) == (math.inf, 0, 1)
    assert G(2**900).exp().is_finite and G(str(G.largest)) == G.largest
    assert (float(G.largest), float(-G.largest), float(G.smallest)) == (math.inf, -math.inf, 0)
    with pytest.raises(LimitError):
        G.largest.as_integer_ratio()


@pytest.mark.parametrize("bits", [(0, 4), (2, -1), (2.0, 4), (True, 4), (10**30, 4), (2, 10**30)])
def test_a_format_needs_sensible_widths(bits):
    with pytest.raises((InputError, ArgumentError)):
        FloatFormat(*bits)


def test_names_are_read_back_and_a_wrong_one_gets_a_hint():
    assert named("P3Q4").name == "float8_e4m3" and named("half") == FloatFormat(10, 5)
    assert named(ml_dtypes.bfloat16).p == 7 and named(np.dtype("float32")).p == 23
    assert named("p2q3fn").name == "p2q3fn"
    with pytest.raises(InputError, match="did you mean bfloat16"):
        named("bflaot16")


def test_condition_one_bounds_p_on_both_sides():
    assert [p for p in range(1, 9) if FloatFormat(p, 4).condition_one] == [2, 3, 4, 5]
    assert not named("float8_e4m3fn").condition_one
