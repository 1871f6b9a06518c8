"""The sparse evaluator against the definition of a transformer."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import ctx

import bowsim as bs
from bowsim import DOUBLES, RATIONALS, REALS, Dim, FloatFormat, One, fast, matrix, vector
from bowsim.attention.gates import Constant, Identity, Normalize, Ramp, Scale, SquaredNorm
from bowsim.fast.sparse import layers
from bowsim.fast.sparse.evaluator import Evaluator, encode_matrix
from bowsim.fast.sparse.pool import Pool
from bowsim.floats.network import column_softmax

named = FloatFormat.named
NARROW = ["p2q4", "float8_e4m3fn", "float8_e4m3fn_saturating", "float16", "bfloat16", "float32"]
WIDE = ["p26q8", "p30q4fn", "p40q5fn_saturating", "p50q10", "p51q8", "p52q8", "p52q3"]
FORMATS = [*NARROW, *WIDE, "float64"]
SOLVERS = {
    "ov": lambda n, l, numbers: bs.ov_solver(n, l, numbers),
    "min-ip": lambda n, l, numbers: bs.min_ip_solver(n, l, Fraction(1), numbers),
    "max-ip": lambda n, l, numbers: bs.max_ip_solver(n, l, Fraction(2), numbers),
    "lsd": lambda n, l, numbers: bs.lsd_solver(n, l, Fraction(2, 5), numbers),
    "msd": lambda n, l, numbers: bs.msd_solver(n, l, Fraction(7, 10), numbers),
}


def entries(rng, shape, scale=1.0, density=0.6):
    with np.errstate(over="ignore"):
        return rng.normal(size=shape) * scale * (rng.random(shape) < density)


def random_model(rng, numbers, n=4, d=3, scale=1.0, roots=True):
    """Every kind of layer, weights with several terms a column, and an output with no clamp."""

    def affine(a, b):
        bias = vector(entries(rng, b), numbers)
        return bs.Affine(matrix(entries(rng, (a, b)), numbers), bias)

    D = Dim(d)
    gate = SquaredNorm(D, numbers).then(Ramp(One(), numbers("1/4"), numbers("3/4")))
    first = Normalize(D, numbers) if roots else Identity(D, numbers)
    picked = bs.Select(D, numbers, bs.Vec(Dim(2), [d - 1, 0]))
    squares = bs.Kronecker(first, picked.then(bs.ReLU(Dim(2), numbers)))
    own = bs.AssumedContinuous(D, One(), numbers, lambda x: bs.Vec(One(), [x[0] * x[1] + 1]))
    rest = bs.Concatenate(Constant(D, vector([2], numbers)), bs.Maximum(D, numbers))
    phi1 = bs.Concatenate(
        bs.Concatenate(Scale(gate, squares), affine(d, 2)), bs.Concatenate(own, rest)
    )
    Q, K, V = (matrix(entries(rng, (2 * d + 5, m), scale, 0.25), numbers) for m in (5, 5, 2))
    return bs.Transformer(Dim(n), phi1, bs.Attention(Q, K, V), affine(2 * n, 1))


def attended(model, inputs, numbers, method):
    pool = Pool(numbers)
    stacked = np.stack([encode_matrix(pool, E) for E in inputs])
    return [pool.decode(row) for row in Evaluator(model).attend(pool, stacked, method)]


def defined(model, E):
    return bs.flatten(model.attention(model.phi1.lift(E))).to_list()


@pytest.fixture
def on_scalars(monkeypatch):
    monkeypatch.setattr("bowsim.fast.choice._PATIENCE", math.inf)


def test_every_layer_of_the_library_has_a_step():
    own = {c for c in bs.MLP.__subclasses__() if c.__module__.startswith("bowsim.attention")}
    assert own - set(layers._STEPS) == {bs.AssumedContinuous}


@pytest.mark.parametrize("method", ["kernel", "auto"])
@pytest.mark.parametrize("name", FORMATS)
def test_any_weights_give_the_bits_of_the_definition(name, method, on_scalars):
    F, rng = named(name), np.random.default_rng(1)
    finite = 0
    root = math.sqrt(F.largest)
    for weights, size in [(1, 1), (0.3, 1), (1, 2 * root), (root, 1), (math.sqrt(F.smallest), 1)]:
        model = random_model(rng, F, scale=weights)
        rows = entries(rng, (3, 3), size)
        inputs = [matrix(rows[rng.integers(3, size=4)], F) for _ in range(2)]
        assert attended(model, inputs, F, method) == [defined(model, E) for E in inputs]
        output = fast.evaluate(model, inputs[0], method=method)
        assert output == model(inputs[0])
        finite += output.is_finite
    assert finite


@pytest.mark.parametrize("method", ["kernel", "auto"])
@pytest.mark.parametrize("name", ["bfloat16", "p30q8"])
def test_zero_times_infinity_is_nan_wherever_a_zero_is_skipped(name, method, on_scalars):
    F, rng = named(name), np.random.default_rng(2)
    outcomes = set()
    for _ in range(60):
        X, Q, K, V = (
            matrix(rng.choice([0, 1, -1, -math.inf], shape, p=[0.45, 0.4, 0.1, 0.05]), F)
            for shape in [(2, 2), (2, 3), (2, 3), (2, 1)]
        )
        phi1, phi2 = Identity(Dim(2), F), bs.Maximum(Dim(2), F)
        model = bs.Transformer(Dim(2), phi1, bs.Attention(Q, K, V), phi2)
        assert attended(model, [X], F, method) == [defined(model, X)]
        outcomes.add(model(X).is_nan)
    assert outcomes == {False, True}


@pytest.mark.parametrize("name", WIDE)
def test_wide_products_are_not_rounded_twice(name):
    """Values a few steps from a power of two put float64's results on the format's midpoints."""
    F, rng = named(name), np.random.default_rng(3)
    exponents = [0, 0, 0, 1, -1, -F.p - 1, -F.p - 2, F.emin // 2, F.emin - 1, F.emax // 2, F.emax]
    steps = [0, 0, 1, -1, 3, -3, 2 ** (F.p // 2), -(2 ** (F.p // 2)), 2 ** (F.p - 1)]

    def near_powers(*shape):
        size = 2.0 ** rng.choice(exponents, shape) * (1 + rng.choice(steps, shape) * 2.0**-F.p)
        return matrix(size * rng.choice([1, 1, -1], shape), F)

    X, Y = near_powers(50, 2), near_powers(2, 70)
    assert fast.matmul(X, Y, method="kernel") == bs.matmul(X, Y)


@pytest.mark.parametrize("name", WIDE)
def test_wide_softmax_is_not_rounded_twice(name):
    F, rng = named(name), np.random.default_rng(4)
    scores = rng.normal(size=(4, 200)) * 2.0 ** rng.integers(-3, 8, 200)
    scores[:, :3] = [[0, -math.inf, math.nan]] + [[-math.inf] * 3] * 3
    Z = matrix(scores, F)
    assert fast.softmax(Z, method="kernel") == column_softmax(Z)


@pytest.mark.parametrize("numbers", [DOUBLES, named("p60q11"), named("p3q11"), RATIONALS])
def test_a_system_without_kernels_gives_the_value_of_the_definition(numbers):
    rng = np.random.default_rng(5)
    model = random_model(rng, numbers, scale=0.5, roots=numbers.rounds)
    E = matrix(rng.integers(-2, 3, (4, 3)), numbers)
    with bs.rational_exp():
        assert fast.evaluate(model, E) == model(E)


@pytest.mark.parametrize("roots", [False, True])
def test_on_reals_the_ball_is_small_and_holds_the_true_value(roots):
    rng = np.random.default_rng(6)
    for _ in range(4):
        model = random_model(rng, REALS, scale=0.5, roots=roots)
        E = matrix(entries(rng, (4, 3)), REALS)
        with ctx.workprec(64):
            low, high = fast.evaluate(model, E).bounds()
        with ctx.workprec(512):
            least, most = model(E).bounds()
        assert low <= least <= most <= high < low + Fraction(1, 10**12)


@pytest.mark.parametrize("problem", SOLVERS)
@pytest.mark.parametrize("name", ["float8_e4m3fn", "float16", "bfloat16", "p33q8", "float64"])
def test_exact_weights_round_to_the_solver_that_is_built_in_the_format(problem, name):
    F, rng = named(name), np.random.default_rng(7)
    exact, rounded = (SOLVERS[problem](Dim(3), Dim(4), numbers) for numbers in (RATIONALS, F))
    bases = [matrix(rng.random((3, 4)) < 0.6, F) for _ in range(2)]
    inputs = [bs.augment(rounded.sentinel, E) for E in bases]
    expected = [defined(rounded.transformer, X) for X in inputs]
    assert attended(exact.transformer, inputs, F, "kernel") == expected
    assert fast.answer(rounded, bases[0], method="kernel") == rounded.answer(bases[0])


def test_rows_in_several_blocks_and_threads_give_the_same_bits(monkeypatch):
    F, rng = named("p30q8"), np.random.default_rng(8)
    model = random_model(rng, F, n=140)
    E = matrix(entries(rng, (140, 3)), F)
    monkeypatch.setattr("bowsim.fast.sparse.evaluator._BLOCK_ENTRIES", 500)
    monkeypatch.setattr("bowsim.fast.jit.WORK_FOR_A_THREAD", 1)
    assert fast.evaluate(model, E, method="kernel", threads=2) == model(E)


def test_a_subclass_that_changes_attention_is_run_as_written():
    class Uniform(bs.Attention):
        def scores(self, X):
            return bs.mat(X.rows, X.rows, lambda i, j: X.numbers(0))

    F, rng = named("float32"), np.random.default_rng(9)
    plain, E = random_model(rng, F), matrix(entries(rng, (4, 3)), F)
    unit = Uniform(plain.attention.Q, plain.attention.K, plain.attention.V)
    model = bs.Transformer(plain.rows, plain.phi1, unit, plain.phi2)
    assert fast.evaluate(model, E) == model(E) != plain(E)


def test_a_wrong_argument_is_refused_as_the_definition_refuses_it():
    solver = bs.ov_solver(Dim(2), Dim(2), REALS)
    with pytest.raises(bs.ShapeError):
        fast.answer(solver, matrix([[1, 0]], REALS))
    with pytest.raises(bs.NumberSystemError):
        fast.answer(solver, matrix([[1, 0], [0, 1]]))
    with pytest.raises(bs.ArgumentError):
        fast.answer(solver, [[1, 0], [0, 1]])
    with pytest.raises(bs.ArgumentError, match="expected a Transformer"):
        fast.evaluate(solver, matrix([[1, 0], [0, 1]], REALS))
    with pytest.raises(bs.InputError, match="no kernels"):
        fast.answer(solver, matrix([[1, 0], [0, 1]], REALS), method="kernel")
