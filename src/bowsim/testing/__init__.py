"""Strategies, the claim checker and contract suites."""
