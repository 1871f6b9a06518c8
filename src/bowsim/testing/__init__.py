"""Strategies for the structures, the claim checker, and contract suites for your own code."""

from bowsim.testing.checker import check, claims_in
from bowsim.testing.functions import Lookup
from bowsim.testing.report import Outcome, Report
from bowsim.testing.strategies import arguments
from bowsim.testing.under_pytest import claim_tests

__all__ = ["Lookup", "Outcome", "Report", "arguments", "check", "claim_tests", "claims_in"]
