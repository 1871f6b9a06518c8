"""Matrices of a float format, whole: NumPy's files, and a quick way through JSON's numerals."""

import io
import json
import math
import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from bowsim.core.errors import InputError
from bowsim.core.exact import Exact, parse_exact
from bowsim.files.atomic import check_output, replacing
from bowsim.files.matrices import is_rectangle
from bowsim.numbers.formats import FloatFormat, Rounding

_HEADERS = {(1, 0): npy.read_array_header_1_0, (2, 0): npy.read_array_header_2_0}
_NUMERAL = r"-?[0-9]{1,40}+(?:/[1-9][0-9]{0,40}+|(?:\.[0-9]{1,60}+)?(?:[eE][+-]?[0-9]{1,2}+)?)"
_NUMERALS = re.compile(rf"(?:{_NUMERAL}\n)*+")


def is_npy(data: bytes) -> bool:
    """Whether this is the content of a ``.npy`` file."""
    return data.startswith(npy.MAGIC_PREFIX)


def parse_npy(data: bytes, name: str) -> NDArray[Any]:
    """The matrix of real numbers in a ``.npy`` file, as a view of its bytes."""
    file = io.BytesIO(data)
    try:
        shape, transposed, dtype = _HEADERS[npy.read_magic(file)](file)
    except Exception:  # NumPy evaluates the header, which can raise anything.
        raise InputError(f"{name} is a NumPy file with a header that cannot be read") from None
    if dtype.kind not in "biuf":
        raise InputError(f"{name} holds {dtype}, not real numbers; save it as float32 or float64")
    if len(shape) != 2 or min(shape) < 1:
        raise InputError(f"{name} has the shape {shape}, and a matrix has rows and columns")
    if len(data) - file.tell() < math.prod(shape) * dtype.itemsize:
        raise InputError(f"{name} is cut short: its header says {shape[0]} × {shape[1]} of {dtype}")
    entries = np.frombuffer(data, dtype, math.prod(shape), file.tell())
    return entries.reshape(shape, order="F" if transposed else "C")


def check_npy(path: Path, *sources: str) -> None:
    """Before the work, refuse a path that cannot be written, or that holds something else."""
    check_output(path, "a NumPy file", re.escape(npy.MAGIC_PREFIX), *sources)


def write_npy(path: Path, height: int, parts: Iterable[NDArray[Any]]) -> None:
    """Write a matrix of this height, whole or not at all, from its rows as they come."""
    with replacing(path) as file:
        for k, rows in enumerate(map(np.ascontiguousarray, parts)):
            if k == 0:
                header = npy.header_data_from_array_1_0(rows) | {"shape": (height, rows.shape[1])}
                npy.write_array_header_1_0(file, header)
            file.write(rows.data)


class Numerals:
    """A matrix as the texts of its entries. Only those that float64 leaves in doubt are parsed."""

    def __init__(self, rows: list[list[str]], distinct: list[str]) -> None:
        """``distinct`` has each of the texts once."""
        self.shape, self._texts = (len(rows), len(rows[0])), distinct
        places = dict(zip(distinct, range(len(distinct)), strict=True))
        entries = map(places.__getitem__, chain.from_iterable(rows))
        self._places = np.fromiter(entries, np.intp, math.prod(self.shape))
        self._nearest = np.fromiter(map(_nearest, distinct), np.float64, len(distinct))

    @staticmethod
    def parse(text: str) -> "Numerals | None":
        """The matrix of an input file, if it is a list of rows of short finite numbers."""
        if '"shape"' in text:
            return None
        try:
            rows = json.loads(text, parse_float=str, parse_int=str, object_pairs_hook=tuple)
            if type(rows) is tuple:
                (key, rows), version = sorted(rows, key=lambda pair: pair[0])
                if (key, version) != ("input", ("version", "1")):
                    return None
            if not is_rectangle(rows):
                return None
            distinct = list(set(chain.from_iterable(rows)))
            lines = "\n".join([*distinct, ""])
        except (ValueError, TypeError, RecursionError):
            return None
        plain = _NUMERALS.fullmatch(lines) and lines.count("\n") == len(distinct) > 0
        return Numerals(rows, distinct) if plain else None

    def exact_rows(self) -> list[list[Exact]]:
        """Every entry, exactly."""
        exact = np.array(list(map(parse_exact, self._texts)), object)
        rows: list[list[Exact]] = exact[self._places].reshape(self.shape).tolist()
        return rows

    def rounded(self, format: FloatFormat) -> tuple[NDArray[np.float64], int] | None:
        """Each entry rounded once, and how many that changes; None if float64 cannot hold them."""
        values = format.round_array(self._nearest)
        if values is None:
            return None
        changed = values != self._nearest
        # Only at a value of the format, or halfway between two, does the rest of a number matter.
        finer = np.ldexp(np.frexp(self._nearest)[0], format.p + 2)
        settled = format.rounding is Rounding.NEAREST_EVEN
        for k in np.flatnonzero(finer == np.rint(finer)).tolist():
            text, nearest = self._texts[k], float(self._nearest[k])
            if not _is_exactly(text, nearest):
                if changed[k] or not settled:
                    values[k] = float(format(text))
                changed[k] = True
        return values[self._places].reshape(self.shape), int(changed[self._places].sum())


def _nearest(text: str) -> float:
    if "/" not in text:
        return float(text)
    numerator, denominator = text.split("/")
    return int(numerator) / int(denominator)


def _is_exactly(text: str, x: float) -> bool:
    if "/" not in text:
        return Decimal(text) == x
    (numerator, denominator), (a, b) = text.split("/"), x.as_integer_ratio()
    return int(numerator) * b == a * int(denominator)
