"""Model files, which hold a floating-point transformer, and input files, which hold its tokens."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PlainValidator

from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError, BowsimError, InputError, LimitError
from bowsim.core.exact import Exact, exact_value
from bowsim.core.matrices import Mat, from_array
from bowsim.core.memory import check_memory
from bowsim.core.scalars import Numbers
from bowsim.core.variables import S
from bowsim.core.vectors import Vec
from bowsim.files.arrays import Numerals, is_npy, parse_npy
from bowsim.files.exact_json import (
    MAX_JSON_BYTES,
    VERSION,
    ExactVector,
    Schema,
    Versioned,
    describe,
    exact_number,
    parse_json,
    validate,
    write_json,
)
from bowsim.files.matrices import (
    AnyMatrix,
    Spelled,
    any_matrix,
    build_matrix,
    build_row,
    is_rectangle,
    listed_entries,
    shape_of,
    spell_matrix,
)
from bowsim.files.text import decode, read_bytes, read_text, source_name
from bowsim.floats.network import Block, FeedForward, FloatTransformer, Head, SelfAttention
from bowsim.floats.weights import Model, extreme_weights, named_weights, once
from bowsim.numbers.formats import Float, FloatFormat

MAX_MODEL_ROWS = 50_000_000
"""The most rows in all of a model's matrices together. A sparse one can name any number."""

MAX_INPUT_ENTRIES = 50_000_000

_NUMERAL_BYTES = 200  # What one number of a JSON file can take while it is read,
_ROW_BYTES = 16  # and one row of a sparse matrix.
_LEAST_ARRAY_SIZE = 256  # From here on, checking a whole array beats checking each weight.
_SIZES = {
    "d": "the width of the stream",
    "d_in": "the width of an input token",
    "d_out": "the width of an output token",
    "h": "the number of heads",
    "m": "the width of a head",
    "r": "the number of hidden units",
}


@lru_cache(maxsize=1 << 16)  # Weights repeat a few values many times.
def _float64(entry: object) -> float:
    value = exact_number(entry)
    if (nearest := float(value)).as_integer_ratio() != value.as_integer_ratio():
        raise ValueError("not a float64")
    return nearest


def _array_or_spelled(data: Any) -> NDArray[np.float64] | Spelled:
    """An array, for many weights that are all float64s. Any fault is found the slow way."""
    many = is_rectangle(data) and len(data) * len(data[0]) >= _LEAST_ARRAY_SIZE
    if many and {*map(type, chain.from_iterable(data))} <= {str, int, Fraction}:
        with suppress(BowsimError, OverflowError, ValueError):
            entries = map(_float64, chain.from_iterable(data))
            return np.fromiter(entries, np.float64).reshape(len(data), -1)
    return any_matrix(data)


_Weights: TypeAlias = Annotated[Any, PlainValidator(_array_or_spelled)]


class _HeadSchema(Schema):
    WK: _Weights
    WQ: _Weights
    WV: _Weights
    WO: _Weights


class _BlockSchema(Schema):
    heads: Annotated[list[_HeadSchema], Field(fail_fast=True, min_length=1)]
    W1: _Weights
    b1: ExactVector
    W2: _Weights
    b2: ExactVector


class _ModelSchema(Versioned):
    format: str
    W_in: _Weights
    b_in: ExactVector
    blocks: Annotated[list[_BlockSchema], Field(fail_fast=True)]
    W_out: _Weights
    b_out: ExactVector


class _InputSchema(Versioned):
    input: AnyMatrix


class _Builder:
    """Builds a model from its schema, and names the first wrong size or weight by its path."""

    def __init__(self, format: FloatFormat) -> None:
        self.format = format
        self.sizes: dict[str, tuple[int, str]] = {}
        self.known: dict[tuple[int, int], Float] = {}
        self.rows = 0

    def model(self, file: _ModelSchema) -> Model[Float]:
        return FloatTransformer(
            self.matrix(file.W_in, "W_in", "d", "d_in"),
            self.bias(file.b_in, "b_in", "d"),
            tuple(self.block(block, f"blocks[{b}]") for b, block in enumerate(file.blocks)),
            self.matrix(file.W_out, "W_out", "d_out", "d"),
            self.bias(file.b_out, "b_out", "d_out"),
        )

    def block(self, block: _BlockSchema, path: str) -> Block[Any, Any, Any, Any, Float]:
        self.measure("h", len(block.heads), f"{path}.heads", "entries")
        heads = [self.head(head, f"{path}.heads[{k}]") for k, head in enumerate(block.heads)]
        feed_forward = FeedForward(
            self.matrix(block.W1, f"{path}.W1", "r", "d"),
            self.bias(block.b1, f"{path}.b1", "r"),
            self.matrix(block.W2, f"{path}.W2", "d", "r"),
            self.bias(block.b2, f"{path}.b2", "d"),
        )
        return Block(SelfAttention(Vec(Dim(len(heads)), heads)), feed_forward)

    def head(self, head: _HeadSchema, path: str) -> Head[Any, Any, Float]:
        return Head(
            self.matrix(head.WK, f"{path}.WK", "m", "d"),
            self.matrix(head.WQ, f"{path}.WQ", "m", "d"),
            self.matrix(head.WV, f"{path}.WV", "m", "d"),
            self.matrix(head.WO, f"{path}.WO", "d", "m"),
        )

    def matrix(self, spelled: _Weights, path: str, rows: str, columns: str) -> Mat[Any, Any, Float]:
        height, width = shape_of(spelled)
        self.measure(rows, height, path, "rows")
        self.measure(columns, width, path, "columns")
        self.rows += height
        if max(self.rows, width) > MAX_MODEL_ROWS:
            raise LimitError(
                f"{path} is {height} × {width}, which passes the limit of {MAX_MODEL_ROWS:,} "
                "columns in one matrix or rows in all of them"
            )
        check_memory(self.rows * _ROW_BYTES, f"a model of {self.rows:,} rows")
        if isinstance(spelled, np.ndarray):
            rounded = self.format.round_array(spelled)
            if rounded is not None and (rounded == spelled).all():
                return from_array(Dim(height), Dim(width), self.format, rounded)
            spelled = [list(map(Fraction, row)) for row in spelled.tolist()]
        return build_matrix(spelled, self.format, self.weight, path)

    def bias(self, entries: list[Exact], path: str, size: str) -> Vec[Any, Float]:
        self.measure(size, len(entries), path, "entries")
        return Vec(Dim(len(entries)), build_row(entries, self.weight, path))

    def measure(self, size: str, found: int, path: str, parts: str) -> None:
        expected, source = self.sizes.setdefault(size, (found, f"the {parts} of {path}"))
        if found != expected:
            raise InputError(
                f"{path}: the number of {parts} is {found}, but {_SIZES[size]} is {expected} "
                f"(from {source})"
            )

    def weight(self, value: Exact) -> Float:
        if not isinstance(value, Fraction):
            raise InputError(f"a weight is finite, and this one is {value}")
        key = value.as_integer_ratio()
        if (rounded := self.known.get(key)) is None:
            rounded = self.known[key] = self.format(value)
            if rounded != value:
                hint = f"the nearest is {rounded}"
                if abs(value) > self.format.largest:
                    hint = f"the largest is {self.format.largest}"
                raise InputError(f"{describe(value)} is not a value of {self.format}; {hint:.80}")
        return rounded


def parse_model(data: object, name: str = "the model") -> Model[Float]:
    """The transformer that the JSON data of a model file describes."""
    try:
        file = validate(_ModelSchema, data, name)
    finally:
        _float64.cache_clear()
    place = "format: "
    try:
        format, place = FloatFormat.named(file.format), ""
        return _Builder(format).model(file)
    except InputError as error:
        raise type(error)(f"{name}: {place}{error}") from None


def read_model(path: Path | str) -> Model[Float]:
    """The transformer in a model file, in the file's own format."""
    text, name = read_text(path, limit=MAX_JSON_BYTES), source_name(path)
    check_memory(text.count(",") * _NUMERAL_BYTES // 2, f"reading {name}")
    return parse_model(parse_json(text, name), name)


def model_data(model: Model[Float]) -> dict[str, object]:
    """The JSON data of a model file. Matrices that are mostly zero are spelled sparsely."""
    format = model.W_in.numbers
    if not isinstance(format, FloatFormat):
        raise ArgumentError(f"a model file holds a float format, not {format.name}; convert first")
    for path, weights in named_weights(model):
        if not all(x.is_finite for x in extreme_weights(weights)):
            raise InputError(f"{path} has a weight that is not finite in {format}")

    @once
    def spelled(W: Mat[Any, Any, Float] | Vec[Any, Float]) -> object:
        return [x.fraction for x in W] if isinstance(W, Vec) else spell_matrix(W)

    def spell(holder: object, *names: str) -> dict[str, object]:
        return {name: spelled(getattr(holder, name)) for name in names}

    blocks = [
        {"heads": [spell(head, *_HeadSchema.model_fields) for head in block.attention.heads]}
        | spell(block.feed_forward, "W1", "b1", "W2", "b2")
        for block in model.blocks
    ]
    header: dict[str, object] = {"version": VERSION, "format": format.name}
    return (
        header | spell(model, "W_in", "b_in") | {"blocks": blocks} | spell(model, "W_out", "b_out")
    )


def write_model(path: Path | str, model: Model[Float]) -> None:
    """Write a model file that ``read_model`` reads back as ``model``."""
    if not isinstance(path, str | Path):
        raise ArgumentError("write_model takes the path first and the model second")
    write_json(path, model_data(model))


@dataclass(frozen=True)
class InputMatrix:
    """The exact content of an input file, in whichever form was quickest to read."""

    name: str
    entries: Spelled | Numerals | NDArray[Any]

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of tokens."""
        held = self.entries
        height, width = held.shape if isinstance(held, Numerals | np.ndarray) else shape_of(held)
        return height, width

    def rounded(self, numbers: Numbers[S]) -> tuple[Mat[Any, Any, S], int]:
        """Each entry rounded once into ``numbers``, and how many finite ones that changes."""
        held, (rows, columns) = self.entries, map(Dim, self.shape)
        if isinstance(held, Numerals):
            found = held.rounded(numbers) if isinstance(numbers, FloatFormat) else None
            if found:
                return from_array(rows, columns, numbers, found[0]), found[1]
            held = held.exact_rows()
        elif isinstance(held, np.ndarray):
            exact = held.astype(np.float64)
            small = held.dtype.kind == "f" or np.abs(exact).max() < 2**53
            array = numbers.round_array(exact) if small and held.itemsize <= 8 else None
            if array is not None:
                changed = np.count_nonzero((array != exact) & np.isfinite(exact))
                return from_array(rows, columns, numbers, array), int(changed)
            held = [list(map(exact_value, row)) for row in held]
        X = build_matrix(held, numbers, numbers, self.name)
        finite = Counter(x for x in listed_entries(held) if not isinstance(x, float))
        return X, sum(count for x, count in finite.items() if numbers.exact(numbers(x)) != x)


def read_tokens(path: Path | str) -> InputMatrix:
    """An input file: NumPy's, or a JSON matrix, bare or under ``"input"`` with a version."""
    content, name = read_bytes(path, MAX_JSON_BYTES), source_name(path)
    entries: Spelled | Numerals | NDArray[Any] | None
    if is_npy(content):
        entries = parse_npy(content, name)
    else:
        text, count = decode(content, name), content.count(b",")
        del content
        if dense := '"shape"' not in text:
            _check_entries(count, f"{name} has about {count:,} entries")
        check_memory(count * _NUMERAL_BYTES, f"reading {name}")
        if (entries := Numerals.parse(text) if dense else None) is None:
            check_memory(count * 2 * _NUMERAL_BYTES, f"reading {name}")
            entries = _spelled_input(parse_json(text, name), name)
    found = InputMatrix(name, entries)
    height, width = found.shape
    _check_entries(height * width, f"{name} is {height} × {width}")
    return found


def _spelled_input(data: object, name: str) -> Spelled:
    if isinstance(data, dict) and not data.keys() <= {"shape", "entries"}:
        return validate(_InputSchema, data, name).input
    if isinstance(data, list) and data and not any(isinstance(row, list) for row in data):
        raise InputError(f"{name}: an input is a list of rows, so write one row as [[…]]")
    spelled: Spelled = validate(AnyMatrix, data, name)
    return spelled


def _check_entries(count: int, size: str) -> None:
    if count > MAX_INPUT_ENTRIES:
        raise LimitError(f"{size}; the limit is {MAX_INPUT_ENTRIES:,} entries")


def read_input(path: Path | str, numbers: Numbers[S]) -> Mat[Any, Any, S]:
    """The matrix in a JSON or ``.npy`` input file, each entry rounded once into ``numbers``."""
    return read_tokens(path).rounded(numbers)[0]
