"""The floating-point transformer and its theorems."""
