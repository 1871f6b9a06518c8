"""Exact search for the most or least similar pairs of binary rows."""
