"""Strategies for the structures, the claim checker, and contract suites for your own code."""

from bowsim.testing.checker import check, claims_in, goals_in
from bowsim.testing.functions import Lookup
from bowsim.testing.report import Outcome, Report
from bowsim.testing.strategies import (
    Flawed,
    arguments,
    binary_matrices,
    instances,
    keywords,
    nearly_valid,
    texts,
)
from bowsim.testing.suites import (
    Suite,
    SuiteReport,
    attention_suite,
    claim_tests,
    embedding_suite,
    mlp_suite,
    occurrence_suite,
    solver_suite,
)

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
    "goals_in",
    "instances",
    "keywords",
    "mlp_suite",
    "nearly_valid",
    "occurrence_suite",
    "solver_suite",
    "texts",
]
