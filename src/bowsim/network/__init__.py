"""Networks whose layers are data, and the arithmetic that hardware runs them in."""

from bowsim.network.accumulators import (
    Accumulator,
    Blocked,
    Fused,
    LeftToRight,
    OnTensorCore,
    Pairwise,
)
from bowsim.network.attention import Mask, MultiHeadAttention
from bowsim.network.dot_products import (
    blocked_dot,
    blocked_total,
    fused_dot,
    pairwise_dot,
    pairwise_total,
    wide_dot,
)
from bowsim.network.encoder import (
    GELU,
    Encoder,
    FirstToken,
    LayerNorm,
    MaxPooling,
    MeanPooling,
    TokenEmbedding,
    UnitLength,
)
from bowsim.network.layers import (
    Layer,
    Linear,
    Named,
    Parallel,
    QuantisedLinear,
    Rectifier,
    Residual,
    Stack,
    Tokens,
    stacked,
)
from bowsim.network.paper import as_stack
from bowsim.network.precision import Precision
from bowsim.network.quantise import QUANTISERS, Quantiser, quantiser
from bowsim.network.tensor_cores import GPUS, TensorCore, tensor_core, tensor_core_dot
from bowsim.numbers.functions import convert, erf, fma, tanh

__all__ = [
    "GELU",
    "GPUS",
    "QUANTISERS",
    "Accumulator",
    "Blocked",
    "Encoder",
    "FirstToken",
    "Fused",
    "Layer",
    "LayerNorm",
    "LeftToRight",
    "Linear",
    "Mask",
    "MaxPooling",
    "MeanPooling",
    "MultiHeadAttention",
    "Named",
    "OnTensorCore",
    "Pairwise",
    "Parallel",
    "Precision",
    "QuantisedLinear",
    "Quantiser",
    "Rectifier",
    "Residual",
    "Stack",
    "TensorCore",
    "TokenEmbedding",
    "Tokens",
    "UnitLength",
    "as_stack",
    "blocked_dot",
    "blocked_total",
    "convert",
    "erf",
    "fma",
    "fused_dot",
    "pairwise_dot",
    "pairwise_total",
    "quantiser",
    "stacked",
    "tanh",
    "tensor_core",
    "tensor_core_dot",
    "wide_dot",
]
