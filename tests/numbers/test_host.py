"""Nothing of the host shows in a result: its exceptions, its libraries' numbers, or its state."""

import ctypes
import ctypes.util
import math
import platform
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import product
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from flint import ctx

import bowsim as bs
from bowsim.algebra.vectors import norm
from bowsim.attention.softmax import softmax
from bowsim.core.exact import flushes_subnormals
from bowsim.similarity.cosine import cosine, cosine_squared

named = bs.FloatFormat.named


@pytest.mark.parametrize(
    ("name", "entry", "length"),
    [
        *[("fp16", x, n) for x, n in [(1, 256), (60000, 3), (1e-7, 3), (0.01, 1)]],
        *[(name, 1, 16) for name in ("float8_e4m3", "fp8", "float8_e3m4", "fp4")],
        ("float8_e4m3fn_saturating", 30, 2),
        ("fp16_toward_zero", 1, 300),
    ],
)
def test_a_cosine_does_not_overflow_or_underflow_on_the_way(name, entry, length):
    F = named(name)
    v, opposite = (bs.vector([sign * entry] * length, F) for sign in (1, -1))
    assert (cosine(v, v), cosine(v, opposite), cosine_squared(v, opposite)) == (1, -1, 1)


@pytest.mark.parametrize(("F", "size"), [(named("fp16"), 4096), (bs.DOUBLES, 2.0**600)])
def test_cosines_and_norms_are_right_at_both_ends_of_the_range(F, size):
    for scale in (size, 1 / size):
        v, w = bs.vector([3 * scale, 4 * scale], F), bs.vector([scale, 0], F)
        assert float(cosine(v, w)) == pytest.approx(0.6, 1e-3) and cosine(v, w) == cosine(w, v)
        assert float(cosine_squared(v, w)) == pytest.approx(0.36, 2e-3) and norm(v) == 5 * scale
    assert [norm(bs.vector([x, 0], F)) for x in (0, -math.inf)] == [0, math.inf]


def test_a_cosine_is_finite_even_in_four_bits():
    F = named("fp4")
    vectors = [bs.vector(v, F) for v in product((0, 0.5, 6), repeat=4) if any(v)]
    assert all(0 <= cosine(v, w) <= 1.5 for v in vectors[::7] for w in vectors[::3])


def test_a_cosine_within_range_is_the_plain_formula():
    F = named("bf16")
    assert cosine(bs.vector([1, 2, 3], F), bs.vector([3, 1, 7], F)) == 26 / (F(14) * 59).sqrt()


@pytest.mark.lean
def test_a_proof_that_unfolds_a_cosine_meets_the_plain_formula(toolchain, lean_library):
    proofs = Path(__file__).with_name("Unfolding.lean")
    assert toolchain.lake(lean_library, "env", "lean", str(proofs)) == ""


@pytest.mark.parametrize("x", [-math.inf, -800, 800, math.nan])
def test_doubles_give_nan_where_a_format_does(x):
    for numbers in (bs.DOUBLES, named("fp64")):
        assert all(math.isnan(y) for y in softmax(bs.vector([x, x], numbers)))


class Tensor:
    """As PyTorch's bfloat16 tensor, which NumPy cannot read until it is widened."""

    def __init__(self, array):
        self.array, self.shape = array, array.shape

    def __array__(self, *_, **__):
        if self.array.dtype == ml_dtypes.bfloat16:
            raise TypeError("Got unsupported ScalarType BFloat16")
        return self.array

    def float(self):
        return Tensor(self.array.astype(np.float32))

    def element_size(self):
        return self.array.itemsize

    def is_floating_point(self):
        return True

    def detach(self):
        return self

    cpu = to_dense = detach


def tensor(values):
    return Tensor(np.array(values, ml_dtypes.bfloat16))


@pytest.mark.parametrize(
    "kind", [np.float16, np.float32, np.longdouble, ml_dtypes.float8_e5m2, np.array, tensor]
)
def test_a_foreign_number_is_compared_and_converted_exactly(kind):
    F = named("fp16")
    assert F(1.5) == kind(1.5) == F(kind(1.5)) and F(1) != kind(1.5) and F.nan == kind(math.nan)
    assert F(1) < kind(1.5) <= F(1.5) and F.largest < kind(math.inf)
    assert bs.REALS("3/2") == kind(1.5) and bs.RATIONALS(kind(1.5)) == Fraction(3, 2)


def test_a_bfloat16_tensor_is_a_matrix_or_a_vector():
    assert bs.matrix(tensor([[1.5, 2]])) == bs.matrix([[1.5, 2]])
    assert bs.vector(tensor([1.5, 2])) == bs.vector([1.5, 2])


def test_a_float_threshold_is_the_fraction_it_was_rounded_from_or_is_refused():
    E = bs.matrix([[1] * 6 + [0], [0] + [1] * 6])
    found = bs.solve(E, "msd", 5 / 6)
    assert found.threshold == Fraction(5, 6) and found.exact and found.transformer
    with pytest.raises(bs.ArgumentError, match="must be Fraction"):
        bs.msd(E.rows, E.columns, 5 / 6, E.numbers)


def test_threads_leave_the_precision_of_flint_as_it_was():
    def work(k):
        F = bs.FloatFormat(60 + 100 * k, 11)
        near = bs.REALS(1) + Fraction(1, 2 ** (100 * k + 100))
        assert bs.certify(lambda: bs.exp(bs.REALS(1)) < bs.exp(near))
        return [float(F(Fraction(j, 7)).exp()) for j in range(300)]

    before, interval = ctx.prec, sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(work, range(1, 9)))
    finally:
        sys.setswitchinterval(interval)
    assert ctx.prec == before and all(result == results[0] for result in results)


@pytest.mark.skipif(
    (platform.machine(), platform.libc_ver()[0]) != ("x86_64", "glibc"), reason="sets x86's MXCSR"
)
@pytest.mark.parametrize("name", ["fp64", "fp32", "bf16"])
def test_subnormals_survive_flush_to_zero(name):
    F, libm = named(name), ctypes.CDLL(ctypes.util.find_library("m"))
    tiny = -F.smallest * 3
    array = F.to_numpy([[tiny]])
    saved, flushing = (ctypes.c_uint32 * 8)(), (ctypes.c_uint32 * 8)()
    libm.fegetenv(saved), libm.fegetenv(flushing)
    flushing[7] |= 0x8040
    libm.fesetenv(flushing)
    try:
        assert flushes_subnormals()
        found = F(array[0, 0]), bs.matrix(array, F)[0][0], F.to_numpy([[tiny]]).tobytes()
    finally:
        libm.fesetenv(saved)
    assert found == (tiny, tiny, array.tobytes())
