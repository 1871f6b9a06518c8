"""Numba kernels for rounded arithmetic, on float64 arrays that hold a format's values.

Importing a module of this package loads Numba, so the rest of bowsim imports them late.
"""
