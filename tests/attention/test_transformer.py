import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

import bowsim as bs
from bowsim import floats, testing

TWO = bs.Dim(2)
F = bs.FloatFormat(2, 4)


def model(numbers, rows=TWO):
    W = bs.matrix([[1, 0], [0, 2]], numbers)
    readout = bs.Maximum(bs.Prod(rows, TWO), numbers)
    return bs.Transformer(rows, bs.ReLU(TWO, numbers), bs.Attention(W, W, W), readout)


@given(testing.arguments(bs.Attention.__call__, owner=bs.Attention, max_size=3))
def test_attention_is_the_formula(case):
    unit = case["self"]
    X, Q, K, V = (np.clip(M.to_numpy(), -3, 3) for M in (case["X"], unit.Q, unit.K, unit.V))
    scores = X @ Q @ K.T @ X.T
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    found = bs.Attention(*(bs.matrix(M, bs.DOUBLES) for M in (Q, K, V)))(bs.matrix(X, bs.DOUBLES))
    assert np.allclose(found, weights / weights.sum(axis=1, keepdims=True) @ X @ V)


def test_one_transformer_runs_in_every_number_system():
    def value(numbers):
        return model(numbers)(bs.matrix([[1, 0], [0, 1]], numbers))

    true = 2 * math.exp(4) / (1 + math.exp(4))
    low, high = value(bs.REALS).bounds()
    assert true - 1e-12 < low < high < true + 1e-12
    assert value(bs.DOUBLES) == pytest.approx(true)
    assert value(F) == 2
    with bs.rational_exp():
        assert value(bs.RATIONALS) == Fraction(32, 17)
    with pytest.raises(bs.NumberSystemError, match="REALS"):
        value(bs.RATIONALS)


def test_softmax_in_float64_does_not_overflow():
    scores = bs.matrix([[1000, 1000], [-1000, 1e308]], bs.DOUBLES)
    assert bs.row_softmax(scores).to_list() == [[0.5, 0.5], [0, 1]]


def test_a_feed_forward_layer_rounds_each_step():
    W1, W2 = bs.matrix([[1], [1], [1]], F), bs.matrix([[8, 1, 1]], F)
    layer = floats.FeedForward(W1, bs.zeros(W1.rows, F), W2, bs.zeros(W2.rows, F))
    assert layer.apply(bs.matrix([[1, -1]], F)) == bs.matrix([[8, -1]], F)  # exactly, 11 and −1


def test_an_arbitrary_function_comes_in_only_where_its_continuity_is_assumed():
    with pytest.raises(bs.ArgumentError, match="nothing shows that Step is continuous"):

        class Step(bs.MLP): ...

    inner = model(bs.DOUBLES)
    with pytest.raises(bs.ArgumentError, match="phi1"):
        bs.Transformer(TWO, lambda x: x, inner.attention, inner.phi2)
    door = bs.AssumedContinuous(TWO, TWO, bs.DOUBLES, lambda x: x)
    E = bs.matrix([[1, 0], [0, 1]], bs.DOUBLES)
    assert bs.Transformer(TWO, door, inner.attention, inner.phi2)(E) == inner(E)


def test_the_sentinel_is_the_last_row_and_in_no_admissible_pair():
    lifted = bs.SentinelAugmentation(bs.matrix([[1, 0], [0, 1]]), bs.vector([5, 5]))
    assert lifted.matrix().to_list() == [[1, 0], [0, 1], [5, 5]]
    pairs = [(i, j) for i in range(3) for j in range(3) if lifted.is_admissible(i, j)]
    assert pairs == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert not bs.lifted_witness(TWO, lambda i, j: True, 0, 2)
    assert lifted.lifted_valid(bs.ov(TWO, TWO, bs.RATIONALS))  # though the sentinel is not binary


def test_a_sentinel_transformer_refuses_a_matrix_without_its_sentinel():
    sentinel = bs.SentinelTransformer(bs.zeros(TWO, bs.DOUBLES), model(bs.DOUBLES, bs.Succ(TWO)))
    with pytest.raises(bs.ShapeError):
        sentinel(bs.matrix([[1, 0], [0, 1]], bs.DOUBLES))
    with pytest.raises(bs.ContractError, match="SentinelRow fails at row 2"):
        sentinel(bs.matrix([[1, 0], [0, 1], [1, 1]], bs.DOUBLES))


@pytest.mark.parametrize(
    ("rows", "output", "accepts", "rejects"),
    [
        ([[1, 0], [0, 1]], 1, True, True),
        ([[1, 0], [0, 1]], 0, False, True),
        ([[1, 0], [1, 0]], 1, True, False),
        ([[1, 0], [1, 0]], Fraction(1, 2), True, False),
        ([[2, 0], [0, 1]], 7, True, True),
    ],
)
def test_the_two_implications_of_solving_are_independent(rows, output, accepts, rejects):
    case = bs.ov(TWO, TWO, bs.RATIONALS), bs.matrix(rows), Fraction(output)
    assert (bs.accepts_if_yes(*case), bs.rejects_if_no(*case)) == (accepts, rejects)


@pytest.mark.parametrize("constant", [0, 1])
def test_a_constant_transformer_solves_nothing(constant):
    inner = model(bs.REALS)
    fixed = bs.Constant(inner.phi2.inputs, bs.vector([constant], bs.REALS, dim=bs.One()))

    @bs.claim(export=False)
    def solves_ov() -> bs.Statement:
        TF = bs.Transformer(TWO, inner.phi1, inner.attention, fixed)
        return bs.solves(TF, bs.ov(TWO, TWO, bs.REALS))

    assert testing.check(solves_ov).outcome == "refuted"
