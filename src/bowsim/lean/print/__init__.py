"""From the typed tree to Lean text."""
