"""The floating-point transformer and its theorems."""

from bowsim.floats.network import (
    Block,
    FeedForward,
    FloatTransformer,
    Head,
    SelfAttention,
    column_softmax,
)
from bowsim.floats.positions import add_positions, append_positions, counting_positions
from bowsim.floats.sums import repeat_add
from bowsim.floats.symmetry import (
    Permutation,
    equivariant_at,
    permute,
    preserves_equality_at,
    similar,
    swap_first_two,
)
from bowsim.floats.weights import convert_model

__all__ = [
    "Block",
    "FeedForward",
    "FloatTransformer",
    "Head",
    "Permutation",
    "SelfAttention",
    "add_positions",
    "append_positions",
    "column_softmax",
    "convert_model",
    "counting_positions",
    "equivariant_at",
    "permute",
    "preserves_equality_at",
    "repeat_add",
    "similar",
    "swap_first_two",
]
