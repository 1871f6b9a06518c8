"""A precision: the number system of each kind of operation, from which layers are made."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from bowsim.core.dims import Dim
from bowsim.core.errors import InputError
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.vectors import Vec
from bowsim.network.accumulators import (
    Accumulator,
    Blocked,
    Fused,
    LeftToRight,
    OnTensorCore,
    Pairwise,
)
from bowsim.network.attention import Mask, MultiHeadAttention
from bowsim.network.encoder import GELU, LayerNorm
from bowsim.network.layers import Layer, Linear, QuantisedLinear
from bowsim.network.quantise import operand_format, quantiser
from bowsim.network.tensor_cores import GPUS, tensor_core
from bowsim.numbers.formats import FloatFormat, as_format

System: TypeAlias = Numbers[Any] | str
_Layer: TypeAlias = Layer[Any, Any, Any]

_FLOAT32 = FloatFormat(23, 8)
_ORDERS: dict[str, Callable[..., Accumulator[Any, Any]]] = {
    "left": LeftToRight,
    "fused": Fused,
    "pairwise": Pairwise,
}


@dataclass(frozen=True, init=False)
class Precision:
    """Which number system each kind of operation is rounded to. Formats may be given by name.

    ``format`` holds the weights and the tokens between layers, and adds the residuals.
    ``accumulate`` does the dot products and adds their biases, in the order ``sums``: "left",
    "fused", "pairwise" or, for blocks of 32, "blocked32". It may name a GPU, whose tensor cores add
    in float32. ``operands`` names a quantiser for linear layers. ``softmax``, ``norm`` (LayerNorm
    and pooling) and ``activation`` follow ``accumulate`` unless they are given, and that follows
    ``format``, or is float32 if there are quantised operands.
    """

    format: Numbers[Any]
    accumulate: Numbers[Any]
    gpu: str | None
    sums: str
    operands: str | None
    softmax: Numbers[Any]
    norm: Numbers[Any]
    activation: Numbers[Any]

    def __init__(
        self,
        format: System = "float32",
        *,
        accumulate: System | None = None,
        sums: str = "left",
        operands: str | None = None,
        softmax: System | None = None,
        norm: System | None = None,
        activation: System | None = None,
    ) -> None:
        numbers, gpu = _system("format", format), None
        if isinstance(accumulate, str) and accumulate.strip().lower() in GPUS:
            gpu, accumulate = accumulate.strip().lower(), _FLOAT32
            if sums != "left":
                raise InputError(f"{gpu} adds in an order of its own, so it takes no sums")
        if accumulate is None and operands and isinstance(numbers, FloatFormat) and numbers.p < 23:
            accumulate = _FLOAT32
        wide = _system("accumulate", accumulate or numbers)
        kinds = {"softmax": softmax, "norm": norm, "activation": activation}
        vars(self).update(
            {kind: _system(kind, given or wide) for kind, given in kinds.items()},
            format=numbers,
            accumulate=wide,
            gpu=gpu,
            sums=sums,
            operands=operands,
        )
        self.accumulator(numbers)
        if operands is not None:
            self.accumulator(operand_format(quantiser(operands)))

    def __str__(self) -> str:
        """The format, and then whatever does not follow from it."""
        parts = [self.format.name]
        if self.accumulate != self.format or self.gpu:
            parts.append(f"on {self.gpu}" if self.gpu else f"in {self.accumulate.name}")
        parts += [f"{self.sums} sums"] * (self.sums != "left")
        parts += [f"{self.operands} operands"] * bool(self.operands)
        for kind in ("softmax", "norm", "activation"):
            if (system := getattr(self, kind)) != self.accumulate:
                parts.append(f"{kind} in {system.name}")
        return re.sub(r", (?=(in|on) )", " ", ", ".join(parts))

    def accumulator(self, operands: Numbers[Any]) -> Accumulator[Any, Any]:
        """How dot products of such operands are computed."""
        if self.gpu:
            return OnTensorCore(operands, self.accumulate, tensor_core(self.gpu, operands.name))
        if self.sums in _ORDERS:
            return _ORDERS[self.sums](operands, self.accumulate)
        if block := re.fullmatch(r"blocked([1-9][0-9]{0,8})", self.sums):
            return Blocked(operands, self.accumulate, int(block[1]))
        raise InputError(
            f"sums is left, fused, pairwise or such as blocked32, not {self.sums!r:.40}"
        )

    def linear(self, weights: Mat[Any, Any, Any], bias: Vec[Any, Any]) -> _Layer:
        """A linear layer, with its weights rounded to ``format``."""
        F = self.format
        weights, bias = weights if weights.numbers == F else weights.to(F), bias.to(F)
        if self.operands is None:
            return Linear(weights, bias, self.accumulator(F))
        scheme = quantiser(self.operands)
        return QuantisedLinear(weights, bias, self.accumulator(operand_format(scheme)), scheme)

    def attention(
        self, heads: int, query: _Layer, key: _Layer, value: _Layer, mask: Mask | None = None
    ) -> _Layer:
        """Attention that scales its scores by 1/√(the width of a head), rounded once."""
        width, left_over = divmod(query.outputs.size, heads)
        if left_over:
            raise InputError(f"{heads} heads cannot share {query.outputs.size} rows equally")
        scale = self.accumulate(FloatFormat(200, 11)(Fraction(1, width)).sqrt())
        systems = self.accumulator(self.format), scale, self.softmax, self.softmax
        return MultiHeadAttention(
            Dim(heads), Dim(width), query, key, value, *systems, mask or Mask()
        )

    def layer_norm(self, gain: Vec[Any, Any], bias: Vec[Any, Any], epsilon: object) -> _Layer:
        """LayerNorm, with its weights rounded to ``format``."""
        return LayerNorm(gain.to(self.format), bias.to(self.format), self.norm(epsilon))

    def gelu(self, dim: Dim) -> _Layer:
        """GELU."""
        return GELU(dim, self.format, self.activation)


def _system(kind: str, given: System) -> Numbers[Any]:
    try:
        return given if isinstance(given, Numbers) else as_format(given)
    except InputError as error:
        gpus = f"; or a GPU: {', '.join(GPUS)}" * (kind == "accumulate")
        raise type(error)(f"{kind}: {error}{gpus}") from None
