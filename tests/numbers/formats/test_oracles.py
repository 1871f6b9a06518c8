"""Scalar operations against MPFR and ml_dtypes."""

import itertools
import operator
import random
from fractions import Fraction

import gmpy2
import ml_dtypes
import numpy as np
import pytest

from bowsim.numbers.formats import FloatFormat

OPERATIONS = [operator.add, operator.sub, operator.mul, operator.truediv]
EIGHT_BITS = ["float8_e5m2", "float8_e4m3", "float8_e3m4", "float8_e4m3fn"]
WIDE = ["float16", "bfloat16", "tf32", "float32", "float64", "p112q15", "p2q20", "p200q3"]


def formats_up_to(width, quick):
    """Every format that narrow; those that ``quick`` rejects run in the sweep."""
    formats = [FloatFormat(p, q) for p in range(1, width) for q in range(2, width - p)]
    return [
        pytest.param(F, id=F.name, marks=() if quick(F) else pytest.mark.sweep) for F in formats
    ]


def mpfr_context(F):
    # MPFR's significands lie in [1/2, 1), and its least exponent is that of the least subnormal.
    emax, emin = 2 ** (F.q - 1), 3 - 2 ** (F.q - 1) - F.p
    return gmpy2.context(precision=F.p + 1, emax=emax, emin=emin, subnormalize=True)


def mpfr(x):
    if not x.is_finite:
        return gmpy2.mpfr(float(x))
    significand, exponent = x.dyadic
    return (
        gmpy2.mul_2exp(gmpy2.mpfr(significand), exponent)
        if exponent >= 0
        else (gmpy2.div_2exp(gmpy2.mpfr(significand), -exponent))
    )


def same(x, expected):
    return gmpy2.is_nan(expected) if x.is_nan else mpfr(x) == expected


def assert_agrees_with_mpfr(F, pairs):
    wrong = []
    with gmpy2.context(precision=F.p + 1):
        theirs = mpfr_context(F)
        operations = list(
            zip(OPERATIONS, [theirs.add, theirs.sub, theirs.mul, theirs.div], strict=True)
        )
        for x, y in pairs:
            a, b = mpfr(x), mpfr(y)
            wrong += [(f, x, y) for f, g in operations if not same(f(x, y), g(a, b))]
            if (x < y, x <= y) != (a < b, a <= b):
                wrong.append(("order", x, y))
    assert wrong == []


def assert_functions_agree_with_mpfr(F, values):
    with gmpy2.context(precision=F.p + 1):
        theirs = mpfr_context(F)
        assert [x for x in values if not same(x.exp(), theirs.exp(mpfr(x)))] == []
        assert [x for x in values if not same(x.sqrt(), theirs.sqrt(mpfr(x)))] == []


def aimed_pairs(F, count):
    """Short mantissas about p binades apart make ties; the ends of the range are favoured."""
    rng = random.Random(F.name)

    def near(exponent):
        kept = rng.choice([1, 2, F.p // 2 + 1, F.p + 1])
        digits = rng.choice([rng.getrandbits(kept) | 1 << (kept - 1), (1 << kept) - 1])
        x = F.scaled(rng.choice([-1, 1]) * digits, exponent - kept + 1)
        return rng.choice([x, x, x.next_up(), x.next_down()])

    for _ in range(count):
        ends = [F.emin - F.p, F.emin, F.emin // 2, 0, F.emax // 2, F.emax]
        exponent = rng.choice(ends) + rng.randint(-2, 2)
        other = rng.choice([exponent, exponent - F.p - 1, 0, (F.emin - F.p) // 2, *ends])
        yield near(exponent), near(other + rng.randint(-3, 3))


@pytest.mark.parametrize("F", formats_up_to(8, lambda F: F.width <= 6 or F.condition_one))
def test_every_pair_of_a_narrow_format_agrees_with_mpfr(F):
    assert_agrees_with_mpfr(F, itertools.product(F.values(), repeat=2))


@pytest.mark.parametrize("F", formats_up_to(16, lambda F: F.width <= 9 or F.name == "float16"))
def test_exp_and_sqrt_agree_with_mpfr_on_every_value(F):
    assert_functions_agree_with_mpfr(F, list(F.values()))


@pytest.mark.parametrize("name", WIDE)
def test_wide_formats_agree_with_mpfr_at_ties_subnormals_and_overflow(name):
    F = FloatFormat.named(name)
    pairs = list(aimed_pairs(F, 2000))
    assert_agrees_with_mpfr(F, pairs)
    edges = [F(Fraction(693147, 10**6) * e) for e in (F.emax + 1, F.emin, F.emin - F.p - 1)]
    assert_functions_agree_with_mpfr(F, [y for _, y in pairs[:500]] + edges)


@pytest.mark.parametrize("name", WIDE[:6])
def test_fractions_beside_a_midpoint_round_as_in_mpfr(name):
    F = FloatFormat.named(name)
    for x, _ in aimed_pairs(F, 200):
        if x.is_finite:
            step = Fraction(2) ** x.dyadic[1]
            for nudge in (-step / 3**40, 0, step / 3**40):
                exact = x.fraction + step / 2 + nudge
                expected = gmpy2.mpfr(gmpy2.mpq(exact), context=mpfr_context(F))
                with gmpy2.context(precision=F.p + 1):
                    assert same(F(exact), expected), exact


@pytest.mark.parametrize("name", EIGHT_BITS)
def test_every_pair_of_an_eight_bit_format_agrees_with_ml_dtypes(name):
    F, dtype = FloatFormat.named(name), getattr(ml_dtypes, name)
    values = list(F.values())
    theirs = np.array([x.bits for x in values], np.uint8).view(dtype)
    for operation in OPERATIONS:
        with np.errstate(all="ignore"):
            expected = operation(theirs[:, None], theirs[None, :]).astype(float)
        ours = [[float(operation(x, y)) for y in values] for x in values]
        np.testing.assert_array_equal(ours, expected)


@pytest.mark.parametrize("name", [*EIGHT_BITS, "bfloat16", "float16"])
def test_every_bit_pattern_means_what_it_does_in_ml_dtypes(name):
    F = FloatFormat.named(name)
    patterns = np.arange(2**F.width, dtype=f"uint{F.width}")
    values = [F.from_bits(bits) for bits in patterns.tolist()]
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal([float(x) for x in values], patterns.view(name).astype(float))
    assert all(x.bits == bits for bits, x in enumerate(values) if x and not x.is_nan)
    assert F.nan.bits == np.array(np.nan, name).view(patterns.dtype)
