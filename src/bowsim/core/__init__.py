"""Dimensions, vectors, definitions, claims and errors: the few trusted primitives."""
