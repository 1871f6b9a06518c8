"""Simulate a PyTorch model: build one, load its state dict, and write it as a model file.

Usage: python pytorch_model.py MODEL.json
"""

import sys

import torch
from torch import nn

from bowsim import FloatFormat
from bowsim.files import model_from_state_dict, write_model


class Layer(nn.Module):
    """``nn.TransformerEncoderLayer`` without LayerNorm, dropout or attention biases."""

    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.self_attn = nn.MultiheadAttention(width, heads, bias=False)
        self.linear1 = nn.Linear(width, hidden)
        self.linear2 = nn.Linear(hidden, width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = x + self.self_attn(x, x, x)[0]
        return x + self.linear2(torch.relu(self.linear1(x)))


class Network(nn.Module):
    """Maps tokens of 3 features to tokens of 2. PyTorch has tokens as rows, bowsim as columns."""

    def __init__(self, width: int = 6, heads: int = 2, hidden: int = 8, depth: int = 2) -> None:
        super().__init__()
        self.embed = nn.Linear(3, width)
        self.layers = nn.Sequential(*(Layer(width, heads, hidden) for _ in range(depth)))
        self.read_out = nn.Linear(width, 2)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.read_out(self.layers(self.embed(x)))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    torch.manual_seed(0)
    model = model_from_state_dict(Network().state_dict(), FloatFormat.named("float32"), heads=2)
    write_model(sys.argv[1], model)
