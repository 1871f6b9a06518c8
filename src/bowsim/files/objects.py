"""Saving and loading the library's objects as versioned JSON with exact numbers.

An object is saved as its dataclass fields, each spelled as its annotation says. So a new layer or
kind of object is one row of a table.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints, overload

from pydantic import ConfigDict, Field

from bowsim.attention.attention import Attention
from bowsim.attention.gates import Constant, Identity, Normalize, Ramp, Scale, SquaredNorm
from bowsim.attention.layers import Affine, Concatenate, Kronecker, Maximum, ReLU, Select
from bowsim.attention.mlp import MLP, Compose
from bowsim.attention.sentinel import SentinelAugmentation, SentinelTransformer
from bowsim.attention.transformer import Transformer
from bowsim.core.dims import Dim, Index, Succ
from bowsim.core.display import printable, shortened
from bowsim.core.errors import (
    ArgumentError,
    BowsimError,
    ContractError,
    InputError,
    LimitError,
    ShapeError,
)
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers, Scalar, numbers_of
from bowsim.core.variables import S
from bowsim.core.vectors import Vec
from bowsim.files.exact_json import (
    VERSION,
    ExactNumber,
    ExactVector,
    Natural,
    Positive,
    Versioned,
    describe,
    read_json,
    validate,
    write_json,
)
from bowsim.files.instances import InstanceSchema, spell_instance
from bowsim.files.matrices import (
    AnyMatrix,
    Spelled,
    build_matrix,
    build_row,
    shape_of,
    spell_matrix,
)
from bowsim.files.model import parse_model, write_model
from bowsim.files.text import source_name
from bowsim.floats.network import FloatTransformer
from bowsim.numbers.doubles import DOUBLES
from bowsim.numbers.formats import FloatFormat
from bowsim.numbers.rationals import RATIONALS
from bowsim.numbers.reals import REALS
from bowsim.similarity.embedding import BowEmbedding
from bowsim.similarity.occurrence import Occurrence

T = TypeVar("T")

MAX_SAVED_ROWS = 50_000_000

_KINDS: dict[str, type] = {
    "vector": Vec,
    "matrix": Mat,
    "instance": BowEmbedding,
    "sentinel-augmentation": SentinelAugmentation,
    "mlp": MLP,
    "attention": Attention,
    "transformer": Transformer,
    "sentinel-transformer": SentinelTransformer,
}
_LAYERS: dict[str, type] = {
    "affine": Affine,
    "identity": Identity,
    "relu": ReLU,
    "maximum": Maximum,
    "squared-norm": SquaredNorm,
    "normalize": Normalize,
    "constant": Constant,
    "ramp": Ramp,
    "select": Select,
    "compose": Compose,
    "concatenate": Concatenate,
    "kronecker": Kronecker,
    "scale": Scale,
}
_KEYS = {"dim": "inputs", "E": "matrix", "s": "sentinel"}  # Any other field is its own key.
_INLINE = (Attention, Transformer)  # Their keys stand among those of the object that holds them.
_SYSTEMS: tuple[Numbers[Any], ...] = (RATIONALS, DOUBLES, REALS)
_Items = Annotated[list[Any], Field(min_length=1)]
_Indices = Annotated[list[Natural], Field(fail_fast=True, min_length=1)]


class _Header(Versioned):
    model_config = ConfigDict(extra="allow")

    kind: str
    numbers: str = "rationals"


def save(path: Path | str, value: object) -> None:
    """Write a vector, matrix, instance, MLP, attention or transformer, whole or not at all.

    ``load`` gives back an equal object. A floating-point transformer is written as a model file.
    """
    if not isinstance(path, str | Path):
        raise ArgumentError(f"save takes the path first and the object second, not {path!r:.60}")
    if isinstance(value, FloatTransformer):
        write_model(path, value)
        return
    kind = next((name for name, cls in _KINDS.items() if isinstance(value, cls)), None)
    if kind is None:
        name = type(value).__name__
        raise ArgumentError(f"{name} cannot be saved; these can: {', '.join(_KINDS)}")
    try:
        if isinstance(value, BowEmbedding):
            body = spell_instance(value)
        elif isinstance(value, Vec | Mat | MLP):
            body = {kind: _spell(_KINDS[kind], value)}
        else:
            body = _spell_fields(_KINDS[kind], value)
        numbers = _numbers(value)
        if _numbers_named(numbers.name) != numbers:
            raise ArgumentError(f"a file cannot name the number system {numbers!r}")
        write_json(path, {"version": VERSION, "kind": kind, "numbers": numbers.name, **body})
    except RecursionError:
        raise LimitError("the MLP is nested too deeply to be saved") from None


@overload
def load(path: Path | str, *, occurrence: Occurrence[Any, Any] | None = None) -> Any: ...
@overload
def load(
    path: Path | str, kind: type[T], *, occurrence: Occurrence[Any, Any] | None = None
) -> T: ...
def load(
    path: Path | str, kind: type[Any] = object, *, occurrence: Occurrence[Any, Any] | None = None
) -> Any:
    """Read what ``save`` wrote, and check its contracts. It must be of the class ``kind``.

    An instance over an occurrence datum of the user's own needs that ``occurrence`` again.
    """
    data, name = read_json(path), source_name(path)
    try:
        value = _parse(data, name, occurrence)
    except RecursionError:
        raise LimitError(f"{name} is nested too deeply") from None
    expected = getattr(kind, "__origin__", kind)
    if not isinstance(value, expected):
        raise InputError(f"{name} holds no {expected.__name__}, but {value!r:.60}")
    return value


@cache
def _fields(cls: type) -> list[tuple[str, str, Any]]:
    """Each field's name, its key in a file, and what it holds."""
    hints = get_type_hints(cls)
    return [(f.name, _KEYS.get(f.name, f.name), _role(hints[f.name])) for f in fields(cls)]


def _role(hint: Any) -> Any:
    if isinstance(hint, TypeVar):
        return Scalar if hint is S else Dim
    origins: list[object] = [get_origin(each) for each in get_args(hint)]
    return Index if Index in origins else get_origin(hint)


def _keys(cls: type) -> Iterator[str]:
    for _, key, role in _fields(cls):
        yield from _keys(role) if role in _INLINE else [key] * (role is not Numbers)


def _numbers(value: Any) -> Numbers[Any]:
    if isinstance(value, Vec | Mat | MLP):
        return value.system if isinstance(value, MLP) else value.numbers
    parts = (getattr(value, field.name) for field in fields(value))
    return _numbers(next(part for part in parts if isinstance(part, Mat | MLP | Transformer)))


def _numbers_named(name: str) -> Numbers[Any]:
    for system in _SYSTEMS:
        if system.name == name.strip().lower():
            return system
    try:
        return FloatFormat.named(name)
    except InputError as error:
        others = ", ".join(system.name for system in _SYSTEMS)
        raise InputError(f"{error}; the other number systems are {others}") from None


def _spell_fields(cls: type, value: object) -> dict[str, Any]:
    body: dict[str, Any] = {}
    for name, key, role in _fields(cls):
        if role in _INLINE:
            body |= _spell_fields(role, getattr(value, name))
        elif role is not Numbers:
            body[key] = _spell(role, getattr(value, name))
    if cls is SentinelTransformer:
        body["rows"] -= 1
    return body


def _spell(role: Any, value: Any) -> object:
    if role is MLP:
        return _spell_layer(value)
    if role is Mat:
        return spell_matrix(value)
    if role is Vec:
        return list(map(value.numbers.exact, value))
    if role is Scalar:
        return numbers_of(value).exact(value)
    return value.size if role is Dim else value.to_list()


def _spell_layer(mlp: Any) -> dict[str, object]:
    """Only the library's own classes: a subclass may compute anything else."""
    name = next((name for name, cls in _LAYERS.items() if type(mlp) is cls), None)
    if name is None:
        raise ArgumentError(
            f"{type(mlp).__name__} is Python code, which JSON cannot hold; an MLP that is saved is "
            f"built from these layers: {', '.join(_LAYERS)}"
        )
    later = []
    while type(mlp) is Compose:
        later.append(mlp.second)
        mlp = mlp.first
    if later:
        return {"layer": name, "layers": [_spell_layer(each) for each in (mlp, *reversed(later))]}
    return {"layer": name, **_spell_fields(type(mlp), mlp)}


def _parse(data: object, name: str, occurrence: Occurrence[Any, Any] | None) -> object:
    if isinstance(data, dict) and "kind" not in data and "format" in data:
        return parse_model(data, name)
    header = validate(_Header, data, name)
    body = header.model_extra or {}
    with _at(name):
        cls, reader = _chosen(data, "kind", _KINDS), _Reader(_numbers_named(header.numbers))
        if cls is BowEmbedding:
            return validate(InstanceSchema, body, "").build(reader.matrix, occurrence)
        if cls in (Vec, Mat, MLP):
            _check_keys(body, [header.kind], "")
            return reader.value(cls, body[header.kind], header.kind)
        _check_keys(body, [*_keys(cls)], "")
        return cls(*reader.fields(cls, body, ""))


class _Reader:
    """Builds the parts of one file, each number rounded once into its system."""

    def __init__(self, numbers: Numbers[Any]) -> None:
        self.numbers = numbers
        self._rows = 0

    def fields(self, cls: type, data: dict[str, Any], prefix: str) -> list[Any]:
        values = []
        for _, key, role in _fields(cls):
            if role in _INLINE:
                inner = self.fields(role, data, prefix)
                if cls is SentinelTransformer:
                    inner[0] = Succ(inner[0])
                values.append(role(*inner))
            else:
                values.append(self.value(role, data.get(key), prefix + key))
        return values

    def value(self, role: Any, data: object, path: str) -> Any:
        if role is Numbers:
            return self.numbers
        if role is MLP:
            return self.layer(data, path)
        if role is Mat:
            return self.matrix(validate(AnyMatrix, data, "", path), path)
        if role is Dim:
            return Dim(validate(Positive, data, "", path))
        if role is Scalar:
            exact = validate(ExactNumber, data, "", path)
            with _at(path):
                return self.numbers(exact)
        if role is Index:
            entries = tuple(validate(_Indices, data, "", path))
        elif not (entries := build_row(validate(ExactVector, data, "", path), self.numbers, path)):
            raise InputError(f"{path}: a vector needs at least one entry")
        return Vec(Dim(len(entries)), entries)

    def layer(self, data: Any, path: str) -> Any:
        with _at(path):
            cls = _chosen(data, "layer", _LAYERS)
        _check_keys(data, ["layer", *(["layers"] if cls is Compose else _keys(cls))], f"{path}.")
        if cls is not Compose:
            values = self.fields(cls, data, f"{path}.")
            with _at(path):
                return cls(*values)
        whole = None
        for place, each in enumerate(validate(_Items, data["layers"], "", f"{path}.layers")):
            after = self.layer(each, f"{path}.layers[{place}]")
            with _at(f"{path}.layers[{place}]"):
                whole = after if whole is None else Compose(whole, after)
        return whole

    def matrix(self, spelled: Spelled, path: str, *tags: Dim) -> Mat[Any, Any, Any]:
        """A sparse matrix can name any shape, so shapes have a limit."""
        height, width = shape_of(spelled)
        self._rows += height
        if max(self._rows, width) > MAX_SAVED_ROWS:
            raise LimitError(
                f"{path} passes the limit of {MAX_SAVED_ROWS:,} columns in one matrix or rows in "
                "all of them"
            )
        built = build_matrix(spelled, self.numbers, self.numbers, path)
        return replace(built, rows=tags[0], columns=tags[1]) if tags else built


def _check_keys(data: dict[str, Any], keys: list[str], prefix: str) -> None:
    # A misspelt key is also a missing one, and the misspelling is the cause.
    for key in (*data, *keys):
        if key not in keys or key not in data:
            problem = "is missing" if key in keys else "is not a known key"
            raise InputError(f"{prefix}{printable(shortened(key))} {problem}")


def _chosen(data: object, key: str, choices: Mapping[str, type]) -> type:
    if not isinstance(data, dict):
        raise InputError(f'expected an object with a "{key}", found {describe(data)}')
    name = data.get(key)
    if not isinstance(name, str) or name not in choices:
        found = f"not {describe(name)}" if key in data else "and is missing"
        raise InputError(f'"{key}" must be one of {", ".join(choices)}, {found}')
    return choices[name]


@contextmanager
def _at(place: str) -> Iterator[None]:
    """Name the place in the file in an error. A failed contract stays what it is."""
    try:
        yield
    except BowsimError as error:
        if isinstance(error, ContractError) and not isinstance(error, ShapeError):
            detail = f"{error.detail}, in {place}"
            raise ContractError(error.contract, detail, error.witness) from None
        kind = LimitError if isinstance(error, LimitError) else InputError
        raise kind(f"{place}: {error}") from None
