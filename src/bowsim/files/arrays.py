"""Matrices of a float format, whole: NumPy's files, and a quick way through JSON's numerals."""

import io
import json
import math
import re
import struct
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from functools import cache
from itertools import chain, starmap
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from pydantic_core import from_json

from bowsim.core.errors import InputError
from bowsim.core.exact import Exact, parse_exact
from bowsim.files.atomic import check_output, replacing
from bowsim.files.matrices import is_rectangle
from bowsim.numbers.formats import FloatFormat, Rounding

_HEADERS = {(1, 0): npy.read_array_header_1_0, (2, 0): npy.read_array_header_2_0}
_NUMERAL = r"-?[0-9]{1,40}+(?:/[1-9][0-9]{0,40}+|(?:\.[0-9]{1,60}+)?(?:[eE][+-]?[0-9]{1,2}+)?)"
_NUMERALS = re.compile(rf"(?:{_NUMERAL}\n)*+")
_KEY_QUOTES = 4  # Those of "version" and "input".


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
    """A matrix as its nearest float64s. Only entries that those leave in doubt are read exactly."""

    def __init__(self, text: str, nearest: NDArray[np.float64]) -> None:
        self.shape, self._text, self._nearest = nearest.shape, text, nearest.ravel()

    @staticmethod
    def parse(text: str) -> "Numerals | None":
        """The matrix of an input file, if it is a list of rows of ordinary finite numbers."""
        try:
            nearest = _bare(text) if text.count('"') <= _KEY_QUOTES else _quoted(text)
        except (ValueError, TypeError, RecursionError):
            return None
        return None if nearest is None or not nearest.size else Numerals(text, nearest)

    def exact_rows(self) -> list[list[Exact]]:
        """Every entry, exactly."""
        exact = cache(parse_exact)
        return [list(map(exact, row)) for row in _texts(self._text)]

    def rounded(self, format: FloatFormat) -> tuple[NDArray[np.float64], int] | None:
        """Each entry rounded once, and how many that changes; None if float64 cannot hold them."""
        values = format.round_array(self._nearest)
        if values is None:
            return None
        changed = values != self._nearest
        # Only at a value of the format, or halfway between two, does the rest of a number matter.
        finer = np.ldexp(np.frexp(self._nearest)[0], format.p + 2)
        doubtful = np.flatnonzero(finer == np.rint(finer))
        if doubtful.size:
            texts = np.array(_texts(self._text), object).ravel()[doubtful].tolist()
            inexact = {text for text in set(texts) if not _is_exactly(text, _nearest(text))}
            settled, exactly = format.rounding is Rounding.NEAREST_EVEN, cache(format.__call__)
            for k, text in zip(doubtful.tolist(), texts, strict=True) if inexact else ():
                if text in inexact:
                    if changed[k] or not settled:
                        values[k] = float(exactly(text))
                    changed[k] = True
        return values.reshape(self.shape), int(changed.sum())


def _texts(text: str) -> list[list[str]]:
    """The rows of an input file, with each number as its text."""
    rows = json.loads(text, parse_float=str, parse_int=str, object_pairs_hook=tuple)
    if type(rows) is tuple:
        (key, rows), version = sorted(rows, key=lambda pair: pair[0])
        if (key, version) != ("input", ("version", "1")):
            raise ValueError("not an input of this version")
    if not is_rectangle(rows):
        raise ValueError("not a matrix")
    return cast(list[list[str]], rows)


def _bare(text: str) -> NDArray[np.float64] | None:
    """JSON's own numbers, with no object made of their texts. Any others go to ``_quoted``."""
    rows = from_json(text, allow_inf_nan=False)
    if type(rows) is dict and type(rows.get("version")) is int and rows["version"] == 1:
        rows = rows.get("input")
    if is_rectangle(rows) and not _is_odd(text[text.find("[") : text.rfind("]")]):
        with suppress(struct.error, OverflowError):
            packed = b"".join(starmap(struct.Struct(f"{len(rows[0])}d").pack, rows))
            nearest = np.frombuffer(packed).reshape(len(rows), -1)
            if np.isfinite(nearest).all():
                return nearest
    return _quoted(text)


def _is_odd(rows: str) -> bool:
    """Whether there is a boolean, which would pass for a number, or a long exponent."""
    exponents = (re.search(e + r"[+-]?\d{3}", rows) for e in "eE" if e in rows)
    return "t" in rows or "f" in rows or any(exponents)


def _quoted(text: str) -> NDArray[np.float64] | None:
    """Numbers that may be strings, and fractions among them. Each distinct one is read once."""
    rows = _texts(text)
    distinct = list(set(chain.from_iterable(rows)))
    lines = "\n".join([*distinct, ""])
    if not (_NUMERALS.fullmatch(lines) and lines.count("\n") == len(distinct)):
        return None
    nearest = dict(zip(distinct, map(_nearest, distinct), strict=True))
    entries = map(nearest.__getitem__, chain.from_iterable(rows))
    return np.fromiter(entries, np.float64).reshape(len(rows), len(rows[0]))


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
