"""The public fast functions against the definitions that they refine."""

import gc
import json
import math
import os
import platform
import subprocess
import sys
import tracemalloc
import weakref
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bowsim import (
    DOUBLES,
    RATIONALS,
    ArgumentError,
    Dim,
    FloatFormat,
    InputError,
    NumberSystemError,
    ShapeError,
    Vec,
    fast,
    matrix,
    ov_solver,
    sparse,
    vector,
)
from bowsim.fast import passes
from bowsim.fast.choice import REFINEMENTS
from bowsim.files.model import parse_model
from bowsim.floats import Block, FeedForward, FloatTransformer, Head, SelfAttention
from support.networks import random_matrix, random_model

REFERENCE = json.loads((Path(__file__).parents[1] / "reference/floats.json").read_text())
named = FloatFormat.named
E4M3 = named("float8_e4m3")
FORMATS = ["p2q4", "p4q2fn", "float8_e5m2", "float8_e4m3fn", "float8_e4m3fn_saturating"]
FORMATS += ["float16", "bfloat16", "tf32", "float32", "p25q10", "float64"]
FORMATS += ["p30q8", "float16_toward_zero", "float6_e3m2fn"]


def scales(F):
    """Sizes of input that are ordinary, that underflow, and that overflow."""
    return 1.0, float(F.smallest) * 4, math.sqrt(F.largest), float(F.largest) / 8


@pytest.mark.parametrize("name", FORMATS)
def test_every_fast_function_gives_the_bits_of_the_definition_that_it_refines(name):
    F, rng = named(name), np.random.default_rng(0)
    model = random_model(rng, F)
    for scale in scales(F):
        X, Y = random_matrix(rng, F, 2, 5, scale), random_matrix(rng, F, 5, 3, scale)
        solver, E = ov_solver(Dim(2), Dim(5), F), random_matrix(rng, F, 3, 5, scale)
        found = {
            fast.answer: ((solver, X), fast.answer(solver, X, method="kernel")),
            fast.evaluate: (
                (solver.transformer, E),
                fast.evaluate(solver.transformer, E, method="kernel"),
            ),
            fast.matmul: ((X, Y), fast.matmul(X, Y, method="kernel")),
            fast.matadd: ((Y, Y), fast.matadd(Y, Y, method="kernel")),
            fast.softmax: ((Y,), fast.softmax(Y, method="kernel")),
            fast.forward: ((model, X), fast.forward(model, X, method="kernel")),
            fast.forward_many: ((model, X), fast.forward_many(model, [X], method="kernel")[0]),
            fast.run: ((model, X), fast.run(model, X, method="kernel").output),
        }
        assert set(found) == {f for f in REFINEMENTS if f.__name__ in fast.__all__}
        for function, (arguments, result) in found.items():
            assert result == REFINEMENTS[function](*arguments), function.__name__


@pytest.mark.parametrize("method", ["kernel", "definition"])
@pytest.mark.parametrize("record", REFERENCE["forward"], ids=lambda r: f"{r['name']}-p{r['p']}")
def test_the_reference_passes_and_their_traces_are_reproduced(record, method):
    F = FloatFormat(record["p"], record["q"])
    model = parse_model({"version": 1, "format": F.name, **record["model"]})
    for case in record["cases"][: None if method == "kernel" else 1]:
        done = fast.run(model, matrix(case["X"], F), method=method)
        assert done.output == matrix(case["Y"], F)
        if "trace" in case:
            assert [layer.stream for layer in done.layers[:-1]] == [
                matrix(stream, F) for stream in case["trace"]
            ]


@pytest.mark.parametrize("name", ["float8_e4m3", "bfloat16", "float32"])
def test_a_model_large_enough_for_tiles_agrees_with_the_definition(name):
    F, rng = named(name), np.random.default_rng(1)
    model = random_model(rng, F, d=13, m=9, r=14, heads=1, blocks=1, scale=0.3)
    X = random_matrix(rng, F, 2, 37)
    expected = model.apply(X)
    assert np.isfinite(expected.to_numpy()).all()
    assert fast.forward(model, X, method="kernel") == expected


WIDER = [(name, None) for name in FORMATS]
WIDER += [("float8_e4m3", "float16"), ("float8_e4m3fn_saturating", "float32")]
WIDER += [("float8_e4m3fn", "p5q4fn_saturating"), ("p2q4", "p3q4"), ("float32", "float64")]
WIDER += [("bfloat16", "p30q8"), ("float16", "float32_down")]


@pytest.mark.parametrize(("name", "wide"), WIDER)
def test_traces_and_counts_agree_with_the_plain_reference(name, wide):
    F, wide, rng = named(name), wide and named(wide), np.random.default_rng(2)
    model = random_model(rng, F, blocks=1, scale=0.7)
    layers = []
    for scale in (*scales(F), 20.0):
        X = random_matrix(rng, F, 2, 4, scale)
        expected = fast.run(model, X, accumulate=wide, count=True, method="definition")
        assert fast.run(model, X, accumulate=wide, count=True, method="kernel") == expected
        for method in ("kernel", "definition"):
            assert fast.forward(model, X, accumulate=wide, method=method) == expected.output
        layers += expected.layers
    assert any(layer.overflows for layer in layers)
    assert any(layer.underflows for layer in layers)


def test_sparse_weights_give_the_same_streams_and_counts_among_infinities():
    rng = np.random.default_rng(3)
    model = random_model(rng, E4M3, d=20, m=12, r=30, heads=1, blocks=1, scale=4, density=0.05)
    model = replace(model, W_in=random_matrix(rng, E4M3, 20, 2))
    X = matrix([[1, 30, 100, 3], [2, -20, 90, 0]], E4M3)
    expected = fast.run(model, X, count=True, method="definition")
    assert fast.run(model, X, count=True, method="kernel") == expected
    assert expected.layers[1].overflows


def test_a_huge_sparse_matrix_is_never_made_dense():
    n = Dim(200_000)
    W = sparse(n, n, E4M3, {(5, 7): 3, (5, 199_999): -1, (9, 0): math.inf})
    product = fast.matmul(W, matrix(np.full((n.size, 1), 2.0), E4M3))
    assert [(i, float(x)) for i, _, x in product.nonzeros()] == [(5, 4), (9, math.inf)]


@pytest.mark.parametrize("method", ["kernel", "definition"])
def test_counts_are_those_of_a_hand_calculation(method):
    F = named("float8_e4m3fn_saturating")
    W_in = matrix([[2], ["1/256"], [1]], F)
    model = FloatTransformer(
        W_in, vector([0, 0, 64], F), (), matrix([[0, 1, 0]], F), vector([0], F)
    )
    # 2·448 and 448 + 64 overflow; 1·448 is the largest value and does not; 1/256 · 1/8 underflows.
    embedding, output = fast.run(model, matrix([[448, "1/8"]], F), count=True, method=method).layers
    assert (embedding.name, embedding.overflows, embedding.underflows) == ("embedding", 2, 1)
    assert (output.name, output.overflows, output.underflows) == ("output", 0, 0)


@pytest.mark.parametrize("method", ["kernel", "definition"])
def test_a_wider_accumulator_keeps_a_sum_from_stalling(method):
    row, column = matrix([[1] * 20], E4M3), matrix([[1]] * 20, E4M3)
    zeros, wide = matrix([[0]] * 32, E4M3), named("float32")
    assert fast.matmul(row, column, method=method)[0, 0] == 16
    assert fast.matmul(row, column, accumulate=wide, method=method)[0, 0] == 20
    assert fast.softmax(zeros, method=method)[0, 0] == 1 / 16
    assert fast.softmax(zeros, accumulate=wide, method=method)[0, 0] == 1 / 32


def test_inputs_of_mixed_lengths_come_back_in_order_however_they_are_batched(monkeypatch):
    monkeypatch.setattr(passes, "_ENTRIES", 40)
    rng = np.random.default_rng(4)
    model = random_model(rng, E4M3, blocks=1)
    inputs = [random_matrix(rng, E4M3, 2, n) for n in (3, 1, 3, 3, 9, 1, 3, 3)]
    inputs.append(matrix([[1, math.inf, 1], [0, 0, 0]], E4M3))
    assert fast.forward_many(model, iter(inputs), method="kernel") == list(map(model.apply, inputs))
    assert fast.forward_many(model, [], method="kernel") == []


@pytest.mark.parametrize(
    ("name", "tokens"), [("p2q4", [1, 2]), ("p2q4", [1, math.inf]), ("p4q2fn", [1] * 9)]
)
def test_a_head_of_zeros_is_skipped_only_where_it_does_nothing(name, tokens):
    F = named(name)
    zero, one, b = matrix([[0]], F), matrix([[1]], F), vector([0], F)
    heads = Vec(Dim(1), [Head(zero, zero, zero, zero)])
    block = Block(SelfAttention(heads), FeedForward(zero, b, zero, b))
    model, X = FloatTransformer(one, b, (block, block), one, b), matrix([tokens], F)
    assert fast.run(model, X, method="kernel") == fast.run(model, X, method="definition")


def test_the_memory_of_a_pass_grows_with_n_and_not_with_its_square():
    rng = np.random.default_rng(5)
    model = random_model(rng, E4M3, heads=1, blocks=1)

    def peak(X):
        tracemalloc.start()
        fast.forward(model, X, method="kernel", threads=1)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    # One pass may also pay for a cache, another thread, or a table of the interpreter that grows.
    short, long = (random_matrix(rng, E4M3, 2, n) for n in (256, 2560))
    for X in (short, long):
        fast.forward(model, X, method="kernel", threads=1)
    assert min(map(peak, [long] * 4)) < 12 * min(map(peak, [short] * 4))


def test_converted_weights_are_released_with_their_model():
    rng = np.random.default_rng(6)
    model = random_model(rng, E4M3)
    fast.forward(model, random_matrix(rng, E4M3, 2, 2), method="kernel")
    step = weakref.ref(model._layers[None][1][1]._step)
    del model
    gc.collect()
    assert step() is None


@pytest.mark.parametrize("numbers", [RATIONALS, DOUBLES, *map(named, ["p53q8", "p3q11", "p3q1"])])
def test_a_system_without_kernels_falls_back_to_the_definition(numbers):
    X = matrix([["1/3", "1/7"], [1, "-1/5"]], numbers)
    assert fast.matmul(X, X) == REFINEMENTS[fast.matmul](X, X)
    with pytest.raises(InputError, match=f"{numbers.name} has no kernels"):
        fast.matmul(X, X, method="kernel")


def test_bad_arguments_are_refused_by_name():
    model = random_model(np.random.default_rng(7), E4M3)
    X, tall = matrix([[1, 2], [3, 4]], E4M3), matrix([[1], [2], [3]], E4M3)
    for error, words, call in [
        (ShapeError, "", lambda: fast.matmul(X, tall, method="kernel")),
        (ShapeError, "", lambda: fast.forward(model, tall, method="kernel")),
        (NumberSystemError, "float16", lambda: fast.matmul(X, X.to(named("float16")))),
        (NumberSystemError, "float16", lambda: fast.run(model, X.to(named("float16")))),
        (ArgumentError, "", lambda: fast.softmax([[1.0]])),
        (ArgumentError, "FloatTransformer", lambda: fast.forward(X, X)),
        (ArgumentError, "accumulate", lambda: fast.matmul(X, X, accumulate=32)),
        (InputError, "fewer mantissa", lambda: fast.matmul(X, X, accumulate=named("p2q5"))),
        (InputError, "smaller range", lambda: fast.matmul(X, X, accumulate=named("p9q3"))),
        (InputError, "no infinities", lambda: fast.matmul(X, X, accumulate=named("p9q5fn"))),
        (InputError, "threads", lambda: fast.softmax(X, threads=0)),
        (InputError, "method", lambda: fast.softmax(X, method="fast")),
        (NumberSystemError, "format", lambda: fast.softmax(X.to(DOUBLES), accumulate=E4M3)),
    ]:
        with pytest.raises(error, match=words or None):
            call()


def python(script, **environment):
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_numba_is_loaded_for_large_jobs_only():
    script = """
import sys, numpy
from bowsim import FloatFormat, fast, matrix
for n in (4, 64):
    X = matrix(numpy.ones((n, n)), FloatFormat(3, 4))
    print(fast.matmul(X, X)[0, 0], "numba" in sys.modules)
"""
    assert python(script).split() == ["4", "False", "16", "True"]


def test_a_processor_without_wide_vectors_or_fused_multiplication_gives_the_same_bits(tmp_path):
    script = """
import hashlib, numpy
from bowsim import FloatFormat, fast, matrix
X = matrix(numpy.random.default_rng(0).normal(size=(45, 45)), FloatFormat(3, 4))
Y = fast.softmax(fast.matmul(X, X, method="kernel"), method="kernel")
print(hashlib.sha256(Y.to_numpy().tobytes()).hexdigest())
"""
    plain = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    assert python(script, **plain) == python(script)
    assert list(tmp_path.rglob("*.nbc"))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_threads_still_work_in_a_forked_process():
    script = """
import os, numpy
from bowsim import FloatFormat, fast, matrix
X = matrix(numpy.ones((200, 200)), FloatFormat(7, 8))
fast.matmul(X, X, threads=2)
if os.fork():
    os.wait()
else:
    print(set(fast.matmul(X, X, threads=2).to_numpy().ravel().tolist()))
"""
    assert python(script) == "{200.0}\n"


@pytest.mark.skipif(
    (platform.machine(), platform.libc_ver()[0]) != ("x86_64", "glibc"),
    reason="sets MXCSR by glibc",
)
def test_subnormals_survive_a_processor_that_is_set_to_flush_them():
    script = """
import ctypes, sys, numpy
from bowsim import FloatFormat, fast, matrix
X = matrix(numpy.full((32, 32), 2.0**-66), FloatFormat(7, 8))
libm, state = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
libm.fegetenv(state)
state[7] |= 0x8040
libm.fesetenv(state)
print(sys.float_info.min / 2, fast.matmul(X, X, method="kernel")[0, 0] == 2.0**-127)
"""
    assert python(script).split() == ["0.0", "True"]
