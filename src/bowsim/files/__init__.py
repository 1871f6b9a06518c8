"""Documents and versioned JSON: the only code that reads users' files."""

import lazy_loader

# The stub lists the names. Each loads at its first use, so reading no JSON loads no pydantic.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
