"""Networks whose layers are data, and the arithmetic that hardware runs them in."""
