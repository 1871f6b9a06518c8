"""See ``bowsim.lean.package.export``."""

from bowsim.lean.package.export import Export, export

__all__ = ["Export", "export"]
