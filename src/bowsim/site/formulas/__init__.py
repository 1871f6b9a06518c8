"""The typed tree as mathematics, in LaTeX."""
