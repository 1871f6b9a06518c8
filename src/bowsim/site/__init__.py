"""From the typed tree to formulas, the specification and the blueprint site."""
