"""See ``bowsim.lean.package.status``."""

from bowsim.lean.package.status import recorded_status

__all__ = ["recorded_status"]
