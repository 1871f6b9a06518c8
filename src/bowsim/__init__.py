"""One typed definition, three meanings: exact, rounded bit for bit, and translated to Lean."""

import lazy_loader as _lazy

# The public names are listed in __init__.pyi, and each is loaded at its first use.
_public, __dir__, __all__ = _lazy.attach_stub(__name__, __file__)
_PACKAGES = "algebra attention core corpus fast floats lean numbers similarity site solving".split()
_package = _lazy.attach(__name__, _PACKAGES)[0]


def __getattr__(name: str) -> object:
    globals()[name] = (_package if name in _PACKAGES else _public)(name)
    return globals()[name]
