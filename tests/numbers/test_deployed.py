"""Sums, quantisers and tensor cores: known values, outside oracles, and kernels."""

import math
from fractions import Fraction

import gfloat
import gfloat.formats
import ml_dtypes
import numpy as np
import pytest

from bowsim import DOUBLES, BowsimError, FloatFormat, vector
from bowsim.fast.kernels.quantise import quantise_array
from bowsim.fast.kernels.tensor_cores import tensor_core_product
from bowsim.network import dot_products
from bowsim.network.quantise import QUANTISERS, quantiser
from bowsim.network.tensor_cores import GPUS, tensor_core, tensor_core_dot

named = FloatFormat.named
HALF, SINGLE = named("fp16"), named("fp32")


def test_each_order_of_summing_is_the_one_that_it_states():
    for a, b in np.random.default_rng(0).normal(size=(20, 2, 7)).astype(np.float16):
        x, y, t = tuple(map(HALF, a)), tuple(map(HALF, b)), a * b
        pairwise = ((t[0] + t[1]) + (t[2] + t[3])) + ((t[4] + t[5]) + t[6])
        blocked = (t[0] + t[1] + t[2]) + (t[3] + t[4] + t[5]) + t[6]
        assert dot_products.pairwise_dot(x, y, HALF) == pairwise
        assert dot_products.blocked_dot(x, y, HALF, 3) == blocked
        assert dot_products.wide_dot(x, y, SINGLE) == np.cumsum(a.astype("f4") * b)[-1]
        fused = HALF(0)
        for u, v in zip(x, y, strict=True):
            fused = HALF(u.fraction * v.fraction + fused.fraction)
        assert dot_products.fused_dot(x, y, HALF) == fused


def by_definition(name, X):
    values, scales = quantiser(name).apply(tuple(map(tuple, X.tolist())), DOUBLES)
    return np.array(values), np.array(scales)


def operands(n, d):
    draw = np.random.default_rng(1)
    X = draw.normal(size=(n, d)) * 2.0 ** draw.integers(-6, 6, (n, d))
    X[::2] = named("bf16").round_array(X[::2])  # Few bits make ties.
    return (X * 2.0 ** draw.integers(-12, 12, (n, 1))).astype(np.float32)


@pytest.mark.parametrize("name", [name for name in QUANTISERS if name[:2] == "mx" and "_" in name])
def test_mx_blocks_are_those_of_gfloat(name):
    X, info = operands(8, 32).astype(float), getattr(gfloat.formats, f"format_info_{name}")
    expected = [gfloat.quantize_block(info, row, gfloat.compute_scale_amax) for row in X]
    np.testing.assert_array_equal(by_definition(name, X)[0], expected)


def cast(x, dtype):
    top = float(ml_dtypes.finfo(dtype).max)
    return np.clip(x, -top, top).astype(dtype).astype(np.float32)


def test_scaled_fp8_and_nvfp4_are_their_recipes_in_ml_dtypes():
    X, e4m3 = operands(6, 16), ml_dtypes.float8_e4m3fn
    peaks = np.abs(X).max(1, keepdims=True)
    for name, scale in [("fp8", peaks / 448), ("fp8_tensor", peaks.max() / 448 + 0 * peaks)]:
        values, scales = by_definition(name, X)
        assert (values == cast(X / scale, e4m3)).all() and (scales == scale[:, 0]).all()
    scale = peaks.max() / (448 * 6)
    own = np.maximum(cast(peaks / (6 * scale), e4m3), 2.0**-6)
    values, scales = by_definition("nvfp4", X)
    assert (values == cast(X / (own * scale), ml_dtypes.float4_e2m1fn) * own).all()
    assert (scales == scale).all()


@pytest.mark.parametrize("name", sorted({q: name for name, q in QUANTISERS.items()}.values()))
def test_the_quantising_kernel_is_the_definition(name):
    X = operands(9, 37).astype(float)
    X[0, :3], X[5], X[6], X[8] = (np.inf, np.nan, -np.inf), 0, X[6] * 1e-42, X[8] * 1e290
    found = quantise_array(quantiser(name), X, [0, 5, 7])
    parts = [by_definition(name, part) for part in np.split(X, [5, 7])]
    for k in (0, 1):
        np.testing.assert_array_equal(found[k], np.concatenate([part[k] for part in parts]))


def dot(gpu, inputs, a, b, c, result=SINGLE):
    return tensor_core_dot(gpu, vector(a, named(inputs)), vector(b, named(inputs)), result(c))


@pytest.mark.parametrize(("gpu", "bits"), list(zip(GPUS, (23, 24, 24, 25, 25), strict=True)))
def test_a_term_is_cut_toward_zero_below_the_largest(gpu, bits):
    for sign in (1, -1):
        kept = dot(gpu, "fp16", [1, sign * 1.5 * 2**-12], [1, 2.0 ** (12 - bits)], -1)
        assert kept == sign * 2.0**-bits
    # 1.5 · 1.5 is aligned at exponent 0, though it is over 2.
    assert dot(gpu, "fp16", [1.5, 1.5, 2**-12], [1.5, -1.5, 2.0 ** (12 - bits)], 0) == 2.0**-bits


def test_blocks_results_and_special_values():
    a = [1, 0, 0, -1, 2**-14]
    assert [dot(gpu, "fp16", a, map(abs, a), 0) for gpu in ("v100", "a100")] == [2**-28, 0]
    assert dot("h100", "fp16", [1], [3 * 2**-24], 1) == 1 + 2**-23
    assert dot("h100", "fp16", [1], [3 * 2**-11], 1, HALF) == 1 + 2**-9
    assert [dot(gpu, "fp8", [2**-7], [2**-7], 1) for gpu in ("h100", "b200")] == [1, 1 + 2**-14]
    assert dot("a100", "fp32", [1 + 2**-10 - 2**-23], [1], 0) == 1
    assert dot("a100", "bf16", [2.0**-133], [2.0**-16], 0) == Fraction(1, 2**149)
    assert dot("a100", "bf16", [2.0**127], [-2], 0) == -math.inf
    assert dot("a100", "fp16", [60000, 60000], [2, -2], 0, HALF) == 0
    assert dot("a100", "fp16", [math.inf, 60000], [2**-24, -60000], 0, HALF) == math.inf
    for a, c in [([math.inf], -math.inf), ([math.nan], 0), ([math.inf, -math.inf], 0)]:
        assert dot("b200", "fp16", a, [1] * len(a), c).is_nan
    assert dot("b200", "fp16", [math.inf], [0], 0).is_nan
    assert tensor_core_dot("ada", [named("e4m3")(448)], [named("e5m2")(512)], SINGLE(0)) == 229376


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("v100", "bf16", [1], [1], 0), "v100 take float16, not bfloat16"),
        (("v100", "float32", [1], [1], 0), "v100 take float16, not float32"),
        (("h100", "bf16", [1], [1], 0, HALF), "sums bfloat16 in float32, not float16"),
        (("t4", "fp16", [1], [1], 0), "unknown GPU"),
        (("h100", "fp16", [1], [1, 2], 0), "equal lengths"),
        (("h100", "fp16", [1], [1], 0, float), "c must be in one float format"),
    ],
)
def test_what_no_gpu_does_is_refused(arguments, message):
    with pytest.raises(BowsimError, match=message):
        dot(*arguments)


@pytest.mark.parametrize(
    "unit",
    [
        *[(gpu, "fp16", result) for gpu in ("v100", "a100", "h100") for result in ("fp16", "fp32")],
        *[(gpu, inputs, "fp32") for gpu in ("ada", "b200") for inputs in ("bf16", "fp32", "e5m2")],
        ("h100", "fp8", "fp32"),
        ("h100", "fp8", "fp16"),
    ],
    ids="-".join,
)
def test_the_tensor_core_kernel_is_the_definition(unit):
    core, F, result, draw = (
        tensor_core(*unit),
        named(unit[1]),
        named(unit[2]),
        np.random.default_rng(2),
    )
    sizes = 2.0 ** np.array([0, 0, F.emin - 2, F.emin // 2 - 4, F.emax // 2, -3])[:, None]
    left, right = F.round_array(draw.normal(size=(2, 6, 37)) * sizes)
    left[1, 3:30], left[5, 7], right[5, 35] = 0, float(F.infinity), math.nan
    addend = result.round_array(draw.normal(size=(6, 6)) * sizes * sizes.T)
    expected = [
        [float(core.dot(tuple(a), tuple(b), result(c))) for b, c in zip(right, row, strict=True)]
        for a, row in zip(left, addend, strict=True)
    ]
    found = tensor_core_product(core, left, np.tile(right.T, 25), np.tile(addend, 25))
    np.testing.assert_array_equal(found, np.tile(expected, 25))


def test_stacks_threads_and_float32_arrays_change_no_bit():
    core, (left, right) = tensor_core("h100", "tf32"), operands(400, 100).reshape(2, 2, 100, 100)
    alone = [
        tensor_core_product(core, a.astype(float), b, threads=1)
        for a, b in zip(left, right, strict=True)
    ]
    np.testing.assert_array_equal(tensor_core_product(core, left, right, threads=3), alone)
