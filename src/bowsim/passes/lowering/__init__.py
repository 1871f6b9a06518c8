"""Statements as Lean's ``do`` has them.

A change of a container becomes an assignment of its variable. What may raise becomes a ``Bind``,
and stands only where Lean runs it exactly when Python would.
"""
