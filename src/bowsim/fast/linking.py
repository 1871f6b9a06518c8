"""Kernels as machine code on disk, which runs with no Numba loaded.

Importing Numba and waking its compiler take over a second, which is longer than most searches.
A kernel allocates nothing and calls nothing of Numba's, so LLVM's linker alone can load it.
"""

import ctypes
import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import platformdirs
from llvmlite import binding

from bowsim.core.errors import ArgumentError

_ENTRY = "bowsim_kernel"
_FORMAT = b"bowsim kernel 1\n"
_SETTINGS = ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX")


class ArrayKind(NamedTuple):
    """The type of a contiguous array."""

    dtype: np.dtype[Any]
    dimensions: int


Kind = ArrayKind | type[int] | type[float]


def kind_of(argument: Any) -> Kind:
    """The type that a kernel is compiled for. Every integer has 64 bits."""
    if isinstance(argument, np.ndarray):
        if not argument.flags.c_contiguous:
            raise ArgumentError("a standalone kernel needs contiguous arrays")
        return ArrayKind(argument.dtype, argument.ndim)
    return float if isinstance(argument, float) else int


class Linked:
    """A kernel for one list of types. It returns an integer, which is 0 for nothing."""

    def __init__(self, name: str, kinds: Sequence[Kind], compile: Callable[[], Any]) -> None:
        """``name`` changes with the source. ``compile`` gives Numba's result, if none is kept."""
        settings = [os.environ.get(setting) for setting in _SETTINGS]
        digest = hashlib.sha256(repr((kinds, _processor(), settings)).encode()).hexdigest()
        path = _folder() / f"{name}_{digest[:16]}.kernel"
        if (code := _read(path)) is None:
            _write(path, code := _machine_code(compile()))
        machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine()
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
        self._engine.add_object_file(binding.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        # Numba's convention: places for the result and for an error, and then each array as its
        # owner, parent, size, item size, address, shape and strides.
        parameters: list[Any] = [ctypes.c_void_p] * 2
        for kind in kinds:
            if isinstance(kind, ArrayKind):
                parameters += [ctypes.c_ssize_t] * (5 + 2 * kind.dimensions)
            else:
                parameters.append(ctypes.c_double if kind is float else ctypes.c_int64)
        prototype = ctypes.CFUNCTYPE(ctypes.c_int32, *parameters)
        self._function = prototype(self._engine.get_function_address(_ENTRY))

    def __call__(self, *arguments: Any) -> int:
        values: list[Any] = []
        for each in arguments:
            if isinstance(each, np.ndarray):
                values += 0, 0, each.size, each.itemsize, each.ctypes.data
                values += each.shape + each.strides
            else:
                values.append(each if isinstance(each, float) else int(each))
        result, error = ctypes.c_int64(), ctypes.c_void_p()
        if self._function(ctypes.byref(result), ctypes.byref(error), *values) not in (0, -2):
            raise RuntimeError("a kernel raised an exception")
        return result.value


@cache
def _processor() -> tuple[str, str, str]:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    features = ""
    with suppress(RuntimeError):  # LLVM cannot ask every system.
        features = binding.get_host_cpu_features().flatten()
    return binding.get_process_triple(), binding.get_host_cpu_name(), features


def _machine_code(compiled: Any) -> bytes:
    module = binding.parse_assembly(compiled.library.get_llvm_str())
    for function in module.functions:
        if function.is_declaration and not function.name.startswith("llvm."):
            raise RuntimeError(f"{compiled.fndesc.qualname} needs {function.name} from Numba")
    module.get_function(compiled.fndesc.llvm_func_name).name = _ENTRY
    triple, name, features = compiled.library.codegen.magic_tuple()
    machine = binding.Target.from_triple(triple).create_target_machine(
        name, features, opt=3, reloc="pic", codemodel="jitdefault", jit=True
    )
    return bytes(machine.emit_object(module))


def _folder() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen or platformdirs.user_cache_path("bowsim", appauthor=False)) / "kernels"


def _sealed(code: bytes) -> bytes:
    return _FORMAT + hashlib.sha256(code).digest() + code


def _read(path: Path) -> bytes | None:
    """A damaged file is a missing one."""
    with suppress(OSError):
        data = path.read_bytes()
        if _sealed(code := data[len(_sealed(b"")) :]) == data:
            return code
    return None


def _write(path: Path, code: bytes) -> None:
    """A file that cannot be kept is compiled again by the next process."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_sealed(code))
