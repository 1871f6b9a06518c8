"""Strategies for the structures, the claim checker, and contract suites for your own code."""

from bowsim.testing.checker import check, claims_in
from bowsim.testing.document_suites import embedding_suite, occurrence_suite, solver_suite
from bowsim.testing.flaws import Flawed, nearly_valid
from bowsim.testing.functions import Lookup
from bowsim.testing.network_suites import attention_suite, mlp_suite
from bowsim.testing.report import Outcome, Report
from bowsim.testing.strategies import arguments, binary_matrices, instances, keywords, texts
from bowsim.testing.suite import Suite, SuiteReport
from bowsim.testing.under_pytest import claim_tests

__all__ = [
    "Flawed",
    "Lookup",
    "Outcome",
    "Report",
    "Suite",
    "SuiteReport",
    "arguments",
    "attention_suite",
    "binary_matrices",
    "check",
    "claim_tests",
    "claims_in",
    "embedding_suite",
    "instances",
    "keywords",
    "mlp_suite",
    "nearly_valid",
    "occurrence_suite",
    "solver_suite",
    "texts",
]
