"""Ready-made type variables for definitions and claims.

``S`` is any arithmetic and ``R`` any ordered field. ``T``, ``U``, ``Doc`` and ``Kw`` are any type.
``A``, ``B``, ``C``, ``D``, ``L``, ``M``, ``N``, ``DIn`` and ``DOut`` are dimensions, and become
lower-case natural numbers in Lean.
"""

from bowsim.core.variables import A, B, C, D, DIn, Doc, DOut, Kw, L, M, N, R, S, T, U

__all__ = ["A", "B", "C", "D", "DIn", "DOut", "Doc", "Kw", "L", "M", "N", "R", "S", "T", "U"]
