"""The modules that hold the library's own definitions and claims."""

import importlib
import pkgutil
from types import ModuleType

_PACKAGES = ("algebra", "similarity", "attention", "floats", "network", "constructions")


def library_modules() -> list[ModuleType]:
    """Every module of mathematics, in the order in which a reader should meet them."""
    modules = []
    for name in _PACKAGES:
        package = importlib.import_module(f"bowsim.{name}")
        found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        modules += [importlib.import_module(module.name) for module in found]
    return modules
