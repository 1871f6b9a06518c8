"""Kernels that refine definitions, and exact pair search."""

from bowsim.fast.operations import matmul, softmax
from bowsim.fast.passes import Layer, Run, forward, forward_many, run
from bowsim.fast.sparse.evaluator import answer, evaluate

__all__ = [
    "Layer",
    "Run",
    "answer",
    "evaluate",
    "forward",
    "forward_many",
    "matmul",
    "run",
    "softmax",
]
