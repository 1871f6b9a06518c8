"""Kernels that refine definitions, and exact pair search."""

import lazy_loader

# The stub lists the names. Each loads at its first use, so a search loads nothing of the networks.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
