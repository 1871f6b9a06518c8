"""Kernels that refine definitions, and exact pair search."""

from bowsim.fast.operations import matmul, softmax
from bowsim.fast.passes import Layer, Run, forward, forward_many, run

__all__ = ["Layer", "Run", "forward", "forward_many", "matmul", "run", "softmax"]
