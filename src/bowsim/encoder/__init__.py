"""Pretrained sentence encoders, run with every operation rounded, and compared across formats."""

from bowsim.encoder.comparison import ChangedNeighbour, Comparison, compare
from bowsim.encoder.plot import plot_comparisons
from bowsim.encoder.pretrained import Pretrained, load_encoder
from bowsim.encoder.running import Embeddings, FirstOverflow, encode

__all__ = [
    "ChangedNeighbour",
    "Comparison",
    "Embeddings",
    "FirstOverflow",
    "Pretrained",
    "compare",
    "encode",
    "load_encoder",
    "plot_comparisons",
]
