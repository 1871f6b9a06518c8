"""Dimensions, vectors, definitions, claims and errors: the few trusted primitives."""

from bowsim.core import errors

__all__ = ["errors"]
