"""Hardware's formats, the rounding rules, fma, erf and tanh, against MPFR, ml_dtypes and gfloat."""

import math
import pickle
import random
from fractions import Fraction

import gfloat
import gfloat.formats
import gmpy2
import ml_dtypes
import numpy as np
import pytest

from bowsim import DOUBLES, RATIONALS, REALS, InputError
from bowsim.numbers.formats import Encoding, FloatFormat, Overflow, Rounding
from bowsim.numbers.functions import convert, erf, fma, tanh

named = FloatFormat.named
MPFR = {
    Rounding.NEAREST_EVEN: gmpy2.RoundToNearest,
    Rounding.TOWARD_ZERO: gmpy2.RoundToZero,
    Rounding.UP: gmpy2.RoundUp,
    Rounding.DOWN: gmpy2.RoundDown,
}
GFLOAT = dict(
    zip(
        Rounding,
        "TiesToEven TiesToAway TowardZero TowardPositive TowardNegative".split(),
        strict=True,
    )
)


def around_every_tie(F):
    values = np.array([float(x) for x in F.finite_values()])
    top = 2 * float(F.overflow_threshold) - values[-1]
    values = np.concatenate([[-4 * top, -top], values, [top, 4 * top]])
    points = np.concatenate([values, (values[1:] + values[:-1]) / 2])
    return np.concatenate([points, np.nextafter(points, np.inf), np.nextafter(points, -np.inf)])


@pytest.mark.parametrize(
    "name",
    [
        "float8_e4m3fnuz",
        "float8_e5m2fnuz",
        "float8_e4m3b11fnuz",
        *"float6_e2m3fn float6_e3m2fn float4_e2m1fn".split(),
    ],
)
def test_patterns_and_casts_are_those_of_ml_dtypes(name):
    F, dtype = named(name), getattr(ml_dtypes, name)
    patterns = np.arange(1 << F.width, dtype=np.uint8)
    values = patterns.view(dtype)
    assert [F.from_bits(k) for k in patterns] == list(values)
    assert all(values[x.bits] == float(x) or np.isnan(values[x.bits]) for x in F.values())
    points = np.append(around_every_tie(F), [np.inf, -np.inf])
    assert [F(x) for x in points] == list(points.astype(dtype))
    np.testing.assert_array_equal(
        F.to_numpy(points).astype(float), points.astype(dtype).astype(float)
    )
    assert named(dtype) == F


@pytest.mark.parametrize("rule", Rounding)
@pytest.mark.parametrize(
    ("name", "info"),
    [
        ("e5m2", "e5m2"),
        ("float8_e5m2_saturating", "e5m2"),
        ("e4m3", "e4m3"),
        ("e3m2", "e3m2"),
        ("fp4", "e2m1"),
    ],
)
def test_every_rule_rounds_scalars_and_arrays_as_gfloat_does(name, info, rule):
    F, info = named(name).with_rounding(rule), getattr(gfloat.formats, f"format_info_ocp_{info}")
    points = around_every_tie(F)
    mode, saturates = gfloat.RoundMode[GFLOAT[rule]], F.overflow is Overflow.SATURATE
    # gfloat adds 1/2 in float64, which is wrong one place below the least tie.
    points = points[np.abs(points) != np.nextafter(float(F.smallest) / 2, 0)]
    expected = gfloat.round_ndarray(info, points, mode, saturates)
    assert [F(x) for x in points] == list(expected)
    np.testing.assert_array_equal(F.round_array(points), expected)


@pytest.mark.parametrize("rule", Rounding)
@pytest.mark.parametrize("name", ["fp64", "p51q11", "p30q11", "p1q11", "fp32", "p1q1", "e5m2fnuz"])
def test_arrays_round_as_scalars_do_across_all_of_float64(name, rule):
    F, draw = named(name).with_rounding(rule), np.random.default_rng(0)
    points = draw.integers(-(2**63), 2**63, 300) >> draw.choice([0, 0, 9, 12, 40], 300)
    points = np.append(points.view(float), [np.inf, -np.inf, -0.0, -5e-324, 1.797e308, -0.75])
    rounded = F.round_array(points)
    assert [F(x) for x in points] == list(rounded)
    assert not np.signbit(rounded[rounded == 0]).any()


@pytest.mark.parametrize("rule", MPFR)
@pytest.mark.parametrize("name", ["p2q4", "fp16", "bf16", "fp32", "fp64"])
def test_operations_are_those_of_mpfr_under_every_rule(name, rule):
    F, draw = named(name).with_rounding(rule), random.Random(0)
    last = F.grid.last_ordinal
    xs = [F.at(draw.randint(-last, last)) for _ in range(60)]
    xs += [F(draw.gauss(0, 4)) for _ in range(60)] + [F.zero, F.largest, F.smallest, -F.infinity]
    mpfr = gmpy2.context(precision=F.p + 1, emin=F.emin - F.p + 1, emax=F.emax + 1)
    mpfr.subnormalize, mpfr.round = True, MPFR[rule]
    for x in xs:
        y = draw.choice(xs)
        z = draw.choice([draw.choice(xs), -(x * y)])
        a, b, c = (gmpy2.mpfr(float(v), 53) for v in (x, y, z))
        found = [x + y, x - y, x * y, x / y, fma(x, y, z), x.sqrt(), x.exp(), erf(x), tanh(x)]
        expected = [f(a, b) for f in (mpfr.add, mpfr.sub, mpfr.mul, mpfr.div)] + [mpfr.fma(a, b, c)]
        expected += [f(a) for f in (mpfr.sqrt, mpfr.exp, mpfr.erf, mpfr.tanh)]
        assert found == list(map(float, expected)), (x, y, z)


def test_a_fused_multiply_add_rounds_once():
    F, a, b = named("fp32"), 1 + 2.0**-23, 2.0**-24 * (1 - 2.0**-23)
    assert fma(F(a), F(b), F(a)) == a != F(a * b + a)
    assert fma(F.largest, F(2), -F.largest) == F.largest
    assert fma(0.1, 10.0, -1.0) == 2.0**-54


def test_the_functions_run_in_every_system():
    assert erf(DOUBLES(1)) == float(gmpy2.erf(1)) and tanh(DOUBLES(1)) == float(gmpy2.tanh(1))
    assert Fraction("0.8427") < erf(REALS(1)) < Fraction("0.8428") and tanh(REALS(0)) == 0
    assert erf(RATIONALS(0)) == 0 and convert(named("fp16")(0.1), RATIONALS) == Fraction(819, 8192)
    huge = FloatFormat(100, 1000, rounding=Rounding.DOWN)
    assert tanh(huge.smallest) == 0 and erf(huge.largest) == huge(1).next_down()


def test_every_kind_of_format_keeps_its_name_and_its_pickle():
    formats = [named(f"{name}_{rule.value}") for name in ("bf16", "fp4") for rule in Rounding]
    formats += map(named, ["p3q4b9", "p4q4fnuz_saturating", "p5q3_saturating", "p2q5fn_saturating"])
    assert len(set(formats)) == len(formats)
    assert all(named(F.name) == pickle.loads(pickle.dumps(F)) == F for F in formats)
    assert [F.name for F in formats if F.is_ieee] == ["bfloat16"]
    assert named("float8_e5m2_saturating")(math.inf) == 57344


def test_what_a_format_cannot_encode_is_refused():
    with pytest.raises(InputError, match="no bit pattern for NaN"):
        named("fp4").to_numpy([math.nan])
    with pytest.raises(InputError, match="no fnuz format overflows to infinity"):
        FloatFormat(3, 4, encoding=Encoding.FNUZ)
