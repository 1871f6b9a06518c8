"""The kernels against the integer reference, operation by operation."""

import itertools
import json
import math
import operator
from fractions import Fraction
from functools import reduce
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from bowsim import ShapeError
from bowsim.fast import arithmetic as driver
from bowsim.fast import jit
from bowsim.fast.arithmetic import Arithmetic
from bowsim.fast.attention import AttentionArithmetic, attention
from bowsim.fast.kernels import attention as one_pass
from bowsim.fast.kernels import binades, elementwise, in_range, shared_terms, softmax, tiles
from bowsim.fast.watch import NO_TALLY
from bowsim.fast.weights import compressed
from bowsim.network.encoder import gelu
from bowsim.numbers.formats import Float, FloatFormat, Overflow

REFERENCE = json.loads((Path(__file__).parents[1] / "reference/floats.json").read_text())
SMALL = ["p1q2", "p2q4", "p4q2", "p1q3fn", "float8_e4m3", "float8_e5m2", "float8_e4m3fn"]
SMALL += ["float8_e4m3fn_saturating", "float8_e4m3b11fnuz", "float4_e2m1fn", "p2q3_toward_zero"]
SMALL += ["p2q3_up", "p2q3fn_down", "p2q3_nearest_away"]
# The named formats, and those on either side of each carrier's limits.
WIDE = [
    "float16",
    "bfloat16",
    "tf32",
    "float32",
    "float64",
    "p10q2",
    "p10q7fn",
    "p11q5",
    "p7q9",
    "p7q8fn",
]
WIDE += ["p23q8fn_saturating", "p24q10", "p25q10", "p25q10fn"]
WIDE += ["p26q8", "p51q10", "p52q9", "bfloat16_toward_zero", "float32_up", "p50q9_down"]


def each(names):
    return pytest.mark.parametrize("F", list(map(FloatFormat.named, names)), ids=names)


def assert_same_bits(found, expected):
    expected = np.array(expected, dtype=float)
    np.testing.assert_array_equal(found, expected)
    assert not np.signbit(found[found == 0]).any()


def plain_product(F, left, right):
    rows = [[F(x) for x in row] for row in left.tolist()]
    columns = [[F(x) for x in column] for column in right.T.tolist()]
    return [[reduce(operator.add, map(operator.mul, r, c)) for c in columns] for r in rows]


def assert_every_product_gives(F, left, right, expected):
    """Tiles, the careful kernels and the sparse one. Where a tile is finite, it is right alone."""
    expected, arithmetic = np.array(expected, dtype=float), Arithmetic(F)
    assert_same_bits(arithmetic.product(left, right), expected)
    assert_same_bits(arithmetic.product(compressed(left), right), expected)
    tallies = np.zeros((3, 2, right.shape[1]))
    for tally, least_work in zip(tallies, (0, math.inf), strict=False):  # In float32, and not.
        with mock.patch.object(driver, "_LEAST_CONVERTED_WORK", least_work):
            assert_same_bits(arithmetic.product(left, right, tally), expected)
    assert_same_bits(arithmetic.product(left, right, tallies[2, :1]), expected)
    assert (tallies[0] == tallies[1]).all() and (tallies[0, 0] == tallies[2, 0]).all()
    if not (tiling := arithmetic._tiling):
        return
    rows, columns = np.isfinite(left).all(1), np.isfinite(right).all(0)
    left, right, expected = left[rows], right[:, columns].copy(), expected[rows][:, columns]
    if shared_terms.serves(F, tiling, math.inf):
        out = np.empty((2 * len(left), right.shape[1]))
        shared_terms.shared_product(np.vstack([left, left]), right, out, F, tiling.steps)
        assert_same_bits(out, np.vstack([expected, expected]))
    for way in tiles.OnOverflow:
        out, packed = np.empty(expected.shape), tiles.pack(left[None], tiling)
        whole = tiles.tiled_product(packed, right[None], out[None], tiling, math.inf, way)
        assert whole or way is not way.GUARD or not tiling.roomy  # Nothing is left to mend.
        sound = np.isfinite(out) & (way is not way.STOP) | whole
        assert_same_bits(out[sound], expected[sound])


def awkward(F, rng, count):
    """Values with few or many set bits, near 1, ω, Ω, their roots, and half a step of 1."""
    centres = [0, 0, -F.p - 1, -F.p, F.emin, F.emin - F.p, F.emax, F.emax // 2]
    centres += [F.emin // 2, (F.emin - F.p) // 2, F.p - 23, F.p - 52, -23, -52]
    values = [F.zero, F.nan, F.infinity, -F.infinity, F.largest, -F.largest, F.smallest, F(1)]
    while len(values) < count:
        few = 1 << int(rng.integers(F.p))
        mantissa = int(rng.choice([0, 1, few, few | 1, (1 << F.p) - few, rng.integers(1 << F.p)]))
        exponent = int(rng.choice(centres) + rng.integers(-1, 2))
        values.append(F.scaled(int(rng.choice([-1, 1])) * ((1 << F.p) + mantissa), exponent - F.p))
    return values


def assert_all_pairs_agree(F, values):
    x = np.array(values, dtype=float)
    ones = np.ones(len(x))
    products = np.array([[a * b for b in values] for a in values], dtype=float)
    assert_every_product_gives(F, x[:, None], x[None], products)
    for least in (F.emin // 2 - 1, F.emin // 2 + 1):  # Either side of "no product is subnormal".
        kept = (x == 0) | (abs(x) >= 2.0**least)
        assert_every_product_gives(F, x[kept, None], x[None, kept], products[kept][:, kept])
    sums = [[a + b for b in values] for a in values]
    assert_every_product_gives(F, np.column_stack([x, ones]), np.stack([ones, x]), sums)
    arithmetic, column = Arithmetic(F), np.repeat(x[:, None], len(x), axis=1)
    assert_same_bits(arithmetic.plus(column, x[None]), sums)
    assert_same_bits(arithmetic.times(column.T, x[:, None]).T, products)
    assert_same_bits(arithmetic.over(column, x[None]), [[a / b for b in values] for a in values])
    assert_same_bits(arithmetic.root(x[None]), [[a.sqrt() for a in values]])
    assert_same_bits(arithmetic.erf(x[None]), [[a.erf() for a in values]])


@each(SMALL)
def test_every_sum_and_product_of_two_values_is_right(F):
    assert_all_pairs_agree(F, list(F.values()))


@each(WIDE)
def test_sums_and_products_at_ties_subnormals_and_overflow_are_right(F):
    assert_all_pairs_agree(F, awkward(F, np.random.default_rng(F.p), 100))


@pytest.mark.sweep
@pytest.mark.parametrize("overflow", list(Overflow))
def test_every_format_that_has_kernels_agrees_with_the_reference(overflow):
    rng = np.random.default_rng(0)
    for F in (FloatFormat(p, q, overflow) for p in range(1, 26) for q in range(2, 11)):
        values = awkward(F, rng, 48)
        assert_all_pairs_agree(F, values)
        x = rng.permutation(np.array(values, dtype=float)).reshape(3, -1)
        expected = [plain_softmax(F, column) for column in x.T.tolist()]
        assert_same_bits(Arithmetic(F).softmax(x).T, expected)


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_every_sum_and_product_in_sixteen_bits_agrees_with_ml_dtypes(name):
    import ml_dtypes

    dtype = np.float16 if name == "float16" else ml_dtypes.bfloat16
    arithmetic = Arithmetic(FloatFormat.named(name))
    with np.errstate(all="ignore"):
        values = np.arange(1 << 16, dtype=np.uint16).view(dtype)
        values = values[np.isfinite(values)]
        x, ones = values.astype(float), np.ones(len(values))
        for rows in jit.cut(len(x) // 2, 64):
            column = values[rows, None]
            products = arithmetic.product(x[rows, None], x[None])
            assert (products == (column * values).astype(float)).all()
            sums = arithmetic.product(np.column_stack([x[rows], ones[rows]]), np.stack([ones, x]))
            assert (sums == (column + values).astype(float)).all()


@each(SMALL + WIDE)
@pytest.mark.parametrize("scale", ["one", "underflow", "overflow"])
def test_long_products_are_summed_from_left_to_right(F, scale):
    rng = np.random.default_rng(1)
    size = 2.0 ** {"one": -1, "underflow": F.emin // 2, "overflow": F.emax // 2 - 1}[scale]
    left, right = (Arithmetic(F).round(rng.normal(size=s) * size) for s in [(7, 17), (17, 37)])
    assert_every_product_gives(F, left, right, plain_product(F, left, right))


@each(["p1q8", "float8_e4m3", "float8_e5m2", "float16", "bfloat16", "tf32", "p7q9", "p20q10"])
def test_sums_that_sink_are_right_at_every_size_and_depth(F):
    """Sizes cross the limits within which sums may sink, and depths end anywhere in a period."""
    own, rng = Arithmetic(F), np.random.default_rng(9)
    steps = own._tiling.steps
    centres = [math.log2(steps.low), math.log2(steps.high), F.emin, F.emax, 0]
    for exponent, off in itertools.product(centres, range(-44, 44)):
        depth, part = rng.integers(1, 3 * steps.period), rng.choice([0, 0.5, 1])
        sizes = 2.0 ** ((exponent + off / 2) * np.array([part, 1 - part]))
        signs = rng.choice([[1, 1], [-1, 1], [0, -1]])
        left, right = (
            own.round(rng.uniform(0.3, 1, shape) * rng.choice(signs, shape) * size)
            for shape, size in zip([(5, depth), (depth, 19)], sizes, strict=True)
        )
        with mock.patch.object(driver, "_LEAST_TILED_WORK", 0):
            found = own.product(left, right)
        assert_same_bits(found, own.product(left, right, np.zeros((2, 19))))


@each(["float16", "p9q5_saturating", "p10q5fn"])
def test_a_table_of_binades_rounds_terms_on_both_sides_of_the_least_normal_number(F):
    own, rng = Arithmetic(F), np.random.default_rng(11)
    mantissas = np.array([1, 1 + 2.0**-F.p, 1.25, -1.5, -1, 2 - 2.0**-F.p, *rng.uniform(-2, 2, 4)])
    x = own.round(np.outer(2.0 ** np.arange(F.emin - F.p - 1, 3), mantissas)).reshape(-1, 1)
    binned, out = binades.bin_factor(x, F, own._tiling.steps), np.empty((len(x), len(x)))
    assert binades.binned_product(binned, x.T, out, own._tiling.steps) == len(x)
    assert_same_bits(out, own.times(np.tile(x, len(x)), x.T))


@each(["float16", "p9q5_saturating", "p10q5fn"])
@pytest.mark.parametrize("depth", [1, 8, 35, 36, 80])
def test_a_product_by_binades_adds_its_bias_and_leaves_large_columns_to_the_tiles(F, depth):
    own, rng = Arithmetic(F), np.random.default_rng(depth)
    left, right = (
        own.round(rng.normal(size=shape) * 2.0 ** rng.integers(F.emin * 3 // 4, 2, shape))
        for shape in [(101, depth + 1), (depth, 75)]
    )
    assert binades.serves(F, own._tiling, len(left))
    factor = driver.Factor(left[None, :, :depth], left[None, :, depth:])
    for odd in (0, float(F.largest), math.nan):
        right[0, 40], tallies = odd, np.zeros((3, 75))
        expected = own.product(left, np.vstack([right, np.ones(75)]), tallies[:2])
        assert_same_bits(own.product(factor, right), expected)
        assert_same_bits(own.product(factor, right, tallies[2:]), expected)
        assert np.array_equal(tallies[0], tallies[2])
    left[3, 0], right = math.nan, np.ones((depth + 1, 75))
    assert_same_bits(own.product(left, right), own.product(left, right, np.zeros((2, 75))))


@each(["float8_e4m3", "float8_e4m3fn", "float8_e5m2_saturating"])
def test_a_tall_product_that_overflows_adds_its_bias_last(F):
    own, rng = Arithmetic(F), np.random.default_rng(3)
    size = math.sqrt(F.largest) / 4
    left, right = (own.round(rng.normal(size=s) * size) for s in [(300, 41), (40, 37)])
    factor = driver.Factor(left[None, :, :40], left[None, :, 40:])
    tally = np.zeros((2, 37))
    expected = own.product(left, np.vstack([right, np.ones(37)]), tally)
    assert tally[0].sum() > 50 and np.isfinite(expected).mean() > 0.5
    assert_same_bits(own.product(factor, right), expected)


@pytest.mark.parametrize("overflow", list(Overflow))
def test_shared_terms_overflow_where_every_format_of_a_byte_does(overflow):
    """Each value and a second, and then the first's opposite, which would undo a missed one."""
    for p, q in filter(lambda pair: sum(pair) < 8, itertools.product(range(1, 6), range(2, 7))):
        F = FloatFormat(p, q, overflow)
        own, x = Arithmetic(F), np.array([x for x in F.values() if x.is_finite], float)
        ones, out = np.ones(len(x)), np.empty((len(x), len(x)))
        left, right = np.column_stack([x, ones, -x]), np.stack([ones, x, ones])
        assert shared_terms.serves(F, own._tiling, math.inf)
        shared_terms.shared_product(left, right, out, F, own._tiling.steps)
        assert_same_bits(out, own.product(left, right, np.zeros((2, len(x)))))


def test_a_zero_weight_times_an_infinity_is_nan_wherever_it_stands():
    F = FloatFormat(2, 4)
    left = np.array([[a, b, c] for a in (0, 1.0) for b in (0, -1.0) for c in (0, 2.0)])
    values = (1, math.inf, math.nan)
    right = np.array([[a, b, c] for a in values for b in values for c in values]).T.copy()
    assert_every_product_gives(F, left, right, plain_product(F, left, right))


@each(SMALL + WIDE[:4] + WIDE[5:])
def test_rounding_is_right_at_and_beside_every_kind_of_tie(F):
    values = [x for x in awkward(F, np.random.default_rng(2), 200) if x.is_finite]
    ties = np.array([float(x) + math.ldexp(0.5, x.dyadic[1]) for x in values])
    extremes = [math.inf, math.nan, 1.7e308, 5e-324, 0.0]
    x = np.concatenate([ties, np.nextafter(ties, 0), np.nextafter(ties, math.inf), extremes])
    x = np.stack([x, -x])
    assert_same_bits(Arithmetic(F).round(x), [[F(v) for v in row] for row in x.tolist()])


def plain_softmax(F, column):
    x = [F(value) for value in column]
    top = reduce(lambda a, b: a.maximum(b), x)
    terms = [(value - top).exp() for value in x]
    total = reduce(operator.add, terms)
    return [term / total for term in terms]


def assert_exp_is_right(F, arguments):
    """Returns how many were left to the exact reference."""
    x = np.array([[0.0] * len(arguments), arguments], dtype=float)
    arithmetic = Arithmetic(F)
    undecided = softmax.exponentiate(x, arithmetic.rule, NO_TALLY)
    decided = x[1] >= 0
    assert undecided == np.count_nonzero(~decided)
    assert_same_bits(x[1, decided], np.array([a.exp() for a in arguments], dtype=float)[decided])
    return undecided


@each([*SMALL, "float16", "bfloat16"])
def test_exp_is_right_on_every_argument_up_to_sixteen_bits(F):
    assert assert_exp_is_right(F, [x for x in F.values() if x <= 0]) == 0


@each(WIDE[2:-6])
def test_exp_is_right_on_samples_of_wider_formats(F):
    rng = np.random.default_rng(3)
    subnormal = rng.uniform(F.emin - F.p - 3, F.emin + 1, 500) * math.log(2)
    x = np.concatenate(
        [-(2.0 ** rng.uniform(-60, 11, 1500)), subnormal, -(2.0 ** np.arange(-70, 12))]
    )
    assert assert_exp_is_right(F, [F(-abs(value)) for value in x.tolist()]) <= 5


@each(["float32", "float64"])
def test_an_exponential_too_near_a_tie_is_settled_exactly(F):
    column = [0.0, -(2.0 ** (-F.p - 2))]
    assert assert_exp_is_right(F, [F(column[1])]) == 1
    assert_same_bits(
        Arithmetic(F).softmax(np.array([column]).T.copy())[:, 0], plain_softmax(F, column)
    )


@each(SMALL + WIDE)
def test_softmax_is_right_on_ordinary_and_extreme_columns(F):
    rng = np.random.default_rng(4)
    ordinary = Arithmetic(F).round(rng.normal(size=(9, 40)) * np.geomspace(0.01, 300, 40))
    extreme = rng.permutation(np.array(awkward(F, rng, 120), dtype=float)).reshape(3, 40)
    for x in (ordinary, extreme, np.zeros((70, 1)), np.full((2, 1), float(-F.infinity))):
        expected = [plain_softmax(F, column) for column in x.T.tolist()]
        assert_same_bits(Arithmetic(F).softmax(x.copy()).T, expected)


@pytest.mark.parametrize("record", REFERENCE["formats"], ids=lambda r: f"p{r['p']}q{r['q']}")
def test_the_kernels_reproduce_the_reference_records(record):
    F = FloatFormat(record["p"], record["q"])
    arithmetic = Arithmetic(F)

    def column(texts):
        return np.array([[float(F(text))] for text in texts])

    def total(terms):
        return arithmetic.product(np.ones((1, len(terms))), column(terms))

    held = [(x, y) for x, y in record["round"] if "n" in x or float(Fraction(x)) == Fraction(x)]
    exact = np.array([[float(x if "n" in x else Fraction(x))] for x, _ in held])
    assert_same_bits(arithmetic.round(exact), column(y for _, y in held))
    a, b, sums, differences, products = map(column, zip(*record["add_sub_mul"], strict=True))
    assert_same_bits(arithmetic.plus(a, b), sums)
    assert_same_bits(arithmetic.plus(a, -b), differences)
    assert_same_bits(arithmetic.product(a, b.reshape(1, -1)).diagonal(), products[:, 0])
    assert_exp_is_right(F, [F(x) for x, _ in record["exp"] if F(x) <= 0])
    for terms, result in record["sums"]:
        assert_same_bits(total(terms), column([result]))
    for x, y in record["softmax"]:
        assert_same_bits(arithmetic.softmax(column(x)), column(y))


@each(["float8_e4m3", "bfloat16", "float64"])
@pytest.mark.parametrize(("inputs", "n"), [(1, 1), (1, 300), (3, 129), (700, 7)])
def test_attention_in_pieces_is_the_product_of_the_whole_softmax(F, inputs, n):
    arithmetic = Arithmetic(F)
    K, Q, V = map(arithmetic.round, np.random.default_rng(5).normal(size=(3, 5, inputs * n)))
    expected = [
        arithmetic.product(V[:, s], arithmetic.softmax(arithmetic.product(K[:, s].T, Q[:, s])))
        for s in jit.cut(inputs * n, n)
    ]
    assert_same_bits(attention(F, K, Q, V, n), np.hstack(expected))


@each(["float8_e4m3", "float8_e5m2", "float8_e4m3fn", "float16", "bfloat16", "tf32", "float32"])
@pytest.mark.parametrize("scale", [1, 0.18])
def test_attention_in_one_pass_gives_the_bits_and_counts_of_its_operations(F, scale):
    own, rng, taken, attend = Arithmetic(F), np.random.default_rng(8), [], one_pass.attend

    def recorded(*arguments):
        taken.append(attend(*arguments))
        return taken[-1]

    narrow = [Arithmetic(FloatFormat.named(name)) for name in ("float16", "bfloat16")]
    sizes = [2.0**-66, 0.01, 0.3, 1, 2, 5, float(F.largest) ** 0.5 / 3, float(F.largest)]
    for tokens, size in itertools.product([own, *narrow] if F.p == 23 else [own], sizes):
        K, Q, V = (
            tokens.round(rng.normal(0, x, (14, 45))).reshape(2, 7, 45) for x in (size, size, 1)
        )
        steps = AttentionArithmetic(tokens, own, own, own, float(F(scale)))
        (out, expected), (counts, every) = np.empty((2, *V.shape)), np.zeros((2, 3, 2, 2, 45))
        with mock.patch.object(one_pass, "attend", recorded):
            steps.stacks(K, Q, V, out, counts[:, :1])
        steps.stacks(K, Q, V, expected, every)  # Counting underflows takes each operation alone.
        assert_same_bits(out.reshape(14, 45), expected.reshape(14, 45))
        assert np.array_equal(counts[:, 0], every[:, 0])
    assert taken[:4] == [True] * 4
    assert not taken[-1]


@each(["float8_e4m3", "float16", "bfloat16", "float32"])
def test_documents_side_by_side_attend_as_each_does_alone(F):
    own, lengths = Arithmetic(F), (37, 1, 9, 9, 2, 16, 7)
    steps = AttentionArithmetic(own, own, own, own, float(F(0.18)))
    K, Q, V = own.round(np.random.default_rng(9).normal(size=(45, 81))).reshape(3, 3, 5, 81)
    out, expected = np.empty((2, 3, 5, 81))
    assert steps.side_by_side(K, Q, V, out, lengths, 1)
    for ends in itertools.pairwise(itertools.accumulate(lengths, initial=0)):
        K1, Q1, V1, out1 = (X[..., slice(*ends)] for X in (K, Q, V, expected))
        steps.stacks(K1, Q1, V1, out1, np.zeros((3, 2, 3, Q1.shape[2])))
    assert_same_bits(out, expected)
    K[2, :, -1] = Q[2, :, -1] = float(F.largest)
    assert not steps.side_by_side(K, Q, V, out, lengths, 1)


@each(["float4_e2m1fn", "float8_e4m3fn", "float8_e5m2", "float16", "bfloat16", "tf32"])
def test_gelu_by_a_table_is_gelu(F):
    own, rng, half = Arithmetic(F), np.random.default_rng(10), F("1/2")
    values = awkward(F, rng, 150) + list(map(F, rng.normal(0, 2, 150).tolist()))
    values = [x for x in values if x.is_finite]
    x, constants = np.tile(np.array(values, float), (20, 1)), (float(half), float(half.sqrt()))
    with mock.patch.object(in_range, "look_up", wraps=in_range.look_up) as look_up:
        assert_same_bits(own.gelu_in_range(x, *constants), [list(map(gelu, values))] * 20)
        x[3, 4] = math.nan
        assert own.gelu_in_range(x, *constants) is None
    assert look_up.call_count == 2


@each(["float16", "float32", "p25q10", "p30q8", "float64", "float32_down"])
def test_erf_is_right_on_samples_and_seldom_left_undecided(F):
    rng = np.random.default_rng(7)
    x = np.concatenate([rng.uniform(-6.5, 6.5, 1200), 2.0 ** rng.uniform(-140, 3, 300)])
    x, out = Arithmetic(F).round(x[None]), np.empty((1, 1500))
    assert elementwise.erf(x, out, Arithmetic(F).rule) <= 2
    assert_same_bits(Arithmetic(F).erf(x), [list(map(Float.erf, map(F, x[0].tolist())))])


def test_a_product_is_right_in_any_layout_and_type_and_refuses_shapes_that_do_not_fit():
    arithmetic = Arithmetic(FloatFormat.named("float32"))
    for n in (2, 40):
        X = np.arange(n * n, dtype=float).reshape(n, n)
        for Y in (X.T, X[::-1, ::-1], X.astype(np.float32), np.broadcast_to(X[:, :1], (n, n))):
            assert_same_bits(arithmetic.product(np.eye(n), Y), Y)
            assert_same_bits(arithmetic.product(Y, np.eye(n)), Y)
            assert_same_bits(arithmetic.product(compressed(np.eye(n)), Y), Y)
            assert_same_bits(arithmetic.plus(Y, Y), 2 * Y)
    for wrong in (
        lambda: arithmetic.product(X, X[1:]),
        lambda: arithmetic.product(compressed(X), X[1:]),
        lambda: arithmetic.plus(X, X[1:]),
    ):
        with pytest.raises(ShapeError):
            wrong()


@pytest.mark.parametrize("kinds", [0, 1, 2])
def test_bits_and_counts_do_not_depend_on_the_number_of_threads(kinds, monkeypatch):
    monkeypatch.setattr(jit, "WORK_FOR_A_THREAD", 1)
    F = FloatFormat.named("float8_e4m3")
    arithmetic = Arithmetic(F)
    x = arithmetic.round(np.random.default_rng(6).normal(size=(45, 270)) * 2.5)

    def results(threads):
        tally = np.zeros((kinds, 270))
        return [
            arithmetic.product(x.T, x, tally, threads),
            arithmetic.product(compressed(np.triu(x.T)), x, tally, threads),
            arithmetic.softmax(x.copy(), tally, threads=threads),
            attention(F, x, x, x, 135, threads),
            tally,
        ]

    alone = results(1)
    assert alone[-1].any(axis=1).all()
    for threads in (2, 3, 7):
        for found, expected in zip(results(threads), alone, strict=True):
            assert found.tobytes() == expected.tobytes()
