"""Lean packages: what goes in one, how it is written and built, and what Lean says of it."""
