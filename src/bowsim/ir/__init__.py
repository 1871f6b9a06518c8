"""The typed tree that Python becomes, and from which Lean, formulas and graphs are printed."""
