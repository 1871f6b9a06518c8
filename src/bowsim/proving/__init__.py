"""From claims and contracts in Python to theorems that Lean's kernel has checked."""

from bowsim.proving.answers import Answer, Answers
from bowsim.proving.prover import proof_tests, prove

__all__ = ["Answer", "Answers", "proof_tests", "prove"]
