"""See ``bowsim.lean.package.status``."""

from bowsim.lean.package.status import Audit, Status, Verdict

__all__ = ["Audit", "Status", "Verdict"]
