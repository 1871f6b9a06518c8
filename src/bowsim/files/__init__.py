"""Documents and versioned JSON: the only code that reads users' files."""
