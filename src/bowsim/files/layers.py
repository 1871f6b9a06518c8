"""MLPs in JSON: an object for each layer or combinator, told apart by ``"layer"``."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeAlias, TypeVar

from pydantic import Field, PlainValidator

from bowsim.attention.gates import Constant, Identity, Normalize, Ramp, Scale, SquaredNorm
from bowsim.attention.layers import Affine, Concatenate, Kronecker, Maximum, ReLU, Select
from bowsim.attention.mlp import MLP, Compose
from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError, InputError
from bowsim.core.scalars import numbers_of
from bowsim.core.vectors import Vec
from bowsim.files.exact_json import ExactNumber, ExactVector, Natural, Positive, Schema, describe
from bowsim.files.matrices import AnyMatrix, spell_matrix
from bowsim.files.values import Values, at, spell_vector

AnyMLP: TypeAlias = MLP[Any, Any, Any]
_Chosen = TypeVar("_Chosen")


class Layer(Schema):
    """A layer as a file gives it."""

    layer: str

    @abstractmethod
    def build(self, values: Values, path: str) -> AnyMLP:
        """The MLP at ``path``."""


def chosen(data: object, key: str, choices: Mapping[str, _Chosen]) -> _Chosen:
    """The choice that a JSON object makes under ``key``."""
    if not isinstance(data, dict):
        raise InputError(f'expected an object with a "{key}", found {describe(data)}')
    name = data.get(key)
    if not isinstance(name, str) or name not in choices:
        found = f"not {describe(name)}" if key in data else "and is missing"
        raise InputError(f'"{key}" must be one of {", ".join(choices)}, {found}')
    return choices[name]


def _any_layer(data: object) -> Layer:
    # A union would put the names of its members into the path of an error.
    return chosen(data, "layer", _LAYERS).model_validate(data)


AnyLayer = Annotated[Layer, PlainValidator(_any_layer)]


class _Affine(Layer):
    W: AnyMatrix
    bias: ExactVector

    def build(self, values: Values, path: str) -> AnyMLP:
        W, bias = values.matrix(self.W, f"{path}.W"), values.vector(self.bias, f"{path}.bias")
        with at(path):
            return Affine(W, bias)


class _Weightless(Layer):
    inputs: Positive

    def build(self, values: Values, path: str) -> AnyMLP:
        return _WEIGHTLESS[self.layer](Dim(self.inputs), values.numbers)


class _Constant(Layer):
    inputs: Positive
    value: ExactVector

    def build(self, values: Values, path: str) -> AnyMLP:
        return Constant(Dim(self.inputs), values.vector(self.value, f"{path}.value"))


class _Ramp(Layer):
    inputs: Positive
    start: ExactNumber
    slope: ExactNumber

    def build(self, values: Values, path: str) -> AnyMLP:
        with at(path):
            return Ramp(Dim(self.inputs), values.numbers(self.start), values.numbers(self.slope))


class _Select(Layer):
    inputs: Positive
    sources: Annotated[list[Natural], Field(fail_fast=True, min_length=1)]

    def build(self, values: Values, path: str) -> AnyMLP:
        with at(path):
            sources = Vec(Dim(len(self.sources)), self.sources)
            return Select(Dim(self.inputs), values.numbers, sources)


class _Compose(Layer):
    layers: Annotated[list[AnyLayer], Field(fail_fast=True, min_length=1)]

    def build(self, values: Values, path: str) -> AnyMLP:
        whole = self.layers[0].build(values, f"{path}.layers[0]")
        for place, layer in enumerate(self.layers[1:], 1):
            after = layer.build(values, f"{path}.layers[{place}]")
            with at(f"{path}.layers[{place}]"):
                whole = Compose(whole, after)
        return whole


class _SideBySide(Layer):
    left: AnyLayer
    right: AnyLayer

    def build(self, values: Values, path: str) -> AnyMLP:
        left = self.left.build(values, f"{path}.left")
        right = self.right.build(values, f"{path}.right")
        with at(path):
            return Kronecker(left, right) if self.layer == "kronecker" else Concatenate(left, right)


class _Scale(Layer):
    factor: AnyLayer
    scaled: AnyLayer

    def build(self, values: Values, path: str) -> AnyMLP:
        factor = self.factor.build(values, f"{path}.factor")
        scaled = self.scaled.build(values, f"{path}.scaled")
        with at(path):
            return Scale(factor, scaled)


_WEIGHTLESS: dict[str, Callable[[Dim, Any], AnyMLP]] = {
    "identity": Identity,
    "relu": ReLU,
    "maximum": Maximum,
    "squared-norm": SquaredNorm,
    "normalize": Normalize,
}
_LAYERS: dict[str, type[Layer]] = {
    "affine": _Affine,
    **dict.fromkeys(_WEIGHTLESS, _Weightless),
    "constant": _Constant,
    "ramp": _Ramp,
    "select": _Select,
    "compose": _Compose,
    "concatenate": _SideBySide,
    "kronecker": _SideBySide,
    "scale": _Scale,
}


def spell_mlp(mlp: Any) -> dict[str, object]:
    """JSON data for an MLP of the library's layers. A subclass may compute anything else."""
    kind = type(mlp)
    name = "squared-norm" if kind is SquaredNorm else kind.__name__.lower()
    if kind is Affine:
        return {"layer": name, "W": spell_matrix(mlp.W), "bias": spell_vector(mlp.bias)}
    if kind is _WEIGHTLESS.get(name):
        return {"layer": name, "inputs": mlp.dim.size}
    if kind is Constant:
        return {"layer": name, "inputs": mlp.dim.size, "value": spell_vector(mlp.value)}
    if kind is Ramp:
        start, slope = map(numbers_of(mlp.start).exact, (mlp.start, mlp.slope))
        return {"layer": name, "inputs": mlp.dim.size, "start": start, "slope": slope}
    if kind is Scale:
        return {"layer": name, "factor": spell_mlp(mlp.factor), "scaled": spell_mlp(mlp.scaled)}
    if kind is Select:
        return {"layer": name, "inputs": mlp.dim.size, "sources": mlp.sources.to_list()}
    if kind in (Concatenate, Kronecker):
        return {"layer": name, "left": spell_mlp(mlp.left), "right": spell_mlp(mlp.right)}
    if kind is Compose:
        later = []
        while type(mlp) is Compose:
            later.append(mlp.second)
            mlp = mlp.first
        return {"layer": name, "layers": [spell_mlp(layer) for layer in (mlp, *reversed(later))]}
    raise ArgumentError(
        f"{kind.__name__} is Python code, which JSON cannot hold; an MLP that is saved is built "
        f"from these layers: {', '.join(_LAYERS)}"
    )
