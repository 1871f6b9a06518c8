"""One typed definition, three meanings: exact, rounded bit for bit, and translated to Lean."""
