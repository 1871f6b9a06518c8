"""Strategies for the structures, the claim checker, and contract suites for your own code."""

from bowsim.testing.checker import check, claims_in
from bowsim.testing.functions import Lookup
from bowsim.testing.report import Outcome, Report
from bowsim.testing.strategies import arguments

__all__ = ["Lookup", "Outcome", "Report", "arguments", "check", "claims_in"]
