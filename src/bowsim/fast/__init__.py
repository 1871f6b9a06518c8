"""Kernels that refine definitions, and exact pair search."""
