"""Saving and loading the library's objects as versioned JSON with exact numbers."""

from pathlib import Path
from typing import Any, TypeVar, overload

from pydantic import ConfigDict

from bowsim.attention.attention import Attention
from bowsim.attention.mlp import MLP
from bowsim.attention.sentinel import SentinelAugmentation, SentinelTransformer
from bowsim.attention.transformer import Transformer
from bowsim.core.dims import Dim, Succ
from bowsim.core.errors import ArgumentError, InputError, LimitError
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.vectors import Vec
from bowsim.files.exact_json import (
    VERSION,
    ExactVector,
    Positive,
    Schema,
    Versioned,
    read_json,
    validate,
    write_json,
)
from bowsim.files.instances import InstanceSchema, spell_instance
from bowsim.files.layers import AnyLayer, chosen, spell_mlp
from bowsim.files.matrices import AnyMatrix, spell_matrix
from bowsim.files.model import parse_model, write_model
from bowsim.files.text import source_name
from bowsim.files.values import Values, at, numbers_named, spell_vector
from bowsim.floats.network import FloatTransformer
from bowsim.similarity.embedding import BowEmbedding
from bowsim.similarity.occurrence import Occurrence

T = TypeVar("T")


class _Header(Versioned):
    model_config = ConfigDict(extra="allow")

    kind: str
    numbers: str = "rationals"


class _Vector(Schema):
    vector: ExactVector

    def build(self, values: Values) -> object:
        return values.vector(self.vector, "vector")


class _Matrix(Schema):
    matrix: AnyMatrix

    def build(self, values: Values) -> Mat[Any, Any, Any]:
        return values.matrix(self.matrix, "matrix")


class _Augmentation(Schema):
    matrix: AnyMatrix
    sentinel: ExactVector

    def build(self, values: Values) -> object:
        base = values.matrix(self.matrix, "matrix")
        return SentinelAugmentation(base, values.vector(self.sentinel, "sentinel"))


class _MLP(Schema):
    mlp: AnyLayer

    def build(self, values: Values) -> object:
        return self.mlp.build(values, "mlp")


class _Attention(Schema):
    Q: AnyMatrix
    K: AnyMatrix
    V: AnyMatrix

    def build(self, values: Values) -> Any:
        return Attention(*(values.matrix(getattr(self, name), name) for name in "QKV"))


class _Transformer(_Attention):
    rows: Positive
    phi1: AnyLayer
    phi2: AnyLayer

    def build(self, values: Values) -> Any:
        return self.over(Dim(self.rows), values)

    def over(self, rows: Dim, values: Values) -> Any:
        phi1, phi2 = self.phi1.build(values, "phi1"), self.phi2.build(values, "phi2")
        return Transformer(rows, phi1, super().build(values), phi2)


class _SentinelTransformer(_Transformer):
    sentinel: ExactVector

    def build(self, values: Values) -> Any:
        sentinel = values.vector(self.sentinel, "sentinel")
        return SentinelTransformer(sentinel, self.over(Succ(Dim(self.rows)), values))


_KINDS: dict[str, Any] = {
    "vector": _Vector,
    "matrix": _Matrix,
    "instance": InstanceSchema,
    "sentinel-augmentation": _Augmentation,
    "mlp": _MLP,
    "attention": _Attention,
    "transformer": _Transformer,
    "sentinel-transformer": _SentinelTransformer,
}


def save(path: Path | str, value: object) -> None:
    """Write a vector, matrix, instance, MLP, attention or transformer, whole or not at all.

    ``load`` gives back an equal object. A floating-point transformer is written as a model file.
    """
    if not isinstance(path, str | Path):
        raise ArgumentError(f"save takes the path first and the object second, not {path!r:.60}")
    if isinstance(value, FloatTransformer):
        write_model(path, value)
        return
    try:
        kind, numbers, body = _spell(value)
        if numbers_named(numbers.name) != numbers:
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


def _parse(data: object, name: str, occurrence: Occurrence[Any, Any] | None) -> object:
    if isinstance(data, dict) and "kind" not in data and "format" in data:
        return parse_model(data, name)
    header = validate(_Header, data, name)
    with at(name):
        schema, values = chosen(data, "kind", _KINDS), Values(numbers_named(header.numbers))
    body = validate(schema, header.model_extra, name)
    with at(name):
        return body.build(values, occurrence) if schema is InstanceSchema else body.build(values)


def _spell(value: Any) -> tuple[str, Numbers[Any], dict[str, object]]:
    """The kind of an object, its number system, and the rest of its file."""
    match value:
        case Vec():
            return "vector", value.numbers, {"vector": spell_vector(value)}
        case Mat():
            return "matrix", value.numbers, {"matrix": spell_matrix(value)}
        case BowEmbedding():
            return "instance", value.E.numbers, spell_instance(value)
        case SentinelAugmentation():
            body = {"matrix": spell_matrix(value.E), "sentinel": spell_vector(value.s)}
            return "sentinel-augmentation", value.E.numbers, body
        case MLP():
            body = {"mlp": spell_mlp(value)}
            return "mlp", value.system, body
        case Attention():
            return "attention", value.Q.numbers, {W: spell_matrix(getattr(value, W)) for W in "QKV"}
        case Transformer():
            _, numbers, attention = _spell(value.attention)
            body = {"rows": value.rows.size, "phi1": spell_mlp(value.phi1), **attention}
            return "transformer", numbers, {**body, "phi2": spell_mlp(value.phi2)}
        case SentinelTransformer():
            _, numbers, body = _spell(value.transformer)
            body["rows"] = value.transformer.rows.size - 1
            return (
                "sentinel-transformer",
                numbers,
                {"sentinel": spell_vector(value.sentinel), **body},
            )
    raise ArgumentError(f"{type(value).__name__} cannot be saved; these can: {', '.join(_KINDS)}")
