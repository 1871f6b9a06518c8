"""Each layer's kernel against its definition, and the paper's transformer as a stack."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest

from bowsim import DOUBLES, RATIONALS, Dim, FloatFormat, Vec, fast, matrix, rational_exp, vec
from bowsim import network as nn
from bowsim.algebra.matrices import transpose
from bowsim.core.definition import definition
from bowsim.fast import jit, layers
from bowsim.fast.watch import Watch
from bowsim.floats import convert_model
from bowsim.variables import A, S
from support.networks import random_matrix, random_model, tiny_encoder

named = FloatFormat.named
PRECISIONS = [
    nn.Precision("float32"),
    nn.Precision("float64", sums="fused"),
    nn.Precision("float16", sums="pairwise"),
    nn.Precision("bfloat16", accumulate="float32", softmax="float16", norm="float64"),
    nn.Precision("bfloat16", sums="fused", activation="float8_e5m2"),
    nn.Precision("float8_e4m3fn", sums="blocked3"),
    nn.Precision("float8_e5m2_saturating", accumulate="p30q8"),
    nn.Precision("p4q3_toward_zero"),
    nn.Precision("float16", accumulate="v100"),
    nn.Precision("bfloat16", operands="fp8_tensor", accumulate="h100"),
    nn.Precision("float16", operands="mxfp4"),
]


def every_layer(precision, rng):
    F, d = precision.format, Dim(6)

    def row():
        return random_matrix(rng, F, 1, d.size)[0]

    def linear():
        return precision.linear(random_matrix(rng, F, d.size, d.size), row())

    def attention(*mask):
        return precision.attention(2, linear(), linear(), linear(), nn.Mask(*mask))

    return [
        nn.Named("both", nn.stacked(linear(), nn.Rectifier(d, F))),
        nn.Residual(nn.Parallel(Vec(Dim(3), [linear(), linear(), attention()]))),
        attention(True),
        attention(False, (0, 2, 9)),
        attention(True, (1,)),
        precision.layer_norm(row(), row(), "1e-5"),
        precision.gelu(d),
        nn.UnitLength(d, F, precision.norm("1e-3")),
        nn.MeanPooling(d, F, precision.norm),
        nn.MaxPooling(d, F),
        nn.FirstToken(d, F),
    ]


def classes_in(layer):
    parts = [x for own in vars(layer).values() for x in (own if isinstance(own, Vec) else [own])]
    return {type(layer)}.union(*(classes_in(x) for x in parts if isinstance(x, nn.Layer)))


def test_every_kernel_is_compared_with_its_definition():
    rng = np.random.default_rng(0)
    made = [layer for precision in PRECISIONS for layer in every_layer(precision, rng)]
    assert set().union(*map(classes_in, made)) == set(layers.KERNELS)


@pytest.mark.parametrize("precision", PRECISIONS, ids=str)
def test_a_kernel_gives_the_bits_and_the_counts_of_its_definition(precision, monkeypatch):
    F, rng = precision.format, np.random.default_rng(1)
    counts = not (precision.gpu or precision.operands)  # Their inner steps have no format.
    inputs = [random_matrix(rng, F, 6, 4, scale) for scale in (1, math.sqrt(F.largest))]
    for layer in every_layer(precision, rng):
        expected = [fast.run(layer, X, count=counts, method="definition") for X in inputs]
        assert tuple(transpose(expected[0].output)) == layer.apply(tuple(transpose(inputs[0])))
        with monkeypatch.context() as patch:
            patch.setattr(layers, "by_definition", None)  # No kernel may decline.
            assert [fast.run(layer, X, count=counts, method="kernel") for X in inputs] == expected
            outputs = fast.forward_many(layer, inputs, method="kernel")
        assert outputs == [done.output for done in expected]


@pytest.mark.parametrize("precision", [PRECISIONS[k] for k in (0, 1, 3, 5, 9)], ids=str)
def test_an_encoder_gives_one_document_the_same_bits_alone_in_a_batch_and_on_threads(
    precision, monkeypatch
):
    encoder, rng = tiny_encoder(precision, d=8), np.random.default_rng(2)
    ids = [rng.integers(7, size=n).tolist() for n in (3, 3, 1, 5, *[8] * 30)]

    def by_kernels(documents, threads):
        watch = Watch(tuple(map(len, documents)), 1, threads)
        X = layers.step_of(encoder.layers).run(
            layers.embedded(encoder.embedding, documents, watch), watch
        )
        return X.T, [(layer, operation, tally.sum()) for layer, operation, tally in watch.log]

    together, counts = by_kernels(ids, 1)
    for k in (0, 2, 3, 33):
        np.testing.assert_array_equal(together[k], encoder.apply(tuple(ids[k])).to_numpy())
        np.testing.assert_array_equal(together[k], by_kernels([ids[k]], 1)[0][0])
    monkeypatch.setattr(jit, "WORK_FOR_A_THREAD", 1)
    np.testing.assert_equal(by_kernels(ids, 3), (together, counts))


@pytest.mark.parametrize("numbers", [RATIONALS, DOUBLES, named("p2q4"), named("float16")], ids=repr)
def test_the_papers_transformer_as_a_stack_gives_the_same_bits(numbers):
    rng = np.random.default_rng(3)
    model = convert_model(random_model(rng, named("p2q4"), d=3, m=2, r=3, blocks=1), numbers)
    for X in (matrix([[1, -2, 3], [0, "1/2", 1]], numbers), matrix([[96], [-160]], numbers)):
        with rational_exp():
            assert nn.as_stack(model).apply(tuple(transpose(X))) == tuple(transpose(model.apply(X)))


@definition
@dataclass(frozen=True)
class Squared(nn.Layer[A, A, S]):
    scale: Vec[A, S]

    def apply(self, tokens: nn.Tokens[A, S]) -> nn.Tokens[A, S]:
        return tuple(vec(x.dim, lambda i, x=x: x[i] * x[i] * self.scale[i]) for x in tokens)


def test_a_layer_with_no_kernel_runs_and_is_counted_among_those_that_have_one():
    F = named("float8_e4m3")
    scale = matrix([[1, "1/64"]], F)[0]
    layer = nn.stacked(nn.Rectifier(scale.dim, F), nn.Residual(Squared(scale)))
    X = matrix([[20, -1, 3], ["1/8", 2, 4]], F)
    done = fast.run(layer, X, count=True, method="kernel")
    assert done == fast.run(layer, X, count=True, method="definition")
    assert done.output == matrix([["inf", 0, 12], ["1/8", 2, 4]], F)
    assert [(x.name, x.overflows, x.underflows) for x in done.layers] == [
        ("Rectifier", 0, 0),
        ("Residual", 1, 1),
    ]


def test_the_layers_compute_what_their_names_say():
    precision, d = nn.Precision("float64"), Dim(4)
    F, X = precision.format, np.random.default_rng(4).normal(size=(4, 5))
    ones, zeros = matrix([[1] * 4, [0] * 4], F)
    same = precision.linear(matrix(np.eye(4), F), zeros)
    scores = np.exp(X[:2].T @ X[:2] / math.sqrt(2)) * np.tri(5).T * [[1], [1], [0], [1], [1]]
    for layer, expected in [
        (
            precision.layer_norm(ones, zeros, Fraction(1, 8)),
            (X - X.mean(0)) / (X.var(0) + 1 / 8) ** 0.5,
        ),
        (precision.gelu(d), X / 2 * (1 + np.vectorize(math.erf)(X / math.sqrt(2)))),
        (nn.UnitLength(d, F, F(0)), X / np.linalg.norm(X, axis=0)),
        (nn.MeanPooling(d, F, F), X.mean(1, keepdims=True)),
        (nn.MaxPooling(d, F), X.max(1, keepdims=True)),
        (nn.FirstToken(d, F), X[:, :1]),
        (
            precision.attention(2, same, same, same, nn.Mask(True, (2,))),
            X[:2] @ scores / scores.sum(0),
        ),
    ]:
        found = fast.forward(layer, X, method="definition")
        np.testing.assert_allclose(found[: len(expected)], expected, rtol=1e-12)


@pytest.mark.parametrize("precision", PRECISIONS, ids=str)
def test_projections_that_are_joined_give_the_bits_of_each_alone(precision, monkeypatch):
    rng, F = np.random.default_rng(12), precision.format

    def linear():
        return precision.linear(random_matrix(rng, F, 6, 4), random_matrix(rng, F, 1, 6)[0])

    X, other = random_matrix(rng, F, 4, 9), linear()
    for value in (other, nn.Named("value", other)):
        layer = precision.attention(2, linear(), linear(), value, nn.Mask())
        outputs = []
        for least in (math.inf, 0):
            monkeypatch.setattr(layers, "_LEAST_JOINED", least)
            outputs.append(fast.forward(layer, X, method="kernel").to_numpy())
        assert np.array_equal(*outputs, equal_nan=True)
