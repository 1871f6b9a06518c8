"""A transformer from a PyTorch state dict. PyTorch itself is not imported."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError, InputError
from bowsim.core.matrices import Mat
from bowsim.core.vectors import Vec
from bowsim.floats.network import Block, FeedForward, FloatTransformer, Head, SelfAttention
from bowsim.floats.weights import Model
from bowsim.numbers.convert import matrix, vector
from bowsim.numbers.formats import Float, FloatFormat

_ENDS = {
    "embed.weight": ("d", "d_in"),
    "embed.bias": ("d",),
    "read_out.weight": ("d_out", "d"),
    "read_out.bias": ("d_out",),
}
_LAYER = {
    "self_attn.in_proj_weight": ("3d", "d"),
    "self_attn.out_proj.weight": ("d", "d"),
    "linear1.weight": ("r", "d"),
    "linear1.bias": ("r",),
    "linear2.weight": ("d", "r"),
    "linear2.bias": ("d",),
}
_UNSUPPORTED = {
    "LayerNorm": r"norm|(^|[._])ln([._0-9]|$)",
    "masks": r"mask|causal|tril|(^|\.)attn\.bias$",
    "attention biases": r"(attn|attention).*bias",
}


def model_from_state_dict(
    state: Mapping[str, Any], format: FloatFormat, *, heads: int, scaled: bool = True
) -> Model[Float]:
    """The transformer with these weights, each rounded to ``format``.

    The keys are those of the linear maps ``embed`` and ``read_out``, and of ``layers.N`` with
    ``self_attn``, ``linear1`` and ``linear2``, as in ``nn.TransformerEncoderLayer``. A linear map
    without a bias gets zeros. ``nn.MultiheadAttention`` divides its scores by √(d / heads); unless
    ``scaled`` is false, W^Q is divided by that in float64 before it is rounded.
    """
    if type(heads) is not int or heads < 1:
        raise ArgumentError(f"heads must be a positive int, not {heads!r}")
    depth = len({match[0] for key in state if (match := re.match(r"layers\.[0-9]+\.", key))})
    shapes = _ENDS | {f"layers.{b}.{key}": _LAYER[key] for b in range(depth) for key in _LAYER}
    _refuse_unknown([key for key in state if key not in shapes])
    arrays = _arrays(state, shapes)
    width = len(arrays["embed.bias"])
    if width % heads:
        raise InputError(f"a stream of width {width} does not split into {heads} heads")

    def rounded(array: NDArray[np.float64], key: str) -> Mat[Any, Any, Float]:
        if not format(np.abs(array).max()).is_finite:
            raise InputError(f"{key} has a weight too large for {format}")
        return matrix(array, format)

    def linear(name: str) -> tuple[Mat[Any, Any, Float], Vec[Any, Float]]:
        bias = rounded(arrays[f"{name}.bias"][None], f"{name}.bias")[0]
        return rounded(arrays[f"{name}.weight"], f"{name}.weight"), vector(bias, format)

    def attention(name: str) -> SelfAttention[Any, Any, Any, Float]:
        Q, K, V = arrays[f"{name}.in_proj_weight"].reshape(3, heads, -1, width)
        O = np.split(arrays[f"{name}.out_proj.weight"], heads, axis=1)
        Q = Q / np.sqrt(width // heads) if scaled else Q
        built = [Head(*(rounded(W[k], name) for W in (K, Q, V, O))) for k in range(heads)]
        return SelfAttention(Vec(Dim(heads), built))

    blocks = tuple(
        Block(
            attention(f"layers.{b}.self_attn"),
            FeedForward(*linear(f"layers.{b}.linear1"), *linear(f"layers.{b}.linear2")),
        )
        for b in range(depth)
    )
    return FloatTransformer(*linear("embed"), blocks, *linear("read_out"))


def _refuse_unknown(keys: list[str]) -> None:
    found: dict[str, str] = {}
    for key in keys:
        kinds = (kind for kind, pattern in _UNSUPPORTED.items() if re.search(pattern, key.lower()))
        if kind := next(kinds, None):
            found.setdefault(kind, key)
    if found:
        parts = " and no ".join(f"{kind} ({key})" for kind, key in found.items())
        raise InputError(f"this transformer has no {parts}")
    if keys:
        known = ", ".join([*_ENDS, *(f"layers.N.{key}" for key in _LAYER)])
        raise InputError(f"{keys[0]} is not a known key; the keys are {known}")


def _arrays(
    state: Mapping[str, Any], shapes: Mapping[str, tuple[str, ...]]
) -> dict[str, NDArray[np.float64]]:
    arrays, sizes = {}, dict[str, int]()
    for key, names in shapes.items():
        if key in state:
            held = state[key]
            held = held.detach().cpu().double().numpy() if hasattr(held, "detach") else held
            array = np.asarray(held, np.float64)
        elif key.endswith(".bias"):
            array = np.zeros(sizes[names[0]])
        else:
            raise InputError(f"{key} is missing")
        expected = tuple(map(sizes.setdefault, names, array.shape))
        if array.ndim != len(names) or array.shape != expected or not array.size:
            needed = " × ".join(f"{name} = {sizes.get(name, '?')}" for name in names)
            raise InputError(f"{key} has shape {array.shape}, where {needed} is needed")
        if not np.isfinite(array).all():
            raise InputError(f"{key} has a weight that is not finite")
        sizes["3d"] = 3 * sizes["d"]
        arrays[key] = array
    return arrays
