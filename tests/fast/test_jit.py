"""Compiling, caching and threads, whatever state Numba and the processor are in."""

import ctypes
import os
import platform
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import numba
import numpy as np
import pytest

from bowsim import ArgumentError
from bowsim.core.exact import flushes_subnormals
from bowsim.fast import jit
from bowsim.fast.kernels.softmax import normalise


def fresh_kernel(*signature):
    def double(x):
        return 2 * x

    return jit.kernel(*signature)(double) if signature else jit.standalone(double)


@pytest.mark.parametrize(
    ("signature", "damages"),
    [
        ((), [("*.kernel", b""), ("*.kernel", b"bowsim kernel 1\n" + b"junk" * 99)]),
        ((numba.int64,), [("*.nbi", b""), ("*.nbi", b"\x80\x05junk"), ("*.nbc", b"")]),
    ],
    ids=["standalone", "a signature"],
)
def test_a_kernel_is_compiled_aloud_once_and_again_if_its_cache_is_damaged(
    signature, damages, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))

    def compiles():
        jit._announce_compiling.cache_clear()
        assert fresh_kernel(*signature)(21) == 42
        return "compiling" in capsys.readouterr().err

    assert [compiles(), compiles()] == [True, False]
    for pattern, damage in damages:
        (file,) = tmp_path.rglob(pattern)
        file.write_bytes(damage)
        assert [compiles(), compiles()] == [True, False]


def test_a_standalone_kernel_takes_each_type_with_nowhere_to_keep_it(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file"))

    @jit.standalone
    def corner(table, factor, row):
        return int(table[row, -1] * factor)

    assert corner(np.arange(6, dtype=np.int16).reshape(2, 3), -2, 1) == -10
    assert corner(np.arange(6.0).reshape(3, 2), 2.5, np.int32(1)) == 7
    with pytest.raises(ArgumentError, match="contiguous"):
        corner(np.ones((2, 3)).T, 1, 1)


def test_a_search_whose_kernels_are_kept_loads_no_numba():
    script = """
import sys, bowsim, numpy
print(bowsim.find_pairs(numpy.tri(1500, 20, 1))[0].second, "numba" in sys.modules)
"""
    runs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert runs[1] == "19 False\n"


def test_a_kernel_is_refused_by_name_when_numba_may_not_compile():
    script = """
from bowsim import FloatFormat, InputError, fast, matrix
X = matrix([[1]], FloatFormat(3, 4))
try:
    fast.matmul(X, X, method="kernel")
except InputError as error:
    print(error)
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert b"NUMBA_DISABLE_JIT" in done.stdout, done.stderr


def test_an_array_whose_rows_are_not_contiguous_is_refused():
    with pytest.raises(ArgumentError, match="values needs contiguous rows"):
        normalise(np.ones((2, 3)).T)


def test_results_come_in_order_and_an_error_stops_the_rest():
    assert jit.spread(lambda x: x * x, range(50), 3) == [x * x for x in range(50)]
    begun = []

    def job(x):
        begun.append(x)
        time.sleep(0.001)
        return 1 / (x - 3)

    with pytest.raises(ZeroDivisionError):
        jit.spread(job, range(5000), 2)
    assert len(begun) < 5000


@contextmanager
def flushing():
    libm, state = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    libm.fegetenv(state)
    state[7] |= 0x8040
    libm.fesetenv(state)
    try:
        yield
    finally:
        state[7] &= ~0x8040
        libm.fesetenv(state)


@pytest.mark.skipif(
    (platform.machine(), platform.libc_ver()[0]) != ("x86_64", "glibc"),
    reason="sets MXCSR by glibc",
)
def test_a_thread_that_started_while_subnormals_were_flushed_takes_no_task(monkeypatch):
    pool = jit.ThreadPoolExecutor(1)
    monkeypatch.setattr(jit, "thread_pool", lambda: pool)
    with flushing():
        assert pool.submit(flushes_subnormals).result()

    def job(_):
        time.sleep(0.005)
        return threading.current_thread()

    assert set(jit.spread(job, range(8), 2)) == {threading.current_thread()}
    pool.shutdown()
