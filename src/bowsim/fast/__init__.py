"""Kernels that refine definitions, and exact pair search."""

from bowsim.fast.operations import matadd, matmul, softmax
from bowsim.fast.passes import Run, TracedLayer, forward, forward_many, run
from bowsim.fast.sparse.evaluator import answer, evaluate

Layer = TracedLayer

__all__ = [
    "Layer",
    "Run",
    "TracedLayer",
    "answer",
    "evaluate",
    "forward",
    "forward_many",
    "matadd",
    "matmul",
    "run",
    "softmax",
]
