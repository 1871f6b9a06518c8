"""The single-attention transformer, its sentinel, and the solvers built from it."""
